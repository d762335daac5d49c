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
_TRANSLATED = re.compile(
    r"(?:Teilnehmer/in|Participante|Partecipante|Deelnemer|Deltagare|Участник|Учасник|参加者|参与人"
    r"|참가자|Katılımcı) ?\d+"
)
_YEAR = re.compile(r"(?<!\d)\d{4}(?!\d)")
_CLOCK = re.compile(r"(?<![\d.])\d\d?[:.h]\d\d(?![\d.@])")
_DECIMAL = re.compile(r"\d+[.,]\d+")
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
        and (
            len(_time_columns([first])) > 1
            or (_maximum_column([first]) is not None and any(map(_DECIMAL.fullmatch, first.cells)))
        )
    )


def people_columns(table: Table) -> Columns | None:
    if (key := _participant_column(table)) is None:
        return _rearranged(table)
    columns = plain_columns(table)
    submitted, times = columns.submitted, _time_columns(_participants(table))
    grade, _ = _grade_and_maximum(table)
    if submitted is None and len(times) > 1 and times[-2] > (grade or 0):
        submitted = times[-2]
    before = range(key + 1, grade or submitted or len(table.header.cells))
    addresses = [i for i in before if any("@" in line[i] for line in table.lines)]
    name = columns.name
    # Under blind marking the status stands where the name would.
    varied = len({line[key + 1] for line in table.lines}) > len(table.lines) / 2
    if name is None and varied and len(before) > 1 and heading(table.header[key + 1]) != "status":
        name = None if key + 1 in addresses else key + 1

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
    times = [i for i in _time_columns(_participants(table)) if i > grade]
    if changeable is None and times:
        changeable = times[0] - 1
    locked = frozenset(line.number for line in table.lines if heading(line[changeable]) in _NO)
    points = usual[0][0] if usual else ""
    return [GradeColumn(grade, table.header[grade], points, only=True, capped=True, locked=locked)]


def _rearranged(table: Table) -> Columns | None:
    """A translated worksheet that has lost its shape still lists people, but tells no more."""
    if not any(_TRANSLATED.fullmatch(cell) for line in table.lines[:5] for cell in line.cells):
        return None
    warning = (
        f"{table.path.name} looks like Moodle's worksheet with its columns or first lines changed, "
        "so its times and extensions are not read. Give it as Moodle wrote it."
    )
    return replace(plain_columns(table), warnings={line.number: warning for line in table.lines})


def _participant_column(table: Table) -> int | None:
    column = table.column({"identifier"})
    if column is None and table.lines and is_header(table.header, table.lines[0]):
        lines = _participants(table)
        alike = len({re.sub(r"\d", "", line[0]) for line in lines}) == 1
        timed = len(_time_columns(lines)) > 1 and plain_columns(table).submitted is None
        column = 0 if alike and (timed or _maximum_column(lines)) else None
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


def _is_time(cell: str) -> bool:
    """A status may end in a time too, but its first part has no year."""
    return len(cell) < 100 and bool(_YEAR.search(cell.partition(" - ")[0]) and _CLOCK.search(cell))


def _time_columns(lines: list[Line]) -> list[int]:
    """The last two have the times of handing in and of grading, or "-" where there is none."""
    columns = range(3, len(lines[0].cells) if lines else 0)
    return [i for i in columns if all(line[i] == "-" or _is_time(line[i]) for line in lines)]


def _due_column(table: Table, before: range) -> int | None:
    """It is the second of three that follow the status, any of which may be empty."""
    if (due := table.column({"duedate"})) is not None:
        return due
    status = None
    for i in before:
        cells = [line[i] for line in table.lines if line[i]]
        if cells and all(map(_is_time, cells)):
            return status + 2 if status is not None and status + 3 in before else None
        status = i if cells else status
    return None


def _extension(status: str) -> str:
    """The date in "Submitted - Extension granted until: ...". No other part of a status has one."""
    _, dash, last = status.rpartition(" - ")
    if not (last.startswith("Extension granted") or (dash and _CLOCK.search(last))):
        return ""
    # The date starts at the first word from which the rest can be read.
    for word in re.finditer(r"(?<![^\s:：])\S", re.split(r"(?<=\d)", last[:200])[0]):
        with suppress(ValueError):
            read_period(last[word.start() :], day_first=True)
            return last[word.start() :]
    return last
