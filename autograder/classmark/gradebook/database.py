"""The gradebook's SQLite file: its format, and how it is opened and written safely."""

import secrets
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from classmark.errors import UserError

FILE_NAME = "gradebook.sqlite"
FORMAT = 2
APPLICATION = int.from_bytes(b"clmk")
PATIENCE = 30  # seconds to wait for another writer

# facts.py describes the records. A large blob comes last in its table, so that the other columns
# are read without paging it in.
TABLES = (
    """book (edition TEXT NOT NULL, revision TEXT NOT NULL, conditions TEXT,
        told INTEGER NOT NULL, origin TEXT NOT NULL, rules BLOB NOT NULL, outline BLOB NOT NULL)""",
    "senders (number INTEGER PRIMARY KEY, record BLOB NOT NULL)",
    """receipts (number INTEGER PRIMARY KEY, sender INTEGER NOT NULL, record BLOB NOT NULL,
        forgotten INTEGER NOT NULL)""",
    """roster (number INTEGER PRIMARY KEY, sheet TEXT NOT NULL, listing INTEGER NOT NULL,
        record BLOB NOT NULL)""",
    "files (digest TEXT PRIMARY KEY, content BLOB NOT NULL)",
    """results (work TEXT PRIMARY KEY, conditions TEXT NOT NULL, retry INTEGER NOT NULL,
        status TEXT NOT NULL, auto REAL, summary BLOB NOT NULL, result BLOB NOT NULL)""",
    """marks (holder TEXT, question TEXT, basis TEXT, version INTEGER NOT NULL, mark BLOB NOT NULL,
        PRIMARY KEY (holder, question, basis))""",
    """rubric (id INTEGER PRIMARY KEY, question TEXT NOT NULL, text TEXT NOT NULL,
        points REAL NOT NULL, removed INTEGER NOT NULL DEFAULT 0,
        outline_text TEXT, outline_points REAL)""",
    """changes (id INTEGER PRIMARY KEY, student TEXT, who TEXT NOT NULL, time TEXT NOT NULL,
        why TEXT NOT NULL, question TEXT NOT NULL, before REAL, after REAL,
        detail TEXT NOT NULL, holder TEXT)""",
    "postings (origin TEXT, key TEXT, record BLOB NOT NULL, PRIMARY KEY (origin, key))",
    # The rest is the class list, as it follows from the facts. `total` is the last one logged, and
    # `cause` says what has happened since, while the work waits to be graded.
    """students (student TEXT PRIMARY KEY, revision TEXT NOT NULL, work TEXT NOT NULL, wanted TEXT,
        holder TEXT NOT NULL, scored INTEGER NOT NULL, total REAL, cause TEXT NOT NULL,
        submission BLOB NOT NULL, member TEXT NOT NULL)""",
    """holders (student TEXT REFERENCES students ON DELETE CASCADE, place INTEGER,
        holder TEXT NOT NULL, PRIMARY KEY (student, place)) WITHOUT ROWID""",
    """attempts (student TEXT REFERENCES students ON DELETE CASCADE, number INTEGER,
        work TEXT NOT NULL, attempt BLOB NOT NULL, PRIMARY KEY (student, number))""",
)
_INDEXED = {"changes": "holder", "marks": "version", "holders": "holder", "attempts": "work"}


def fresh_revision() -> str:
    """Random, because a counter would repeat itself once a backup was restored."""
    return secrets.token_hex(8)


class Database:
    def __init__(self, path: Path, *, create: bool) -> None:
        self.path = path
        with self._explained():
            if create and not path.exists():
                path.parent.mkdir(parents=True, exist_ok=True)
                path.touch(mode=0o600)  # SQLite gives its side files the same mode
            self._connection = sqlite3.connect(path, timeout=PATIENCE, isolation_level=None)
        try:
            self._prepare(create)
        except BaseException:
            self.close()
            raise

    def _prepare(self, create: bool) -> None:
        with self._explained(), self._transaction("IMMEDIATE" if create else "DEFERRED"):
            application, version = self.value("PRAGMA application_id"), FORMAT
            if application or self.value("SELECT count(*) FROM sqlite_master"):
                version = self.value("PRAGMA user_version")
            elif create:
                application = APPLICATION
                self.make_tables()
            else:
                raise no_gradebook(self.path.parent)
        if application != APPLICATION:
            raise self._foreign()
        self.version: int = version
        if not 1 <= version <= FORMAT:
            raise UserError(
                f"{self.path} has format {version}, and this classmark reads up to {FORMAT}. "
                "Upgrade classmark to open it."
            )
        with self._explained():
            if create:
                self.path.chmod(0o600)
                self._write_ahead()
            self.run("PRAGMA foreign_keys = ON")

    def _write_ahead(self) -> None:
        """Let readers and a writer work at once. For this switch SQLite does not wait itself."""
        deadline = time.monotonic() + PATIENCE
        while True:
            try:
                self.run("PRAGMA journal_mode = WAL")
                return
            except sqlite3.OperationalError as error:
                if error.sqlite_errorcode != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                    raise
                time.sleep(0.01)

    def make_tables(self) -> None:
        for table in TABLES:
            self.run(f"CREATE TABLE {table}")
        for table, column in _INDEXED.items():
            self.run(f"CREATE INDEX {table}_by_{column} ON {table} ({column})")
        self.run(f"PRAGMA application_id = {APPLICATION}")
        self.run(f"PRAGMA user_version = {FORMAT}")

    def run(self, statement: str, *values: object) -> sqlite3.Cursor:
        return self._connection.execute(statement, values)

    def value(self, query: str, *values: object) -> Any:
        """The first column of the first row, or None."""
        found = self.run(query, *values).fetchone()
        return None if found is None else found[0]

    def touch(self, student: str | None = None) -> None:
        """Note that the book, and perhaps one student's row, has changed."""
        revision = fresh_revision()
        self.run("UPDATE book SET revision = ?", revision)
        if student is not None:
            self.run("UPDATE students SET revision = ? WHERE student = ?", revision, student)

    @contextmanager
    def reading(self) -> Iterator[None]:
        """See one moment of the book, whatever others write meanwhile."""
        if self._connection.in_transaction:
            yield
            return
        with self._explained(), self._transaction("DEFERRED"):
            yield

    @contextmanager
    def writing(self, *, sync: bool = False) -> Iterator[None]:
        """Write all or nothing. What is written outlives the process.

        With `sync` it outlives a power cut too: worth the wait for a person's marks, though not
        for results, which can be computed again.
        """
        if self._connection.in_transaction:
            yield
            return
        with self._explained():
            self.run(f"PRAGMA synchronous = {'FULL' if sync else 'NORMAL'}")
            with self._transaction("IMMEDIATE"):
                yield

    @contextmanager
    def _transaction(self, mode: str) -> Iterator[None]:
        self.run(f"BEGIN {mode}")
        with self._connection:
            yield

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise UserError(f"Cannot write {self.path}: {error.strerror}.") from error
        except sqlite3.DatabaseError as error:
            code = getattr(error, "sqlite_errorcode", 0) & 0xFF
            if code == sqlite3.SQLITE_NOTADB:
                raise self._foreign() from error
            if code not in _ADVICE:
                raise
            raise UserError(f"Cannot use {self.path}: {_ADVICE[code]}") from error

    def _foreign(self) -> UserError:
        return UserError(
            f"{self.path} is not a classmark gradebook. Move it away, or use another folder."
        )

    def copy_to(self, path: Path) -> None:
        """What has been committed, through a connection that is in no transaction."""
        with closing(sqlite3.connect(self.path)) as source, closing(sqlite3.connect(path)) as copy:
            source.backup(copy)

    def close(self) -> None:
        self._connection.close()


def no_gradebook(folder: Path) -> UserError:
    return UserError(f"There is no gradebook in {folder}. Name a folder made by `classmark grade`.")


_KEPT = "What was stored before is kept; free some space and try again."
_PERMISSIONS = "only its owner may open it, and its folder must be writable."
_ADVICE = {
    sqlite3.SQLITE_FULL: f"the disk is full. {_KEPT}",
    sqlite3.SQLITE_IOERR: f"the disk failed, or is full or over its quota. {_KEPT}",
    sqlite3.SQLITE_BUSY: "another program keeps it locked. Close that program and try again.",
    sqlite3.SQLITE_READONLY: _PERMISSIONS,
    sqlite3.SQLITE_CANTOPEN: _PERMISSIONS,
    sqlite3.SQLITE_CORRUPT: "the file is damaged. Restore a backup, or grade into a new folder.",
}
