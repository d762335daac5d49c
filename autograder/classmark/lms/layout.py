"""Deciding what is a class and what is one student, among folders and zips of any kind."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from classmark.lms.attempt import Attempt
from classmark.lms.downloads import read_download
from classmark.lms.gradescope import is_export
from classmark.lms.helpers import with_helpers
from classmark.lms.listing import FileOrFolder

_MANY = 12  # more differently named notebooks than a student's whole course folder holds
_MAX_NESTING = 6
_CLASS = re.compile(r"submissions|students|class(?![a-z])|section", re.IGNORECASE)
# What people call the versions of one notebook, and the folders they keep them in.
_VERSION = re.compile(
    r"\(\d+\)|-\d$|(?<![a-z])(?:(?:untitled|copy|v|version|final|draft|old|backup|new|fixed|blank"
    r"|template|original|starter|solutions?|solved|answers?|answered|completed?|done|scratch"
    r"|checkpoint|hand_in|notebooks?|my|of|src|code|data|tests?)\d*)(?![a-z])"
)


@dataclass(frozen=True)
class _Works:
    """The pieces of work in a folder, as far as names tell."""

    distinct: frozenset[str]  # each might be a different student's
    versions: bool  # some are named after the assignment or the folder, or as drafts are


def find_attempts(
    folder: FileOrFolder, assignment: str, given: Collection[str] = (), depth: int = 0
) -> Iterator[Attempt]:
    """Everything in a class's folder. `given` names the subfolders that staff pointed at."""
    attempts, rest = read_download(folder)
    yield from attempts
    works: dict[str, _Works] = {}
    loose = []
    for item in rest:
        inside = item.inside() if depth < _MAX_NESTING else None
        if inside is not None:
            found = _works(inside, item.stem, assignment)
            # `grade NAME class/*` gives the students' own folders.
            a_student = len(given) > 1 and found.versions and not found.distinct
            if item.is_folder and item.name in given and not a_student:
                yield from find_attempts(item, assignment, depth=depth + 1)
                continue
            if is_export(inside) or read_download(inside)[0]:
                yield from find_attempts(inside, assignment, depth=depth + 1)
                continue
            works[item.label] = found
        loose.append(item)

    candidates = [works.get(item.label) for item in loose if _is_work(item)]
    # One zip by itself, or one for each section; but not students who all hand in the same set.
    all_classes = all(found and len(found.distinct) >= 2 + found.versions for found in candidates)
    if all_classes and len(candidates) > 1:
        all_classes = not frozenset.intersection(*(found.distinct for found in candidates if found))

    for item, parts in with_helpers(loose):
        count = len(works[item.label].distinct) if item.label in works else 0
        is_class = count >= 2 and (all_classes or count >= _MANY or _CLASS.search(item.stem))
        if is_class and (inside := item.inside()):
            yield from find_attempts(inside, assignment, depth=depth + 1)
            continue
        attempt = Attempt(item.stem.strip() or item.name, item.label, parts)
        if count >= 2:
            attempt.warnings = (
                f"{item.label} holds {count} differently named pieces of work and was taken for "
                "one student's. If it is several students', give it as a folder of its own.",
            )
        yield attempt


def _is_work(item: FileOrFolder) -> bool:
    return any(part.name.lower().endswith((".ipynb", ".zip")) for part in item.parts)


def _works(folder: FileOrFolder, called: str, assignment: str) -> _Works:
    items = [item for item in folder.children if _is_work(item)]
    scripts = not items
    if scripts:
        items = [item for item in folder.children if item.suffix == ".py"]
    stems = {_core(item.stem) for item in items}
    distinct = stems - {"", _core(assignment), _core(called)}
    # "hw1 alice" beside "hw1" is that notebook, filled in.
    longer = {stem for stem in distinct if stem.rpartition(" ")[0] in distinct}
    if len(longer) == 1:
        distinct -= longer
    if scripts and distinct != stems:
        distinct = set()  # the answer and its helpers
    return _Works(frozenset(distinct), distinct != stems)


def _core(stem: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", _VERSION.sub(" ", stem.casefold())))
