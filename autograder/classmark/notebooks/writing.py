"""Writing a notebook as Jupyter's JSON."""

from collections.abc import Iterable
from typing import Any

from classmark.errors import UserError
from classmark.notebooks.cells import Cell
from classmark.notebooks.libraries import notebook_library


def write_notebook(
    cells: Iterable[Cell], assignment: str, metadata: dict[str, Any] | None = None
) -> bytes:
    """Raises UserError for metadata that Jupyter's format does not allow."""
    nbformat = notebook_library("nbformat")
    ours = (metadata or {}).get("classmark", {}) | {"assignment": assignment}
    metadata = (metadata or {}) | {
        "classmark": ours,
        "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
        "language_info": {"name": "python"},
    }
    documents = [_document(number, cell) for number, cell in enumerate(cells, 1)]
    notebook = {"cells": documents, "metadata": metadata, "nbformat": 4, "nbformat_minor": 5}
    for error in nbformat.validator.iter_validate(notebook):
        where = ".".join(str(key) for key in error.absolute_path if isinstance(key, str))
        raise UserError(f"{assignment}.ipynb would not be valid, in {where}: {error.message}")
    return f"{nbformat.v4.writes(nbformat.from_dict(notebook))}\n".encode()


def _document(number: int, cell: Cell) -> dict[str, Any]:
    document: dict[str, Any] = {
        "cell_type": cell.kind,
        "id": cell.id or f"cell-{number}",
        "metadata": (cell.metadata or {}) | ({"tags": list(cell.tags)} if cell.tags else {}),
        "source": cell.source,
    }
    if cell.kind == "code":
        document |= {"execution_count": None, "outputs": []}
    elif cell.attachments:
        document["attachments"] = cell.attachments
    return document
