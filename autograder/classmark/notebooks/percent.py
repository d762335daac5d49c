"""Reads a lesson that is written in jupytext's percent format."""

import re
from functools import lru_cache

from classmark.errors import Refused
from classmark.notebooks.cells import Cell
from classmark.notebooks.libraries import notebook_library
from classmark.notebooks.reading import PREAMBLE, read_cell

_MARK = re.compile(r"# ?(%%(\s|$)|In\[[0-9 ]*\]:?\s*$)")
# jupytext also starts a cell at an indented mark, which can cut a function in two, and at Spyder's
# `# %%%`. It takes no notice of one with this private character in it.
_INNER_MARK = re.compile(r"(?m)^([ \t]+#[ \t]*|#[ \t]{2,}|# ?(?=%%%|<))(?=%%|In\[|<codecell>)")
_HIDDEN = "\U000f0000"
# Magics and shell commands are written as comments. jupytext's own rule for them would also turn
# `# copy the array` and `# why?` into code.
_COMMENTED_MAGIC = re.compile(
    r"(?m)^(\s*)# ?(?=%{1,3}[A-Za-z]|! ?[A-Za-z.~$/{]|\w+ *= *[%!][A-Za-z])"
)
_FORMAT = {"extension": ".py", "format_name": "percent", "comment_magics": False}


@lru_cache(16)  # forked workers then find their lesson already read
def read_percent(text: str) -> tuple[Cell, ...]:
    """The cells, each with the line of the text on which it starts."""
    jupytext = notebook_library("jupytext")
    # A header names the author's kernel, and may hold options that change how cells are read.
    body = PREAMBLE.sub("", text, count=1)
    first_line = 1 + text.count("\n") - body.count("\n")
    text = re.sub(r"(?m)^(# ?%%)(?=[^\w\s%])", r"\1 ", body)  # VS Code needs no space here
    text = _INNER_MARK.sub(rf"\1{_HIDDEN}", text)
    try:
        documents = jupytext.reads(text, _FORMAT).cells
    except Exception as error:  # a bad option can raise nearly anything
        reason = str(error).strip().partition("\n")[0]
        raise Refused(f"jupytext cannot read it: {reason}") from None
    cells: list[Cell] = []
    lines, at = text.splitlines(), 0
    for number, cell in enumerate(map(read_cell, documents)):
        source = cell.source.strip("\n")
        # jupytext does not say where a cell was, so we follow its marks.
        mark = next((n for n in range(at, len(lines)) if _MARK.match(lines[n])), len(lines))
        if number == 0 and mark > 0:
            mark = -1  # the first cell needs none
        start = next((n for n in range(mark + 1, len(lines)) if lines[n]), mark)
        at = start + source.count("\n") if source else mark + 1
        source = source.replace(_HIDDEN, "")
        if cell.kind == "code":
            source = _COMMENTED_MAGIC.sub(r"\1", source)
        cells.append(cell._replace(source=source, line=first_line + start))
    return tuple(cells)
