"""The soft-set classifier."""

import numpy as np


def min_max_normalize(X: np.ndarray) -> np.ndarray:
    """Rescale each column of X, so that its smallest value becomes 0 and its largest 1.

    X is (n, d), and may hold integers. A constant column becomes all zeros.
    Returns a new (n, d) array.
    """
    low, high = X.min(axis=0), X.max(axis=0)
    width = high - low
    return np.divide(X - low, width, out=np.zeros(X.shape), where=width != 0)


def pearson(x: np.ndarray, y: np.ndarray) -> float:
    """Pearson's correlation coefficient of two 1-D arrays of equal length.

    They may hold integers; neither is constant. Returns one number, from -1 to 1.
    """
    dx, dy = x - x.mean(), y - y.mean()
    return (dx * dy).sum() / np.sqrt((dx**2).sum() * (dy**2).sum())


def class_intervals(X: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The smallest and the largest value of each feature within each class.

    X is (n, d), and may be negative. y is (n,): any integer labels, in any order.
    Returns (lows, highs), each (classes, d), with the row of the smallest label first.
    """
    groups = [X[y == label] for label in np.unique(y)]
    lows = np.array([rows.min(axis=0) for rows in groups])
    highs = np.array([rows.max(axis=0) for rows in groups])
    return lows, highs


def membership_table(x: np.ndarray, lows: np.ndarray, highs: np.ndarray) -> np.ndarray:
    """The soft set of one sample: for each feature, the classes whose interval holds its value.

    x is (d,); lows and highs are (classes, d). Returns a (classes, d) table whose [c, f] entry is
    1 if x[f] lies between lows[c, f] and highs[c, f], ends included, and otherwise 0.
    """
    return ((lows <= x) & (x <= highs)).astype(int)


def class_centres(X: np.ndarray, y: np.ndarray, method: str = "midrange") -> np.ndarray:
    """The centre of each class, feature by feature.

    X is (n, d), and may be negative or hold integers. y is (n,): any integer labels, in any order.
    method is "midrange" (halfway between the class's smallest and largest value) or "mean".
    Returns a (classes, d) array, with the row of the smallest label first.
    """
    if method == "mean":
        return np.array([X[y == label].mean(axis=0) for label in np.unique(y)])
    lows, highs = class_intervals(X, y)
    return (lows + highs) / 2


def soft_set_predict(
    X_train: np.ndarray,
    y_train: np.ndarray,
    X_test: np.ndarray,
    weights: np.ndarray,
    method: str = "midrange",
) -> np.ndarray:
    """Give each row of X_test the class whose centre's weighted sum is nearest to its own.

    X_train is (n, d), y_train is (n,) with any integer labels, X_test is (m, d) and weights is
    (d,). method is as in class_centres. Use the features as they are, even if negative: do not
    normalize them here. Of equally near classes, the smallest label wins.
    Returns the (m,) predicted labels.
    """
    class_scores = class_centres(X_train, y_train, method) @ weights
    sample_scores = X_test @ weights
    gaps = np.abs(sample_scores[:, np.newaxis] - class_scores)  # (m, classes)
    # The labels are sorted, and argmin takes the first of equal gaps.
    return np.unique(y_train)[gaps.argmin(axis=1)]
