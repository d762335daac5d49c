"""The hidden checks. Each tries a small input first, which makes a readable counterexample.

Features are halves or sixteenths, so every sum is exact, in any order and in single precision.
A bias off that grid keeps sums from being 0, so that only the checks on ties depend on them.
"""

import numpy as np
import pytest


def halves(rng, *shape):
    return rng.choice([-6, -5, -4, -3, -2, -1, 1, 2, 3, 4, 5, 6], shape) / 2


def weights(rng, features):
    """Weights that give no row of halves a sum of 0, now or after any update."""
    return np.append(halves(rng) + 1 / 8, halves(rng, features))


def on_boundary(rng, x):
    w = halves(rng, len(x))
    return np.append(-x @ w, w)


@pytest.mark.question("perceptron_predict", points=1.75)
def test_predictions(student, reference, expect, rng):
    """Labels are right for any number of features, and the arguments are left unchanged."""
    for m, d in [(4, 2), (60, 2), (60, 5), (40, 1), (40, 3), (1, 3)]:
        X, w = halves(rng, m, d), weights(rng, d)
        got = expect.keeps_arguments(student.perceptron_predict, X, w)
        expect(got, reference.perceptron_predict(X, w))


@pytest.mark.question("perceptron_predict", points=0.5)
def test_sum_of_zero(student, reference, expect, rng):
    """A sum of exactly 0 gives 1, and one just below it gives 0."""
    for m, d in [(3, 2), (20, 3)]:
        X = halves(rng, m, d)
        w = on_boundary(rng, X[0])
        for lowered in (w, np.append(w[0] - 1 / 64, w[1:])):
            expect(student.perceptron_predict(X, lowered), reference.perceptron_predict(X, lowered))


def sample(rng, features, prediction):
    """Weights, and a sample for which they make this prediction."""
    w, x = weights(rng, features), halves(rng, features)
    return (w if (w[0] + x @ w[1:] > 0) == prediction else -w), x


@pytest.mark.question("perceptron_update", points=1.75)
def test_four_cases(student, reference, expect, rng):
    """Both kinds of mistake move the weights and the bias; right predictions do not."""
    for d in (2, 5, 1):
        for label, prediction in [(1, 0), (0, 1), (1, 1), (0, 0)]:
            w, x = sample(rng, d, prediction)
            expect(student.perceptron_update(w, x, label), reference.perceptron_update(w, x, label))


@pytest.mark.question("perceptron_update", points=0.25)
def test_bias_decides(student, reference, expect, rng):
    """The bias counts in the prediction that is judged."""
    x, w = abs(halves(rng, 2)), abs(halves(rng, 2))
    w = np.append(-x @ w - 1 / 8, w)  # only the bias brings the sum below 0, and barely
    expect(student.perceptron_update(w, x, 1), reference.perceptron_update(w, x, 1))


@pytest.mark.question("perceptron_update", points=0.5)
def test_update_at_zero(student, reference, expect, rng):
    """A sum of exactly 0 is a mistake for label 0, and right for label 1."""
    for label in (0, 1):
        x = halves(rng, 2)
        w = on_boundary(rng, x)
        expect(student.perceptron_update(w, x, label), reference.perceptron_update(w, x, label))


@pytest.mark.question("perceptron_update", points=0.25)
def test_integer_weights(student, reference, expect, rng):
    """Weights that start as integers can take a fractional step."""
    for label in (1, 0):
        w, x = rng.integers(1, 6, 3) * (1 - 2 * label), rng.integers(0, 4, 2) + 0.5
        expect(student.perceptron_update(w, x, label), reference.perceptron_update(w, x, label))


@pytest.mark.question("perceptron_update", points=0.25)
def test_update_arguments(student, reference, expect, rng):
    """The new weights are right, and the old array is left unchanged."""
    for label in (1, 0):
        w, x = sample(rng, 2, 1 - label)
        got = expect.keeps_arguments(student.perceptron_update, w, x, label)
        expect(got, reference.perceptron_update(w, x, label))


def slow_to_learn(rng, reference, rows, features, separable, epochs):
    """X, y and w0 for which the weights differ after each of the first `epochs` epochs."""
    while True:
        X, w0 = halves(rng, rows, features), weights(rng, features)
        y = rng.permutation(np.arange(rows) % 2)
        if separable:
            y = reference.perceptron_predict(X, weights(rng, features))
        path = [w0]
        for _ in range(epochs):
            path.append(reference.perceptron_fit(X, y, path[-1], 1))
        if len(np.unique(path, axis=0)) <= epochs:
            continue
        end = reference.perceptron_fit(X, y, w0, 20) if separable else None
        if not separable or (reference.perceptron_predict(X, end) == y).all():
            return X, y, w0


@pytest.mark.question("perceptron_fit", points=1)
def test_separable(student, reference, expect, rng):
    """On separable data, training goes from w0 through the rows in order until all are right."""
    for n, d in [(4, 2), (12, 3)]:
        problem = slow_to_learn(rng, reference, n, d, separable=True, epochs=2)
        expect(student.perceptron_fit(*problem, 20), reference.perceptron_fit(*problem, 20))


@pytest.mark.question("perceptron_fit", points=1)
def test_epoch_limit(student, reference, expect, rng):
    """While there are mistakes, exactly max_epochs epochs are run."""
    for n, d, limit in [(4, 1, 2), (12, 3, 1), (15, 4, 5)]:
        problem = slow_to_learn(rng, reference, n, d, separable=False, epochs=limit + 1)
        expect(student.perceptron_fit(*problem, limit), reference.perceptron_fit(*problem, limit))


@pytest.mark.question("perceptron_fit", points=0.25, seconds=0.5)
def test_stops(student, reference, expect, rng):
    """Training stops after a clean epoch, however large max_epochs is."""
    problem = slow_to_learn(rng, reference, 4, 2, separable=True, epochs=1)
    want = reference.perceptron_fit(*problem, 20)
    # The low limit comes first, so that code which never converges fails without a wait.
    for limit in (20, 10**8):
        expect(student.perceptron_fit(*problem, limit), want)


@pytest.mark.question("perceptron_fit", points=0.25)
def test_from_zero(student, reference, expect, rng):
    """Training from zeros treats a sum of 0 as label 1."""
    for first in (1, 0):
        problem = halves(rng, 4, 2), np.array([first, 0, 1, 0]), np.zeros(3), 2
        expect(student.perceptron_fit(*problem), reference.perceptron_fit(*problem))


@pytest.mark.question("perceptron_fit", points=0.25)
def test_integer_start(student, reference, expect, rng):
    """Weights that start as integers can take a fractional step."""
    # The first row is a mistake, and the second, which is its opposite, is then right.
    x, w0 = rng.integers(2, 5, 2) + 0.5, np.append(0, -rng.integers(1, 3, 2))
    problem = np.array([x, -x]), np.array([1, 0]), w0, 1
    expect(student.perceptron_fit(*problem), reference.perceptron_fit(*problem))


@pytest.mark.question("perceptron_fit", points=0.25)
def test_fit_arguments(student, reference, expect, rng):
    """The weights are right, and w0 and the data are left unchanged."""
    problem = slow_to_learn(rng, reference, 4, 2, separable=False, epochs=1)
    got = expect.keeps_arguments(student.perceptron_fit, *problem, 1)
    expect(got, reference.perceptron_fit(*problem, 1))


def held_out_accuracy(student, reference, expect, rng, table, folds, epochs):
    """The accuracy of the student's weights on the first `folds` of the paper's five."""
    X, y = table
    X = np.round(16 * (X - X.mean(axis=0)) / X.std(axis=0)) / 16
    parts, right = np.array_split(rng.permutation(len(y)), 5), []
    for fold, test in enumerate(parts[:folds]):
        train = np.concatenate(parts[fold + 1 :] + parts[:fold])
        w0 = np.append(1 / 512, rng.integers(-8, 9, X.shape[1]) / 16)
        got = student.perceptron_fit(X[train], y[train], w0, epochs)
        expect(got, reference.perceptron_fit(X[train], y[train], w0, epochs))
        right.extend(reference.perceptron_predict(X[test], expect.array(got, w0.shape)) == y[test])
    return np.mean(right)


@pytest.mark.question("perceptron_fit", points=0.75)
def test_cleveland(student, reference, expect, rng, data, figure):
    """On held-out Cleveland patients, the perceptron is about as accurate as the paper reports."""
    table = data.table("cleveland.csv")
    accuracy = held_out_accuracy(student, reference, expect, rng, table, folds=5, epochs=2)
    figure("cleveland_accuracy", accuracy)


@pytest.mark.question("perceptron_fit", points=0.75)
def test_wisconsin(student, reference, expect, rng, data, figure):
    """On held-out Wisconsin patients, the perceptron is about as accurate as the paper reports."""
    table = data.table("wisconsin.csv")
    accuracy = held_out_accuracy(student, reference, expect, rng, table, folds=1, epochs=4)
    figure("wisconsin_accuracy", accuracy)


@pytest.mark.question("perceptron_probability", points=1.5)
def test_probabilities(student, reference, expect, rng):
    """Each row gets the sigmoid of its sum, and the arguments are left unchanged."""
    for m, d in [(3, 2), (30, 4), (10, 1)]:
        X, w = halves(rng, m, d), weights(rng, d) / 2
        got = expect.keeps_arguments(student.perceptron_probability, X, w)
        expect(got, reference.perceptron_probability(X, w))


@pytest.mark.question("perceptron_probability", points=0.75)
def test_large_sums(student, reference, expect, rng):
    """Huge sums of either sign give 0 or 1, and do not spoil the ordinary ones beside them."""
    X, w = halves(rng, 3, 1), weights(rng, 1) / 2
    X[:2, 0] = rng.permutation([-1, 1]) * rng.integers(4, 10, 2) * 1000
    expect(student.perceptron_probability(X, w), reference.perceptron_probability(X, w))
