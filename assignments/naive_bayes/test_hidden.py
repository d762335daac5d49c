"""The hidden checks. Each tries a small input first, which makes a readable counterexample."""

import numpy as np
import pytest

REACH = np.sqrt(6)
SHAPES = [((2, 1), (3,), (3,)), ((), (4,), ()), ((3,), (), (2, 1)), ((5, 1, 2), (3, 2), (3, 2))]
CLASS_SIZES = [((2, 4), 2), ((9, 3, 5), 3)]  # rows of each class, features


def curve(rng, deviations):
    """A mean, a deviation other than 1, and values about that many deviations from the mean."""
    mean, std = rng.integers(-30, 30) / 10, float(rng.choice([0.3, 0.4, 0.7, 1.5, 2.5, 3.0]))
    steps = np.array(deviations) + rng.uniform(-0.1, 0.1, len(deviations))
    return (mean + std * steps).round(2), float(mean), std


def arrays(rng, shapes):
    """x, mean and std of these shapes, where () is a plain number."""
    ranges = [(-1.5, 1.5), (-1, 1), (1.1, 2)]
    drawn = [rng.uniform(*ends, shape).round(1) for ends, shape in zip(ranges, shapes, strict=True)]
    return [array if array.ndim else float(array) for array in drawn]


@pytest.mark.question("normal_density", points=1.5)
def test_bell(student, reference, expect, rng):
    """Heights are right for any mean and deviation, in the tails too, and for a single number."""
    for deviations in [(-1, 0.3, 2), (-5, -3, 0, 4)]:
        x, mean, std = curve(rng, deviations)
        for value in [x, float(x[0])]:
            want = reference.normal_density(value, mean, std)
            expect(student.normal_density(value, mean, std), want, rtol=1e-4, atol=1e-12)


@pytest.mark.question("normal_density", points=0.75)
def test_bell_broadcasts(student, reference, expect, rng):
    """The three arguments broadcast, and are left unchanged."""
    for shapes in [*SHAPES, [(3,)] * 3]:
        given = arrays(rng, shapes)
        got = expect.keeps_arguments(student.normal_density, *given)
        expect(got, reference.normal_density(*given))


@pytest.mark.question("triangular_density", points=0.5)
def test_single_numbers(student, reference, expect, rng):
    """Heights are right for one number at a time, at the peak too."""
    x, mean, std = curve(rng, (-1, 2))
    for value in [*x.tolist(), mean]:
        want = reference.triangular_density(value, mean, std)
        expect(student.triangular_density(value, mean, std), want)


@pytest.mark.question("triangular_density", points=0.75)
def test_slopes(student, reference, expect, rng):
    """Heights are right on both slopes."""
    for deviations in [(-1, 0.5, 2), (-2.2, -0.3, 1.3)]:
        given = curve(rng, deviations)
        expect(student.triangular_density(*given), reference.triangular_density(*given))


@pytest.mark.question("triangular_density", points=1)
def test_beyond_the_ends(student, reference, expect, rng):
    """The density is 0 beyond both ends, and only there."""
    for deviations in [(-2.7, 2.2, 2.7), (-9, -2.2, 0, 5)]:
        given = curve(rng, deviations)
        expect(student.triangular_density(*given), reference.triangular_density(*given))


@pytest.mark.question("triangular_density", points=0.75)
def test_triangle_broadcasts(student, reference, expect, rng):
    """The three arguments broadcast, and are left unchanged."""
    for shapes in [*SHAPES, [(3,)] * 3]:
        given = arrays(rng, shapes)
        got = expect.keeps_arguments(student.triangular_density, *given)
        expect(got, reference.triangular_density(*given))


def labelled(rng, sizes, features):
    """Integers that no column repeats, and scattered labels of which the largest comes first."""
    labels = np.sort(rng.choice(np.arange(-7, 30, 3), len(sizes), replace=False))
    y = rng.permutation(np.repeat(labels, sizes))
    X = np.column_stack([rng.choice(60, len(y), replace=False) - 30 for _ in range(features)])
    return X, np.roll(y, -y.argmax())


@pytest.mark.question("bayes_fit", points=2)
def test_fit(student, reference, expect, rng):
    """Priors, means and deviations are right for classes of different sizes."""
    for sizes, features in CLASS_SIZES:
        X, y = labelled(rng, sizes, features)
        X, y = X / 10, np.sort(np.unique(y, return_inverse=True)[1])
        expect(student.bayes_fit(X, y), reference.bayes_fit(X, y))


@pytest.mark.question("bayes_fit", points=1)
def test_fit_any_labels(student, reference, expect, rng):
    """Labels may be any integers, the smallest comes first, and the data is left unchanged."""
    for sizes, features in CLASS_SIZES:
        X, y = labelled(rng, sizes, features)
        got = expect.keeps_arguments(student.bayes_fit, X / 10, y)
        expect(got, reference.bayes_fit(X / 10, y))


@pytest.mark.question("bayes_fit", points=0.75)
def test_fit_integers(student, reference, expect, rng):
    """Integer features give means and deviations that are not rounded."""
    for sizes, features in [((2, 3), 1), ((4, 4, 3), 3)]:
        X, y = labelled(rng, sizes, features)
        expect(student.bayes_fit(X, y), reference.bayes_fit(X, y))


def scores_of(reference, X, y, X_test):
    """The scores under each density, and which rows have winners that no rounding could change."""
    priors, means, stds = reference.bayes_fit(X, y)
    given = X_test[:, None], means, stds
    bells = priors * reference.normal_density(*given).prod(axis=2)
    triangles = priors * reference.triangular_density(*given).prod(axis=2)
    off_the_edges = abs(abs(X_test[:, None] - means) / stds - REACH) > 1e-2
    clear = off_the_edges.all(axis=(1, 2)) & (bells.max(axis=1) > 1e-9)
    for scores in [bells, triangles]:
        second, best = np.sort(scores, axis=1)[:, -2:].T
        clear &= second <= 0.999 * best
    return bells, triangles, clear


def problem(rng, reference, sizes, features, queries, kinds):
    """A task with a query of each of these kinds, filled up with ones that a triangle covers."""
    while True:
        X, y = labelled(rng, sizes, features)
        X, X_test = X / 10, rng.uniform(-4, 4, (300, features)).round(1)
        bells, triangles, clear = scores_of(reference, X, y, X_test)
        winner, covered = bells.argmax(axis=1), triangles.any(axis=1)
        is_kind = {
            "prior decides": winner != (bells / sizes).argmax(axis=1),
            "triangle's prior decides": triangles.argmax(1) != (triangles / sizes).argmax(1),
            "densities differ": covered & (winner != triangles.argmax(axis=1)),
            "a miss decides": covered & (triangles[np.arange(len(winner)), winner] == 0),
            "first class": covered & (triangles.argmax(axis=1) == 0),
            "outside, first class": ~covered & (winner == 0),
            "outside, another class": ~covered & (winner > 0),
        }
        found = [np.flatnonzero(is_kind[kind] & clear) for kind in kinds]
        if all(len(rows) for rows in found):
            rows = [*(rows[0] for rows in found), *np.flatnonzero(clear & covered)]
            return X, y, X_test[list(dict.fromkeys(rows))[:queries]]


@pytest.mark.question("bayes_predict", points=1.75)
def test_normal(student, reference, expect, rng):
    """Predictions are right for unequal classes and any labels; the default density is normal."""
    for (sizes, features), queries in zip(CLASS_SIZES, [4, 30], strict=True):
        kinds = ["prior decides", "densities differ", "first class"]
        task = problem(rng, reference, sizes, features, queries, kinds)
        expect(student.bayes_predict(*task), reference.bayes_predict(*task))


@pytest.mark.question("bayes_predict", points=1)
def test_triangular(student, reference, expect, rng):
    """Predictions by triangles are right, and the arguments are left unchanged."""
    for (sizes, features), queries, kinds in [
        (CLASS_SIZES[0], 4, ["triangle's prior decides", "densities differ", "first class"]),
        (CLASS_SIZES[1], 30, ["a miss decides"]),
    ]:
        task = problem(rng, reference, sizes, features, queries, kinds)
        got = expect.keeps_arguments(student.bayes_predict, *task, density="triangular")
        expect(got, reference.bayes_predict(*task, density="triangular"))


@pytest.mark.question("bayes_predict", points=0.5)
def test_boundaries(student, reference, expect, rng):
    """Between a narrow and a wide class, each density puts the boundaries where they belong."""
    # Any slip in a density's formula moves a boundary in a way of its own.
    start = rng.integers(-50, 50) / 10
    X = start + np.array([[-0.4], [0.4], [-3.0], [-2.0], [4.0], [5.0], [4.0], [8.0]])
    y = np.array([0, 0, 1, 1, 1, 1, 2, 2])
    X_test = start + np.r_[-1.15:1.2:0.1, 2.1:9:0.25][:, None]
    X_test = X_test[scores_of(reference, X, y, X_test)[-1]]
    for density in ["normal", "triangular"]:
        want = reference.bayes_predict(X, y, X_test, density)
        expect(student.bayes_predict(X, y, X_test, density), want)


@pytest.mark.question("bayes_predict", points=1)
def test_fallback(student, reference, expect, rng):
    """The normal density decides for rows outside every triangle, and for no others."""
    for (sizes, features), queries in zip(CLASS_SIZES, [3, 10], strict=True):
        kinds = ["outside, another class", "densities differ", "outside, first class"]
        task = *problem(rng, reference, sizes, features, queries, kinds), "triangular"
        expect(student.bayes_predict(*task), reference.bayes_predict(*task))


@pytest.mark.question("bayes_predict", points=0.25)
def test_ties(student, expect, rng):
    """Of equal scores, the smallest label wins."""
    small, large, other = np.sort(rng.choice(np.arange(2, 30), 3, replace=False))
    # Two classes with the same rows tie exactly, however the score is computed.
    start = float(rng.integers(-5, 6))
    X = start + np.array([[0], [2], [0], [2], [5], [7]])
    y, X_test = np.repeat([large, small, other], 2), start + np.array([[1], [6]])
    for density in ["normal", "triangular"]:
        expect(student.bayes_predict(X, y, X_test, density), [small, other])


@pytest.mark.question("bayes_predict", points=1.5)
def test_iris(student, reference, expect, rng, data, figure):
    """On held-out irises, the normal density is about as accurate as the paper reports."""
    X, y = data.table("iris.csv")
    accuracies = []
    for _ in range(4):
        train, test = np.split(rng.permutation(len(y)), [105])
        test = test[scores_of(reference, X[train], y[train], X[test])[-1]]
        got = student.bayes_predict(X[train], y[train], X[test], density="normal")
        expect(got, reference.bayes_predict(X[train], y[train], X[test]))
        accuracies.append(np.mean(expect.array(got, test.shape) == y[test]))
    figure("iris_accuracy", np.mean(accuracies))
