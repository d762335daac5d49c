"""The soft-set classifier with plain loops, as many beginners write it."""

import math

import numpy as np

Array = np.ndarray
Table = list[list[float]]


def min_max_normalize(X: Array) -> Array:
    result = np.zeros(X.shape)
    for f in range(X.shape[1]):
        low, high = min(X[:, f]), max(X[:, f])
        for i in range(len(X)):
            if high > low:
                result[i, f] = (X[i, f] - low) / (high - low)
    return result


def pearson(x: Array, y: Array) -> float:
    mean_x, mean_y = sum(x) / len(x), sum(y) / len(y)
    xy = xx = yy = 0.0
    for a, b in zip(x, y, strict=True):
        xy += (a - mean_x) * (b - mean_y)
        xx += (a - mean_x) ** 2
        yy += (b - mean_y) ** 2
    return xy / math.sqrt(xx) / math.sqrt(yy)


def columns_of(X: Array, y: Array, label: int) -> Table:
    return [[X[i, f] for i in range(len(X)) if y[i] == label] for f in range(X.shape[1])]


def class_intervals(X: Array, y: Array) -> tuple[Table, Table]:
    lows, highs = [], []
    for label in sorted(set(y)):
        lows.append([min(column) for column in columns_of(X, y, label)])
        highs.append([max(column) for column in columns_of(X, y, label)])
    return lows, highs


def membership_table(x: Array, lows: Array, highs: Array) -> Array:
    table = np.zeros((len(lows), len(x)))
    for c in range(len(lows)):
        for f in range(len(x)):
            if lows[c][f] <= x[f] <= highs[c][f]:
                table[c, f] = 1
    return table


def class_centres(X: Array, y: Array, method: str = "midrange") -> Table:
    centres = []
    for label in sorted(set(y)):
        centre = []
        for column in columns_of(X, y, label):
            if method == "midrange":
                centre.append((min(column) + max(column)) / 2)
            else:
                centre.append(sum(column) / len(column))
        centres.append(centre)
    return centres


def soft_set_predict(
    X_train: Array, y_train: Array, X_test: Array, weights: Array, method: str = "midrange"
) -> list[int]:
    centres = class_centres(X_train, y_train, method)
    predictions = []
    for sample in X_test:
        best, smallest = 0, math.inf
        for label, centre in zip(sorted(set(y_train)), centres, strict=True):
            gap = abs(sum(weights[f] * (sample[f] - centre[f]) for f in range(len(weights))))
            if gap < smallest:
                best, smallest = label, gap
        predictions.append(best)
    return predictions
