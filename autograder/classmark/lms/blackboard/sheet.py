"""Blackboard's Grade Center download, whose headings read `Title [Total Pts: 20 Score] |123`."""

import re

from classmark.lms.sheet_format import GradeColumn, SheetFormat
from classmark.lms.table import Table

_POINTS = re.compile(r"\[([^:\[\]]*):([^\[\]]*)\] *(?:\| *\d+)?$")
_COLUMN_ID = re.compile(r"\| *\d+$")
_NUMBER = re.compile(r"\d(?:[\d.,]|\s(?=\d{3}))*")


def _grade_columns(table: Table) -> list[GradeColumn]:
    columns = []
    for i, cell in enumerate(table.header.cells):
        if (points := _POINTS.search(cell)) and (number := _NUMBER.search(points[2])):
            maximum = _without_thousands(number[0], english=points[1] == "Total Pts")
            columns.append(GradeColumn(i, cell[: points.start()].strip(), maximum))
        elif column_id := _COLUMN_ID.search(cell):
            columns.append(GradeColumn(i, cell[: column_id.start()].strip()))
    return columns


def _without_thousands(number: str, english: bool) -> str:
    """A heading groups thousands, and never pads its decimals with zeros."""
    number = "".join(number.split())
    if not re.fullmatch(r"[1-9]\d{0,2}([.,])\d{3}(?:\1\d{3})*", number):
        return number
    if number.endswith("0") or (english and "," in number):
        return re.sub(r"\D", "", number)
    # In an unknown language 1,125 could be either, so it is passed on as no number.
    return number if english else f"{number}, with decimals or thousands"


FORMAT = SheetFormat(
    "Grade Center > Work Offline > Download",
    _grade_columns,
    awaiting=re.compile(r"-?|(?:Needs (?:Grading|Marking)|In Progress) ?(?:\(.*\))?", re.I),
)
