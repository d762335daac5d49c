"""The evaluation reference against scikit-learn."""

import runpy
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from sklearn import metrics
from sklearn.model_selection import RepeatedKFold
from sklearn.preprocessing import StandardScaler

PATH = Path(__file__).parents[2] / "solutions/evaluation/reference.py"
ours = SimpleNamespace(**runpy.run_path(str(PATH)))


def test_counts_take_one_class_against_the_rest():
    y_true, y_pred = np.random.default_rng(0).integers(3, size=(2, 80))
    for label, table in enumerate(metrics.multilabel_confusion_matrix(y_true, y_pred)):
        (tn, fp), (fn, tp) = table
        assert ours.confusion_counts(y_true, y_pred, label) == (tp, fp, fn, tn)


@pytest.mark.parametrize("counts", [(7, 2, 5, 11), (0, 0, 4, 6), (0, 0, 0, 3), (2, 0, 3, 0)])
def test_metrics_and_their_undefined_cases(counts):
    labels = np.repeat([1, 0, 1, 0], counts), np.repeat([1, 1, 0, 0], counts)
    (npv, ppv), (tnr, tpr), (_, f1), _ = metrics.precision_recall_fscore_support(
        *labels, labels=[0, 1], zero_division=np.nan
    )
    want = dict(acc=metrics.accuracy_score(*labels), error=metrics.zero_one_loss(*labels))
    want |= dict(tpr=tpr, fnr=1 - tpr, fpr=1 - tnr, tnr=tnr, ppv=ppv, npv=npv, f1=f1)
    assert ours.binary_metrics(*counts) == pytest.approx(want, nan_ok=True)


@pytest.mark.parametrize("levels", [1, 4, 10**6])
def test_area_with_and_without_ties(levels):
    y, scores = np.random.default_rng(1).integers([2, levels], size=(90, 2)).T
    assert ours.roc_auc(y, scores) == pytest.approx(metrics.roc_auc_score(y, scores))


def test_scaling_with_a_constant_column_that_rounds():
    X_train, X_test = np.random.default_rng(2).normal(5, 3, (2, 30, 4))
    X_train[:, 1] = 0.1
    scaler = StandardScaler().fit(X_train)
    want = scaler.transform(X_train), scaler.transform(X_test)
    np.testing.assert_allclose(ours.standardize(X_train, X_test), want, atol=1e-12)


def test_folds_are_scikit_learns_given_the_same_shuffles():
    want = RepeatedKFold(n_splits=5, n_repeats=3, random_state=7).split(np.zeros(23))
    got = ours.repeated_kfold(23, 5, 3, np.random.RandomState(7))
    assert [list(map(sorted, pair)) for pair in got] == [list(map(sorted, pair)) for pair in want]
