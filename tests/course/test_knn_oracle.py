"""The KNN reference against scikit-learn and scipy."""

import runpy
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from scipy.stats import mode, rankdata
from sklearn.metrics.pairwise import additive_chi2_kernel
from sklearn.model_selection import GridSearchCV, PredefinedSplit
from sklearn.neighbors import KNeighborsClassifier, NearestNeighbors

from classmark.assignment.assignment import Course
from classmark.assignment.checks import Checks
from classmark.assignment.hints import Hints

ROOT = Path(__file__).parents[2]
knn = SimpleNamespace(**runpy.run_path(str(ROOT / "solutions/knn/reference.py")))


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture(scope="module")
def wisconsin():
    table = np.loadtxt(ROOT / "data/wisconsin.csv", delimiter=",", skiprows=1)
    X = table[:, :-1]
    return (X - X.mean(axis=0)) / X.std(axis=0), table[:, -1].astype(int)


@pytest.mark.parametrize("p", [1, 1.5, 2, 7])
def test_minkowski(rng, p):
    A, B = rng.normal(size=(7, 4)), rng.normal(size=(9, 4))
    assert knn.minkowski_distances(A, B, p) == pytest.approx(cdist(A, B, "minkowski", p=p))


@pytest.mark.parametrize("metric", ["cosine", "correlation"])
def test_angles(rng, metric):
    A, B = rng.normal(size=(7, 4)), rng.normal(size=(9, 4))
    assert getattr(knn, f"{metric}_distances")(A, B) == pytest.approx(cdist(A, B, metric))


def test_chi_squared(rng):
    A, B = rng.integers(0, 3, (7, 4)) / 2, rng.integers(0, 3, (9, 4)) / 2
    assert knn.chi_squared_distances(A, B) == pytest.approx(-additive_chi2_kernel(A, B))


def test_neighbors(rng):
    A, B = rng.normal(size=(7, 4)), rng.normal(size=(30, 4))
    want = NearestNeighbors(n_neighbors=6).fit(B).kneighbors(A, return_distance=False)
    assert np.array_equal(knn.nearest_neighbors(cdist(A, B), 6), want)


def test_tied_neighbors_come_in_ordinal_rank(rng):
    distances = rng.integers(0, 3, (5, 40))
    ranks = rankdata(distances, method="ordinal", axis=1)
    found = np.take_along_axis(ranks, knn.nearest_neighbors(distances, 25), axis=1)
    assert (found == np.arange(1, 26)).all()


def test_vote(rng):
    for labels in rng.integers(-3, 3, (50, 6)):
        assert knn.majority_vote(labels) == mode(labels).mode


@pytest.mark.parametrize(("k", "p"), [(1, 2), (4, 1), (5, 2), (23, 3)])
def test_predictions(wisconsin, k, p):
    X, y = wisconsin
    want = KNeighborsClassifier(k, p=p).fit(X[:450], y[:450]).predict(X[450:])
    assert np.array_equal(knn.knn_predict(X[:450], y[:450], X[450:], k, p), want)


def test_choice_of_k(wisconsin):
    X, y = wisconsin
    ks = [15, 1, 8, 3, 60]
    split = PredefinedSplit(np.where(np.arange(len(y)) < 450, -1, 0))
    search = GridSearchCV(KNeighborsClassifier(), {"n_neighbors": sorted(ks)}, cv=split).fit(X, y)
    assert (
        knn.choose_k(X[:450], y[:450], X[450:], y[450:], ks) == search.best_params_["n_neighbors"]
    )


def test_any_wrong_order_of_ties_gets_the_hint(rng):
    def shuffled_ties(distances, k):
        return np.argsort(distances + rng.random(distances.shape) / 1000)[:, :k]

    with closing(Checks(Course.open(ROOT).assignment("knn"))) as checks:
        verdicts = checks.run_local("nearest_neighbors", {"nearest_neighbors": shuffled_ties})
        assert Hints(checks).match("nearest_neighbors", verdicts).name == "unstable_sort"
