"""Files: names that mean the same in every locale, and writing that is never seen half done."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO


def name_as_text(name: str) -> str:
    """A name from the disk, read as UTF-8 whatever the locale. Other bytes are spelt out."""
    return os.fsencode(name).decode(errors="backslashreplace")


def name_on_disk(text: str) -> str:
    """The name under which the disk has this text in UTF-8, whatever the locale."""
    return os.fsdecode(text.encode())


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Open a file that takes the place of `path` only once it is complete."""
    draft = path.with_name(f".{path.name}.{os.getpid()}.part")
    try:
        with draft.open("wb") as stream:
            yield stream
        draft.replace(path)
    except BaseException:
        draft.unlink(missing_ok=True)
        raise


def write_whole(path: Path, content: bytes) -> None:
    with replacing(path) as stream:
        stream.write(content)
