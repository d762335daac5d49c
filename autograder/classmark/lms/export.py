"""Putting finished totals into an LMS's own sheet, with nothing else in it changed."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from classmark.errors import UserError
from classmark.lms.columns import choose_columns, titled
from classmark.lms.filling import FilledColumn, fill_column
from classmark.lms.people import PERSON_WANTED, Listed, list_people
from classmark.lms.sheet_format import GradeColumn
from classmark.lms.sheets import SHEETS, find_columns, rate_header
from classmark.lms.table import Table, heading, read_table
from classmark.lms.totals import Totals
from classmark.terminal import printable_line

_NO_GRADE = frozenset({"ex", "excused", "exempt", "exempted", "na"})


@dataclass(frozen=True)
class Export:
    text: str
    encoding: str
    columns: dict[str, FilledColumn]  # by assignment
    without_column: list[str]

    @property
    def content(self) -> bytes:
        return self.text.encode(self.encoding)

    def summary(self) -> list[str]:
        """Lines of plain text."""
        lines = []
        for name, column in self.columns.items():
            first, *rest = column.summary()
            if len(self.columns) + len(self.without_column) > 1:
                first, rest = f"{name}: {first}", [f"  {line}" for line in rest]
            lines += [first, *rest]
        lines += [
            f"{name}: Not filled in, since no column has its name. Give --column {name}=HEADING."
            for name in self.without_column
        ]
        return list(map(printable_line, lines))


def export_sheet(
    assignments: Mapping[str, Totals],
    lms: str,
    template: Path,
    headings: Mapping[str, str] | None = None,
    alone: bool = True,
) -> Export:
    """Fill in each assignment's column. `headings` names those that would not be found.

    A single assignment may take a lone empty column of another name, if it is `alone` in its term.
    """
    if (lms := lms.lower()) not in SHEETS:
        raise UserError(f"Cannot export to {lms!r}. Choose one of {', '.join(SHEETS)}.")
    sheet, headings = SHEETS[lms], headings or {}
    table = read_table(template, rate_header, PERSON_WANTED)
    people, columns = _read_sheet(table, lms, bool(headings))

    def holds_grades(column: GradeColumn) -> bool:
        cells = {line[column.index] for line, _ in people}
        return any(not (sheet.awaiting.fullmatch(c) or heading(c) in _NO_GRADE) for c in cells)

    outlines = {name: totals.outline for name, totals in assignments.items()}
    alone = alone and len(assignments) == 1
    chosen = choose_columns(table, columns, outlines, headings, holds_grades, alone)
    if not chosen:
        raise UserError(
            f"No column of {template} is named after {', '.join(assignments)}. It has "
            f"{', '.join(repr(table.header[column.index]) for column in columns)}. "
            "Say which is which with --column NAME=HEADING."
        )
    filled = {
        name: fill_column(table, sheet, people, chosen[name], totals)
        for name, totals in assignments.items()
        if name in chosen
    }
    for name, picked in chosen.items():
        outline = assignments[name].outline
        if not (
            name in headings
            or picked.only
            or titled(table, [picked], [name, outline.name, outline.title])
        ):
            filled[name].notes.append(
                f"No column is called {name}, so that one is a guess: check it."
            )
    strangers = [student for column in filled.values() for student in column.roll.not_in_lms]
    if strangers and not any(column.roll.matched for column in filled.values()):
        raise UserError(
            printable_line(
                f"Nobody in {template} fits a graded student: it has {people[0].person}, and the "
                f"gradebook has {strangers[0]}. Download the sheet with names and ids, or grade "
                "with a --roster that holds both kinds of id."
            )
        )
    values: dict[int, dict[int, str]] = defaultdict(dict)
    for name, column in filled.items():
        for number, value in column.values.items():
            values[number][chosen[name].index] = value
    without_column = [name for name in assignments if name not in chosen]
    return Export(table.filled(values), table.encoding, filled, without_column)


def _read_sheet(table: Table, lms: str, named: bool) -> tuple[list[Listed], list[GradeColumn]]:
    sheet = SHEETS[lms]
    advice = f"Download it from {lms.title()} with {sheet.menu}."
    if not table.text:
        raise UserError(f"{table.path} is a workbook, and only text can be filled in. {advice}")
    layout = find_columns(table)
    if not (people := list_people(table, layout)):
        raise UserError(f"{table.path} lists no students. {advice}")
    if sheet.needs and layout.lms != lms:
        raise UserError(f"{table.path} lacks {lms.title()}'s {sheet.needs}. {advice}")
    columns = sheet.grade_columns(table)
    if not columns and layout.lms not in ("", lms):
        raise UserError(f"{table.path} looks like {layout.lms.title()}'s sheet. {advice}")
    if not columns and not named:
        raise UserError(f"{table.path} has no grade column. {advice} Or name one with --column.")
    return people, columns
