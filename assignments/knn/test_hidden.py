"""The hidden checks. Each tries a small input first, which makes a readable counterexample."""

import numpy as np
import pytest

SIZES = [(2, 3, 3), (6, 9, 5)]  # rows of A, rows of B, features
CLASSES = np.array([2, 5, 7])


def points(rng, rows, features):
    """One decimal, and neither a row of zeros nor a constant one."""
    X = rng.uniform(-5, 5, (rows, features)).round(1)
    X[:, 0] = X[:, -1] + rng.choice([-1, 1], rows) * rng.integers(1, 4, rows)
    return X.round(1)


def elections(X_train, y_train, X_test, ks, p=2):
    """The label that wins for each test row and each k, and which rows are clear cut.

    In those, no rounding could change the k nearest, and no vote is tied. The searches below try
    many inputs, and this is quicker than asking the reference about each.
    """
    distances = np.linalg.norm(X_test[:, np.newaxis] - X_train, ord=p, axis=2)
    labels, last = np.unique(y_train), np.array(ks) - 1
    gaps = np.diff(np.sort(distances), append=np.inf)[:, last]
    votes = (y_train[np.argsort(distances), np.newaxis] == labels).cumsum(axis=1)[:, last]
    ranked = np.sort(votes)
    clear = (gaps > 1e-4) & (ranked[:, :, -1] > ranked[:, :, -2])
    return labels[votes.argmax(axis=2)], clear.all(axis=1)


def clear_cut(X_train, y_train, X_test, k, p=2):
    return elections(X_train, y_train, X_test, [k], p)[1]


def problem(rng, rows):
    """Labelled points in the plane, with no pattern, and plenty of queries to choose from."""
    return points(rng, rows, 2), rng.permutation(np.resize(CLASSES, rows)), points(rng, 60, 2)


def around_query(rng, labels, offsets=None):
    """(X, y, query): rows with these labels, at these offsets or else in a line, nearest first.

    Whole numbers keep equal distances exactly equal, however they are computed.
    """
    if offsets is None:
        offsets = [(step * step, 0) for step in range(1, len(labels) + 1)]
    query = rng.integers(-9, 10, (1, 2)).astype(float)
    turned = np.array(offsets)[:, rng.permutation(2)] * rng.choice([-1, 1], 2)
    return query + turned, np.array(labels), query


def equally_far(rng, rows, k):
    """Label 5 wins the vote of the k nearest by one, but only if lower indices come first.

    The last row is the nearest. All others are 5 or 10 away in turns, whatever p is.
    """
    ring = np.array([(5, 0), (0, 5), (-5, 0)])
    offsets = np.resize(ring, (rows, 2)) * np.resize([2, 1], (rows, 1))
    offsets[-1] = 1, 0
    labels = np.full(rows, 2)
    labels[np.arange(1, rows, 2)[k // 2 - 1 : k - 1]] = 5
    return around_query(rng, labels, offsets)


# The first three are the nearest for p = 1, 2 and 3 in turn.
BY_POWER = [(10, 0), (9, 3.8), (7.1, 7.1), (20, 0), (30, 0), (40, 0)]


@pytest.mark.question("minkowski_distances", points=1)
def test_euclidean(student, reference, expect, rng):
    """Euclidean distances are right for tables of any size, and p is 2 unless given."""
    for m, n, d in [*SIZES, (1, 4, 1)]:
        A, B = points(rng, m, d), points(rng, n, d)
        expect(student.minkowski_distances(A, B), reference.minkowski_distances(A, B))


@pytest.mark.question("minkowski_distances", points=1.5)
def test_other_powers(student, reference, expect, rng):
    """Distances are right for other p, whole or not."""
    for (m, n, d), p in zip([*SIZES, SIZES[1]], [3, 1, 1.5], strict=True):
        A, B = points(rng, m, d), points(rng, n, d)
        expect(student.minkowski_distances(A, B, p=p), reference.minkowski_distances(A, B, p=p))


@pytest.mark.question("minkowski_distances", points=0.5)
def test_whole_numbers(student, reference, expect, rng):
    """Whole-number inputs give distances that are not rounded, and are left unchanged."""
    for m, n, d in SIZES:
        A, B = rng.integers(-9, 10, (m, d)), rng.integers(-9, 10, (n, d))
        got = expect.keeps_arguments(student.minkowski_distances, A, B, p=2)
        expect(got, reference.minkowski_distances(A, B, p=2))


@pytest.mark.question("cosine_distances", points=1.25)
def test_cosine(student, reference, expect, rng):
    """Cosine distances are right for tables of any size."""
    for m, n, d in SIZES:
        A, B = points(rng, m, d), points(rng, n, d)
        expect(student.cosine_distances(A, B), reference.cosine_distances(A, B))


@pytest.mark.question("cosine_distances", points=0.25)
def test_cosine_arguments(student, reference, expect, rng):
    """The distances are right, and A and B are left unchanged."""
    A, B = points(rng, 2, 3), points(rng, 2, 3)
    expect(expect.keeps_arguments(student.cosine_distances, A, B), reference.cosine_distances(A, B))


@pytest.mark.question("nearest_neighbors", points=1)
def test_neighbors(student, reference, expect, rng):
    """The k nearest come in order, from k = 1 to all of them."""
    for m, n, k in [(2, 5, 3), (5, 40, 1), (5, 40, 17), (3, 8, 8)]:
        distances = rng.permuted(np.tile(np.arange(n), (m, 1)), axis=1) + rng.random((m, n)) / 2
        distances = distances.round(1)
        expect(student.nearest_neighbors(distances, k), reference.nearest_neighbors(distances, k))


@pytest.mark.question("nearest_neighbors", points=0.25)
def test_neighbor_ties(student, reference, expect, rng):
    """Of equal distances, the lower index comes first."""
    for m, n, k in [(1, 20, 8), (6, 60, 25)]:
        distances = rng.integers(1, 4, (m, n)).astype(float)
        got = expect.array(student.nearest_neighbors(distances, k), (m, k))
        want = reference.nearest_neighbors(distances, k)
        # How an unstable sort orders ties depends on the processor, so all such orders fail alike.
        chosen = np.take_along_axis(distances, got.astype(int) % n, axis=1)
        if (chosen != np.sort(distances)[:, :k]).any():
            expect(got, want)
        expect.that((got == want).all(), "Of equal distances, the lower index must come first.")


@pytest.mark.question("nearest_neighbors", points=0.25)
def test_neighbor_arguments(student, reference, expect, rng):
    """The neighbours are right, and the distances are left unchanged."""
    distances = rng.permutation(12).reshape(2, 6) + 0.5
    got = expect.keeps_arguments(student.nearest_neighbors, distances, 3)
    expect(got, reference.nearest_neighbors(distances, 3))


def ballot(rng, counts, lowest=10):
    """Votes for as many labels as there are counts, smallest label first, and those labels."""
    labels = np.sort(lowest + 3 * rng.choice(20, len(counts), replace=False))
    return rng.permutation(np.repeat(labels, counts)), labels


@pytest.mark.question("majority_vote", points=0.75)
def test_plurality(student, expect, rng):
    """The commonest label wins, even with under half of the votes."""
    for counts in [(1, 2), (3, 2, 2), (2, 4, 1, 3), (1,)]:
        votes, labels = ballot(rng, counts)
        expect(student.majority_vote(votes), labels[np.argmax(counts)])


@pytest.mark.question("majority_vote", points=0.5)
def test_vote_ties(student, expect, rng):
    """Of tied labels the smallest wins, wherever it stands."""
    for counts in [(1, 2, 2), (2, 2, 2), (1, 3, 2, 3)]:
        votes, labels = ballot(rng, counts)
        winner = labels[np.argmax(counts)]
        for _ in range(2):
            expect(student.majority_vote(votes), winner)
            votes = np.sort(votes)[::-1]


@pytest.mark.question("majority_vote", points=0.25)
def test_negative_labels(student, expect, rng):
    """Labels may be negative, and are left unchanged."""
    for counts in [(1, 3, 2), (4, 3, 2)]:
        votes, labels = ballot(rng, counts, lowest=-70)
        expect(expect.keeps_arguments(student.majority_vote, votes), labels[np.argmax(counts)])


@pytest.mark.question("knn_predict", points=1.25)
def test_predictions(student, reference, expect, rng):
    """Predictions are right for odd and even k, with labels that are not 0, 1, 2."""
    for rows, queries, k in [(5, 3, 3), (20, 12, 1), (20, 12, 4)]:
        X_test = []
        while len(X_test) < queries:
            X, y, X_test = problem(rng, rows)
            X_test = X_test[clear_cut(X, y, X_test, k)][:queries]
        expect(student.knn_predict(X, y, X_test, k), reference.knn_predict(X, y, X_test, k))


@pytest.mark.question("knn_predict", points=0.75)
def test_other_distance(student, reference, expect, rng):
    """Predictions use the p that is given, and p = 2 if none is."""
    # With p = 1, differences of opposite signs must not cancel.
    X, y, query = around_query(rng, rng.permutation(CLASSES), [(1, 1), (3, -3), (-4, 4)])
    expect(student.knn_predict(X, y, query, 1, p=1), [y[0]])
    X, y, query = around_query(rng, y, BY_POWER[:3])
    expect(student.knn_predict(X, y, query, 1), [y[1]])
    for rows, queries, k, p in [(6, 2, 1, 1), (20, 8, 3, 4)]:
        matters = []
        while not any(matters):
            X, y, X_test = problem(rng, rows)
            (with_p, clear), (with_2, also) = (elections(X, y, X_test, [k], q) for q in (p, 2))
            chosen = np.flatnonzero(clear & also)[:queries]
            matters = with_p[chosen, 0] != with_2[chosen, 0]
        task = X, y, X_test[chosen], k
        expect(student.knn_predict(*task, p=p), reference.knn_predict(*task, p=p))


@pytest.mark.question("knn_predict", points=0.25)
def test_tied_vote(student, expect, rng):
    """When the neighbours' vote is tied, the smallest label is predicted."""
    # The label seen first, the one seen last and the largest all differ from the smallest.
    # The two rounds have no label in common, so that no constant answer passes both.
    for labels in (np.arange(1, 30), np.arange(30, 60)):
        small, *others, large = np.sort(rng.choice(labels, 4, replace=False))
        X, y, query = around_query(rng, [others[0], large, small, others[1], large])
        expect(student.knn_predict(X, y, query, 4), [small])


@pytest.mark.question("knn_predict", points=0.25)
def test_tied_distances(student, expect, rng):
    """Of training rows that are equally near, those with the lower indices vote."""
    # An unstable sort may keep the order by luck, so there are two sizes.
    for rows, k in [(21, 5), (41, 11)]:
        expect(student.knn_predict(*equally_far(rng, rows, k), k), [5])


@pytest.mark.question("knn_predict", points=0.25)
def test_every_row_votes(student, expect, rng):
    """k may be the number of training rows."""
    expect(student.knn_predict(*around_query(rng, [2, 7, 2, 7, 7]), 5), [7])


@pytest.mark.question("knn_predict", points=0.25)
def test_negative_predictions(student, expect, rng):
    """Labels may be negative."""
    expect(student.knn_predict(*around_query(rng, [4, -3, -3, 4, 4]), 3), [-3])


@pytest.mark.question("knn_predict", points=0.25)
def test_iris(student, reference, expect, rng, data):
    """Irises are classified as they should be, and the data is left unchanged."""
    X, y = data.table("iris.csv")
    train, test = np.split(rng.permutation(len(y)), [105])
    test = test[clear_cut(X[train], y[train], X[test], 5)][:15]
    got = expect.keeps_arguments(student.knn_predict, X[train], y[train], X[test], 5)
    expect(got, reference.knn_predict(X[train], y[train], X[test], 5))


@pytest.mark.question("knn_predict", points=1.25)
def test_wisconsin(student, reference, expect, rng, data, figure):
    """On held-out Wisconsin patients, k = 5 is about as accurate as the paper reports."""
    X, y = data.table("wisconsin.csv")
    X = (X - X.mean(axis=0)) / X.std(axis=0)
    # The training set of one of the paper's five folds, and a sample of its test set.
    train, test, _ = np.split(rng.permutation(len(y)), [455, 455 + 32])
    test = test[clear_cut(X[train], y[train], X[test], 5)]
    got = student.knn_predict(X[train], y[train], X[test], 5)
    expect(got, reference.knn_predict(X[train], y[train], X[test], 5))
    figure("wisconsin_accuracy", np.mean(expect.array(got, test.shape) == y[test]))


def validation_for(rng, ks, winners, rows, queries):
    """A validation set on which exactly the `winners` among `ks` make no error."""
    while True:
        X, y, X_val = problem(rng, rows)
        labels, clear = elections(X, y, X_val, ks)
        predictions = dict(zip(ks, labels.T, strict=True))
        y_val = predictions[winners[0]]
        agreed = clear & np.all([predictions[k] == y_val for k in winners], axis=0)
        errors = [agreed & (predictions[k] != y_val) for k in ks if k not in winners]
        if all(wrong.any() for wrong in errors):
            chosen = [*(wrong.argmax() for wrong in errors), *np.flatnonzero(agreed)]
            chosen = sorted(list(dict.fromkeys(chosen))[:queries])
            return X, y, X_val[chosen], y_val[chosen]


@pytest.mark.question("choose_k", points=1)
def test_most_accurate(student, expect, rng):
    """The most accurate k is chosen, wherever it stands in the list."""
    for ks, best, rows, queries in [
        ([1, 3], 3, 6, 2),
        ([1, 4, 9], 4, 12, 3),
        ([5, 7, 1], 5, 12, 3),
    ]:
        arrays = validation_for(rng, ks, [best], rows, queries)
        expect(student.choose_k(*arrays, ks), best)


@pytest.mark.question("choose_k", points=0.5)
def test_equally_accurate(student, expect, rng):
    """Of equally accurate values the smallest is chosen, even if the list is not sorted."""
    for ks, winners, rows in [([5, 1, 3], [3, 5], 7), ([4, 7, 1], [4, 7], 12)]:
        arrays = validation_for(rng, ks, winners, rows, 3)
        expect(student.choose_k(*arrays, ks), min(winners))


@pytest.mark.question("choose_k", points=0.25)
def test_choice_is_euclidean(student, expect, rng):
    """Each k is scored with p = 2."""
    X, y, query = around_query(rng, [1, 0, 1, 1, 0, 0], BY_POWER)
    expect(student.choose_k(X, y, query, np.array([1]), [1, 4, 5]), 4)


@pytest.mark.question("choose_k", points=0.25)
def test_choice_with_tied_vote(student, expect, rng):
    """When a k is scored, a tied vote goes to the smallest label."""
    for labels, best in [([2, 7, 7, 2], 3), ([7, 2, 2, 7], 2)]:
        X, y, query = around_query(rng, labels)
        expect(student.choose_k(X, y, query, y[[2]], [1, 2, 3]), best)


@pytest.mark.question("choose_k", points=0.25)
def test_choice_with_tied_distances(student, expect, rng):
    """When a k is scored, the equally near rows with the lower indices vote."""
    for rows, k in [(21, 5), (41, 11)]:
        expect(student.choose_k(*equally_far(rng, rows, k), np.array([5]), [1, k]), k)


@pytest.mark.question("choose_k", points=0.25)
def test_choice_of_every_row(student, expect, rng):
    """A k may be the number of training rows."""
    X, y, query = around_query(rng, [1, 0, 1, 0, 0])
    expect(student.choose_k(X[::-1], y[::-1], query, np.array([0]), [1, 3, 5]), 5)


@pytest.mark.question("choose_k", points=0.25)
def test_choice_with_negative_labels(student, expect, rng):
    """Labels may be negative."""
    X, y, query = around_query(rng, [4, -3, 4, -3, -3, 4, 4, -3, 4, -3, 4])
    expect(student.choose_k(X, y, query, np.array([-3]), [3, 5, 7]), 5)


@pytest.mark.question("choose_k", points=0.25)
def test_choice_arguments(student, expect, rng):
    """The choice is right, and the data and the list are left unchanged."""
    arrays = validation_for(rng, [6, 1, 3], [1], 8, 2)
    expect(expect.keeps_arguments(student.choose_k, *arrays, [6, 1, 3]), 1)


@pytest.mark.question("correlation_distances", points=0.75)
def test_correlation(student, reference, expect, rng):
    """Correlation distances are right for any size, and A and B are left unchanged."""
    for m, n, d in SIZES:
        A, B = points(rng, m, d), points(rng, n, d)
        got = expect.keeps_arguments(student.correlation_distances, A, B)
        expect(got, reference.correlation_distances(A, B))


@pytest.mark.question("chi_squared_distances", points=0.75)
def test_chi_squared(student, reference, expect, rng):
    """Chi-squared distances are right, with zeros too, and A and B are left unchanged."""
    for m, n, d in SIZES:
        A, B = rng.integers(0, 4, (m, d)) / 2, rng.integers(0, 4, (n, d)) / 2
        A[0, :2], B[0, :2] = (0, 1), (0, 0)
        got = expect.keeps_arguments(student.chi_squared_distances, A, B)
        expect(got, reference.chi_squared_distances(A, B))
