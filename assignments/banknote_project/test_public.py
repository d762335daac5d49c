"""The checks that students can run: examples small enough to work on paper."""

import numpy as np
import pandas as pd
import pytest


@pytest.mark.question("to_arrays", points=0.5)
def test_small_table(student, expect):
    """The text column and the incomplete row are left out."""
    table = pd.DataFrame(
        {
            "bank": ["north", "south", "east"],
            "width": [7.0, np.nan, 8.0],
            "verdict": ["forged", "forged", "genuine"],
            "height": [3.0, 5.0, 4.0],
        }
    )
    expect(student.to_arrays(table, "verdict", "forged"), ([[7.0, 3.0], [8.0, 4.0]], [1, 0]))


@pytest.mark.question("stratified_folds", points=0.5)
def test_rare_class(student, expect, rng):
    """Of three ones and nine zeros, folds 0, 1 and 2 each get a one and three zeros."""
    y = np.array([0, 1, 0, 0, 1, 0, 0, 1, 0, 0, 0, 0])
    folds = expect.array(student.stratified_folds(y, 3, rng), (12,))
    for fold in range(3):
        labels = sorted(y[folds == fold].tolist())
        expect.that(labels == [0, 0, 0, 1], f"Fold {fold} holds the labels {labels}.")


@pytest.mark.question("results_table", points=1.5)
def test_worked_example(student, expect):
    """The worked example comes out as it did on paper."""
    X, y = np.array([[0.0], [6.0], [10.0], [1.0], [9.0]]), np.array([0, 0, 1, 0, 1])
    want = pd.DataFrame(
        [[0.875, 5 / 6, 1, 0, 0.25, 0.75, 0.75, 1]],
        index=["knn"],
        columns=["auc", "acc", "tpr", "fnr", "fpr", "tnr", "ppv", "npv"],
    )
    expect(student.results_table(X, y, np.array([[0, 0, 0, 1, 1]]), ["knn"], 1), want)


@pytest.mark.question("disagreements", points=0.5)
def test_one_cell(student, expect):
    """Only the cell that is far off is reported."""
    ours = pd.DataFrame({"auc": [0.91, 0.80], "acc": [0.85, 0.70]}, index=["knn", "lda"])
    printed = pd.DataFrame({"auc": [0.90, 0.80], "acc": [0.75, 0.71]}, index=["knn", "lda"])
    expect(student.disagreements(ours, printed, 0.05), [("knn", "acc")])


@pytest.mark.question("seen_in_training", points=0.5)
def test_copies(student, expect):
    """Copies count only if they lie in different folds."""
    X = np.array([[1.0, 2.0], [3.0, 4.0], [1.0, 2.0], [3.0, 4.0], [5.0, 6.0]])
    got = student.seen_in_training(X, np.array([0, 1, 1, 1, 0]))
    expect(got, [True, False, True, False, False])
