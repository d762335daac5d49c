"""The hidden checks. Each tries a small input first, which makes a readable counterexample."""

import numpy as np
import pytest


def held_out_scores(rng, table):
    """(labels, LDA scores) for each of the paper's five folds, to three decimals."""
    X, y = table
    X = X / X.std(axis=0)
    folds = []
    for test in np.array_split(rng.permutation(len(y)), 5):
        rows, labels = np.delete(X, test, axis=0), np.delete(y, test)
        means = np.array([rows[labels == label].mean(axis=0) for label in (0, 1)])
        w = np.linalg.solve(np.cov((rows - means[labels]).T, ddof=2), means[1] - means[0])
        scores = (X[test] - means.mean(axis=0)) @ w + np.log(labels.sum() / (1 - labels).sum())
        folds.append((y[test], scores.round(3)))
    return folds


def wisconsin_predictions(rng, data):
    y, scores = np.hstack(held_out_scores(rng, data.table("wisconsin.csv")))
    return y.astype(int), (scores > 0).astype(int)


def labelled(rng, labels):
    """True and predicted labels in which every pairing occurs, each a different number of times."""
    pairings = [(truth, guess) for truth in labels for guess in labels]
    return rng.permutation(np.repeat(pairings, 1 + rng.permutation(len(pairings)), axis=0)).T.copy()


@pytest.mark.question("confusion_counts", points=1)
def test_two_classes(student, reference, expect, rng, data):
    """The counts are right for labels 0 and 1, and the labels are left unchanged."""
    for labels in [labelled(rng, [0, 1]), wisconsin_predictions(rng, data)]:
        got = expect.keeps_arguments(student.confusion_counts, *labels)
        expect(got, reference.confusion_counts(*labels))


@pytest.mark.question("confusion_counts", points=1.25)
def test_any_positive(student, reference, expect, rng):
    """Any label can be the positive one, among any number of classes, even if it never occurs."""
    for classes, positive in [([0, 1], 0), ([-1, 4, 7], 4), ([0, 1, 2], 2), ([0, 1], 3)]:
        labels = labelled(rng, classes)
        want = reference.confusion_counts(*labels, positive=positive)
        expect(student.confusion_counts(*labels, positive=positive), want)


@pytest.mark.question("binary_metrics", points=1.5)
def test_metrics(student, reference, expect, rng):
    """All nine metrics are right, for unequal and for equal counts."""
    unequal = [(1 + rng.choice(most, 4, replace=False)).tolist() for most in (9, 60, 500)]
    for counts in [*unequal, [int(rng.integers(1, 10))] * 4]:
        expect(student.binary_metrics(*counts), reference.binary_metrics(*counts))


@pytest.mark.question("binary_metrics", points=0.75)
def test_zero_over_zero(student, reference, expect, rng):
    """Exactly the fractions that are 0 / 0 are nan."""
    for kept in ["0101", "1010", "1100", "0011", "0110", "1001", "0001", "0000"]:
        counts = [int(rng.integers(1, 10)) * int(keep) for keep in kept]
        expect(student.binary_metrics(*counts), reference.binary_metrics(*counts))


@pytest.mark.question("binary_metrics", points=0.75)
def test_wisconsin_metrics(student, reference, expect, rng, data, figure):
    """LDA's metrics on the Wisconsin patients agree with the paper, once its table is put right."""
    counts = reference.confusion_counts(*wisconsin_predictions(rng, data))
    got = student.binary_metrics(*counts)
    expect(got, reference.binary_metrics(*counts))
    figure("wisconsin_accuracy", expect.array(got["acc"], ()))
    figure("wisconsin_tpr", expect.array(got["tpr"], ()))


@pytest.mark.question("roc_auc", points=1.25)
def test_area(student, reference, expect, rng):
    """The area is right for good and bad scores, and the arguments are left unchanged."""
    for sizes, lift in [((3, 2), 0), ((9, 20), 10), ((25, 6), -20), ((1, 1), 0)]:
        y = rng.permutation(np.repeat([0, 1], sizes))
        scores = (rng.permutation(len(y)) + (lift + 0.5) * y - 2) / 4
        expect(expect.keeps_arguments(student.roc_auc, y, scores), reference.roc_auc(y, scores))


@pytest.mark.question("roc_auc", points=1)
def test_tied_scores(student, reference, expect, rng):
    """Tied pairs count as half, even when all scores are equal."""
    for sizes, levels in [((1, 2), 2), ((17, 12), 4), ((8, 21), 5), ((4, 3), 1)]:
        # A positive ties with a negative on either side, so the rows' order cannot stand in.
        y = np.append([0, 1, 0], rng.permutation(np.repeat([0, 1], sizes)))
        scores = rng.integers(levels, size=len(y)) / 4
        scores[:3] = scores[0]
        expect(student.roc_auc(y, scores), reference.roc_auc(y, scores))


@pytest.mark.question("roc_auc", points=0.75)
def test_cleveland_area(student, reference, expect, rng, data, figure):
    """LDA's area on the Cleveland patients is the one that the paper reports."""
    areas = []
    for y, scores in held_out_scores(rng, data.table("cleveland.csv")):
        got = student.roc_auc(y, scores)
        expect(got, reference.roc_auc(y, scores))
        areas.append(expect.array(got, ()))
    figure("cleveland_auc", np.mean(areas))


def tables(rng, n, m, d):
    """Training and test rows of whole numbers, with no constant training column."""
    X = np.array([rng.choice(30, n + m, replace=False) - 10 for _ in range(d)]).T
    return X[:n].copy(), X[n:].copy()


@pytest.mark.question("standardize", points=1.25)
def test_scaling(student, reference, expect, rng, data):
    """Both sets are scaled by the training columns, in any units, and are left unchanged."""
    tumours = rng.permutation(data.table("wisconsin.csv")[0])
    for X in [[part / 2 for part in tables(rng, 3, 2, 2)], (tumours[:40], tumours[40:50])]:
        got = expect.keeps_arguments(student.standardize, *X)
        expect(got, reference.standardize(*X), atol=1e-4)


@pytest.mark.question("standardize", points=0.5)
def test_whole_numbers(student, reference, expect, rng):
    """Integer inputs give results that are not rounded, for a single test row too."""
    for n, m, d in [(3, 1, 2), (9, 4, 1)]:
        X = tables(rng, n, m, d)
        expect(student.standardize(*X), reference.standardize(*X), atol=1e-4)


@pytest.mark.question("standardize", points=0.5)
def test_constant_column(student, reference, expect, rng):
    """A column that is constant in training is shifted, and divided by 1."""
    # With whole numbers in 4 or 8 rows, the deviation is exactly 0 however it is computed.
    for n, m, d in [(4, 2, 2), (8, 3, 4)]:
        X_train, X_test = (part.astype(float) for part in tables(rng, n, m, d))
        X_train[:, rng.integers(d)] = rng.integers(20, 30)
        want = reference.standardize(X_train, X_test)
        expect(student.standardize(X_train, X_test), want, atol=1e-4)


def has_length(value, length):
    is_list = isinstance(value, list | tuple) or (isinstance(value, np.ndarray) and value.ndim)
    return is_list and len(value) == length


def folds_of(student, expect, n, k, repeats, seed):
    """A (repeats, n) table of the fold that tests each row, once the splits have proved sound."""
    splits = student.repeated_kfold(n, k, repeats, np.random.default_rng(seed))
    expect.that(has_length(splits, k * repeats), "expected one list of k * repeats pairs")
    folds, tested = np.zeros((2, repeats, n), dtype=int)
    for number, pair in enumerate(splits):
        expect.that(has_length(pair, 2), "each item must be a pair (train, test)")
        train, test = (expect.array(rows, (None,)).tolist() for rows in pair)
        whole = all(np.asarray(rows).dtype.kind in "iuO" for rows in pair)
        expect.that(whole, "row numbers must be integers, or they cannot index an array")
        expect.that(sorted(train + test) == list(range(n)), "train must be all rows but the test's")
        even = n // k <= len(test) <= -(-n // k)
        expect.that(even, "each test fold must have n / k rows, rounded up or down")
        rows = np.array(test, dtype=int)
        folds[number // k, rows] = number % k
        tested[number // k, rows] += 1
    expect.that((tested == 1).all(), "each repeat's k pairs must test every row once")
    return folds


def together(folds):
    """For each repeat, which rows share a fold. The order of the folds makes no difference."""
    return folds[:, :, None] == folds[:, None, :]


@pytest.mark.question("repeated_kfold", points=1)
def test_even_folds(student, expect, rng):
    """Each repeat tests every row once and trains on the others, from k = 2 to k = n."""
    for size, k, repeats in [(rng.integers(2, 4), 2, 1), (rng.integers(3, 8), 5, 3), (1, 6, 2)]:
        folds_of(student, expect, int(size) * k, k, repeats, rng.integers(2**32))


@pytest.mark.question("repeated_kfold", points=0.75)
def test_rows_left_over(student, expect, rng):
    """When k does not divide n, no row is lost and fold sizes differ by at most 1."""
    for n, k, repeats in [(5, 3, 1), (4 * int(rng.integers(3, 8)) + 1, 4, 2), (297, 5, 1)]:
        folds_of(student, expect, n, k, repeats, rng.integers(2**32))


@pytest.mark.question("repeated_kfold", points=0.5)
def test_follows_rng(student, expect, rng):
    """The same seed gives the same folds, and another seed gives others."""
    seed = rng.integers(2**32)
    first, again, other = (folds_of(student, expect, 40, 3, 1, s) for s in (seed, seed, seed + 1))
    expect.that((first == again).all(), "generators with the same seed must give the same folds")
    differ = (together(first) != together(other)).any()
    expect.that(differ, "generators with different seeds must give different folds")


@pytest.mark.question("repeated_kfold", points=0.75)
def test_fair_shuffle(student, expect, rng):
    """Every repeat is a fresh, fair shuffle."""
    first, second = together(folds_of(student, expect, 40, 2, 2, rng.integers(2**32)))
    expect.that((first != second).any(), "each repeat must have new folds")
    # Two of six rows share one of two folds with chance 2/5: 40 times in 100, give or take 5.
    shared = together(folds_of(student, expect, 6, 2, 100, rng.integers(2**32))).sum(axis=0)
    counts = shared[np.triu_indices(6, 1)]
    fair = counts.min() >= 10 and counts.max() <= 75
    expect.that(fair, "any two rows must be as likely to share a fold as any other two")
