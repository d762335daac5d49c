"""What lies in a folder or a zip, in one shape, so that zipped and unzipped read alike."""

import io
import os
from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from classmark.errors import Refused, UserError
from classmark.files import name_as_text
from classmark.lms.attempt import peek
from classmark.lms.reading import Part, on_disk, storable
from classmark.notebooks.opening import is_work
from classmark.notebooks.tars import TAR_ENDING, read_tar
from classmark.notebooks.zips import Allowance, is_litter, member_name, open_zip

_MAX_WRAPPERS = 8


@dataclass(eq=False)
class FileOrFolder:
    """A file, or a folder with everything below it."""

    name: str
    label: str  # the way to it, for staff
    entries: list[Part]  # named from here; a name that is empty or ends in "/" is a folder's
    is_folder: bool
    packed: bool = False  # in a tar archive or a zip within a zip, so that only its name is known

    @property
    def path(self) -> str:
        return self.entries[0].path

    @cached_property
    def parts(self) -> tuple[Part, ...]:
        return tuple(part for part in self.entries if part.name and not part.name.endswith("/"))

    @property
    def stem(self) -> str:
        if self.is_folder:
            return self.name
        tar = TAR_ENDING.search(self.name)
        return self.name[: tar.start()] if tar else os.path.splitext(self.name)[0]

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
            FileOrFolder(name, f"{self.label}/{name}", entries, is_folder, self.packed)
            for (name, is_folder), entries in sorted(below.items())
        ]

    @cached_property
    def holds_work(self) -> bool:
        return any(is_work(part.name) for part in self.parts)

    @cached_property
    def inside(self) -> "FileOrFolder | None":
        """A folder's or an archive's contents, below any folders that merely wrap them."""
        folder = self if self.is_folder else self._listed()
        for _ in range(_MAX_WRAPPERS):
            if folder is None or len(folder.children) != 1:
                break
            only = folder.children[0]
            if not only.is_folder or _names_a_student(only.name):
                break
            folder = only
        return folder

    def at(self, place: Path) -> "FileOrFolder":
        return replace(
            self, label=name_as_text(place.as_posix() + "/").removeprefix("./") + self.name
        )

    def _listed(self) -> "FileOrFolder | None":
        part, is_zip = self.entries[0], self.suffix == ".zip"
        if self.packed or not (is_zip or TAR_ENDING.search(self.name)):
            return None
        path = on_disk(part.path)
        if not _is_plain_file(path):
            return None
        names: list[tuple[str, str]] = []
        # What cannot be listed stays one submission, whose status will give the reason.
        with (
            suppress(Refused, OSError),
            open(path, "rb") if part.member is None else io.BytesIO(peek(part)) as stream,
        ):
            if is_zip:
                with open_zip(stream) as archive:
                    names += [(member_name(m).lstrip("/"), m.filename) for m in archive.infolist()]
            else:
                names.extend((name, name) for name, _ in read_tar(stream, Allowance()))
        if not names:
            return None
        entries = [Part(name, part.path, member) for name, member in names if not is_litter(name)]
        packed = not is_zip or part.member is not None
        return FileOrFolder(self.stem, self.label, entries, is_folder=True, packed=packed)


def _names_a_student(folder: str) -> bool:
    """Moodle's and Brightspace's folders say whose they are, even when there is only one."""
    return "_assignsubmission" in folder or (folder[:1].isdigit() and " - " in folder)


def _is_plain_file(path: str) -> bool:
    return os.path.isfile(path) and not os.path.islink(path)


def list_path(path: Path, ignored: Collection[str]) -> FileOrFolder:
    """A path that staff gave. A link is followed here, and nowhere below."""
    real, name = os.path.realpath(path), name_as_text(os.path.basename(os.path.abspath(path)))
    if not os.path.exists(real):
        raise UserError(f"There is no file or folder {path}.")
    if not os.path.isdir(real):
        return FileOrFolder(name, name, [Part(name, storable(real))], is_folder=False)
    if not os.access(real, os.R_OK | os.X_OK):
        raise UserError(f"You may not read the folder {path}.")
    return FileOrFolder(name, name, list(_walk(real, ignored)), is_folder=True)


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
