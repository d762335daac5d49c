"""Thresholds under randomness: the verdict is the median's, at the error rates that are stated."""

import itertools
import math
import re

import numpy as np
import pytest

from classmark.kit import chance
from classmark.kit.chance import reaches
from classmark.kit.compare import Difference


def passes(measure, threshold, **options):
    try:
        reaches(measure, threshold, **options)
    except Difference:
        return False
    return True


@pytest.mark.parametrize("tries", [1, 3, 5])
def test_stopping_early_gives_the_verdict_of_the_median(tries):
    for runs in itertools.product([0.1, 0.5, 0.9], repeat=tries):
        assert passes(iter(runs).__next__, 0.5, tries=tries) == (np.median(runs) >= 0.5)
        low = passes(iter(runs).__next__, 0.5, tries=tries, at_most=True)
        assert low == (np.median(runs) <= 0.5)


@pytest.mark.parametrize("value", [0, 1])
def test_three_runs_that_agree_are_enough(value):
    runs = iter([value] * 5)
    passes(runs.__next__, 0.5)
    assert len(list(runs)) == 2


def test_the_stated_error_rates():
    rows = [re.findall(r"([\d.]+)%", line) for line in chance.__doc__.splitlines() if "%" in line]
    assert len(rows) == 4
    rng = np.random.default_rng(0)
    for share, *rates in (np.array(row, float) / 100 for row in rows):
        for n, rate in zip([1, 3, 5, 9], rates, strict=True):
            most = range(n // 2 + 1, n + 1)
            exact = sum(math.comb(n, k) * share**k * (1 - share) ** (n - k) for k in most)
            assert rate == pytest.approx(exact, rel=0.05, abs=5e-9)
        unlucky = np.mean([not passes(rng.random, share) for _ in range(3000)])
        lucky = np.mean([passes(rng.random, 1 - share) for _ in range(3000)])
        assert [unlucky, lucky] == pytest.approx([rates[2]] * 2, abs=4 * (rates[2] / 3000) ** 0.5)


@pytest.mark.parametrize("at_most", [False, True])
@pytest.mark.parametrize("value", [np.nan, np.inf, -np.inf])
def test_a_run_that_diverged_has_missed(value, at_most):
    with pytest.raises(Difference, match="nan or inf"):
        reaches(lambda: value, 0.5, at_most=at_most)
    assert passes(iter([value, 0.5, 0.5, 0.5]).__next__, 0.5, at_most=at_most)


@pytest.mark.parametrize("value", [None, "0.95", [1, 1], True, {}, 1j])
def test_what_is_no_number_fails_at_once(value):
    with pytest.raises(Difference, match="expected one number"):
        reaches(iter([value]).__next__, 0.5)


@pytest.mark.parametrize("value", [0.7 + 0.2, np.float32(0.9), np.array([0.9]), 1])
def test_rounding_and_containers_cost_nothing(value):
    assert passes(lambda: value, 0.9)


def test_the_messages():
    with pytest.raises(Difference, match=r"^expected at least 0.9 in 3 of 5 runs, got 0.8, 1, 0.7"):
        reaches(iter([0.8, 1, 0.7, 0.6]).__next__, 0.9)
    with pytest.raises(TypeError, match="lambda"):
        reaches(0.95, 0.9)
    with pytest.raises(ValueError, match="odd"):
        reaches(lambda: 1, 0.9, tries=4)
