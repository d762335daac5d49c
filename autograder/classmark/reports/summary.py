"""The little that the class's pages need to know about each student.

Summaries are kept between runs, so that one changed mark does not mean reading every row again.
"""

from collections.abc import Iterator
from enum import Enum
from sys import intern

from msgspec import Struct

from classmark.gradebook.rows import Row
from classmark.kit.outcome import Outcome
from classmark.reports.wording import is_fault, sound_attempt
from classmark.results import GRADED


class Concern(Enum):
    """Why a person should look, most urgent first."""

    FAULT = "Grader faults"
    UNGRADED = "Could not be graded"
    UNCONFINED = "Graded with weak confinement"
    IDENTITY = "Check who handed in, or when"
    STALE = "Answers changed after marking"
    BANNED = "Banned libraries"
    NOTE = "Notes from the grader"
    UNMARKED = "Waiting for marks"
    MISSING = "Nothing handed in"


class FailedQuestion(Struct, frozen=True, array_like=True, gc=False):
    question: str
    mistake: str  # empty if it is not a known one
    behaviour: str


class StudentSummary(Struct, frozen=True, array_like=True, gc=False):
    student: str
    revision: str
    page: str  # empty for a student of whom there is nothing to show
    name: str
    file: str
    status: str
    late: str
    team: str
    unmarked: int
    scores: dict[str, float | None]
    auto: float | None
    manual: float | None
    penalty: float | None
    total: float | None
    concerns: tuple[tuple[Concern, str], ...]
    failures: tuple[FailedQuestion, ...]
    protections: tuple[str, ...]
    fingerprints: bytes

    @property
    def label(self) -> str:
        return self.name or self.student


def summarise(row: Row, page: str, fingerprints: bytes) -> StudentSummary:
    submission = row.submission
    return StudentSummary(
        student=submission.student,
        revision=row.revision,
        page=page,
        name=submission.name,
        file=submission.file,
        status=row.status,
        late=submission.late,
        team=submission.team,
        unmarked=len(row.unmarked),
        scores={intern(question): score for question, score in row.scores.items()},
        auto=row.auto,
        manual=row.manual,
        penalty=row.penalty,
        total=row.total,
        concerns=tuple(dict.fromkeys(concerns(row))),
        failures=tuple(
            FailedQuestion(question.name, question.mistake, question.behaviour)
            for question in row.result.questions
            if question.outcome not in (Outcome.PASSED, Outcome.NOT_STARTED, Outcome.FAULT)
        ),
        protections=tuple(map(intern, row.result.protections)),
        fingerprints=fingerprints,
    )


def concerns(row: Row) -> Iterator[tuple[Concern, str]]:
    """List what is still open. An override settles what it covers."""
    result = row.result
    if row.total is None:
        if not row.submission.files:
            yield Concern.MISSING, ""
        else:
            why = "; ".join(filter(None, [result.status, sound_attempt(row)]))
            yield Concern.FAULT if is_fault(result) else Concern.UNGRADED, why
    if result.status == GRADED and not result.protections:
        yield Concern.UNCONFINED, "no protections"
    for warning in row.submission.warnings:
        yield Concern.IDENTITY, warning
    for name, mark in row.marks.items():
        if mark.stale:
            yield Concern.STALE, name
    for question in result.questions:
        banned = any(check.outcome is Outcome.BANNED for check in question.checks)
        if banned and question.name not in row.marks:
            yield Concern.BANNED, question.name
    for note in result.notes:
        if note.attention:
            yield Concern.NOTE, note.text
    for name in row.unmarked:
        if name not in row.marks:
            yield Concern.UNMARKED, name
