"""A file of solutions, cut into the pieces that go into a notebook's answer cells."""

import ast
import textwrap
from collections.abc import Collection, Iterable, Set
from dataclasses import dataclass
from pathlib import Path

from classmark.assignment.config import Question, error_at, read_text
from classmark.errors import UserError
from classmark.notebooks.names import Definition, Names, first_line, names_in, reach


def syntax_problem(error: SyntaxError) -> str:
    return f"syntax error ({error.msg}). Correct this line."


def syntax_error_in(path: Path, error: SyntaxError) -> UserError:
    return error_at(path, error.lineno, syntax_problem(error))


@dataclass(frozen=True)
class Piece:
    """A top-level statement."""

    node: ast.stmt
    text: str
    names: Names


def _is_dataclass(node: Definition) -> bool:
    return any("dataclass" in ast.unparse(decorator) for decorator in node.decorator_list)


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

    def stub(self, name: str, question: Question) -> str:
        """What the student starts from: the signature and docstring, and none of the body."""
        if question.kind == "choice":
            return f"{name} = ...  # one of {', '.join(map(repr, question.choices))}"
        if question.kind == "variable":
            return f"{name} = ...  # Replace the dots with your answer."
        node = self.defining([name])[-1].node
        if not isinstance(node, Definition) or isinstance(node, ast.ClassDef) != (
            question.kind == "class"
        ):
            kind = "class" if isinstance(node, ast.ClassDef) else "variable"
            kind = "function" if isinstance(node, ast.FunctionDef) else kind
            problem = f'{name} is a {kind}. Say kind = "{kind}" for it in assignment.toml.'
            raise error_at(self.path, node.lineno, problem)
        return self._stub(node, first_line(node) if _is_dataclass(node) else node.lineno)

    def _stub(self, node: Definition, start: int) -> str:
        first = node.body[0]
        if ast.get_docstring(node) is not None:
            end = first.end_lineno or first.lineno
        elif node.col_offset == 0:
            problem = f"{node.name} needs a docstring: students work from it."
            raise error_at(self.path, node.lineno, problem)
        else:
            end = first_line(first) - 1
            while self.lines[end - 1].lstrip()[:1] in ("#", ""):  # comments are part of the answer
                end -= 1
        if end < node.lineno or (len(node.body) > 1 and node.body[1].lineno == end):
            raise error_at(
                self.path, node.lineno, f"start the body of {node.name} on its own line."
            )
        head = "\n".join(self.lines[start - 1 : end])
        if isinstance(node, ast.ClassDef):
            methods = [m for m in node.body if isinstance(m, ast.FunctionDef)]
            public = [m for m in methods if m.name.endswith("__") or not m.name.startswith("_")]
            if _is_dataclass(node):  # its fields are its signature
                fields = [f for f in node.body if isinstance(f, ast.AnnAssign)]
                head += "\n" + "".join(f"\n{' ' * f.col_offset}{ast.unparse(f)}" for f in fields)
            return "\n\n".join([head, *(self._stub(m, first_line(m)) for m in public)])
        body = "# Replace the next line with your code.\nraise NotImplementedError"
        return f"{head}\n{textwrap.indent(body, ' ' * first.col_offset)}"
