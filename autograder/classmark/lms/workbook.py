"""The sheets of an .xlsx workbook, with each cell as the text that a table would have."""

import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta
from functools import cache
from io import BytesIO
from pathlib import Path
from typing import Any
from zipfile import ZipFile

from classmark.errors import UserError

_MAX_CELLS = 10_000_000  # with the empty ones, which take up no room in the file
_OLE = b"\xd0\xcf\x11\xe0"
_ADVICE = "Save it as CSV, or as .xlsx with no password."

Rows = Iterator[tuple[int, list[str]]]


def is_workbook(content: bytes) -> bool:
    return content.startswith((b"PK\x03\x04", _OLE))


def read_workbook(path: Path, content: bytes, most_bytes: int) -> Iterator[tuple[str, Rows]]:
    """Each visible sheet's name, and its rows that hold anything, with their numbers."""
    from openpyxl import load_workbook

    if content.startswith(_OLE):
        raise UserError(f"{path} is an old .xls workbook, or has a password. {_ADVICE}")
    with _reading(path):
        members = ZipFile(BytesIO(content)).infolist()
        # zipfile never unpacks more of a member than the size that is declared here.
        if sum(member.file_size for member in members) > most_bytes:
            raise UserError(
                f"{path} unpacks to over {most_bytes // 1_000_000} MB, too large for a table."
            )
        if not any(member.filename == "xl/workbook.xml" for member in members):
            raise UserError(f"{path} is a zip, or a workbook other than .xlsx. {_ADVICE}")

    # openpyxl gives either formulas or their saved values, so the second pass waits for a formula.
    @cache
    def book(values: bool) -> Any:
        with _reading(path):
            return load_workbook(BytesIO(content), True, data_only=values, keep_links=False)

    def cells(title: str, values: bool) -> Iterator[tuple[int, Any]]:
        sheet, count = book(values)[title], 0
        sheet.reset_dimensions()  # some programs declare a wrong size
        for number, row in enumerate(sheet.iter_rows(), 1):
            if (count := count + len(row) + 1) > _MAX_CELLS:
                raise UserError(f"{path} has over {_MAX_CELLS:,} cells, too many for a table.")
            yield number, row

    def rows(title: str) -> Rows:
        saved = cells(title, True)
        with _reading(path):
            for number, row in cells(title, False):
                if formulas := [i for i, cell in enumerate(row) if cell.data_type == "f"]:
                    row = next(found for at, found in saved if at == number)
                    if any(row[i].value is None and row[i].data_type == "n" for i in formulas):
                        raise UserError(
                            f"{path}, line {number}: a formula has no saved value. Open the "
                            "workbook in a spreadsheet and save it again."
                        )
                if any(texts := ["" if cell.value is None else _text(cell) for cell in row]):
                    yield number, texts

    with warnings.catch_warnings(action="ignore"):  # of styles and extensions that are not read
        for sheet in book(False).worksheets:
            if sheet.sheet_state == "visible":
                yield sheet.title, rows(sheet.title)


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except UserError:
        raise
    except Exception:  # openpyxl passes on whatever its zip and XML readers raise
        raise UserError(f"{path} is damaged, or is no workbook. {_ADVICE}") from None


def _text(cell: Any) -> str:
    value, shown = cell.value, cell.number_format or ""
    if isinstance(value, datetime):
        value = (value + timedelta(seconds=0.5)).replace(microsecond=0)
        if value.second:
            return f"{value:%Y-%m-%d %H:%M:%S}"
        timed = value.hour or value.minute or "h" in re.sub(r'\[.*?\]|".*?"', "", shown).lower()
        return f"{value:%Y-%m-%d %H:%M}" if timed else f"{value:%Y-%m-%d}"
    if isinstance(value, timedelta):
        return f"{value / timedelta(hours=1):g} hours"
    if type(value) in (int, float) and value % 1 == 0:
        # An id keeps the leading zeros that its cell shows.
        return str(int(value)).zfill(len(shown) if set(shown) == {"0"} else 0)
    return str(value).strip()
