"""Reading zips that nobody vouches for: within limits, and never on to the disk."""

import io
import re
import stat
import struct
import zlib
from dataclasses import dataclass
from typing import IO, BinaryIO
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from classmark.errors import Refused

MAX_BYTES = 200_000_000
MAX_FILES = 2_000
# A zip's table of contents is parsed whole. This allows for some 100,000 entries.
MAX_CONTENTS_BYTES = 16_000_000

_LITTER = frozenset(
    {"__macosx", "__pycache__", "thumbs.db", "ehthumbs.db", "desktop.ini", "icon\r"}
    | {"$recycle.bin", "__zip_filename__", "venv", "site-packages", "node_modules"}
)
_DAMAGE = (BadZipFile, zlib.error, struct.error, EOFError, OSError, ValueError, OverflowError)


@dataclass
class Allowance:
    """What one submission may still unpack, however its zips are nested."""

    size: int = MAX_BYTES
    files: int = MAX_FILES

    def spend(self, size: int, files: int = 1) -> None:
        self.size -= size
        self.files -= files
        if self.size < 0:
            raise Refused(f"too large: over {MAX_BYTES // 1_000_000} MB")
        if self.files < 0:
            raise Refused(f"too many files: over {MAX_FILES:,}")


def is_litter(name: str) -> bool:
    """Whether a system or a tool, not a person, put this file or one of its folders there."""
    return any(
        piece.lower() in _LITTER
        or piece.startswith(("._", "~$"))
        or (piece.startswith(".") and piece not in (".", "..") and not piece.endswith(".ipynb"))
        for piece in name.split("/")
    )


def member_name(member: ZipInfo) -> str:
    """The name with "/" between folders, which some Windows tools write as a backslash."""
    return re.sub(r"(?<![^/])\./", "", member.filename.replace("\\", "/"))


def open_zip(file: IO[bytes]) -> ZipFile:
    try:
        if _contents_size(file) > MAX_CONTENTS_BYTES:
            raise Refused("too many files in the zip")
        return ZipFile(file)
    except (*_DAMAGE, NotImplementedError):
        raise Refused("damaged zip") from None


def _contents_size(file: IO[bytes]) -> int:
    file.seek(max(0, file.seek(0, io.SEEK_END) - 66_000))
    tail = file.read()
    end = tail.rfind(b"PK\x05\x06")
    if tail[end - 76 : end - 72] == b"PK\x06\x06":  # the 64-bit record, which takes precedence
        return int.from_bytes(tail[end - 36 : end - 28], "little")
    return int.from_bytes(tail[end + 12 : end + 16], "little") if end >= 0 else 0


def check_path(name: str, archive: str) -> None:
    if ".." in name.split("/") or re.match(r"/|[A-Za-z]:/", name):
        raise Refused(f"unsafe path in the {archive}")


def admit(member: ZipInfo, allowance: Allowance) -> None:
    """Refuse a member, or charge for it, before any of it is unpacked."""
    check_path(member_name(member), "zip")
    if stat.S_ISLNK(member.external_attr >> 16):
        raise Refused("link in the zip")
    if member.flag_bits & 1:
        raise Refused("password-protected zip")
    # Python unpacks the other methods with no bound on memory.
    if member.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
        raise Refused("unusual compression in the zip")
    allowance.spend(member.file_size)


def read_member(archive: ZipFile, member: ZipInfo) -> bytes:
    try:
        with archive.open(member) as stream:
            # Asking for a size bounds the memory even when the zip lies about it.
            return stream.read(member.file_size + 1)
    except (*_DAMAGE, NotImplementedError):
        raise Refused("damaged zip") from None


def read_zip(file: BinaryIO, allowance: Allowance) -> dict[str, bytes]:
    """Every file but the litter, by name. Zips inside it stay closed."""
    with open_zip(file) as archive:
        members = {
            name: member
            for member in archive.infolist()
            if (name := member_name(member)) and not name.endswith("/") and not is_litter(name)
        }
        for member in members.values():
            admit(member, allowance)
        return {name: read_member(archive, member) for name, member in members.items()}
