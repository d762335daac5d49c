"""The checks that students can run: examples small enough to work on paper."""

import numpy as np
import pandas as pd
import pytest

RATES = ["npv", "ppv", "tnr", "tpr"]


@pytest.mark.question("assign_folds", points=0.5)
def test_fold_sizes(student, expect, rng):
    """Seven samples go into folds 0, 1 and 2, whose sizes are 3, 2 and 2 in some order."""
    for repeat in expect.array(student.assign_folds(7, 3, 2, rng), (2, 7)):
        sizes = [int((repeat == fold).sum()) for fold in range(3)]
        expect.that(sorted(sizes) == [2, 2, 3], f"Folds 0, 1 and 2 have sizes {sizes}.")


@pytest.mark.question("prepare_fold", points=0.5)
def test_worked_fold(student, expect):
    """Training values 1 and 5 become -1 and 1, and a test value of 9 becomes 3."""
    got = student.prepare_fold(
        np.array([[1.0], [9.0], [5.0]]), np.array([0, 1, 1]), np.array([False, True, False])
    )
    expect(got, ([[-1.0], [1.0]], [0, 1], [[3.0]], [1]))


@pytest.mark.question("eight_metrics", points=1)
def test_worked_patients(student, expect):
    """The worked example comes out as it did on paper."""
    y_true, y_pred = np.array([1, 1, 1, 0, 0, 0, 0, 0]), np.array([1, 1, 0, 1, 1, 0, 0, 0])
    scores = np.array([0.9, 0.8, 0.4, 0.7, 0.6, 0.4, 0.2, 0.1])
    rates = {"tpr": 2 / 3, "fnr": 1 / 3, "fpr": 0.4, "tnr": 0.6, "ppv": 0.5, "npv": 0.75}
    expect(student.eight_metrics(y_true, y_pred, scores), {"auc": 5 / 6, "acc": 5 / 8} | rates)


@pytest.mark.question("cross_validate", points=1)
def test_two_folds(student, expect):
    """With one neighbour, fold 0 has one false positive and fold 1 has no error."""
    X, y = np.array([[0.0], [6.0], [10.0], [1.0], [9.0]]), np.array([0, 0, 1, 0, 1])
    want = pd.DataFrame(
        [[0.75, 2 / 3, 1, 0, 0.5, 0.5, 0.5, 1], [1, 1, 1, 0, 0, 1, 1, 1]],
        columns=["auc", "acc", "tpr", "fnr", "fpr", "tnr", "ppv", "npv"],
    )
    expect(student.cross_validate(X, y, np.array([[0, 0, 0, 1, 1]]), "knn", 1), want)


@pytest.mark.question("printed_columns", points=0)
def test_form_of_columns(student, expect):
    """The answer has the right form. Whether it is right is checked after you hand in."""
    answer = student.printed_columns
    expect.that(isinstance(answer, dict), "It should be a dict.")
    for names in (answer.keys(), answer.values()):
        expect.that(
            sorted(str(name).lower() for name in names) == RATES,
            f"Its keys, and its values too, should be {RATES} in some order.",
        )


@pytest.mark.question("cleveland_positive", points=0)
def test_form_of_choice(student, expect):
    """The answer is one of the choices. Whether it is right is checked after you hand in."""
    answer = str(student.cleveland_positive).strip().lower()
    expect.that(answer in ("disease", "healthy"), "It should be 'disease' or 'healthy'.")


@pytest.mark.question("manova", points=0.5)
def test_two_squares(student, expect):
    """Two squares of four points, side by side, leave half of the scatter within the models."""
    results = pd.DataFrame(
        {
            "model": ["knn"] * 4 + ["lda"] * 4,
            "auc": [0.6, 0.6, 0.8, 0.8, 0.8, 0.8, 1.0, 1.0],
            "acc": [0.6, 0.8, 0.6, 0.8, 0.6, 0.8, 0.6, 0.8],
        }
    )
    expect(student.manova(results, ["auc", "acc"]), (0.5, 0.5**2.5), atol=1e-4)


@pytest.mark.question("tukey", points=0.5)
def test_one_model_behind(student, expect):
    """Two models with the same mean get p = 1, and a third that is far behind gets a small p."""
    results = pd.DataFrame(
        {
            "model": ["knn"] * 3 + ["lda"] * 3 + ["perceptron"] * 3,
            "acc": [0.7, 0.8, 0.9, 0.9, 0.8, 0.7, 0.4, 0.5, 0.6],
        }
    )
    want = {("knn", "lda"): 1.0, ("knn", "perceptron"): 0.0242, ("lda", "perceptron"): 0.0242}
    expect(student.tukey(results, "acc"), want, atol=1e-3)
