"""The Iris study: one split as in the paper, and then many."""

import numpy as np
from provided import classify


def random_split(
    n: int, test_share: float, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Deal the row numbers 0 to n - 1 at random into a training set and a test set.

    The test set gets round(n * test_share) rows, and the training set all the others; neither is
    empty. Any fair shuffle will do, but it must come from `rng`, so that it can be repeated.
    Returns (train, test), two 1-D arrays of integers.
    """
    shuffled = rng.permutation(n)
    size = round(n * test_share)
    return shuffled[size:], shuffled[:size]


def split_accuracies(
    X: np.ndarray, y: np.ndarray, splits: list[tuple[np.ndarray, np.ndarray]], names: list[str]
) -> np.ndarray:
    """The test accuracy, from 0 to 1, of each named classifier on each split.

    X is (n, 4), not yet normalized, and y is (n,). splits is a list of (train, test) row numbers.
    For each split, min-max normalize both parts with the minimum and maximum of its training rows
    alone (no column is constant there; do not clip). Then call classify for each name.
    Returns a (len(splits), len(names)) array, in the order given.
    """
    table = []
    for train, test in splits:
        low, high = X[train].min(axis=0), X[train].max(axis=0)
        scaled = (X - low) / (high - low)
        guesses = [classify(name, scaled[train], y[train], scaled[test]) for name in names]
        table.append([np.mean(guess == y[test]) for guess in guesses])
    return np.array(table)


def class_table(y_true: np.ndarray, y_pred: np.ndarray) -> np.ndarray:
    """Five rates for each class, taken as that class against all the others.

    y_true holds two or more different integer labels, and y_pred holds no others.
    Returns a (classes, 5) array, with the row of the smallest label first. The columns are
    accuracy, sensitivity, precision, F1 and specificity. A class that is never predicted has a
    precision of nan and an F1 of 0.
    """
    table = []
    for label in np.unique(y_true):
        real, said = y_true == label, y_pred == label
        tp, fp = np.sum(real & said), np.sum(~real & said)
        fn, tn = np.sum(real & ~said), np.sum(~real & ~said)
        accuracy = (tp + tn) / len(y_true)
        precision = tp / (tp + fp) if said.any() else np.nan
        f1 = 2 * tp / (2 * tp + fp + fn)
        table.append([accuracy, tp / (tp + fn), precision, f1, tn / (tn + fp)])
    return np.array(table)


def win_shares(accuracies: np.ndarray) -> np.ndarray:
    """The share of the splits that each classifier wins.

    accuracies is (splits, classifiers). A split is won by the highest accuracy in its row; when t
    classifiers have exactly that accuracy, each gets 1/t of the win.
    Returns a (classifiers,) array that sums to 1.
    """
    winners = accuracies == accuracies.max(axis=1, keepdims=True)
    return (winners / winners.sum(axis=1, keepdims=True)).mean(axis=0)


def paired_gap(a: np.ndarray, b: np.ndarray, n_train: int, n_test: int) -> tuple[float, float]:
    """How far classifier a is ahead of classifier b, and how uncertain that is.

    a and b are their accuracies on the same J >= 2 splits, each of n_train and n_test rows.
    Returns (gap, error): the mean of a - b, which is negative if b is ahead, and its corrected
    standard error. The variance of the differences divides by J, not J - 1.
    """
    differences = a - b
    error = np.sqrt((1 / len(differences) + n_test / n_train) * differences.var())
    return differences.mean(), error
