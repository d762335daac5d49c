"""Reads what a command names, the downloads and the sheets, into news for the gradebook."""

import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from msgspec import convert
from msgspec.structs import replace

from classmark.errors import Refused
from classmark.gradebook.archive import keep_files, work_digest
from classmark.gradebook.database import Database
from classmark.gradebook.facts import Facts, Received, Sender, place_of
from classmark.gradebook.senders import Arrival
from classmark.lms.attempt import Attempt
from classmark.lms.reading import Part, modified, on_disk, read_files, storable


def place_named(path: str | Path) -> str:
    """A download or a sheet, as the gradebook knows it."""
    if "://" in str(path):
        return str(path)
    return storable(os.path.realpath(path)).replace("\\", "/")


def arrivals(database: Database, attempts: Iterable[Attempt], origin: str = "") -> list[Arrival]:
    """Keep each attempt's files. `origin` is the address of those that came through an API."""
    found = []
    for attempt in attempts:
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
            attempt.submitted,
            attempt.order,
            attempt.flagged_late,
            attempt.earlier,
            attempt.warnings,
            max(map(modified, attempt.parts), default=0),
            _inode(first),
        )
        found.append(Arrival(Sender(attempt.student, attempt.source, attempt.owner), received))
    return found


def recovered(database: Database) -> list[Received]:
    """The files of the attempts from format 1, where they still lie unchanged."""
    with database.reading():
        is_new = database.value("SELECT rules FROM book") is None
        receipts = [] if is_new else Facts(database).receipts.values()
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
