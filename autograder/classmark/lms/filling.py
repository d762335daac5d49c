"""Filling in one assignment's column, and accounting for every student who got no grade in it."""

import re
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from classmark.errors import UserError
from classmark.gradebook.people import RosterEntry
from classmark.gradebook.submission import Submission
from classmark.lms.people import Listed
from classmark.lms.roster import entries_in
from classmark.lms.sheet_format import GradeColumn, SheetFormat
from classmark.lms.table import Table, read_number
from classmark.lms.totals import RollCall, Totals, rounded

_OUTDATED = (
    "Not filled in: the sheet shows newer work or a later due date. Grade a new download, with "
    "this sheet as --roster"
)
_THOUSANDS = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")  # or three decimals: there is no telling


@dataclass
class FilledColumn:
    """The new cells, and what staff must know about them. The lists hold students, in words."""

    heading: str
    roll: RollCall
    values: dict[int, str] = field(default_factory=dict)  # by line number, where they change
    filled: int = 0
    notes: list[str] = field(default_factory=list)
    not_numbers: list[str] = field(default_factory=list)
    outdated: list[str] = field(default_factory=list)
    locked: list[str] = field(default_factory=list)
    replaced: list[str] = field(default_factory=list)
    capped: list[str] = field(default_factory=list)
    by_name: list[str] = field(default_factory=list)
    doubtful: list[str] = field(default_factory=list)

    def summary(self) -> list[str]:
        lines = [f"Filled in {self.filled} grade{'s' * (self.filled != 1)} under {self.heading!r}."]
        lines += self.notes
        for title, students in (
            *self.roll.left_out("line of the sheet", "Not filled in").items(),
            ("Not filled in: the cell holds something other than points", self.not_numbers),
            (_OUTDATED, self.outdated),
            ("Not filled in: locked in the sheet", self.locked),
            ("Replaced a different grade", self.replaced),
            ("Cut to the maximum, since the LMS takes no more", self.capped),
            ("Matched by name alone", self.by_name),
            ("Filled in, with a warning", self.doubtful),
        ):
            if students:
                lines += [f"{title} ({len(students)}):", *(f"  {text}" for text in students)]
        return lines


def fill_column(
    table: Table, sheet: SheetFormat, people: list[Listed], column: GradeColumn, totals: Totals
) -> FilledColumn:
    roll = RollCall([person for _, person in people], totals)
    done = FilledColumn(table.header[column.index], roll)
    maximum, possible = read_number(column.maximum), totals.outline.possible
    if column.maximum and maximum is None:
        raise UserError(
            f"{table.path} gives the maximum as {column.maximum!r}, which is no number."
        )
    scale = totals.scale_to(maximum)
    if not maximum:
        done.notes.append(f"The sheet names no maximum. Grades are out of {possible:g}.")
    elif scale != 1:
        done.notes.append(
            f"The sheet's maximum is {maximum:g} and the assignment's is {possible:g}, "
            "so every grade was scaled to the sheet's."
        )
    entries = {str(entry.person): entry for entry in entries_in(table)}
    comma = _uses_decimal_comma(table, column)
    for place, (line, person) in enumerate(people):
        old = "" if sheet.awaiting.fullmatch(line[column.index]) else line[column.index]
        if (found := roll.finished(place, old)) is None:
            continue
        if line.number in column.locked:
            done.locked.append(str(person))
            continue
        if old and read_number(old.removeprefix("-")) is None:
            done.not_numbers.append(f"{person}: {old}")
            continue
        total, by_name = found
        if (entry := entries.get(str(person))) and _shows_more(entry, total.submission):
            done.outdated.append(str(person))
            continue
        points = (total.points or 0.0) * scale
        if column.capped and maximum and round(points, 2) > maximum:
            done.capped.append(f"{person}: {points:g}")
            points = maximum
        new = _written(points, column.maximum, comma)
        done.filled += 1
        if read_number(old) != read_number(new) or _THOUSANDS.fullmatch(old):
            done.values[line.number] = new
            if old and read_number(new) not in (read_number(old), _as_thousands(old)):
                done.replaced.append(f"{person}: {old} became {new}")
        if by_name:
            done.by_name.append(f"{person}: {total.submission.file}")
        done.doubtful += [f"{person}: {warning}" for warning in total.submission.warnings]
    return done


def _shows_more(entry: RosterEntry, work: Submission) -> bool:
    """A sheet's times are those of the course's wall clock."""

    def is_later(theirs: datetime | None, ours: datetime | None) -> bool:
        if theirs is None or ours is None or theirs.tzinfo:
            return False
        return theirs - ours.replace(tzinfo=None) >= timedelta(minutes=1)

    return is_later(entry.submitted, work.latest) or (
        work.penalty > 0 and is_later(entry.due, work.due)
    )


def _as_thousands(cell: str) -> float | None:
    return float(re.sub("[.,]", "", cell)) if _THOUSANDS.fullmatch(cell) else None


def _uses_decimal_comma(table: Table, column: GradeColumn) -> bool:
    decimal = re.compile(r"\d[\d.,]*([.,])\d+")
    if number := decimal.fullmatch(column.maximum):
        return number[1] == ","
    own = (line[column.index] for line in table.lines)
    for cells in (own, (cell for line in table.lines for cell in line.cells)):
        for cell in cells:
            number = decimal.fullmatch(cell)
            if number and read_number(cell) is not None and not _THOUSANDS.fullmatch(cell):
                return number[1] == ","
    # Spreadsheets separate with semicolons where the comma is taken.
    return table.separator == ";"


def _written(points: float, maximum: str, comma: bool) -> str:
    text = str(rounded(points))
    if not re.search(r"[.,]\d\d", maximum):
        text = text.rstrip("0").rstrip(".")
    return text.replace(".", ",") if comma else text
