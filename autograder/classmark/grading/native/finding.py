"""Recognises an assignment's notebook, and says why an answer in it cannot be found."""

import ast
import difflib
import re
from collections.abc import Hashable, Iterator

from classmark.assignment.template import Template, answer_id
from classmark.errors import Refused
from classmark.execution.lesson_code import LessonCode, does_nothing_yet
from classmark.execution.plan import Plan
from classmark.notebooks.cells import Notebook
from classmark.notebooks.names import ANY_NAME, Definition
from classmark.notebooks.statements import Statement, split_leniently
from classmark.results import Note


class Recogniser:
    def __init__(self, template: Template, lesson: LessonCode) -> None:
        self.name, self.lesson = template.assignment.name, lesson
        # What any assignment's notebook has says nothing about which one this is.
        self._telling = {cell.source for cell in template.cells if cell.id.startswith("lesson-")}
        names = "|".join(lesson.questions) or "(?!)"
        self._defined = re.compile(rf"(?m)^[ \t#]*(?:def|class) +({names})\b")

    def _own_statements(self, notebook: Notebook) -> Iterator[Statement]:
        for cell in notebook.cells:
            if cell.kind == "code" and cell.source not in self.lesson.sources:
                yield from split_leniently(cell.source)

    def rate(self, notebook: Notebook) -> tuple[int, Hashable]:
        """How many questions the notebook answers, and its own work."""
        own, given = list(self._own_statements(notebook)), self.lesson.sources
        prose = [c.source for c in notebook.cells if c.kind != "code" and c.source not in given]
        bound = {n for s in own if not self.lesson.is_untouched_stub(s) for n in s.names.binds}
        imports_all = ANY_NAME in bound and self._has_the_lesson(notebook)
        count = len(bound & self.lesson.questions) or int(imports_all)
        return count, (*(statement.text for statement in own), *prose)

    def _has_the_lesson(self, notebook: Notebook) -> bool:
        kept = sum(cell.source in self._telling for cell in notebook.cells)
        return kept > len(self._telling) // 3

    def admit(self, notebook: Notebook) -> list[Note]:
        """Raises Refused if it is not this assignment's."""
        if self._has_the_lesson(notebook):
            return []
        other = notebook.setting("classmark", "assignment")
        other = other[:40] if isinstance(other, str) and other.isidentifier() else self.name
        if any(self._defined.search(cell.source) for cell in notebook.cells) or any(
            s.names.binds & self.lesson.questions for s in self._own_statements(notebook)
        ):
            stranger = Note(f"This notebook was handed out for {other}.", attention=True)
            return [stranger] if other != self.name else []
        if other != self.name:
            raise Refused(f"wrong assignment: this is {other}, not {self.name}")
        if not any(cell.source.strip() for cell in notebook.cells):
            raise Refused("the notebook is empty")
        raise Refused(f"wrong assignment: it has none of {self.name}'s questions")

    def notes_on_unanswered(self, notebook: Notebook, plan: Plan, question: str) -> Iterator[Note]:
        """For a question that nothing was found for. The answer may be there all the same."""
        if question in plan.answered:
            return
        found = list(self._traces(notebook, plan, question))
        yield from found[:2]
        if not (found or any(question in step.names.binds for step in plan.stubs)):
            yield Note(f"Neither an answer to {question} nor its stub was found.", attention=True)

    def _traces(self, notebook: Notebook, plan: Plan, question: str) -> Iterator[Note]:
        is_variable = question in self.lesson.variables
        setting = re.compile(rf"(?m)^[ \t#]*{question} *=(?!=| *\.\.\.)")
        for number, cell in enumerate(notebook.cells, 1):
            defines = question in self._defined.findall(cell.source)
            if cell.source in self.lesson.sources or not (
                setting.search(cell.source) if is_variable else defines
            ):
                continue
            if cell.kind != "code":
                kind = "Markdown" if cell.kind == "markdown" else "raw"
                text = f"{question} is in a {kind} cell, not a code cell, so it was not run."
                yield Note(text, number, attention=True)
            elif not any(s.cell == number and question in s.names.binds for s in plan.stubs):
                text = f"{question} is inside other code or a comment, so the checks cannot see it."
                yield Note(text, number, attention=True)
        yield from self._other_names(notebook, plan, question)

    def _other_names(self, notebook: Notebook, plan: Plan, question: str) -> Iterator[Note]:
        """Work under a name that is nearly the question's, or in the place of its stub."""
        homes = {n for n, cell in enumerate(notebook.cells, 1) if cell.id == answer_id(question)}
        homes |= {place - 1 for place, source in plan.cells.items() if f'("{question}")' in source}
        if any(question in step.names.binds for step in plan.stubs):
            homes.clear()
        candidates = {
            name: step
            for step in plan.own
            if question in self.lesson.variables or _is_written_code(step.statement)
            for name in sorted(step.names.binds - self.lesson.questions)
            if not step.statement.is_import
        }
        by_spelling = {name.lower(): name for name in candidates}
        close = difflib.get_close_matches(question.lower(), by_spelling, 1, 0.8)
        in_its_cell = [name for name, step in candidates.items() if step.cell in homes]
        for name in [by_spelling[spelling] for spelling in close] or in_its_cell[-1:]:
            text = f"There is no {question}, but there is {name[:60]}. Answers are found by name."
            yield Note(text, candidates[name].cell, candidates[name].statement.line, True)


def _is_written_code(statement: Statement) -> bool:
    return any(isinstance(n, Definition) and not does_nothing_yet(n) for n in statement.nodes)


def notes_on_leftover_stubs(plan: Plan) -> Iterator[Note]:
    """A function that has been worked on, but gives up before it can return."""
    for step in plan.own:
        for node in step.statement.nodes:
            if isinstance(node, ast.FunctionDef) and node.name in plan.lesson.questions:
                raises = [n for n in node.body if isinstance(n, ast.Raise) and does_nothing_yet(n)]
                if raises and not any(
                    isinstance(n, ast.Return) and n.lineno < raises[0].lineno
                    for n in ast.walk(node)
                ):
                    text = "The stub's `raise NotImplementedError` stops this function. Delete it."
                    yield Note(text, step.cell, raises[0].lineno)
