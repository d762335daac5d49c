"""The one reader of rosters, extensions and grade sheets, however a spreadsheet saved them.

It keeps the place of every cell, so that a sheet can be filled in with nothing else changed.
"""

import codecs
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from itertools import chain, islice
from pathlib import Path
from unicodedata import normalize

from classmark.errors import UserError
from classmark.lms.workbook import is_workbook, read_workbook

MAX_TABLE_BYTES = 50_000_000
MAX_TABLE_LINES = 200_000
MAX_TABLE_COLUMNS = 2_000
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


Rating = Callable[[Line, Line], int]  # how much a line, shown with the next, looks like a header


@dataclass(frozen=True)
class Table:
    path: Path
    header: Line
    lines: list[Line]
    text: str = ""  # empty for a workbook, which cannot be filled in
    encoding: str = ""
    separator: str = ""

    def columns(self, headings: Collection[str]) -> list[int]:
        return [i for i, cell in enumerate(self.header.cells) if heading(cell) in headings]

    def column(self, headings: Collection[str]) -> int | None:
        return next(iter(self.columns(headings)), None)

    def error(self, line: Line, trouble: str) -> UserError:
        return UserError(f"{self.path}, line {line.number}: {trouble}.")

    def filled(self, values: Mapping[int, Mapping[int, str]]) -> str:
        """The text with new values, which are given by line number and then by column."""
        pieces, done = [], 0
        for line in self.lines:
            if not (new := values.get(line.number)):
                continue
            cells = list(islice(_cells(self.text, self.separator, line.start), max(new) + 1))
            last = len(cells) - 1
            for column, value in sorted(new.items()):
                cell = cells[min(column, len(cells) - 1)]
                start, absent = cell.start(), 0
                if column >= len(cells):
                    start, absent, last = cell.end(), column - last, column
                if self.separator in value or (not absent and cell["quoted"] is not None):
                    value = f'"{value}"'
                pieces += [self.text[done:start], self.separator * absent, value]
                done = cell.end()
        return "".join([*pieces, self.text[done:]])


def heading(cell: str) -> str:
    """A heading with its case, spaces and punctuation set aside."""
    return re.sub(r"[\W_]", "", cell.casefold())


def read_number(cell: str) -> float | None:
    """A number with a decimal point or comma. Thousands are read only where decimals follow."""
    cell = normalize("NFKC", cell)
    if grouped := re.fullmatch(r"(\d{1,3}([., '’])\d{3}(?:\2\d{3})*)((?!\2)[.,]\d+)", cell):
        cell = grouped[1].replace(grouped[2], "") + grouped[3]
    plain = re.fullmatch(r"\+?((?:\d+(?:[.,]\d*)?|[.,]\d+)(?:[eE][+-]?\d\d?)?)", cell)
    return float(plain[1].replace(",", ".")) if plain else None


def read_table(path: Path, rate: Rating, wanted: str, titles: Collection[str] = ()) -> Table:
    """Read the table under the line that `rate` likes best as a header.

    Where several sheets of a workbook would do, one of the `titles` must be in one sheet's name.
    """
    try:
        with path.open("rb") as stream:
            content = stream.read(MAX_TABLE_BYTES + 1)
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror}.") from None
    if len(content) > MAX_TABLE_BYTES:
        raise UserError(f"{path} is over {MAX_TABLE_BYTES // 1_000_000} MB, too large for a table.")
    if is_workbook(content):
        table = _from_workbook(path, content, rate, titles)
    else:
        table = _from_text(path, content, rate)
    if table is None:
        raise UserError(f"{path} has no header line with {wanted}.")
    return table


def _best_header(top: list[Line], rate: Rating) -> tuple[tuple[int, int, int], Line] | None:
    rated = [
        ((rating, sum(map(bool, line.cells)), -line.number), line)
        for line, following in zip(top, [*top[1:], Line(0, [], 0)], strict=False)
        if (rating := rate(line, following))
    ]
    return max(rated, key=lambda pair: pair[0], default=None)


def _below(path: Path, header: Line, lines: Iterable[Line]) -> list[Line]:
    if sum(map(bool, header.cells)) > MAX_TABLE_COLUMNS:
        raise UserError(f"{path} has over {MAX_TABLE_COLUMNS:,} columns, too many for one class.")
    body = (line for line in lines if line.number > header.number and line.cells != header.cells)
    found = list(islice(body, MAX_TABLE_LINES + 1))
    if len(found) > MAX_TABLE_LINES:
        raise UserError(f"{path} has over {MAX_TABLE_LINES:,} lines, too many for one class.")
    return found


def _from_workbook(
    path: Path, content: bytes, rate: Rating, titles: Collection[str]
) -> Table | None:
    tables = {}
    for title, rows in read_workbook(path, content, MAX_TABLE_BYTES):
        lines = (Line(number, cells, 0) for number, cells in rows)
        top = list(islice(lines, _TITLE_ROWS))
        if best := _best_header(top, rate):
            tables[title] = Table(path, best[1], _below(path, best[1], chain(top, lines)))
    fitting = [title for title, table in tables.items() if table.lines] or list(tables)[:1]
    named = [title for title in fitting if any(word in heading(title) for word in titles)]
    if len(named or fitting) > 1:
        raise UserError(
            f"{path} has several sheets that could be meant: {', '.join(map(repr, fitting))}. "
            "Put all the lines on one sheet and hide the rest, or save the right one as CSV."
        )
    return tables[(named or fitting)[0]] if fitting else None


def _from_text(path: Path, content: bytes, rate: Rating) -> Table | None:
    text, encoding = _decode(path, content)
    headers = []
    for separator in _SEPARATORS:
        top: list[Line] = []
        with suppress(UserError):  # the quotes may only make sense with another separator
            for line in islice(_lines(path, text, separator), _TITLE_ROWS):
                top.append(line)
        if best := _best_header(top, rate):
            headers.append((*best, separator))
    if not headers:
        return None
    _, header, separator = max(headers, key=lambda found: found[0])
    lines = _below(path, header, _lines(path, text, separator))
    table = Table(path, header, lines, text, encoding, separator)
    for line in lines:
        if any(line.cells[len(header.cells) :]):
            raise table.error(
                line,
                f"there are more cells than headings ({separator.join(line.cells)[:80]!r}); "
                f"put quotes around a value that holds {separator!r}",
            )
    return table


def _decode(path: Path, content: bytes) -> tuple[str, str]:
    from charset_normalizer import from_bytes

    found = from_bytes(content, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=100).best()
    if found is None:
        raise UserError(f"{path} is not text in a known encoding. Save it as CSV in UTF-8.")
    # With the byte order spelled out, the mark stays in the text and is written back as it was.
    marks = {codecs.BOM_UTF16_LE: "utf_16_le", codecs.BOM_UTF16_BE: "utf_16_be"}
    encoding = marks.get(content[:2], found.encoding)
    return content.decode(encoding), encoding


@cache
def _cell_pattern(separator: str) -> re.Pattern[str]:
    return re.compile(rf'(?:[ ]*=?"(?P<quoted>(?:[^"]++|"")*+)")?(?P<bare>[^{separator}\r\n]*)')


def _cells(text: str, separator: str, position: int) -> Iterator[re.Match[str]]:
    pattern = _cell_pattern(separator)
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
