"""The banknote project's reference against scikit-learn and pandas."""

import io
import os
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics, model_selection
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import Perceptron
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from classmark.assignment.assignment import Course
from classmark.assignment.solutions import Solutions

pytestmark = pytest.mark.skipif(
    not os.environ.get("CLASSMARK_DATA"), reason="CLASSMARK_DATA does not name the banknote data"
)


@pytest.fixture(scope="module")
def ours():
    assignment = Course.open(Path(__file__).parents[2]).assignment("banknote_project")
    solutions = Solutions(assignment)
    notes = pd.read_csv(io.BytesIO(assignment.handouts["data/banknote.csv"]))
    yield SimpleNamespace(**solutions.reference, notes=notes)
    solutions.close()


@pytest.fixture
def dealt(ours):
    X, y = ours.to_arrays(ours.notes, "class", 1)
    return X, y, ours.stratified_folds(y, 5, np.random.default_rng(0))


def test_folds_share_out_both_classes(dealt):
    X, y, folds = dealt
    assert X.shape == (1372, 4)
    assert sorted(np.bincount(folds[y == 0])) == [152, 152, 152, 153, 153]
    assert list(np.bincount(folds[y == 1])) == [122] * 5


@pytest.mark.parametrize(
    ("model", "classifier"),
    [
        ("knn", KNeighborsClassifier(4)),
        ("lda", LinearDiscriminantAnalysis()),
        ("perceptron", Perceptron(random_state=0)),
    ],
)
def test_table_matches_a_pipeline(ours, dealt, model, classifier):
    X, y, folds = dealt
    scoring = {
        "auc": "roc_auc",
        "acc": "accuracy",
        "tpr": "recall",
        "ppv": "precision",
        "tnr": metrics.make_scorer(metrics.recall_score, pos_label=0),
        "npv": metrics.make_scorer(metrics.precision_score, pos_label=0),
    }
    pipeline = make_pipeline(StandardScaler(), classifier)
    split = model_selection.PredefinedSplit(folds)
    scores = model_selection.cross_validate(pipeline, X, y, cv=split, scoring=scoring)
    want = {name: scores[f"test_{name}"].mean() for name in scoring}
    want |= {"fnr": 1 - want["tpr"], "fpr": 1 - want["tnr"]}
    got = ours.results_table(X, y, folds[None], [model], 4)
    assert got.loc[model].to_dict() == pytest.approx(want)


def test_copies_are_the_rows_at_distance_zero(ours, dealt):
    X, _, folds = dealt
    distances = metrics.pairwise_distances(X, metric="manhattan")
    want = ((distances == 0) & (folds[:, None] != folds)).any(axis=1)
    assert want.any()
    np.testing.assert_array_equal(ours.seen_in_training(X, folds), want)


def test_disagreements_are_the_cells_that_are_not_close(ours):
    first, second = (pd.DataFrame(t) for t in np.random.default_rng(0).random((2, 3, 8)))
    want = np.argwhere(~np.isclose(first, second, rtol=0, atol=0.3))
    np.testing.assert_array_equal(ours.disagreements(first, second, 0.3), want)
