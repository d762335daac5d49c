"""The perceptron with a column of ones, in single precision, jumping from mistake to mistake."""

import numpy as np


def with_ones(X: np.ndarray) -> np.ndarray:
    return np.insert(np.atleast_2d(X).astype(np.float32), 0, 1, axis=1)


def perceptron_probability(X: np.ndarray, w: np.ndarray) -> np.ndarray:
    return (1 + np.tanh(with_ones(X) @ w.astype(np.float32) / 2)) / 2


def perceptron_predict(X: np.ndarray, w: np.ndarray) -> np.ndarray:
    return perceptron_probability(X, w) >= 0.5


def perceptron_update(w: np.ndarray, x: np.ndarray, label: int) -> np.ndarray:
    return w if perceptron_predict(x, w)[0] == label else w + (2 * label - 1) * with_ones(x)[0]


def perceptron_fit(X: np.ndarray, y: np.ndarray, w0: np.ndarray, max_epochs: int) -> np.ndarray:
    rows, w = with_ones(X), w0.astype(np.float32)
    for _ in range(max_epochs):
        start = 0
        while (wrong := np.flatnonzero((rows[start:] @ w >= 0) != y[start:])).size:
            row = start + int(wrong[0])
            w += rows[row] if y[row] else -rows[row]
            start = row + 1
        if np.array_equal(rows @ w >= 0, y):
            break
    return w
