"""k-nearest neighbours through norms, unit vectors and counters, partly in single precision."""

from collections import Counter

import numpy as np


def unit_rows(X: np.ndarray) -> np.ndarray:
    return X / np.linalg.norm(X, axis=1, keepdims=True)


def minkowski_distances(A: np.ndarray, B: np.ndarray, p: float = 2) -> np.ndarray:
    return np.array([np.linalg.norm(B - a, ord=p, axis=1) for a in A], dtype=np.float32)


def cosine_distances(A: np.ndarray, B: np.ndarray) -> np.ndarray:
    return 1 - np.einsum("id,jd->ij", unit_rows(A), unit_rows(B))


def nearest_neighbors(distances: np.ndarray, k: int) -> np.ndarray:
    columns = np.arange(distances.shape[1])
    return np.array([np.lexsort((columns, row))[:k] for row in distances])


def majority_vote(labels: np.ndarray) -> int:
    votes = Counter(labels.tolist())
    return min(votes, key=lambda label: (-votes[label], label))


def knn_predict(
    X_train: np.ndarray, y_train: np.ndarray, X_test: np.ndarray, k: int, p: float = 2
) -> np.ndarray:
    voters = y_train[nearest_neighbors(minkowski_distances(X_test, X_train, p), k)]
    classes = np.unique(y_train)
    votes = (voters[:, :, None] == classes).sum(axis=1)
    return classes[votes.argmax(axis=1)]


def choose_k(
    X_train: np.ndarray, y_train: np.ndarray, X_val: np.ndarray, y_val: np.ndarray, ks: list[int]
) -> int:
    errors = {k: np.count_nonzero(knn_predict(X_train, y_train, X_val, k) != y_val) for k in ks}
    return min(ks, key=lambda k: (errors[k], k))


def correlation_distances(A: np.ndarray, B: np.ndarray) -> np.ndarray:
    return 1 - np.corrcoef(A, B)[: len(A), len(A) :]


def chi_squared_distances(A: np.ndarray, B: np.ndarray) -> np.ndarray:
    return np.array([((B - a) ** 2 / (B + a + 1e-12)).sum(axis=1) for a in A])
