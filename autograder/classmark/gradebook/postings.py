"""The journal of what was sent to an LMS, which tells our own grades there from other people's."""

from collections.abc import Mapping

from msgspec import Struct, json

from classmark.gradebook.database import Database


class Posting(Struct, frozen=True, omit_defaults=True):
    score: float | None = None
    page: str = ""  # a digest of the feedback
    grader: int | None = None  # the LMS's id of whoever sent it


class JournalEntry(Struct, frozen=True, omit_defaults=True):
    arrived: Posting = Posting()
    sent: Posting | None = None  # noted before a request goes out, and cleared by its reply


class Journal:
    """One assignment's entries, by the LMS's id for the student."""

    def __init__(self, database: Database, origin: str) -> None:
        self._database, self._origin = database, origin

    def __getitem__(self, user: int) -> JournalEntry:
        with self._database.reading():
            stored = self._database.value(
                "SELECT record FROM postings WHERE origin = ? AND key = ?", self._origin, str(user)
            )
        return JournalEntry() if stored is None else json.decode(stored, type=JournalEntry)

    def save(self, entries: Mapping[int, JournalEntry]) -> None:
        with self._database.writing(sync=True):
            for user, entry in entries.items():
                self._database.run(
                    "REPLACE INTO postings VALUES (?, ?, ?)",
                    *(self._origin, str(user), json.encode(entry)),
                )


def posted_to(database: Database) -> list[str]:
    """The address of every assignment that grades were sent to."""
    with database.reading():
        return [origin for (origin,) in database.run("SELECT DISTINCT origin FROM postings")]
