"""Changes parts of some code, and leaves its comments and layout as the author wrote them."""

import ast
import re
import textwrap
import warnings
from itertools import accumulate

from classmark.assignment.importing.original import Unconvertible

_TIGHT = (ast.Name, ast.Constant, ast.Attribute, ast.Subscript, ast.Call, ast.List, ast.Dict)


def parse(text: str) -> ast.Module:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(text)
    except (SyntaxError, ValueError, RecursionError) as error:
        if re.search(r"(?m)^\s*[%!]|=\s*[%!]", text):
            raise Unconvertible("uses a magic or a shell command") from None
        raise Unconvertible(f"is not valid Python ({getattr(error, 'msg', error)})") from None


class Editor:
    """Collects replacements. One that lies inside another is dropped."""

    def __init__(self, text: str) -> None:
        self.text, self.tree = text, parse(text)
        self._bytes = text.encode()  # the tree counts columns in bytes
        self._starts = [0, *accumulate(len(line) + 1 for line in self._bytes.split(b"\n"))]
        self._edits: list[tuple[int, int, str]] = []

    def _span(self, node: ast.AST) -> tuple[int, int]:
        line, column, end_line, end_column = (
            getattr(node, key) for key in ("lineno", "col_offset", "end_lineno", "end_col_offset")
        )
        return self._starts[line - 1] + column, self._starts[end_line - 1] + end_column

    def text_of(self, node: ast.AST) -> str:
        return self._bytes[slice(*self._span(node))].decode(errors="replace")

    def standalone(self, node: ast.expr) -> str:
        """An expression's text, fit to be an argument or to follow `assert`."""
        text = self.text_of(node)
        try:
            ast.parse(f"assert {text}, 0")
        except SyntaxError:  # it leant on the brackets around it
            return f"({text})"
        return text

    def operand(self, node: ast.expr) -> str:
        """An expression's text, fit to stand beside a comparison."""
        is_tight = isinstance(node, (*_TIGHT, ast.Tuple, ast.Set, ast.ListComp))
        return self.standalone(node) if is_tight else f"({self.text_of(node)})"

    def replace(self, node: ast.AST, text: str) -> None:
        self._edits.append((*self._span(node), text))

    def remove(self, node: ast.stmt) -> None:
        """Take out a statement, with its line if nothing else is on that."""
        start, end = self._span(node)
        first, after = self._starts[node.lineno - 1], self._starts[node.end_lineno or node.lineno]
        rest = self._bytes[end:after].strip()
        if self._bytes[first:start].strip() or rest[:1] not in (b"", b"#"):
            self.replace(node, "pass")
        else:
            self._edits.append((first, after, ""))

    def result(self) -> str:
        pieces, done = [], 0
        for start, end, text in sorted(self._edits, key=lambda edit: (edit[0], -edit[1])):
            if start >= done:
                pieces += [self._bytes[done:start], text.encode()]
                done = end
        return b"".join([*pieces, self._bytes[done:]]).decode()


def shifted(code: str, columns: int) -> str:
    """The code moved right, or left if `columns` is negative, without changing its strings."""
    is_block = columns < 0
    within: set[int] = set()
    for node in ast.walk(parse(f"if True:\n{code}" if is_block else f"\n{code}")):
        if isinstance(node, ast.Constant | ast.JoinedStr) and node.end_lineno != node.lineno:
            lines = code.split("\n")[node.lineno - 2 : (node.end_lineno or 0) - 1]
            if any(re.search(r"'''|\"\"\"|\\$", line) for line in lines):
                within.update(range(node.lineno - 1, (node.end_lineno or 0) - 1))
    moved = []
    for number, line in enumerate(code.split("\n")):
        if number in within:
            moved.append(line)
        elif is_block:
            moved.append(re.sub(rf"^[ \t]{{0,{-columns}}}", "", line))
        else:
            moved.append(textwrap.indent(line, " " * columns) if line.strip() else "")
    return "\n".join(moved)
