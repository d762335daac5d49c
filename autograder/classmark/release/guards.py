"""Refuses a lesson that would greet a student's first Run All with a traceback."""

import ast
import builtins
from collections.abc import Iterator, Mapping

from classmark.assignment.assignment import Assignment
from classmark.assignment.lesson import Lesson
from classmark.assignment.source import Source
from classmark.notebooks.names import names_in

_GIVEN = {"grader", "os", "otter", "sys", *vars(builtins)}


def check_guards(
    assignment: Assignment, lesson: Lesson, asked_in: Mapping[int, str], reference: Source
) -> None:
    bound = set(_GIVEN)
    # Names that are of no use until a question is answered, and what to say about each.
    waiting = {name: name for name in assignment.automatic}
    for number, tree in lesson.code():
        if (name := asked_in.get(number, "")) in assignment.automatic:
            stub = reference.stub(name, assignment.questions[name])
            for missing in sorted(set(_signature_names(ast.parse(stub))) - bound):
                if "*" not in bound:
                    fix = "Import or define it in a cell above."
                    raise lesson.error_at(
                        number, 1, f"the signature of {name} uses {missing}. {fix}"
                    )
            bound.add(name)
        for node in tree.body:
            names = names_in(node)
            for taken in sorted(names.binds & assignment.questions.keys()):
                fix = "Keep the solution in reference.py, or give this another name."
                problem = f"this sets {taken}, which is the student's to write. {fix}"
                raise lesson.error_at(number, node.lineno, problem)
            guarded = "when_ready" in names.reads
            needs = sorted((names.reads - names.binds) & waiting.keys())
            if needs and not guarded:
                problem = f"this needs {waiting[needs[0]]}, so put it inside `with when_ready():`."
                raise lesson.error_at(number, node.lineno, problem)
            for early in sorted(names.reads & assignment.automatic.keys() - bound):
                problem = f"this uses {early} before it is asked. Move it below that question."
                raise lesson.error_at(number, node.lineno, problem)
            cause = next((waiting[n] for n in sorted(names.uses) if n in waiting), None)
            for target in names.binds:
                # What a guarded block merely assigns again, such as a loop's variable, exists.
                if cause and not (guarded and target in bound and target not in waiting):
                    waiting[target] = cause
                elif not guarded:
                    waiting.pop(target, None)
            bound |= names.binds


def _signature_names(stub: ast.Module) -> Iterator[str]:
    """Python before 3.14 works out annotations at once, as it does defaults and base classes."""
    for node in ast.walk(stub):
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load):
            yield node.id
