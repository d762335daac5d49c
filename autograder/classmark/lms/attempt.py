"""One handing-in, before it is known whether it is the one that counts."""

from datetime import datetime

from msgspec import Struct

from classmark.errors import Refused
from classmark.gradebook.submission import Part
from classmark.lms.reading import read_part
from classmark.notebooks.zips import Allowance


class Attempt(Struct):
    student: str
    file: str
    parts: tuple[Part, ...]
    source: str = ""  # the LMS; attempts that come from none are never taken for one student's
    download: str = ""
    name: str = ""
    aliases: tuple[str, ...] = ()
    owner: str = ""  # tells apart those to whom a download gives the same id
    submitted: datetime | None = None
    order: int = 0  # grows with time, where the time itself is unknown
    flagged_late: bool = False
    earlier: int = 0  # attempts that the LMS knows of but leaves out of its download
    warnings: tuple[str, ...] = ()


def peek(part: Part) -> bytes:
    """A file's content, or none if it cannot be read: that is for grading to report."""
    try:
        return read_part(part, Allowance())
    except Refused:
        return b""
