"""What lies in a folder or a zip, in one shape, so that zipped and unzipped read alike."""

import os
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from classmark.errors import Refused, UserError
from classmark.files import name_as_text
from classmark.lms.reading import Part, on_disk, storable
from classmark.notebooks.zips import is_litter, member_name, open_zip

_MAX_WRAPPERS = 8


@dataclass
class FileOrFolder:
    """A file, or a folder with everything below it."""

    name: str
    label: str  # the way to it, for staff
    entries: list[Part]  # named from here; a name that is empty or ends in "/" is a folder's
    is_folder: bool

    @property
    def parts(self) -> tuple[Part, ...]:
        return tuple(part for part in self.entries if part.name and not part.name.endswith("/"))

    @property
    def stem(self) -> str:
        return self.name if self.is_folder else os.path.splitext(self.name)[0]

    @property
    def suffix(self) -> str:
        return "" if self.is_folder else os.path.splitext(self.name)[1].lower()

    @cached_property
    def children(self) -> list["FileOrFolder"]:
        below: dict[tuple[str, bool], list[Part]] = defaultdict(list)
        for part in self.entries if self.is_folder else ():
            first, slash, rest = part.name.partition("/")
            if first:
                below[first, bool(slash)].append(
                    Part(rest if slash else first, part.path, part.member)
                )
        return [
            FileOrFolder(name, f"{self.label}/{name}", entries, is_folder)
            for (name, is_folder), entries in sorted(below.items())
        ]

    def inside(self) -> "FileOrFolder | None":
        """A folder's or a zip's contents, below any folders that merely wrap them."""
        folder = self if self.is_folder else self._unzipped()
        for _ in range(_MAX_WRAPPERS):
            if folder is None or len(folder.children) != 1:
                break
            only = folder.children[0]
            if not only.is_folder or _names_a_student(only.name):
                break
            folder = only
        return folder

    def _unzipped(self) -> "FileOrFolder | None":
        part = self.entries[0]
        path = on_disk(part.path)
        if self.suffix != ".zip" or part.member is not None or not _is_plain_file(path):
            return None
        try:
            with open(path, "rb") as stream, open_zip(stream) as archive:
                members = archive.infolist()
        except (Refused, OSError):
            return None  # it stays one submission, whose status will give the reason
        named = ((member_name(member).lstrip("/"), member.filename) for member in members)
        entries = [Part(name, part.path, member) for name, member in named if not is_litter(name)]
        return FileOrFolder(self.stem, self.label, entries, is_folder=True)


def _names_a_student(folder: str) -> bool:
    """Moodle's and Brightspace's folders say whose they are, even when there is only one."""
    return "_assignsubmission" in folder or (folder[:1].isdigit() and " - " in folder)


def _is_plain_file(path: str) -> bool:
    return os.path.isfile(path) and not os.path.islink(path)


def list_path(path: Path, label: str, ignored: Collection[str]) -> FileOrFolder:
    """A path that staff gave. A link is followed here, and nowhere below."""
    real, name = os.path.realpath(path), name_as_text(os.path.basename(os.path.abspath(path)))
    if not os.path.exists(real):
        raise UserError(f"There is no file or folder {path}.")
    if not os.path.isdir(real):
        return FileOrFolder(
            name, name_as_text(label), [Part(name, storable(real))], is_folder=False
        )
    if not os.access(real, os.R_OK | os.X_OK):
        raise UserError(f"You may not read the folder {path}.")
    return FileOrFolder(name, name_as_text(label), list(_walk(real, ignored)), is_folder=True)


def _walk(root: str, ignored: Collection[str]) -> Iterator[Part]:
    waiting = [("", root)]
    while waiting:
        prefix, folder = waiting.pop()
        try:
            with os.scandir(folder) as scan:
                entries = sorted(scan, key=lambda entry: entry.name)
        except OSError:
            yield Part(
                prefix + "unreadable", storable(folder)
            )  # so that its owner is not taken for missing
            continue
        if prefix and {"gradebook.sqlite", "grades.csv"} <= {entry.name for entry in entries}:
            continue  # the output of an earlier run
        yield Part(prefix, storable(folder))
        for entry in entries:
            if is_litter(entry.name) or entry.path in ignored:
                continue
            name = prefix + name_as_text(entry.name)
            if entry.is_dir(follow_symlinks=False):
                waiting.append((name + "/", entry.path))
            else:
                yield Part(name, storable(entry.path))
