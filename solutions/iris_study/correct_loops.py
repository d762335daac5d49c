"""The Iris study with plain loops, as many beginners write it."""

import math

import numpy as np
from provided import classify

Array = np.ndarray


def random_split(n: int, test_share: float, rng: np.random.Generator) -> tuple[list, list]:
    train, test = list(range(n)), []
    for _ in range(round(n * test_share)):
        test.append(train.pop(rng.integers(len(train))))
    return train, test


def split_accuracies(X: Array, y: Array, splits: list, names: list[str]) -> Array:
    table = np.zeros((len(splits), len(names)))
    for s, (train, test) in enumerate(splits):
        scaled = np.zeros(X.shape)
        for f in range(4):
            known = [X[i, f] for i in train]
            for i in range(len(X)):
                scaled[i, f] = (X[i, f] - min(known)) / (max(known) - min(known))
        for c, name in enumerate(names):
            guesses = classify(name, scaled[train], y[train], scaled[test])
            for guess, i in zip(guesses, test, strict=True):
                if guess == y[i]:
                    table[s, c] += 1 / len(test)
    return table


def class_table(y_true: Array, y_pred: Array) -> list[list[float]]:
    table = []
    for label in sorted(set(y_true)):
        tp = fp = fn = tn = 0
        for real, said in zip(y_true, y_pred, strict=True):
            if real == label and said == label:
                tp += 1
            elif real == label:
                fn += 1
            elif said == label:
                fp += 1
            else:
                tn += 1
        sensitivity = tp / (tp + fn)
        precision = tp / (tp + fp) if tp + fp else math.nan
        f1 = 2 * precision * sensitivity / (precision + sensitivity) if tp else 0
        table.append([(tp + tn) / len(y_true), sensitivity, precision, f1, tn / (tn + fp)])
    return table


def win_shares(accuracies: Array) -> list[float]:
    wins = [0.0] * accuracies.shape[1]
    for row in accuracies:
        winners = [c for c in range(len(row)) if row[c] == max(row)]
        for c in winners:
            wins[c] += 1 / len(winners)
    return [count / len(accuracies) for count in wins]


def paired_gap(a: Array, b: Array, n_train: int, n_test: int) -> tuple[float, float]:
    gap = (sum(a) - sum(b)) / len(a)
    variance = sum((a[j] - b[j] - gap) ** 2 for j in range(len(a))) / len(a)
    return gap, math.sqrt(variance / len(a) + variance * n_test / n_train)
