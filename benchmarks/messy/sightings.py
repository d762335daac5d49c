"""What the kernel is asked to watch, and what it saw."""

from msgspec import Struct


class Watchlist(Struct, frozen=True):
    reference: str  # the text of reference.py
    witnesses: dict[str, list[str]]  # for each question; see `Answer`
    stand_ins: dict[str, list[str]]  # for a right answer, the faulty ones that it builds on
    formulas: dict[str, str]  # for a variable among those, the cell that works it out


class Sighting(Struct, frozen=True):
    """One call of `grader.check`."""

    question: str
    cell: int | None  # the kernel's count of cells run, or None after the last cell
    passed: bool
    intact: list[str]  # the answers that were as their student meant them to be
    imported: list[str]  # the questions whose names held something from a banned library
    passed_with_stand_ins: bool
