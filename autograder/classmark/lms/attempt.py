"""One handing-in, as a download or an LMS's API gives it."""

from datetime import datetime

from msgspec import Struct

from classmark.errors import Refused
from classmark.gradebook.people import RosterEntry
from classmark.lms.reading import Part, read_part
from classmark.notebooks.zips import Allowance


class Attempt(Struct):
    student: str  # the LMS's id, or else the file's stem
    file: str  # the way to it within the download, for staff
    parts: tuple[Part, ...]  # its own files first, and then any helpers that it shares
    source: str = ""  # the LMS; empty for plain files
    name: str = ""
    aliases: tuple[str, ...] = ()
    owner: str = ""  # tells apart those to whom the LMS gives one id; the same in every download
    team: str = ""  # the LMS's name for one piece of work, on which it may list several people
    submitted: datetime | None = None
    order: int = 0  # grows with time in every download of this LMS, or is 0
    flagged_late: bool = False
    earlier: int = 0  # attempts that the LMS knows of but leaves out of its download
    warnings: tuple[str, ...] = ()


class Delivery(Struct, frozen=True):
    """What an LMS's API gave."""

    origin: str  # the assignment's address
    attempts: list[Attempt]
    roster: list[RosterEntry]


def peek(part: Part) -> bytes:
    """A file's content, or none if it cannot be read: that is for grading to report."""
    try:
        return read_part(part, Allowance())
    except Refused:
        return b""
