"""Each written question's reusable rubric items."""

from collections.abc import Iterator
from math import isfinite

from classmark.errors import UserError
from classmark.gradebook.database import Database
from classmark.gradebook.history import Change, now, record
from classmark.gradebook.marks import judged
from classmark.gradebook.scoring import RubricEntry, StoredMark, points_for
from classmark.results import QuestionOutline

LONGEST_TEXT = 1000


class Conflict(UserError):
    """What was about to be changed is no longer what the marker saw."""


class Rubric:
    """One question's items. Use it inside a transaction."""

    def __init__(self, database: Database, question: QuestionOutline) -> None:
        self._database = database
        self._question = question

    def items(self, *, removed_too: bool = False) -> dict[int, RubricEntry]:
        """A mark on an attempt that does not count now may have an item that was removed."""
        found = self._database.run(
            "SELECT id, text, points FROM rubric WHERE question = ? AND removed <= ? ORDER BY id",
            *(self._question.name, removed_too),
        )
        return {columns[0]: RubricEntry(*columns) for columns in found}

    def add(self, text: str, points: float, who: str) -> RubricEntry:
        text = _checked(text, points)
        added = self._database.run(
            "INSERT INTO rubric (question, text, points) VALUES (?, ?, ?)",
            self._question.name,
            text,
            points,
        )
        self._log(None, who, "rubric item added", None, points, text)
        return RubricEntry(added.lastrowid or 0, text, points)

    def edit(self, seen: RubricEntry, text: str, points: float, who: str) -> None:
        before = self._unchanged(seen)
        edited = RubricEntry(seen.id, _checked(text, points), points)
        if edited == seen:
            return
        self._database.run(
            "UPDATE rubric SET text = ?, points = ? WHERE id = ?", edited.text, points, seen.id
        )
        why = f"rubric item edited: {seen.text}"
        self._log(None, who, why, seen.points, points, edited.text)
        after = before | {seen.id: edited}
        for student, mark in self._holders(seen.id):
            old, new = (points_for(self._question, mark, it) for it in (before, after))
            self._log(student, who, why, old, new, edited.text)

    def remove(self, seen: RubricEntry, who: str) -> None:
        self._unchanged(seen)
        if holders := sum(1 for _ in self._holders(seen.id)):
            raise UserError(f"{holders} of the marks use this item. Edit it, or untick it there.")
        self._database.run("UPDATE rubric SET removed = 1 WHERE id = ?", seen.id)
        self._log(None, who, "rubric item removed", seen.points, None, seen.text)

    def follow_outline(self, who: str) -> None:
        """Take over what the instructor changed in the assignment, and keep the markers' edits."""
        listed = {item.text: item.points for item in self._question.staff_rubric}
        items = self.items()
        taken = self._database.run(
            "SELECT id, outline_text, outline_points FROM rubric "
            "WHERE question = ? AND outline_text IS NOT NULL",
            self._question.name,
        )
        for number, text, points in taken.fetchall():
            wanted, item = listed.pop(text, None), items.get(number)
            if wanted is None:
                if item == RubricEntry(number, text, points) and not any(self._holders(number)):
                    self.remove(RubricEntry(number, text, points), who)
                    self._set_origin(number, None, None)
            elif wanted != points:
                if item:
                    self.edit(item, item.text, wanted, who)
                self._set_origin(number, text, wanted)
        for text, points in listed.items():
            self._database.run(
                "INSERT INTO rubric VALUES (NULL, ?, ?, ?, 0, ?, ?)",
                self._question.name,
                *(text, points) * 2,
            )

    def _set_origin(self, item: int, text: str | None, points: float | None) -> None:
        self._database.run(
            "UPDATE rubric SET outline_text = ?, outline_points = ? WHERE id = ?",
            *(text, points, item),
        )

    def _unchanged(self, seen: RubricEntry) -> dict[int, RubricEntry]:
        if self.items().get(seen.id) != seen:
            raise Conflict("This rubric item was changed elsewhere.")
        return self.items(removed_too=True)

    def _holders(self, item: int) -> Iterator[tuple[str, StoredMark]]:
        for one in judged(self._database, self._question):
            if item in one.mark.judgement.items:
                yield one.submission.student, one.mark

    def _log(
        self,
        student: str | None,
        who: str,
        why: str,
        before: float | None,
        after: float | None,
        text: str,
    ) -> None:
        change = Change(who, now(), why, self._question.name, before, after, text)
        record(self._database, student, change)


def _checked(text: str, points: float) -> str:
    if not text.strip():
        raise UserError("A rubric item needs a text.")
    if len(text) > LONGEST_TEXT:
        raise UserError(f"A rubric item holds at most {LONGEST_TEXT:,} characters.")
    if not isfinite(points) or abs(points) > 1e6:
        raise UserError("A rubric item's points must be a number of ordinary size.")
    return text.strip()
