"""Phrases and numbers that read the same in every rendering of a result."""

from base64 import b64encode
from collections.abc import Iterable
from datetime import datetime
from shlex import quote

from classmark.gradebook.rows import AttemptRow, Row
from classmark.kit.outcome import Outcome
from classmark.results import GRADED, Image, Result

STAFF_FAULT = (
    "The grader itself failed. This is the course staff's to fix: it is not a fault in your work, "
    "and it is not a zero."
)


def number(points: float | None, unknown: str = "–") -> str:
    if points is None:
        return unknown
    return f"{round(points, 2) + 0.0:.2f}".rstrip("0").rstrip(".")  # + 0.0 turns -0 into 0


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def moment(time: datetime | None) -> str:
    return f"{time:%Y-%m-%d %H:%M %Z}".strip() if time else ""


def attempt_score(attempt: AttemptRow) -> str:
    return (
        attempt.status or "not graded" if attempt.auto is None else f"scores {number(attempt.auto)}"
    )


def attempt_role(row: Row, attempt: AttemptRow) -> str:
    if attempt.number != row.submission.attempt:
        return ""
    return "counts, as staff chose" if attempt.chosen else "counts"


def sound_attempt(row: Row) -> str:
    """For staff, where the attempt that counts has no score and another has one."""
    scored = [attempt for attempt in row.attempts if attempt.auto is not None]
    if row.total is not None or not scored:
        return ""
    last = scored[-1]
    return (
        f"attempt {last.number} {attempt_score(last)}; count it with "
        f"--choose {quote(f'{row.submission.student}={last.number}')}"
    )


def data_url(image: Image) -> str:
    return f"data:{image.media_type};base64,{b64encode(image.data).decode()}"


def stand_in_note(functions: Iterable[str]) -> str:
    return f"graded with a correct {' and '.join(functions)}"


def is_fault(result: Result) -> bool:
    return result.retry or any(question.outcome is Outcome.FAULT for question in result.questions)


def why_no_score(result: Result) -> str:
    """What to tell a student whose work has no score; empty if it has one."""
    if is_fault(result):
        return STAFF_FAULT
    if result.status == GRADED:
        return ""
    return f"There is no score for this work: {result.status}."
