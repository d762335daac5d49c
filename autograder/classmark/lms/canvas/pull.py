"""Every attempt at a Canvas assignment, and who was set it."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from datetime import datetime
from functools import cache
from html import escape
from pathlib import Path

from msgspec.structs import replace

from classmark.errors import Refused
from classmark.files import write_whole
from classmark.gradebook.people import RosterEntry
from classmark.lms.attempt import Attempt, Delivery
from classmark.lms.canvas.address import read_address
from classmark.lms.canvas.api import CanvasClient
from classmark.lms.canvas.fetching import fetch_files, place_of
from classmark.lms.canvas.names import original_names
from classmark.lms.canvas.records import CanvasFile, CanvasSubmission, CanvasUser
from classmark.lms.reading import Part, storable
from classmark.notebooks.opening import is_work
from classmark.notebooks.zips import MAX_BYTES, Allowance

NOT_FETCHED = "An attempt was not fetched"
_TOGETHER = 10  # seconds: Canvas stamps each member's copy of a group's attempt as it writes it


def pull(url: str, folder: Path, known: Collection[tuple[str, datetime]], token: str) -> Delivery:
    """Fetch into `folder` the attempts whose user id and time are not `known`."""
    address = read_address(url)
    with CanvasClient(address, token) as client:
        client.assignment()
        students = client.students("submission_history", "group")
        new = [
            (user, version)
            for user, version in _versions(students)
            if (str(user.id), version.submitted_at) not in known
        ]
        folder.mkdir(parents=True, exist_ok=True, mode=0o700)
        files = [file for _, v in new if not _past_limit(v) for file in v.attachments]
        failures = fetch_files(client, files, folder)
    attempts, gaps = [], defaultdict(list)
    for user, version in new:
        # An attempt that is left out stays unknown, so the next pull tries it again.
        if lost := next((file for file in version.attachments if file.id in failures), None):
            gaps[user.id].append(f"{NOT_FETCHED}: {lost.display_name} ({failures[lost.id]}).")
        else:
            attempts.append(_attempt(user, version, folder.resolve()))
    roster = [
        RosterEntry(
            user.person(),
            due=submission.cached_due_date,
            warnings=(*gaps[user.id], *_warnings(user, submission)),
        )
        for user, submission in students
    ]
    return Delivery(str(address), attempts, roster)


def _versions(
    students: Iterable[tuple[CanvasUser, CanvasSubmission]],
) -> list[tuple[CanvasUser, CanvasSubmission]]:
    """Each student's attempts. Canvas may list a group's files only for the one who sent them."""
    versions = [
        (user, version)
        for user, submission in students
        for version in {
            v.submitted_at: v
            for v in (*submission.submission_history, submission)
            if v.submitted_at
        }.values()
    ]
    by_group = defaultdict(list)
    for _, version in versions:
        if version.group.id and version.attachments:
            by_group[version.group.id].append(version)
    return [(user, _with_files(v, by_group.get(v.group.id or 0, []))) for user, v in versions]


def _with_files(version: CanvasSubmission, of_group: list[CanvasSubmission]) -> CanvasSubmission:
    def apart(other: CanvasSubmission) -> float:
        assert version.submitted_at and other.submitted_at
        return abs((version.submitted_at - other.submitted_at).total_seconds())

    if version.submission_type == "online_upload" and of_group and not version.attachments:
        nearest = min(of_group, key=apart)
        if apart(nearest) <= _TOGETHER:
            return replace(version, attachments=nearest.attachments)
    return version


def _past_limit(version: CanvasSubmission) -> bool:
    allowance = Allowance()
    try:
        for file in version.attachments:
            allowance.spend(file.size or 0)
    except Refused:
        return True
    return False


def _attempt(user: CanvasUser, version: CanvasSubmission, folder: Path) -> Attempt:
    attempt = Attempt(str(user.id), "", (), "canvas", user.name, submitted=version.submitted_at)
    if files := sorted(version.attachments, key=lambda file: file.id):
        main = min(files, key=lambda file: not is_work(file.display_name))
        ending, attempt.order = f"{main.id}_{_name(main)}", files[-1].id
        too_large = _past_limit(version)
        paths = [(_empty_copy if too_large else place_of)(file, folder) for file in files]
        given = list(zip(map(_name, files), paths, strict=True))

        @cache
        def code() -> bytes:
            scripts = (path for name, path in given if name.lower().endswith((".ipynb", ".py")))
            return b"" if too_large else b"\n".join(path.read_bytes() for path in scripts)

        names = original_names([name for name, _ in given], code)
        attempt.parts = _parts(zip(names, paths, strict=True))
        work = str(attempt.order)
    else:
        ending, text = _entry(version)
        content = text.encode(errors="replace")
        work = hashlib.sha256(content).hexdigest()[:16]
        write_whole(folder / f"entry-{work}", content)
        attempt.parts = _parts([(ending, folder / f"entry-{work}")])
    # As in Canvas's own download, whose names the feedback zip needs.
    called = re.sub(r"\W", "", user.sortable_name.lower())
    attempt.file = f"{called}_{'LATE_' * version.late}{user.id}_{ending}"
    attempt.team = f"{version.group.id} {work}" if version.group.id else ""
    return attempt


def _name(file: CanvasFile) -> str:
    return re.sub(r'[\x00/\\:*?"<>|]+|^\.*$', "_", file.display_name)


def _parts(files: Iterable[tuple[str, Path]]) -> tuple[Part, ...]:
    parts: dict[str, Part] = {}
    for name, path in files:
        name = f"{len(parts)}/{name}" if name in parts else name
        parts[name] = Part(name, storable(str(path)))
    return tuple(parts.values())


def _empty_copy(file: CanvasFile, folder: Path) -> Path:
    """A hollow file of the same size, which is refused unread just as the real one would be."""
    path = folder / f"size-of-{file.id}"
    with path.open("wb") as stream:
        stream.truncate(min(file.size or 0, MAX_BYTES + 1))
    return path


def _entry(version: CanvasSubmission) -> tuple[str, str]:
    """The name and text of an attempt that has no files."""
    if version.submission_type == "online_text_entry":
        return "text.html", version.body or ""
    if version.submission_type == "online_url":
        return "link.html", escape(version.url or "")
    return "no-file.txt", f"Canvas has no file for this attempt ({version.submission_type})."


def _warnings(user: CanvasUser, submission: CanvasSubmission) -> list[str]:
    status = submission.late_policy_status
    found = {
        "Excused in Canvas.": submission.excused,
        "No longer an active student in Canvas.": user.has_left,
        f"Staff set the status in Canvas to {status!r}, which classmark does not follow.": status,
    }
    return [warning for warning, applies in found.items() if applies]
