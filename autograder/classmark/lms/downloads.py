"""Whose work is whose in the downloads of Canvas, Moodle, Blackboard and Brightspace."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from datetime import datetime

from classmark.assignment.deadline import read_moment
from classmark.lms.attempt import Attempt, peek
from classmark.lms.gradescope import read_gradescope
from classmark.lms.listing import FileOrFolder
from classmark.lms.reading import Part

Named = list[tuple[re.Match[str], FileOrFolder]]

# otter's exports and dated files have the look of Canvas's names: knn_2027_03_14T...
_NOT_A_DATE = r"(?!20\d\d_[01]?\d_|20\d\d[01]\d[0-3]\d_(?:\d{4}|\d{6})_|\d\d?_\d\d?_20\d\d[_.])"
_CANVAS = re.compile(
    r"(?:(?P<name>(?!LATE_|anon_)[^\W_]+(?:[_-][^\W\d_]+)*?)_)?(?P<late>LATE_|late_)?"
    rf"(?:anon_(?P<anon>[^\W_]+)|{_NOT_A_DATE}(?P<id>[1-9]\d*))_"
    r"(?:(?P<upload>[1-9]\d{0,19})_(?P<file>.+)|(?P<entry>(?:text|link)\.html))"
)
_MOODLE = re.compile(r"(?P<name>.*?)_(?P<id>\d+)_assignsubmission(?:_[a-z]+)?_?(?P<file>.*)")
_BLACKBOARD = re.compile(
    r"(?P<head>.+?_.+?)_attempt_(?P<when>\d{4}(?:-\d\d){5})(?:\.txt|_(?P<file>.+))"
)
_BRIGHTSPACE = re.compile(
    r"(?P<id>\d+)-\d+ - (?P<name>.+?) - "
    r"(?P<when>(?=(?:(?! - ).)*\d{4}).+?)(?: - (?P<file>.+))?"
)


def read_download(folder: FileOrFolder) -> tuple[list[Attempt], list[FileOrFolder]]:
    """The attempts in a folder that an LMS named, and whatever else lies there."""
    attempts, rest = read_gradescope(folder)
    layouts: list[tuple[re.Pattern[str], Callable[[Named, int], list[Attempt]]]] = [
        (_MOODLE, _moodle),
        (_BLACKBOARD, _blackboard),
        (_BRIGHTSPACE, _brightspace),
        (_CANVAS, _canvas),
    ]
    for pattern, read in layouts:
        named = [(found, item) for item in rest if (found := _match(pattern, item.name))]
        if named and (more := read(named, sum(item.suffix == ".ipynb" for item in rest))):
            attempts += more
            taken = {item.name for _, item in named}
            if pattern is _BRIGHTSPACE:
                taken.add("index.html")  # the students' comments
            rest = [item for item in rest if item.name not in taken]
    for attempt in attempts:
        attempt.download = folder.label
    return attempts, rest


def _match(pattern: re.Pattern[str], name: str) -> re.Match[str] | None:
    # A zip allows names far longer than a disk does, and the patterns backtrack.
    return pattern.fullmatch(name) if len(name) <= 500 else None


def _grouped(named: Named, *fields: str) -> Iterable[tuple[re.Match[str], Named]]:
    groups: dict[tuple[str, ...], Named] = defaultdict(list)
    for found, item in named:
        groups[tuple(found[field] for field in fields)].append((found, item))
    return [(group[0][0], group) for group in groups.values()]


def _attempt(source: str, student: str, files: list[tuple[str, FileOrFolder]]) -> Attempt:
    """Gather files under the names that the student gave them."""
    parts: dict[str, Part] = {}
    for own_name, item in files:
        for part in item.parts:
            name = part.name if item.is_folder else own_name or part.name
            if name in parts:
                name = f"{len(parts)}/{name}"
            parts[name] = Part(name, part.path, part.member)
    main = min((item for _, item in files), key=lambda item: item.suffix not in (".ipynb", ".zip"))
    return Attempt(student, main.label, tuple(parts.values()), source)


def _canvas(named: Named, notebooks: int) -> list[Attempt]:
    groups = list(_grouped(named, "id", "anon"))
    # These names are the least distinctive, so the folder as a whole has to bear them out.
    consistent = all(len({found["name"] for found, _ in group}) == 1 for _, group in groups) and (
        len({(found["id"], found["anon"], found["upload"]) for found, _ in named}) == len(named)
    )
    lone = named[0][0]
    plausible = len(groups) > 1 or lone["late"] or len(lone["id"] or lone["anon"]) > 2
    named_alike = all(found["name"] or found["anon"] for found, _ in named)
    if not (consistent and plausible and named_alike and 2 * len(named) >= notebooks):
        return []
    attempts = []
    for first, group in groups:
        names = [found["file"] or found["entry"] for found, _ in group]
        files = [
            (_importable(name, names), item) for name, (_, item) in zip(names, group, strict=True)
        ]
        attempt = _attempt("canvas", first["id"] or f"anon_{first['anon']}", files)
        attempt.name = first["name"] or ""
        attempt.order = max(int(found["upload"] or 0) for found, _ in group)
        attempt.flagged_late = any(found["late"] for found, _ in group)
        attempts.append(attempt)
    return attempts


def _importable(name: str, names: list[str]) -> str:
    """Canvas renames a second upload of helpers.py to helpers-1.py, which nothing imports."""
    original = re.sub(r"-\d+\.py$", ".py", name)
    return name if original in names else original


def _moodle(named: Named, _notebooks: int) -> list[Attempt]:
    attempts = []
    for first, group in _grouped(named, "id", "name"):
        attempt = _attempt("moodle", first["id"], [(found["file"], item) for found, item in group])
        attempt.owner = first["name"]
        attempt.name = "" if first["name"].strip() == "Participant" else first["name"]
        attempts.append(attempt)
    return attempts


def _blackboard(named: Named, _notebooks: int) -> list[Attempt]:
    # Both the assignment's title and a username may hold "_". The receipts say where one ends.
    people: dict[str, tuple[str, str]] = {}
    for found, item in named:
        if not found["file"] and item.parts:
            receipt = peek(item.parts[0])[:500].decode(errors="replace")
            person = re.match(r".*?: *(.*) \((.+)\)\s*$", receipt, re.MULTILINE)
            if person and found["head"].endswith(f"_{person[2]}"):
                people[found["head"]] = person[1], person[2]
    heads = sorted({found["head"] for found, _ in named})
    titles = {head.removesuffix(username) for head, (_, username) in people.items()}
    shared = os.path.commonprefix(heads)  # noqa: RUF071 (these are no paths)
    title = titles.pop() if len(titles) == 1 else shared[: shared.rfind("_") + 1]

    attempts = []
    for first, group in _grouped(named, "head", "when"):
        head = first["head"]
        guess = head[len(title) :] if title and head.startswith(title) else head.split("_")[-1]
        name, username = people.get(head, ("", guess))
        files = [(found["file"], item) for found, item in group if found["file"]]
        attempt = _attempt("blackboard", username, files or [("receipt.txt", group[0][1])])
        attempt.name, attempt.owner = name, head
        attempt.submitted = _moment("{}-{}-{} {}:{}:{}".format(*first["when"].split("-")))
        attempts.append(attempt)
    return attempts


def _brightspace(named: Named, _notebooks: int) -> list[Attempt]:
    attempts = []
    for first, group in _grouped(named, "id", "name", "when"):
        files = [(found["file"], item) for found, item in group]
        attempt = _attempt("brightspace", first["id"], files)
        attempt.name = attempt.owner = first["name"]
        # A file's name cannot hold a colon, so 9:26 PM is written "926 PM".
        clock = re.fullmatch(r"(.*\d{4}.*)\s(\d\d?)[_.]?(\d\d)\s?([AaPp][Mm])?", first["when"])
        if clock:
            attempt.submitted = _moment(f"{clock[1]} {clock[2]}:{clock[3]}:00 {clock[4] or ''}")
        attempts.append(attempt)
    return attempts


def _moment(text: str) -> datetime | None:
    try:
        return read_moment(text, None)
    except ValueError:
        return None
