"""What is left of code when names, comments, strings, layout and order are taken away.

Each statement gives two fingerprints: its shape, and its shape together with the shapes of the
statements that introduced its variables. Neither changes when other statements come in between.
"""

import builtins
import re
from collections.abc import Iterable, Iterator
from keyword import kwlist
from typing import NamedTuple
from zlib import crc32

from classmark.reports.syntax import COMMENT, STRING, unix_lines

_TOKENS = re.compile(
    rf"""[ \t]*+(
        [^\W\d]\w*+(?:[ ]*+(?:\(|=(?!=)))?  # a name, with any call or assignment
        |\.\w++|[0-9][\w.]*+
        |{COMMENT.replace("#", "[#]")}|{STRING}|\\\n|[=!<>]=|[^ \t]
    )""",
    re.VERBOSE,
)
_NOT_WORK = frozenset({"import", "from", "print", "pass", "%", "!", '"'})


class StatementShape(NamedTuple):
    first_line: int
    last_line: int
    shape: int
    shape_in_context: int


class Fingerprinter:
    """Takes the fingerprints of an assignment's code, less those of its template."""

    def __init__(self, template: Iterable[str]) -> None:
        cells = list(template)
        text = "\n".join(cells)
        # These are the names that a copier cannot change.
        self._functions = frozenset([*dir(builtins), *re.findall(r"\b(?:def|class) +(\w+)", text)])
        self._words = frozenset([*kwlist, *re.findall(r"\bimport +(?:[\w.]+ +as +)?(\w+)", text)])
        self._given: set[int] = set()
        self._given = self.fingerprints(cells)

    def fingerprints(self, cells: Iterable[str]) -> set[int]:
        found: set[int] = set()
        for cell in cells:
            for statement in self.statements(cell):
                found.update(statement[2:])
        return found - self._given

    def statements(self, cell: str) -> Iterator[StatementShape]:
        origins: dict[str, str] = {}
        for first, last, words, names in self._read(cell):
            if words[0] in _NOT_WORK:
                continue
            text = " ".join(words).encode()
            shape = crc32(text)
            if words[0] == "def":
                # Parameters are known by position alone, whatever their annotations.
                origins.update({name: f"def {place}" for name, place in names.items()})
                continue
            context = [origins.setdefault(name, f"{shape} {at}") for name, at in names.items()]
            yield StatementShape(first, last, shape, crc32(" ".join(context).encode(), shape))

    def _read(self, cell: str) -> Iterator[tuple[int, int, list[str], dict[str, str]]]:
        """Split a cell into statements, each with its variables numbered as they appear."""
        words: list[str] = []
        names: dict[str, str] = {}
        first = line = 1
        depth = 0
        for token in _TOKENS.findall(unix_lines(cell) + "\n"):
            start = token[0]
            if start.isalpha() or start == "_":
                end = token[-1]
                name = token.rstrip(" (=")
                if name in self._words or (end == "(" and name in self._functions):
                    words.append(name)
                elif end != "=" or not depth:  # keyword arguments may be a helper's own names
                    words.append(names.setdefault(name, f"${len(names)}"))
                if end == "(":
                    depth += 1
                elif end == "=" and not depth:
                    words.append(end)
            elif start == "\n":
                if not depth:
                    if words:
                        yield first, line, words, names
                        words, names = [], {}
                    first = line + 1
                line += 1
            elif start in "([{":
                depth += 1
                if start != "(":  # round brackets come and go with formatters, as commas do
                    words.append(start)
            elif start in ")]}":
                depth = max(depth - 1, 0)
            elif start in "\"'":
                words.append('"')
                line += token.count("\n")
            elif start == "\\":
                line += token.count("\n")
            elif start not in "#,":
                words.append(token)
