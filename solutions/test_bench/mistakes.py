"""Wrong answers that students give to the test bench's questions, each with its hint."""

from itertools import combinations
from typing import Any

import numpy as np
from pandas import DataFrame as Frame
from provided import classify
from reference import cross_validate, eight_metrics, manova, prepare_fold

from classmark import mistake

Array = np.ndarray
Generator = np.random.Generator
Parts = tuple[Array, ...]
Metrics = dict[str, float]
Pairs = dict[tuple[str, str], float]


@mistake("assign_folds", hint="Every repeat has the same folds. Shuffle again for each one.")
def shuffled_once(n: int, n_folds: int, repeats: int, rng: Generator) -> Array:
    return np.tile(rng.permutation(np.arange(n) % n_folds), (repeats, 1))


@mistake(
    "assign_folds",
    hint="Drawing each sample's fold on its own gives uneven folds. Deal evenly, then shuffle.",
)
def drawn_one_by_one(n: int, n_folds: int, repeats: int, rng: Generator) -> Array:
    return rng.integers(n_folds, size=(repeats, n))


@mistake("assign_folds", hint="Folds are numbered from 0, not from 1.")
def numbered_from_one(n: int, n_folds: int, repeats: int, rng: Generator) -> Array:
    return np.array([rng.permutation(np.arange(n) % n_folds + 1) for _ in range(repeats)])


@mistake("assign_folds", hint="Your shuffle does not come from rng, so nobody can repeat it.")
def own_generator(n: int, n_folds: int, repeats: int, rng: Generator) -> Array:
    own = np.random.default_rng(42)
    return np.array([own.permutation(np.arange(n) % n_folds) for _ in range(repeats)])


def _scale(X: Array, by: Array, ddof: int = 0) -> Array:
    std = by.std(axis=0, ddof=ddof)
    return (X - by.mean(axis=0)) / np.where(std == 0, 1, std)


@mistake("prepare_fold", hint="The test rows leak into your mean and deviation. Split first.")
def scaled_as_a_whole(X: Array, y: Array, is_test: Array) -> Parts:
    return _scale(X, X)[~is_test], y[~is_test], _scale(X, X)[is_test], y[is_test]


@mistake("prepare_fold", hint="The test rows need the training rows' mean and deviation.")
def scaled_separately(X: Array, y: Array, is_test: Array) -> Parts:
    train, test = X[~is_test], X[is_test]
    return _scale(train, train), y[~is_test], _scale(test, test), y[is_test]


@mistake("prepare_fold", hint="Your deviation divides by n - 1, as pandas does. Divide by n.")
def sample_deviation(X: Array, y: Array, is_test: Array) -> Parts:
    scaled = _scale(X, X[~is_test], ddof=1)
    return scaled[~is_test], y[~is_test], scaled[is_test], y[is_test]


@mistake("prepare_fold", hint="A feature that is constant in training makes you divide by 0.")
def divides_by_zero(X: Array, y: Array, is_test: Array) -> Parts:
    scaled = (X - X[~is_test].mean(axis=0)) / X[~is_test].std(axis=0)
    return scaled[~is_test], y[~is_test], scaled[is_test], y[is_test]


@mistake("eight_metrics", hint="The AUC needs the scores. You gave it the 0/1 predictions.")
def auc_of_predictions(y_true: Array, y_pred: Array, scores: Array) -> Metrics:
    return eight_metrics(y_true, y_pred, y_pred)


@mistake(
    "eight_metrics",
    hint="FP and FN have changed places. A false positive is predicted 1 and is really 0.",
)
def errors_swapped(y_true: Array, y_pred: Array, scores: Array) -> Metrics:
    auc = eight_metrics(y_true, y_pred, scores)["auc"]
    return eight_metrics(y_pred, y_true, scores) | {"auc": auc}


@mistake(
    "eight_metrics",
    hint="You treat 0 as positive. scikit-learn's confusion matrix starts with TN, not TP.",
)
def zero_is_positive(y_true: Array, y_pred: Array, scores: Array) -> Metrics:
    return eight_metrics(1 - y_true, 1 - y_pred, -scores)


@mistake("eight_metrics", hint="With no predictions of a class, its predictive value is nan.")
def zero_for_nan(y_true: Array, y_pred: Array, scores: Array) -> Metrics:
    return {name: np.nan_to_num(v) for name, v in eight_metrics(y_true, y_pred, scores).items()}


@mistake("cross_validate", hint="The classifier gets raw features. Prepare each fold first.")
def not_standardized(X: Array, y: Array, folds: Array, model: str, k: int) -> Frame:
    tests = [repeat == fold for repeat in folds for fold in np.unique(repeat)]
    return Frame([eight_metrics(y[t], *classify(model, X[~t], y[~t], X[t], k)) for t in tests])


@mistake("cross_validate", hint="You train on one fold and test on the rest. Turn that round.")
def parts_swapped(X: Array, y: Array, folds: Array, model: str, k: int) -> Frame:
    parts = [prepare_fold(X, y, repeat != fold) for repeat in folds for fold in np.unique(repeat)]
    return Frame([eight_metrics(p[3], *classify(model, p[0], p[1], p[2], k)) for p in parts])


@mistake("cross_validate", hint="Only the last repeat is left. Start your list before both loops.")
def last_repeat_only(X: Array, y: Array, folds: Array, model: str, k: int) -> Frame:
    return cross_validate(X, y, folds[-1:], model, k)


@mistake("printed_columns", hint="Go by the numbers under the headings, not by the headings.")
def at_face_value() -> dict[str, str]:
    return {"tpr": "tpr", "tnr": "tnr", "ppv": "ppv", "npv": "npv"}


@mistake(
    "cleveland_positive",
    hint="Rename the printed columns as you did for Wisconsin, then compare with both tables.",
)
def the_usual_choice() -> str:
    return "disease"


def _statistics(results: Frame, metrics: list[str]) -> Any:
    from statsmodels.multivariate.manova import MANOVA

    return MANOVA.from_formula(" + ".join(metrics) + " ~ model", data=results).mv_test()


@mistake("manova", hint="This is the intercept's test: whether the means are 0. Read the model's.")
def reads_the_intercept(results: Frame, metrics: list[str]) -> tuple[float, ...]:
    return tuple(_statistics(results, metrics)["Intercept"]["stat"].iloc[0, [0, -1]])


@mistake("manova", hint="This is Pillai's trace. Wilks' lambda is another row of that table.")
def reads_pillai(results: Frame, metrics: list[str]) -> tuple[float, ...]:
    return tuple(_statistics(results, metrics)["model"]["stat"].iloc[1, [0, -1]])


@mistake("manova", hint="You test every column. Use only those that metrics names.")
def every_column(results: Frame, metrics: list[str]) -> tuple[float, float]:
    return manova(results, [name for name in results if name != "model"])


@mistake("tukey", hint="These are separate t-tests, with no allowance for making several.")
def separate_t_tests(results: Frame, metric: str) -> Pairs:
    from scipy.stats import ttest_ind

    groups = dict(list(results.groupby("model")[metric]))
    return {(a, b): ttest_ind(groups[a], groups[b]).pvalue for a, b in combinations(groups, 2)}


def _tukey(results: Frame, metric: str) -> Any:
    from statsmodels.stats.multicomp import pairwise_tukeyhsd

    return pairwise_tukeyhsd(results[metric], results["model"])


@mistake("tukey", hint="statsmodels sorts the names. Yours are in the order in which they appear.")
def unsorted_names(results: Frame, metric: str) -> Pairs:
    pairs = combinations(results["model"].unique(), 2)
    return dict(zip(pairs, _tukey(results, metric).pvalues, strict=True))


@mistake("tukey", hint="These are the verdicts at 0.05. Return the p-values behind them.")
def verdicts(results: Frame, metric: str) -> Pairs:
    test = _tukey(results, metric)
    return dict(zip(combinations(test.groupsunique, 2), test.reject, strict=True))
