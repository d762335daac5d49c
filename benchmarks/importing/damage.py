"""The notebooks that both graders get: solved, blank, and with one answer damaged."""

import ast
from typing import NamedTuple

from classmark.assignment.importing.editing import Editor
from classmark.assignment.importing.original import Original, SolvedPart, Unconvertible

_SWAPPED = {ast.Add: ast.Sub, ast.Sub: ast.Add, ast.Mult: ast.Add, ast.Div: ast.Mult}


class Damage(NamedTuple):
    """One answer is left blank or, if there is an `old` text, has that replaced."""

    answer: int  # counted among the solution cells, from 0
    cell: int  # of the original
    old: str = ""
    new: str = ""

    @property
    def name(self) -> str:
        return f"cell{self.cell}-{'wrong' if self.old else 'blank'}"

    def applied(self, solved: str, blank: str) -> str:
        if self.old not in solved:
            raise LookupError(f"{self.name}: the answer does not hold {self.old!r}")
        return solved.replace(self.old, self.new) if self.old else blank


def damages(original: Original, limit: int) -> list[Damage]:
    """For answers spread evenly over the notebook. Every third is blank, and the others wrong."""
    answers = [part for part in original.parts if isinstance(part, SolvedPart)]
    chosen = sorted({n * len(answers) // limit for n in range(limit)})
    return [
        Damage(at, answers[at].number, *(() if turn % 3 == 2 else _slip(answers[at])))
        for turn, at in enumerate(chosen)
    ]


def _slip(part: SolvedPart) -> tuple[str, ...]:
    """A line of the solution, and the same with an operator, a number or a string changed."""
    try:
        editor = Editor(part.cell.source)
    except Unconvertible:
        return ()
    lines = editor.text.split("\n")
    nodes = [
        node
        for node in ast.walk(editor.tree)
        if isinstance(node, ast.BinOp | ast.Constant) and node.lineno == node.end_lineno
        if lines[node.lineno - 1] not in part.starter.split("\n")
    ]
    for node in sorted(nodes, key=lambda n: (isinstance(n, ast.Constant), n.lineno)):
        match node:
            case ast.BinOp(left, operator, right) if type(operator) in _SWAPPED:
                new = f"({ast.unparse(ast.BinOp(left, _SWAPPED[type(operator)](), right))})"
            case ast.Constant(bool(value)):
                new = repr(not value)
            case ast.Constant(int(value) | float(value)):
                new = repr(value + 1)
            case ast.Constant(str(value)):
                new = repr(f"{value}x")
            case _:
                continue
        editor.replace(node, new)
        changed = editor.result().split("\n")[node.lineno - 1]
        return lines[node.lineno - 1].split("#")[0].strip(), changed.split("#")[0].strip()
    return ()
