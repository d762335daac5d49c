"""The hidden checks. Each tries a small input first, which makes a readable counterexample."""

import numpy as np
import pytest

SHAPES = [(3, 2), (12, 5), (6, 1)]
CLASS_SIZES = [((3, 2), 2), ((5, 1, 7, 4), 3)]  # rows of each class, features
PAPER_WEIGHTS = np.array([0.1, 0.0, 0.5, 0.4])


def whole_numbers(rng, rows, features):
    """No column repeats a value."""
    return np.column_stack([rng.choice(60, rows, replace=False) - 30 for _ in range(features)])


def labelled(rng, sizes, features):
    """Positive rows with one decimal, and scattered labels of which the largest comes first."""
    labels = np.sort(rng.choice(np.arange(-7, 30, 3), len(sizes), replace=False))
    y = rng.permutation(np.repeat(labels, sizes))
    return (whole_numbers(rng, len(y), features) + 31) / 10, np.roll(y, -y.argmax())


@pytest.mark.question("min_max_normalize", points=1.25)
def test_normalize(student, reference, expect, rng):
    """Each column is rescaled by its own range, however narrow."""
    for shape, unit in zip(SHAPES, [10, 10, 10_000], strict=True):
        X = whole_numbers(rng, *shape) / unit
        expect(student.min_max_normalize(X), reference.min_max_normalize(X), atol=1e-4)


@pytest.mark.question("min_max_normalize", points=0.5)
def test_constant_columns(student, reference, expect, rng):
    """A constant column becomes zeros and the others are rescaled; X is left unchanged."""
    for rows, features in [(3, 2), (7, 4), (1, 3)]:
        X = whole_numbers(rng, rows, features) / 2
        X[:, rng.integers(features)] = rng.integers(2, 9)
        expect(expect.keeps_arguments(student.min_max_normalize, X), reference.min_max_normalize(X))


@pytest.mark.question("min_max_normalize", points=0.5)
def test_normalize_integers(student, reference, expect, rng):
    """Integers give fractions that are not rounded, and a range of 1 is no constant."""
    for shape in SHAPES[:2]:
        X = whole_numbers(rng, *shape)
        X[:, -1] = np.arange(len(X)) % 2 + 4
        expect(student.min_max_normalize(X), reference.min_max_normalize(X))


@pytest.mark.question("class_intervals", points=1.5)
def test_intervals(student, reference, expect, rng):
    """Intervals are right for any labels, with the smallest label first."""
    for sizes, features in CLASS_SIZES:
        X, y = labelled(rng, sizes, features)
        expect(student.class_intervals(X, y), reference.class_intervals(X, y))


@pytest.mark.question("class_intervals", points=0.75)
def test_intervals_below_zero(student, reference, expect, rng):
    """Intervals may lie wholly above or below zero, and the data is left unchanged."""
    X, y = labelled(rng, (2, 3), 2)
    X, y = (X + np.array([2, -8])).round(1), (y == y.max()).astype(int)
    expect(expect.keeps_arguments(student.class_intervals, X, y), reference.class_intervals(X, y))


@pytest.mark.question("membership_table", points=1)
def test_membership(student, reference, expect, rng):
    """Values below, inside and above an interval are told apart."""
    for classes, features in [(2, 3), (5, 4), (4, 4)]:
        x = rng.integers(-9, 10, features) + 0.5
        places = rng.permutation(np.resize([-4, -1, 1], classes * features))
        lows = np.floor(x) + places.reshape(classes, features)
        highs = lows + 3
        expect(student.membership_table(x, lows, highs), reference.membership_table(x, lows, highs))


@pytest.mark.question("membership_table", points=0.5)
def test_interval_ends(student, expect, rng):
    """Both ends belong to an interval, and the arguments are left unchanged."""
    offsets = np.array([[0, 2], [-2, 0], [0, 0], [1, 2]])
    for classes in [2, 6]:
        x = rng.integers(-9, 10, 2) / 2
        kinds = rng.permutation(np.arange(2 * classes) % 4).reshape(classes, 2)
        lows, highs = x + offsets[kinds, 0], x + offsets[kinds, 1]
        got = expect.keeps_arguments(student.membership_table, x, lows, highs)
        expect(got, (kinds != 3).astype(int))


@pytest.mark.question("pearson", points=1.5)
def test_pearson(student, reference, expect, rng):
    """Correlations are right, positive and negative, for any length."""
    for n in [4, 30]:
        x, y = whole_numbers(rng, n, 2).T / 10
        for other in [y, -y]:
            expect(student.pearson(x, other), reference.pearson(x, other))


@pytest.mark.question("pearson", points=0.75)
def test_pearson_arguments(student, reference, expect, rng):
    """Integers may be correlated too, and the arrays are left unchanged."""
    for n in [5, 11]:
        x, y = whole_numbers(rng, n, 2).T
        for pair in [(x / 2, y / 2), (x, y)]:
            expect(expect.keeps_arguments(student.pearson, *pair), reference.pearson(*pair))


@pytest.mark.question("class_centres", points=0.75)
def test_midranges(student, reference, expect, rng):
    """Midranges are right for any labels, and are the default."""
    for sizes, features in CLASS_SIZES:
        X, y = labelled(rng, sizes, features)
        expect(student.class_centres(X, y), reference.class_centres(X, y))


@pytest.mark.question("class_centres", points=0.75)
def test_means(student, reference, expect, rng):
    """Means are right for classes of different sizes."""
    for sizes, features in CLASS_SIZES:
        X, y = labelled(rng, sizes, features)
        expect(student.class_centres(X, y, "mean"), reference.class_centres(X, y, "mean"))


@pytest.mark.question("class_centres", points=0.5)
def test_centres_of_integers(student, reference, expect, rng):
    """Centres of integers are not rounded, and the data is left unchanged."""
    for sizes, features in CLASS_SIZES:
        _, y = labelled(rng, sizes, features)
        X = whole_numbers(rng, len(y), features) + 31
        for method in ["midrange", "mean"]:
            got = expect.keeps_arguments(student.class_centres, X, y, method=method)
            expect(got, reference.class_centres(X, y, method=method))


@pytest.mark.question("class_centres", points=0.25)
def test_centres_below_zero(student, reference, expect, rng):
    """Features may be negative."""
    X, y = labelled(rng, (2, 3), 2)
    expect(student.class_centres(-X, y), reference.class_centres(-X, y))


def clear_cut(reference, X, y, X_test, weights, method):
    """Which test rows have a nearest class that no rounding could change."""
    scores = reference.class_centres(X, y, method) @ weights
    gaps = np.sort(np.abs((X_test @ weights)[:, None] - scores), axis=1)
    return gaps[:, 1] - gaps[:, 0] > 1e-4


def by_medians(X, y, X_test, weights):
    scores = np.array([np.median(X[y == label], axis=0) @ weights for label in np.unique(y)])
    return np.unique(y)[np.abs((X_test @ weights)[:, None] - scores).argmin(axis=1)]


def problem(rng, reference, sizes, features, queries, method):
    """A task whose first two queries tell the three kinds of centre apart."""
    other = "mean" if method == "midrange" else "midrange"
    while True:
        X, y = labelled(rng, sizes, features)
        weights = rng.choice(np.arange(1, 10), features, replace=False) / 10
        X_test = rng.uniform(0, 6, (100, features)).round(1)
        X_test = X_test[clear_cut(reference, X, y, X_test, weights, method)]
        want = reference.soft_set_predict(X, y, X_test, weights, method)
        by_other = reference.soft_set_predict(X, y, X_test, weights, other)
        medians = by_medians(X, y, X_test, weights)
        telling = (want != by_other) & (want != medians), medians != by_other
        if all(kind.any() for kind in telling):
            rows = [*(kind.argmax() for kind in telling), *np.flatnonzero(want == by_other)]
            rows = list(dict.fromkeys(rows))[:queries]
            if len(set(want[rows])) > 1:
                return X, y, X_test[rows], weights


@pytest.mark.question("soft_set_predict", points=1.25)
def test_predictions(student, reference, expect, rng):
    """Predictions are right for any labels and weights, by midranges unless told otherwise."""
    for (sizes, features), queries in zip(CLASS_SIZES, [4, 40], strict=True):
        task = problem(rng, reference, sizes, features, queries, "midrange")
        expect(student.soft_set_predict(*task), reference.soft_set_predict(*task))


@pytest.mark.question("soft_set_predict", points=1)
def test_predictions_by_means(student, reference, expect, rng):
    """Predictions use the method that is given, and leave the arguments unchanged."""
    for (sizes, features), queries in zip(CLASS_SIZES, [4, 40], strict=True):
        task = problem(rng, reference, sizes, features, queries, "mean")
        got = expect.keeps_arguments(student.soft_set_predict, *task, method="mean")
        expect(got, reference.soft_set_predict(*task, method="mean"))


@pytest.mark.question("soft_set_predict", points=0.25)
def test_predictions_below_zero(student, expect, rng):
    """Features may be negative."""
    # The centres are at -9 and -5, so the classes meet at -7.
    unit, y = rng.integers(1, 6, 2), np.array([0, 0, 1, 1])
    X, X_test = np.outer([-10.0, -8.0, -6.0, -4.0], unit), np.outer([-7.5, -6.5], unit)
    expect(student.soft_set_predict(X, y, X_test, np.array([0.25, 0.75])), [0, 1])


@pytest.mark.question("soft_set_predict", points=0.5)
def test_ties(student, expect, rng):
    """Of equally near classes the smallest label wins, on either side."""
    small, large = np.sort(rng.choice(np.arange(2, 30), 2, replace=False))
    middle, weights = rng.integers(4, 15, 2).astype(float), np.array([0.25, 0.75])
    for side in [1, -1]:
        X = middle + side * np.array([[1], [3], [-1], [-3]])
        y = np.array([large, large, small, small])
        expect(student.soft_set_predict(X, y, np.array([middle, X[0]]), weights), [small, large])


@pytest.mark.question("soft_set_predict", points=1.5)
def test_iris(student, reference, expect, rng, data, figure):
    """On held-out irises, the paper's weights are about as accurate as it reports."""
    X, y = data.table("iris.csv")
    X = reference.min_max_normalize(X)
    accuracies = []
    for _ in range(4):
        train, test = np.split(rng.permutation(len(y)), [105])
        test = test[clear_cut(reference, X[train], y[train], X[test], PAPER_WEIGHTS, "midrange")]
        task = X[train], y[train], X[test], PAPER_WEIGHTS
        got = student.soft_set_predict(*task, method="midrange")
        expect(got, reference.soft_set_predict(*task))
        accuracies.append(np.mean(expect.array(got, test.shape) == y[test]))
    figure("iris_accuracy", np.mean(accuracies))
