"""Where marks are kept: under whoever sent the work, and under the answer that was judged."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from msgspec import json, msgpack
from msgspec.structs import replace

from classmark.gradebook.database import Database
from classmark.gradebook.scoring import AnswerDigest, StoredMark, basis_of
from classmark.gradebook.submission import Submission
from classmark.results import QuestionOutline

# Work whose files are not kept wants no particular conditions, since it cannot be graded again.
IS_CURRENT = "conditions = coalesce(wanted, conditions)"
_HAS_SCORES = """auto IS NOT NULL OR EXISTS (SELECT 1 FROM holders JOIN marks USING (holder)
    WHERE holders.student = students.student
    AND json_extract(CAST(mark AS TEXT), '$.judgement.points') IS NOT NULL)"""


class Judged(NamedTuple):
    """One student's counted answer to a question, with the mark that stands on it."""

    submission: Submission
    current: bool  # it has been graded under the current checks
    has_scores: bool  # on any question
    work: AnswerDigest | None
    basis: str
    mark: StoredMark


def standing(marks: Sequence[StoredMark], basis: str) -> StoredMark:
    """The last mark on this very answer; or else the student's last of all, which is stale."""
    return max(marks, key=lambda mark: (mark.basis == basis, mark.version), default=StoredMark())


def marks_of(database: Database, student: str) -> dict[str, list[StoredMark]]:
    """By question."""
    marks = defaultdict(list)
    for question, stored in database.run(
        "SELECT question, mark FROM holders JOIN marks USING (holder) WHERE student = ?", student
    ):
        marks[question].append(json.decode(stored, type=StoredMark))
    return marks


def read_summary(stored: bytes | None) -> dict[str, AnswerDigest]:
    return msgpack.decode(stored, type=dict[str, AnswerDigest]) if stored else {}


def judged(
    database: Database, question: QuestionOutline, student: str | None = None
) -> Iterator[Judged]:
    """The whole class in order, or one student."""
    whose, only = ("student = ?", [student]) if student is not None else ("TRUE", [])
    marks = defaultdict(list)
    for owner, stored in database.run(
        f"SELECT student, mark FROM holders JOIN marks USING (holder) "
        f"WHERE {whose} AND question = ?",
        *(*only, question.name),
    ):
        marks[owner].append(json.decode(stored, type=StoredMark))
    for stored, current, has_scores, summary in database.run(
        f"SELECT submission, {IS_CURRENT}, {_HAS_SCORES}, summary FROM students "
        f"LEFT JOIN results USING (work) WHERE {whose} ORDER BY student",
        *only,
    ).fetchall():
        submission = json.decode(stored, type=Submission)
        work = read_summary(summary).get(question.name)
        basis = basis_of(question, work, submission)
        mark = standing(marks[submission.student], basis)
        yield Judged(submission, bool(current), bool(has_scores), work, basis, mark)


def store_mark(
    database: Database, question: QuestionOutline, submission: Submission, mark: StoredMark
) -> list[Judged]:
    """Keep a mark on the student's counted attempt. Return those it reaches, as they stood."""
    own = database.value("SELECT holder FROM students WHERE student = ?", submission.student)
    holders = own, submission.team or own
    sharing = "SELECT DISTINCT student FROM holders WHERE holder IN (?, ?)"
    members = [student for (student,) in database.run(sharing, *holders)]
    before = [one for student in members for one in judged(database, question, student)]
    version = 1 + (database.value("SELECT max(version) FROM marks") or 0)
    mark = replace(mark, version=version, work=submission.work)
    for holder in holders:
        put_mark(database, holder, question.name, mark)
    return [one for one in before if standing([one.mark, mark], one.basis) is mark]


def put_mark(database: Database, holder: str, question: str, mark: StoredMark) -> None:
    database.run(
        "REPLACE INTO marks VALUES (?, ?, ?, ?, ?)",
        *(holder, question, mark.basis, mark.version, json.encode(mark)),
    )
