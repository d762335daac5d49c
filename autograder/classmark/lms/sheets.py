"""The LMSs whose grade sheets are known. Any of those sheets also serves as a roster."""

from classmark.lms.blackboard import sheet as blackboard
from classmark.lms.brightspace import sheet as brightspace
from classmark.lms.canvas import sheet as canvas
from classmark.lms.moodle import sheet as moodle
from classmark.lms.people import PERSON_HEADINGS, Columns, plain_columns
from classmark.lms.table import Line, Table, heading

SHEETS = {
    "canvas": canvas.FORMAT,
    "moodle": moodle.FORMAT,
    "blackboard": blackboard.FORMAT,
    "brightspace": brightspace.FORMAT,
}


def rate_header(line: Line, following: Line) -> int:
    known = sum(heading(cell) in PERSON_HEADINGS for cell in line.cells)
    return known + any(sheet.is_header(line, following) for sheet in SHEETS.values())


def find_columns(table: Table) -> Columns:
    own = (sheet.people_columns(table) for sheet in SHEETS.values())
    return next(filter(None, own), None) or plain_columns(table)
