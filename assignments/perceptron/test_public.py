"""The checks that students can run: examples small enough to work on paper."""

import numpy as np
import pytest

# The lesson's worked example.
POINTS, LABELS = np.array([[2.0, 1.0], [1.0, 3.0], [-1.0, -1.0]]), np.array([1, 0, 0])
TRAINED = np.array([-1.0, 2.0, -1.0])


@pytest.mark.question("perceptron_predict", points=0.75)
def test_signs(student, expect):
    """Sums of 2, -2, 0 and -1 give the labels 1, 0, 1 and 0."""
    X = np.array([[2.0, 1.0], [1.0, 3.0], [1.0, 1.0], [0.0, 0.0]])
    expect(student.perceptron_predict(X, TRAINED), [1, 0, 1, 0])


@pytest.mark.question("perceptron_update", points=0.75)
def test_mistakes(student, expect):
    """A missed 1 is added to the weights, and a false 1 is subtracted."""
    expect(student.perceptron_update(np.array([-2.0, 0.0, -2.0]), POINTS[0], 1), TRAINED)
    expect(student.perceptron_update(np.array([-1.0, -1.0, -3.0]), POINTS[2], 0), [-2.0, 0.0, -2.0])


@pytest.mark.question("perceptron_update", points=0.25)
def test_no_mistake(student, expect):
    """A right prediction leaves the weights as they are."""
    expect(student.perceptron_update(TRAINED, POINTS[0], 1), TRAINED)


@pytest.mark.question("perceptron_fit", points=0.75)
def test_one_epoch(student, expect):
    """One epoch of the worked example ends at (-2, 0, -2)."""
    expect(student.perceptron_fit(POINTS, LABELS, np.zeros(3), 1), [-2.0, 0.0, -2.0])


@pytest.mark.question("perceptron_fit", points=0.75)
def test_to_the_end(student, expect):
    """With epochs to spare, the worked example ends at (-1, 2, -1)."""
    expect(student.perceptron_fit(POINTS, LABELS, np.zeros(3), 10), TRAINED)


@pytest.mark.question("perceptron_probability", points=0.5)
def test_sigmoid(student, expect):
    """Sums of 0, 2 and -2 give 0.5, 0.881 and 0.119."""
    X = np.array([[1.0, 1.0], [2.0, 1.0], [1.0, 3.0]])
    expect(student.perceptron_probability(X, TRAINED), [0.5, 0.8808, 0.1192], atol=1e-4)


@pytest.mark.question("perceptron_probability", points=0.25)
def test_huge_sums(student, expect):
    """Sums of 5000 and -5000 give 1 and 0."""
    X, w = np.array([[5000.0], [-5000.0]]), np.array([0.0, 1.0])
    expect(student.perceptron_probability(X, w), [1.0, 0.0], atol=1e-4)
