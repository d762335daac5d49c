"""One grader at a time in an output folder."""

import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from classmark.errors import UserError


@contextmanager
def grading_lock(folder: Path) -> Iterator[None]:
    """Hold the folder, or raise UserError if another grader does.

    The lock is SQLite's, on an empty file: it works on every system, ends with its process however
    that dies, and is not inherited by forked workers.
    """
    with ExitStack() as held:
        try:
            folder.mkdir(parents=True, exist_ok=True)
            lock = held.enter_context(closing(sqlite3.connect(folder / ".grading.lock", timeout=0)))
            lock.execute("PRAGMA journal_mode = OFF")
            lock.execute("BEGIN IMMEDIATE")
        except (OSError, sqlite3.DatabaseError) as error:
            if getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_BUSY:
                raise UserError(
                    f"Another `classmark grade` is at work in {folder}. "
                    "Wait for it, or choose another folder with --out."
                ) from error
            raise UserError(f"Cannot write in {folder}: {error}.") from error
        yield
