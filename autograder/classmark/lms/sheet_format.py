"""What there is to know about one LMS's grade sheet."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from classmark.lms.people import Columns
from classmark.lms.table import Line, Table


@dataclass(frozen=True)
class GradeColumn:
    index: int
    title: str  # the assignment's name in the LMS
    maximum: str = ""  # as the sheet writes it; empty if it does not say
    only: bool = False  # the whole sheet is one assignment's, and does not name it
    capped: bool = False  # the LMS takes no grade above the maximum
    locked: frozenset[int] = frozenset()  # the numbers of the lines that it will not change


@dataclass(frozen=True)
class SheetFormat:
    menu: str  # where the LMS offers the sheet
    grade_columns: Callable[[Table], list[GradeColumn]]
    # The people's columns, if this is the LMS's own sheet and its headings do not tell it all.
    people_columns: Callable[[Table], Columns | None] = lambda table: None
    needs: str = ""  # what a sheet lacks if `people_columns` does not know it
    is_header: Callable[[Line, Line], bool] = lambda line, following: False  # in any language
    awaiting: re.Pattern[str] = re.compile("-?")  # a cell that waits for its grade
    renumbers: bool = False  # it numbers its people anew for each assignment
