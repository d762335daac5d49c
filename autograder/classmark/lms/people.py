"""The people that a table lists, whether it was typed by hand or came from an LMS."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from classmark.gradebook.people import Person
from classmark.lms.table import Line, Table, heading

_IDS = frozenset(
    {
        *("student", "id", "studentid", "sid", "userid", "username", "user", "login", "loginid"),
        *("netid", "email", "emailaddress", "mail", "studentemail", "sisuserid", "sisloginid"),
        *("integrationid", "identifier", "idnumber", "orgdefinedid", "studentnumber", "studentno"),
        *("number", "matriculationnumber", "canvasid", "canvasuserid", "lmsid", "alias"),
    }
)
_NAMES = frozenset({"name", "fullname", "studentname", "displayname"})
_FIRST = frozenset({"firstname", "first", "givenname", "forename"})
_LAST = frozenset({"lastname", "last", "surname", "familyname"})
_GROUPS = frozenset(
    {
        *("group", "team", "groupname", "teamname", "projectgroup", "projectteam"),
        *("gruppe", "groupe", "grupo", "gruppo", "groep", "grup", "grupp", "grupa", "grupė"),
        *("skupina", "ryhmä", "taldea", "ομάδα", "группа", "группы", "група", "المجموعة"),
        *("グループ", "그룹", "小组"),
    }
)
_SUBMITTED = frozenset({"submitted", "submittedat", "submissiontime", "lastmodifiedsubmission"})
_NO_VALUE = frozenset({"", "-", "–", "—", "n/a", "#n/a"})
PERSON_HEADINGS = _IDS | _NAMES | _FIRST | _LAST
PERSON_WANTED = "a column such as student, id, username, email or name"


@dataclass(frozen=True)
class Columns:
    """Where a table says what about its people."""

    ids: list[int]
    name: int | None = None
    first: int | None = None
    last: int | None = None
    group: int | None = None
    submitted: int | None = None
    lms: str = ""  # whose own sheet this is
    key: int | None = None  # holds the very id that is in that LMS's downloads
    own_dues: dict[int, str] = field(default_factory=dict)  # by line number, as they are written
    warnings: dict[int, str] = field(default_factory=dict)  # by line number


class Listed(NamedTuple):
    line: Line
    person: Person


def is_blank(cell: str) -> bool:
    return cell.casefold() in _NO_VALUE


def plain_columns(table: Table) -> Columns:
    """The columns as their headings tell them."""
    ids, name, first = table.columns(_IDS), table.column(_NAMES), table.column(_FIRST)
    if name is None and first is None and len(ids) > 1:
        student = table.column({"student"})
        if any(" " in line[student] for line in table.lines):
            name = student
    last, group = table.column(_LAST), table.column(_GROUPS)
    return Columns(ids, name, first, last, group, table.column(_SUBMITTED))


def list_people(table: Table, columns: Columns) -> list[Listed]:
    kinds: dict[int, str] = {}
    for column in sorted(set(columns.ids) - {columns.name}):
        kind = heading(table.header[column])
        kinds[column] = kind if kind and kind not in kinds.values() else f"{kind}{column + 1}"
    people = []
    for line in table.lines:
        # An id may follow "#" or "'", which keep a spreadsheet from dropping its leading zeros.
        ids = {
            kind: text
            for column, kind in kinds.items()
            if not is_blank(line[column]) and (text := _one_line(line[column].lstrip("#'")))
        }
        lms_ids = {}
        if columns.key is not None and (kind := kinds[columns.key]) in ids:
            # The number may follow a word, or have gained decimals in a column with gaps.
            number = re.fullmatch(r"\D*(\d+)(?:[.,]0+)?", ids[kind])
            ids[kind] = lms_ids[columns.lms] = number[1] if number else ids[kind]
        name = _one_line(line[columns.name] or f"{line[columns.first]} {line[columns.last]}")
        group = "" if is_blank(line[columns.group]) else _one_line(line[columns.group])
        if (ids or (name and columns.key is None)) and not _is_remark(line):
            people.append(Listed(line, Person(ids, name, lms_ids, group)))
    return people


def _one_line(cell: str) -> str:
    return " ".join(cell.split())


def _is_remark(line: Line) -> bool:
    first = next(cell for cell in line.cells if cell)
    return heading(first) in ("total", "totals", "pointspossible") or first.startswith(
        ("# ", "```")
    )
