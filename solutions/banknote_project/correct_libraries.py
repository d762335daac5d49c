"""The banknote project with pandas and scikit-learn, standardizing as a whole as the paper does."""

import numpy as np
import pandas as pd
from provided import METRICS, classify
from sklearn.metrics import confusion_matrix, roc_auc_score
from sklearn.model_selection import PredefinedSplit, StratifiedKFold
from sklearn.preprocessing import StandardScaler

Array = np.ndarray


def to_arrays(table: pd.DataFrame, label: str, positive: object) -> tuple[pd.DataFrame, pd.Series]:
    names = [name for name in table.select_dtypes("number") if name != label]
    kept = table.dropna(subset=[*names, label])
    return kept[names], kept[label].eq(positive)


def stratified_folds(y: Array, n_folds: int, rng: np.random.Generator) -> Array:
    splitter = StratifiedKFold(n_folds, shuffle=True, random_state=int(rng.integers(2**31)))
    folds = np.zeros(len(y))
    for fold, (_, test) in enumerate(splitter.split(y, y)):
        folds[test] = fold
    return folds


def results_table(X: Array, y: Array, folds: Array, models: list[str], k: int) -> pd.DataFrame:
    Z, rows = StandardScaler().fit_transform(X), []
    for train, test in [split for row in folds for split in PredefinedSplit(row).split()]:
        for model in models:
            guesses, scores = classify(model, Z[train], y[train], Z[test], k)
            counts = confusion_matrix(y[test], guesses)
            with np.errstate(invalid="ignore"):
                (tnr, fpr), (fnr, tpr) = counts / counts.sum(axis=1, keepdims=True)
                npv, ppv = counts.diagonal() / counts.sum(axis=0)
            auc, acc = roc_auc_score(y[test], scores), counts.trace() / len(test)
            rows.append([model, auc, acc, tpr, fnr, fpr, tnr, ppv, npv])
    return pd.DataFrame(rows, columns=["model", *METRICS]).groupby("model").mean()


def disagreements(ours: pd.DataFrame, printed: pd.DataFrame, tolerance: float) -> pd.Index:
    gaps = (ours - printed).abs().stack()
    return gaps[gaps > tolerance].index


def seen_in_training(X: Array, folds: Array) -> pd.Series:
    return pd.Series(folds).groupby(list(X.T)).transform("nunique") > 1
