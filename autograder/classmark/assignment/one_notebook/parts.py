"""The cells of the author's notebook, each with its role and its question."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, partial

from classmark.assignment.config import suggestion
from classmark.assignment.lesson import Lesson
from classmark.assignment.one_notebook.markers import (
    ANSWERS,
    CHECKS,
    LOAD_EXTENSION,
    Marker,
    read_marker,
    refuse_late_marker,
    refuse_lookalike,
)
from classmark.assignment.solution_marks import Complaint
from classmark.assignment.starter_code import MarkedSolution, parse

_IS_A_CHECK = re.compile(r"(?m)^def test\w*\([^)]*\b(student|reference|expect)\b")
_IS_A_MISTAKE = re.compile(r"(?m)^@mistake\(")
_HAS_A_RUBRIC = re.compile(r"(?mi)^Rubric:\s*^[-*] [\d.]+:")


@dataclass(eq=False)
class MarkedCell:
    number: int  # of its cell, from 0
    is_code: bool
    marker: Marker
    text: str  # with a blank line in place of the marker, so that the lines keep their numbers
    question: str
    complain: Complaint

    @property
    def role(self) -> str:
        return self.marker.role

    @cached_property
    def tree(self) -> ast.Module:
        return parse(self.text, self.complain)

    @cached_property
    def solution(self) -> MarkedSolution:
        return MarkedSolution(self.text, self.complain)


def read_parts(lesson: Lesson) -> list[MarkedCell]:
    parts = list(_parts(lesson))
    coded = [part.question for part in parts if part.role == "question" and part.is_code]
    for part in parts:
        if part.role in (*CHECKS, "mistake", "correct") and part.question not in coded:
            if part.question:
                advice = suggestion(part.question, coded)
                raise part.complain(1, f"there is no coded question {part.question}. {advice}")
            if part.role not in CHECKS or "def test" in part.text:
                problem = f"this `# {part.role}` cell has no question above it. Move it below one."
                raise part.complain(1, problem)
    return parts


def _parts(lesson: Lesson) -> Iterator[MarkedCell]:
    latest = ""
    for number, cell in enumerate(lesson.cells):
        is_code, complain = cell.kind == "code", partial(lesson.error_at, number)
        lines = LOAD_EXTENSION.sub("", cell.source).split("\n")
        top = next((at for at, line in enumerate(lines) if line.strip()), 0)
        if marker := read_marker(lines[top], is_code, complain):
            lines[top] = ""
        if not marker or marker.role == "lesson":
            lesson.refuse_foreign_marks(number)
        if not marker:
            refuse_lookalike(lines[top], top + 1, is_code, complain)
        role, text = marker.role if marker else "", "\n".join(lines)
        if role == "question" and is_code and marker:
            latest = marker.name
        question = marker.name or latest if marker else ""
        part = MarkedCell(number, is_code, marker or Marker("lesson"), text, question, complain)
        if role not in ("lesson", "staff", "settings"):
            _refuse_second_role(part)
        yield part


def _refuse_second_role(part: MarkedCell) -> None:
    """Whatever is in the wrong kind of cell would reach students, or would never count."""
    for number, line in enumerate(part.text.split("\n"), 1):
        refuse_late_marker(line, number, part.complain)
        if part.role == "public" and line.startswith("#"):
            refuse_lookalike(line, number, True, part.complain)
    strays = {_IS_A_MISTAKE: "a mistake. Give it a cell that starts with `# mistake: HINT`"}
    if part.role not in CHECKS:
        strays[_IS_A_CHECK] = "a check. Give it a cell that starts with `# public` or `# hidden`"
    if part.role not in ANSWERS:
        strays[_HAS_A_RUBRIC] = "a rubric. Start its cell with `# question: NAME, points=2`"
    for pattern, what in strays.items():
        if found := pattern.search(part.text):
            raise part.complain(part.text.count("\n", 0, found.start()) + 1, f"this is {what}.")
