"""The checks that run only in grading."""

import pytest


@pytest.mark.question("clean")
def test_clean(student, reference, expect):
    """The right rows are left, unchanged."""
    expect(student.clean, reference.clean)


@pytest.mark.question("total_grams")
def test_total(student, reference, expect):
    """The total is right."""
    expect(student.total_grams, reference.total_grams)


@pytest.mark.question("postage")
def test_any_parcels(student, reference, expect, rng):
    """Any weight has the right price, whole kilos too."""
    grams = rng.integers(1, 20, 30) * 500.0
    expect(student.postage(grams), reference.postage(grams))


@pytest.mark.question("prices")
def test_prices(student, reference, expect):
    """Every price is right."""
    expect(student.prices, reference.prices)


@pytest.mark.question("column_means")
def test_any_table(student, reference, expect, rng):
    """Tables of any size have the right means."""
    X = rng.exponential(size=(9, 3))
    expect(student.column_means(X), reference.column_means(X))


@pytest.mark.question("Scaler")
def test_new_rows(student, reference, expect, rng):
    """New rows are scaled by the rows that were fitted."""
    old, new = rng.exponential(size=(2, 9, 3))
    expect(student.Scaler().fit(old).transform(new), reference.Scaler().fit(old).transform(new))


@pytest.mark.question("scaled")
def test_scaled(student, reference, expect):
    """Every scaled value is right."""
    expect(student.scaled, reference.scaled)


@pytest.mark.question("after_wrapping")
def test_choice(student, reference, expect):
    """The choice is right."""
    expect(student.after_wrapping, reference.after_wrapping)


@pytest.mark.question("inspected")
def test_inspected(student, reference, expect):
    """They are the generator's next draw."""
    expect(student.inspected, reference.inspected)


@pytest.mark.question("draw_running_total")
def test_every_point(student, expect, rng):
    """The line passes through every partial sum."""
    grams = rng.integers(100, 900, 6) * 1.0
    axes = student.draw_running_total(grams)
    heights = axes.get_lines()[-1].get_ydata()
    axes.clear()
    expect(heights, grams.cumsum())
