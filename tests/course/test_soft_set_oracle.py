"""The soft-set reference against scikit-learn, scipy, pandas and an example worked on paper."""

import runpy
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import pearsonr
from sklearn.datasets import load_iris
from sklearn.neighbors import NearestCentroid
from sklearn.preprocessing import minmax_scale

ROOT = Path(__file__).parents[2]
ours = SimpleNamespace(**runpy.run_path(ROOT / "solutions/soft_set/reference.py"))
X, y = load_iris(return_X_y=True)


def test_normalizing_and_correlation():
    padded = np.column_stack([X, np.full(len(X), 3.0)])
    assert_allclose(ours.min_max_normalize(padded), minmax_scale(padded), atol=1e-12)
    for column in X.T:
        assert_allclose(ours.pearson(column, y), pearsonr(column, y).statistic)


def test_intervals_and_centres():
    groups = pd.DataFrame(X).groupby(5 - 3 * y)
    assert_allclose(ours.class_intervals(X, 5 - 3 * y), [groups.min(), groups.max()])
    assert_allclose(ours.class_centres(X, 5 - 3 * y, "mean"), groups.mean())


def test_means_give_the_nearest_centroid_on_the_line():
    weights = np.array([0.1, 0, 0.5, 0.4])
    line = (X @ weights)[:, None]
    want = NearestCentroid().fit(line[::2], y[::2]).predict(line[1::2])
    assert_array_equal(ours.soft_set_predict(X[::2], y[::2], X[1::2], weights, "mean"), want)


def test_worked_on_paper():
    # Class 7 spans [0, 4] x [0, 2], and class 3 [4, 8] x [6, 10]. With equal weights their
    # midranges score 1.5 and 7, so the cut is at 4.25, and a tie there goes to 3.
    points, labels = np.array([[0, 0], [1, 2], [4, 2], [4, 6], [8, 10]]), np.array([7, 7, 7, 3, 3])
    table = ours.membership_table(np.array([4, 2]), *ours.class_intervals(points, labels))
    assert_array_equal(table, [[1, 0], [1, 1]])
    assert_array_equal(ours.class_centres(points, labels), [[6, 8], [2, 1]])
    queries = np.array([[4, 4], [4, 4.5], [9, 0], [-20, 20]])
    got = ours.soft_set_predict(points, labels, queries, np.array([0.5, 0.5]))
    assert_array_equal(got, [7, 3, 3, 7])
