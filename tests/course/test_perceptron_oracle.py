"""The perceptron reference against scikit-learn, scipy and an example worked on paper."""

import runpy
from pathlib import Path

import numpy as np
import pytest
from scipy.special import expit
from sklearn.linear_model import Perceptron
from sklearn.preprocessing import scale

ROOT = Path(__file__).parents[2]
REFERENCE = runpy.run_path(str(ROOT / "solutions/perceptron/reference.py"))


@pytest.mark.parametrize("name", ["cleveland.csv", "wisconsin.csv"])
def test_training_follows_scikit_learn(name):
    rng = np.random.default_rng(0)
    rows = rng.permutation(np.loadtxt(ROOT / "data" / name, delimiter=",", skiprows=1))
    X, y = scale(rows[:, :-1]), rows[:, -1].astype(int)
    # A random start avoids sums of 0, which scikit-learn counts as mistakes for both labels.
    w0 = rng.normal(size=X.shape[1] + 1)
    model = Perceptron(shuffle=False, max_iter=7, tol=None)
    model.fit(X, y, coef_init=w0[1:].copy(), intercept_init=w0[:1].copy())
    w = REFERENCE["perceptron_fit"](X, y, w0, 7)
    np.testing.assert_allclose(w, np.append(model.intercept_, model.coef_))
    np.testing.assert_array_equal(REFERENCE["perceptron_predict"](X, w), model.predict(X))


@pytest.mark.parametrize(("label", "want"), [(1, [-1, 2, -1]), (0, [-2, 1, -2])])
def test_a_sum_of_zero_predicts_one(label, want):
    assert REFERENCE["perceptron_update"](np.array([-1, 2, -1]), np.ones(2), label).tolist() == want


def test_probability_is_scipys_sigmoid_and_never_overflows():
    X = np.array([[-5000.0], [-30.0], [-0.5], [0.0], [2.0], [5000.0]])
    with np.errstate(over="raise"):
        got = REFERENCE["perceptron_probability"](X, np.array([1.0, 2.0]))
    np.testing.assert_allclose(got, expit(1 + 2 * X[:, 0]))
