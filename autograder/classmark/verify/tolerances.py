"""Derives each figure's tolerance from how the reference's value varies with the seed."""

import math
from collections import defaultdict
from collections.abc import Sequence
from decimal import ROUND_CEILING, Context
from typing import NamedTuple

import numpy as np
import tomlkit
from numpy.typing import NDArray

from classmark.assignment.assignment import Assignment
from classmark.assignment.checks import Checks, error_in_check
from classmark.assignment.config import read_text
from classmark.files import write_whole
from classmark.kit.outcome import Outcome
from classmark.verify.workers import shared_map

GRADINGS = 1000  # correct work may fail less than once in this many
_LEAST_MULTIPLE = 4.0
_TAIL = 0.02  # the share of the values from which rarer ones are extrapolated
_HEAVIEST = 0.5  # a heavier tail has no variance; only a step in the values looks like one
_MARGIN = 1.5  # the tail is fitted to few values, and its rarest kind may not be among them
_ROUNDING = 1e-5  # relative; other correct solutions differ in their last digits


class Band(NamedTuple):
    mean: float
    spread: float
    gap: float
    multiple: float
    tolerance: float
    farthest: float  # of the measured values, from the printed one


def derive(values: Sequence[float], printed: float, risk: float) -> Band:
    """The band around `printed` that a new value leaves with a chance below `risk`."""
    mean, spread = float(np.mean(values)), float(np.std(values, ddof=1))
    gap = abs(mean - printed)
    multiple = _LEAST_MULTIPLE
    if min(values) == max(values):
        spread = 0.0
    else:
        reach = _MARGIN * _reach(np.abs(np.array(values) - mean), risk)
        multiple = max(multiple, math.ceil(2 * reach / spread) / 2)
    width = gap + multiple * spread + _ROUNDING * (abs(mean) or 1)
    tolerance = float(Context(3, ROUND_CEILING).create_decimal(width))
    return Band(mean, spread, gap, multiple, tolerance, max(abs(v - printed) for v in values))


def _reach(distances: NDArray[np.float64], risk: float) -> float:
    """The distance that is passed with a chance of `risk`, or the farthest seen if that is more.

    One unlucky update can sink a perceptron, so the tail may fall far more slowly than a normal or
    an exponential one. It is taken as a power law, with Hill's estimate of the exponent.
    """
    in_tail = min(max(10, round(_TAIL * len(distances))), len(distances) - 1)
    edge, *tail = np.sort(distances)[-in_tail - 1 :]
    heaviness = min(_HEAVIEST, np.mean(np.log(np.array(tail) / edge))) if edge else 0
    return float(max(tail[-1], edge * (in_tail / len(distances) / risk) ** heaviness))


def measure(checks: Checks, seeds: int, jobs: int | None) -> dict[str, Band]:
    """A band for each figure that a check uses."""
    values = defaultdict(list)
    for grading in shared_map(_grading, checks, range(seeds), jobs):
        for name, value in grading:
            values[name].append(value)
    # Any one comparison can fail a grading, so they share the risk.
    comparisons = max(1, sum(map(len, values.values())) / seeds)
    risk = 1 / (GRADINGS * comparisons)
    return {
        name: derive(values[name], printed, risk)
        for name, (printed, _) in checks.figures.items()
        if len(values[name]) > 1
    }


def write_bands(assignment: Assignment, bands: dict[str, Band]) -> None:
    path = assignment.folder / "figures.toml"
    document = tomlkit.parse(read_text(path))
    for name, band in bands.items():
        table = document[name]
        assert isinstance(table, dict)
        table["mean"] = float(f"{band.mean:.5g}")
        table["spread"] = float(f"{band.spread:.3g}")
        table["tolerance"] = band.tolerance
    write_whole(path, tomlkit.dumps(document).encode())


class _Readings(dict[str, float]):
    """Keeps every value, since a check may compare with one figure more than once."""

    def __init__(self) -> None:
        self.all: list[tuple[str, float]] = []

    def __setitem__(self, name: str, value: float) -> None:
        self.all.append((name, value))


def _grading(checks: Checks, number: int) -> list[tuple[str, float]]:
    readings = _Readings()
    student = checks.local(checks.solutions.reference)
    for check in checks.points:
        if "figure" in check.item.fixturenames:
            trial = checks.trial(check.hidden, student, f"tolerances {number}")
            trial.figures = {name: (printed, 1e300) for name, (printed, _) in trial.figures.items()}
            trial.measured = readings
            verdict = check.run(trial)
            if verdict.outcome is not Outcome.PASSED:
                problem = f"fails the reference, whatever the tolerance:\n{verdict.message}"
                raise error_in_check(check, problem)
    return readings.all
