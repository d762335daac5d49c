"""What the gradebook has been told about a class. Every row is worked out from these."""

from collections.abc import Iterable
from datetime import datetime
from enum import IntEnum
from typing import Any, NamedTuple

from msgspec import Struct, convert, json, to_builtins

from classmark.assignment.deadline import Deadline
from classmark.gradebook.database import Database
from classmark.gradebook.people import Extension, Person, RosterEntry, combined


class Sender(Struct, frozen=True, omit_defaults=True):
    """Whom a download says that work is from. Marks are kept under a sender's number."""

    id: str  # the LMS's id, or else the file's stem
    source: str = ""  # the LMS; empty for plain files
    owner: str | None = ""  # tells apart those who share an id; None if format 1 did not keep it
    joined: int = 0  # equal for senders of one id who, staff say, are one student

    @property
    def key(self) -> str:
        return f"{self.id} {self.owner}"


class Recorded(Struct, frozen=True, omit_defaults=True):
    """What format 1 kept about an attempt, in place of the facts behind it."""

    parts: tuple[dict[str, Any], ...]  # where its files lay
    attempts: int = 1
    late: str = ""
    penalty: float = 0.0
    warnings: tuple[str, ...] = ()


class Received(Struct, frozen=True, omit_defaults=True):
    """An attempt as one download had it. Several downloads may hold the same attempt."""

    file: str  # the way to it within the download, for staff
    place: str  # the whole way, from the root of the disk
    work: str  # a digest of the files' names and contents
    files: dict[str, str]  # each file's digest by its name; "" for a file that is not kept
    refusal: str = ""  # why the files could not be read
    name: str = ""
    aliases: tuple[str, ...] = ()
    team: str = ""
    members: tuple[str, ...] = ()  # everyone whom that download listed on it; see `Sender.key`
    submitted: datetime | None = None
    listed: datetime | None = None  # the student's time in a roster that came with the download
    order: int = 0
    flagged_late: bool = False
    earlier: int = 0
    warnings: tuple[str, ...] = ()
    modified: float = 0  # the date of its newest file; this orders attempts, and is never lateness
    inode: str = ""  # stays the same when a file on the disk is renamed or moved
    run: int = 0  # the run that brought it
    given: int = 0  # a later run that gave it again
    recorded: Recorded | None = None

    @property
    def kept(self) -> bool:
        """Whether it can be graded with no download at hand."""
        return bool(self.refusal) or all(self.files.values())

    @property
    def content(self) -> tuple[str, ...]:
        """Equal for the same files under any names."""
        return tuple(sorted(self.files.values())) if all(self.files.values()) else (self.work,)


class Receipt(NamedTuple):
    number: int
    sender: int
    received: Received
    forgotten: bool = False


class Listing(IntEnum):
    FORGOTTEN = 0
    FORMER = 1  # its sheet was given again without it, so it only names work that was handed in
    CURRENT = 2


class RosterLine(NamedTuple):
    number: int  # marks for a student with no work are kept under it
    sheet: str
    listing: Listing
    entry: RosterEntry
    earlier: tuple[RosterEntry, ...] = ()  # as the sheet had it before, with other hand-in times


class Rules(Struct, frozen=True, omit_defaults=True):
    assignment: Deadline | None = None  # its [deadline] table, as it stood at the last run
    options: dict[str, Any] = {}  # what commands have laid over that
    extensions: dict[str, tuple[Extension, ...]] = {}  # by sheet
    chosen: tuple[int, ...] = ()  # receipts that staff chose to count
    as_recorded: bool = False  # format 1's penalties stand, since its deadline is unknown
    runs: int = 0
    home: str = ""  # the output folder's place at the last run

    @property
    def deadline(self) -> Deadline:
        return convert(to_builtins(self.assignment or Deadline()) | self.options, Deadline)


class Facts:
    """All of them, in memory. A change goes to the file too, so use it inside a transaction."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self.rules = json.decode(database.value("SELECT rules FROM book"), type=Rules)
        self.senders = {
            number: json.decode(record, type=Sender)
            for number, record in database.run("SELECT * FROM senders ORDER BY number")
        }
        self.receipts = {
            number: Receipt(number, sender, json.decode(record, type=Received), bool(forgotten))
            for number, sender, record, forgotten in database.run(
                "SELECT * FROM receipts ORDER BY number"
            )
        }
        self.roster = {
            number: RosterLine(number, sheet, Listing(listing), entries[0], entries[1:])
            for number, sheet, listing, record in database.run(
                "SELECT * FROM roster ORDER BY number"
            )
            for entries in [json.decode(record, type=tuple[RosterEntry, ...])]
        }

    def set_rules(self, rules: Rules) -> None:
        self.rules = rules
        self._database.run("UPDATE book SET rules = ?", json.encode(rules))

    def put_sender(self, number: int, sender: Sender) -> int:
        """The number 0 adds one, here and below."""
        if self.senders.get(number) != sender:
            number = self._put("senders", number, json.encode(sender))
            self.senders[number] = sender
        return number

    def put_receipt(self, receipt: Receipt) -> int:
        number, sender, received, forgotten = receipt
        if self.receipts.get(number) != receipt:
            number = self._put("receipts", number, sender, json.encode(received), forgotten)
            self.receipts[number] = receipt._replace(number=number)
        return number

    def put_line(self, line: RosterLine) -> int:
        number, sheet, listing, entry, earlier = line
        if self.roster.get(number) != line:
            number = self._put("roster", number, sheet, listing, json.encode((entry, *earlier)))
            self.roster[number] = line._replace(number=number)
        return number

    def refile(self, receipts: list[Receipt], sender: int) -> None:
        """Give work that bore the wrong name to its true sender, with the marks that were on it."""
        database, old = self._database, receipts[0].sender
        holders = sender_holder(sender), sender_holder(old)
        for receipt in receipts:
            self.put_receipt(receipt._replace(sender=sender))
            database.run(
                "UPDATE OR REPLACE marks SET holder = ? "
                "WHERE holder = ? AND json_extract(CAST(mark AS TEXT), '$.work') = ?",
                *(*holders, receipt.received.work),
            )

    def pass_on(self, old: int, sender: int) -> None:
        """A sender who is left with no work was only another name for this one."""
        for table in ("marks", "changes"):
            query = f"UPDATE OR IGNORE {table} SET holder = ? WHERE holder = ?"
            self._database.run(query, sender_holder(sender), sender_holder(old))

    def _put(self, table: str, number: int, *values: object) -> int:
        slots = ", ".join("?" * (1 + len(values)))
        done = self._database.run(f"REPLACE INTO {table} VALUES ({slots})", number or None, *values)
        return done.lastrowid or 0


def person_of(sender: Sender, copies: Iterable[Received]) -> Person:
    """All that downloads tell of a sender."""
    person = Person({"id": sender.id}, lms_ids={sender.source: sender.id} if sender.source else {})
    # Format 1 kept the roster's name, which is better than a download's.
    for copy in sorted(copies, key=lambda copy: (bool(copy.recorded), copy.order)):
        aliases = {f"alias {number}": text for number, text in enumerate(copy.aliases)}
        person = combined(person, Person(aliases, copy.name))
    return person


def stored_facts(database: Database) -> Facts | None:
    """To read only. A book has none until its first run has stored something."""
    with database.reading():
        return None if database.value("SELECT rules FROM book") is None else Facts(database)


def sender_holder(number: int) -> str:
    """Marks are held by a sender, a team or a roster's line. A student has those of all theirs."""
    return f"sender {number}"


def team_holder(source: str, team: str) -> str:
    return f"team {source} {team}"


def line_holder(number: int) -> str:
    return f"line {number}"


def is_line(holder: str) -> bool:
    return holder.startswith("line ")


def place_of(file: str, name: str, path: str, member: str | None) -> str:
    """Where a file or folder lies, going by its label and the first file of it."""
    whole = f"{path}/{member}".replace("\\", "/") if member else path.replace("\\", "/")
    own = file.rpartition("/")[2]
    return whole.removesuffix(f"/{name}") if whole.endswith(f"/{own}/{name}") else whole
