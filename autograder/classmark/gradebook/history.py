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
    question: str  # empty for the total
    before: float | None
    after: float | None
    detail: str = ""  # the comment or the rubric text, as it stood afterwards


class ScoreChange(Struct, frozen=True):
    """A total that moved. None stands for no score."""

    student: str
    before: float | None
    after: float | None
    cause: str


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


def login_name() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # a container's user need not have a name
        return "staff"


def record(database: Database, student: str | None, change: Change) -> None:
    """Log a change to a student's row or, with no student, to a rubric.

    It is kept under what identifies the student, since a row's name can change.
    """
    holder = database.value("SELECT holder FROM holders WHERE student = ? AND place = 0", student)
    database.run(
        "INSERT INTO changes VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        *(student, *astuple(change), holder),
    )
    database.touch(student)


def changes(database: Database, student: str | None) -> list[Change]:
    whose = (
        "holder IN (SELECT holder FROM holders WHERE student = ?)" if student else "student IS ?"
    )
    found = database.run(
        f"SELECT who, time, why, question, before, after, detail FROM changes WHERE {whose} "
        "ORDER BY id",
        student,
    )
    return [Change(*columns) for columns in found]


def untold_moves(database: Database) -> list[ScoreChange]:
    """The totals that have moved since `mark_told`, even in a run that was killed."""
    found = database.run(
        "SELECT student, before, after, why FROM changes "
        "WHERE id > (SELECT told FROM book) AND question = '' ORDER BY student, id"
    )
    return [ScoreChange(*columns) for columns in found]


def mark_told(database: Database) -> None:
    database.run("UPDATE book SET told = (SELECT coalesce(max(id), 0) FROM changes)")
