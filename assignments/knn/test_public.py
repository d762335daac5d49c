"""The checks that students can run: examples small enough to work on paper."""

import numpy as np
import pytest

# The lesson's worked example.
POINTS = np.array([[0.0, 0.0], [3.0, 0.0], [2.0, 2.0], [-4.0, 0.0], [0.0, 5.0]])
LABELS = np.array([0, 1, 1, 0, 0])


@pytest.mark.question("minkowski_distances", points=0.5)
def test_euclidean(student, expect):
    """Distances match the definition."""
    A, B = np.array([[0.0, 0.0]]), np.array([[3.0, 4.0]])
    expect(student.minkowski_distances(A, B, p=2), [[5.0]])


@pytest.mark.question("minkowski_distances", points=0.5)
def test_manhattan_table(student, expect):
    """With p = 1, there is a row for each row of A and a column for each row of B."""
    A, B = np.array([[0.0, 0.0], [1.0, 2.0]]), np.array([[3.0, 4.0], [1.0, 0.0], [-1.0, 2.0]])
    expect(student.minkowski_distances(A, B, p=1), [[7.0, 1.0, 3.0], [4.0, 2.0, 2.0]])


@pytest.mark.question("cosine_distances", points=0.5)
def test_angles(student, expect):
    """The same direction is at 0, a right angle at 1, and the opposite direction at 2."""
    A, B = np.array([[3.0, 4.0]]), np.array([[6.0, 8.0], [-4.0, 3.0], [-3.0, -4.0]])
    expect(student.cosine_distances(A, B), [[0.0, 1.0, 2.0]])


@pytest.mark.question("nearest_neighbors", points=0.25)
def test_nearest_first(student, expect):
    """The nearest comes first."""
    distances = np.array([[4.0, 1.0, 9.0, 2.0], [0.5, 7.0, 3.0, 6.0]])
    expect(student.nearest_neighbors(distances, 2), [[1, 3], [0, 2]])


@pytest.mark.question("nearest_neighbors", points=0.25)
def test_equal_distances(student, expect):
    """Equal distances stay in the order of their indices, in a longer row too."""
    distances = np.array([[2.0, 1.0] * 10])
    got = expect.array(student.nearest_neighbors(distances, 6), (1, 6))
    expect.that(got.tolist() == [[1, 3, 5, 7, 9, 11]], "expected [[1, 3, 5, 7, 9, 11]]")


@pytest.mark.question("majority_vote", points=0.25)
def test_clear_winner(student, expect):
    """The commonest label wins."""
    expect(student.majority_vote(np.array([5, 9, 1, 9, 9])), 9)


@pytest.mark.question("majority_vote", points=0.25)
def test_tie(student, expect):
    """A tied vote goes to the smallest label."""
    expect(student.majority_vote(np.array([7, 3, 7, 3])), 3)


@pytest.mark.question("knn_predict", points=1)
def test_worked_example(student, expect):
    """The worked example comes out as it did on paper."""
    queries = np.array([[1.0, 0.0], [-3.0, 1.0]])
    expect(student.knn_predict(POINTS, LABELS, queries, 3), [1, 0])
    expect(student.knn_predict(POINTS, LABELS, queries, 1), [0, 0])


@pytest.mark.question("knn_predict", points=0.5)
def test_p_matters(student, expect):
    """The nearest neighbour depends on p."""
    X, y, query = np.array([[3.0, 0.0], [2.0, 2.0]]), np.array([4, 8]), np.array([[0.0, 0.0]])
    expect(student.knn_predict(X, y, query, 1, p=1), [4])
    expect(student.knn_predict(X, y, query, 1, p=2), [8])


@pytest.mark.question("choose_k", points=1)
def test_best_k(student, expect):
    """The most accurate k is chosen."""
    X_val, y_val = np.array([[1.0, 0.0], [-3.0, 1.0]]), np.array([1, 0])
    X, y = np.vstack([POINTS, [9.0, 9.0]]), np.append(LABELS, 1)  # one more point, far away
    expect(student.choose_k(X, y, X_val, y_val, [1, 3, 5]), 3)


@pytest.mark.question("correlation_distances", points=0.25)
def test_shapes_of_rows(student, expect):
    """Rows that rise together are at 0, and rows that go opposite ways at 2."""
    A, B = np.array([[1.0, 2.0, 3.0]]), np.array([[11.0, 13.0, 15.0], [3.0, 2.0, 1.0]])
    expect(student.correlation_distances(A, B), [[0.0, 2.0]])


@pytest.mark.question("chi_squared_distances", points=0.25)
def test_counts(student, expect):
    """A feature that is 0 in both rows adds nothing."""
    A, B = np.array([[1.0, 0.0, 6.0]]), np.array([[3.0, 0.0, 2.0]])
    expect(student.chi_squared_distances(A, B), [[3.0]])
