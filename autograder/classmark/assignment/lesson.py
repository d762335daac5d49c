"""The lesson as its author wrote it, with a way to point at any of its lines."""

import ast
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from classmark.assignment.config import error_at, read_text
from classmark.assignment.foreign_marks import foreign_mark_of
from classmark.assignment.origins import Origin, in_notebook_terms
from classmark.assignment.starter_code import syntax_problem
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
    def __init__(self, path: Path, is_whole_assignment: bool = False) -> None:
        self.path, self._is_whole_assignment = path, is_whole_assignment
        text = read_text(path)
        try:
            if path.suffix == ".py":
                notebook = Notebook(list(read_percent(text)), {})
            else:
                notebook = read_notebook(path.name, text.encode())
        except Refused as refusal:
            raise error_at(path, None, f"{refusal}.") from None
        self.cells = [_for_students(cell) for cell in notebook.cells]
        self._foreign_marks = [foreign_mark_of(cell) for cell in notebook.cells]
        self.metadata = _only(notebook.metadata, _NOTEBOOK_KEYS)

    def origin(self, number: int, line: int) -> Origin:
        """`number` counts cells from 0, and `line` the cell's lines from 1."""
        if (start := self.cells[number].line) is None:
            return Origin(self.path, line, number + 1)
        return Origin(self.path, start + line - 1)

    def error_at(self, number: int, line: int, problem: str) -> UserError:
        problem = in_notebook_terms(problem) if self._is_whole_assignment else problem
        return UserError(f"{self.origin(number, line)}: {problem}")

    def refuse_foreign_marks(self, number: int) -> None:
        if found := self._foreign_marks[number]:
            raise self.error_at(number, *found)

    def code(self) -> Iterator[tuple[int, ast.Module]]:
        """Each code cell's number and syntax tree."""
        for number, cell in enumerate(self.cells):
            if cell.kind == "code":
                try:
                    yield number, _parse(cell.source)
                except SyntaxError as error:
                    raise self.error_at(number, error.lineno or 1, syntax_problem(error)) from None


def graded_content(path: Path) -> bytes:
    """A lesson without what Jupyter changes as it runs: outputs, counts, metadata, empty ends."""
    if path.suffix == ".py":
        return path.read_bytes()
    cells = [{"cell_type": cell.kind, "source": cell.source} for cell in Lesson(path).cells]
    while cells and not cells[-1]["source"].strip():
        cells.pop()
    return json.dumps({"cells": cells}, indent=1).encode()


def _parse(source: str) -> ast.Module:
    try:
        return ast.parse(source)
    except SyntaxError:
        from IPython.core.inputtransformer2 import TransformerManager

        return ast.parse(TransformerManager().transform_cell(source))  # type: ignore[no-untyped-call]
