"""Wrong answers that students give to the evaluation questions, each with its hint."""

import numpy as np
from numpy.random import Generator
from reference import binary_metrics, confusion_counts, repeated_kfold, roc_auc, standardize

from classmark import mistake

Array = np.ndarray
Pair = tuple[Array, Array]
Metrics = dict[str, float]


@mistake("confusion_counts", hint="fp and fn are swapped. A false positive is predicted positive.")
def errors_swapped(y_true: Array, y_pred: Array, positive: int = 1) -> tuple:
    return confusion_counts(y_pred, y_true, positive)


@mistake("confusion_counts", hint="You always take 1 as the positive class. Use `positive`.")
def always_one(y_true: Array, y_pred: Array, positive: int = 1) -> tuple:
    return confusion_counts(y_true, y_pred)


@mistake("confusion_counts", hint="Any two negative labels make a true negative, equal or not.")
def negatives_must_match(y_true: Array, y_pred: Array, positive: int = 1) -> tuple:
    tn = np.sum((y_true == y_pred) & (y_true != positive))
    return *confusion_counts(y_true, y_pred, positive)[:3], tn


@mistake("confusion_counts", hint="This is the order tn, fp, fn, tp. Here tp comes first.")
def negatives_first(y_true: Array, y_pred: Array, positive: int = 1) -> tuple:
    tp, fp, fn, tn = confusion_counts(y_true, y_pred, positive)
    return tn, fp, fn, tp


@mistake("binary_metrics", hint="Accuracy counts the right answers: tp + tn, and not tp + fn.")
def misprinted_accuracy(tp: int, fp: int, fn: int, tn: int) -> Metrics:
    metrics = binary_metrics(tp, fp, tn, fn)
    return binary_metrics(tp, fp, fn, tn) | {key: metrics[key] for key in ("acc", "error")}


@mistake(
    "binary_metrics",
    hint="fp and fn have changed places. tpr divides by the real positives, ppv by the predicted.",
)
def transposed(tp: int, fp: int, fn: int, tn: int) -> Metrics:
    return binary_metrics(tp, fn, fp, tn)


@mistake("binary_metrics", hint="0 / 0 is nan here. A 0 would claim that something was measured.")
def zero_for_nan(tp: int, fp: int, fn: int, tn: int) -> Metrics:
    return {key: np.nan_to_num(value) for key, value in binary_metrics(tp, fp, fn, tn).items()}


@mistake("binary_metrics", hint="Python raises an error on 0 / 0. Look at each denominator first.")
def unguarded(tp: int, fp: int, fn: int, tn: int) -> Metrics:
    rates = {"tpr": tp / (tp + fn), "tnr": tn / (tn + fp)}
    return binary_metrics(tp, fp, fn, tn) | rates | {"ppv": tp / (tp + fp), "npv": tn / (tn + fn)}


@mistake("binary_metrics", hint="Take f1 from the counts. Through ppv and tpr it is nan too often.")
def f1_from_rates(tp: int, fp: int, fn: int, tn: int) -> Metrics:
    metrics = binary_metrics(tp, fp, fn, tn)
    ppv, tpr = metrics["ppv"], metrics["tpr"]
    return metrics | {"f1": 2 * ppv * tpr / (ppv + tpr) if ppv + tpr else np.nan}


@mistake("roc_auc", hint="A tied pair gets nothing from you. It counts as half.")
def ties_lose(y_true: Array, scores: Array) -> float:
    return np.mean(scores[y_true == 1, None] > scores[y_true == 0])


@mistake("roc_auc", hint="A tied pair gets a whole point from you. It counts as half.")
def ties_win(y_true: Array, scores: Array) -> float:
    return np.mean(scores[y_true == 1, None] >= scores[y_true == 0])


@mistake("roc_auc", hint="This is one minus the area. Count the pairs that the positive wins.")
def area_above(y_true: Array, scores: Array) -> float:
    return 1 - roc_auc(y_true, scores)


@mistake("roc_auc", hint="Sorting puts equal scores in some order. They must share their rank.")
def ranks_ignore_ties(y_true: Array, scores: Array) -> float:
    return roc_auc(y_true, scores.argsort(kind="stable").argsort())


@mistake("standardize", hint="X_test is scaled by its own statistics. Use those of X_train.")
def each_by_itself(X_train: Array, X_test: Array) -> Pair:
    return standardize(X_train, X_train)[0], standardize(X_test, X_test)[0]


@mistake("standardize", hint="The test rows leak into your mean and deviation. Leave them out.")
def pooled(X_train: Array, X_test: Array) -> Pair:
    both = np.vstack([X_train, X_test])
    return standardize(both, X_train)[1], standardize(both, X_test)[1]


@mistake("standardize", hint="Your deviation divides by n - 1, as pandas does. Divide by n.")
def sample_deviation(X_train: Array, X_test: Array) -> Pair:
    spread = X_train.std(axis=0, ddof=1)
    spread[spread == 0] = 1
    return (X_train - X_train.mean(axis=0)) / spread, (X_test - X_train.mean(axis=0)) / spread


@mistake("standardize", hint="A constant column makes you divide by 0. Divide it by 1.")
def divides_by_zero(X_train: Array, X_test: Array) -> Pair:
    mean, spread = X_train.mean(axis=0), X_train.std(axis=0)
    return (X_train - mean) / spread, (X_test - mean) / spread


@mistake("standardize", hint="You use one mean for the whole table. Each column needs its own.")
def no_axis(X_train: Array, X_test: Array) -> Pair:
    return (X_train - X_train.mean()) / X_train.std(), (X_test - X_train.mean()) / X_train.std()


def with_rest(n: int, folds: list[Array]) -> list[Pair]:
    return [(np.setdiff1d(np.arange(n), fold), fold) for fold in folds]


@mistake("repeated_kfold", hint="Every repeat has the same folds. Shuffle inside the loop.")
def shuffles_once(n: int, k: int, repeats: int, rng: Generator) -> list[Pair]:
    return repeated_kfold(n, k, 1, rng) * repeats


@mistake("repeated_kfold", hint="The rows are cut in their own order. Shuffle them with rng.")
def never_shuffles(n: int, k: int, repeats: int, rng: Generator) -> list[Pair]:
    return with_rest(n, np.array_split(np.arange(n), k)) * repeats


@mistake("repeated_kfold", hint="When k does not divide n, the rows left over are never tested.")
def drops_remainder(n: int, k: int, repeats: int, rng: Generator) -> list[Pair]:
    folds = [f for _ in range(repeats) for f in np.split(rng.permutation(n)[: n - n % k], k)]
    return with_rest(n, folds)


@mistake("repeated_kfold", hint="One fold takes all the rows left over. Hand them out one each.")
def last_takes_remainder(n: int, k: int, repeats: int, rng: Generator) -> list[Pair]:
    cuts = np.arange(1, k) * (n // k)
    return with_rest(n, [f for _ in range(repeats) for f in np.split(rng.permutation(n), cuts)])


@mistake("repeated_kfold", hint="You make a generator of your own. Use the rng that is passed in.")
def own_generator(n: int, k: int, repeats: int, rng: Generator) -> list[Pair]:
    return repeated_kfold(n, k, repeats, np.random.default_rng(42))
