"""Reads what a command names, the downloads and the sheets, into news for the gradebook."""

import os
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from msgspec import convert
from msgspec.structs import replace

from classmark.errors import Refused, UserError
from classmark.gradebook.archive import keep_files, work_digest
from classmark.gradebook.database import Database
from classmark.gradebook.facts import Received, Sender, place_of, stored_facts
from classmark.gradebook.senders import Arrival
from classmark.lms.attempt import Attempt
from classmark.lms.downloads import LAYOUTS
from classmark.lms.reading import Part, modified, on_disk, read_files, storable


def place_named(path: str | Path) -> str:
    """A download or a sheet, as the gradebook knows it."""
    if "://" in str(path):
        return str(path)
    return storable(os.path.realpath(path)).replace("\\", "/")


def arrivals(database: Database, attempts: Sequence[Attempt], origin: str = "") -> list[Arrival]:
    """Keep each attempt's files. `origin` is the address of those that came through an API."""
    found = []
    senders = [Sender(attempt.student, attempt.source, attempt.owner) for attempt in attempts]
    members: dict[tuple[str, str], list[str]] = defaultdict(list)
    for attempt, sender in zip(attempts, senders, strict=True):
        if attempt.team and not origin:  # an API gives each member's copy by itself
            members[attempt.team, attempt.file].append(sender.key)
    for attempt, sender in zip(attempts, senders, strict=True):
        first = attempt.parts[0] if attempt.parts else Part("", attempt.file)
        place = place_of(attempt.file, first.name, first.path, first.member)
        work, files, refusal = _kept(database, attempt.parts)
        received = Received(
            attempt.file,
            f"{origin}/{attempt.file}" if origin else place,
            work,
            files,
            refusal,
            attempt.name,
            attempt.aliases,
            attempt.team,
            tuple(sorted(members[attempt.team, attempt.file])),
            attempt.submitted,
            order=attempt.order,
            flagged_late=attempt.flagged_late,
            earlier=attempt.earlier,
            warnings=attempt.warnings,
            modified=max(map(modified, attempt.parts), default=0),
            inode=_inode(first),
        )
        found.append(Arrival(sender, received))
    return found


def check_lone_names(database: Database, arrived: Sequence[Arrival]) -> None:
    """Graded one at a time, files like cs_101_1001_knn.ipynb would all be user 101's."""
    for lms in (name for name, layout in LAYOUTS.items() if not layout.unmistakable):
        new = [arrival for arrival in arrived if arrival.sender.source == lms]
        if len({arrival.sender.id for arrival in new}) != 1 or not (
            facts := stored_facts(database)
        ):
            continue
        old = [receipt for receipt in facts.receipts.values() if not receipt.forgotten]
        known = {r.sender for r in old if facts.senders[r.sender].source == lms}
        works = {r.received.work for r in old if r.sender in known}
        if old and len(known) < 2 and not works.issuperset(a.received.work for a in new):
            raise UserError(
                f"{new[0].received.file} may be from {lms.title()}, or just have numbers in its "
                f"name. Say which, with --from {lms} or --from files."
            )


def recovered(database: Database) -> list[Received]:
    """The files of the attempts from format 1, where they still lie unchanged."""
    facts = stored_facts(database)
    receipts = facts.receipts.values() if facts else ()
    found = []
    for old in (receipt.received for receipt in receipts):
        if old.recorded and not old.kept:
            parts = convert(old.recorded.parts, list[Part])
            work, files, refusal = _kept(database, parts)
            if work == old.work:
                new = replace(old, files=files, refusal=refusal, inode=_inode(parts[0]))
                found.append(replace(new, modified=max(map(modified, parts))))
    return found


def _kept(database: Database, parts: Sequence[Part]) -> tuple[str, dict[str, str], str]:
    try:
        files = read_files(parts)
    except Refused as refusal:
        return work_digest(refusal), {part.name: "" for part in parts}, str(refusal)
    return work_digest(files), keep_files(database, files), ""


def _inode(part: Part) -> str:
    """The time tells a renamed file from a new one that was given a deleted one's inode."""
    with suppress(OSError):
        status = os.lstat(on_disk(part.path))
        if part.member is None and status.st_nlink == 1:
            return f"{status.st_ino} {status.st_mtime_ns}"
    return ""
