"""The LDA reference against scikit-learn and scipy."""

import runpy
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from scipy.stats import f_oneway, multivariate_normal
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

ROOT = Path(__file__).parents[2]
lda = SimpleNamespace(**runpy.run_path(str(ROOT / "solutions/lda/reference.py")))


def table(name):
    rows = np.loadtxt(ROOT / "data" / name, delimiter=",", skiprows=1)
    return rows[:, :-1], rows[:, -1].astype(int)


def test_scatter_splits_the_total_as_scikit_learn_does():
    X, y = (part[20:] for part in table("iris.csv"))
    S_B, S_W = lda.scatter_matrices(X, y)
    model = LinearDiscriminantAnalysis(solver="eigen").fit(X, y)
    np.testing.assert_allclose(S_W / len(y), model.covariance_)
    np.testing.assert_allclose((S_B + S_W) / len(y), np.cov(X.T, bias=True))


def test_criterion_is_the_f_statistic_without_its_degrees_of_freedom():
    X, y = table("iris.csv")
    w = np.array([1, -2, 0.5, 3])
    statistic = f_oneway(*(X[y == label] @ w for label in range(3))).statistic
    J = lda.fisher_criterion(w, *lda.scatter_matrices(X, y))
    assert pytest.approx(statistic * 2 / 147) == J


def test_directions_are_parallel_to_scikit_learns():
    X, y = (part[20:] for part in table("iris.csv"))
    ratios = lda.lda_directions(X, y, 2) / LinearDiscriminantAnalysis().fit(X, y).scalings_
    np.testing.assert_allclose(ratios / ratios[0], 1)


@pytest.mark.parametrize("name", ["cleveland.csv", "wisconsin.csv"])
def test_scores_are_the_log_odds_of_two_normal_classes(name):
    X, y = table(name)
    X = X / X.std(axis=0)
    model = LinearDiscriminantAnalysis(solver="lsqr").fit(X, y)
    pooled = model.covariance_ * len(y) / (len(y) - 2)
    logs = [multivariate_normal(mean, pooled).logpdf(X) for mean in model.means_]
    odds = logs[1] - logs[0] + np.log(model.priors_[1] / model.priors_[0])
    w, b = lda.lda_fit(X, y)
    np.testing.assert_allclose(X @ w + b, odds, atol=1e-6)
    predicted = lda.lda_predict(X, model.coef_[0], model.intercept_[0])
    np.testing.assert_array_equal(predicted, model.predict(X))
