"""Linear discriminant analysis by whitening, at other scales, and partly in single precision."""

import numpy as np


def scatter_matrices(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    members = (y[:, None] == np.unique(y)).astype(float)
    own_means = members @ (members.T @ X / members.sum(axis=0)[:, None])
    centred, residuals = X - X.mean(axis=0), X - own_means
    within = residuals.T @ residuals
    return np.array([centred.T @ centred - within, within], dtype=np.float32)


def fisher_criterion(w: np.ndarray, S_B: np.ndarray, S_W: np.ndarray) -> np.ndarray:
    unit = (w / np.linalg.norm(w)).reshape(-1, 1)
    return unit.T @ S_B @ unit / (unit.T @ S_W @ unit)


def lda_directions(X: np.ndarray, y: np.ndarray, k: int) -> np.ndarray:
    between, within = scatter_matrices(X, y)
    whiten = np.linalg.inv(np.linalg.cholesky(within))
    _, vectors = np.linalg.eigh(whiten @ between @ whiten.T)
    return -(whiten.T @ vectors)[:, ::-1][:, :k]


def lda_fit(X: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, float]:
    means = np.array([X[y == label].mean(axis=0) for label in (0, 1)])
    slopes = means @ np.linalg.pinv(scatter_matrices(X, y)[1].astype(float) / (len(y) - 2))
    heights = np.log(np.bincount(y) / len(y)) - (slopes * means).sum(axis=1) / 2
    length = np.linalg.norm(slopes[1] - slopes[0])
    return (slopes[1] - slopes[0]) / length, (heights[1] - heights[0]) / length


def lda_predict(X: np.ndarray, w: np.ndarray, b: float) -> np.ndarray:
    return (X * w).sum(axis=1) > -b
