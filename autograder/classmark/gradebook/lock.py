"""One grader at a time in an output folder.

The lock is SQLite's, on an empty file: it works on every system, ends with its process however
that dies, and is not inherited by forked workers.
"""

import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from classmark.errors import UserError


class _Taken(UserError):
    """Another grader holds the folder."""


@contextmanager
def grading_lock(folder: Path, patience: float = 0.5) -> Iterator[None]:
    """Hold the folder, or raise UserError if another grader does for `patience` seconds."""
    with ExitStack() as held:
        try:
            folder.mkdir(parents=True, exist_ok=True)
            path = folder / ".grading.lock"
            lock = held.enter_context(closing(sqlite3.connect(path, timeout=patience)))
            lock.execute("PRAGMA journal_mode = OFF")
            lock.execute("BEGIN IMMEDIATE")
        except (OSError, sqlite3.DatabaseError) as error:
            if getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_BUSY:
                raise _Taken(
                    f"Another `classmark grade` is at work in {folder}. "
                    "Wait for it, or choose another folder with --out."
                ) from error
            raise UserError(f"Cannot write in {folder}: {error}.") from error
        yield


def being_graded(folder: Path) -> bool:
    try:
        with grading_lock(folder, patience=0):
            return False
    except _Taken:
        return True
