"""Naive Bayes through logarithms and indicator matrices, partly in single precision."""

import numpy as np

Array = np.ndarray


def log_normal(x: Array, mean: Array, std: Array) -> Array:
    return -0.5 * (np.square((x - mean) / std) + np.log(2 * np.pi)) - np.log(std)


def normal_density(x: Array, mean: Array, std: Array) -> Array:
    return np.exp(log_normal(x, mean, std)).astype(np.float32)


def triangular_density(x: Array, mean: Array, std: Array) -> Array:
    return np.interp((x - mean) / std, [-(6**0.5), 0, 6**0.5], [0, 6**-0.5, 0]) / std


def bayes_fit(X: Array, y: Array) -> tuple[Array, Array, Array]:
    belongs = np.unique(y)[:, None] == y
    averager = belongs / belongs.sum(axis=1, keepdims=True)
    means = averager @ X
    stds = np.sqrt(averager @ X**2 - means**2)
    return belongs.mean(axis=1), means.astype(np.float32), stds.astype(np.float32)


def bayes_predict(X_train: Array, y_train: Array, X_test: Array, density: str = "normal") -> Array:
    priors, means, stds = bayes_fit(X_train, y_train)
    logs = log_normal(X_test[:, None], means, stds).sum(axis=2)
    if density != "normal":
        with np.errstate(divide="ignore"):
            sharp = np.log(triangular_density(X_test[:, None], means, stds)).sum(axis=2)
        logs = np.where(np.isneginf(sharp).all(axis=1, keepdims=True), logs, sharp)
    return np.unique(y_train)[np.argmax(logs + np.log(priors), axis=1)]
