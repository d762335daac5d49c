"""The lesson as its author wrote it, with a way to point at any of its lines."""

import ast
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from classmark.assignment.config import error_at, read_text
from classmark.assignment.source import syntax_problem
from classmark.errors import Refused, UserError
from classmark.notebooks.cells import Cell, Notebook
from classmark.notebooks.percent import read_percent
from classmark.notebooks.reading import read_notebook

# The rest, such as outputs, timings and the kernel's name, tells of the author's own machine.
_CELL_KEYS = ("cellView", "deletable", "editable", "jupyter", "slideshow")
_NOTEBOOK_KEYS = ("authors", "rise", "title")


def _only(metadata: dict[str, Any] | None, keys: tuple[str, ...]) -> dict[str, Any]:
    return {key: value for key, value in (metadata or {}).items() if key in keys}


def _for_students(cell: Cell) -> Cell:
    # Jupyter keeps a picture after the text that showed it is deleted.
    shown = cell.attachments if "attachment:" in cell.source else None
    metadata = _only(cell.metadata, _CELL_KEYS)
    return cell._replace(bundles=(), metadata=metadata, attachments=shown)


class Lesson:
    def __init__(self, path: Path) -> None:
        self.path = path
        text = read_text(path)
        try:
            if path.suffix == ".py":
                notebook = Notebook(list(read_percent(text)), {})
            else:
                notebook = read_notebook(path.name, text.encode())
        except Refused as refusal:
            raise error_at(path, None, f"{refusal}.") from None
        self.cells = [_for_students(cell) for cell in notebook.cells]
        self.metadata = _only(notebook.metadata, _NOTEBOOK_KEYS)

    def error_at(self, number: int, line: int, problem: str) -> UserError:
        """`number` counts cells from 0, and `line` the cell's lines from 1."""
        if (start := self.cells[number].line) is None:
            return error_at(self.path, None, f"cell {number + 1}, line {line}: {problem}")
        return error_at(self.path, start + line - 1, problem)

    def code(self) -> Iterator[tuple[int, ast.Module]]:
        """Each code cell's number and syntax tree."""
        for number, cell in enumerate(self.cells):
            if cell.kind == "code":
                try:
                    yield number, _parse(cell.source)
                except SyntaxError as error:
                    raise self.error_at(number, error.lineno or 1, syntax_problem(error)) from None


def _parse(source: str) -> ast.Module:
    try:
        return ast.parse(source)
    except SyntaxError:
        from IPython.core.inputtransformer2 import TransformerManager

        return ast.parse(TransformerManager().transform_cell(source))  # type: ignore[no-untyped-call]
