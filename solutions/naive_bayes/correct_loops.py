"""Naive Bayes with plain loops, as many beginners write it."""

import math
from collections.abc import Callable

import numpy as np

Array = np.ndarray
Table = list[list[float]]


def bell(x: float, mean: float, std: float) -> float:
    return math.exp(-((x - mean) ** 2) / (2 * std**2)) / math.sqrt(2 * math.pi * std**2)


def triangle(x: float, mean: float, std: float) -> float:
    if x < mean - math.sqrt(6) * std or x > mean + math.sqrt(6) * std:
        return 0.0
    if x <= mean:
        return (x - mean) / (6 * std**2) + 1 / (math.sqrt(6) * std)
    return -(x - mean) / (6 * std**2) + 1 / (math.sqrt(6) * std)


def one_by_one(height: Callable[..., float], x: Array, mean: Array, std: Array) -> Array:
    triples = np.broadcast(x, mean, std)
    return np.reshape([height(*triple) for triple in triples], triples.shape)


def normal_density(x: Array, mean: Array, std: Array) -> Array:
    return one_by_one(bell, x, mean, std)


def triangular_density(x: Array, mean: Array, std: Array) -> Array:
    return one_by_one(triangle, x, mean, std)


def bayes_fit(X: Array, y: Array) -> tuple[list[float], Table, Table]:
    priors: list[float] = []
    means: Table = []
    stds: Table = []
    for label in sorted(set(y)):
        rows = [X[i] for i in range(len(X)) if y[i] == label]
        priors.append(len(rows) / len(X))
        means.append([])
        stds.append([])
        for f in range(X.shape[1]):
            mean = sum(row[f] for row in rows) / len(rows)
            means[-1].append(mean)
            stds[-1].append(math.sqrt(sum((row[f] - mean) ** 2 for row in rows) / len(rows)))
    return priors, means, stds


def bayes_predict(
    X_train: Array, y_train: Array, X_test: Array, density: str = "normal"
) -> list[int]:
    priors, means, stds = bayes_fit(X_train, y_train)
    labels = sorted(set(y_train))
    predictions = []
    for sample in X_test:
        for height in [bell] if density == "normal" else [triangle, bell]:
            scores = list(priors)
            for c in range(len(labels)):
                for f in range(len(sample)):
                    scores[c] *= height(sample[f], means[c][f], stds[c][f])
            if max(scores) > 0:
                break
        predictions.append(labels[scores.index(max(scores))])
    return predictions
