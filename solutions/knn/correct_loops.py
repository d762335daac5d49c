"""k-nearest neighbours with plain loops, as many beginners write it."""

import math

import numpy as np


def minkowski_distances(A: np.ndarray, B: np.ndarray, p: float = 2) -> np.ndarray:
    result = np.zeros((len(A), len(B)))
    for i in range(len(A)):
        for j in range(len(B)):
            total = 0.0
            for f in range(A.shape[1]):
                total += abs(A[i, f] - B[j, f]) ** p
            result[i, j] = total ** (1 / p)
    return result


def cosine_distances(A: np.ndarray, B: np.ndarray) -> list[list[float]]:
    rows = []
    for a in A:
        row = []
        for b in B:
            dot = sum(x * y for x, y in zip(a, b, strict=True))
            row.append(1 - dot / math.hypot(*a) / math.hypot(*b))
        rows.append(row)
    return rows


def nearest_neighbors(distances: np.ndarray, k: int) -> list[list[int]]:
    result = []
    for row in distances:
        pairs = sorted((distance, index) for index, distance in enumerate(row))
        result.append([index for _, index in pairs[:k]])
    return result


def majority_vote(labels: np.ndarray) -> int:
    votes: dict[int, int] = {}
    for label in labels:
        votes[label] = votes.get(label, 0) + 1
    best = min(votes)
    for label in sorted(votes):
        if votes[label] > votes[best]:
            best = label
    return best


def knn_predict(
    X_train: np.ndarray, y_train: np.ndarray, X_test: np.ndarray, k: int, p: float = 2
) -> list[int]:
    predictions = []
    for i in range(len(X_test)):
        distances = minkowski_distances(X_test[i : i + 1], X_train, p)
        nearest = nearest_neighbors(distances, k)[0]
        predictions.append(majority_vote(np.array([y_train[j] for j in nearest])))
    return predictions


def choose_k(
    X_train: np.ndarray, y_train: np.ndarray, X_val: np.ndarray, y_val: np.ndarray, ks: list[int]
) -> int:
    best_k, most_correct = ks[0], -1
    for k in ks:
        predictions = knn_predict(X_train, y_train, X_val, k)
        correct = 0
        for i in range(len(y_val)):
            if predictions[i] == y_val[i]:
                correct += 1
        if correct > most_correct or (correct == most_correct and k < best_k):
            best_k, most_correct = k, correct
    return best_k


def correlation_distances(A: np.ndarray, B: np.ndarray) -> np.ndarray:
    result = np.zeros((len(A), len(B)))
    for i in range(len(A)):
        for j in range(len(B)):
            a = A[i] - sum(A[i]) / len(A[i])
            b = B[j] - sum(B[j]) / len(B[j])
            result[i, j] = 1 - sum(a * b) / math.sqrt(sum(a * a) * sum(b * b))
    return result


def chi_squared_distances(A: np.ndarray, B: np.ndarray) -> np.ndarray:
    result = np.zeros((len(A), len(B)))
    for i in range(len(A)):
        for j in range(len(B)):
            for a, b in zip(A[i], B[j], strict=True):
                if a + b > 0:
                    result[i, j] += (a - b) ** 2 / (a + b)
    return result
