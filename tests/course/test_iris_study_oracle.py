"""The Iris study's reference against scikit-learn and scipy, and its classifiers against ours."""

import runpy
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats
from sklearn import metrics
from sklearn.datasets import load_iris
from sklearn.model_selection import cross_val_score
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, minmax_scale

from classmark.assignment.assignment import Course
from classmark.assignment.solutions import Solutions

ROOT = Path(__file__).parents[2]
flowers, y = load_iris(return_X_y=True)
X = np.random.default_rng(0).normal(flowers, 0.2)  # no equal distances, and more errors


@pytest.fixture(scope="module")
def ours():
    solutions = Solutions(Course.find(ROOT).assignment("iris_study"))
    yield SimpleNamespace(**solutions.reference)
    solutions.close()


def test_accuracies_on_random_splits(ours):
    splits = [ours.random_split(150, 0.3, np.random.default_rng(seed)) for seed in range(5)]
    for train, test in splits:
        assert len(test) == 45
        assert sorted([*train, *test]) == list(range(150))
    models = [KNeighborsClassifier(4, p=1), GaussianNB()]
    want = [cross_val_score(make_pipeline(MinMaxScaler(), m), X, y, cv=splits) for m in models]
    assert_allclose(
        ours.split_accuracies(X, y, splits, ["knn manhattan 4", "bayes normal"]).T, want
    )


def test_provided_classifiers_equal_the_other_assignments(ours):
    knn, soft, bayes = (
        runpy.run_path(ROOT / "solutions" / name / "reference.py")
        for name in ["knn", "soft_set", "naive_bayes"]
    )
    task = minmax_scale(X)[::3], y[::3], minmax_scale(X)
    weights = np.array([0.1, 0, 0.5, 0.4])
    want = {f"soft {m}": soft["soft_set_predict"](*task, weights, m) for m in ["midrange", "mean"]}
    want |= {f"bayes {d}": bayes["bayes_predict"](*task, d) for d in ["normal", "triangular"]}
    for metric, p in [("manhattan", 1), ("euclidean", 2)]:
        want |= {f"knn {metric} {k}": knn["knn_predict"](*task, k, p) for k in range(1, 5)}
    for name, labels in want.items():
        assert_array_equal(ours.classify(name, *task), labels, err_msg=name)


def test_class_table(ours):
    guess = np.random.default_rng(1).integers(0, 2, len(y))  # class 2 is never predicted
    for label, row in enumerate(ours.class_table(y, guess)):
        pair = y == label, guess == label
        want = [
            metrics.accuracy_score(*pair),
            metrics.recall_score(*pair),
            metrics.precision_score(*pair, zero_division=np.nan),
            metrics.f1_score(*pair),
            metrics.recall_score(*pair, pos_label=False),
        ]
        assert_allclose(row, want)


def test_wins_worked_on_paper(ours):
    table = np.array([[0.9, 0.9, 0.9], [0.7, 0.8, 0.8], [1.0, 0.5, 0.9]])
    assert_allclose(ours.win_shares(table), [8 / 18, 5 / 18, 5 / 18])


def test_gap_is_scipys_standard_error_inflated(ours):
    a, b = np.random.default_rng(2).uniform(0.8, 1, (2, 14))
    error = stats.sem(a - b, ddof=0) * np.sqrt(7)  # 1 + 14 * 45 / 105
    assert_allclose(ours.paired_gap(a, b, 105, 45), [a.mean() - b.mean(), error])
