"""Writing a notebook as Jupyter's JSON."""

import json
from collections.abc import Iterable
from typing import Any

from classmark.notebooks.cells import Cell


def write_notebook(
    cells: Iterable[Cell], assignment: str, metadata: dict[str, Any] | None = None
) -> bytes:
    documents = []
    for number, cell in enumerate(cells, 1):
        document: dict[str, Any] = {
            "cell_type": cell.kind,
            "id": cell.id or f"cell-{number}",
            "metadata": (cell.metadata or {}) | ({"tags": list(cell.tags)} if cell.tags else {}),
            "source": cell.source.splitlines(keepends=True),
        }
        if cell.kind == "code":
            document |= {"execution_count": None, "outputs": []}
        elif cell.attachments:
            document["attachments"] = cell.attachments
        documents.append(document)
    metadata = (metadata or {}) | {
        "classmark": (metadata or {}).get("classmark", {}) | {"assignment": assignment},
        "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
        "language_info": {"name": "python"},
    }
    notebook = {"cells": documents, "metadata": metadata, "nbformat": 4, "nbformat_minor": 5}
    return json.dumps(notebook, indent=1, sort_keys=True, ensure_ascii=False).encode() + b"\n"
