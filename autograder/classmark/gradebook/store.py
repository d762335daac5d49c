"""The gradebook: its class list, what the grader found, and what staff have added."""

from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import Self

from msgspec import json, msgpack
from msgspec.structs import replace

from classmark.errors import UserError
from classmark.gradebook.database import FILE_NAME, FORMAT, Database, fresh_revision, no_gradebook
from classmark.gradebook.facts import Received, stored_facts
from classmark.gradebook.history import Change, changes, login_name, now, record
from classmark.gradebook.marks import IS_CURRENT, marks_of, read_summary, standing
from classmark.gradebook.rows import AttemptRow, Mark, Row
from classmark.gradebook.rubric import Rubric
from classmark.gradebook.scoring import (
    MISSING,
    NOT_GRADED_YET,
    AnswerDigest,
    basis_of,
    build_row,
    points_for,
    summarise,
)
from classmark.gradebook.submission import Submission
from classmark.results import Outline, Result


class Gradebook:
    """One assignment's book. Each thread or process opens its own."""

    def __init__(self, database: Database) -> None:
        self.database = database
        self._edition = ""
        self._outline: Outline
        if database.version < FORMAT:
            from classmark.gradebook.migration import migrate

            try:
                migrate(self)
            except BaseException:
                self.close()
                raise

    @classmethod
    def open(cls, folder: Path) -> Self:
        if not (folder / FILE_NAME).is_file():
            raise no_gradebook(folder)
        return cls(Database(folder / FILE_NAME, create=False))

    @classmethod
    def create(cls, folder: Path) -> Self:
        """Open the folder's gradebook, or make one, which has no outline until it adopts one."""
        return cls(Database(folder / FILE_NAME, create=True))

    def adopt(self, outline: Outline) -> bool:
        """Bring the outline and its rubrics up to date, and tell whether that changed anything."""
        database, encoded = self.database, json.encode(outline)
        with database.writing():
            stored = database.value("SELECT outline FROM book")
            if stored == encoded:
                return False
            if stored is None:
                database.run("INSERT INTO book VALUES ('', '', NULL, 0, '', '{}', '')")
            elif self.outline.name != outline.name:
                raise UserError(
                    f"{database.path.parent} holds the grades of {self.outline.name}, not "
                    f"{outline.name}. Choose another folder with --out."
                )
            database.run("UPDATE book SET outline = ?, edition = ?", encoded, fresh_revision())
            database.touch()
            for question in outline.questions:
                Rubric(database, question).follow_outline(login_name())
        return True

    def close(self) -> None:
        self.database.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def outline(self) -> Outline:
        with self.database.reading():
            edition = self.database.value("SELECT edition FROM book")
            if edition is None:
                raise no_gradebook(self.database.path.parent)
            if edition != self._edition:
                stored = self.database.value("SELECT outline FROM book")
                self._outline, self._edition = json.decode(stored, type=Outline), edition
        return self._outline

    @property
    def revision(self) -> str:
        """Changes whenever the outline or any row does."""
        with self.database.reading():
            return str(self.database.value("SELECT revision FROM book"))

    @property
    def origin(self) -> str:
        """The address that the class was pulled from, or nothing."""
        with self.database.reading():
            return self.database.value("SELECT origin FROM book") or ""

    def known_attempts(self, lms: str) -> set[tuple[str, datetime]]:
        """The id and time of each attempt from this LMS whose files are kept."""
        if (facts := stored_facts(self.database)) is None:
            return set()
        return {
            (facts.senders[sender].id, received.submitted)
            for _, sender, received, forgotten in facts.receipts.values()
            if facts.senders[sender].source == lms and received.submitted and not forgotten
            if all(received.files.values())
        }

    def received(self, attempt: AttemptRow) -> Received:
        with self.database.reading():
            query = "SELECT record FROM receipts WHERE number = ?"
            return json.decode(self.database.value(query, attempt.receipts[0]), type=Received)

    def submissions(self) -> list[Submission]:
        with self.database.reading():
            found = self.database.run("SELECT submission FROM students ORDER BY student")
            return [json.decode(stored, type=Submission) for (stored,) in found]

    def marked_students(self) -> list[str]:
        with self.database.reading():
            query = "SELECT DISTINCT student FROM holders JOIN marks USING (holder) ORDER BY 1"
            return [student for (student,) in self.database.run(query)]

    def graded_under(self, conditions: str) -> set[str]:
        """The works whose result is current, and need not be tried again."""
        with self.database.reading():
            query = "SELECT work FROM results WHERE conditions = ? AND NOT retry"
            return {work for (work,) in self.database.run(query, conditions)}

    def store(self, work: str, result: Result) -> None:
        """Keep a result at once, for everyone who handed in these files."""
        database = self.database
        summary, encoded = msgpack.encode(summarise(result)), msgpack.encode(result)
        with database.writing():
            database.run(
                "REPLACE INTO results SELECT ?, coalesce(conditions, ''), ?, ?, ?, ?, ? FROM book",
                *(work, result.retry, result.status, result.auto, summary, encoded),
            )
            owners = database.run("SELECT DISTINCT student FROM attempts WHERE work = ?", work)
            for (student,) in owners.fetchall():
                database.touch(student)
                self.settle(student, "graded again")

    def settle(self, student: str, cause: str = "") -> None:
        """Log the student's total if it has moved. With no cause, a mark's own entry tells why."""
        database, row = self.database, self.row(student, brief=True)
        if row.status == NOT_GRADED_YET:
            return
        scored, before, earlier_cause = database.run(
            "SELECT scored, total, cause FROM students WHERE student = ?", student
        ).fetchone()
        if cause and scored and before != row.total:
            why = earlier_cause or cause
            why += f": {row.status}" if row.total is None else ""
            record(database, student, Change(login_name(), now(), why, "", before, row.total))
        database.run(
            "UPDATE students SET scored = ?, total = ?, cause = '' WHERE student = ?",
            *(bool(scored or row.submission.files or row.marks), row.total, student),
        )

    def revisions(self) -> dict[str, str]:
        with self.database.reading():
            return dict(
                self.database.run(
                    "SELECT student, edition || students.revision FROM students, book "
                    "ORDER BY student"
                )
            )

    def rows(self, *, brief: bool = False) -> Iterator[Row]:
        """Every row, in order of student, with one result in memory at a time."""
        following = "SELECT min(student) FROM students"
        student: tuple[str, ...] = ()
        while True:
            with self.database.reading():
                found = self.database.value(following, *student)
                if found is None:
                    return
                row = self.row(found, brief=brief)
            yield row
            following, student = "SELECT min(student) FROM students WHERE student > ?", (found,)

    def row(self, student: str, *, brief: bool = False) -> Row:
        """A brief row's result has only its status and its automatic total."""
        with self.database.reading():
            outline = self.outline
            found = self.database.run(
                f"SELECT submission, revision, {IS_CURRENT}, status, auto, retry, summary, "
                f"{'NULL' if brief else 'result'} FROM students LEFT JOIN results USING (work) "
                "WHERE student = ?",
                student,
            ).fetchone()
            if found is None:
                raise UserError(f"There is no student {student!r} in this gradebook.")
            stored, revision, current, status, auto, retry, digests, encoded = found
            submission, summary = json.decode(stored, type=Submission), read_summary(digests)
            marks, attempts = self._marks(outline, submission, summary), self._attempts(student)
        if not current:
            result, summary = Result(NOT_GRADED_YET if submission.files else MISSING), {}
        elif brief:
            result = Result(status, auto, retry=bool(retry))
        else:
            result = msgpack.decode(encoded, type=Result)
        revision = self._edition + revision
        return build_row(outline, submission, result, summary, marks, revision, attempts)

    def _attempts(self, student: str) -> tuple[AttemptRow, ...]:
        found = self.database.run(
            "SELECT attempt, auto, coalesce(status, '') "
            "FROM attempts JOIN students USING (student) "
            f"LEFT JOIN results ON results.work = attempts.work AND {IS_CURRENT} "
            "WHERE student = ? ORDER BY number",
            student,
        )
        return tuple(
            replace(json.decode(stored, type=AttemptRow), auto=auto, status=status)
            for stored, auto, status in found
        )

    def _marks(
        self, outline: Outline, submission: Submission, summary: dict[str, AnswerDigest]
    ) -> dict[str, Mark]:
        stored, marks = marks_of(self.database, submission.student), {}
        for question in outline.questions:
            if question.name not in stored:
                continue
            basis = basis_of(question, summary.get(question.name), submission)
            mark = standing(stored[question.name], basis)
            judgement = mark.judgement
            rubric = Rubric(self.database, question)
            items = rubric.items(removed_too=True) if judgement.items else {}
            if (points := points_for(question, mark, items)) is not None:
                marks[question.name] = Mark(
                    points,
                    judgement.comment,
                    tuple(items[item].text for item in judgement.items),
                    judgement.reason,
                    mark.who,
                    mark.when,
                    stale=mark.basis != basis,
                )
        return marks

    def history(self, student: str | None) -> list[Change]:
        """A student's changes, oldest first; with None, the changes to rubrics."""
        with self.database.reading():
            return changes(self.database, student)
