"""The checks that students can run: examples small enough to work on paper."""

import numpy as np
import pytest

# The lesson's worked example, with its rows mixed.
POINTS = np.array([[4.0, 3.0], [1.0, 1.0], [1.0, 3.0], [8.0, 5.0], [3.0, 1.0], [3.0, 3.0]])
LABELS = np.array([1, 0, 0, 1, 0, 0])


@pytest.mark.question("normal_density", points=0.5)
def test_standard_bell(student, expect):
    """With mean 0 and deviation 1, the heights are those in the lesson."""
    got = student.normal_density(np.array([0.0, 1.0, -2.0]), 0.0, 1.0)
    expect(got, [0.3989, 0.2420, 0.0540], atol=1e-4)


@pytest.mark.question("normal_density", points=0.25)
def test_wider_bell(student, expect):
    """A bell that is twice as wide is half as high."""
    expect(student.normal_density(4.0, 6.0, 2.0), 0.1210, atol=1e-4)


@pytest.mark.question("triangular_density", points=0.5)
def test_standard_triangle(student, expect):
    """With mean 0 and deviation 1, the heights are those in the lesson, and 0 far out."""
    got = student.triangular_density(np.array([0.0, 1.0, -2.0, 3.0]), 0.0, 1.0)
    expect(got, [0.4082, 0.2416, 0.0749, 0.0], atol=1e-4)


@pytest.mark.question("triangular_density", points=0.5)
def test_two_triangles(student, expect):
    """One value can be tried under several means and deviations at once."""
    got = student.triangular_density(4.0, np.array([2.0, 6.0]), np.array([1.0, 2.0]))
    expect(got, [0.0749, 0.1208], atol=1e-4)


@pytest.mark.question("bayes_fit", points=1.25)
def test_worked_fit(student, expect):
    """The model is that of the worked example, smallest label first."""
    means, stds = [[2.0, 2.0], [6.0, 4.0]], [[1.0, 1.0], [2.0, 1.0]]
    expect(student.bayes_fit(POINTS, LABELS), ([4 / 6, 2 / 6], means, stds))


@pytest.mark.question("bayes_predict", points=1)
def test_worked_example(student, expect):
    """With the normal density, the highest score wins, and the answer is its label."""
    queries = np.array([[4.0, 3.0], [2.0, 2.0], [3.8, 3.0]])
    expect(student.bayes_predict(POINTS, LABELS, queries), [1, 0, 0])
    expect(student.bayes_predict(POINTS, np.array([9, 4, 4, 9, 4, 4]), queries), [9, 4, 4])


@pytest.mark.question("bayes_predict", points=1)
def test_worked_triangles(student, expect):
    """The triangles give (4, 3) to class 0, and leave (12, 4) to the normal density."""
    queries = np.array([[4.0, 3.0], [12.0, 4.0]])
    expect(student.bayes_predict(POINTS, LABELS, queries, density="triangular"), [0, 1])
