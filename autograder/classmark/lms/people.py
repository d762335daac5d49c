"""The people that a table lists, whether it was typed by hand or came from an LMS."""

import re
from dataclasses import dataclass

from classmark.lms.table import Line, Table, heading

_IDS = frozenset(
    [
        "student",
        "id",
        "studentid",
        "sid",
        "userid",
        "username",
        "user",
        "login",
        "loginid",
        "netid",
        "email",
        "emailaddress",
        "mail",
        "studentemail",
        "sisuserid",
        "sisloginid",
        "integrationid",
        "identifier",
        "idnumber",
        "orgdefinedid",
        "studentnumber",
        "studentno",
        "number",
        "matriculationnumber",
        "canvasid",
        "lmsid",
        "alias",
    ]
)
_NAMES = frozenset({"name", "fullname", "studentname", "displayname"})
_FIRST = frozenset({"firstname", "first", "givenname", "forename"})
_LAST = frozenset({"lastname", "last", "surname", "familyname"})
PERSON_HEADINGS = _IDS | _NAMES | _FIRST | _LAST
PERSON_WANTED = "a column such as student, id, username, email or name"
_PARTICIPANT = re.compile(r"([^\W\d][^\d]*?)\s*(\d+)")


@dataclass(frozen=True)
class Person:
    line: Line
    ids: dict[int, str]  # by column
    name: str
    lms: str = ""  # Canvas's and Moodle's sheets carry the very id that is in their downloads
    lms_id: str = ""
    group: str = ""

    def __str__(self) -> str:
        known = self.lms_id or next(iter(self.ids.values()), "")
        return f"{self.name} ({known})" if self.name and known else self.name or known


def rate_header(line: Line, following: Line) -> int:
    known = sum(heading(cell) in PERSON_HEADINGS for cell in line.cells)
    return known + _is_worksheet(line, following)


def _is_worksheet(header: Line, first: Line) -> bool:
    """Moodle translates its headings, but keeps the shape: "Participant 12" comes first."""
    return (
        sum(map(bool, header.cells)) >= 7
        and bool(_PARTICIPANT.fullmatch(first[0]))
        and any(re.fullmatch(r"\d+[.,]\d\d", cell) for cell in first.cells)
        and not any(re.search(r"\d", cell) for cell in header.cells)
        and heading(header[0]) not in PERSON_HEADINGS - {"id", "identifier"}
    )


def read_people(table: Table) -> list[Person]:
    ids, name = table.columns(_IDS), table.column(_NAMES)
    first, last = table.column(_FIRST), table.column(_LAST)
    lms, key, group = "", None, None
    if table.column({"section", "sisloginid", "sisuserid"}) is not None and (
        table.columns({"id"}) and table.columns({"student", "lastname"})
    ):
        lms, key, name = "canvas", table.column({"id"}), table.column({"student"})
    elif (key := _participant_column(table)) is not None:
        lms, group = "moodle", table.column({"group"})
        ids = sorted({*ids, key})
        if name is None and len({line[key + 1] for line in table.lines}) > len(table.lines) / 2:
            name = key + 1  # under blind marking the status stands there instead
    elif name is None and first is None and len(ids) > 1:
        student = table.column({"student"})
        if any(" " in line[student] for line in table.lines):
            name = student

    people = []
    for line in table.lines:
        # Brightspace puts "#" before an id, and spreadsheets "'", to keep its leading zeros.
        own = {i: value for i in ids if i != name and (value := line[i].lstrip("#'").strip())}
        if lms == "moodle" and key is not None and (found := _PARTICIPANT.fullmatch(line[key])):
            own[key] = found[2]
        called = " ".join((line[name] or f"{line[first]} {line[last]}").split())
        lms_id = own.get(key, "") if key is not None else ""
        lms_id = re.sub(r"[.,]0+$", "", lms_id)  # a column with gaps, saved by pandas
        if (own or called) and not _is_remark(line) and (lms != "canvas" or own):
            people.append(Person(line, own, called, lms, lms_id, line[group]))
    return people


def _participant_column(table: Table) -> int | None:
    if not table.lines:
        return None
    column = table.column({"identifier"})
    if column is None and _is_worksheet(table.header, table.lines[0]):
        column = 0
    return column if any(_PARTICIPANT.fullmatch(line[column]) for line in table.lines) else None


def _is_remark(line: Line) -> bool:
    first = next(cell for cell in line.cells if cell)
    return heading(first) in ("total", "totals", "pointspossible") or first.startswith(
        ("# ", "```")
    )
