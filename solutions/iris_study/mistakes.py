"""Wrong answers that students give in the Iris study, each with its hint."""

import numpy as np
from provided import classify
from reference import class_table, paired_gap, random_split, split_accuracies

from classmark import mistake

Array = np.ndarray


def scale(X: Array, like: Array) -> Array:
    return (X - like.min(axis=0)) / np.ptp(like, axis=0)


def score(X: Array, y: Array, X_test: Array, y_test: Array, names: list[str]) -> list[float]:
    return [np.mean(classify(name, X, y, X_test) == y_test) for name in names]


@mistake(
    "random_split", hint="Every rng gives you the same split. Shuffle the rows with the one given."
)
def not_shuffled(n: int, test_share: float, rng: np.random.Generator) -> tuple[Array, Array]:
    cut = n - round(n * test_share)
    return np.arange(cut), np.arange(cut, n)


@mistake("random_split", hint="Your shuffle does not come from rng, so nobody can repeat it.")
def own_generator(n: int, test_share: float, rng: np.random.Generator) -> tuple[Array, Array]:
    return random_split(n, test_share, np.random.default_rng())


@mistake("random_split", hint="test_share is the share of the test set, which is returned second.")
def sets_swapped(n: int, test_share: float, rng: np.random.Generator) -> tuple[Array, Array]:
    train, test = random_split(n, test_share, rng)
    return test, train


@mistake("random_split", hint="int() cuts a fraction off. Round the test set's size.")
def size_cut_off(n: int, test_share: float, rng: np.random.Generator) -> tuple[Array, Array]:
    rows, size = rng.permutation(n), int(n * test_share)
    return rows[size:], rows[:size]


@mistake("random_split", hint="Your two sets overlap. Shuffle once, and cut that one order in two.")
def drawn_separately(n: int, test_share: float, rng: np.random.Generator) -> tuple[Array, Array]:
    size = round(n * test_share)
    return rng.permutation(n)[size:], rng.permutation(n)[:size]


@mistake("split_accuracies", hint="The classifiers get the raw features. Normalize them first.")
def not_normalized(X: Array, y: Array, splits: list, names: list[str]) -> Array:
    return np.array([score(X[a], y[a], X[b], y[b], names) for a, b in splits])


@mistake(
    "split_accuracies", hint="The test rows help to set your scale. Use the training rows alone."
)
def scaled_by_all_rows(X: Array, y: Array, splits: list, names: list[str]) -> Array:
    Z = scale(X, X)
    return np.array([score(Z[a], y[a], Z[b], y[b], names) for a, b in splits])


@mistake(
    "split_accuracies",
    hint="The test rows get a scale of their own. Use the training rows' for both.",
)
def each_part_by_itself(X: Array, y: Array, splits: list, names: list[str]) -> Array:
    parts = [(scale(X[a], X[a]), y[a], np.nan_to_num(scale(X[b], X[b])), y[b]) for a, b in splits]
    return np.array([score(*part, names) for part in parts])


@mistake("split_accuracies", hint="You score the rows that you trained on. Score the test rows.")
def training_accuracy(X: Array, y: Array, splits: list, names: list[str]) -> Array:
    return split_accuracies(X, y, [(train, train) for train, _ in splits], names)


@mistake("split_accuracies", hint="The table is on its side: its rows should be the splits.")
def transposed_table(X: Array, y: Array, splits: list, names: list[str]) -> Array:
    return split_accuracies(X, y, splits, names).T


@mistake(
    "class_table",
    hint="Sensitivity and precision have changed places. Sensitivity divides by TP + FN.",
)
def rates_swapped(y_true: Array, y_pred: Array) -> Array:
    return class_table(y_true, y_pred)[:, [0, 2, 1, 3, 4]]


@mistake("class_table", hint="This is the overall accuracy. A class's own is (TP + TN) / all.")
def overall_accuracy(y_true: Array, y_pred: Array) -> Array:
    table = class_table(y_true, y_pred)
    table[:, 0] = np.mean(y_true == y_pred)
    return table


@mistake(
    "class_table", hint="F1 is not the plain mean of sensitivity and precision. See its formula."
)
def plain_mean_for_f1(y_true: Array, y_pred: Array) -> Array:
    table = class_table(y_true, y_pred)
    table[:, 3] = table[:, 1:3].mean(axis=1)
    return table


@mistake("class_table", hint="A class that is never predicted has a precision of nan, not 0.")
def zero_for_nan(y_true: Array, y_pred: Array) -> Array:
    return np.nan_to_num(class_table(y_true, y_pred))


@mistake("win_shares", hint="argmax gives a tied split to the first classifier. Share it.")
def first_takes_ties(accuracies: Array) -> Array:
    return np.eye(accuracies.shape[1])[accuracies.argmax(axis=1)].mean(axis=0)


@mistake(
    "win_shares", hint="Each tied classifier gets a whole win from you. They should share one."
)
def whole_win_each(accuracies: Array) -> Array:
    return (accuracies == accuracies.max(axis=1, keepdims=True)).mean(axis=0)


@mistake("win_shares", hint="These are numbers of wins. Divide by the number of splits.")
def counts_for_shares(accuracies: Array) -> Array:
    winners = accuracies == accuracies.max(axis=1, keepdims=True)
    return (winners / winners.sum(axis=1, keepdims=True)).sum(axis=0)


@mistake("paired_gap", hint="This error treats the splits as independent. Add n_test / n_train.")
def uncorrected(a: Array, b: Array, n_train: int, n_test: int) -> tuple[float, float]:
    return paired_gap(a, b, n_train, 0)


@mistake(
    "paired_gap", hint="Take the variance of the differences, not of each classifier's accuracies."
)
def unpaired(a: Array, b: Array, n_train: int, n_test: int) -> tuple[float, float]:
    return np.mean(a - b), np.sqrt((1 / len(a) + n_test / n_train) * (a.var() + b.var()))


@mistake("paired_gap", hint="Your variance divides by J - 1. Here it divides by J.")
def sample_variance(a: Array, b: Array, n_train: int, n_test: int) -> tuple[float, float]:
    return np.mean(a - b), np.sqrt((1 / len(a) + n_test / n_train) * np.var(a - b, ddof=1))


@mistake("paired_gap", hint="The correction is n_test / n_train, and yours is upside down.")
def ratio_upside_down(a: Array, b: Array, n_train: int, n_test: int) -> tuple[float, float]:
    return paired_gap(a, b, n_test, n_train)
