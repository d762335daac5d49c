"""Wrong answers that students give to the perceptron questions, each with its hint."""

import math

import numpy as np
from reference import perceptron_fit, perceptron_predict, perceptron_update

from classmark import mistake

Array = np.ndarray


def sums(X: Array, w: Array) -> Array:
    return w[0] + X @ w[1:]


def error(w: Array, x: Array, label: int) -> int:
    return label - int(sums(x, w) >= 0)


@mistake("perceptron_predict", hint="A sum of exactly 0 gives the label 1.")
def zero_is_negative(X: Array, w: Array) -> Array:
    return (sums(X, w) > 0).astype(int)


@mistake("perceptron_predict", hint="You take the last weight as the bias. It is the first.")
def bias_last(X: Array, w: Array) -> Array:
    return (X @ w[:-1] + w[-1] >= 0).astype(int)


@mistake("perceptron_predict", hint="The bias w[0] is missing from your sum.")
def no_bias(X: Array, w: Array) -> Array:
    return (X @ w[1:] >= 0).astype(int)


@mistake("perceptron_predict", hint="Some books use the labels -1 and 1. Here they are 0 and 1.")
def minus_one(X: Array, w: Array) -> Array:
    return np.where(sums(X, w) >= 0, 1, -1)


@mistake("perceptron_update", hint="The bias learns too: it is the weight of a constant input, 1.")
def bias_stays(w: Array, x: Array, label: int) -> Array:
    return w + error(w, x, label) * np.append(0, x)


@mistake("perceptron_update", hint="The step goes the wrong way. The error is label - prediction.")
def steps_backwards(w: Array, x: Array, label: int) -> Array:
    return w - error(w, x, label) * np.append(1, x)


@mistake("perceptron_update", hint="You step even when the prediction is right. Only errors teach.")
def always_steps(w: Array, x: Array, label: int) -> Array:
    return w + (2 * label - 1) * np.append(1, x)


@mistake("perceptron_update", hint="label * x is nothing when the label is 0. Subtract there.")
def label_as_sign(w: Array, x: Array, label: int) -> Array:
    return w + label * np.append(1, x) if error(w, x, label) else w


@mistake("perceptron_update", hint="+= changes the caller's array. Build a new one.")
def in_place(w: Array, x: Array, label: int) -> Array:
    w = np.asarray(w, dtype=float)
    w += error(w, x, label) * np.append(1, x)
    return w


@mistake("perceptron_update", hint="A copy of an integer array still holds integers. Use floats.")
def keeps_integers(w: Array, x: Array, label: int) -> Array:
    return perceptron_update(w, x, label).astype(w.dtype)


@mistake("perceptron_fit", hint="You stop after one epoch. Is the return inside the loop?")
def one_epoch(X: Array, y: Array, w0: Array, max_epochs: int) -> Array:
    return perceptron_fit(X, y, w0, 1)


@mistake("perceptron_fit", hint="You run one epoch more than max_epochs allows.")
def extra_epoch(X: Array, y: Array, w0: Array, max_epochs: int) -> Array:
    return perceptron_fit(X, y, w0, max_epochs + 1)


@mistake("perceptron_fit", hint="You start from zeros. Start from w0.")
def ignores_start(X: Array, y: Array, w0: Array, max_epochs: int) -> Array:
    return perceptron_fit(X, y, np.zeros(len(w0)), max_epochs)


@mistake(
    "perceptron_fit",
    hint="You predict once for the whole epoch. Each row must meet the newest weights.",
)
def stale_predictions(X: Array, y: Array, w0: Array, max_epochs: int) -> Array:
    w = w0
    for _ in range(max_epochs):
        errors = y - perceptron_predict(X, w)
        if not errors.any():
            break
        w = w + np.append(errors.sum(), errors @ X)
    return w


@mistake(
    "perceptron_fit",
    hint="You stop when the last row is right. An epoch is clean only if every row was.",
)
def last_row_decides(X: Array, y: Array, w0: Array, max_epochs: int) -> Array:
    w = w0
    for _ in range(max_epochs):
        for x, label in zip(X, y, strict=True):
            wrong = error(w, x, label)
            w = perceptron_update(w, x, label)
        if not wrong:
            break
    return w


@mistake("perceptron_probability", hint="A large sum should give nearly 1. Check the minus sign.")
def mirrored(X: Array, w: Array) -> Array:
    return 1 / (1 + np.exp(sums(X, w)))


@mistake("perceptron_probability", hint="exp of a large sum is inf, and inf / inf is nan.")
def infinity_over_infinity(X: Array, w: Array) -> Array:
    return np.exp(sums(X, w)) / (1 + np.exp(sums(X, w)))


@mistake(
    "perceptron_probability",
    hint="math.exp overflows above 709. For negative sums, use the sigmoid's other form.",
)
def overflows(X: Array, w: Array) -> Array:
    return np.array([1 / (1 + math.exp(-total)) for total in sums(X, w)])


@mistake("perceptron_probability", hint="You squash the 0 or 1 prediction. Squash the sum itself.")
def sigmoid_of_label(X: Array, w: Array) -> Array:
    return 1 / (1 + np.exp(-perceptron_predict(X, w)))
