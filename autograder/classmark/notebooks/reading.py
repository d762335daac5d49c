"""Reads a submitted notebook as a list of cells, from Jupyter's JSON or from a script.

Reading is lenient where nbformat and jupytext are strict (ids, metadata, kernel names, a string
that is never closed), since none of that should cost a student their other answers.
"""

import json
import re
from importlib.util import decode_source

from classmark.errors import Refused
from classmark.notebooks.cells import Cell, CellKind, Notebook, as_list, as_text, dig

MAX_BYTES = 150 << 20
MAX_CELLS = 5_000
MAX_CODE = 1 << 20
MAX_TEXT = 20 << 20  # Colab pastes pictures into Markdown cells as text

_SCRIPT_CELL = re.compile(r"^# ?(?:%%(?![\w%])(.*)|In ?\[[ \d]*\]:? *)$\n?", re.MULTILINE)
PREAMBLE = re.compile(r"\n*(?:#!.*\n?)?(?:#.*coding[:=].*\n?)?(?:# ---\n(?:#.*\n)*?# ---\n?)?\n*")


def read_notebook(name: str, content: bytes) -> Notebook:
    if len(content) > MAX_BYTES:
        raise Refused(f"the notebook is larger than {MAX_BYTES >> 20} MB")
    is_json = content.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"{")
    is_script = name.lower().endswith(".py") and not is_json
    notebook = _read_script(content) if is_script else _read_json(content)
    if len(notebook.cells) > MAX_CELLS:
        raise Refused(f"the notebook has more than {MAX_CELLS:,} cells")
    if sum(len(cell.source) for cell in notebook.cells if cell.kind == "code") > MAX_CODE:
        raise Refused(f"the notebook has more than {MAX_CODE >> 20} MB of code")
    if sum(len(cell.source) for cell in notebook.cells) > MAX_TEXT:
        raise Refused(f"the notebook has more than {MAX_TEXT >> 20} MB of text")
    return notebook


def what_is(content: bytes) -> str:
    """Why some bytes are not a notebook."""
    start = content[:1000].lstrip(b"\xef\xbb\xbf \t\r\n\0").lower()
    if not start:
        return "the file is empty"
    if start.startswith(b"%pdf"):
        return "the file is a PDF, not a notebook"
    if start.startswith(b"<"):
        return "the file is a web page (HTML), not a notebook"
    if start.startswith(b"{"):
        return "the notebook is truncated or damaged (its JSON cannot be read)"
    return "the file is not a notebook"


def _read_json(content: bytes) -> Notebook:
    try:
        document = json.loads(content, strict=False)
    except UnicodeDecodeError:
        if not content.lstrip().startswith(b"{"):
            raise Refused(what_is(content)) from None
        raise Refused("the notebook is cut short, or not saved as UTF-8") from None
    except (ValueError, RecursionError):
        raise Refused(what_is(content)) from None
    cells = dig(document, "cells")
    if isinstance(sheets := dig(document, "worksheets"), list):  # nbformat 3
        cells = [cell for sheet in sheets for cell in as_list(dig(sheet, "cells"))]
    if not isinstance(cells, list):
        raise Refused("the file is JSON, but not a notebook")
    metadata = document.get("metadata")
    return Notebook(
        [read_cell(cell) for cell in cells[: MAX_CELLS + 1]],
        metadata if isinstance(metadata, dict) else {},
    )


def read_cell(raw: object) -> Cell:
    kinds: dict[str, CellKind] = {"code": "code", "markdown": "markdown", "heading": "markdown"}
    if not isinstance(raw, dict):
        raise Refused("the notebook is damaged (a cell is not a cell)")
    kind = kinds.get(as_text(raw.get("cell_type")), "raw")
    source = as_text(raw.get("source", raw.get("input")))
    source = source.replace("\r\n", "\n").replace("\r", "\n")
    bundles = [dig(output, "data") for output in as_list(raw.get("outputs"))]
    if isinstance(attachments := raw.get("attachments"), dict):
        bundles += attachments.values()
    return Cell(
        kind,
        source if source.isascii() else source.encode(errors="replace").decode(),
        as_text(raw.get("id")) or as_text(dig(raw, "metadata", "id")),
        tuple(map(as_text, as_list(dig(raw, "metadata", "tags")))),
        tuple(bundle for bundle in bundles if isinstance(bundle, dict)),
        otter=dig(raw, "metadata", "otter"),
        metadata=metadata if isinstance(metadata := raw.get("metadata"), dict) else None,
        attachments=attachments if isinstance(attachments, dict) else None,
    )


def _read_script(content: bytes) -> Notebook:
    """What Jupyter, VS Code and Colab export. Colab's has no marks, and so is one cell."""
    try:
        text = decode_source(content).encode(errors="replace").decode()
    except (SyntaxError, ValueError, LookupError):
        raise Refused("the script is not saved as UTF-8") from None
    pieces = _SCRIPT_CELL.split(text, MAX_CELLS + 1)
    cells, line = [], 1
    for mark, body in zip(["", *pieces[1::2]], pieces[::2], strict=True):
        first, source = line + len(body) - len(body.lstrip("\n")), body.strip("\n")
        if re.search(r"\[(markdown|md|raw)\]", mark or ""):
            cells.append(Cell("markdown", re.sub(r"(?m)^# ?", "", source), line=first))
        elif line > 1 or cells or not PREAMBLE.fullmatch(source):
            cells.append(Cell("code", source, line=first))
        line += body.count("\n") + 1
    return Notebook(cells, {})
