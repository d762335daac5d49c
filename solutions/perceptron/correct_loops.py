"""The perceptron, one number at a time."""

import math

import numpy as np


def weighted_sum(x: np.ndarray, w: np.ndarray | list[float]) -> float:
    total = 0.0
    for j in range(len(x)):
        total += w[j + 1] * x[j]
    return total + w[0]


def perceptron_predict(X: np.ndarray, w: np.ndarray) -> list[int]:
    return [1 if weighted_sum(x, w) >= 0 else 0 for x in X]


def perceptron_update(w: np.ndarray | list[float], x: np.ndarray, label: int) -> list[float]:
    new = list(w)
    total = weighted_sum(x, w)
    if label == 1 and total < 0:
        new[0] += 1
        for j in range(len(x)):
            new[j + 1] += x[j]
    elif label == 0 and total >= 0:
        new[0] -= 1
        for j in range(len(x)):
            new[j + 1] -= x[j]
    return new


def perceptron_fit(X: np.ndarray, y: np.ndarray, w0: np.ndarray, max_epochs: int) -> list[float]:
    w, epoch, mistakes = list(w0), 0, 1
    while mistakes > 0 and epoch < max_epochs:
        epoch, mistakes = epoch + 1, 0
        for i in range(len(X)):
            new = perceptron_update(w, X[i], y[i])
            if new != w:
                mistakes += 1
            w = new
    return w


def perceptron_probability(X: np.ndarray, w: np.ndarray) -> list[float]:
    result = []
    for x in X:
        total = weighted_sum(x, w)
        if total >= 0:
            result.append(1 / (1 + math.exp(-total)))
        else:
            result.append(math.exp(total) / (1 + math.exp(total)))
    return result
