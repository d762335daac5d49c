"""Canvas's gradebook export, and its list of a group set's members."""

import re
from dataclasses import replace

from classmark.lms.people import PERSON_HEADINGS, Columns, plain_columns
from classmark.lms.sheet_format import GradeColumn, SheetFormat
from classmark.lms.table import Table, heading, read_number

# Canvas's importer passes over every column with these words in its heading.
_TOTALS = re.compile(r"(?:Current|Final) (?:Score|Points|Grade)|Override (?:Score|Grade|Status)")


def _is_gradebook(table: Table) -> bool:
    needed = ({"section", "sisloginid", "sisuserid"}, {"id"}, {"student", "lastname"})
    return all(map(table.columns, needed))


def _people_columns(table: Table) -> Columns | None:
    if _is_gradebook(table):
        key, name = table.column({"id"}), table.column({"student"})
        return replace(plain_columns(table), lms="canvas", key=key, name=name)
    if (key := table.column({"canvasuserid"})) is None:
        return None
    columns = plain_columns(table)
    # The list of groups starts with the name, whose heading alone is translated.
    name = 0 if key == 1 and 0 not in columns.ids and columns.group != 0 else None
    named = columns.name is not None or columns.first is not None
    return replace(columns, lms="canvas", key=key, name=columns.name if named else name)


def _grade_columns(table: Table) -> list[GradeColumn]:
    if not _is_gradebook(table):
        return []
    points = next(
        (line for line in table.lines[:3] if "pointspossible" in map(heading, line.cells)), None
    )
    columns = [
        GradeColumn(i, re.sub(r"\(\d+\)$", "", cell).rstrip(), points[i] if points else "")
        for i, cell in enumerate(table.header.cells)
        if cell
        and heading(cell) not in PERSON_HEADINGS | {"section", "rootaccount"}
        and not _TOTALS.search(cell)
    ]
    # Totals are "(read only)". A column with no id is one that Canvas will offer to create.
    columns = [c for c in columns if not c.maximum or read_number(c.maximum) is not None]
    return [c for c in columns if c.title != table.header[c.index] or c.maximum] or columns


FORMAT = SheetFormat(
    "Grades > Export", _grade_columns, _people_columns, "Student, ID and Section columns"
)
