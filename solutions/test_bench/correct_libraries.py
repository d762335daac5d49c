"""The test bench with a library call for every step."""

import numpy as np
import pandas as pd
from provided import classify
from sklearn.metrics import confusion_matrix, roc_auc_score
from sklearn.model_selection import RepeatedKFold
from sklearn.preprocessing import StandardScaler
from statsmodels.multivariate.manova import MANOVA
from statsmodels.stats.multicomp import MultiComparison

Array = np.ndarray


def assign_folds(n: int, n_folds: int, repeats: int, rng: np.random.Generator) -> Array:
    seed = int(rng.integers(2**31))
    splitter = RepeatedKFold(n_splits=n_folds, n_repeats=repeats, random_state=seed)
    folds = np.zeros((repeats, n))
    for number, (_, test) in enumerate(splitter.split(np.arange(n))):
        folds[number // n_folds, test] = number % n_folds
    return folds


def prepare_fold(X: Array, y: Array, is_test: Array) -> tuple[Array, ...]:
    scaler = StandardScaler().fit(X[~is_test])
    return scaler.transform(X[~is_test]), y[~is_test], scaler.transform(X[is_test]), y[is_test]


def eight_metrics(y_true: Array, y_pred: Array, scores: Array) -> pd.Series:
    counts = confusion_matrix(y_true, y_pred, labels=[0, 1])
    with np.errstate(invalid="ignore"):
        (tnr, fpr), (fnr, tpr) = counts / counts.sum(axis=1, keepdims=True)
        npv, ppv = counts.diagonal() / counts.sum(axis=0)
    rates = {"tpr": tpr, "fnr": fnr, "fpr": fpr, "tnr": tnr, "ppv": ppv, "npv": npv}
    overall = {"auc": roc_auc_score(y_true, scores), "acc": counts.trace() / counts.sum()}
    return pd.Series(overall | rates, dtype="float32")


def cross_validate(X: Array, y: Array, folds: Array, model: str, k: int) -> pd.DataFrame:
    parts = [prepare_fold(X, y, row == fold) for row in folds for fold in sorted(set(row))]
    return pd.DataFrame([eight_metrics(p[3], *classify(model, p[0], p[1], p[2], k)) for p in parts])


printed_columns = {"TPR": "PPV", "TNR": "NPV", "PPV": "TPR", "NPV": "TNR"}

cleveland_positive = "healthy"


def manova(results: pd.DataFrame, metrics: list[str]) -> Array:
    formula = f"{'+'.join(metrics)} ~ C(model)"
    table = MANOVA.from_formula(formula, results).mv_test()["C(model)"]["stat"]
    return table.iloc[0, [0, -1]].to_numpy(float)


def tukey(results: pd.DataFrame, metric: str) -> dict[tuple[str, str], float]:
    summary = MultiComparison(results[metric], results["model"]).tukeyhsd().summary()
    return {(row[0], row[1]): row[3] for row in summary.data[1:]}  # rounded to four places
