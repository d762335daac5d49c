"""The checks that students can run: examples small enough to work on paper."""

import numpy as np
import pytest

# The lesson's worked example.
TRUTH = np.array([1, 1, 0, 1, 0, 0, 1, 0, 0, 0])
SCORES = np.array([0.9, 0.8, 0.7, 0.6, 0.6, 0.4, 0.3, 0.2, 0.1, 0.1])
CALLED = np.array([1, 1, 1, 1, 1, 0, 0, 0, 0, 0])
KEYS = ["acc", "error", "tpr", "fnr", "fpr", "tnr", "ppv", "npv", "f1"]


@pytest.mark.question("confusion_counts", points=0.5)
def test_worked_counts(student, expect):
    """The ten patients are counted as on paper."""
    expect(student.confusion_counts(TRUTH, CALLED), (3, 2, 1, 4))


@pytest.mark.question("confusion_counts", points=0.25)
def test_one_against_the_rest(student, expect):
    """With three classes, every label but the positive one is negative."""
    y_true, y_pred = np.array([2, 2, 0, 1, 1]), np.array([2, 0, 1, 0, 1])
    expect(student.confusion_counts(y_true, y_pred, positive=2), (1, 0, 1, 3))


@pytest.mark.question("binary_metrics", points=0.5)
def test_worked_metrics(student, expect):
    """The ten patients have the metrics in the lesson's table."""
    values = [7 / 10, 3 / 10, 3 / 4, 1 / 4, 2 / 6, 4 / 6, 3 / 5, 4 / 5, 6 / 9]
    expect(student.binary_metrics(3, 2, 1, 4), dict(zip(KEYS, values, strict=True)))


@pytest.mark.question("binary_metrics", points=0.5)
def test_nobody_called_positive(student, expect):
    """If nobody is predicted positive, ppv is nan and f1 is 0."""
    values = [0.6, 0.4, 0.0, 1.0, 0.0, 1.0, np.nan, 0.6, 0.0]
    expect(student.binary_metrics(0, 0, 4, 6), dict(zip(KEYS, values, strict=True)))


@pytest.mark.question("roc_auc", points=0.5)
def test_three_of_four(student, expect):
    """The positive wins three of these four pairs."""
    expect(student.roc_auc(np.array([0, 1, 1, 0]), np.array([2.0, 5.0, 1.0, -3.0])), 0.75)


@pytest.mark.question("roc_auc", points=0.5)
def test_worked_area(student, expect):
    """The ten patients, with their one tied pair, have an area of 19.5 / 24."""
    expect(student.roc_auc(TRUTH, SCORES), 19.5 / 24)


@pytest.mark.question("standardize", points=0.75)
def test_worked_scaling(student, expect):
    """The test row is scaled by the training rows, and a constant column is only shifted."""
    got = student.standardize(np.array([[1.0, 7.0], [5.0, 7.0]]), np.array([[9.0, 8.0]]))
    expect(got, ([[-1.0, 0.0], [1.0, 0.0]], [[3.0, 1.0]]))


@pytest.mark.question("repeated_kfold", points=1)
def test_eight_rows(student, expect):
    """Eight rows make folds of 3, 3 and 2, and each repeat tests every row once."""
    splits = student.repeated_kfold(8, 3, 2, np.random.default_rng(0))
    expect.that(isinstance(splits, list | tuple) and len(splits) == 6, "expected a list of 6 pairs")
    tests = []
    for pair in splits:
        expect.that(isinstance(pair, list | tuple) and len(pair) == 2, "expected (train, test)")
        train, test = (expect.array(rows, (None,)).tolist() for rows in pair)
        expect.that(sorted(train + test) == list(range(8)), "train must be all rows but the test's")
        tests.append(test)
    for a, b, c in (tests[:3], tests[3:]):
        expect.that(sorted(a + b + c) == list(range(8)), "each repeat must test every row once")
        expect.that(sorted(map(len, (a, b, c))) == [2, 3, 3], "expected folds of 3, 3 and 2 rows")
