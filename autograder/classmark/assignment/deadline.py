"""The `[deadline]` table of assignment.toml, and the dates that people type."""

import re
from datetime import date, datetime, tzinfo
from pathlib import Path
from typing import Annotated, Any, Literal, get_args
from zoneinfo import ZoneInfo, available_timezones

from msgspec import Meta, Struct, structs

from classmark.errors import UserError

Percent = Annotated[float, Meta(ge=0, le=100)]
Attempt = Literal["latest", "first", "on-time"]
ATTEMPTS: tuple[Attempt, ...] = get_args(Attempt)


class Deadline(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    due: Any = ""  # TOML's dates arrive as objects and quoted ones as text; it is kept as text
    time_zone: str = ""  # of every date and time that names none itself
    grace_minutes: Annotated[float, Meta(ge=0, le=1e6)] = 0
    late_penalty: Percent = 0  # of the earned points, for each day or part of one
    max_penalty: Percent = 100
    last_day: Annotated[int, Meta(ge=0)] | None = None  # work more days late earns nothing
    attempt: Attempt = "latest"
    extensions: str = ""

    def __post_init__(self) -> None:
        # msgspec turns a ValueError into a message that names the table.
        if isinstance(self.due, date):
            structs.force_setattr(self, "due", self.due.isoformat())
        if not isinstance(self.due, str):
            raise ValueError(f"the due date {self.due} is not a date such as 2027-03-14 23:59")
        self.zone()
        self.due_at()

    def zone(self) -> tzinfo | None:
        return read_zone(self.time_zone) if self.time_zone else None

    def due_at(self) -> datetime | None:
        return read_moment(self.due, self.zone()) if self.due else None


def with_options(
    deadline: Deadline,
    folder: Path | None = None,
    *,
    due: str | None = None,
    time_zone: str | None = None,
    late_penalty: str | None = None,
    extensions: str | None = None,
    attempt: str | None = None,
) -> Deadline:
    """Lay command-line options over the deadline of the assignment in `folder`."""
    changes: dict[str, Any] = {}
    if extensions is not None:
        changes["extensions"] = str(extensions)
    elif deadline.extensions and folder is not None:
        changes["extensions"] = str(folder / deadline.extensions)
    if due is not None:
        changes["due"] = due
    if time_zone is not None:
        changes["time_zone"] = time_zone
    if late_penalty is not None:
        changes["late_penalty"] = _read_percent(late_penalty)
    if (changes.get("late_penalty") or extensions) and not (due or deadline.due):
        raise UserError("A late penalty or an extension needs a due date. Give one with --due.")
    if attempt is not None:
        if attempt.lower() not in ATTEMPTS:
            raise UserError(f"--attempt is one of {', '.join(ATTEMPTS)}, not {attempt!r}.")
        changes["attempt"] = attempt.lower()
    try:
        return Deadline(**structs.asdict(deadline) | changes)
    except ValueError as error:
        raise UserError(f"Cannot use the deadline: {error}.") from None


def _read_percent(text: str) -> float:
    found = re.fullmatch(r"\s*(\d+(?:[.,]\d+)?)\s*%?\s*", text)
    if not found or (percent := float(found[1].replace(",", "."))) > 100:
        raise UserError(f"--late-penalty is a percentage a day from 0 to 100, not {text!r}.")
    return percent


def read_zone(name: str) -> tzinfo:
    try:
        return ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        typed = name.strip().replace(" ", "_").casefold()
        for known in available_timezones():
            if known.casefold() == typed:
                return ZoneInfo(known)
    raise ValueError(f"{name!r} is not a time zone such as Europe/Berlin or America/New_York")


_NUMERIC_DATE = re.compile(r"(?<![\d:./-])(\d\d?)([./-]) ?(\d\d?)\2 ?(\d{4}|\d\d)(?![\d:])")
_NAMED_OFFSET = re.compile(r"\b(?:UTC|GMT) ?(?=[+-]\d)", re.IGNORECASE)


def day_comes_first(text: str) -> bool | None:
    """What a date such as 25/03/2027 reveals about the order; None if it reveals nothing."""
    found = _NUMERIC_DATE.search(text)
    if not found:
        return None
    first, second = int(found[1]), int(found[3])
    if first > 12 or second > 12:
        return first > 12
    return None


def read_moment(text: str, zone: tzinfo | None, day_first: bool | None = None) -> datetime:
    """A date in any usual spelling. A day with no time lasts to its end.

    Raises ValueError rather than guess the order of day and month, a year or a zone.
    """
    if (revealed := day_comes_first(text)) is not None:
        day_first = revealed
    numeric = _NUMERIC_DATE.search(text)
    if numeric and day_first is None and int(numeric[1]) != int(numeric[3]):
        raise ValueError(
            f"{text!r} is ambiguous, since day and month could be either way round; "
            "write it as year-month-day, such as 2027-03-14"
        )
    moment = _parse(text, zone, bool(numeric and day_first))
    return moment if moment.tzinfo else moment.replace(tzinfo=zone)


def _parse(text: str, zone: tzinfo | None, day_first: bool) -> datetime:
    from dateutil import parser, tz

    abbreviations: list[str] = []

    def zone_named(name: str | None, offset: int | None) -> tzinfo | None:
        if offset is not None:
            return tz.tzoffset(None, offset)
        abbreviations.extend([name] if name else [])
        return None

    # dateutil reads "UTC+2" the POSIX way, as two hours behind.
    plain = _NAMED_OFFSET.sub("", text)
    try:
        # Whatever the text leaves out comes from the default, so two defaults expose it.
        start, end = (
            parser.parse(plain, default=default, dayfirst=day_first, tzinfos=zone_named)
            for default in (datetime(2000, 1, 1), datetime(2004, 3, 31, 23, 0, 59))
        )
    except (ValueError, OverflowError):
        raise ValueError(f"{text!r} is not a date such as 2027-03-14 23:59") from None
    if start.date() != end.date() or not 1990 < start.year < 2200:
        raise ValueError(f"{text!r} needs a year, a month and a day, such as 2027-03-14")
    if abbreviations and start.replace(tzinfo=zone).tzname() != abbreviations[0]:
        raise ValueError(
            f"{abbreviations[0]} in {text!r} is ambiguous; leave it out and set the time zone "
            "to a name such as America/New_York"
        )
    # "23:59" includes the whole of that minute.
    return end if start.hour == end.hour else end.replace(minute=59)
