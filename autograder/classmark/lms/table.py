"""The one reader of rosters, extensions and grade sheets, however a spreadsheet saved them.

It keeps the place of every cell, so that a sheet can be filled in with nothing else changed.
"""

import codecs
import re
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from unicodedata import normalize

from classmark.errors import UserError

MAX_TABLE_BYTES = 50_000_000
_SEPARATORS = ",;\t|"
_TITLE_ROWS = 30
_LINE_END = re.compile(r"\r\n|\r|\n")


@dataclass(frozen=True)
class Line:
    number: int
    cells: list[str]  # unquoted and trimmed
    start: int  # in the table's text

    def __getitem__(self, column: int | None) -> str:
        return self.cells[column] if column is not None and column < len(self.cells) else ""


@dataclass(frozen=True)
class Table:
    path: Path
    text: str
    encoding: str
    separator: str
    header: Line
    lines: list[Line]

    def columns(self, headings: Collection[str]) -> list[int]:
        return [i for i, cell in enumerate(self.header.cells) if heading(cell) in headings]

    def column(self, headings: Collection[str]) -> int | None:
        return next(iter(self.columns(headings)), None)

    def error(self, line: Line, trouble: str) -> UserError:
        return UserError(f"{self.path}, line {line.number}: {trouble}.")

    def filled(self, column: int, values: Mapping[int, str]) -> bytes:
        """The file with new values in one column, which are given by line number."""
        pieces, done = [], 0
        for line in self.lines:
            if (value := values.get(line.number)) is None:
                continue
            cells = list(islice(_cells(self.text, self.separator, line.start), column + 1))
            start, end = cells[-1].span()
            if absent := column + 1 - len(cells):
                start = end
            if self.separator in value or (not absent and cells[-1]["quoted"] is not None):
                value = f'"{value}"'
            pieces += [self.text[done:start], self.separator * absent, value]
            done = end
        return "".join([*pieces, self.text[done:]]).encode(self.encoding)


def heading(cell: str) -> str:
    """A heading with its case, spaces and punctuation set aside."""
    return re.sub(r"[\W_]", "", cell.casefold())


def read_number(cell: str) -> float | None:
    """A number with a decimal point or comma. No table here has a use for thousands."""
    plain = re.fullmatch(
        r"\+?((?:\d+(?:[.,]\d*)?|[.,]\d+)(?:[eE][+-]?\d\d?)?)", normalize("NFKC", cell)
    )
    return float(plain[1].replace(",", ".")) if plain else None


def read_table(path: Path, rate: Callable[[Line, Line], int], wanted: str) -> Table:
    """Read the table under the line that `rate`, shown it and the next, likes best as a header."""
    text, encoding = _read_text(path)
    best: tuple[tuple[int, int, int], str, Line] | None = None
    for separator in _SEPARATORS:
        top: list[Line] = []
        with suppress(UserError):  # the quotes may only make sense with another separator
            for line in islice(_lines(path, text, separator), _TITLE_ROWS):
                top.append(line)
        for line, following in zip(top, [*top[1:], Line(0, [], 0)], strict=False):
            merit = rate(line, following), sum(map(bool, line.cells)), -line.number
            if merit[0] and (best is None or merit > best[0]):
                best = merit, separator, line
    if best is None:
        raise UserError(f"{path} has no header line with {wanted}.")
    _, separator, header = best
    lines = [
        line
        for line in _lines(path, text, separator)
        if line.number > header.number and line.cells != header.cells
    ]
    table = Table(path, text, encoding, separator, header, lines)
    for line in lines:
        if any(line.cells[len(header.cells) :]):
            raise table.error(
                line,
                f"there are more cells than headings ({separator.join(line.cells)[:80]!r}); "
                f"put quotes around a value that holds {separator!r}",
            )
    return table


def _read_text(path: Path) -> tuple[str, str]:
    from charset_normalizer import from_bytes

    try:
        with path.open("rb") as stream:
            content = stream.read(MAX_TABLE_BYTES + 1)
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror}.") from None
    if len(content) > MAX_TABLE_BYTES:
        raise UserError(f"{path} is over {MAX_TABLE_BYTES // 1_000_000} MB, too large for a table.")
    if content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise UserError(f"{path} is a workbook or a zip, not a text table. Save it as CSV.")
    found = from_bytes(content, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=100).best()
    if found is None:
        raise UserError(f"{path} is not text in a known encoding. Save it as CSV in UTF-8.")
    # With the byte order spelled out, the mark stays in the text and is written back as it was.
    marks = {codecs.BOM_UTF16_LE: "utf_16_le", codecs.BOM_UTF16_BE: "utf_16_be"}
    encoding = marks.get(content[:2], found.encoding)
    return content.decode(encoding), encoding


def _cells(text: str, separator: str, position: int) -> Iterator[re.Match[str]]:
    pattern = re.compile(
        rf'(?:[ ]*=?"(?P<quoted>(?:[^"]++|"")*+)")?(?P<bare>[^{separator}\r\n]*)',
    )
    while cell := pattern.match(text, position):
        yield cell
        if not text.startswith(separator, cell.end()):
            return
        position = cell.end() + 1


def _lines(path: Path, text: str, separator: str) -> Iterator[Line]:
    """The lines that hold anything."""
    position, number = int(text.startswith("\ufeff")), 1
    while position < len(text):
        cells, end = [], position
        for cell in _cells(text, separator, position):
            quoted, bare = cell["quoted"] or "", cell["bare"]
            # Such a quote would swallow the lines below it, and their students.
            if bare.startswith('"') or (bare.strip() and _LINE_END.search(quoted)):
                raise UserError(f"{path}, line {number}: a quote is opened and never closed.")
            cells.append((quoted.replace('""', '"') + bare).strip().strip("\u200b\ufeff\x1a"))
            end = cell.end()
        if any(cells):
            yield Line(number, cells, position)
        number += 1 + len(_LINE_END.findall(text, position, end))
        position = end + (2 if text.startswith("\r\n", end) else 1)
