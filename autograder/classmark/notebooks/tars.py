"""Reading tar archives that nobody vouches for, within the same limits as zips."""

import posixpath
import re
import zlib
from collections.abc import Callable, Iterator
from typing import IO, cast

from classmark.errors import Refused
from classmark.notebooks.zips import Allowance, check_path, is_litter

# Browsers and Canvas number a second copy just before its last ending: knn.tar (1).gz.
TAR_ENDING = re.compile(
    r"\.(?:tar(?:(?:-\d+| \(\d+\))?\.(?:gz|bz2|xz))?|tgz|tbz2?|txz)$", re.IGNORECASE
)
_MAX_HEADER_BYTES = 100_000
_MAX_ENTRIES = 100_000  # with folders and litter, which do not count as files
_DAMAGE = (EOFError, OSError, ValueError, OverflowError, MemoryError, RecursionError)


class _Metered:
    """A stream that ends in a refusal, since tarfile reads a header of any size whole."""

    def __init__(self, stream: IO[bytes]) -> None:
        self.stream, self.left = stream, _MAX_HEADER_BYTES

    def read(self, size: int) -> bytes:
        content = self.stream.read(size)
        self.left -= len(content)
        if self.left < 0:
            raise Refused("damaged tar archive")
        return content


def read_tar(file: IO[bytes], allowance: Allowance) -> Iterator[tuple[str, bytes]]:
    """Every file but the litter, with its name, in one pass."""
    import lzma
    import tarfile

    try:
        source = _Metered(_decompressed(file))
        with tarfile.open(fileobj=cast(IO[bytes], source), mode="r|", encoding="utf-8") as archive:
            for count, member in enumerate(archive):
                name = posixpath.normpath(member.name.encode(errors="replace").decode())
                if count == _MAX_ENTRIES:
                    raise Refused("too many files in the tar archive")
                if member.size < 0:
                    raise Refused("damaged tar archive")
                wanted = not (member.isdir() or is_litter(name))
                # Even what is passed over has to be unpacked, and so do the headers.
                allowance.spend(member.size + member.offset_data - member.offset, files=int(wanted))
                source.left = member.size + _MAX_HEADER_BYTES
                if wanted:
                    check_path(name, "tar archive")
                    if not member.isfile():
                        raise Refused("link in the tar archive")
                    yield name, cast(IO[bytes], archive.extractfile(member)).read()
        # The compression's checksum comes last, after the padding.
        source.left = 20 * _MAX_HEADER_BYTES
        while source.read(_MAX_HEADER_BYTES):
            pass
    except (tarfile.TarError, lzma.LZMAError, zlib.error, *_DAMAGE):
        raise Refused("damaged tar archive") from None


def _decompressed(file: IO[bytes]) -> IO[bytes]:
    """tarfile's own decompression of a stream has no bound on memory."""
    import bz2
    import gzip
    import lzma

    start = file.read(6)
    file.seek(0)
    openers: dict[bytes, Callable[[IO[bytes]], object]] = {
        b"\x1f\x8b": gzip.open,
        b"BZh": bz2.open,
        b"\xfd7zXZ": lzma.open,
    }
    opened = (opener(file) for magic, opener in openers.items() if start.startswith(magic))
    return cast(IO[bytes], next(opened, file))
