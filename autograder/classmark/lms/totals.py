"""An assignment's totals: the little that a sheet needs, so that no results stay in memory."""

from collections.abc import Iterable
from typing import NamedTuple

from classmark.gradebook.rows import Row
from classmark.gradebook.submission import Submission
from classmark.results import Outline


class Total(NamedTuple):
    submission: Submission
    points: float | None  # so far; None if there is no work that could be graded
    unmarked: tuple[str, ...]
    status: str


class Totals(NamedTuple):
    outline: Outline
    students: list[Total]


def totals_of(outline: Outline, rows: Iterable[Row]) -> Totals:
    return Totals(outline, [Total(r.submission, r.total, r.unmarked, r.status) for r in rows])
