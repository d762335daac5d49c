"""The bytes of a submission's files, from the disk or from the class's zip."""

import io
import os
import stat
import time
from collections import Counter
from collections.abc import Callable, Iterable
from functools import lru_cache, partial
from pathlib import Path
from typing import IO, cast
from urllib.parse import quote, unquote_to_bytes
from zipfile import ZipFile

from msgspec import Struct

from classmark.errors import Refused, UserError
from classmark.files import name_as_text, name_on_disk
from classmark.notebooks.zips import Allowance, admit, is_litter, open_zip, read_member


class Part(Struct, frozen=True):
    """One handed-in file: on disk, or inside the zip that an LMS made."""

    name: str  # as the student named it, with "/" between folders
    path: str
    member: str | None = None


def read_files(parts: Iterable[Part]) -> dict[str, bytes]:
    """One attempt's files by name. A student's own zips stay closed."""
    return _read(parts, Allowance())


def modified(part: Part) -> float:
    """The date that the disk or the class's zip has for a file, in seconds; 0 if it has none."""
    try:
        status = os.lstat(path := on_disk(part.path))
        if part.member is None:
            return status.st_mtime
        archive, _ = _class_zip(path, status.st_size, status.st_mtime_ns)
        return time.mktime((*archive.getinfo(part.member).date_time, 0, 0, -1))
    except (OSError, KeyError, Refused):
        return 0


def read_path(path: Path) -> dict[str, bytes]:
    """One student's file, or all that is in their folder."""
    if not path.exists():
        raise UserError(f"{path} does not exist.")
    if not path.is_dir():
        return _read([Part(name_as_text(path.name), storable(str(path.resolve())))], Allowance())
    names = (found.relative_to(path).as_posix() for found in path.rglob("*") if not found.is_dir())
    kept = sorted(name for name in names if not is_litter(name))
    return _read(
        (Part(name_as_text(n), storable(str(path.resolve() / n))) for n in kept), Allowance()
    )


def read_part(part: Part, allowance: Allowance) -> bytes:
    return _read([part], allowance)[part.name]


def _read(parts: Iterable[Part], allowance: Allowance) -> dict[str, bytes]:
    try:
        # Everything is admitted before anything is read, so that a refusal is quick.
        readers = {part.name: _reader(part, allowance) for part in parts}
        return {name: read() for name, read in readers.items()}
    except OSError as error:
        raise Refused(f"unreadable file: {error.strerror}") from None


def storable(path: str) -> str:
    """An absolute path for a `Part`. Unzipping can leave names that are not Unicode."""
    text = os.fsencode(path).decode(errors="surrogateescape")
    return text if text.isprintable() else "file:" + quote(os.fsencode(path))


def on_disk(path: str) -> str:
    """The reverse of `storable`."""
    return (
        os.fsdecode(unquote_to_bytes(path[5:])) if path.startswith("file:") else name_on_disk(path)
    )


def _reader(part: Part, allowance: Allowance) -> Callable[[], bytes]:
    status = os.lstat(path := on_disk(part.path))
    if not stat.S_ISREG(status.st_mode):
        raise Refused("link instead of a file" if stat.S_ISLNK(status.st_mode) else "not a file")
    if part.member is None:
        allowance.spend(status.st_size)
        return Path(path).read_bytes
    archive, counts = _class_zip(path, status.st_size, status.st_mtime_ns)
    if counts[part.member] != 1:
        raise Refused("two files of one name" if counts[part.member] else "no longer in the zip")
    member = archive.getinfo(part.member)
    admit(member, allowance)
    return partial(read_member, archive, member)


@lru_cache(maxsize=64)
def _class_zip(path: str, size: int, _changed: int) -> tuple[ZipFile, Counter[str]]:
    archive = open_zip(cast(IO[bytes], _Reopening(path, size)))
    return archive, Counter(archive.namelist())


class _Reopening(io.RawIOBase):
    """A file that holds no descriptor between reads.

    A forked process thus inherits the parsed table of contents, but neither a shared offset
    nor an open door to the whole class's work.
    """

    def __init__(self, path: str, size: int) -> None:
        self.path, self.size, self.position = path, size, 0

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        position = offset + (0, self.position, self.size)[whence]
        if position < 0:
            raise OSError("seek before the start of the file")
        self.position = position
        return position

    def read(self, size: int = -1) -> bytes:
        with open(self.path, "rb") as stream:
            stream.seek(self.position)
            content = stream.read(size)
        self.position += len(content)
        return content
