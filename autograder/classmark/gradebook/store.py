"""The gradebook: who is in the class, what the grader found, and what staff have added."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Self

from msgspec import Struct, json, msgpack
from msgspec.structs import replace

from classmark.errors import UserError
from classmark.gradebook.database import FILE_NAME, Database, fresh_revision, no_gradebook
from classmark.gradebook.history import Change, changes, login_name, now, record
from classmark.gradebook.rows import Mark, Row
from classmark.gradebook.rubric import Rubric
from classmark.gradebook.scoring import (
    MISSING,
    NOT_GRADED_YET,
    AnswerDigest,
    StoredMark,
    basis_of,
    build_row,
    points_for,
    summarise,
)
from classmark.gradebook.submission import Submission
from classmark.results import Outline, Result


class ScoreChange(Struct, frozen=True):
    """An automatic score that changed. None stands for work that could not be graded."""

    student: str
    before: float | None
    after: float | None


class Gradebook:
    """One assignment's book. Each thread or process opens its own."""

    def __init__(self, database: Database) -> None:
        self.database = database
        self._edition = ""
        self._outline: Outline

    @classmethod
    def open(cls, folder: Path) -> Self:
        if not (folder / FILE_NAME).is_file():
            raise no_gradebook(folder)
        return cls(Database(folder / FILE_NAME, create=False))

    @classmethod
    def create(cls, folder: Path, outline: Outline) -> Self:
        """Open the folder's gradebook, or make one, and bring its outline up to date."""
        book = cls(Database(folder / FILE_NAME, create=True))
        try:
            book._adopt(outline)
        except BaseException:
            book.close()
            raise
        return book

    def _adopt(self, outline: Outline) -> None:
        database, encoded = self.database, json.encode(outline)
        with database.writing():
            stored = database.value("SELECT outline FROM book")
            if stored == encoded:
                return
            if stored and self.outline.name != outline.name:
                raise UserError(
                    f"{database.path.parent} holds the grades of {self.outline.name}, not "
                    f"{outline.name}. Choose another folder with --out."
                )
            database.run("DELETE FROM book")
            database.run("INSERT INTO book VALUES (?, ?, ?)", encoded, *[fresh_revision()] * 2)
            for question in outline.questions:
                Rubric(database, question).follow_outline(login_name())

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

    def enrol(
        self, submissions: Iterable[Submission], keys: Mapping[str, str] | None = None
    ) -> None:
        """Add or update students; those from earlier runs stay.

        `keys` says which result each student should have. Until that one is stored the row reads
        "not graded yet", so that an interrupted run never shows an old score for new work.
        Without a key, only another attempt or time of handing in sets the old result aside.
        """
        database = self.database
        with database.writing():
            for submission in submissions:
                student = submission.student
                stored, was_wanted = database.run(
                    "SELECT submission, wanted FROM students WHERE student = ?", student
                ).fetchone() or (None, None)
                wanted = (keys or {}).get(student, was_wanted)
                if stored is not None:
                    old = json.decode(stored, type=Submission)
                    if old.parts and not submission.parts:
                        aliases = tuple(dict.fromkeys(old.aliases + submission.aliases))
                        submission = replace(old, name=submission.name or old.name, aliases=aliases)
                        wanted = was_wanted
                    elif student not in (keys or {}) and _other_work(old, submission):
                        wanted = ""
                encoded = json.encode(submission)
                if (encoded, wanted) != (stored, was_wanted):
                    database.run(
                        "INSERT INTO students VALUES (?, ?, ?, '') ON CONFLICT (student) "
                        "DO UPDATE SET submission = excluded.submission, wanted = excluded.wanted",
                        *(student, encoded, wanted),
                    )
                    database.touch(student)

    def withdraw_missing(self, roster: Collection[str]) -> None:
        """Drop those who handed in nothing, have no mark, and are no longer on the roster."""
        database = self.database
        with database.writing():
            idle = database.run(
                "SELECT student FROM students WHERE wanted IS NULL AND student NOT IN "
                "(SELECT student FROM results UNION SELECT student FROM marks)"
            ).fetchall()
            for (student,) in idle:
                if student not in roster:
                    database.run("DELETE FROM students WHERE student = ?", student)
                    database.touch()

    def submissions(self) -> list[Submission]:
        with self.database.reading():
            found = self.database.run("SELECT submission FROM students ORDER BY student")
            return [json.decode(stored, type=Submission) for (stored,) in found]

    def keys(self) -> dict[str, str]:
        """The key of each stored result that is current and need not be tried again."""
        with self.database.reading():
            return dict(
                self.database.run(
                    "SELECT student, key FROM results JOIN students USING (student) "
                    "WHERE key = wanted AND NOT retry"
                )
            )

    def store(self, student: str, key: str, result: Result) -> ScoreChange | None:
        """Keep an enrolled student's result, at once. Tell if it moves the automatic score."""
        database = self.database
        summary, encoded = msgpack.encode(summarise(result)), msgpack.encode(result)
        with database.writing():
            earlier = database.run("SELECT auto FROM results WHERE student = ?", student).fetchone()
            database.run(
                "REPLACE INTO results VALUES (?, ?, ?, ?, ?, ?)",
                *(student, key, result.retry, result.auto, summary, encoded),
            )
            database.run("UPDATE students SET wanted = ? WHERE student = ?", key, student)
            database.touch(student)
            if earlier is None or earlier[0] == result.auto:
                return None
            why = "graded again" if result.auto is not None else f"graded again: {result.status}"
            record(database, student, Change(login_name(), now(), why, "", earlier[0], result.auto))
        return ScoreChange(student, earlier[0], result.auto)

    def revisions(self) -> dict[str, str]:
        with self.database.reading():
            return dict(
                self.database.run(
                    "SELECT student, edition || students.revision FROM students, book "
                    "ORDER BY student"
                )
            )

    def rows(self) -> Iterator[Row]:
        """Every row, in order of student, with one result in memory at a time."""
        following = "SELECT min(student) FROM students"
        student: tuple[str, ...] = ()
        while True:
            with self.database.reading():
                found = self.database.value(following, *student)
                if found is None:
                    return
                row = self.row(found)
            yield row
            following, student = "SELECT min(student) FROM students WHERE student > ?", (found,)

    def row(self, student: str) -> Row:
        with self.database.reading():
            outline = self.outline
            found = self.database.run(
                "SELECT submission, revision, summary, CASE WHEN key = wanted THEN result END "
                "FROM students LEFT JOIN results USING (student) WHERE student = ?",
                student,
            ).fetchone()
            if found is None:
                raise UserError(f"There is no student {student!r} in this gradebook.")
            stored, revision, summary, encoded = found
            submission = json.decode(stored, type=Submission)
            marks = self._marks(outline, submission, summary)
        if encoded is None:
            result = Result(NOT_GRADED_YET if submission.parts else MISSING)
        else:
            result = msgpack.decode(encoded, type=Result)
        return build_row(outline, submission, result, marks, self._edition + revision)

    def _marks(
        self, outline: Outline, submission: Submission, summary: bytes | None
    ) -> dict[str, Mark]:
        stored = dict(
            self.database.run(
                "SELECT question, mark FROM marks WHERE student = ?", submission.student
            )
        )
        work = msgpack.decode(summary, type=dict[str, AnswerDigest]) if summary and stored else {}
        marks = {}
        for question in outline.questions:
            if question.name not in stored:
                continue
            mark = json.decode(stored[question.name], type=StoredMark)
            judgement = mark.judgement
            rubric = Rubric(self.database, question).items() if judgement.items else {}
            points = points_for(question, judgement, rubric)
            if points is not None:
                marks[question.name] = Mark(
                    points,
                    judgement.comment,
                    tuple(rubric[item].text for item in judgement.items),
                    judgement.reason,
                    mark.who,
                    mark.when,
                    stale=mark.basis != basis_of(question, work.get(question.name), submission),
                )
        return marks

    def history(self, student: str | None) -> list[Change]:
        """A student's changes, oldest first; with None, the changes to rubrics."""
        with self.database.reading():
            return changes(self.database, student)


def _other_work(old: Submission, new: Submission) -> bool:
    return (old.attempt, old.submitted) != (new.attempt, new.submitted)
