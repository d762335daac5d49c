"""Which steps of a notebook to run, in each of the ways that it can be read."""

import ast
import re
from bisect import bisect_left
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from functools import cache
from itertools import count
from typing import NamedTuple

from classmark.errors import Refused
from classmark.execution.dependencies import Dependencies
from classmark.execution.lesson_code import LessonCode, needs_answers
from classmark.execution.orders import CorrectVariable
from classmark.execution.run import END
from classmark.execution.steps import (
    Step,
    imports_of,
    modules_among,
    steps_of,
    without_idle_autoreload,
)
from classmark.notebooks.cells import Notebook
from classmark.notebooks.names import ANY_NAME
from classmark.notebooks.statements import Statement, split_leniently

MAX_STATEMENTS = 10_000
_MAX_PLACES = 8


class Place(NamedTuple):
    """A point in the notebook at which an answer is graded."""

    position: float
    cell: int | None = None


AT_END = Place(END)


class Plan:
    """A notebook's steps. Above them stands a spare copy of the lesson's setup, in cell 0."""

    def __init__(
        self,
        lesson: LessonCode,
        notebook: Notebook,
        files: Mapping[str, bytes],
        checked_with: Mapping[str, set[str]],
    ) -> None:
        """`checked_with` has the other names that each question's checks reach."""
        self.lesson = lesson
        self._position = count().__next__
        spare = [s for setup in lesson.setup for s in steps_of(0, [setup], self._position)]
        self.cells: dict[int, str] = {}
        self.stubs: list[Step] = []
        self.written: list[Step] = []  # all but the stubs that would replace an answer
        bound: set[str] = set(lesson.variables)
        given: set[Step] = set()  # the given lines of starters that nobody has worked on
        executed = count(1).__next__
        for number, cell in enumerate(without_idle_autoreload(notebook.cells), 1):
            if cell.kind == "code":
                self.cells[number] = cell.source
                statements = split_leniently(cell.source)
                prompt = executed() if cell.source.strip() else 0
                is_untouched = lesson.is_untouched_starter(statements)
                no_answers = lesson.given_work(statements) if is_untouched else []
                for step in steps_of(number, statements, self._position, prompt):
                    if step.statement in no_answers:
                        self.stubs.append(step)
                        continue
                    if lesson.is_untouched_stub(step.statement):
                        self.stubs.append(step)
                        if ANY_NAME in bound or step.names.binds & bound:
                            continue
                    elif is_untouched:
                        given.add(step)
                    else:
                        bound |= step.names.binds | step.names.changes
                    self.written.append(step)
        if len(self.written) > MAX_STATEMENTS:
            raise Refused(f"the notebook has more than {MAX_STATEMENTS:,} statements")
        stubs = set(self.stubs)
        given |= stubs
        self.own = [
            s for s in self.written if s.statement.text not in lesson.texts and s not in given
        ]
        present = {step.statement.text for step in self.written}
        self.lost = {step for step in spare if step.statement.text not in present}
        touched = {n for step in self.own for n in step.names.binds | step.names.changes}
        touched |= {name for step in self.own for name in step.names.declared}
        self.answered = lesson.questions & touched
        # So that a call to a function that was never written says so.
        sound = {n for step in self.written if step.statement.nodes for n in step.names.binds}
        blank = [lesson.stubs[n] for n in sorted(lesson.questions - lesson.variables - sound)]
        self._blank = [s for stub in blank for s in steps_of(0, [stub], lambda: -1)]
        self._in_every_run = [*self._blank, *(step for step in self.written if step in stubs)]
        self._all = [*self._blank, *spare, *self.written]
        helpers = modules_among(files)
        self._local_modules = helpers | lesson.local_modules
        imported = (statement for module in helpers.values() for statement in module)
        questions = {name: checked_with.get(name, ()) for name in lesson.questions}
        self.dependencies = Dependencies(self._all, imported, questions)
        self.places = cache(self._places)
        self.usual = self._with_what_they_use(self.own)

    def steps(
        self, *, whole: bool, left_out: Collection[Step] = (), postponed: Sequence[Step] = ()
    ) -> list[Step]:
        """The student's steps, and of the lesson's either all or those that they use."""
        if not (whole or left_out or postponed):
            return self.usual
        moved = {*left_out, *postponed}
        kept = [step for step in (self.written if whole else self.own) if step not in moved]
        last = [replace(step, position=self._position()) for step in postponed]
        return self._with_what_they_use([*kept, *last], moved)

    def redefines(self, question: str, other: str) -> bool:
        """Whether an answer's cell has a version of its own of an answer from further up."""
        home = next((step.cell for step in self.own if question in step.names.binds), 0)
        setting = [step for step in self.own if other in step.names.binds]
        above = {step.statement.text for step in setting if step.cell < home}
        return bool(above) and any(
            s.cell == home and s.statement.text not in above for s in setting
        )

    def corrections(self, variable: str) -> list[Step]:
        """Steps that put the reference's value in, after each that works towards the variable.

        What the notebook does to it below its first check may be a later question's work, unless
        that starts it anew.
        """
        positions = [-0.25]
        if any(variable in step.names.binds | step.names.declared for step in self.own):
            first, touched_by = self.places(variable)[0].position, self.dependencies.touched_by
            positions = [first - 0.25] + [
                step.position + 0.25
                for step in self.own
                if variable in touched_by(step.statement)
                if step.position < first or variable not in step.statement.inputs
            ]
        given = {name for statement in self.lesson.setup for name in statement.names.binds}
        order = CorrectVariable(variable, frozenset(given | self.lesson.questions))
        return [Step(at, 0, Statement(0, "", []), order) for at in positions]

    def modules(self, steps: list[Step]) -> frozenset[str]:
        statements = (step.statement for step in steps)
        return self.lesson.preloads.serving(imports_of(statements, self._local_modules))

    def _with_what_they_use(self, start: list[Step], without: Collection[Step] = ()) -> list[Step]:
        dependencies = self.dependencies
        touching: dict[str, list[Step]] = {}
        queue = [*self._in_every_run, *start]
        has_state = any(map(dependencies.has_state, self.lesson.questions))
        settings = (dependencies.of_answers | {"os", "sys"}) & dependencies.modules
        for step in self._all:
            if step in without:
                continue
            touched = dependencies.touched_by(step.statement)
            for name in touched:
                touching.setdefault(name, []).append(step)
            if self._is_in_force(step) and not needs_answers(step.statement):
                # A value may depend on all that came before, such as draws from one generator.
                sets_up = has_state and step.cell and touched - {"grader"}
                if sets_up or ANY_NAME in touched or step.names.changes & settings:
                    queue.append(step)
        theirs = {name for step in self.own for name in step.names.binds}
        chosen: set[Step] = set()
        called_for: set[str] = set()
        while queue:
            if (step := queue.pop()) in chosen:
                continue
            chosen.add(step)
            for name in step.statement.inputs & touching.keys():
                before = bisect_left(touching[name], step.position, key=lambda s: s.position)
                queue += touching[name][max(before - 1, 0) : before]
            for name in step.names.later - called_for:  # a function may be called at any time
                called_for.add(name)
                queue += [
                    other
                    for other in touching.get(name, ())
                    if self._is_in_force(other)
                    if not (name in theirs and needs_answers(other.statement))
                ]
        return sorted(chosen, key=lambda step: (step.position, step.statement.text))

    def _is_in_force(self, step: Step) -> bool:
        """A spare copy is not, if the notebook still has the original."""
        return bool(step.cell) or step in self.lost

    def _places(self, question: str) -> list[Place]:
        """Where the notebook checks its answer; with no such check, the cells that define it."""
        names = {question, ANY_NAME}
        touched_by = self.dependencies.touched_by
        defining = [s for s in self.own if (touched_by(s.statement) | s.names.declared) & names]
        if not defining:
            return []
        checks = [
            Place(step.position, step.cell)
            for step in self.written
            if step.position > defining[0].position and _checks(step, question)
        ]
        ends = {step.cell: Place(step.position + 0.5, step.cell) for step in self.written}
        found = checks or list(dict.fromkeys(ends[step.cell] for step in defining))
        return found if len(found) <= _MAX_PLACES else found[: _MAX_PLACES - 2] + found[-2:]


def _checks(step: Step, question: str) -> bool:
    if "grader" not in step.names.reads or not re.search(
        rf"{question}|check_all", step.statement.text
    ):
        return False
    for node in (inner for top in step.statement.nodes for inner in ast.walk(top)):
        match node:
            case ast.Call(func=ast.Attribute(attr="check"), args=[ast.Constant(value=name), *_]):
                if name == question:
                    return True
            case ast.Call(func=ast.Attribute(attr="check_all")):
                return True
    return False
