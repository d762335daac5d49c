"""Where in the author's notebook each line of a generated file was written.

A table lies beside each generated file, so any process that has the file's path can look it up.
"""

import json
import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

# As Python writes a place, and as pytest does.
_FRAME = re.compile(r'(?m)File "([^"\n]+)", line (\d+)|^(.{1,500}\.py):(\d+)')
# Advice names the files of the folder form. These are the same things in one notebook.
_IN_A_NOTEBOOK = {
    "assignment.toml": "the `# settings` cell",
    "test_hidden.py": "a `# hidden` cell",
    "test_public.py": "a `# public` cell",
    "reference.py": "the question's cell",
}


class Origin(NamedTuple):
    path: Path
    line: int | None = None
    cell: int | None = None  # from 1; a script's lines are counted from its top instead

    def __str__(self) -> str:
        if self.cell:
            return f"{self.path}: cell {self.cell}, line {self.line}"
        return f"{self.path}:{self.line}" if self.line else str(self.path)


def _table(path: Path) -> Path:
    return path.with_name(f"{path.name}.origins")


def write_generated(path: Path, lines: Sequence[tuple[str, Origin]]) -> None:
    path.write_text("".join(f"{text}\n" for text, _ in lines), encoding="utf-8", newline="\n")
    origins = [[str(origin.path), origin.line, origin.cell] for _, origin in lines]
    _table(path).write_text(json.dumps(origins), encoding="utf-8")


def is_generated(path: Path) -> bool:
    return bool(path.name) and os.path.isfile(_table(path))  # which any text may be given to


def origin_of(path: Path, line: int | None = None) -> Origin:
    if not is_generated(path):
        return Origin(path, line)
    origins = json.loads(_table(path).read_bytes())
    notebook, *place = origins[min(line or 1, len(origins)) - 1]
    return Origin(Path(notebook), *place) if line else Origin(Path(notebook))


def in_notebook_terms(advice: str) -> str:
    for file, cell in _IN_A_NOTEBOOK.items():
        advice = advice.replace(f" {file}", f" {cell}")
    return advice


def with_origins(traceback: str) -> str:
    def reword(frame: re.Match[str]) -> str:
        path, line = Path(frame[1] or frame[3]), int(frame[2] or frame[4])
        return str(origin_of(path, line)) if is_generated(path) else frame[0]

    return _FRAME.sub(reword, traceback)
