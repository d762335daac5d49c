"""A student's row: the automatic result together with what staff have added."""

from datetime import datetime

from msgspec import Struct

from classmark.gradebook.submission import Submission
from classmark.results import Result


class Mark(Struct, frozen=True):
    """What staff gave for a written answer, or put in the place of an automatic score."""

    points: float
    comment: str  # shown to the student
    rubric: tuple[str, ...]  # the texts of the rubric items that apply; shown to the student
    reason: str  # for staff; required for an override
    who: str
    when: str  # ISO 8601, UTC
    stale: bool  # the answer has changed since


class AttemptRow(Struct, frozen=True, omit_defaults=True):
    number: int
    receipts: tuple[int, ...]  # of the downloads that held it, the last first
    work: str
    file: str
    place: str
    submitted: datetime | None = None
    late: str = ""
    chosen: bool = False  # by staff, whatever the rule says
    auto: float | None = None
    status: str = ""  # empty until it has been graded under the current checks


class Row(Struct, frozen=True):
    submission: Submission
    result: Result
    marks: dict[str, Mark]  # by question
    scores: dict[str, float | None]  # by question, marks applied; None if unmarked or ungraded
    auto: float | None
    manual: float | None
    penalty: float | None  # in points
    total: float | None  # what has been earned so far; None when the work could not be graded
    unmarked: tuple[str, ...]  # questions that wait for a mark, or whose mark or override is stale
    status: str
    revision: str  # changes whenever anything else in the row does
    attempts: tuple[AttemptRow, ...] = ()  # all that are on file, oldest first
