"""An assignment's grading worksheet in Moodle.

Its headings are translated, but its columns keep their order. Those in brackets may be absent:
identifier, [name, other ids], status, [opens, due, cut-off], [group], [marker], grade, maximum,
[workflow], can be changed, [time of handing in, online text], time of grading, [feedback].
"""

import re
from collections import Counter
from contextlib import suppress
from dataclasses import replace

from classmark.assignment.dates import read_period
from classmark.errors import UserError
from classmark.lms.people import PERSON_HEADINGS, Columns, is_blank, plain_columns
from classmark.lms.sheet_format import GradeColumn
from classmark.lms.table import Line, Table, heading, read_number

_PARTICIPANT = re.compile(r"[^\W\d]\D*\d+")
_YEAR = re.compile(r"(?<!\d)\d{4}(?!\d)")
_CLOCK = re.compile(r"\d[:.h]\d\d")
_DRAFT = re.compile(
    r"(?:draft|entwurf|brouillon|borrador|esborrany|bozza|concept|utkast|taslak|zirriborroa"
    r"|trabalho em curso|versión preliminar|juodraštis|προσχέδιο|черновик|чорновик|مسودة"
    r"|下書き|초안|草稿) ?[(（]",
    re.IGNORECASE,
)
_NO = frozenset(
    {"no", "nein", "non", "nee", "nej", "não", "ne", "nu", "ez", "hayır", "όχι", "нет", "ні", "否"}
)


def is_header(header: Line, first: Line) -> bool:
    """Whether these could open a worksheet in any language."""
    return (
        sum(map(bool, header.cells)) >= 7
        and not any(re.search(r"\d", cell) for cell in header.cells)
        and heading(header[0]) not in PERSON_HEADINGS - {"id", "identifier"}
        # A list of one's own may start with "s017" too, but does not have a word there.
        and bool(re.fullmatch(r"\D{3,}\d+", first[0]))
        and _maximum_column([first]) is not None
        and (
            any(re.fullmatch(r"\d+[.,]\d+", cell) for cell in first.cells)
            or any(cell == "-" or _is_time(cell) for cell in first.cells)
        )
    )


def people_columns(table: Table) -> Columns | None:
    if (key := _participant_column(table)) is None:
        return None
    columns = plain_columns(table)
    grade, maximum = _grade_and_maximum(table)
    before = range(key + 1, len(table.header.cells) if grade is None else grade)
    addresses = [i for i in before if _mostly(table, i, "@")]
    name = columns.name
    # Under blind marking the status stands where the name would.
    varied = len({line[key + 1] for line in table.lines}) > len(table.lines) / 2
    if name is None and varied and len(before) > 1 and heading(table.header[key + 1]) != "status":
        name = key + 1
    submitted = columns.submitted
    if submitted is None and len(times := _time_columns(table, maximum)) > 1:
        submitted = times[0]

    due, own_dues, warnings = _due_column(table, before), {}, {}
    statuses = table.columns({"status"}) or [i for i in before if i not in (name, columns.group)]
    for line in table.lines:
        cells = [line[i] for i in statuses]
        if not is_blank(date := next(filter(None, map(_extension, cells)), line[due])):
            own_dues[line.number] = date
        if any(map(_DRAFT.match, cells)):
            warnings[line.number] = "Moodle has this work as a draft, which was not submitted."
    return replace(
        columns,
        ids=[*columns.ids, key, *addresses],
        name=name,
        submitted=submitted,
        lms="moodle",
        key=key,
        own_dues=own_dues,
        warnings=warnings,
    )


def grade_columns(table: Table) -> list[GradeColumn]:
    if _participant_column(table) is None:
        return []
    if table.columns({"scale"}):
        raise UserError(
            f"{table.path} is graded on a scale. Set the grade type to Point in Moodle."
        )
    grade, maximum = _grade_and_maximum(table)
    if grade is None:
        return []
    usual = Counter(line[maximum] for line in table.lines if line[maximum]).most_common(1)
    changeable = table.column({"gradecanbechanged"})
    if changeable is None and (times := _time_columns(table, maximum)):
        changeable = times[0] - 1
    locked = frozenset(line.number for line in table.lines if heading(line[changeable]) in _NO)
    points = usual[0][0] if usual else ""
    return [GradeColumn(grade, table.header[grade], points, only=True, capped=True, locked=locked)]


def _participant_column(table: Table) -> int | None:
    column = table.column({"identifier"})
    if column is None and table.lines and is_header(table.header, table.lines[0]):
        column = 0 if _maximum_column(_participants(table)) else None
    return column if any(_PARTICIPANT.fullmatch(line[column]) for line in table.lines) else None


def _participants(table: Table) -> list[Line]:
    return [line for line in table.lines if _PARTICIPANT.fullmatch(line[0])]


def _grade_and_maximum(table: Table) -> tuple[int | None, int | None]:
    if (grade := table.column({"grade"})) is not None:
        return grade, table.column({"maximumgrade"})
    maximum = _maximum_column(_participants(table))
    return (maximum - 1, maximum) if maximum else (None, None)


def _maximum_column(lines: list[Line]) -> int | None:
    """The maximum is the same on every line, follows the grade, and is followed by words."""
    for i in reversed(range(2, len(lines[0].cells) if lines else 0)):
        maximum = read_number(lines[0][i])
        if maximum and all(
            read_number(line[i]) == maximum
            and (is_blank(line[i - 1]) or read_number(line[i - 1]) is not None)
            and line[i + 1]
            and read_number(line[i + 1]) is None
            for line in lines
        ):
            return i
    return None


def _mostly(table: Table, column: int, sign: str) -> bool:
    return sum(sign in line[column] for line in table.lines) > len(table.lines) / 2


def _is_time(cell: str) -> bool:
    return len(cell) < 100 and bool(_YEAR.search(cell) and _CLOCK.search(cell)) and "@" not in cell


def _time_columns(table: Table, maximum: int | None) -> list[int]:
    """The times of handing in and of grading, which are "-" where there is none."""
    after = range(maximum + 1, len(table.header.cells)) if maximum else ()
    lines = _participants(table)
    return [i for i in after if all(line[i] == "-" or _is_time(line[i]) for line in lines)]


def _due_column(table: Table, before: range) -> int | None:
    """It is the second of three that follow the status, any of which may be empty."""
    if (due := table.column({"duedate"})) is not None:
        return due
    status = None
    for i in before:
        cells = [line[i] for line in table.lines if line[i]]
        if cells and all(_is_time(cell) and " - " not in cell for cell in cells):
            return status + 2 if status is not None and status + 3 in before else None
        status = i if cells else status
    return None


def _extension(status: str) -> str:
    """The date in "Submitted - Extension granted until: ...". No other part of a status has one."""
    _, dash, last = status.rpartition(" - ")
    if not (last.startswith("Extension granted") or (dash and _is_time(last[-99:]))):
        return ""
    # The date starts at the first word from which the rest can be read.
    for word in re.finditer(r"(?<![^\s:：])\S", re.split(r"(?<=\d)", last[:200])[0]):
        with suppress(ValueError):
            read_period(last[word.start() :], day_first=True)
            return last[word.start() :]
    return last
