"""The code that every student was handed, as the grader recognises it in their notebooks."""

import ast

from classmark.assignment.template import Template
from classmark.assignment.waiting import has_blank
from classmark.execution.preloading import Preloads
from classmark.execution.steps import imports_of, modules_among
from classmark.notebooks.statements import Statement, split_leniently


class LessonCode:
    def __init__(self, template: Template) -> None:
        assignment = template.assignment
        self.questions = set(assignment.automatic)
        self.variables = assignment.variables
        self.sources = {cell.source for cell in template.cells}
        self.stubs: dict[str, Statement] = {}  # in the order in which the lesson asks them
        given: list[Statement] = []
        self._starters: set[tuple[str, ...]] = set()
        self._blanks: set[str] = set()
        for cell in (cell for cell in template.cells if cell.kind == "code"):
            statements, name = split_leniently(cell.source), template.question_of(cell)
            if name:
                setting = [s for s in statements if name in s.names.binds]
                self.stubs[name] = (setting or statements)[-1]
            if name or cell.id.startswith("exercise-"):
                self._starters.add(tuple(map(_shape, statements)))
                self._blanks |= {_shape(s) for s in statements if any(map(has_blank, s.nodes))}
            else:
                given += statements
        self.texts = {statement.text for statement in given}
        self.setup = [s for s in given if not needs_answers(s) and "grader" not in s.names.reads]
        self.local_modules = modules_among(assignment.handouts)
        reference = split_leniently(template.reference.text)
        own_imports = imports_of([*given, *reference], self.local_modules)
        self.preloads = Preloads(assignment.config.packages, own_imports)
        self.reference_modules = self.preloads.serving(imports_of(reference, self.local_modules))

    def is_untouched_starter(self, cell: list[Statement]) -> bool:
        """Whether a cell is still an answer's given lines and blanks, and nothing more."""
        may_be = len(cell) in map(len, self._starters) and any(map(self._has_its_blanks, cell))
        return may_be and tuple(map(_shape, cell)) in self._starters

    def given_work(self, starter: list[Statement]) -> list[Statement]:
        """The lines of an untouched starter that set or use its answer, and so are not run."""
        asked = self.questions.intersection(name for s in starter for name in s.names.binds)
        return [
            s
            for s in starter
            if asked & s.names.reads or (asked & s.names.binds and not self.is_untouched_stub(s))
        ]

    def _has_its_blanks(self, statement: Statement) -> bool:
        may_have = "..." in statement.text or "NotImplementedError" in statement.text
        return may_have and _shape(statement) in self._blanks

    def is_untouched_stub(self, statement: Statement) -> bool:
        """Its docstring may differ, but a new base class or decorator may be all that it takes."""
        return self._has_its_blanks(statement) or any(
            does_nothing_yet(node) and _trimmings(node) == _trimmings(self.stubs[name].nodes[0])
            for name in statement.names.binds & self.questions
            for node in statement.nodes
            if len(statement.nodes) == 1
        )


def _shape(statement: Statement) -> str:
    """The code, whatever its comments and layout."""
    try:
        return "".join(map(ast.dump, statement.nodes))
    except (RecursionError, ValueError):  # too deep, or a number too long to write
        return statement.text


def _trimmings(node: ast.stmt) -> list[str]:
    parts = (*getattr(node, "decorator_list", ()), *getattr(node, "bases", ()))
    return [ast.dump(part) for part in parts]


def needs_answers(statement: Statement) -> bool:
    return "when_ready" in statement.names.reads


def does_nothing_yet(node: ast.stmt) -> bool:
    match node:
        case ast.FunctionDef() | ast.ClassDef():
            return all(map(does_nothing_yet, node.body))
        case ast.Assign(value=ast.Constant(value=value)):
            return value is ...
        case ast.Raise(exc=ast.Name(id=name) | ast.Call(func=ast.Name(id=name))):
            return name == "NotImplementedError"
    return isinstance(node, ast.Pass) or (
        isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
    )
