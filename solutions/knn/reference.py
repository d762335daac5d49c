"""k-nearest neighbours."""

import numpy as np


def minkowski_distances(A: np.ndarray, B: np.ndarray, p: float = 2) -> np.ndarray:
    """The Minkowski distance from every row of A to every row of B.

    A is (m, d) and B is (n, d). p is any finite number >= 1, not only a whole one.
    Returns an (m, n) array whose [i, j] entry is the distance from A[i] to B[j].
    """
    gaps = np.abs(A[:, np.newaxis, :] - B[np.newaxis, :, :])  # (m, n, d)
    return (gaps**p).sum(axis=2) ** (1 / p)


def cosine_distances(A: np.ndarray, B: np.ndarray) -> np.ndarray:
    """One minus the cosine of the angle between every row of A and every row of B.

    A is (m, d) and B is (n, d); no row is all zeros. Returns an (m, n) array, from 0 to 2.
    """
    lengths_a = np.sqrt((A**2).sum(axis=1))
    lengths_b = np.sqrt((B**2).sum(axis=1))
    return 1 - (A @ B.T) / np.outer(lengths_a, lengths_b)


def nearest_neighbors(distances: np.ndarray, k: int) -> np.ndarray:
    """For each row of `distances`, the column numbers of its k smallest entries.

    distances is (m, n) and 1 <= k <= n. Returns an (m, k) array of indices, nearest first.
    Of equal distances, the one with the lower index comes first.
    """
    # Only a stable sort keeps equal distances in the order of their indices.
    return np.argsort(distances, axis=1, kind="stable")[:, :k]


def majority_vote(labels: np.ndarray) -> int:
    """The label that occurs most often in a 1-D array; of tied labels, the smallest.

    Labels are any integers: they may be negative, and need not be consecutive.
    """
    candidates, votes = np.unique(labels, return_counts=True)
    # The candidates are sorted, and argmax takes the first of equal counts.
    return candidates[np.argmax(votes)]


def knn_predict(
    X_train: np.ndarray, y_train: np.ndarray, X_test: np.ndarray, k: int, p: float = 2
) -> np.ndarray:
    """Classify each row of X_test by the vote of its k nearest rows of X_train.

    X_train is (n, d), y_train is (n,) with any integer labels, X_test is (m, d), and 1 <= k <= n.
    Distance is Minkowski's, with this p. Ties go as in nearest_neighbors and majority_vote.
    Returns the (m,) predicted labels.
    """
    distances = minkowski_distances(X_test, X_train, p)
    neighbors = nearest_neighbors(distances, k)
    return np.array([majority_vote(y_train[row]) for row in neighbors])


def choose_k(
    X_train: np.ndarray, y_train: np.ndarray, X_val: np.ndarray, y_val: np.ndarray, ks: list[int]
) -> int:
    """The k in the list `ks` that classifies the most validation rows correctly, with p = 2.

    Rows are classified as by knn_predict, with its labels, range of k and rules for ties.
    ks may be in any order. Of equally accurate values, return the smallest k.
    """
    candidates = sorted(ks)
    accuracies = [np.mean(knn_predict(X_train, y_train, X_val, k) == y_val) for k in candidates]
    return candidates[np.argmax(accuracies)]


def correlation_distances(A: np.ndarray, B: np.ndarray) -> np.ndarray:
    """One minus the Pearson correlation between every row of A and every row of B.

    A is (m, d) and B is (n, d); no row is constant. Returns an (m, n) array, from 0 to 2.
    """
    centred_a = A - A.mean(axis=1, keepdims=True)
    centred_b = B - B.mean(axis=1, keepdims=True)
    return cosine_distances(centred_a, centred_b)


def chi_squared_distances(A: np.ndarray, B: np.ndarray) -> np.ndarray:
    """The sum over features of (a - b)**2 / (a + b), for every row a of A and b of B.

    A is (m, d) and B is (n, d), with no negative entries. A feature that is 0 in both rows adds
    nothing. Returns an (m, n) array.
    """
    a, b = A[:, np.newaxis, :], B[np.newaxis, :, :]
    totals = a + b
    terms = np.divide((a - b) ** 2, totals, out=np.zeros(totals.shape), where=totals != 0)
    return terms.sum(axis=2)
