"""The checks that students can run: examples small enough to work on paper."""

import numpy as np
import pytest


@pytest.mark.question("random_split", points=0.75)
def test_seventy_thirty(student, expect):
    """Ten rows are shuffled into seven for training and three for testing."""
    got = student.random_split(10, 0.3, np.random.default_rng(0))
    expect.that(isinstance(got, tuple | list) and len(got) == 2, "expected a pair, (train, test)")
    rows = np.r_[expect.array(got[0], (7,)), expect.array(got[1], (3,))]
    expect(np.sort(rows), np.arange(10), what="all rows, sorted")


@pytest.mark.question("split_accuracies", points=1.5)
def test_two_splits(student, expect):
    """There is a row for each split and a column for each name, and features are normalized."""
    # Sepal width is in far larger units. Unless it is normalized, it misleads KNN about row 4.
    X = np.array([[0, 0, 0, 0], [1, 900, 1, 1], [9, 100, 9, 9], [10, 1000, 10, 10], [2, 110, 2, 2]])
    y = np.array([0, 0, 1, 1, 0])
    splits = [(np.array([0, 1, 2, 3]), np.array([4])), (np.array([0, 1, 3, 4]), np.array([2]))]
    names = ["knn euclidean 1", "knn euclidean 3", "knn manhattan 1"]
    got = student.split_accuracies(X.astype(float), y, splits, names)
    expect(got, [[1.0, 1.0, 1.0], [1.0, 0.0, 1.0]])


@pytest.mark.question("class_table", points=1)
def test_worked_counts(student, expect):
    """Class 1 has the lesson's counts: 13 found, 2 missed, and no false alarm among 30 others."""
    y_true, y_pred = np.repeat([1, 2], [15, 30]), np.repeat([1, 2], [13, 32])
    want = [[43 / 45, 13 / 15, 1.0, 26 / 28, 1.0], [43 / 45, 1.0, 30 / 32, 60 / 62, 13 / 15]]
    expect(student.class_table(y_true, y_pred), want)


@pytest.mark.question("win_shares", points=0.5)
def test_worked_wins(student, expect):
    """The shares are those of the worked example."""
    expect(student.win_shares(np.array([[0.9, 0.8, 0.7], [0.8, 0.8, 0.6]])), [0.75, 0.25, 0.0])


@pytest.mark.question("paired_gap", points=0.75)
def test_worked_gap(student, expect):
    """The gap and its error are those of the worked example."""
    expect(student.paired_gap(np.array([0.9, 1.0]), np.array([0.9, 0.8]), 70, 35), (0.1, 0.1))
