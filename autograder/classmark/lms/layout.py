"""Deciding what is a download, what a class and what one student, among folders and zips."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import Literal

from classmark.errors import UserError
from classmark.lms.attempt import Attempt
from classmark.lms.contents import Contents, contents
from classmark.lms.downloads import LAYOUTS, read_download
from classmark.lms.helpers import with_helpers
from classmark.lms.listing import FileOrFolder
from classmark.lms.naming import Recognised, some

_Kind = Literal["student", "class", "doubtful"]

_MAX_NESTING = 6
_A_FEW = 5  # more copies of one name than this may be a class's, saved from their emails
_PAPERWORK = ("", ".txt", ".md", ".csv", ".tsv", ".xls", ".xlsx", ".ods")


class Sorter:
    def __init__(self, assignment: str, layout: str | None, several_paths: bool) -> None:
        self._assignment, self._layout, self._several_paths = assignment, layout, several_paths
        self._downloads: dict[FileOrFolder, Recognised] = {}

    def given(self, items: list[FileOrFolder]) -> list[Attempt]:
        """The attempts in paths that staff gave from one folder."""
        folder = FileOrFolder("", "", [], is_folder=True)
        folder.children = items
        return self._class(folder, depth=0)

    def _class(self, folder: FileOrFolder, depth: int) -> list[Attempt]:
        if folder.packed:
            raise UserError(
                f"{folder.label} holds several students' work, but is a tar archive or lies in a "
                "zip. Unpack it, and give the folder. If it is one student's, add --from files."
            )
        named, rest = self._download(folder)
        downloads = {item: self._opened(item, depth) for item in rest if self._leads_to_lms(item)}
        rest = [item for item in rest if item not in downloads]
        if self._layout is None:
            _check_every_file_agrees(named, rest)
            # Two paths may well be one student's first and second attempt.
            _check_they_are_downloads(downloads.values(), allowed=1 if depth else 2)
        attempts = named + [attempt for found in downloads.values() for attempt in found]
        if attempts:
            rest = [item for item in rest if not _is_paperwork(item)]
        return attempts + list(self._plain(rest, depth, beside_lms=bool(named)))

    def _opened(self, item: FileOrFolder, depth: int) -> list[Attempt]:
        folder = item if item.is_folder and not depth else item.inside
        assert folder is not None
        if depth > _MAX_NESTING:
            raise UserError(f"{item.label} lies too deep. Give it as a path of its own.")
        return self._class(folder, depth + 1)

    def _download(self, folder: FileOrFolder) -> Recognised:
        if folder not in self._downloads:
            self._downloads[folder] = read_download(folder, self._layout)
        return self._downloads[folder]

    def _leads_to_lms(self, item: FileOrFolder, depth: int = 0) -> bool:
        """Whether there is a download in it, however deep."""
        if self._layout == "files" or depth > _MAX_NESTING or (inside := item.inside) is None:
            return False
        if inside.packed:  # its files cannot be read yet, and only a class is worth unpacking
            return False
        return bool(self._download(inside).attempts) or any(
            self._leads_to_lms(child, depth + 1) for child in inside.children if child.holds_work
        )

    def _plain(self, items: list[FileOrFolder], depth: int, beside_lms: bool) -> Iterator[Attempt]:
        entries = with_helpers(items)
        held = {
            item: contents(inside, item.stem, self._assignment)
            for item, _ in entries
            if (inside := item.inside) is not None
        }
        kinds = _kinds(
            held, loose=sum(i.holds_work and i not in held for i, _ in entries), given=not depth
        )
        for item, found in held.items():
            if not depth and self._is_opened_as_given(item, found, kinds[item]):
                kinds[item] = "class"
            elif self._layout == "files" or (self._layout and beside_lms):
                kinds[item] = "student"
        if doubtful := [item.label for item, kind in kinds.items() if kind == "doubtful"]:
            raise UserError(
                f"There is no telling whether the notebooks in {some(doubtful)} are one student's "
                "or several students'. Add --from files. If they are several students', also give "
                "that folder as a path of its own, after unpacking any zip that it is in."
            )
        for item, parts in entries:
            if kinds.get(item) == "class":
                yield from self._opened(item, depth)
                continue
            attempt = Attempt(item.stem.strip() or item.name, item.label, parts)
            if item in held and len(held[item].others) > 1 and not held[item].scripts:
                attempt.warnings = (
                    f"{item.label} holds {held[item].pieces} notebooks, and was taken for one "
                    "student's. If it is several students', give it as a path of its own.",
                )
            yield attempt

    def _is_opened_as_given(self, item: FileOrFolder, found: Contents, kind: _Kind) -> bool:
        """A folder that staff give is a class, but `class/*` gives the students' own folders."""
        if item.is_folder and not self._several_paths:
            return True
        if self._layout == "files":
            alone = item.is_folder or not self._several_paths
            return found.pieces > 1 or (alone and not found.copies)
        return item.is_folder and not found.copies and kind != "doubtful"


def _kinds(
    held: dict[FileOrFolder, Contents], loose: int, given: bool
) -> dict[FileOrFolder, _Kind]:
    """What each folder or zip is, beside the others and beside so many loose notebooks."""
    holders = Counter(name for found in held.values() for name in found.others)
    # Students who hand in a whole course's folder all have the same other notebooks.
    usual = {name for name, count in holders.items() if count > max(1, len(held) / 2)}
    kinds: dict[FileOrFolder, _Kind] = {}
    for item, found in held.items():
        if found.pieces <= 1:
            kinds[item] = "student"
        elif not found.copies and len(found.others) > 1:
            kinds[item] = "doubtful" if len(held) > 2 and found.others <= usual else "class"
        elif (found.copies or found.pieces) > _A_FEW or found.pieces > 2 * _A_FEW:
            kinds[item] = "doubtful"
        else:
            others = found.others - usual if len(found.others) <= _A_FEW else found.others
            # A script's neighbours are its helpers.
            kinds[item] = (
                "doubtful" if len(others) > (_A_FEW if found.scripts else 1) else "student"
            )
    # Among students, one more folder is as likely a student's with oddly named notebooks.
    students = loose + sum(kinds[item] == "student" and held[item].pieces > 0 for item in held)
    for item, found in held.items():
        if kinds[item] == "class" and students >= (len(found.others) if given else 1):
            kinds[item] = "doubtful"
    return kinds


def _check_every_file_agrees(attempts: list[Attempt], rest: list[FileOrFolder]) -> None:
    unproven = {a.source for a in attempts if not LAYOUTS[a.source].unmistakable}
    if unproven and (strays := [item.label for item in rest if item.holds_work]):
        lms = unproven.pop()
        raise UserError(
            f"Some files are named as in a download from {lms.title()}, but not {some(strays)}. "
            f"Add --from {lms} to grade these as students of their own beside the download, or "
            "--from files if each file is one student's."
        )


def _check_they_are_downloads(downloads: Iterable[list[Attempt]], allowed: int) -> None:
    """Students' folders with a file such as cs_101_1001_knn.ipynb each look like a download."""
    files: dict[tuple[str, str], dict[int, str]] = defaultdict(dict)
    for found in downloads:
        if len(found) == 1 and (only := found[0]).source and not LAYOUTS[only.source].unmistakable:
            files[only.source, only.student][only.order] = only.file
    for (lms, _), own in files.items():
        if len(own) > allowed:
            raise UserError(
                f"As downloads from {lms.title()}, {some(own.values())} would all be one "
                f"student's. Add --from {lms} if they are, or else --from files."
            )


def _is_paperwork(item: FileOrFolder) -> bool:
    """Whether it is a note or a table that staff keep with a download."""
    is_notebook = ".ipynb" in item.name.lower()  # mail may add an ending
    return not item.is_folder and item.suffix in _PAPERWORK and not is_notebook
