"""The marks with which otter and nbgrader hide solutions and tests. Left as they are, they leak."""

import re

from classmark.notebooks.cells import Cell, dig

_MARK = re.compile(
    r"""(?mx)
    ^[ \t]*(?:\#[\#\ ]*|<!--\ *|===\ *)
        (?:(?i:(?:BEGIN|END)\ (?:SOLUTION|HIDDEN\ TESTS?|MARK\ SCHEME))|BEGIN\ TESTS
        |(?:HASHED\ )?AUTOTEST\b|ASSIGNMENT\ CONFIG|(?:HIDDEN|IGNORE)[ \t]*$)
    |^\#\ BEGIN\ QUESTION|^BEGIN\ (?:QUESTION|ASSIGNMENT)[ \t]*$
    |^(?i:\#\#\ *hidden\ test\ *\#\#)
    |^[ \t]*(?:\*\*|<strong>)SOLUTION:?(?:\*\*|</strong>)
    |\#\ ?SOLUTION(?:\ NO\ PROMPT)?[ \t]*$
    """
)
_OTTER_TAGS = ("otter_assign_solution_cell", "otter_ignore")
_FIX = "Convert the notebook that it came from with `classmark import`, or take it out."


def foreign_mark_in(text: str) -> tuple[int, str] | None:
    """The first such line of what students would get, and what to say about it."""
    if not (found := _MARK.search(text)):
        return None
    problem = (
        f"students would get this `{found[0].strip()}` of otter or nbgrader, and all it hides."
    )
    return text.count("\n", 0, found.start()) + 1, f"{problem} {_FIX}"


def foreign_mark_of(cell: Cell) -> tuple[int, str] | None:
    roles = [key for key in ("solution", "grade", "task") if dig(cell.metadata, "nbgrader", key)]
    marks = [f"nbgrader's `{key}` in its metadata" for key in roles]
    marks += [f"the tag `{tag}`" for tag in cell.tags if tag in _OTTER_TAGS]
    if found := foreign_mark_in(cell.source):
        return found
    return (1, f"students would get this cell, which has {marks[0]}. {_FIX}") if marks else None
