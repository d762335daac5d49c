"""People, as a download or a table names them, and what tables say about them."""

from datetime import datetime

from msgspec import Struct


class Person(Struct, frozen=True, omit_defaults=True):
    ids: dict[str, str] = {}  # by kind, such as a column's heading: usernames, emails, numbers
    name: str = ""
    lms_ids: dict[str, str] = {}  # by LMS: the very id that its downloads carry; also in `ids`
    group: str = ""

    def __str__(self) -> str:
        known = next(iter((self.lms_ids or self.ids).values()), "")
        return f"{self.name} ({known})" if self.name and known else self.name or known


class RosterEntry(Struct, frozen=True, omit_defaults=True):
    """A time that names no zone is kept so, and read in the course's zone when it is used."""

    person: Person
    submitted: datetime | None = None  # of the latest attempt, where the download has no times
    day_only: bool = False  # `submitted` is the start of a day whose time was not given
    due: datetime | None = None  # this student's own, as the LMS has it, with any extension
    warnings: tuple[str, ...] = ()  # for staff, such as that the work is only a draft
    run: int = 0  # the run that first brought this time


class Extension(Struct, frozen=True, omit_defaults=True):
    """A new due date, or a length of time on top of the class's."""

    person: Person
    line: int  # in its table
    until: datetime | None = None
    days: float = 0  # by the wall clock
    hours: float = 0  # as they elapse, whatever the clocks do
    withheld: str = ""  # why this line grants nothing here
    run: int = 0  # the run that first brought this line


def combined(first: Person, second: Person) -> Person:
    """All the ids of one person. For the name and the group, the second has the last word."""
    ids = dict(first.ids)
    for kind, text in second.ids.items():
        if text not in ids.values():
            ids[f"{kind} {len(ids)}" if kind in ids else kind] = text
    lms_ids = first.lms_ids | second.lms_ids
    return Person(ids, second.name or first.name, lms_ids, second.group or first.group)
