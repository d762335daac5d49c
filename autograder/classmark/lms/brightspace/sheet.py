"""Brightspace's grade export, whose headings read `Title Points Grade <Numeric MaxPoints:20>`."""

import re

from classmark.lms.sheet_format import GradeColumn, SheetFormat
from classmark.lms.table import Table

_POINTS_GRADE = re.compile(r"Points[ _]Grade *(<.*>)?$", re.IGNORECASE)
_MAXIMUM = re.compile(r"Max[ _]?Points[: _]*([\d.,]+)", re.IGNORECASE)


def _grade_columns(table: Table) -> list[GradeColumn]:
    columns = []
    for i, cell in enumerate(table.header.cells):
        if found := _POINTS_GRADE.search(cell):
            maximum = _MAXIMUM.search(found[1] or "")
            title = cell[: found.start()].strip()
            columns.append(GradeColumn(i, title, maximum[1] if maximum else ""))
    return columns


FORMAT = SheetFormat("Grades > Export, with Points grade ticked", _grade_columns)
