"""The `[deadline]` table of assignment.toml, and the options that change it."""

import re
from datetime import date, datetime, tzinfo
from typing import Annotated, Any, Literal, get_args
from zoneinfo import ZoneInfo, available_timezones

from msgspec import Meta, Struct, structs

from classmark.assignment.dates import read_moment as read_moment
from classmark.assignment.dates import without_abbreviation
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


def read_options(
    *,
    due: str | None = None,
    time_zone: str | None = None,
    late_penalty: str | None = None,
    attempt: str | None = None,
) -> dict[str, object]:
    """The fields of `Deadline` that these command-line options change."""
    changes: dict[str, object] = {}
    try:
        zone = read_zone(time_zone) if time_zone else None
        if time_zone is not None:
            changes["time_zone"] = str(zone or "")
        if due is not None:
            changes["due"] = "" if due.strip().casefold() == "none" else due.strip()
            if due.strip().casefold() != "none":
                # Without --time-zone, "EST" is checked once the assignment's own zone is known.
                read_moment(due if zone else without_abbreviation(due), zone)
    except ValueError as error:
        raise UserError(f"Cannot use the deadline: {error}.") from None
    if late_penalty is not None:
        changes["late_penalty"] = _read_percent(late_penalty)
    if attempt is not None:
        if attempt.lower() not in ATTEMPTS:
            raise UserError(f"--attempt is one of {', '.join(ATTEMPTS)}, not {attempt!r}.")
        changes["attempt"] = attempt.lower()
    return changes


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
