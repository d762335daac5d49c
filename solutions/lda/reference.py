"""Linear discriminant analysis."""

import numpy as np


def scatter_matrices(X: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The between-class and the within-class scatter, as the pair (S_B, S_W). Each is (d, d).

    X is (n, d), and may hold integers. y is (n,): any integer labels, in any order, of two or more
    classes. A class may have a single row. S_B weights each class by its number of rows, around
    the mean of all rows. Both matrices are plain sums: neither is divided by anything.
    """
    d = X.shape[1]
    S_B, S_W = np.zeros((d, d)), np.zeros((d, d))
    for label in np.unique(y):
        rows = X[y == label]
        offset = rows.mean(axis=0) - X.mean(axis=0)
        deviations = rows - rows.mean(axis=0)
        S_B += len(rows) * np.outer(offset, offset)
        S_W += deviations.T @ deviations
    return S_B, S_W


def fisher_criterion(w: np.ndarray, S_B: np.ndarray, S_W: np.ndarray) -> float:
    """J(w): the between-class scatter along w, divided by the within-class scatter along w.

    w is (d,), of any length but 0. S_B and S_W are (d, d), and S_W is invertible.
    Returns one number.
    """
    return (w @ S_B @ w) / (w @ S_W @ w)


def lda_directions(X: np.ndarray, y: np.ndarray, k: int) -> np.ndarray:
    """The k eigenvectors of inverse(S_W) S_B with the largest eigenvalues, the largest first.

    X and y are as in scatter_matrices, and S_W is invertible. k is at least 1, at most d, and less
    than the number of classes. Returns a (d, k) array with one direction in each COLUMN, even if
    k is 1. The sign and the length of each direction are up to you.
    """
    S_B, S_W = scatter_matrices(X, y)
    values, vectors = np.linalg.eig(np.linalg.solve(S_W, S_B))
    # eig promises no order, and rounding can leave it with tiny imaginary parts.
    largest_first = np.argsort(-values.real)
    return vectors[:, largest_first[:k]].real


def lda_fit(X: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, float]:
    """The pair (w, b) of the two-class rule, for which x @ w + b > 0 means class 1.

    X is (n, d), and y is (n,) with both labels 0 and 1, in any order. Use the pooled covariance
    S_W / (n - 2), which is invertible, and put the class priors into b. w is (d,) and b is a
    number. Multiplying BOTH by one positive number gives the same rule, and is accepted.
    """
    class_0, class_1 = X[y == 0], X[y == 1]
    mean_0, mean_1 = class_0.mean(axis=0), class_1.mean(axis=0)
    _, S_W = scatter_matrices(X, y)
    w = np.linalg.solve(S_W / (len(X) - 2), mean_1 - mean_0)
    b = -w @ (mean_0 + mean_1) / 2 + np.log(len(class_1) / len(class_0))
    return w, b


def lda_predict(X: np.ndarray, w: np.ndarray, b: float) -> np.ndarray:
    """The label of each row x of X: 1 if its score x @ w + b is above 0, and otherwise 0.

    X is (m, d) and w is (d,). A score of exactly 0 gives 0. Returns the (m,) labels.
    """
    return np.where(X @ w + b > 0, 1, 0)
