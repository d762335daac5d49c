"""Giving marks and overrides, and finding the answers that wait for one."""

from collections.abc import Iterator
from contextlib import contextmanager
from math import isfinite
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from classmark.errors import UserError
from classmark.gradebook.history import Change, now, record
from classmark.gradebook.marks import Judged, judged, store_mark
from classmark.gradebook.rubric import Conflict, Rubric
from classmark.gradebook.scoring import (
    Judgement,
    RubricEntry,
    StoredMark,
    points_for,
    starts_from_full,
)
from classmark.gradebook.store import Gradebook
from classmark.gradebook.submission import Submission

LONGEST_COMMENT = 20_000

State = Literal[
    "unmarked", "stale", "marked", "blank", "automatic", "ungraded", "missing", "pending"
]


class MarkStatus(Struct, frozen=True):
    """Where one student stands on one question."""

    submission: Submission
    state: State
    points: float | None
    mark: StoredMark
    basis: str  # of the answer as it is now
    answered: bool  # there is something to read


class Marking:
    """The marks on one question: a written one, or an automatic one that staff may override."""

    def __init__(self, book: Gradebook, question: str) -> None:
        self._book, self._database = book, book.database
        questions = {listed.name: listed for listed in book.outline.questions}
        if question not in questions:
            raise UserError(f"The assignment has no question {question!r}.")
        self.question = questions[question]
        self._rubric = Rubric(self._database, self.question)

    def items(self) -> list[RubricEntry]:
        with self._database.reading():
            return list(self._rubric.items().values())

    @contextmanager
    def rubric(self) -> Iterator[Rubric]:
        """The rubric, to change."""
        with self._database.writing(sync=True):
            last = self._database.value("SELECT coalesce(max(id), 0) FROM changes")
            yield self._rubric
            edited = "SELECT student FROM changes WHERE id > ? AND student IS NOT NULL"
            for (student,) in self._database.run(edited, last).fetchall():
                self._book.settle(student)

    def statuses(self, student: str | None = None) -> list[MarkStatus]:
        """The whole class, or one student."""
        with self._database.reading():
            items = self._rubric.items(removed_too=True)
            found = judged(self._database, self.question, student)
            return [self._status(items, one) for one in found]

    def status(self, student: str) -> MarkStatus:
        found = self.statuses(student)
        if not found:
            raise UserError(f"There is no student {student!r} in this gradebook.")
        return found[0]

    def _status(self, items: dict[int, RubricEntry], one: Judged) -> MarkStatus:
        question = self.question
        submission, current, has_scores, work, basis, mark = one
        points = points_for(question, mark, items)
        state: State
        if submission.files and not current:
            state = "pending"
        elif points is not None:
            state = "marked" if mark.basis == basis else "stale"
        elif work is None and has_scores:
            # The student's total waits for this question, though there is no answer on file.
            state = "unmarked" if question.kind == "written" else "ungraded"
        elif work is None:
            state = "ungraded" if submission.files else "missing"
        elif question.kind == "written":
            state, points = "unmarked" if work.score is None else "blank", work.score
        else:
            state, points = "ungraded" if work.score is None else "automatic", work.score
        answered = work is not None and (question.kind != "written" or work.score is None)
        return MarkStatus(submission, state, points, mark, basis, answered)

    def save(
        self, student: str, judgement: Judgement, who: str, seen: tuple[int, str] | None = None
    ) -> MarkStatus:
        """Store a mark or an override; an empty judgement takes it back.

        `seen` is the mark's version and the answer's basis as the marker saw them. If either has
        changed since, nothing is stored and Conflict is raised.
        """
        database = self._database
        judgement = replace(judgement, items=tuple(sorted(set(judgement.items))))
        with database.writing(sync=True):
            before = self.status(student)
            if seen and seen[1] != before.basis:
                raise Conflict("This answer was graded again, and has changed.")
            if (judgement, before.basis) == (before.mark.judgement, before.mark.basis):
                return before
            if seen and seen[0] != before.mark.version:
                raise Conflict(f"{before.mark.who} changed this mark in another tab or window.")
            self._check(judgement, before.mark.judgement)
            rubric = self._rubric.items(removed_too=True)
            from_full = starts_from_full(judgement.items, before.mark, rubric)
            mark = StoredMark(judgement, before.basis, who, now(), from_full=from_full)
            why = judgement.reason.strip() or self._describe(before.mark.judgement, judgement)
            for was in store_mark(database, self.question, before.submission, mark):
                member = was.submission.student
                points = self._status(rubric, was).points, self.status(member).points
                change = Change(who, mark.when, why, self.question.name, *points, judgement.comment)
                record(database, member, change)
                self._book.settle(member)
            return self.status(student)

    def _describe(self, old: Judgement, new: Judgement) -> str:
        if old == new:
            return "confirmed for the changed answer"
        if (old.items, old.points) == (new.items, new.points):
            return "comment changed"
        if not new.counts:
            return "mark taken back"
        items = self._rubric.items(removed_too=True)
        return "; ".join(items[item].text for item in new.items) or "marked"

    def _check(self, judgement: Judgement, before: Judgement) -> None:
        question, points = self.question, judgement.points
        if max(len(judgement.comment), len(judgement.reason)) > LONGEST_COMMENT:
            raise UserError(f"A comment or reason holds at most {LONGEST_COMMENT:,} characters.")
        if not set(judgement.items) <= {*self._rubric.items(), *before.items}:
            raise Conflict("A ticked rubric item was removed elsewhere.")
        if points is not None and not (
            isfinite(points) if judgement.items else 0 <= points <= question.points
        ):
            raise UserError(f"Points must lie between 0 and {question.points:g}.")
        if question.kind != "written" and judgement.counts and not judgement.reason.strip():
            raise UserError("An override needs a reason.")
