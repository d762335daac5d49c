"""Wrong answers that students give to the banknote project's questions, each with its hint."""

from collections.abc import Callable

import numpy as np
from pandas import DataFrame as Frame
from provided import METRICS, classify
from reference import disagreements, fold_metrics, results_table, to_arrays

from classmark import mistake

Array = np.ndarray
Generator = np.random.Generator
Cells = list[tuple[str, str]]


@mistake("to_arrays", hint="A numeric label is still among your features: the answer is in X.")
def label_among_features(table: Frame, label: str, positive: object) -> tuple[Array, Array]:
    return to_arrays(table.assign(copy=table[label]), "copy", positive)


@mistake("to_arrays", hint="You drop rows for gaps in text columns, which you do not even use.")
def drops_too_much(table: Frame, label: str, positive: object) -> tuple[Array, Array]:
    return to_arrays(table.dropna(), label, positive)


@mistake("to_arrays", hint="A row without a label has become class 0. Drop it.")
def unlabelled_is_negative(table: Frame, label: str, positive: object) -> tuple[Array, Array]:
    return to_arrays(table.assign(**{label: table[label] == positive}), label, True)


@mistake("stratified_folds", hint="You deal all samples together. Deal each class on its own.")
def not_stratified(y: Array, n_folds: int, rng: Generator) -> Array:
    return rng.permutation(np.arange(len(y)) % n_folds)


@mistake("stratified_folds", hint="You deal the rows in the order of the file. Shuffle with rng.")
def not_shuffled(y: Array, n_folds: int, rng: Generator) -> Array:
    return np.where(y, np.cumsum(y), np.cumsum(1 - y)) % n_folds


@mistake("stratified_folds", hint="Folds are numbered from 0, not from 1.")
def numbered_from_one(y: Array, n_folds: int, rng: Generator) -> Array:
    folds = np.zeros(len(y), dtype=int)
    for label in (0, 1):
        folds[y == label] = rng.permutation(np.arange(np.sum(y == label)) % n_folds + 1)
    return folds


def _table(
    X: Array, y: Array, folds: Array, models: list[str], k: int, measure: Callable[..., list[float]]
) -> Frame:
    tests = [repeat == fold for repeat in folds for fold in np.unique(repeat)]
    rows = [
        Frame([measure(y[t], *classify(m, X[~t], y[~t], X[t], k)) for t in tests], columns=METRICS)
        for m in models
    ]
    return Frame([row.mean() for row in rows], index=models)


def _scaled(X: Array) -> Array:
    return (X - X.mean(axis=0)) / np.where(X.std(axis=0) == 0, 1, X.std(axis=0))


@mistake("results_table", hint="The classifiers get raw features. Standardize them first.")
def not_standardized(X: Array, y: Array, folds: Array, models: list[str], k: int) -> Frame:
    return _table(X, y, folds, models, k, fold_metrics)


@mistake("results_table", hint="The AUC needs the scores. You gave it the 0/1 predictions.")
def auc_of_predictions(X: Array, y: Array, folds: Array, models: list[str], k: int) -> Frame:
    table = results_table(X, y, folds, models, k)
    return table.assign(auc=(table["tpr"] + table["tnr"]) / 2)


@mistake(
    "results_table",
    hint="FP and FN have changed places. A false positive is predicted 1 and is really 0.",
)
def errors_swapped(X: Array, y: Array, folds: Array, models: list[str], k: int) -> Frame:
    t = results_table(X, y, folds, models, k)
    return t.assign(tpr=t.ppv, fnr=1 - t.ppv, fpr=1 - t.npv, tnr=t.npv, ppv=t.tpr, npv=t.tnr)


@mistake("results_table", hint="A fold where a ratio is 0 / 0 counts as 0 here. Leave it out.")
def zero_for_nan(X: Array, y: Array, folds: Array, models: list[str], k: int) -> Frame:
    return _table(_scaled(X), y, folds, models, k, lambda *a: list(np.nan_to_num(fold_metrics(*a))))


@mistake("results_table", hint="Only the first repeat counts. Use every row of folds.")
def first_repeat_only(X: Array, y: Array, folds: Array, models: list[str], k: int) -> Frame:
    return results_table(X, y, folds[:1], models, k)


@mistake("disagreements", hint="You miss the cells where ours is lower. A gap has no sign.")
def no_absolute_value(ours: Frame, printed: Frame, tolerance: float) -> Cells:
    cells = disagreements(ours, printed, tolerance)
    return [cell for cell in cells if ours.loc[cell] > printed.loc[cell]]


@mistake("disagreements", hint="You compare by position. Look the cells up by name.")
def by_position(ours: Frame, printed: Frame, tolerance: float) -> Cells:
    corner = ours.to_numpy()[: len(printed), : printed.shape[1]]
    return disagreements(Frame(corner, printed.index, printed.columns), printed, tolerance)


@mistake("disagreements", hint="A gap of exactly the tolerance still counts as agreement.")
def boundary_disagrees(ours: Frame, printed: Frame, tolerance: float) -> Cells:
    return disagreements(ours, printed, np.nextafter(tolerance, 0))


@mistake("seen_in_training", hint="A copy in the same fold is never trained on. Compare folds too.")
def any_copy(X: Array, folds: Array) -> Array:
    return Frame(X).duplicated(keep=False).to_numpy()


@mistake(
    "seen_in_training",
    hint="In numpy, `row in X` is true if any one feature matches. All of them must.",
)
def any_feature(X: Array, folds: Array) -> Array:
    return np.array([row in X[folds != fold] for row, fold in zip(X, folds, strict=True)])


@mistake("seen_in_training", hint="You mark only the later copy. The earlier one has a copy too.")
def later_copy_only(X: Array, folds: Array) -> Array:
    return np.tril((X[:, None] == X).all(axis=2) & (folds[:, None] != folds)).any(axis=1)
