"""The hidden checks. Each tries a small input first, which makes a readable counterexample."""

import numpy as np
import pytest
from provided import classify

FINALISTS = {
    "soft midrange": "soft_set_accuracy",
    "knn euclidean 3": "knn_accuracy",
    "bayes normal": "bayes_accuracy",
}


def held_out(student, expect, n, share, seed):
    """The test rows of the student's split, once it is known to be one."""
    got = student.random_split(n, share, np.random.default_rng(seed))
    expect.that(isinstance(got, tuple | list) and len(got) == 2, "expected a pair, (train, test)")
    train, test = (expect.array(part, (None,)) for part in got)
    size = round(n * share)
    expect((len(train), len(test)), (n - size, size), what="sizes of the two sets")
    whole = np.array_equal(np.sort(np.r_[train, test]), np.arange(n))
    expect.that(whole, "every row should be in exactly one of the two sets")
    expect.that(np.asarray(got[1]).dtype.kind in "iu", "row numbers should be integers")
    return frozenset(test.astype(int).tolist())


@pytest.mark.question("random_split", points=0.5)
def test_sizes(student, expect, rng):
    """The two sets have the right sizes, and hold every row once."""
    for n, share in [(rng.choice([7, 11]), 0.25), (150, 0.3), (rng.choice([21, 31]), 0.4)]:
        held_out(student, expect, int(n), share, rng.integers(2**32))


@pytest.mark.question("random_split", points=1)
def test_shuffled(student, expect, rng):
    """Any row can be a test row, and the test rows are not one block."""
    tests = [held_out(student, expect, 8, 0.5, seed) for seed in rng.integers(2**32, size=40)]
    # A fair shuffle fails either of these less than once in a billion gradings.
    mixed = all(0 < sum(row in test for test in tests) < len(tests) for row in range(8))
    expect.that(mixed, "over 40 generators, each row should be tested sometimes but not always")
    expect.that(len(set(tests)) > 10, "40 generators should give many different test sets")


@pytest.mark.question("random_split", points=0.75)
def test_repeatable(student, expect, rng):
    """Generators with the same seed give the same split, and others give another."""
    seed = rng.integers(2**32)
    first, again, other = (held_out(student, expect, 50, 0.4, s) for s in [seed, seed, seed + 1])
    expect.that(first == again, "two generators with the same seed should give the same split")
    expect.that(first != other, "generators with different seeds should give different splits")


def scaled_by(X, rows):
    return (X - X[rows].min(axis=0)) / np.ptp(X[rows], axis=0)


def steady(rng, scaled, y, train, test, names):
    """The test rows whose labels stay the same when the data is nudged, as rounding might."""
    nudges = rng.normal(0, 1e-5, (8, 1, 4))
    asked = np.vstack([scaled[test], *(scaled[test] + nudges), *(scaled[test] - nudges)])
    labels = np.array([classify(name, scaled[train], y[train], asked) for name in names])
    labels = labels.reshape(len(names), -1, len(test))
    return test[(labels == labels[:, :1]).all(axis=(0, 1))]


def problem(rng, rows, tested, count, names):
    """Rows in unlike units, with labels that follow no pattern, and `count` splits of them."""
    while True:
        X = np.column_stack([rng.choice(90, rows, replace=False) for _ in range(4)])
        X, y = X / np.array([10, 0.1, 100, 1]) + 20, rng.permutation(np.resize([2, 5], rows))
        splits = []
        for _ in range(count):
            test, train = np.split(rng.permutation(rows), [tested])
            splits.append((train, steady(rng, scaled_by(X, train), y, train, test, names)))
        if all(len(test) > 1 for _, test in splits):
            return X, y, splits, names


@pytest.mark.question("split_accuracies", points=2)
def test_accuracies(student, reference, expect, rng):
    """Accuracies are right for each split and name, and the arguments are left unchanged."""
    for task in [
        problem(rng, 7, 2, 1, ["knn euclidean 1"]),
        problem(rng, 60, 30, 2, ["soft mean", "knn euclidean 2", "bayes triangular"]),
    ]:
        got = expect.keeps_arguments(student.split_accuracies, *task)
        expect(got, reference.split_accuracies(*task))


@pytest.mark.question("split_accuracies", points=1)
def test_training_range(student, expect, rng):
    """The scale comes from the training rows alone, and test values are not clipped."""
    # Row 2 is far out on one feature, which says label 8. The others say 3, and would prevail if
    # that value were clipped or were allowed to stretch the scale.
    X = np.array([[0, 0, 0, 0], [1, 1, 1, 1], [rng.integers(5, 9), 0, 0, 0], [0, 0, 0.5, 0]])
    X = X[:, rng.permutation(4)] * rng.integers(2, 9, 4) + rng.integers(1, 9, 4)
    splits = [(np.array([0, 1]), np.array([2, 3]))]
    got = student.split_accuracies(X, np.array([3, 8, 8, 3]), splits, ["knn euclidean 1"])
    expect(got, [[1.0]])
    got = student.split_accuracies(X, np.array([3, 8, 8, 8]), splits, ["knn euclidean 1"])
    expect(got, [[0.5]])


@pytest.mark.question("split_accuracies", points=1.5)
def test_iris(student, reference, expect, rng, data, figure):
    """On 70/30 splits of Iris, the three families are about as accurate as the paper reports."""
    X, y = data.table("iris.csv")
    names, splits = list(FINALISTS), []
    ends = np.unique([X.argmin(axis=0), X.argmax(axis=0)])
    for _ in range(3):
        # With the extremes in training, the paper's way of normalizing gives the same as ours.
        test = rng.permutation(np.setdiff1d(np.arange(len(y)), ends))[:45]
        train = np.setdiff1d(np.arange(len(y)), test)
        splits.append((train, steady(rng, scaled_by(X, train), y, train, test, names)))
    got = student.split_accuracies(X, y, splits, names)
    expect(got, reference.split_accuracies(X, y, splits, names))
    for name, accuracies in zip(names, expect.array(got, (3, 3)).T, strict=True):
        figure(FINALISTS[name], accuracies.mean())


def guesses(rng, sizes):
    """True labels, largest first, and predictions that name every class but make some errors."""
    labels = np.sort(rng.choice(np.arange(-7, 30, 3), len(sizes), replace=False))[::-1]
    y_true = np.repeat(labels, sizes)
    y_pred = np.where(rng.random(len(y_true)) < 0.5, y_true, rng.choice(labels, len(y_true)))
    y_pred[np.cumsum(sizes) - 1] = labels
    y_pred[0] = labels[-1]
    return y_true, y_pred


@pytest.mark.question("class_table", points=2.25)
def test_rates(student, reference, expect, rng):
    """All five rates are right for any labels, with the smallest label first."""
    for sizes in [(4, 3), (14, 9, 17, 6)]:
        pair = guesses(rng, sizes)
        expect(student.class_table(*pair), reference.class_table(*pair))


@pytest.mark.question("class_table", points=0.75)
def test_never_predicted(student, reference, expect, rng):
    """A class that is never predicted keeps its row, and the arguments are left unchanged."""
    y_true, y_pred = guesses(rng, (3, 2, 3))
    y_pred[y_pred == y_true[3]] = y_true[0]
    got = expect.keeps_arguments(student.class_table, y_true, y_pred)
    expect(got, reference.class_table(y_true, y_pred))


@pytest.mark.question("win_shares", points=0.75)
def test_clear_wins(student, reference, expect, rng):
    """Each split goes to its best classifier, however small the margin."""
    for splits, count in [(4, 3), (25, 6)]:
        table = rng.permuted(np.tile(np.arange(count), (splits, 1)), axis=1)
        table = (table + rng.integers(800, 990, (splits, 1))) / 1000
        expect(student.win_shares(table), reference.win_shares(table))


@pytest.mark.question("win_shares", points=0.75)
def test_shared_wins(student, reference, expect, rng):
    """Tied classifiers share the win, and the table is left unchanged."""
    for splits, count in [(3, 4), (20, 5)]:
        table = rng.integers(6, 10, (splits, count)) / 10
        table[0, 1:] = 1
        expect(expect.keeps_arguments(student.win_shares, table), reference.win_shares(table))


@pytest.mark.question("paired_gap", points=1.5)
def test_gap(student, reference, expect, rng):
    """The gap and its corrected error are right for any number and size of splits."""
    for splits, sizes in [(3, (80, 20)), (40, (105, 45))]:
        b = rng.integers(50, 80, splits)
        a = b + rng.choice(np.arange(-20, 21), splits, replace=False)
        task = a / 100, b / 100, *sizes
        expect(student.paired_gap(*task), reference.paired_gap(*task))


@pytest.mark.question("paired_gap", points=0.75)
def test_behind(student, reference, expect, rng):
    """The gap is negative when b is ahead, and the arrays are left unchanged."""
    a = rng.integers(50, 80, 4)
    task = a / 100, (a + rng.choice(20, 4, replace=False)) / 100, 60, 40
    expect(expect.keeps_arguments(student.paired_gap, *task), reference.paired_gap(*task))
