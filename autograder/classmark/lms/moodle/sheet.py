"""Moodle's two sheets: an assignment's grading worksheet, and the export of a whole gradebook."""

import re
from dataclasses import replace

from classmark.lms.moodle import worksheet
from classmark.lms.people import Columns, plain_columns
from classmark.lms.sheet_format import GradeColumn, SheetFormat
from classmark.lms.table import Line, Table

# "Assignment: KNN (Real)" holds points, unlike the columns of percentages, letters and feedback.
_POINTS = re.compile(
    r" \((?:real|punkte|brut|punteggio|reëel|reell|erreala|gerçek|tikrasis|πραγματικό|значение"
    r"|бали|حقيقي|実データ|실점수|分数)\)$",
    re.IGNORECASE,
)
# Any other kind of activity stays in the title, so that "Quiz: KNN" is not taken for KNN itself.
_ASSIGNMENT = re.compile(r"^(?:Assignment|Aufgabe|Devoir|Tarea|Compito|Opdracht|Tasca)\s?:\s")


def _gradebook_columns(header: Line) -> list[GradeColumn]:
    return [
        GradeColumn(i, _ASSIGNMENT.sub("", cell[: found.start()]))
        for i, cell in enumerate(header.cells)
        if (found := _POINTS.search(cell))
    ]


def _people_columns(table: Table) -> Columns | None:
    if not (grades := _gradebook_columns(table.header)):
        return worksheet.people_columns(table)
    columns, before = plain_columns(table), range(grades[0].index)
    addresses = [i for i in before if any("@" in line[i] for line in table.lines)]
    if columns.first is None and columns.name is None and addresses == [5]:
        # These are the columns of a site that has not chosen others, in any language.
        columns = replace(columns, first=0, last=1, ids=[2])
    return replace(columns, ids=[*columns.ids, *addresses], lms="moodle")


def _grade_columns(table: Table) -> list[GradeColumn]:
    columns = _gradebook_columns(table.header)
    return [c for c in columns if not c.title.endswith(" total")] or worksheet.grade_columns(table)


FORMAT = SheetFormat(
    "the assignment's Download grading worksheet, or for several with Grades > Export",
    _grade_columns,
    _people_columns,
    "Identifier column, or its gradebook's columns of real grades",
    lambda line, following: worksheet.is_header(line, following) or bool(_gradebook_columns(line)),
    renumbers=True,
)
