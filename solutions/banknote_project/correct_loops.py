"""The banknote project in plain loops."""

import math

import numpy as np
import pandas as pd
from provided import METRICS, classify

Array = np.ndarray


def to_arrays(table: pd.DataFrame, label: str, positive: object) -> tuple[object, list[int]]:
    names = [c for c in table.columns if c != label and pd.api.types.is_numeric_dtype(table[c])]
    X, y = [], []
    for _, row in table.iterrows():
        if not any(pd.isna(row[name]) for name in [*names, label]):
            X.append([row[name] for name in names])
            y.append(1 if row[label] == positive else 0)
    return X, y


def stratified_folds(y: Array, n_folds: int, rng: np.random.Generator) -> list[int]:
    folds, dealt = [0] * len(y), [0, 0]
    for sample in rng.permutation(len(y)):
        folds[sample] = dealt[y[sample]] % n_folds
        dealt[y[sample]] += 1
    return folds


def ratios(truth: list[int], guesses: list[int], scores: list[float]) -> list[tuple[float, float]]:
    cases = list(zip(truth, guesses, strict=True))
    tp, fn, fp, tn = (cases.count(case) for case in [(1, 1), (1, 0), (0, 1), (0, 0)])
    lows = [score for score, label in zip(scores, truth, strict=True) if label == 0]
    wins = 0.0
    for high, label in zip(scores, truth, strict=True):
        for low in lows if label == 1 else []:
            wins += 1 if high > low else 0.5 if high == low else 0
    tops = [wins, tp + tn, tp, fn, fp, tn, tp, tn]
    ones, zeros = tp + fn, fp + tn
    bottoms = [ones * zeros, ones + zeros, ones, ones, zeros, zeros, tp + fp, tn + fn]
    return list(zip(tops, bottoms, strict=True))


def results_table(X: Array, y: Array, folds: Array, models: list[str], k: int) -> pd.DataFrame:
    values: dict[tuple[str, str], list[float]] = {(m, n): [] for m in models for n in METRICS}
    for repeat in folds:
        for fold in range(max(repeat) + 1):
            train = [i for i in range(len(y)) if repeat[i] != fold]
            test = [i for i in range(len(y)) if repeat[i] == fold]
            Z = np.zeros(X.shape)
            for j in range(X.shape[1]):
                Z[:, j] = (X[:, j] - X[train, j].mean()) / (X[train, j].std() or 1)
            for model in models:
                guesses, scores = classify(model, Z[train], y[train], Z[test], k)
                parts = ratios(y[test].tolist(), guesses.tolist(), scores.tolist())
                for name, (top, bottom) in zip(METRICS, parts, strict=True):
                    if bottom:
                        values[model, name].append(top / bottom)
    table = pd.DataFrame(index=models, columns=METRICS)
    for (model, name), found in values.items():
        table.loc[model, name] = sum(found) / len(found) if found else math.nan
    return table


def disagreements(ours: pd.DataFrame, printed: pd.DataFrame, tolerance: float) -> list[list[str]]:
    cells = []
    for metric in printed:
        for model, value in printed[metric].items():
            if not value - tolerance <= ours[metric][model] <= value + tolerance:
                cells.append([model, metric])
    return cells


def seen_in_training(X: Array, folds: Array) -> list[bool]:
    rows, seen = X.tolist(), [False] * len(X)
    for i in range(len(rows)):
        for j in range(len(rows)):
            if rows[i] == rows[j] and folds[i] != folds[j]:
                seen[i] = True
    return seen
