"""The test bench of Lopez-Bernal et al. (2021)."""

from itertools import combinations

import numpy as np
import pandas as pd
from provided import classify


def assign_folds(n: int, n_folds: int, repeats: int, rng: np.random.Generator) -> np.ndarray:
    """Deal n samples into folds at random, afresh for every repeat.

    Returns a (repeats, n) array of integers from 0 to n_folds - 1: entry [r, i] is the fold in
    which sample i is tested during repeat r. Within a repeat, fold sizes differ by at most one.
    2 <= n_folds <= n. Draw all randomness from rng; any fair shuffle will do.
    """
    dealt = np.arange(n) % n_folds
    return np.array([rng.permutation(dealt) for _ in range(repeats)])


def prepare_fold(
    X: np.ndarray, y: np.ndarray, is_test: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Split the data, and standardize both parts by the training part alone.

    X is (n, d), y is (n,), and is_test is (n,) booleans, True for the test rows. Rows keep their
    order. Standard deviations divide by the number of rows, and one that is 0 counts as 1.
    Returns (X_train, y_train, X_test, y_test).
    """
    mean, std = X[~is_test].mean(axis=0), X[~is_test].std(axis=0)
    scaled = (X - mean) / np.where(std == 0, 1, std)
    return scaled[~is_test], y[~is_test], scaled[is_test], y[is_test]


def share(hits: np.ndarray) -> float:
    """The share of True among some booleans, or nan if there are none."""
    return hits.mean() if hits.size else np.nan


def eight_metrics(y_true: np.ndarray, y_pred: np.ndarray, scores: np.ndarray) -> dict[str, float]:
    """The paper's eight metrics for one fold. Labels are 0 and 1, and 1 is positive.

    All three arrays are (n,), and y_true holds both classes. Returns a dict with the keys "auc",
    "acc", "tpr", "fnr", "fpr", "tnr", "ppv" and "npv". The AUC comes from the scores, with ties
    counting half; the rest come from y_pred. A ratio that is 0 / 0 is nan.
    """
    positive, flagged = y_true == 1, y_pred == 1
    leads = scores[positive, np.newaxis] - scores[~positive]  # each positive over each negative
    return {
        "auc": share(leads > 0) + share(leads == 0) / 2,
        "acc": share(flagged == positive),
        "tpr": share(flagged[positive]),
        "fnr": share(~flagged[positive]),
        "fpr": share(flagged[~positive]),
        "tnr": share(~flagged[~positive]),
        "ppv": share(positive[flagged]),
        "npv": share(~positive[~flagged]),
    }


def cross_validate(
    X: np.ndarray, y: np.ndarray, folds: np.ndarray, model: str, k: int
) -> pd.DataFrame:
    """Test one model on every fold of every repeat.

    X is raw data, and folds is (repeats, n) as from assign_folds, with any number of folds.
    Prepare each fold as prepare_fold does, and hand model and k on to classify.
    Returns a data frame with the results of eight_metrics as columns and a row for each fold: first
    the folds 0, 1, 2, ... of the first repeat, then those of the second, and so on.
    """
    rows = []
    for repeat in folds:
        for fold in np.unique(repeat):
            X_train, y_train, X_test, y_test = prepare_fold(X, y, repeat == fold)
            y_pred, scores = classify(model, X_train, y_train, X_test, k)
            rows.append(eight_metrics(y_test, y_pred, scores))
    return pd.DataFrame(rows)


printed_columns = {"tpr": "ppv", "tnr": "npv", "ppv": "tpr", "npv": "tnr"}

cleveland_positive = "healthy"


def manova(results: pd.DataFrame, metrics: list[str]) -> tuple[float, float]:
    """Test whether the models differ on the listed metrics, taken together.

    results has a row for each fold, a column "model" with two or more names, and a column for each
    metric. metrics names two or more of those columns; ignore the others.
    Returns (Wilks' lambda, its p-value) for the effect of the model.
    """
    from statsmodels.multivariate import manova as multivariate

    fitted = multivariate.MANOVA.from_formula(" + ".join(metrics) + " ~ model", data=results)
    wilks = fitted.mv_test().results["model"]["stat"].loc["Wilks' lambda"]
    return wilks["Value"], wilks["Pr > F"]


def tukey(results: pd.DataFrame, metric: str) -> dict[tuple[str, str], float]:
    """Tukey's adjusted p-value for each pair of models, on one metric.

    results is as for manova; its rows may be in any order. Returns a dict with a key for each pair
    of models: a tuple of the two names in alphabetical order, such as ("knn", "lda").
    """
    from statsmodels.stats import multicomp

    test = multicomp.pairwise_tukeyhsd(results[metric], results["model"])
    # statsmodels sorts the names, and lists the pairs in the order of combinations.
    return dict(zip(combinations(test.groupsunique, 2), test.pvalues, strict=False))
