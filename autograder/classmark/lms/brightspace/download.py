"""Brightspace's download, and the names under which it takes feedback back."""

import posixpath
import re
from collections import Counter
from collections.abc import Callable, Sequence
from datetime import datetime

from classmark.assignment.deadline import read_moment
from classmark.errors import UserError
from classmark.gradebook.matching import may_be_one
from classmark.gradebook.submission import Submission
from classmark.lms.attempt import Attempt
from classmark.lms.listing import FileOrFolder
from classmark.lms.naming import (
    Address,
    Recognised,
    Unaddressable,
    gather,
    grouped,
    some,
    split_by_name,
)

# Each attempt is a folder, or else each of its files bears this in front of its own name.
_NAME = re.compile(
    r"(?P<id>\d+)-\d+ - (?P<name>.+?) - "
    r"(?P<when>(?=(?:(?! - ).)*\d{4}).+?)(?: - (?P<file>.+))?"
)
# A file's name cannot hold a colon, so 9:26 PM is written "926 PM".
_CLOCK = re.compile(
    r"(?P<day>.*\d{4}.*)\s(?P<hour>\d\d?)(?:[_.:]| ?h ?)?(?P<minute>\d\d)"
    r"\s?(?:(?P<half>[AaPp])\.?\s?[Mm]\.?)?"
)
_COMMENTS = "index.html"


def read(items: list[FileOrFolder], stated: bool) -> Recognised:
    named, rest = split_by_name(_NAME, items)
    attempts = []
    for first, group in grouped(named, "id", "name", "when"):
        files = [(found["file"], item) for found, item in group]
        attempt = gather("brightspace", first["id"], files)
        attempt.name, attempt.submitted = first["name"], _moment(first["when"])
        if attempt.submitted is None:
            attempt.warnings = (f"The time of handing in, {first['when']!r}, cannot be read.",)
        attempts.append(attempt)
    if not stated:
        _check_nobody_is_merged(attempts)
    counts = Counter(attempt.student for attempt in attempts)
    if unordered := [a.file for a in attempts if not a.submitted and counts[a.student] > 1]:
        raise UserError(
            f"The time in the name {some(unordered)} cannot be read, so there is no telling which "
            "attempt came last. Set Brightspace's language to English and download again, or "
            "write the times as 2027-03-14 2359."
        )
    return Recognised(attempts, [item for item in rest if not (named and item.name == _COMMENTS)])


def _check_nobody_is_merged(attempts: list[Attempt]) -> None:
    first: dict[str, Attempt] = {}
    for attempt in attempts:
        other = first.setdefault(attempt.student, attempt)
        if not may_be_one(attempt.name, other.name):
            raise UserError(
                f"As a download from Brightspace, {other.file} and {attempt.file} would be one "
                "student's or one group's. Add --from brightspace if they are, or --from files if "
                "each is another student's."
            )


def _moment(text: str) -> datetime | None:
    if not (clock := _CLOCK.fullmatch(text)):
        return None
    half = f"{clock['half']}m" if clock["half"] else ""
    try:
        return read_moment(f"{clock['day']} {clock['hour']}:{clock['minute']}:00 {half}", None)
    except ValueError:
        return None


def addresser(_everyone: Sequence[Submission]) -> Callable[[Submission], Address]:
    return _address


def _address(submission: Submission) -> Address:
    name = posixpath.basename(submission.file)
    if submission.source != "brightspace" or not (found := _NAME.fullmatch(name)):
        raise Unaddressable("the work did not come from Brightspace")
    joint = " - " if found["file"] else "/"
    return Address(found["id"], f"{name[: found.end('when')]}{joint}feedback.html")
