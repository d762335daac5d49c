"""One student's counted attempt, before anything in it has been opened."""

from datetime import datetime

from msgspec import Struct


class Part(Struct, frozen=True):
    """One handed-in file: on disk, or inside the zip that an LMS made."""

    name: str  # as the student named it, with "/" between folders
    path: str
    member: str | None = None


class Submission(Struct, frozen=True, omit_defaults=True):
    student: str  # unique in the class: the LMS's id, or else the file's stem
    file: str  # where staff will find it, for grades.csv; empty for a missing student
    parts: tuple[Part, ...] = ()  # none for a student on the roster who handed in nothing
    name: str = ""
    aliases: tuple[str, ...] = ()  # other ids that an LMS's sheet may use: email, username, SID
    attempt: int = 1
    attempts: int = 1
    submitted: datetime | None = None
    late: str = ""  # in words, such as "2 days late"
    penalty: float = 0.0  # the share of the earned points that lateness costs, 0 to 1
    warnings: tuple[str, ...] = ()  # for staff: anything about identity or time that needs a look
    source: str = ""  # the LMS whose download it came in, which says what kind of id `student` is
