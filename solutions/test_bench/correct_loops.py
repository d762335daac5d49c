"""The test bench in plain loops, with both tests worked from their formulas."""

import math

import numpy as np
import pandas as pd
from provided import classify

Array = np.ndarray


def assign_folds(n: int, n_folds: int, repeats: int, rng: np.random.Generator) -> list[list[int]]:
    table = []
    for _ in range(repeats):
        row = [0] * n
        for place, sample in enumerate(rng.permutation(n)):
            row[sample] = place * n_folds // n
        table.append(row)
    return table


def prepare_fold(X: Array, y: Array, is_test: Array) -> list[Array]:
    train = [i for i in range(len(y)) if not is_test[i]]
    test = [i for i in range(len(y)) if is_test[i]]
    columns = []
    for column in X.T.tolist():
        mean = sum(column[i] for i in train) / len(train)
        std = math.sqrt(sum((column[i] - mean) ** 2 for i in train) / len(train)) or 1
        columns.append([(value - mean) / std for value in column])
    scaled = np.array(columns).T
    return [scaled[train], y[train], scaled[test], y[test]]


def eight_metrics(y_true: Array, y_pred: Array, scores: Array) -> dict[str, float]:
    cases = list(zip(y_true.tolist(), y_pred.tolist(), strict=True))
    tp, fn, fp, tn = (cases.count(case) for case in [(1, 1), (1, 0), (0, 1), (0, 0)])
    wins = 0.0
    for high in scores[y_true == 1].tolist():
        for low in scores[y_true == 0].tolist():
            wins += 1 if high > low else 0.5 if high == low else 0
    return {
        "acc": (tp + tn) / len(cases),
        "tpr": tp / (tp + fn),
        "fnr": fn / (tp + fn),
        "fpr": fp / (fp + tn),
        "tnr": tn / (fp + tn),
        "ppv": tp / (tp + fp) if tp + fp else math.nan,
        "npv": tn / (tn + fn) if tn + fn else math.nan,
        "auc": wins / (tp + fn) / (fp + tn),
    }


def cross_validate(X: Array, y: Array, folds: Array, model: str, k: int) -> pd.DataFrame:
    columns: dict[str, list[float]] = {}
    for r in range(len(folds)):
        for fold in range(max(folds[r]) + 1):
            parts = prepare_fold(X, y, np.array([f == fold for f in folds[r]]))
            guesses, scores = classify(model, parts[0], parts[1], parts[2], k)
            for name, value in eight_metrics(parts[3], guesses, scores).items():
                columns.setdefault(name, []).append(value)
    return pd.DataFrame(columns)


printed_columns = {"npv": "tnr", "ppv": "tpr", "tnr": "npv", "tpr": "ppv"}

cleveland_positive = "healthy"


def manova(results: pd.DataFrame, metrics: list[str]) -> list[float]:
    from scipy.stats import f

    total = (results[metrics] - results[metrics].mean()).to_numpy()
    within = (results[metrics] - results.groupby("model")[metrics].transform("mean")).to_numpy()
    wilks = np.linalg.det(within.T @ within) / np.linalg.det(total.T @ total)
    # Rao's F approximation.
    p, q = len(metrics), results["model"].nunique() - 1
    s = math.sqrt((p * p * q * q - 4) / (p * p + q * q - 5)) if p * p + q * q > 5 else 1
    df = (len(results) - 1 - (p + q + 1) / 2) * s - p * q / 2 + 1
    return [wilks, f.sf((wilks ** (-1 / s) - 1) * df / (p * q), p * q, df)]


def tukey(results: pd.DataFrame, metric: str) -> dict[tuple[str, str], float]:
    from scipy.stats import studentized_range

    groups = {name: rows[metric].to_numpy() for name, rows in results.groupby("model")}
    df = len(results) - len(groups)
    variance = sum(len(values) * values.var() for values in groups.values()) / df
    pvalues = {}
    for first, a in groups.items():
        for second, b in groups.items():
            if first < second:
                q = abs(a.mean() - b.mean()) / math.sqrt(variance / 2 * (1 / len(a) + 1 / len(b)))
                pvalues[first, second] = studentized_range.sf(q, len(groups), df)
    return pvalues
