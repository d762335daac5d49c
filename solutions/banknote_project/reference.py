"""The banknote project of Lopez-Bernal et al. (2021)."""

import numpy as np
import pandas as pd
from provided import METRICS, classify


def to_arrays(table: pd.DataFrame, label: str, positive: object) -> tuple[np.ndarray, np.ndarray]:
    """Turn a table into features X and labels y.

    The features are the numeric columns other than `label`, in their order; text columns are left
    out. Drop the rows that lack a feature or the label, but not those that lack only some text.
    y is 1 where the `label` column equals `positive`, and 0 elsewhere.
    Returns (X, y), of shapes (n, d) and (n,).
    """
    features = table.drop(columns=label).select_dtypes("number")
    complete = features.notna().all(axis=1) & table[label].notna()
    return features[complete].to_numpy(float), (table[label][complete] == positive).to_numpy(int)


def stratified_folds(y: np.ndarray, n_folds: int, rng: np.random.Generator) -> np.ndarray:
    """Deal the samples into folds at random, so that each fold has its share of each class.

    y is (n,) labels 0 and 1, and each class has at least n_folds samples. Returns (n,) integers
    from 0 to n_folds - 1: the fold of each sample. For each class, its counts in the folds differ
    by at most one. Draw all randomness from rng; any fair shuffle will do.
    """
    folds = np.empty(len(y), dtype=int)
    for label in np.unique(y):
        folds[y == label] = rng.permutation(np.arange(np.sum(y == label)) % n_folds)
    return folds


def fold_metrics(y_true: np.ndarray, y_pred: np.ndarray, scores: np.ndarray) -> list[float]:
    """The eight metrics of one fold, in the order of METRICS."""
    tn, fp, fn, tp = np.bincount(2 * y_true + y_pred, minlength=4)
    leads = scores[y_true == 1, np.newaxis] - scores[y_true == 0]
    auc = np.mean(leads > 0) + np.mean(leads == 0) / 2
    with np.errstate(invalid="ignore"):  # 0 / 0 is nan
        tpr, tnr, ppv, npv = tp / (tp + fn), tn / (tn + fp), tp / (tp + fp), tn / (tn + fn)
    return [auc, np.mean(y_true == y_pred), tpr, 1 - tpr, 1 - tnr, tnr, ppv, npv]


def mean_metrics(
    X: np.ndarray, y: np.ndarray, folds: np.ndarray, model: str, k: int, as_a_whole: bool
) -> pd.Series:
    """One model's row of the table. The paper standardizes as a whole, before it splits."""
    rows = []
    for repeat in folds:
        for fold in np.unique(repeat):
            test = repeat == fold
            known = X if as_a_whole else X[~test]
            std = known.std(axis=0)
            Z = (X - known.mean(axis=0)) / np.where(std == 0, 1, std)
            rows.append(fold_metrics(y[test], *classify(model, Z[~test], y[~test], Z[test], k)))
    return pd.DataFrame(rows, columns=METRICS).mean()


def results_table(
    X: np.ndarray, y: np.ndarray, folds: np.ndarray, models: list[str], k: int
) -> pd.DataFrame:
    """Cross-validate each model, and return a table like the paper's.

    X is raw data; y is 0 or 1, and 1 is positive. Each row of folds, which is (repeats, n), is one
    result of stratified_folds. Test on every fold of every repeat, and keep the rows in order.
    Standardize by the training rows (or, as the paper did, by all rows): deviations divide by the
    number of rows, and one that is 0 counts as 1. Hand each model's name and k on to classify.
    Returns a data frame whose index is `models` and whose columns are METRICS. Each entry is the
    mean of the folds' values, leaving out folds where it is 0 / 0 (nan if that is all of them).
    """
    rows = [mean_metrics(X, y, folds, model, k, as_a_whole=False) for model in models]
    return pd.DataFrame(rows, index=models)


def disagreements(
    ours: pd.DataFrame, printed: pd.DataFrame, tolerance: float
) -> list[tuple[str, str]]:
    """The cells of the printed table from which ours differ by more than the tolerance.

    Both tables have models as their index and metrics as their columns, with no nan. ours has every
    row and column of printed, but may have more, and in another order. A gap of exactly the
    tolerance is agreement. Returns a list of (model, metric) tuples, in any order.
    """
    return [
        (model, metric)
        for model in printed.index
        for metric in printed.columns
        if abs(ours.loc[model, metric] - printed.loc[model, metric]) > tolerance
    ]


def seen_in_training(X: np.ndarray, folds: np.ndarray) -> np.ndarray:
    """Which rows have an exact copy in another fold?

    X is (n, d), and folds is (n,) as from stratified_folds. Returns (n,) booleans: True where a row
    of a different fold is equal to this one in every feature.
    """
    folds_of: dict[tuple[float, ...], set[int]] = {}
    for row, fold in zip(X, folds, strict=True):
        folds_of.setdefault(tuple(row), set()).add(fold)
    return np.array([len(folds_of[tuple(row)]) > 1 for row in X])
