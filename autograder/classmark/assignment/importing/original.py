"""Another tool's assignment, in terms that otter and nbgrader share."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from classmark.errors import UserError
from classmark.notebooks.cells import Cell


class Unconvertible(Exception):
    """A test cannot become a check. The message says why, and goes on from "the test"."""


class Remark(NamedTuple):
    """Something that the author should know about the conversion."""

    cell: int  # of the original, counted from 1; 0 is the whole notebook
    text: str


@dataclass(eq=False)
class GivenPart:
    """A cell that students get as it is."""

    number: int
    cell: Cell


@dataclass(eq=False)
class SolvedPart:
    """A code cell with its solution marked."""

    number: int
    cell: Cell
    starter: str  # the lines that students get
    label: str = ""  # the name of its question, where the tool has one


@dataclass(eq=False)
class WrittenPart:
    """Points that a person awards."""

    number: int
    label: str
    points: float
    answer: str = ""
    is_for_code: bool = False
    attachments: dict[str, Any] | None = None


@dataclass(eq=False)
class StaffPart:
    """Text that students never got."""

    number: int
    text: str


@dataclass(eq=False)
class TestPart:
    """Code that earns its points unless it raises."""

    number: int
    source: str  # as the author wrote it
    code: str
    visible: str  # as much of `code` as students got
    points: float
    label: str
    all_or_nothing: bool = False  # with the other tests of its label
    message: str = ""  # for a student who fails
    problem: str = ""  # why it cannot be converted, if its reader can tell


Part = GivenPart | SolvedPart | WrittenPart | StaffPart | TestPart


@dataclass
class Original:
    path: Path
    tool: str
    metadata: dict[str, Any]
    parts: list[Part] = field(default_factory=list)
    files: list[str] = field(default_factory=list)  # that its settings hand out
    secret_files: list[str] = field(default_factory=list)
    remarks: list[Remark] = field(default_factory=list)

    @property
    def tests_are_cells(self) -> bool:
        """nbgrader runs a test as a cell, so its names last. otter gives it a copy of them."""
        return self.tool == "nbgrader"

    def error_at(self, cell: int, problem: str) -> UserError:
        return UserError(f"{self.path}{f', cell {cell}' if cell else ''}: {problem}")
