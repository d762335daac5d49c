"""The soft-set classifier through data frames, partly in single precision."""

import numpy as np
import pandas as pd

Array = np.ndarray


def min_max_normalize(X: Array) -> pd.DataFrame:
    frame = pd.DataFrame(X, dtype=np.float32)
    return ((frame - frame.min()) / (frame.max() - frame.min())).fillna(0)


def pearson(x: Array, y: Array) -> float:
    return np.mean((x - x.mean()) / x.std() * (y - y.mean()) / y.std(), dtype=np.float32)


def class_intervals(X: Array, y: Array) -> tuple[pd.DataFrame, pd.DataFrame]:
    groups = pd.DataFrame(X).groupby(y)
    return groups.min(), groups.max()


def membership_table(x: Array, lows: Array, highs: Array) -> Array:
    return np.clip(x, lows, highs) == x


def class_centres(X: Array, y: Array, method: str = "midrange") -> pd.DataFrame:
    groups = pd.DataFrame(X, dtype=np.float32).groupby(y)
    return groups.mean() if method == "mean" else groups.min() / 2 + groups.max() / 2


def soft_set_predict(
    X_train: Array, y_train: Array, X_test: Array, weights: Array, method: str = "midrange"
) -> pd.Series:
    scores = np.asarray(class_centres(X_train, y_train, method)) @ weights
    squares = np.subtract.outer(X_test @ weights, scores) ** 2
    return pd.DataFrame(squares, columns=np.unique(y_train)).idxmin(axis=1)
