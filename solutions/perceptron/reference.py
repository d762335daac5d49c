"""The perceptron."""

import numpy as np


def perceptron_predict(X: np.ndarray, w: np.ndarray) -> np.ndarray:
    """The label of each row of X: 1 if its weighted sum is 0 or more, and otherwise 0.

    X is (m, d). w is (d + 1,): w[0] is the bias, and w[1:] are the weights of the features.
    Returns the (m,) labels.
    """
    return np.where(w[0] + X @ w[1:] >= 0, 1, 0)


def perceptron_update(w: np.ndarray, x: np.ndarray, label: int) -> np.ndarray:
    """The (d + 1,) weights after learning from one sample, with a step size of 1.

    w is (d + 1,) with the bias first, and may hold integers. x is (d,), with no entry for the bias.
    label is 0 or 1. If perceptron_predict would get x right, the weights keep their values.
    Do not change the array w itself.
    """
    error = label - perceptron_predict(x[np.newaxis], w)[0]
    return w + error * np.concatenate([[1], x])


def perceptron_fit(X: np.ndarray, y: np.ndarray, w0: np.ndarray, max_epochs: int) -> np.ndarray:
    """The (d + 1,) weights after training from w0, by perceptron_update on one row at a time.

    X is (n, d), y is (n,) with labels 0 and 1, and w0 is (d + 1,) and may hold integers. An epoch
    visits every row once, in the order given: do not shuffle. Stop after an epoch with no mistake,
    or after max_epochs epochs (1 or more), whichever comes first. Return the last weights, even if
    earlier ones were better. Do not change the array w0 itself.
    """
    w = w0
    for _ in range(max_epochs):
        clean = True
        for x, label in zip(X, y, strict=True):
            if perceptron_predict(x[np.newaxis], w)[0] != label:
                w = perceptron_update(w, x, label)
                clean = False
        if clean:
            break
    return w


def perceptron_probability(X: np.ndarray, w: np.ndarray) -> np.ndarray:
    """The sigmoid of each row's weighted sum, as an (m,) array of numbers from 0 to 1.

    X and w are as in perceptron_predict. Sums may be huge, such as 5000 or -5000, and must give
    neither nan nor an error.
    """
    sums = w[0] + X @ w[1:]
    small = np.exp(-np.abs(sums))  # at most 1, so it cannot overflow
    return np.where(sums >= 0, 1, small) / (1 + small)
