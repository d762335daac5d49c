"""Evaluating a classifier with counters, loops and a hand-written shuffle."""

import math

import numpy as np


def confusion_counts(y_true: np.ndarray, y_pred: np.ndarray, positive: int = 1) -> list[int]:
    tp = fp = fn = tn = 0
    for truth, guess in zip(y_true, y_pred, strict=True):
        if guess == positive and truth == positive:
            tp += 1
        elif guess == positive:
            fp += 1
        elif truth == positive:
            fn += 1
        else:
            tn += 1
    return [tp, fp, fn, tn]


def divide(top: int, bottom: int) -> float:
    try:
        return top / bottom
    except ZeroDivisionError:
        return math.nan


def binary_metrics(tp: int, fp: int, fn: int, tn: int) -> dict[str, float]:
    result = {"f1": divide(2 * tp, 2 * tp + fp + fn), "acc": divide(tp + tn, tp + fp + fn + tn)}
    result["tpr"], result["tnr"] = divide(tp, tp + fn), divide(tn, tn + fp)
    result["ppv"], result["npv"] = divide(tp, tp + fp), divide(tn, tn + fn)
    for name, opposite in [("error", "acc"), ("fnr", "tpr"), ("fpr", "tnr")]:
        result[name] = 1 - result[opposite]
    return result


def roc_auc(y_true: np.ndarray, scores: np.ndarray) -> float:
    wins, pairs = 0.0, 0
    for i in range(len(scores)):
        for j in range(len(scores)):
            if y_true[i] == 1 and y_true[j] == 0:
                pairs += 1
                if scores[i] > scores[j]:
                    wins += 1
                elif scores[i] == scores[j]:
                    wins += 0.5
    return wins / pairs


def standardize(X_train: np.ndarray, X_test: np.ndarray) -> tuple[list, list]:
    train, test = X_train.tolist(), X_test.tolist()
    for j in range(len(train[0])):
        mean = sum(row[j] for row in train) / len(train)
        deviation = math.sqrt(sum((row[j] - mean) ** 2 for row in train) / len(train))
        for row in train + test:
            row[j] = (row[j] - mean) / (deviation or 1)
    return train, test


def repeated_kfold(n: int, k: int, repeats: int, rng: np.random.Generator) -> list[list]:
    rows, splits = list(range(n)), []
    for _ in range(repeats):
        for i in range(n - 1, 0, -1):
            j = int(rng.integers(i + 1))
            rows[i], rows[j] = rows[j], rows[i]
        for fold in range(k):
            test = rows[fold * n // k : (fold + 1) * n // k]
            splits.append([[row for row in rows if row not in test], test])
    return splits
