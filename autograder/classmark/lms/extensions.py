"""Who has longer, and until when."""

import re
from dataclasses import dataclass, field
from datetime import datetime, timedelta, tzinfo
from pathlib import Path

from classmark.errors import UserError
from classmark.gradebook.submission import Submission
from classmark.lms.dates import read_dates
from classmark.lms.matching import match
from classmark.lms.people import PERSON_WANTED, Person, rate_header, read_people
from classmark.lms.table import Line, Table, heading, read_number, read_table

_DATES = frozenset(
    [
        "due",
        "duedate",
        "dueat",
        "newdue",
        "newduedate",
        "extendeddue",
        "extendedduedate",
        "deadline",
        "newdeadline",
        "extendeddeadline",
        "until",
        "extendedto",
        "extendeduntil",
        "extensionuntil",
        "extensiondate",
    ]
)
_DAYS = frozenset(
    ["days", "extradays", "extensiondays", "daysextension", "daysextended", "extension"]
)
_HOURS = frozenset({"hours", "extrahours", "extensionhours"})
_HOURS_IN = {"h": 1, "d": 24, "w": 7 * 24}
_LENGTH = re.compile(r"(\S+?)\s*(h|hrs?|hours?|d|days?|w|weeks?)?", re.IGNORECASE)
_WANTED = "a column named due, days or hours"


@dataclass(frozen=True)
class Extensions:
    granted: dict[str, datetime] = field(default_factory=dict)  # by student
    unclaimed: list[Person] = field(default_factory=list)


def read_extensions(
    path: Path, submissions: list[Submission], due: datetime, zone: tzinfo | None
) -> Extensions:
    table = read_table(path, _rate_header, f"{PERSON_WANTED}, and {_WANTED}")
    people = read_people(table)
    until = _new_dates(table, [person.line for person in people], due, zone)
    granted: dict[str, tuple[datetime, Line]] = {}
    claimed = set()
    # One at a time where a student is listed twice, since equal lines would leave it a tie.
    for turn in _turns([person for person in people if person.line.number in until]):
        for person, submission, _ in match(turn, submissions):
            date = until[person.line.number]
            earlier, line = granted.setdefault(submission.student, (date, person.line))
            if earlier != date:
                raise table.error(
                    person.line, f"{person} has another extension on line {line.number}; keep one"
                )
            claimed.add(person.line.number)
    return Extensions(
        {student: date for student, (date, _) in granted.items()},
        [p for p in people if p.line.number in until and p.line.number not in claimed],
    )


def _turns(people: list[Person]) -> list[list[Person]]:
    turns: list[list[Person]] = []
    seen: dict[str, int] = {}
    for person in people:
        key = str(person).casefold()
        seen[key] = turn = seen.get(key, -1) + 1
        if turn == len(turns):
            turns.append([])
        turns[turn].append(person)
    return turns


def _rate_header(line: Line, following: Line) -> int:
    lengths = sum(heading(cell) in _DATES | _DAYS | _HOURS for cell in line.cells)
    people = rate_header(line, following)
    return people + lengths if people and lengths else 0


def _new_dates(
    table: Table, lines: list[Line], due: datetime, zone: tzinfo | None
) -> dict[int, datetime]:
    dates = table.columns(_DATES)
    if len(dates) > 1:
        names = " and ".join(repr(table.header[column]) for column in dates)
        raise UserError(f"{table.path} has the columns {names}. Keep only the new due date.")
    dated = {line.number: (line, line[i]) for line in lines for i in dates if line[i]}
    units = dict.fromkeys(table.columns(_DAYS), "d") | dict.fromkeys(table.columns(_HOURS), "h")
    until: dict[int, datetime] = {}
    for line in lines:
        for column, unit in units.items():
            if line.number in dated or line[column] in ("", "-"):
                continue
            length = _LENGTH.fullmatch(line[column])
            amount = read_number(length[1]) if length else None
            if length and amount is not None:
                hours = amount * _HOURS_IN[(length[2] or unit)[0].lower()]
                if hours > 366 * 24:
                    raise table.error(line, f"{line[column]!r} is more than a year")
                until[line.number] = until.get(line.number, due) + timedelta(hours=hours)
            elif heading(table.header[column]) == "extension":
                dated[line.number] = line, line[column]
            else:
                raise table.error(line, f"{line[column]!r} is not a number of days or hours")
    return until | read_dates(table, list(dated.values()), zone)
