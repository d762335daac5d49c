"""A file of solutions, cut into the pieces that go into a notebook's answer cells."""

import ast
from collections.abc import Collection, Iterable, Set
from dataclasses import dataclass
from pathlib import Path

from classmark.assignment.config import error_at, read_text
from classmark.assignment.starter_code import syntax_problem
from classmark.errors import UserError
from classmark.notebooks.names import Names, first_line, names_in, reach


def syntax_error_in(path: Path, error: SyntaxError) -> UserError:
    return error_at(path, error.lineno, syntax_problem(error))


@dataclass(frozen=True)
class Piece:
    """A top-level statement."""

    node: ast.stmt
    text: str
    names: Names


class Source:
    def __init__(self, text: str, path: Path) -> None:
        self.text = text
        self.path = path
        self.lines = text.split("\n")
        try:
            body = ast.parse(text).body
        except SyntaxError as error:
            raise syntax_error_in(path, error) from None
        self.pieces = [
            Piece(
                node, "\n".join(self.lines[first_line(node) - 1 : node.end_lineno]), names_in(node)
            )
            for node in body
        ]
        # In a reference: the lines that students get, and those that are marked as theirs to write.
        self.given: set[int] = set()
        self.withheld: set[int] = set()
        self.uses: dict[str, set[str]] = {}
        imported = {
            n for p in self.pieces if p.names.modules and not p.names.later for n in p.names.binds
        }
        for piece in self.pieces:
            piece.names.changes -= imported  # np.seterr(...) is no part of numpy's definition
            for name in piece.names.binds | piece.names.changes:
                self.uses.setdefault(name, set()).update(piece.names.uses)

    @classmethod
    def read(cls, path: Path) -> "Source":
        return cls(read_text(path), path)

    def defining(self, names: Collection[str]) -> list[Piece]:
        wanted = set(names)
        return [p for p in self.pieces if (p.names.binds | p.names.changes) & wanted]

    def answer(self, name: str, questions: Iterable[str]) -> list[Piece]:
        """What defines `name`, with the helpers and imports it needs, but no other question."""
        others = set(questions) - {name}
        return self.defining({name} | reach([name], self.uses, others) - others)

    def between(self, name: str, helpers: Set[str]) -> list[Piece]:
        """What must be run again for `name` to use new versions of `helpers`."""
        used = ({name} | reach([name], self.uses, helpers)) - helpers
        return self.defining([other for other in used if reach([other], self.uses) & helpers])
