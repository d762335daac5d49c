"""The naive Bayes reference against scikit-learn and scipy."""

import runpy
from pathlib import Path
from types import SimpleNamespace

import numpy as np
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats
from sklearn.datasets import load_iris
from sklearn.naive_bayes import GaussianNB

ROOT = Path(__file__).parents[2]
ours = SimpleNamespace(**runpy.run_path(ROOT / "solutions/naive_bayes/reference.py"))
flowers, species = load_iris(return_X_y=True)
X, y = flowers[20:135], 5 - 3 * species[20:135]  # unequal classes, with labels out of order
QUERIES = np.random.default_rng(0).normal(flowers.repeat(4, axis=0), 0.3)
MODEL = GaussianNB(var_smoothing=0).fit(X, y)


def triangle(mean, std):
    return stats.triang(0.5, mean - np.sqrt(6) * std, np.sqrt(24) * std)


def test_densities():
    x, mean, std = np.linspace(-9, 9, 91)[:, None], np.array([-1, 2.5]), np.array([0.3, 2])
    assert_allclose(ours.normal_density(x, mean, std), stats.norm.pdf(x, mean, std))
    assert_allclose(triangle(mean, std).std(), std)
    assert_allclose(ours.triangular_density(x, mean, std), triangle(mean, std).pdf(x))


def test_normal_model():
    priors, means, stds = ours.bayes_fit(X, y)
    assert_allclose(priors, MODEL.class_prior_)
    assert_allclose([means, stds**2], [MODEL.theta_, MODEL.var_])
    assert_array_equal(ours.bayes_predict(X, y, QUERIES), MODEL.predict(QUERIES))


def test_triangles_and_their_fallback():
    heights = triangle(MODEL.theta_, np.sqrt(MODEL.var_)).pdf(QUERIES[:, None])
    scores = MODEL.class_prior_ * heights.prod(axis=2)
    covered = scores.max(axis=1) > 0
    assert 0 < covered.mean() < 1
    got = ours.bayes_predict(X, y, QUERIES, "triangular")
    assert_array_equal(got[covered], MODEL.classes_[scores[covered].argmax(axis=1)])
    assert_array_equal(got[~covered], MODEL.predict(QUERIES[~covered]))
