"""Which statement gave each name its value, at every point of the original notebook."""

import ast
import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache

from classmark.assignment.importing.original import (
    GivenPart,
    Original,
    Part,
    SolvedPart,
    TestPart,
)
from classmark.notebooks.names import Names
from classmark.notebooks.statements import Statement, split_leniently

# Code that may give another value in every run, so that only the student's own will do.
_UNREPEATABLE = re.compile(
    r"\b(?:random|rand[a-z]*|default_rng|rvs|sample|shuffle|permutation|train_test_split|time)\b"
)
_ONLY_SHOWS = re.compile(r"(?:print|display|plt\.|sns\.|ax\w*\b)")


@dataclass(eq=False)
class Event:
    """A top-level statement."""

    position: int
    part: Part
    statement: Statement
    is_hidden: bool  # students did not get it

    @property
    def names(self) -> Names:
        return self.statement.names

    @property
    def changes(self) -> set[str]:
        """A solution may also change what it passes on, as in `np.fill_diagonal(A, 0)`."""
        match self.statement.nodes:
            case [ast.Expr(ast.Call(args=[ast.Name(name), *_]))] if isinstance(
                self.part, SolvedPart
            ) and not _ONLY_SHOWS.match(self.statement.text):
                return self.names.changes | {name}
        return self.names.changes


class History:
    def __init__(self, original: Original) -> None:
        self.tests_are_cells = original.tests_are_cells
        self.events: list[Event] = []
        self.start: dict[Part, int] = {}
        self.end: dict[Part, int] = {}
        self.touching: dict[str, list[Event]] = {}
        for part in original.parts:
            self.start[part] = len(self.events)
            code, seen = _code_of(part, original.tests_are_cells)
            for statement in split_leniently(code):
                is_hidden = statement.text not in seen
                self.events.append(event := Event(len(self.events), part, statement, is_hidden))
                for name in event.names.binds | event.changes:
                    self.touching.setdefault(name, []).append(event)
            self.end[part] = len(self.events)
        self.is_pure = cache(self._is_pure)

    def of(self, part: Part) -> list[Event]:
        return self.events[self.start[part] : self.end[part]]

    def chain(self, name: str, position: int, public: bool = False) -> list[Event]:
        """What made the name's value before this position, from the latest step back."""
        events = self.touching.get(name, [])
        found = []
        for event in reversed(events[: bisect_left(events, position, key=lambda e: e.position)]):
            if not (public and event.is_hidden and isinstance(event.part, TestPart)):
                found.append(event)
                if name in event.names.binds and name not in event.statement.inputs:
                    return [event] if event.statement.is_import else found
        return found if any(name in event.names.binds for event in found) else []

    def in_notebook(self, name: str, after: int = 0) -> list[Event]:
        """The statements of the lesson and the solutions that set or change the name."""
        events = self.touching.get(name, [])
        return [e for e in events if e.position >= after and not isinstance(e.part, TestPart)]

    def behind(self, names: Iterable[str], position: int) -> Iterator[Event]:
        """Every statement that these names depend on."""
        queue = [(name, position) for name in names]
        seen: set[Event] = set()
        while queue:
            for event in set(self.chain(*queue.pop())) - seen:
                seen.add(event)
                yield event
                queue += [(name, event.position) for name in event.statement.inputs]
                queue += [(name, position) for name in event.names.later]

    def _is_pure(self, name: str, position: int) -> bool:
        """Whether the value is the same in every student's notebook."""
        return all(
            event.statement.is_import
            or (isinstance(event.part, GivenPart) and is_repeatable(event.statement.text))
            for event in self.behind([name], position)
        )


def is_repeatable(code: str) -> bool:
    return not _UNREPEATABLE.search(code)


def _code_of(part: Part, tests_are_cells: bool) -> tuple[str, str]:
    """A part's code, and what students saw of it."""
    if isinstance(part, SolvedPart):
        return part.cell.source, part.starter
    if isinstance(part, GivenPart) and part.cell.kind == "code":
        return part.cell.source, part.cell.source
    if isinstance(part, TestPart) and tests_are_cells:
        return part.code, part.visible
    return "", ""
