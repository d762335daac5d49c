"""Who changed which score, when and why."""

import getpass
from datetime import UTC, datetime

from msgspec import Struct
from msgspec.structs import astuple

from classmark.gradebook.database import Database


class Change(Struct, frozen=True):
    who: str
    when: str  # ISO 8601, UTC
    why: str
    question: str  # empty for the automatic total
    before: float | None
    after: float | None
    detail: str = ""  # the comment or the rubric text, as it stood afterwards


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


def login_name() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # a container's user need not have a name
        return "staff"


def record(database: Database, student: str | None, change: Change) -> None:
    """Log a change to a student's row or, with no student, to a rubric."""
    database.run(
        "INSERT INTO changes VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)", student, *astuple(change)
    )
    database.touch(student)


def changes(database: Database, student: str | None) -> list[Change]:
    found = database.run(
        "SELECT who, time, why, question, before, after, detail FROM changes "
        "WHERE student IS ? ORDER BY id",
        student,
    )
    return [Change(*columns) for columns in found]
