"""How many people's work a folder or a zip may hold, as far as the names in it tell."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from classmark.lms.listing import FileOrFolder

_MAX_DEPTH = 8
# What people add to the name of a notebook's copy, and call the folders they keep it in. No word
# takes more than two digits with it, so that an id such as V00912300 stays a name.
_COPY_WORD = re.compile(
    r"(?:untitled|copy|v|version|final|draft|old|backup|new|fixed|blank|template|original|starter"
    r"|solutions?|solved|answers?|answered|completed?|done|scratch|checkpoint|notebooks?|my|of"
    r"|src|code|data|tests?)\d{0,2}"
)
_COPY_MARK = re.compile(r"\(\d+\)|-\d$|(?<=copy) \d$|hand_in")


class Contents(NamedTuple):
    pieces: int
    copies: int  # named after the assignment or the folder, or as drafts are
    others: frozenset[tuple[str, ...]]  # each might be a different student's
    scripts: bool  # there is no notebook, so these are .py files


def contents(folder: FileOrFolder, called: str, assignment: str) -> Contents:
    """`called` is the name of the folder or the zip itself."""
    notebooks, scripts = list(_ways(folder, scripts=False)), list(_ways(folder, scripts=True))
    # Where there are notebooks, a script is a helper unless it is a folder's answer.
    taken = {way[:-1] for way in notebooks}
    exports = [way for way in scripts if way[-1] == assignment and way[:-1] not in taken]
    ways = notebooks + exports if notebooks else scripts
    # Folders that all the work lies in tell nobody apart.
    while ways and all(len(way) > 1 and way[0] == ways[0][0] for way in ways):
        ways = [way[1:] for way in ways]
    own = {"", _without_copy_words(assignment), _without_copy_words(called)}
    names = [tuple(n for n in map(_without_copy_words, way) if n not in own) for way in ways]
    return Contents(len(names), names.count(()), frozenset(names) - {()}, not notebooks)


def _ways(folder: FileOrFolder, scripts: bool, depth: int = 0) -> Iterator[tuple[str, ...]]:
    """The way to each piece of work, as the stems of its folders and of its file."""
    for item in folder.children:
        if not (item.is_folder or (item.suffix == ".py" if scripts else item.holds_work)):
            continue
        inside = item if item.is_folder else item.inside
        if inside is not None and depth < _MAX_DEPTH:
            below = list(_ways(inside, scripts, depth + 1))
            if not (below or item.is_folder):
                below = list(_ways(inside, True, depth + 1))[:1]
            yield from ((item.stem, *way) for way in below)
        elif not item.is_folder or item.holds_work:
            yield (item.stem,)


def _without_copy_words(stem: str) -> str:
    words = re.split(r"[\s_.,()-]+", _COPY_MARK.sub(" ", stem.casefold()))
    return " ".join(word for word in words if word and not _COPY_WORD.fullmatch(word))
