"""Filling in an LMS's sheet, and accounting for every student who got no grade in it."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from decimal import ROUND_HALF_UP, Decimal
from pathlib import Path
from typing import NamedTuple

from classmark.errors import UserError
from classmark.gradebook.rows import Row
from classmark.gradebook.submission import Submission
from classmark.lms.matching import Match, match
from classmark.lms.people import PERSON_WANTED, Person, rate_header, read_people
from classmark.lms.sheets import SYSTEMS, GradeColumn, grade_column
from classmark.lms.table import Table, heading, read_number, read_table
from classmark.results import Outline
from classmark.terminal import printable_line

_EXCUSED = frozenset({"ex", "excused", "exempt", "exempted"})


@dataclass
class Export:
    """The filled sheet and what the TA must know about it. The lists hold students, in words."""

    content: bytes = b""
    column: str = ""
    filled: int = 0
    notes: list[str] = field(default_factory=list)
    not_in_sheet: list[str] = field(default_factory=list)
    not_in_gradebook: list[str] = field(default_factory=list)
    unmarked: list[str] = field(default_factory=list)
    ungradable: list[str] = field(default_factory=list)
    missing: list[str] = field(default_factory=list)
    contested: list[str] = field(default_factory=list)
    locked: list[str] = field(default_factory=list)
    replaced: list[str] = field(default_factory=list)
    capped: list[str] = field(default_factory=list)
    by_name: list[str] = field(default_factory=list)
    doubtful: list[str] = field(default_factory=list)

    def summary(self) -> list[str]:
        """Lines of plain text."""
        lines = [f"Filled in {self.filled} grade{'s' * (self.filled != 1)} under {self.column!r}."]
        lines += self.notes
        for title, students in (
            ("Handed in, but no single line of the sheet fits", self.not_in_sheet),
            ("Not filled in: in the sheet, but no submission fits", self.not_in_gradebook),
            ("Not filled in: answers wait for a mark", self.unmarked),
            ("Not filled in: could not be graded", self.ungradable),
            ("Not filled in: handed in nothing", self.missing),
            ("Not filled in: more than one submission fits", self.contested),
            ("Not filled in: excused or locked in the sheet", self.locked),
            ("Replaced a different grade", self.replaced),
            ("Cut to the maximum, since Moodle takes no more", self.capped),
            ("Matched by name alone", self.by_name),
            ("Filled in, with a warning", self.doubtful),
        ):
            if students:
                lines += [f"{title} ({len(students)}):", *(f"  {text}" for text in students)]
        return list(map(printable_line, lines))


class _Total(NamedTuple):
    """The little of a row that is needed, so that the class's results are never all in memory."""

    submission: Submission
    total: float | None
    unmarked: tuple[str, ...]
    status: str


def export_sheet(
    rows: Iterable[Row], outline: Outline, lms: str, template: Path, column: str | None = None
) -> Export:
    """Put each finished total into the LMS's own sheet, and change nothing else in it."""
    if (lms := lms.lower()) not in SYSTEMS:
        raise UserError(f"Cannot export to {lms!r}. Choose one of {', '.join(SYSTEMS)}.")
    table = read_table(template, rate_header, PERSON_WANTED)
    people = read_people(table)
    target = grade_column(table, people, lms, outline, column)
    grades = {
        row.submission.student: _Total(row.submission, row.total, row.unmarked, row.status)
        for row in rows
    }
    export = Export(column=table.header[target.index])
    links: dict[int, list[Match]] = defaultdict(list)
    for link in match(people, (grade.submission for grade in grades.values())):
        links[link.person.line.number].append(link)
    linked = {link.submission.student for found in links.values() for link in found}
    export.not_in_sheet = [
        f"{submission.student} ({submission.name or submission.file})"
        for submission, *_ in grades.values()
        if submission.parts and submission.student not in linked
    ]
    if export.not_in_sheet and not linked:
        raise UserError(
            f"Nobody in {template} fits a graded student: it has {people[0]}, and the gradebook "
            f"has {export.not_in_sheet[0]}. Download the sheet with names and ids, or grade with "
            "a --roster that holds both kinds of id."
        )

    maximum = read_number(target.maximum)
    if target.maximum and maximum is None:
        raise UserError(f"{template} gives the maximum as {target.maximum!r}, which is no number.")
    scale = maximum / outline.possible if maximum and outline.possible else 1.0
    if not maximum:
        export.notes.append(f"The sheet names no maximum. Grades are out of {outline.possible:g}.")
    elif scale != 1:
        export.notes.append(
            f"The sheet's maximum is {maximum:g} and the assignment's is {outline.possible:g}, "
            "so every grade was scaled to the sheet's."
        )
    comma = _uses_decimal_comma(table, target)
    changeable = table.column({"gradecanbechanged"})
    values = {}
    for person in people:
        old = person.line[target.index]
        total = _total(person, old, links[person.line.number], grades, export)
        if total is None:
            continue
        if heading(old) in _EXCUSED or heading(person.line[changeable]) == "no":
            export.locked.append(str(person))
            continue
        points = total * scale
        if lms == "moodle" and maximum and round(points, 2) > maximum:
            export.capped.append(f"{person}: {points:g}")
            points = maximum
        new = _written(points, target.maximum, comma)
        export.filled += 1
        if read_number(old) != read_number(new):
            values[person.line.number] = new
            if read_number(old) is not None:
                export.replaced.append(f"{person}: {old} became {new}")
    export.content = table.filled(target.index, values)
    return export


def _total(
    person: Person, old: str, links: list[Match], grades: dict[str, _Total], export: Export
) -> float | None:
    """The person's finished total; or None, with the reason entered in the export."""
    who = f"{person}, whose cell still says {old}" if old else str(person)
    # A stray PDF, or a roster's line from before the work came in, is no rival.
    rivals = [link for link in links if grades[link.submission.student].total is not None]
    rivals = rivals or [link for link in links if link.submission.parts][:1] or links[:1]
    if not rivals:
        export.not_in_gradebook.append(who)
        return None
    if len(rivals) > 1:
        export.contested.append(f"{who}: {', '.join(link.submission.file for link in rivals)}")
        return None
    submission, total, unmarked, status = grades[rivals[0].submission.student]
    if total is None:
        if submission.parts:
            export.ungradable.append(f"{who}: {status}")
        else:
            export.missing.append(who)
    elif unmarked:
        export.unmarked.append(f"{who}: {', '.join(unmarked)}")
    else:
        if rivals[0].by_name:
            export.by_name.append(f"{person}: {submission.file}")
        export.doubtful += [f"{person}: {warning}" for warning in submission.warnings]
        return total
    return None


def _uses_decimal_comma(table: Table, target: GradeColumn) -> bool:
    own = [target.maximum, *(line[target.index] for line in table.lines)]
    for cells in (own, (cell for line in table.lines for cell in line.cells)):
        for cell in cells:
            if number := re.fullmatch(r"\d+([.,])\d+", cell):
                return number[1] == ","
    # Spreadsheets separate with semicolons where the comma is taken.
    return table.separator == ";"


def _written(points: float, maximum: str, comma: bool) -> str:
    text = str(Decimal(f"{points:.9f}").quantize(Decimal("0.01"), ROUND_HALF_UP) + 0)
    if not re.search(r"[.,]\d\d", maximum):
        text = text.rstrip("0").rstrip(".")
    return text.replace(".", ",") if comma else text
