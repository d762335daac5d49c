"""Evaluating a classifier."""

import numpy as np


def confusion_counts(
    y_true: np.ndarray, y_pred: np.ndarray, positive: int = 1
) -> tuple[int, int, int, int]:
    """The counts (tp, fp, fn, tn), in that order, for the class `positive` against all the rest.

    y_true and y_pred are (n,) arrays of any integer labels; `positive` need not occur in them.
    Every other label is negative, so mistaking one negative label for another is a true negative.
    """
    actual, called = y_true == positive, y_pred == positive
    tp, fp = np.sum(actual & called), np.sum(~actual & called)
    fn, tn = np.sum(actual & ~called), np.sum(~actual & ~called)
    return int(tp), int(fp), int(fn), int(tn)


def binary_metrics(tp: int, fp: int, fn: int, tn: int) -> dict[str, float]:
    """A dict with the nine keys acc, error, tpr, fnr, fpr, tnr, ppv, npv and f1.

    Each value is the fraction in the lesson's table: from 0 to 1, and not rounded. A fraction that
    is 0 / 0 is nan, and raises no error. f1 is 2 tp / (2 tp + fp + fn).
    """

    def share(part: int, rest: int) -> float:
        return part / (part + rest) if part + rest else np.nan

    return {
        "acc": share(tp + tn, fp + fn),
        "error": share(fp + fn, tp + tn),
        "tpr": share(tp, fn),
        "fnr": share(fn, tp),
        "fpr": share(fp, tn),
        "tnr": share(tn, fp),
        "ppv": share(tp, fp),
        "npv": share(tn, fn),
        "f1": share(2 * tp, fp + fn),
    }


def roc_auc(y_true: np.ndarray, scores: np.ndarray) -> float:
    """The share of (positive, negative) pairs in which the positive has the higher score.

    y_true is (n,), with both labels 1 (positive) and 0. scores is (n,): any finite numbers, in any
    order. A pair with exactly equal scores counts as half. The result may be below 0.5.
    """
    positives, negatives = scores[y_true == 1, np.newaxis], scores[y_true == 0]
    return np.mean(positives > negatives) + np.mean(positives == negatives) / 2


def standardize(X_train: np.ndarray, X_test: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The pair (scaled X_train, scaled X_test), both by the means and deviations of X_train.

    X_train is (n, d) and X_test is (m, d); they may hold integers. Each column has its own mean
    and standard deviation, which divides by n, not n - 1. A deviation of 0 counts as 1.
    """
    means = X_train.mean(axis=0)
    # Rounding can leave a constant column with a deviation of 1e-17, so look at its range.
    deviations = np.where(np.ptp(X_train, axis=0) == 0, 1, X_train.std(axis=0))
    return (X_train - means) / deviations, (X_test - means) / deviations


def repeated_kfold(
    n: int, k: int, repeats: int, rng: np.random.Generator
) -> list[tuple[np.ndarray, np.ndarray]]:
    """One list of k * repeats pairs (train, test): the first repeat's k pairs, then the next's.

    Each repeat shuffles the row numbers 0 to n - 1 afresh, and cuts them into k folds whose sizes
    differ by at most 1 (2 <= k <= n). Each fold is `test` once, and `train` is all the other rows.
    Both are 1-D integer arrays, in any order. Take all randomness from rng; any fair shuffle is
    accepted.
    """
    splits = []
    for _ in range(repeats):
        for test in np.array_split(rng.permutation(n), k):
            splits.append((np.delete(np.arange(n), test), test))
    return splits
