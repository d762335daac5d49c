"""Wrong answers that students give to the KNN questions, each with its hint."""

from collections import Counter

import numpy as np
from reference import (
    cosine_distances,
    knn_predict,
    majority_vote,
    minkowski_distances,
    nearest_neighbors,
)

from classmark import mistake

Array = np.ndarray


@mistake("minkowski_distances", hint="These are the sums of powers. One step is still missing.")
def no_root(A: Array, B: Array, p: float = 2) -> Array:
    return (np.abs(A[:, None] - B) ** p).sum(axis=2)


@mistake(
    "minkowski_distances",
    hint="A difference can be negative, and only an even power hides that. What about p = 1?",
)
def no_absolute_value(A: Array, B: Array, p: float = 2) -> Array:
    return ((A[:, None] - B) ** p).sum(axis=2) ** (1 / p)


@mistake("minkowski_distances", hint="This is the Euclidean distance whatever p is. Use p.")
def always_euclidean(A: Array, B: Array, p: float = 2) -> Array:
    return np.sqrt(((A[:, None] - B) ** 2).sum(axis=2))


@mistake("minkowski_distances", hint="Python reads x ** 1 / p as (x ** 1) / p. Add brackets.")
def root_without_brackets(A: Array, B: Array, p: float = 2) -> Array:
    return (np.abs(A[:, None] - B) ** p).sum(axis=2) ** 1 / p


@mistake("minkowski_distances", hint="The table is on its side: its rows should be the rows of A.")
def transposed_table(A: Array, B: Array, p: float = 2) -> Array:
    return (np.abs(B[:, None] - A) ** p).sum(axis=2) ** (1 / p)


@mistake("cosine_distances", hint="This is the similarity. A distance is 0 for equal directions.")
def similarity(A: Array, B: Array) -> Array:
    return A @ B.T / np.outer(np.linalg.norm(A, axis=1), np.linalg.norm(B, axis=1))


@mistake("cosine_distances", hint="Each row needs its own length. Give the norm an axis.")
def norm_of_whole_matrix(A: Array, B: Array) -> Array:
    return 1 - A @ B.T / (np.linalg.norm(A) * np.linalg.norm(B))


@mistake("cosine_distances", hint="You divide by squared lengths. A length has a square root.")
def squared_lengths(A: Array, B: Array) -> Array:
    return 1 - A @ B.T / np.outer((A * A).sum(axis=1), (B * B).sum(axis=1))


@mistake("nearest_neighbors", hint="These are the distances. Return where they are, as indices.")
def distances_for_indices(distances: Array, k: int) -> Array:
    return np.sort(distances, axis=1)[:, :k]


@mistake("nearest_neighbors", hint="These are the k farthest. Nearest means smallest distance.")
def farthest(distances: Array, k: int) -> Array:
    return np.argsort(-distances, axis=1, kind="stable")[:, :k]


@mistake(
    "nearest_neighbors",
    hint="You skip the nearest one. A test point is not among the training points, so keep it.",
)
def skips_the_first(distances: Array, k: int) -> Array:
    return np.argsort(distances, axis=1, kind="stable")[:, 1 : k + 1]


@mistake(
    "nearest_neighbors",
    hint="Partitioning counts positions from 0, so there is no position k when all are neighbours.",
)
def partitions_at_k(distances: Array, k: int) -> Array:
    limits = np.partition(distances, k, axis=1)[:, [k]]
    near = np.where(distances <= limits, distances, np.inf)
    return np.argsort(near, axis=1, kind="stable")[:, :k]


@mistake(
    "nearest_neighbors",
    hint="Equal distances lose their order. np.argsort keeps it only with kind='stable'.",
)
def unstable_sort(distances: Array, k: int) -> Array:
    # What plain np.argsort does with ties depends on the processor. This is wrong on all of them,
    # and the checks count every wrong order of ties as the same failure.
    return np.argsort(-distances, axis=1, kind="stable")[:, ::-1][:, :k]


@mistake("majority_vote", hint="In a tie, you take the label seen first. Take the smallest.")
def first_seen_wins(labels: Array) -> int:
    return Counter(labels).most_common(1)[0][0]


@mistake("majority_vote", hint="This is the winner's position among the labels, not the label.")
def position_for_label(labels: Array) -> int:
    _, counts = np.unique(labels, return_counts=True)
    return int(np.argmax(counts))


@mistake("majority_vote", hint="np.bincount cannot count negative labels. np.unique can.")
def counts_from_zero(labels: Array) -> int:
    return int(np.bincount(labels).argmax())


@mistake("majority_vote", hint="Labels are names, so their average means nothing. Count them.")
def rounded_mean(labels: Array) -> int:
    return round(np.mean(labels))


@mistake("knn_predict", hint="p never reaches your distance function. Pass it on.")
def forgets_p(X_train: Array, y_train: Array, X_test: Array, k: int, p: float = 2) -> Array:
    nearest = nearest_neighbors(minkowski_distances(X_test, X_train), k)
    return np.array([majority_vote(y_train[row]) for row in nearest])


@mistake("knn_predict", hint="The neighbours' indices are voting. Look up their labels first.")
def votes_on_indices(X_train: Array, y_train: Array, X_test: Array, k: int, p: float = 2) -> Array:
    nearest = nearest_neighbors(minkowski_distances(X_test, X_train, p), k)
    return np.array([majority_vote(row) for row in nearest])


@mistake("knn_predict", hint="Only the nearest neighbour counts here. All k of them should vote.")
def nearest_only(X_train: Array, y_train: Array, X_test: Array, k: int, p: float = 2) -> Array:
    return y_train[minkowski_distances(X_test, X_train, p).argmin(axis=1)]


@mistake("choose_k", hint="This is a position in ks. Return the k that stands there.")
def position_for_k(X_train: Array, y_train: Array, X_val: Array, y_val: Array, ks: Array) -> int:
    return int(np.argmax([np.mean(knn_predict(X_train, y_train, X_val, k) == y_val) for k in ks]))


@mistake("choose_k", hint="In a tie, you take the first k listed. ks need not be sorted.")
def first_listed(X_train: Array, y_train: Array, X_val: Array, y_val: Array, ks: Array) -> int:
    return max(ks, key=lambda k: np.mean(knn_predict(X_train, y_train, X_val, k) == y_val))


@mistake(
    "choose_k",
    hint="You score k on the training rows, where each is its own neighbour. Use X_val and y_val.",
)
def training_score(X_train: Array, y_train: Array, X_val: Array, y_val: Array, ks: Array) -> int:
    scores = {k: np.mean(knn_predict(X_train, y_train, X_train, k) == y_train) for k in ks}
    return max(sorted(ks), key=lambda k: scores[k])


@mistake("correlation_distances", hint="This is the cosine distance. Centre each row first.")
def not_centred(A: Array, B: Array) -> Array:
    return cosine_distances(A, B)


@mistake("correlation_distances", hint="You centre the columns. Each row loses its own mean.")
def columns_centred(A: Array, B: Array) -> Array:
    return cosine_distances(A - A.mean(axis=0), B - B.mean(axis=0))


@mistake("correlation_distances", hint="This is the correlation. The distance is one minus it.")
def correlation_itself(A: Array, B: Array) -> Array:
    return np.corrcoef(A, B)[: len(A), len(A) :]


@mistake("chi_squared_distances", hint="A feature that is 0 in both rows gives 0 / 0. Skip it.")
def zero_over_zero(A: Array, B: Array) -> Array:
    return ((A[:, None] - B) ** 2 / (A[:, None] + B)).sum(axis=2)


@mistake("chi_squared_distances", hint="Some books halve the sum. This definition does not.")
def halved(A: Array, B: Array) -> Array:
    return 0.5 * np.nansum((A[:, None] - B) ** 2 / (A[:, None] + B), axis=2)


@mistake("chi_squared_distances", hint="Divide feature by feature, and only then add up.")
def ratio_of_sums(A: Array, B: Array) -> Array:
    return ((A[:, None] - B) ** 2).sum(axis=2) / (A[:, None] + B).sum(axis=2)
