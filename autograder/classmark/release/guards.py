"""Refuses a lesson that would greet a student's first Run All with a traceback."""

import ast
import builtins
from collections.abc import Iterator
from itertools import chain

from classmark.assignment.template import Template
from classmark.notebooks.effects import as_python
from classmark.notebooks.names import names_in

_GIVEN = {"display", "grader", "os", "otter", "sys", *vars(builtins)}


def check_guards(template: Template) -> None:
    assignment, lesson = template.assignment, template.lesson
    bound, cells = set(_GIVEN), dict(lesson.code())
    starters = {n: ast.parse(as_python(starter.text)) for n, starter in template.starters.items()}
    anywhere = bound | names_in(*cells.values(), *starters.values()).binds
    private = {name for piece in template.reference.pieces for name in piece.names.binds} - anywhere
    for number, tree in cells.items():
        if starter := starters.get(number):
            name = template.asked_in.get(number, "this exercise")
            bound |= names_in(starter).binds
            lacking = set(_signature_names(starter)) - bound
            what = "signature" if lacking else "starter code"
            for missing in sorted(lacking or names_in(starter).uses & private):
                if "*" not in bound:
                    fix = "Import or define it in a cell above."
                    raise lesson.error_at(number, 1, f"the {what} of {name} uses {missing}. {fix}")
        for node in tree.body:
            names = names_in(node)
            for taken in sorted(names.binds & assignment.questions.keys()):
                fix = "Keep the solution in reference.py, or give this another name."
                problem = f"this sets {taken}, which is the student's to write. {fix}"
                raise lesson.error_at(number, node.lineno, problem)
            for early in sorted(names.reads & assignment.automatic.keys() - bound):
                problem = f"this uses {early} before it is asked. Move it below that question."
                raise lesson.error_at(number, node.lineno, problem)
            bound |= names.binds


def _signature_names(starter: ast.Module) -> Iterator[str]:
    """Python before 3.14 works out annotations at once, as it does defaults and base classes."""
    classes = (node.body for node in starter.body if isinstance(node, ast.ClassDef))
    for node in chain(starter.body, *classes):
        parts: list[ast.AST | None] = []
        if isinstance(node, ast.FunctionDef):
            parts = [node.args, node.returns]
        elif isinstance(node, ast.ClassDef):
            fields = (field for field in node.body if isinstance(field, ast.AnnAssign))
            parts = [*node.bases, *node.decorator_list, *fields]
        for inner in (inner for part in parts if part for inner in ast.walk(part)):
            if isinstance(inner, ast.Name) and isinstance(inner.ctx, ast.Load):
                yield inner.id
