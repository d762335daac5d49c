"""The test bench's reference against scikit-learn and scipy."""

from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn import metrics, model_selection
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from classmark.assignment.assignment import Course
from classmark.assignment.solutions import Solutions

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def ours():
    solutions = Solutions(Course.open(ROOT).assignment("test_bench"))
    with solutions.importable():
        from provided import PRINTED
    yield SimpleNamespace(**solutions.reference, PRINTED=PRINTED)
    solutions.close()


def load(name):
    table = pd.read_csv(ROOT / "data" / f"{name}.csv").to_numpy()
    return table[:, :-1], table[:, -1].astype(int)


def test_cross_validation_matches_a_pipeline(ours):
    X, y = load("cleveland")
    folds = ours.assign_folds(len(y), 5, 1, np.random.default_rng(0))
    scoring = {
        "auc": "roc_auc",
        "acc": "accuracy",
        "tpr": "recall",
        "ppv": "precision",
        "tnr": metrics.make_scorer(metrics.recall_score, pos_label=0),
        "npv": metrics.make_scorer(metrics.precision_score, pos_label=0),
    }
    pipeline = make_pipeline(StandardScaler(), KNeighborsClassifier(23))
    split = model_selection.PredefinedSplit(folds[0])
    want = model_selection.cross_validate(pipeline, X, y, cv=split, scoring=scoring)
    got = ours.cross_validate(X, y, folds, "knn", 23)
    for name in scoring:
        np.testing.assert_allclose(got[name], want[f"test_{name}"])
    np.testing.assert_allclose(got["fnr"], 1 - want["test_tpr"])
    np.testing.assert_allclose(got["fpr"], 1 - want["test_tnr"])


@pytest.mark.parametrize("name", ["cleveland", "wisconsin"])
def test_the_answers_about_the_paper_fit_its_tables(ours, name):
    X, y = load(name)
    if name == "cleveland" and ours.cleveland_positive == "healthy":
        y = 1 - y
    folds = ours.assign_folds(len(y), 5, 10, np.random.default_rng(0))
    means = ours.cross_validate(X, y, folds, "lda", 1).mean()
    for heading, held in ours.printed_columns.items():
        printed = ours.PRINTED[name].loc["lda", heading]
        assert abs(printed - means[held]) < 0.01 < abs(printed - means[heading])


@pytest.fixture
def results():
    values = np.random.default_rng(0).normal(size=(24, 2)) + np.arange(24)[:, None] / 12
    return pd.DataFrame(values, columns=["auc", "acc"]).assign(model=np.repeat(list("cab"), 8))


def test_manova_matches_the_determinants(ours, results):
    values = results[["auc", "acc"]]
    within = values - values.groupby(results["model"]).transform("mean")
    wilks = np.linalg.det(within.cov()) / np.linalg.det(values.cov())
    # With two metrics, this function of lambda is exactly F-distributed.
    p = stats.f.sf((wilks**-0.5 - 1) * 20 / 2, 4, 40)
    assert ours.manova(results, ["auc", "acc"]) == pytest.approx((wilks, p))


def test_tukey_matches_scipy(ours, results):
    p = stats.tukey_hsd(*(values for _, values in results.groupby("model")["acc"])).pvalue
    want = {("a", "b"): p[0, 1], ("a", "c"): p[0, 2], ("b", "c"): p[1, 2]}
    assert ours.tukey(results, "acc") == pytest.approx(want)
