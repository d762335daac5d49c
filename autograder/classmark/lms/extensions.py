"""Who has longer, and until when."""

import re
from collections.abc import Collection
from pathlib import Path

from msgspec.structs import replace

from classmark.errors import UserError
from classmark.gradebook.matching import id_key
from classmark.gradebook.people import Extension
from classmark.lms.dates import read_dates
from classmark.lms.people import PERSON_WANTED, Listed, is_blank, list_people
from classmark.lms.sheets import find_columns, rate_header
from classmark.lms.table import Line, Table, heading, read_number, read_table

_DATES = frozenset(
    {
        *("due", "duedate", "dueat", "newdue", "newduedate", "extendeddue", "extendedduedate"),
        *("deadline", "newdeadline", "extendeddeadline", "until", "extendedto", "extendeduntil"),
        *("extensionuntil", "extensiondate"),
    }
)
_DAYS = frozenset(
    {"days", "extradays", "extensiondays", "daysextension", "daysextended", "extension"}
)
_HOURS = frozenset({"hours", "extrahours", "extensionhours"})
_ASSIGNMENT = frozenset({"assignment", "assignmentname", "homework", "assessment"})
_VERDICT = frozenset({"approved", "granted", "status", "decision"})
_NOT_GRANTED = frozenset({"no", "n", "false", "denied", "rejected", "declined", "pending"})
_MOST_BARE_DAYS = 21  # under "extension", a larger number is as likely to be hours
_LENGTH = re.compile(r"(\S{1,20}?)\s*(h|hrs?|hours?|d|days?|w|weeks?)?", re.IGNORECASE)
_WANTED = f"{PERSON_WANTED}, and a column named due, days or hours"


def read_extensions(path: Path, assignment: Collection[str] = ()) -> list[Extension]:
    """One extension for each person. A line with neither a date nor a length gives none.

    `assignment` has its name and title, for a table that covers a whole term.
    """
    table = read_table(path, _rate_header, _WANTED, ("extension",))
    columns = find_columns(table)
    dates = table.columns(_DATES)
    if len(dates) > 1:
        names = " and ".join(repr(table.header[column]) for column in dates)
        raise UserError(f"{path} has the columns {names}. Keep only the new due date.")
    units = dict.fromkeys(table.columns(_DAYS), "d") | dict.fromkeys(table.columns(_HOURS), "h")
    either = table.columns({"extension"})  # holds lengths or dates
    people = list_people(table, columns)
    _refuse_nameless(table, people, [*dates, *units])

    dated = {}
    for line, _ in people:
        cells = [line[i] for i in dates] + [line[i] for i in either if not _length(line[i], "d")]
        cells = [columns.own_dues.get(line.number, ""), *cells]
        if text := next((cell for cell in cells if not is_blank(cell)), ""):
            dated[line.number] = text
    periods = read_dates(dated)

    granted: dict[object, Extension] = {}
    for line, person in people:
        if isinstance(period := periods.get(line.number), ValueError):
            raise table.error(line, str(period))
        # Beside a date, a cell that is no length is a remark.
        given = {
            i: unit
            for i, unit in units.items()
            if not is_blank(line[i]) and (not period or _length(line[i], unit))
        }
        if not period and not given:
            continue
        length, withheld = _total_length(table, line, given), _why_withheld(table, line, assignment)
        extension = Extension(person, line.number, period and period.end, *length, withheld)
        key = *map(id_key, person.ids.values()), id_key(person.name), withheld and line.number
        earlier = granted.setdefault(key, extension)
        if earlier != replace(extension, person=earlier.person, line=earlier.line):
            raise table.error(
                line, f"{person} has another extension on line {earlier.line}; keep one"
            )
    return list(granted.values())


def _why_withheld(table: Table, line: Line, assignment: Collection[str]) -> str:
    which = line[table.column(_ASSIGNMENT)]
    if assignment and heading(which) not in ("", "all", *map(heading, assignment)):
        return f"for {which!r}, and this assignment is called {' or '.join(map(repr, assignment))}"
    verdict = line[table.column(_VERDICT)]
    return f"marked {verdict!r}" if heading(verdict) in _NOT_GRANTED else ""


def _rate_header(line: Line, following: Line) -> int:
    lengths = sum(heading(cell) in _DATES | _DAYS | _HOURS for cell in line.cells)
    people = rate_header(line, following)
    return people + lengths if people and lengths else 0


def _refuse_nameless(table: Table, people: list[Listed], columns: list[int]) -> None:
    """Such a line may be the lower half of a merged cell, and would be lost without a word."""
    named = {line.number for line, _ in people}
    for line in table.lines:
        filled = [i for i, cell in enumerate(line.cells) if not is_blank(cell)]
        if line.number not in named and filled and filled[0] in columns:
            raise table.error(line, f"{line[filled[0]]!r} has no student beside it")


def _length(cell: str, unit: str) -> tuple[float, float] | None:
    """Whole days and hours."""
    found = _LENGTH.fullmatch(cell)
    if not found or (amount := read_number(found[1])) is None:
        return None
    unit = (found[2] or unit)[0].lower()
    if unit == "h":
        return 0, amount
    if not found[2] and amount > 40_000:  # a spreadsheet's date that has lost its format
        return None
    days, fraction = divmod(amount * (7 if unit == "w" else 1), 1)
    return days, round(fraction * 24, 6)


def _total_length(table: Table, line: Line, units: dict[int, str]) -> tuple[float, float]:
    days = hours = 0.0
    for column, unit in units.items():
        if (length := _length(line[column], unit)) is None:
            raise table.error(line, f"{line[column]!r} is not a number of days or hours")
        if (
            heading(table.header[column]) == "extension"
            and (read_number(line[column]) or 0) > _MOST_BARE_DAYS
        ):
            raise table.error(line, f"{line[column]!r} may be days or hours; write its unit too")
        days, hours = days + length[0], hours + length[1]
        if days + hours / 24 > 366:
            raise table.error(line, f"{line[column]!r} is more than a year")
    return days, hours
