"""The hidden checks. Each tries a small input first, which makes a readable counterexample."""

import numpy as np
import pytest


def classes(rng, sizes, features, labels=None):
    """Shuffled rows of whole numbers, in classes with distinct means and a well-conditioned S_W."""
    index = np.repeat(np.arange(len(sizes)), sizes)
    while True:
        centres = rng.integers(-6, 7, (len(sizes), features))
        X = (centres[index] + rng.integers(-3, 4, (len(index), features))).astype(float)
        means = np.array([X[index == c].mean(axis=0) for c in range(len(sizes))])
        spreads = np.linalg.svd(X - means[index], compute_uv=False)
        if spreads[-1] > max(1, spreads[0] / 5) and np.linalg.norm(means[1] - means[0]) > 2:
            order = rng.permutation(len(index))
            return X[order], (index if labels is None else np.array(labels)[index])[order]


def expect_scatter(expect, got, want):
    expect(got, want, atol=1e-4)


@pytest.mark.question("scatter_matrices", points=1.5)
def test_two_classes(student, reference, expect, rng):
    """Both matrices are right for two classes, of equal and of unequal size."""
    for sizes, d in [((2, 3), 2), ((5, 5), 3), ((9, 4), 1)]:
        X, y = classes(rng, sizes, d)
        expect_scatter(expect, student.scatter_matrices(X, y), reference.scatter_matrices(X, y))


@pytest.mark.question("scatter_matrices", points=1)
def test_more_classes(student, reference, expect, rng):
    """Both are right for more classes, with any labels, and for a class of one row."""
    for sizes, d, labels in [((2, 2, 2), 2, [2, 5, 7]), ((6, 1, 4, 9), 4, [-1, 3, 4, 10])]:
        X, y = classes(rng, sizes, d, labels)
        expect_scatter(expect, student.scatter_matrices(X, y), reference.scatter_matrices(X, y))


@pytest.mark.question("scatter_matrices", points=0.5)
def test_whole_numbers(student, reference, expect, rng):
    """Integer inputs give results that are not rounded, and are left unchanged."""
    for sizes, d in [((3, 2), 2), ((7, 6), 3)]:
        X, y = classes(rng, sizes, d)
        got = expect.keeps_arguments(student.scatter_matrices, X.astype(int), y)
        expect_scatter(expect, got, reference.scatter_matrices(X, y))


def criterion_inputs(rng, features):
    A, B = rng.integers(1, 5, (2, features, features)).astype(float)
    w = rng.choice([-2.5, -1.5, 0.5, 2.0, 3.0], features, replace=False)
    return w, A.T @ A + np.eye(features), B.T @ B + 2 * np.eye(features)


@pytest.mark.question("fisher_criterion", points=1.25)
def test_criterion(student, reference, expect, rng):
    """J is right in any number of dimensions, for short and long w."""
    for d, length in [(2, 1), (3, 100), (5, 0.1), (1, 1)]:
        w, S_B, S_W = criterion_inputs(rng, d)
        want = reference.fisher_criterion(w, S_B, S_W)
        expect(student.fisher_criterion(length * w, S_B, S_W), want, rtol=1e-4)


@pytest.mark.question("fisher_criterion", points=0.25)
def test_criterion_arguments(student, reference, expect, rng):
    """J is right, and w and the matrices are left unchanged."""
    for d in (2, 3):
        inputs = criterion_inputs(rng, d)
        got = expect.keeps_arguments(student.fisher_criterion, *inputs)
        expect(got, reference.fisher_criterion(*inputs), rtol=1e-4)


def distinct_directions(rng, reference, sizes, features, k, unsorted=False):
    """Classes whose first k eigenvalues stand well apart, so every solver finds the same vectors.

    With `unsorted`, those are not the first k that np.linalg.eig lists.
    """
    while True:
        X, y = classes(rng, sizes, features, [1, 4, 6, 9][: len(sizes)])
        S_B, S_W = reference.scatter_matrices(X, y)
        values = np.linalg.eig(np.linalg.solve(S_W, S_B))[0].real
        order = np.argsort(-values)
        gaps = -np.diff(values[order], append=0)[:k]
        if gaps.min() > values.max() / 20 and (not unsorted or (order[:k] != range(k)).any()):
            return X, y


def expect_directions(expect, got, want):
    expect(got, want, up_to="scale", atol=1e-3)


@pytest.mark.question("lda_directions", points=1.5)
def test_directions(student, reference, expect, rng):
    """The directions are right for two, three and four classes."""
    for sizes, d, k in [((3, 2), 2, 1), ((5, 8, 4), 4, 2), ((5, 4, 6, 7), 3, 1)]:
        X, y = distinct_directions(rng, reference, sizes, d, k)
        want = reference.lda_directions(X, y, k)
        expect_directions(expect, student.lda_directions(X, y, k), want)


@pytest.mark.question("lda_directions", points=0.75)
def test_direction_order(student, reference, expect, rng):
    """The largest eigenvalue comes first, in whatever order they were found."""
    for sizes, d, k in [((2, 3), 2, 1), ((4, 5, 3), 2, 2)]:
        X, y = distinct_directions(rng, reference, sizes, d, k, unsorted=True)
        want = reference.lda_directions(X, y, k)
        expect_directions(expect, student.lda_directions(X, y, k), want)


@pytest.mark.question("lda_directions", points=0.75)
def test_iris(student, reference, expect, rng, data):
    """A sample of irises gets its two directions, and the data is left unchanged."""
    X, y = data.table("iris.csv")
    rows = rng.permutation(len(y))[:120]
    got = expect.keeps_arguments(student.lda_directions, X[rows], y[rows], 2)
    expect(got, reference.lda_directions(X[rows], y[rows], 2), up_to="scale", atol=5e-3)


def expect_rule(expect, got, want, atol=1e-4):
    """Compare w and b as one vector, since they must share their factor, and return it."""
    expect.that(isinstance(got, tuple | list) and len(got) == 2, "expected a pair (w, b)")
    w, b = expect.array(got[0], want[0].shape), expect.array(got[1], ())
    what = "w, followed by b"
    expect(np.append(w, b), np.append(*want), up_to="positive scale", atol=atol, what=what)
    return w, b


@pytest.mark.question("lda_fit", points=1.5)
def test_equal_classes(student, reference, expect, rng):
    """With classes of equal size, w is right and the boundary is halfway between the means."""
    for sizes, d in [((2, 2), 2), ((8, 8), 4), ((3, 3), 1)]:
        X, y = classes(rng, sizes, d)
        expect_rule(expect, student.lda_fit(X, y), reference.lda_fit(X, y))


@pytest.mark.question("lda_fit", points=1.25)
def test_priors(student, reference, expect, rng):
    """With unequal classes, the priors move the boundary by the right amount."""
    for sizes, d in [((2, 4), 2), ((5, 2), 2), ((3, 9), 3), ((6, 2), 1)]:
        X, y = classes(rng, sizes, d)
        expect_rule(expect, student.lda_fit(X, y), reference.lda_fit(X, y))


@pytest.mark.question("lda_fit", points=0.25)
def test_fit_arguments(student, reference, expect, rng):
    """The rule is right, and the data is left unchanged."""
    X, y = classes(rng, (3, 3), 2)
    expect_rule(expect, expect.keeps_arguments(student.lda_fit, X, y), reference.lda_fit(X, y))


def held_out_accuracy(student, reference, expect, rng, table, folds):
    """The accuracy of the student's rule on the first `folds` of the paper's five."""
    X, y = table
    X = (X - X.mean(axis=0)) / X.std(axis=0)
    right = []
    for test in np.array_split(rng.permutation(len(y)), 5)[:folds]:
        train = np.delete(X, test, axis=0), np.delete(y, test)
        w, b = expect_rule(expect, student.lda_fit(*train), reference.lda_fit(*train), atol=2e-3)
        right.extend((X[test] @ w + b > 0) == y[test])
    return np.mean(right)


@pytest.mark.question("lda_fit", points=0.75)
def test_cleveland(student, reference, expect, rng, data, figure):
    """Cross-validated on the Cleveland patients, LDA is as accurate as the paper reports."""
    table = data.table("cleveland.csv")
    figure("cleveland_accuracy", held_out_accuracy(student, reference, expect, rng, table, 5))


@pytest.mark.question("lda_fit", points=0.75)
def test_wisconsin(student, reference, expect, rng, data, figure):
    """On held-out Wisconsin patients, LDA is about as accurate as the paper reports."""
    table = data.table("wisconsin.csv")
    figure("wisconsin_accuracy", held_out_accuracy(student, reference, expect, rng, table, 1))


def rule_and_rows(rng, rows, features):
    """Scores are odd multiples of 1/4: exact, never 0, and on both sides of the boundary."""
    while True:
        X = rng.integers(-6, 7, (rows, features)) / 2
        w = rng.choice([-3.0, -2.0, -1.0, 1.0, 2.0], features)
        b = float(rng.choice([-2.75, -1.25, 1.75, 2.25]))
        if (X @ w + b).min() < 0 < (X @ w + b).max() and (abs(X @ w) < abs(b)).any():
            return X, w, b


@pytest.mark.question("lda_predict", points=1.25)
def test_predictions(student, reference, expect, rng):
    """Each row gets the label of its side, and the arguments are left unchanged."""
    for m, d in [(4, 2), (40, 5), (30, 1)]:
        X, w, b = rule_and_rows(rng, m, d)
        expect(expect.keeps_arguments(student.lda_predict, X, w, b), reference.lda_predict(X, w, b))


@pytest.mark.question("lda_predict", points=0.25)
def test_on_the_boundary(student, reference, expect, rng):
    """A row exactly on the boundary gets 0, and one just above it gets 1."""
    for m, d in [(4, 2), (20, 3)]:
        X, w, _ = rule_and_rows(rng, m, d)
        on_it = -float(np.min(X @ w))
        for b in (on_it, on_it + 1 / 64):
            expect(student.lda_predict(X, w, b), reference.lda_predict(X, w, b))
