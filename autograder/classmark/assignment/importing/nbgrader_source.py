"""Reads an nbgrader source notebook.

nbgrader is not needed for this. Its marks are any line that contains their words, as in its own
preprocessors.
"""

import ast
import math
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from classmark.assignment.importing.original import (
    GivenPart,
    Original,
    Part,
    Remark,
    SolvedPart,
    StaffPart,
    TestPart,
    WrittenPart,
)
from classmark.notebooks.cells import Cell, Notebook, as_text, dig
from classmark.notebooks.statements import split_strictly

_AUTOTEST = re.compile(r"(?m)^\s*#+ *(?:HASHED +)?AUTOTEST\b")

_NEARLY_HIDDEN = re.compile(r"(?im)^([ \t]*#[# ]*)(?-i:(BEGIN|END))[ _]HID\w*[ _]TESTS?\b")
_OTTERS_SETTINGS = re.compile(r"(?m)^```\nBEGIN QUESTION\n(?:\w+:.*\n)*```$")


class _Regions:
    """A cell's lines, inside and outside one kind of region."""

    def __init__(self, source: str, kind: str) -> None:
        begin, end = f"BEGIN {kind}", f"END {kind}"
        inside, outside, both, marked = (list[str]() for _ in range(4))
        self.found = is_inside = False
        for line in source.split("\n"):
            indent = line[: len(line) - len(line.lstrip())]
            if begin in line:
                if is_inside:
                    raise ValueError(f"{begin} comes twice. Add an {end} between them.")
                self.found = is_inside = True
                marked.append(f"{indent}# {begin}")
            elif end in line:
                marked += [f"{indent}# {end}"] if is_inside else []
                is_inside = False
            else:
                (inside if is_inside else outside).append(line)
                both.append(line)
                marked.append(line)
        if is_inside:
            raise ValueError(f"{begin} has no {end}. Add one.")
        self.inside, self.outside = "\n".join(inside), "\n".join(outside)
        self.both, self.marked = "\n".join(both), "\n".join(marked)


def read_source(path: Path, notebook: Notebook, outputs: Mapping[int, list[Any]]) -> Original:
    original = Original(path, "nbgrader", notebook.metadata)
    for number, cell in enumerate(notebook.cells, 1):
        if dig(cell.metadata, "nbgrader", "solution") and _is_handed_out(cell):
            fix = "Name the notebook in nbgrader's source folder."
            raise original.error_at(number, f"this is a copy for students. {fix}")
        try:
            original.parts += _parts(original, number, cell, outputs.get(number, []))
        except ValueError as error:
            raise original.error_at(number, str(error)) from None
    return original


def _is_handed_out(cell: Cell) -> bool:
    stub = re.search(r"# YOUR CODE HERE\n\s*raise NotImplementedError", cell.source)
    has_checksum = dig(cell.metadata, "nbgrader", "checksum")
    return bool(stub and has_checksum) and "BEGIN SOLUTION" not in cell.source


def _parts(original: Original, number: int, cell: Cell, outputs: list[Any]) -> Iterator[Part]:
    is_graded, is_solution, is_task = (
        bool(dig(cell.metadata, "nbgrader", key)) for key in ("grade", "solution", "task")
    )
    label = as_text(dig(cell.metadata, "nbgrader", "grade_id"))
    points = _points(cell) if is_graded or is_task else 0
    scheme = _Regions(_mended(original, number, cell.source), "MARK SCHEME")
    hidden = _Regions(scheme.outside, "HIDDEN TESTS")
    solution = _Regions(hidden.outside, "SOLUTION")
    is_solution |= solution.found
    is_code = cell.kind == "code"
    answer = scheme.inside
    if is_graded and is_code and not (is_solution or is_task):
        problem = _problem(hidden.both, outputs)
        yield TestPart(
            number, cell.source, hidden.both, hidden.outside, points, label, problem=problem
        )
        return
    if not is_solution:
        yield GivenPart(number, cell._replace(source=hidden.outside))
    elif is_code and solution.found:
        yield SolvedPart(number, cell._replace(source=solution.marked), solution.outside)
    elif is_code:
        marked = f"# BEGIN SOLUTION\n{hidden.outside.rstrip()}\n# END SOLUTION"
        yield SolvedPart(number, cell._replace(source=marked), "")
    else:
        if solution.found and solution.outside.strip():
            yield GivenPart(number, cell._replace(source=solution.outside))
        answer = f"{solution.inside if solution.found else hidden.outside}\n\n{answer}"
    if is_graded or is_task or (is_solution and not is_code):
        yield WrittenPart(number, label, points, answer.strip(), is_code, cell.attachments)
    elif scheme.found:
        yield StaffPart(number, scheme.inside)
    if hidden.found:
        yield StaffPart(number, hidden.inside)
        text = "The hidden tests here are in no test cell, and had no points. They are for staff."
        original.remarks.append(Remark(number, text))


def _mended(original: Original, number: int, source: str) -> str:
    """nbgrader handed out what it did not recognise. The build would stop at each of these."""
    mended = _NEARLY_HIDDEN.sub(r"\1\2 HIDDEN TESTS", source)
    if mended != source and mended.count("BEGIN HIDDEN TESTS") > source.count("BEGIN HIDDEN TESTS"):
        text = "A mistyped mark made nbgrader hand these hidden tests out. Now they are hidden."
        original.remarks.append(Remark(number, text))
    if _OTTERS_SETTINGS.search(mended):
        text = "A `BEGIN QUESTION` block, which meant nothing to nbgrader, is taken out."
        original.remarks.append(Remark(number, text))
    return _OTTERS_SETTINGS.sub("", mended)


def _points(cell: Cell) -> float:
    given = dig(cell.metadata, "nbgrader", "points")
    try:
        points = float(given or 0)  # early versions kept them as text
    except (TypeError, ValueError):
        points = math.nan
    if not 0 <= points < math.inf:
        raise ValueError(f"its points are {given!r}. Give it a number, 0 or more.")
    return points


def _problem(code: str, outputs: list[Any]) -> str:
    if _AUTOTEST.search(code):
        return "has AUTOTEST lines, whose code nbgrader makes from a template"
    shown = [as_text(dig(output, "data", "text/plain")) for output in outputs]
    last = [node for statement in split_strictly(code) for node in statement.nodes][-1:]
    ends_in_a_value = any(
        isinstance(node, ast.Expr) and isinstance(node.value, ast.Name | ast.BinOp) for node in last
    )
    is_number = any(re.fullmatch(r"\d+\.?\d*", text) for text in shown)
    if is_number or (ends_in_a_value and not shown):
        return "ends in a value, which nbgrader takes as partial credit"
    return ""
