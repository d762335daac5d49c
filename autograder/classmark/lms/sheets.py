"""Where each LMS's sheet wants a grade, and out of how many points."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

from classmark.errors import UserError
from classmark.lms.people import PERSON_HEADINGS, Person
from classmark.lms.table import Table, heading, read_number
from classmark.results import Outline


@dataclass(frozen=True)
class GradeColumn:
    index: int
    title: str
    maximum: str  # as the sheet writes it; empty if it does not say


def _canvas(table: Table) -> list[GradeColumn]:
    points = next(
        (line for line in table.lines if "pointspossible" in map(heading, line.cells)), None
    )
    columns = [
        GradeColumn(i, re.sub(r"\s*\(\d+\)$", "", cell), points[i] if points else "")
        for i, cell in enumerate(table.header.cells)
        if cell and heading(cell) not in PERSON_HEADINGS | {"section", "rootaccount"}
    ]
    # Totals are "(read only)". A column with no id is one that Canvas will offer to create.
    columns = [c for c in columns if not c.maximum or read_number(c.maximum) is not None]
    return [c for c in columns if c.title != table.header[c.index] or c.maximum] or columns


def _moodle(table: Table) -> list[GradeColumn]:
    if table.columns({"scale"}):
        raise UserError(
            f"{table.path} is graded on a scale. Set the grade type to Point in Moodle."
        )
    grade, maximum = table.column({"grade"}), table.column({"maximumgrade"})
    if grade is None:
        # In any language the maximum is the same on every line, and follows the grade.
        for i in range(2, len(table.header.cells)):
            values = {line[i] for line in table.lines}
            if len(values) == 1 and read_number(values.pop()):
                grade, maximum = i - 1, i
    if grade is None:
        return []
    usual = Counter(line[maximum] for line in table.lines if line[maximum]).most_common(1)
    return [GradeColumn(grade, table.header[grade], usual[0][0] if usual else "")]


def _by_heading(pattern: str) -> Callable[[Table], list[GradeColumn]]:
    def columns(table: Table) -> list[GradeColumn]:
        found = (re.fullmatch(pattern, cell, re.IGNORECASE) for cell in table.header.cells)
        return [GradeColumn(i, f[1].strip(), f[2] or "") for i, f in enumerate(found) if f]

    return columns


_LAYOUTS = {
    "canvas": (_canvas, "Grades > Export"),
    "moodle": (_moodle, "the assignment's Download grading worksheet"),
    "blackboard": (
        _by_heading(
            r"(.*?)(?:\[[^:\]]*: *(\d[\d.,]*)[^\]]*\] *(?:\| *\d+)?|(?<!\])(?<!\] )\| *\d+)"
        ),
        "Grade Center > Work Offline > Download",
    ),
    "brightspace": (
        _by_heading(r"(.*)Points[ _]Grade *(?:<(?:.*?Max[ _]?Points[: _]*([\d.,]+))?.*>)?"),
        "Grades > Export, with Points grade ticked",
    ),
}
SYSTEMS = tuple(_LAYOUTS)


def grade_column(
    table: Table, people: list[Person], lms: str, outline: Outline, wanted: str | None
) -> GradeColumn:
    find, menu = _LAYOUTS[lms]
    advice = f"Download it from {lms.title()} with {menu}."
    if not people:
        raise UserError(f"{table.path} lists no students. {advice}")
    if people[0].lms and people[0].lms != lms and not find(table):
        raise UserError(f"{table.path} looks like {people[0].lms.title()}'s sheet. {advice}")
    if lms in ("canvas", "moodle") and people[0].lms != lms:
        needs = "Student, ID and Section columns" if lms == "canvas" else "Identifier column"
        raise UserError(f"{table.path} lacks {lms.title()}'s {needs}. {advice}")
    columns = find(table)
    choices = ", ".join(repr(table.header[column.index]) for column in columns)
    if wanted is not None:
        named = _named(table, columns, [wanted]) or [
            GradeColumn(i, table.header[i], "")
            for i in table.columns({heading(wanted)} - PERSON_HEADINGS)
        ]
        if len(named) == 1:
            return named[0]
        trouble = "several grade columns" if named else "no grade column"
        raise UserError(f"{table.path} has {trouble} like {wanted!r}. It has {choices or 'none'}.")
    if not columns:
        raise UserError(f"{table.path} has no grade column. {advice} Or name one with --column.")
    named = columns if lms == "moodle" else _named(table, columns, [outline.name, outline.title])
    if len(named) == 1:
        return named[0]
    # A lone column of another name will do, unless it may hold another assignment's grades.
    if len(columns) == 1 and all(read_number(p.line[columns[0].index]) is None for p in people):
        return columns[0]
    raise UserError(
        f"Say with --column which column of {table.path} is {outline.name}'s: {choices}."
    )


def _named(table: Table, columns: list[GradeColumn], names: list[str]) -> list[GradeColumn]:
    def words(text: str) -> str:
        return " {} ".format(" ".join(re.findall(r"[^\W_]+", text.casefold())))

    keys = [words(name) for name in names if heading(name)]
    return (
        [c for c in columns if words(table.header[c.index]) in keys]
        or [c for c in columns if words(c.title) in keys]
        or [c for c in columns if any(key in words(c.title) for key in keys)]
    )
