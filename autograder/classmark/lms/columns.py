"""Which column of a sheet is which assignment's. A guess never picks one that holds grades."""

import re
from collections.abc import Callable, Mapping

from classmark.errors import UserError
from classmark.lms.people import PERSON_HEADINGS
from classmark.lms.sheet_format import GradeColumn
from classmark.lms.table import Table, heading
from classmark.results import Outline


def choose_columns(
    table: Table,
    columns: list[GradeColumn],
    outlines: Mapping[str, Outline],
    wanted: Mapping[str, str],
    holds_grades: Callable[[GradeColumn], bool],
    alone: bool,
) -> dict[str, GradeColumn]:
    """By assignment, for those that have one. `wanted` gives the headings that were asked for."""

    def headings(some: list[GradeColumn]) -> str:
        return ", ".join(repr(table.header[column.index]) for column in some) or "none"

    def doubt(name: str, guesses: list[GradeColumn]) -> UserError:
        option = "--column" if alone else f"--column {name}=HEADING"
        message = f"Say with {option} which column of {table.path} is {name}'s"
        message += f": {headings(columns if alone else guesses)}."
        if filled := list(filter(holds_grades, guesses)):
            message += f" There are grades under {headings(filled)}, which a guess never replaces."
        if not alone:
            message += f" To leave it out, give --column {name}="
        return UserError(message)

    if len(outlines) > 1 and any(column.only for column in columns):
        raise UserError(
            f"{table.path} is the sheet of one assignment. Give that assignment's folder, or the "
            "export of the whole gradebook."
        )
    chosen: dict[str, GradeColumn] = {}
    for name, text in wanted.items():
        others = [
            GradeColumn(i, table.header[i])
            for i in table.columns({heading(text)} - PERSON_HEADINGS)
        ]
        exact = [c for c in columns if table.header[c.index] == text]
        exact = exact or titled(table, columns, [text]) or others
        found = exact or _containing(columns, [text])
        if len(found) != 1:
            trouble = "several grade columns" if found else "no grade column"
            raise UserError(
                f"{table.path} has {trouble} like {text!r}. It has {headings(columns)}."
            )
        if not exact and holds_grades(found[0]):
            raise UserError(
                f"{headings(found)} holds grades. To replace them, give --column its whole title."
            )
        chosen[name] = found[0]

    # What was asked for comes first, then exact titles, and guesses get what is left.
    for search in ("title", "guess"):
        taken = {column.index for column in chosen.values()}
        free = [column for column in columns if column.index not in taken]
        for name, outline in outlines.items():
            if name in chosen:
                continue
            names = [name, outline.name, outline.title]
            if search == "title":
                found = [c for c in free if c.only] or titled(table, free, names)
            else:
                found = _containing(free, names) or (free if alone else [])
            if len(found) > 1 or (found and search == "guess" and holds_grades(found[0])):
                raise doubt(name, _containing(found, names) or found)
            if found:
                chosen[name] = found[0]

    owners: dict[int, str] = {}
    for name, column in chosen.items():
        if (owner := owners.setdefault(column.index, name)) != name:
            raise UserError(
                f"{owner} and {name} would both go under {headings([column])}. "
                "Give each its own with --column NAME=HEADING."
            )
    return chosen


def _words(text: str) -> str:
    return " {} ".format(" ".join(re.findall(r"\d+|[^\W\d_]+", text.casefold())))


def titled(table: Table, columns: list[GradeColumn], names: list[str]) -> list[GradeColumn]:
    keys = {_words(name) for name in names if heading(name)}
    return [c for c in columns if keys & {_words(table.header[c.index]), _words(c.title)}]


def _containing(columns: list[GradeColumn], names: list[str]) -> list[GradeColumn]:
    keys = {_words(name) for name in names if heading(name)}
    return [c for c in columns if any(key in _words(c.title) for key in keys)]
