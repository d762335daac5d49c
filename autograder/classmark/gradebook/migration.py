"""From format 1, which kept one finished row for each student, to format 2.

It is one transaction, so a kill leaves either format whole.
"""

import os
import re
from datetime import datetime
from hashlib import sha256
from typing import TYPE_CHECKING, Any

from msgspec import Struct, json, msgpack
from msgspec.structs import replace

from classmark.gradebook.database import FORMAT, Database
from classmark.gradebook.facts import (
    Facts,
    Listing,
    Receipt,
    Received,
    Recorded,
    RosterLine,
    Rules,
    Sender,
    line_holder,
    place_of,
    sender_holder,
)
from classmark.gradebook.marks import put_mark
from classmark.gradebook.people import Person, RosterEntry
from classmark.gradebook.revising import derive, write_members
from classmark.gradebook.roster import FORMAT_1_SHEET
from classmark.gradebook.scoring import RubricEntry, StoredMark, starts_from_full
from classmark.results import Result

if TYPE_CHECKING:
    from classmark.gradebook.store import Gradebook

COPY = "gradebook-format-1.sqlite"
_OLD_TABLES = ("marks", "results", "students", "changes", "rubric", "book")


class _OldRow(Struct):
    student: str
    file: str
    parts: tuple[dict[str, Any], ...] = ()
    name: str = ""
    aliases: tuple[str, ...] = ()
    attempt: int = 1
    attempts: int = 1
    submitted: datetime | None = None
    late: str = ""
    penalty: float = 0.0
    warnings: tuple[str, ...] = ()
    source: str = ""


def migrate(book: "Gradebook") -> None:
    database = book.database
    with database.writing(sync=True):
        if database.value("PRAGMA user_version") == FORMAT:  # another process has just done it
            return
        _keep_copy(database)
        for table in _OLD_TABLES:
            database.run(f"ALTER TABLE {table} RENAME TO old_{table}")
        database.make_tables()
        database.run("INSERT INTO rubric SELECT * FROM old_rubric")
        database.run(
            "INSERT INTO book SELECT edition, revision, NULL, "
            "(SELECT coalesce(max(id), 0) FROM old_changes), '', ?, outline FROM old_book",
            json.encode(Rules(as_recorded=True)),
        )
        if database.value("SELECT rules FROM book"):  # or else its first run was killed at once
            _convert(book)
        for table in _OLD_TABLES:
            database.run(f"DROP TABLE old_{table}")


def _keep_copy(database: Database) -> None:
    draft = database.path.with_name(f".{COPY}.part")
    for leftover in draft.parent.glob(f"{draft.name}*"):
        leftover.unlink()
    draft.touch(mode=0o600)
    database.copy_to(draft)
    with draft.open("r+b") as stream:
        os.fsync(stream.fileno())
    draft.replace(draft.with_name(COPY))


def _convert(book: "Gradebook") -> None:
    database, facts = book.database, Facts(book.database)
    rows = [
        (json.decode(stored, type=_OldRow), wanted or "")
        for stored, wanted in database.run("SELECT submission, wanted FROM old_students")
    ]
    date = database.path.stat().st_mtime  # its work is no newer than this
    database.run("INSERT INTO changes SELECT *, NULL FROM old_changes")
    # In this order, namesakes get the suffixes that they had.
    for row, wanted in sorted(rows, key=lambda pair: _own_id(pair[0])[::-1]):
        work = wanted.partition(" ")[2] if row.parts else ""
        holder = _add_work(facts, row, work, date) if row.parts else _add_missing(facts, row)
        _move_result(database, row.student, wanted, work)
        _move_marks(database, row, holder, work)
        database.run(
            "UPDATE changes SET holder = ? "
            "WHERE id IN (SELECT id FROM old_changes WHERE student = ?)",
            *(holder, row.student),
        )
    for student in write_members(book, derive(database, facts).members):
        book.settle(student)


def _own_id(row: _OldRow) -> tuple[str, int]:
    """The second student with the id "lee" was called "lee~2", with "lee" as the first alias."""
    found = re.fullmatch(r"(.+)~(\d+)", row.student)
    return (found[1], int(found[2])) if found and found[1] in row.aliases else (row.student, 1)


def _add_work(facts: Facts, row: _OldRow, work: str, date: float) -> str:
    own, first = _own_id(row)[0], row.parts[0]
    sender = facts.put_sender(0, Sender(own, row.source, None if row.source else ""))
    # Canvas's upload number and Gradescope's submission number say which download is the newer.
    number = {"canvas": rf"_{re.escape(own)}_(\d+)_", "gradescope": r"submission_(\d+)$"}
    order = re.search(number[row.source], row.file) if row.source in number else None
    received = Received(
        row.file,
        place_of(row.file, first["name"], first["path"], first.get("member")),
        work,
        {part["name"]: "" for part in row.parts},
        name=row.name,
        aliases=row.aliases,
        submitted=row.submitted,
        order=int(order[1]) if order else 0,
        flagged_late=row.late == "late, says Canvas",
        earlier=row.attempt - 1,
        modified=date,
        recorded=Recorded(row.parts, row.attempts, row.late, row.penalty, row.warnings),
    )
    facts.put_receipt(Receipt(0, sender, received))
    return sender_holder(sender)


def _add_missing(facts: Facts, row: _OldRow) -> str:
    own = _own_id(row)[0]
    ids = {f"id {number}": text for number, text in enumerate((own, *row.aliases))}
    person = Person(ids, row.name, {row.source: own} if row.source else {})
    line = RosterLine(0, FORMAT_1_SHEET, Listing.CURRENT, RosterEntry(person))
    return line_holder(facts.put_line(line))


def _move_result(database: Database, student: str, wanted: str, work: str) -> None:
    query = "SELECT retry, auto, summary, result FROM old_results WHERE student = ? AND key = ?"
    for retry, auto, summary, result in database.run(query, student, wanted).fetchall():
        status = msgpack.decode(result, type=Result).status
        database.run(
            "REPLACE INTO results VALUES (?, ?, ?, ?, ?, ?, ?)",
            *(work, wanted.partition(" ")[0], retry, status, auto, summary, result),
        )


def _move_marks(database: Database, row: _OldRow, holder: str, work: str) -> None:
    query = "SELECT question, mark FROM old_marks WHERE student = ?"
    for question, stored in database.run(query, row.student).fetchall():
        mark = json.decode(stored, type=StoredMark)
        items = database.run("SELECT id, text, points FROM rubric WHERE question = ?", question)
        rubric = {columns[0]: RubricEntry(*columns) for columns in items}
        # A mark on work that could not be read rested on its names, its number and its time.
        unread = [part["name"] for part in row.parts], row.attempt, row.submitted
        basis = mark.basis.replace(sha256(msgpack.encode(unread)).hexdigest()[:20], work)
        from_full = starts_from_full(mark.judgement.items, StoredMark(), rubric)
        mark = replace(mark, basis=basis, from_full=from_full, work=work)
        put_mark(database, holder, question, mark)
