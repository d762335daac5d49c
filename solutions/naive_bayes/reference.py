"""Naive Bayes with normal and triangular densities."""

import numpy as np


def normal_density(x: np.ndarray, mean: np.ndarray, std: np.ndarray) -> np.ndarray:
    """The height at x of the normal density with this mean and standard deviation (std > 0).

    Each argument is a number or an array. They broadcast: the result has the shape that
    x + mean + std would have.
    """
    z = (x - mean) / std
    return np.exp(-(z**2) / 2) / (np.sqrt(2 * np.pi) * std)


def triangular_density(x: np.ndarray, mean: np.ndarray, std: np.ndarray) -> np.ndarray:
    """The height at x of the triangular density with this mean and standard deviation (std > 0).

    Its peak is 1 / (sqrt(6) * std), at the mean. It is 0 farther than sqrt(6) * std from the mean.
    Each argument is a number or an array, and they broadcast as in normal_density.
    """
    reach = np.sqrt(6) * std
    return np.maximum(0, 1 - np.abs(x - mean) / reach) / reach


def bayes_fit(X: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each class's share of the rows, and the mean and standard deviation of its features.

    X is (n, d), and may hold integers. y is (n,): any integer labels, in any order.
    Returns (priors, means, stds), of shapes (classes,), (classes, d) and (classes, d), with the
    smallest label first. A standard deviation divides by the class's number of rows, not one less.
    """
    groups = [X[y == label] for label in np.unique(y)]
    priors = np.array([len(rows) / len(X) for rows in groups])
    means = np.array([rows.mean(axis=0) for rows in groups])
    stds = np.array([rows.std(axis=0) for rows in groups])
    return priors, means, stds


def bayes_predict(
    X_train: np.ndarray, y_train: np.ndarray, X_test: np.ndarray, density: str = "normal"
) -> np.ndarray:
    """Give each row of X_test the class with the highest score: prior times product of densities.

    X_train is (n, d), y_train is (n,) with any integer labels, and X_test is (m, d). No feature is
    constant within a class. density is "normal" or "triangular". If the triangles give a row a
    score of 0 for every class, that row (and only that row) is scored with the normal density.
    Of equal scores, the smallest label wins. Returns the (m,) predicted labels.
    """
    priors, means, stds = bayes_fit(X_train, y_train)
    samples = X_test[:, np.newaxis, :]  # against (classes, d), this makes (m, classes, d)
    scores = priors * normal_density(samples, means, stds).prod(axis=2)
    if density == "triangular":
        triangles = priors * triangular_density(samples, means, stds).prod(axis=2)
        covered = triangles.any(axis=1)
        scores[covered] = triangles[covered]
    return np.unique(y_train)[scores.argmax(axis=1)]
