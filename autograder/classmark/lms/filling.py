"""Filling in one assignment's column, and accounting for every student who got no grade in it."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from decimal import ROUND_HALF_UP, Decimal

from classmark.errors import UserError
from classmark.gradebook.matching import match
from classmark.gradebook.people import Person
from classmark.lms.people import Listed
from classmark.lms.sheet_format import GradeColumn, SheetFormat
from classmark.lms.table import Table, read_number
from classmark.lms.totals import Total, Totals

_THOUSANDS = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")  # or three decimals: there is no telling


@dataclass
class FilledColumn:
    """The new cells, and what staff must know about them. The lists hold students, in words."""

    heading: str
    values: dict[int, str] = field(default_factory=dict)  # by line number, where they change
    filled: int = 0
    matched: int = 0  # those who handed in and have a line
    notes: list[str] = field(default_factory=list)
    not_in_sheet: list[str] = field(default_factory=list)
    not_in_gradebook: list[str] = field(default_factory=list)
    unmarked: list[str] = field(default_factory=list)
    ungradable: list[str] = field(default_factory=list)
    missing: list[str] = field(default_factory=list)
    contested: list[str] = field(default_factory=list)
    not_numbers: list[str] = field(default_factory=list)
    locked: list[str] = field(default_factory=list)
    replaced: list[str] = field(default_factory=list)
    capped: list[str] = field(default_factory=list)
    by_name: list[str] = field(default_factory=list)
    doubtful: list[str] = field(default_factory=list)

    def summary(self) -> list[str]:
        lines = [f"Filled in {self.filled} grade{'s' * (self.filled != 1)} under {self.heading!r}."]
        lines += self.notes
        for title, students in (
            ("Handed in, but no single line of the sheet fits", self.not_in_sheet),
            ("Not filled in: in the sheet, but no submission fits", self.not_in_gradebook),
            ("Not filled in: answers wait for a mark", self.unmarked),
            ("Not filled in: could not be graded", self.ungradable),
            ("Not filled in: handed in nothing", self.missing),
            ("Not filled in: more than one submission fits", self.contested),
            ("Not filled in: the cell holds something other than points", self.not_numbers),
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
    done = FilledColumn(table.header[column.index])
    fitting = _link(people, totals.students, done)
    maximum, possible = read_number(column.maximum), totals.outline.possible
    if column.maximum and maximum is None:
        raise UserError(
            f"{table.path} gives the maximum as {column.maximum!r}, which is no number."
        )
    scale = maximum / possible if maximum and possible else 1.0
    if not maximum:
        done.notes.append(f"The sheet names no maximum. Grades are out of {possible:g}.")
    elif scale != 1:
        done.notes.append(
            f"The sheet's maximum is {maximum:g} and the assignment's is {possible:g}, "
            "so every grade was scaled to the sheet's."
        )
    comma = _uses_decimal_comma(table, column)
    for place, (line, person) in enumerate(people):
        old = "" if sheet.awaiting.fullmatch(line[column.index]) else line[column.index]
        if (found := _finished(person, old, fitting[place], done)) is None:
            continue
        if line.number in column.locked:
            done.locked.append(str(person))
            continue
        if old and read_number(old.removeprefix("-")) is None:
            done.not_numbers.append(f"{person}: {old}")
            continue
        total, by_name = found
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


def _as_thousands(cell: str) -> float | None:
    return float(re.sub("[.,]", "", cell)) if _THOUSANDS.fullmatch(cell) else None


def _link(
    people: list[Listed], totals: list[Total], done: FilledColumn
) -> dict[int, list[tuple[Total, bool]]]:
    """The totals that fit each place in the sheet, and whether they do so by name alone."""
    submissions = [total.submission for total in totals]
    idle = {place for place, submission in enumerate(submissions) if not submission.files}
    links = match([person for _, person in people], [s.person for s in submissions], idle)
    fitting = defaultdict(list)
    for link in links:
        fitting[link.listed].append((totals[link.sought], link.by == "name"))
    linked = {link.sought for link in links} - idle
    done.matched = len(linked)
    done.not_in_sheet = [
        f"{submission.student} ({submission.name or submission.file})"
        for place, submission in enumerate(submissions)
        if place not in linked and place not in idle
    ]
    return fitting


def _finished(
    person: Person, old: str, fitting: list[tuple[Total, bool]], done: FilledColumn
) -> tuple[Total, bool] | None:
    """The person's finished total; or None, with the reason entered in `done`."""
    who = f"{person}, whose cell still says {old}" if old else str(person)
    # A stray PDF, or a roster's line from before the work came in, is no rival.
    rivals = [found for found in fitting if found[0].points is not None]
    rivals = rivals or [found for found in fitting if found[0].submission.files][:1] or fitting[:1]
    if not rivals:
        done.not_in_gradebook.append(who)
        return None
    total = rivals[0][0]
    if len(rivals) > 1:
        done.contested.append(f"{who}: {', '.join(t.submission.file for t, _ in rivals)}")
    elif total.points is None and total.submission.files:
        done.ungradable.append(f"{who}: {total.status}")
    elif total.points is None:
        done.missing.append(who)
    elif total.unmarked:
        done.unmarked.append(f"{who}: {', '.join(total.unmarked)}")
    else:
        return rivals[0]
    return None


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
    text = str(Decimal(f"{points:.9f}").quantize(Decimal("0.01"), ROUND_HALF_UP) + 0)
    if not re.search(r"[.,]\d\d", maximum):
        text = text.rstrip("0").rstrip(".")
    return text.replace(".", ",") if comma else text
