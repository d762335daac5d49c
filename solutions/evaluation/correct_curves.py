"""Evaluating a classifier with a table of counts, trapezoids, and folds dealt like cards."""

import numpy as np


def confusion_counts(y_true: np.ndarray, y_pred: np.ndarray, positive: int = 1) -> np.ndarray:
    return np.bincount(2 * (y_pred != positive) + (y_true != positive), minlength=4)


def binary_metrics(tp: int, fp: int, fn: int, tn: int) -> dict[str, float]:
    table = np.array([[tp, fn], [fp, tn]], dtype=np.float32)
    with np.errstate(invalid="ignore"):
        (tpr, fnr), (fpr, tnr) = table / table.sum(axis=1, keepdims=True)
        ppv, npv = table.diagonal() / table.sum(axis=0)
        acc = table.trace() / table.sum()
        f1 = 2 * tp / (table[0].sum() + table[:, 0].sum())
    return dict(acc=acc, error=1 - acc, tpr=tpr, fnr=fnr, fpr=fpr, tnr=tnr, ppv=ppv, npv=npv, f1=f1)


def roc_auc(y_true: np.ndarray, scores: np.ndarray) -> float:
    called = scores >= np.append(np.inf, np.unique(scores)[::-1])[:, None]
    fpr, tpr = called[:, y_true == 0].mean(axis=1), called[:, y_true == 1].mean(axis=1)
    return np.diff(fpr) @ (tpr[1:] + tpr[:-1]) / 2


def standardize(X_train: np.ndarray, X_test: np.ndarray) -> list[np.ndarray]:
    n = len(X_train)
    both = np.vstack([X_train, X_test]).astype(np.float32)
    both -= both[:n].mean(axis=0)
    spread = np.linalg.norm(both[:n], axis=0) / np.sqrt(n)
    return np.split(both / np.where(np.isclose(spread, 0), 1, spread), [n])


def repeated_kfold(n: int, k: int, repeats: int, rng: np.random.Generator) -> list[tuple]:
    deals = rng.random((repeats, n)).argsort(axis=1) % k
    return [
        (np.flatnonzero(deal != fold), np.flatnonzero(deal == fold))
        for deal in deals
        for fold in range(k)
    ]
