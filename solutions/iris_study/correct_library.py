"""The Iris study through scikit-learn and data frames, partly in single precision."""

import numpy as np
import pandas as pd
from provided import classify
from sklearn.metrics import accuracy_score, confusion_matrix
from sklearn.preprocessing import MinMaxScaler

Array = np.ndarray


def random_split(n: int, test_share: float, rng: np.random.Generator) -> list[Array]:
    test = rng.choice(n, round(n * test_share), replace=False)
    return [np.setdiff1d(np.arange(n), test), np.sort(test)]


def split_accuracies(X: Array, y: Array, splits: list, names: list[str]) -> pd.DataFrame:
    rows = []
    for train, test in splits:
        Z = MinMaxScaler().fit(X[train]).transform(X)
        rows.append(
            [accuracy_score(y[test], classify(n, Z[train], y[train], Z[test])) for n in names]
        )
    return pd.DataFrame(rows, columns=names, dtype=np.float32)


def class_table(y_true: Array, y_pred: Array) -> pd.DataFrame:
    matrix = pd.DataFrame(confusion_matrix(y_true, y_pred))
    hits, real, said = np.diag(matrix), matrix.sum(axis=1), matrix.sum(axis=0)
    rates = {
        "accuracy": 1 - (real + said - 2 * hits) / len(y_true),
        "sensitivity": hits / real,
        "precision": hits / said,
        "F1": 2 * hits / (real + said),
        "specificity": 1 - (said - hits) / (len(y_true) - real),
    }
    return pd.DataFrame(rates)


def win_shares(accuracies: Array) -> pd.Series:
    first = pd.DataFrame(accuracies).rank(axis=1, method="min", ascending=False) == 1
    return first.div(first.sum(axis=1), axis=0).mean()


def paired_gap(a: Array, b: Array, n_train: int, n_test: int) -> Array:
    variance = np.array([1, -1]) @ np.cov(a, b, bias=True) @ np.array([1, -1])
    error = (variance * (n_train + len(a) * n_test) / (len(a) * n_train)) ** 0.5
    return np.array([a.mean() - b.mean(), error], dtype=np.float32)
