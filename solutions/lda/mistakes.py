"""Wrong answers that students give to the LDA questions, each with its hint."""

import numpy as np
from reference import lda_fit, scatter_matrices

from classmark import mistake

Array = np.ndarray
Pair = tuple[Array, Array]
Rule = tuple[Array, float]


def class_means(X: Array, y: Array) -> Array:
    return np.array([X[y == label].mean(axis=0) for label in np.unique(y)])


def log_odds(y: Array) -> float:
    return np.log(np.sum(y == 1) / np.sum(y == 0))


def leading(values: Array, vectors: Array, k: int) -> Array:
    return vectors[:, np.argsort(-values.real)[:k]].real


def fisher_matrix(X: Array, y: Array) -> Array:
    S_B, S_W = scatter_matrices(X, y)
    return np.linalg.inv(S_W) @ S_B


@mistake("scatter_matrices", hint="In S_B, each class counts once for every row it has.")
def classes_unweighted(X: Array, y: Array) -> Pair:
    offsets = class_means(X, y) - X.mean(axis=0)
    return offsets.T @ offsets, scatter_matrices(X, y)[1]


@mistake(
    "scatter_matrices",
    hint="You average the class means. With unequal classes, that is not the mean of all rows.",
)
def mean_of_means(X: Array, y: Array) -> Pair:
    offsets = class_means(X, y) - class_means(X, y).mean(axis=0)
    return offsets.T * np.unique(y, return_counts=True)[1] @ offsets, scatter_matrices(X, y)[1]


@mistake("scatter_matrices", hint="np.cov divides by the rows less one. S_W is a plain sum.")
def sum_of_covariances(X: Array, y: Array) -> Pair:
    covariances = [np.cov(X[y == label].T) for label in np.unique(y)]
    return scatter_matrices(X, y)[0], np.sum(covariances, axis=0)


@mistake("scatter_matrices", hint="The two matrices are right, but S_B should come first.")
def within_first(X: Array, y: Array) -> Pair:
    return scatter_matrices(X, y)[::-1]


@mistake(
    "scatter_matrices",
    hint="For a 1-D array, v @ v.T is one number, as .T does nothing. You want np.outer.",
)
def inner_for_outer(X: Array, y: Array) -> Pair:
    S_B, S_W = scatter_matrices(X, y)
    return np.full(S_B.shape, np.trace(S_B)), S_W


@mistake("fisher_criterion", hint="The ratio is upside down: classes far apart should score high.")
def upside_down(w: Array, S_B: Array, S_W: Array) -> float:
    return (w @ S_W @ w) / (w @ S_B @ w)


@mistake("fisher_criterion", hint="* multiplies entry by entry. The matrix product is @.")
def entry_by_entry(w: Array, S_B: Array, S_W: Array) -> Array:
    return (w.T * S_B * w) / (w.T * S_W * w)


@mistake("fisher_criterion", hint="Python works through @ and / from the left. Add brackets.")
def no_brackets(w: Array, S_B: Array, S_W: Array) -> float:
    return w @ S_B @ w / w @ S_W @ w


@mistake("lda_directions", hint="np.linalg.eig does not sort. Order by eigenvalue yourself.")
def unsorted(X: Array, y: Array, k: int) -> Array:
    return np.linalg.eig(fisher_matrix(X, y))[1][:, :k].real


@mistake("lda_directions", hint="The eigenvectors are the columns of eig's result, not its rows.")
def rows_for_columns(X: Array, y: Array, k: int) -> Array:
    values, vectors = np.linalg.eig(fisher_matrix(X, y))
    return leading(values, vectors.T, k)


@mistake("lda_directions", hint="eigh is for symmetric matrices, and this one is not. Use eig.")
def assumes_symmetry(X: Array, y: Array, k: int) -> Array:
    return leading(*np.linalg.eigh(fisher_matrix(X, y)), k)


@mistake("lda_directions", hint="These have the smallest eigenvalues: argsort goes upwards.")
def smallest_first(X: Array, y: Array, k: int) -> Array:
    values, vectors = np.linalg.eig(fisher_matrix(X, y))
    return leading(-values, vectors, k)


@mistake("lda_directions", hint="These only spread the means apart. S_W must have its say too.")
def ignores_within(X: Array, y: Array, k: int) -> Array:
    return leading(*np.linalg.eigh(scatter_matrices(X, y)[0]), k)


@mistake("lda_fit", hint="Your boundary is halfway between the means. Add the priors' term to b.")
def no_priors(X: Array, y: Array) -> Rule:
    w, b = lda_fit(X, y)
    return w, b - log_odds(y)


@mistake("lda_fit", hint="The priors are upside down: a commoner class 1 should raise b.")
def priors_inverted(X: Array, y: Array) -> Rule:
    w, b = lda_fit(X, y)
    return w, b - 2 * log_odds(y)


@mistake("lda_fit", hint="Divide S_W by n - 2 first, or the priors' term outweighs the rest.")
def scatter_for_covariance(X: Array, y: Array) -> Rule:
    w, b = no_priors(X, y)
    return w / (len(y) - 2), b / (len(y) - 2) + log_odds(y)


@mistake("lda_fit", hint="You divide S_W by n. Two means were estimated, so it is n - 2.")
def divides_by_n(X: Array, y: Array) -> Rule:
    w, b = no_priors(X, y)
    factor = len(y) / (len(y) - 2)
    return w * factor, b * factor + log_odds(y)


@mistake("lda_fit", hint="w points the wrong way. It should lead from class 0 towards class 1.")
def means_swapped(X: Array, y: Array) -> Rule:
    w, b = no_priors(X, y)
    return -w, log_odds(y) - b


@mistake("lda_predict", hint="A score of exactly 0 belongs to class 0.")
def boundary_is_one(X: Array, w: Array, b: float) -> Array:
    return (X @ w + b >= 0).astype(int)


@mistake("lda_predict", hint="You use b as a threshold. It is added to the score.")
def bias_as_threshold(X: Array, w: Array, b: float) -> Array:
    return (X @ w > b).astype(int)


@mistake("lda_predict", hint="np.sign gives -1 below the boundary. The labels are 0 and 1.")
def signs_for_labels(X: Array, w: Array, b: float) -> Array:
    return np.sign(X @ w + b)
