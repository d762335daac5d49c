"""Containers, dtypes, sign and scale cost nothing, and wrong values never pass."""

from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from classmark.kit.compare import Comparison, Difference
from classmark.kit.decoding import decode
from classmark.kit.encoding import encode

seeded = settings(derandomize=True, deadline=None, max_examples=40, database=None)
SHAPES = array_shapes(max_dims=2, max_side=5)
WHOLE = arrays(int, SHAPES, elements=st.integers(-1000, 1000))
REAL = arrays(float, SHAPES, elements=st.integers(-(10**6), 10**6).map(lambda n: n / 997))
TABLE = pd.DataFrame({"town": ["b", "a", None], "grams": [2, 1, 3]})
MEANS = pd.Series({"a": 1.0, "b": 2.0})
DAYS = pd.Series(pd.to_datetime(["2020-01-02", "2021-03-04"]))


def difference(got, want, up_to=None, atol=1e-6):
    """`got` crosses the border first, as a student's result does."""
    try:
        Comparison(1e-5, atol, up_to).check(decode(encode(got)), want)
    except Difference as found:
        return str(found)
    return None


def forms(array):
    table = pd.Series if array.ndim == 1 else pd.DataFrame
    others = [array.astype(dtype) for dtype in (np.float32, float, complex, object)]
    return [array.tolist(), tuple(array), iter(array), table(array), *others]


@seeded
@given(WHOLE | REAL)
def test_containers_and_dtypes_cost_nothing(want):
    assert [difference(got, want) for got in forms(want)] == [None] * 8


@seeded
@given(WHOLE | REAL, st.integers(0, 24), st.sampled_from([0.05, -1, np.nan, np.inf]))
def test_one_wrong_value_never_passes(want, place, error):
    wrong = want.astype(float)
    wrong.flat[place % want.size] += error
    for up_to in (None, "order"):
        assert all(difference(got, want, up_to) for got in forms(wrong))


@seeded
@given(REAL, st.sampled_from([1e-200, 0.3, 7, 1e200]))
def test_scale_and_sign_are_free_where_allowed(want, factor):
    assert difference(want * factor, want, "positive scale") is None
    assert difference(want * -factor, want, "scale") is None
    if want.any():
        assert difference(want * -factor, want, "positive scale")
        assert difference(want * 0, want, "scale")


@seeded
@given(st.integers(0, 10**6), st.integers(2, 6))
def test_each_column_has_its_own_sign_but_must_keep_its_direction(seed, size):
    rng = np.random.default_rng(seed)
    vectors = np.linalg.qr(rng.normal(size=(size, size)))[0]
    assert difference(vectors * rng.choice([-2, 3], size), vectors, "scale") is None
    assert difference(vectors + 0.01 * np.roll(vectors, 1, axis=1), vectors, "scale")


@seeded
@given(WHOLE | REAL, st.randoms(use_true_random=False))
def test_order_of_rows_is_free_where_allowed(want, random):
    shuffled = want[random.sample(range(len(want)), len(want))]
    assert difference(shuffled, want, "order") is None
    assert (difference(shuffled, want) is None) == np.allclose(shuffled, want)


@pytest.mark.parametrize(
    ("got", "want", "up_to"),
    [
        ([3], 3, None),
        (1, True, None),
        (Fraction(1, 4), 0.25, None),
        (float(2**70), 2**70, None),
        ("a", np.str_("a"), None),
        (np.array(["a", "b"]), ["a", "b"], None),
        ([np.nan, -np.inf], np.array([np.nan, -np.inf]), None),
        ([[1, 2], 3.0], (np.array([1, 2]), 3), None),
        ([2.0, 1.0], {1, 2}, None),
        ({"b", "a"}, ["a", "b"], "order"),
        ([["b", 2.0], ["a", 10.0]], [("a", 10), ("b", 2)], "order"),
        ({"b": 2, "a": 1}, MEANS, None),
        (MEANS, {"a": 1, "b": 2}, None),
        (MEANS.to_frame(), MEANS, None),
        (MEANS[::-1], MEANS, "order"),
        (-3 * MEANS, MEANS, "scale"),
        (TABLE[["grams", "town"]].set_axis([7, 8, 9]), TABLE, None),
        (TABLE.astype({"town": "category", "grams": "Float64"}), TABLE, None),
        (pd.Series(["a", None], dtype=object), pd.Series(["a", np.nan], dtype=object), None),
        (TABLE[::-1], TABLE, "order"),
        (DAYS.astype("M8[ns]"), DAYS.astype("M8[s]"), None),
        (DAYS[0], DAYS[0], None),
    ],
)
def test_the_same_answer_in_another_form(got, want, up_to):
    assert difference(got, want, up_to) is None


def test_rows_that_nearly_tie_may_come_in_either_order():
    want = np.array([[1.0, 9.0], [1.01, 0.0]])
    assert difference([[1.02, 9.0], [1.0, 0.0]], want, "order", atol=0.05) is None
    assert difference([[1.02, 9.0], [1.0, 9.0]], want, "order", atol=0.05)


@pytest.mark.parametrize(
    ("got", "want", "up_to", "says"),
    [
        (None, 3, None, "Is a return missing?"),
        ("3", 3, None, "expected 3, got '3'"),
        (1_000_001, 1_000_000, None, "expected 1000000, got 1000001"),
        (2**60 + 1, 2**60, None, "expected"),
        (10**25 + 1, 10**25, None, "expected"),
        (1 + 1j, 1.0, None, "expected"),
        (5, [5, 5], None, "expected shape (2,), got shape ()"),
        ([[1], [2]], [1, 2], None, "got shape (2, 1)"),
        (np.arange(50) % 49, np.arange(50), None, "1 of 50 values differ; at [49] expected 49"),
        ([np.nan, np.nan], [0.0, 0.0], "scale", "expected"),
        ([1, 1, 2], {1, 2}, None, "expected {1, 2}"),
        ([1, 2, 2], [1, 1, 2], "order", "expected"),
        ([2, 1], (1, 2), "order", "item 1 of 2"),
        ({"a": 1}, {"a": 1, "b": 2}, None, "keys"),
        (MEANS.set_axis(["b", "a"]), MEANS, "order", "expected"),
        (pd.Series([9, 1], ["a", "a"]), {"a": 1}, None, "expected"),
        (TABLE.rename(columns={"town": "city"}), TABLE, None, "columns"),
        (TABLE[:2], TABLE, None, "number of rows: expected 3, got 2"),
        (TABLE.assign(grams=[1, 2, 3]), TABLE, "order", "column 'grams'"),
        (TABLE.fillna("nan"), TABLE, None, "column 'town'"),
        (DAYS + pd.Timedelta(seconds=1), DAYS, None, "item 1 of 2"),
    ],
)
def test_wrong_answers_and_what_is_said(got, want, up_to, says):
    assert says in difference(got, want, up_to)
