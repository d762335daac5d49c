"""What the readers of downloads share: an LMS says whose a file is through its name."""

import re
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from classmark.lms.attempt import Attempt
from classmark.lms.listing import FileOrFolder
from classmark.lms.reading import Part

Named = list[tuple[re.Match[str], FileOrFolder]]
# A zip allows names far longer than a disk does, and the patterns backtrack.
MAX_NAME = 500


class Recognised(NamedTuple):
    attempts: list[Attempt]
    rest: list[FileOrFolder]  # whatever else lies there


class Address(NamedTuple):
    """Where a page goes in the feedback zip."""

    recipient: str  # equal for all whom the LMS gives this same file
    member: str


class Unaddressable(Exception):
    """The LMS would not deliver a page to this student. The message says why."""


def split_by_name(
    pattern: re.Pattern[str], items: list[FileOrFolder]
) -> tuple[Named, list[FileOrFolder]]:
    """The items whose names fit, and the others."""
    found = [(len(item.name) <= MAX_NAME and pattern.fullmatch(item.name), item) for item in items]
    return [(fit, item) for fit, item in found if fit], [item for fit, item in found if not fit]


def grouped(named: Named, *fields: str) -> Iterable[tuple[re.Match[str], Named]]:
    """Those that agree in the fields, each with the first one's match."""
    groups: dict[tuple[str, ...], Named] = defaultdict(list)
    for found, item in named:
        groups[tuple(found[field] for field in fields)].append((found, item))
    return [(group[0][0], group) for group in groups.values()]


def gather(source: str, student: str, files: list[tuple[str, FileOrFolder]]) -> Attempt:
    """Gather files under the names that the student gave them."""
    parts: dict[str, Part] = {}
    for own_name, item in files:
        for part in item.parts:
            name = part.name if item.is_folder else own_name or part.name
            if name in parts:
                name = f"{len(parts)}/{name}"
            parts[name] = Part(name, part.path, part.member)
    main = min((item for _, item in files), key=lambda item: not item.holds_work)
    return Attempt(student, main.label, tuple(parts.values()), source)


def some(names: Iterable[str]) -> str:
    """The first few, for a message."""
    listed = sorted(names)
    more = f" and {len(listed) - 5:,} more" if len(listed) > 5 else ""
    return ", ".join(listed[:5]) + more
