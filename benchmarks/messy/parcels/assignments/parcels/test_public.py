"""The checks that students can run. Those of a variable pass some wrong values too."""

import numpy as np
import pytest


@pytest.mark.question("clean")
def test_clean_shape(student, expect):
    """Eight rows and three columns are left."""
    expect(student.clean.shape, (8, 3))


@pytest.mark.question("total_grams")
def test_total_is_likely(student, expect):
    """The total is between 15 and 17 kilos."""
    expect.that(15_000 < student.total_grams < 17_000, "expected 15,000 to 17,000 grams")


@pytest.mark.question("postage")
def test_two_parcels(student, expect):
    """A started kilo costs as much as a whole one."""
    expect(student.postage(np.array([300.0, 2600.0])), [5, 9])


@pytest.mark.question("prices")
def test_first_price(student, expect):
    """There are eight prices, and the first is 5."""
    expect(expect.array(student.prices, (8,))[0], 5)


@pytest.mark.question("column_means")
def test_two_rows(student, expect):
    """Each column has its own mean."""
    expect(student.column_means(np.array([[0.0, 50.0], [4.0, 30.0]])), [2, 40])


@pytest.mark.question("Scaler")
def test_own_rows(student, expect):
    """Of two values, one becomes -1 and the other 1."""
    X = np.array([[0.0, 50.0], [4.0, 30.0]])
    expect(student.Scaler().fit(X).transform(X), [[-1, 1], [1, -1]])


@pytest.mark.question("scaled")
def test_centred(student, expect):
    """Both columns have a mean of 0."""
    expect(expect.array(student.scaled, (8, 2)).mean(axis=0), [0, 0])


@pytest.mark.question("after_wrapping", points=0)
def test_is_a_choice(student):
    """The answer is one of the choices."""
    assert student.after_wrapping in ("larger", "smaller", "unchanged")


@pytest.mark.question("inspected")
def test_four_rows(student, expect):
    """Four different parcels are opened."""
    expect(len(set(expect.array(student.inspected, (4,)))), 4)


@pytest.mark.question("draw_running_total")
def test_one_line(student, expect):
    """The plot has one line, which ends at the total."""
    axes = student.draw_running_total(np.array([1.0, 2.0, 4.0]))
    ends = [line.get_ydata()[-1] for line in axes.get_lines()]
    axes.clear()
    expect(ends, [7])
