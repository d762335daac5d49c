"""Opens a notebook, and tells which tool it was written for."""

import json
import re
from pathlib import Path

from classmark.assignment.importing.nbgrader_source import read_source
from classmark.assignment.importing.original import Original, SolvedPart, TestPart, WrittenPart
from classmark.assignment.importing.otter_master import read_master
from classmark.errors import Refused, UserError
from classmark.notebooks.cells import as_list, as_text, dig
from classmark.notebooks.reading import MAX_BYTES, read_notebook

_OTTER = re.compile(r"(?im)^#\s+begin\s+question\b")
_OLD_OTTER = re.compile(r"(?m)^```\s*\nBEGIN QUESTION")


def read_original(path: Path) -> Original:
    with path.open("rb") as stream:
        content = stream.read(MAX_BYTES + 1)
    try:
        notebook = read_notebook("original.ipynb", content)
    except Refused as refusal:
        raise UserError(f"{path} cannot be imported: {refusal}.") from None
    language = as_text(notebook.setting("kernelspec", "language")) or "python"
    if not language.lower().startswith("python"):
        raise UserError(f"{path} is written in {language}. classmark grades only Python.")
    prose = [cell.source for cell in notebook.cells if cell.kind != "code"]
    stored = as_list(dig(json.loads(content, strict=False), "cells"))
    outputs = {n: as_list(dig(cell, "outputs")) for n, cell in enumerate(stored, 1)}
    if any(map(_OTTER.search, prose)):
        original = read_master(path, notebook, outputs)
    elif any(dig(cell.metadata, "nbgrader") for cell in notebook.cells):
        original = read_source(path, notebook, outputs)
    elif any(map(_OLD_OTTER.search, prose)):
        raise UserError(
            f"{path} is in the format that otter dropped in version 5. Convert it first, "
            "with otter 4: python -m otter.assign.v0.convert OLD.ipynb NEW.ipynb"
        )
    else:
        raise UserError(
            f"{path} has neither otter's `# BEGIN QUESTION` cells nor nbgrader's cell metadata. "
            "Name the master or source notebook, which has the solutions."
        )
    if not any(isinstance(part, SolvedPart | WrittenPart) for part in original.parts):
        raise original.error_at(0, "no solution is marked. Name the notebook with the solutions.")
    if not any(isinstance(part, TestPart) and part.points for part in original.parts):
        raise original.error_at(0, "no test has points, and an assignment needs one that does.")
    return original
