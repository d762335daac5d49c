"""The checks that students can run: examples small enough to work on paper."""

import numpy as np
import pytest

# The lesson's worked example.
POINTS = np.array([[0.0, 0.0], [1.0, 2.0], [2.0, 1.0], [3.0, 0.0], [4.0, 2.0], [5.0, 1.0]])
LABELS = np.array([0, 0, 0, 1, 1, 1])
BETWEEN, WITHIN = np.array([[13.5, 0.0], [0.0, 0.0]]), np.array([[4.0, 2.0], [2.0, 4.0]])
# One feature and unequal classes: the means are 1 and 7, and the mean of all rows is 5.
LINE, SIDES = np.array([[0.0], [2.0], [6.0], [6.0], [8.0], [8.0]]), np.array([0, 0, 1, 1, 1, 1])


@pytest.mark.question("scatter_matrices", points=0.5)
def test_worked_scatter(student, expect):
    """The worked example has the scatter matrices found on paper."""
    expect(student.scatter_matrices(POINTS, LABELS), (BETWEEN, WITHIN))


@pytest.mark.question("scatter_matrices", points=0.5)
def test_unequal_classes(student, expect):
    """A class counts by its size, around the mean of all rows."""
    expect(student.scatter_matrices(LINE, SIDES), ([[48.0]], [[6.0]]))


@pytest.mark.question("fisher_criterion", points=0.5)
def test_worked_criterion(student, expect):
    """The worked example's two directions score as they did on paper."""
    expect(student.fisher_criterion(np.array([2.0, -1.0]), BETWEEN, WITHIN), 4.5)
    expect(student.fisher_criterion(np.array([1.0, 0.0]), BETWEEN, WITHIN), 3.375)


@pytest.mark.question("lda_directions", points=0.5)
def test_worked_direction(student, expect):
    """The worked example's best direction is (2, -1), as a column."""
    expect(student.lda_directions(POINTS, LABELS, 1), [[2.0], [-1.0]], up_to="scale", atol=1e-4)


@pytest.mark.question("lda_directions", points=0.5)
def test_features_swapped(student, expect):
    """With the two features swapped, the best direction is (-1, 2)."""
    got = student.lda_directions(POINTS[:, [1, 0]], LABELS, 1)
    expect(got, [[-1.0], [2.0]], up_to="scale", atol=1e-4)


def expect_rule(expect, got, want):
    expect.that(isinstance(got, tuple | list) and len(got) == 2, "expected a pair (w, b)")
    rule = np.append(expect.array(got[0], (len(want) - 1,)), expect.array(got[1], ()))
    expect(rule, want, up_to="positive scale", atol=1e-4, what="w, followed by b")


@pytest.mark.question("lda_fit", points=0.75)
def test_worked_rule(student, expect):
    """The worked example gives w = (4, -2) and b = -8."""
    expect_rule(expect, student.lda_fit(POINTS, LABELS), [4.0, -2.0, -8.0])


@pytest.mark.question("lda_fit", points=0.75)
def test_priors(student, expect):
    """When class 1 is twice as common, b rises by log 2."""
    expect_rule(expect, student.lda_fit(LINE, SIDES), [4.0, -16 + np.log(2)])


@pytest.mark.question("lda_predict", points=0.5)
def test_sides(student, expect):
    """Scores of -2, 4 and 0 give the labels 0, 1 and 0."""
    X = np.array([[2.0, 1.0], [3.0, 0.0], [2.0, 0.0]])
    expect(student.lda_predict(X, np.array([4.0, -2.0]), -8.0), [0, 1, 0])
