"""Linear discriminant analysis, entry by entry."""

import math

import numpy as np


def mean_of(rows: list[list[float]]) -> list[float]:
    return [sum(column) / len(rows) for column in zip(*rows, strict=True)]


def rows_of(X: np.ndarray, y: np.ndarray, label: int) -> list[list[float]]:
    return [X[i].tolist() for i in range(len(y)) if y[i] == label]


def scatter_matrices(X: np.ndarray, y: np.ndarray) -> tuple[list, list]:
    d = len(X[0])
    overall = mean_of(X.tolist())
    between = [[0.0] * d for _ in range(d)]
    within = [[0.0] * d for _ in range(d)]
    for label in set(y):
        rows = rows_of(X, y, label)
        mean = mean_of(rows)
        for i in range(d):
            for j in range(d):
                between[i][j] += len(rows) * (mean[i] - overall[i]) * (mean[j] - overall[j])
                for row in rows:
                    within[i][j] += (row[i] - mean[i]) * (row[j] - mean[j])
    return between, within


def fisher_criterion(w: np.ndarray, S_B: np.ndarray, S_W: np.ndarray) -> float:
    top = bottom = 0.0
    for i in range(len(w)):
        for j in range(len(w)):
            top += w[i] * S_B[i][j] * w[j]
            bottom += w[i] * S_W[i][j] * w[j]
    return top / bottom


def lda_directions(X: np.ndarray, y: np.ndarray, k: int) -> np.ndarray:
    between, within = scatter_matrices(X, y)
    values, vectors = np.linalg.eig(np.linalg.inv(within).dot(between))
    pairs = [(abs(values[i]), vectors[:, i]) for i in range(len(values))]
    pairs.sort(key=lambda pair: pair[0], reverse=True)
    return np.column_stack([vector for _, vector in pairs[:k]])


def lda_fit(X: np.ndarray, y: np.ndarray) -> tuple[list[float], float]:
    n, d = X.shape
    zeros, ones = rows_of(X, y, 0), rows_of(X, y, 1)
    low, high = mean_of(zeros), mean_of(ones)
    inverse = np.linalg.inv(scatter_matrices(X, y)[1])
    w = [0.0] * d
    b = math.log(len(ones) / n) - math.log(len(zeros) / n)
    for i in range(d):
        for j in range(d):
            w[i] += (n - 2) * inverse[i, j] * (high[j] - low[j])
        b -= w[i] * (low[i] + high[i]) / 2
    return w, b


def lda_predict(X: np.ndarray, w: np.ndarray, b: float) -> list[int]:
    labels = []
    for row in X:
        score = b
        for j in range(len(w)):
            score += row[j] * w[j]
        labels.append(1 if score > 0 else 0)
    return labels
