"""The checks that students can run: examples small enough to work on paper."""

import numpy as np
import pytest

# The lesson's worked example, with its rows mixed.
POINTS = np.array([[4.0, 6.0], [0.0, 0.0], [1.0, 3.0], [8.0, 8.0], [5.0, 3.0]])
LABELS = np.array([1, 0, 0, 1, 0])
LOWS, HIGHS = np.array([[0.0, 0.0], [4.0, 6.0]]), np.array([[5.0, 3.0], [8.0, 8.0]])
WEIGHTS = np.array([0.8, 0.2])


@pytest.mark.question("min_max_normalize", points=0.5)
def test_columns(student, expect):
    """Each column runs from 0 to 1."""
    X = np.array([[2.0, 30.0], [4.0, 10.0], [10.0, 20.0]])
    expect(student.min_max_normalize(X), [[0.0, 1.0], [0.25, 0.0], [1.0, 0.5]])


@pytest.mark.question("min_max_normalize", points=0.25)
def test_constant(student, expect):
    """A constant column becomes zeros."""
    expect(student.min_max_normalize(np.array([[7.0, 1.0], [7.0, 3.0]])), [[0.0, 0.0], [0.0, 1.0]])


@pytest.mark.question("class_intervals", points=0.75)
def test_worked_intervals(student, expect):
    """The intervals are those of the worked example, smallest label first."""
    expect(student.class_intervals(POINTS, LABELS), (LOWS, HIGHS))


@pytest.mark.question("membership_table", points=0.5)
def test_worked_table(student, expect):
    """The soft set of (4, 2) is that of the worked example."""
    expect(student.membership_table(np.array([4.0, 2.0]), LOWS, HIGHS), [[1, 1], [1, 0]])


@pytest.mark.question("pearson", points=0.75)
def test_worked_correlation(student, expect):
    """The worked example gives 0.5, and a falling line gives -1."""
    x = np.array([1.0, 2.0, 3.0])
    expect(student.pearson(x, np.array([2.0, 6.0, 4.0])), 0.5)
    expect(student.pearson(x, np.array([9.0, 7.0, 5.0])), -1.0)


@pytest.mark.question("class_centres", points=0.75)
def test_worked_centres(student, expect):
    """Both kinds of centre are those of the worked example."""
    expect(student.class_centres(POINTS, LABELS), [[2.5, 1.5], [6.0, 7.0]])
    expect(student.class_centres(POINTS, LABELS, method="mean"), [[2.0, 2.0], [6.0, 7.0]])


@pytest.mark.question("soft_set_predict", points=1)
def test_worked_example(student, expect):
    """The class with the nearest score wins, and the answer is its label."""
    queries = np.array([[4.0, 2.0], [7.0, 5.0], [3.0, 12.0]])
    expect(student.soft_set_predict(POINTS, LABELS, queries, WEIGHTS), [0, 1, 1])
    expect(student.soft_set_predict(POINTS, np.array([9, 4, 4, 9, 4]), queries, WEIGHTS), [4, 9, 9])


@pytest.mark.question("soft_set_predict", points=0.5)
def test_method_matters(student, expect):
    """The class of (5, 1) depends on the kind of centre."""
    query = np.array([[5.0, 1.0]])
    expect(student.soft_set_predict(POINTS, LABELS, query, WEIGHTS, method="midrange"), [0])
    expect(student.soft_set_predict(POINTS, LABELS, query, WEIGHTS, method="mean"), [1])
