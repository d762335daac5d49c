"""Undoes the harm of running from top to bottom what the student ran in another order."""

import builtins
import re
from collections.abc import Iterator, Mapping

from classmark.execution.plan import Plan
from classmark.execution.steps import Step
from classmark.kit.replies import Problem
from classmark.notebooks.effects import GENERATOR_MAKERS
from classmark.notebooks.names import Definition

_MAX_POSTPONED = 200
_BUILTINS = frozenset(vars(builtins))
_MAKES_A_GENERATOR = re.compile(rf"\b(?:{GENERATOR_MAKERS})\(")
_SEEDS_A_LIBRARY = re.compile(r"\b((?:\w+\.)?random)\.seed\(")
_MISSING_NAME = re.compile(r"(?:name ')?(\w+)(?:' is not defined| has not been written yet)")


class Repairs:
    def __init__(self, plan: Plan, problems: Mapping[Step, Problem]) -> None:
        """`problems` are those of the usual run."""
        self._plan = plan
        self.left_out = dict(_overwriting(plan, problems))  # with the name that each spoils
        self.left_out |= dict(_drawing_aside(plan))
        early = [pair for pair in _too_early(plan, problems) if pair[0] not in self.left_out]
        self.postponed = dict(early[:_MAX_POSTPONED])  # with the name that each waits for

    def may_help(self, question: str) -> bool:
        """What a variable's own cell does to the lesson's data is a part of its answer."""
        plan = self._plan
        moved = [s for s in self.left_out if self.spoils(s, question)]
        moved += [s for s in self.postponed if plan.dependencies.touches(s, question)]
        if question not in plan.lesson.variables:
            return bool(moved)
        cells = {step.cell for step in plan.own if question in step.names.binds}
        return bool(moved) and not any(s in self.left_out and s.cell in cells for s in moved)

    def spoils(self, step: Step, question: str) -> bool:
        dependencies, name = self._plan.dependencies, self.left_out[step].partition(".")[0]
        return dependencies.touches(step, question) or name in dependencies.of(question)

    def in_working_order(self) -> list[Step]:
        waiting, ordered = list(self.postponed), []
        unset = {name for step in waiting for name in step.names.binds}
        while waiting:
            step = next((s for s in waiting if not s.statement.inputs & unset), waiting[0])
            waiting.remove(step)
            ordered.append(step)
            unset -= step.names.binds
        return ordered


def _overwriting(plan: Plan, problems: Mapping[Step, Problem]) -> Iterator[tuple[Step, str]]:
    """Steps that spoil a function, a module, a builtin or the lesson's setup."""
    own, touched_by = set(plan.own), plan.dependencies.touched_by
    given = {name for statement in plan.lesson.setup for name in statement.names.binds}
    lost = {name for step in plan.lost for name in touched_by(step.statement)}
    code: set[str] = set()
    for step in plan.written:
        touched, nodes = touched_by(step.statement), step.statement.nodes
        if step.statement.is_import or any(isinstance(node, Definition) for node in nodes):
            spoilt = touched & given if step in problems else set()
            code |= touched if step in own else set()
        else:
            spoilt = step.names.binds & code
            spoilt |= touched & (given | _BUILTINS) if step in own else touched & lost
        if spoilt := spoilt & plan.dependencies.of_answers:
            yield step, min(spoilt)


def _drawing_aside(plan: Plan) -> Iterator[tuple[Step, str]]:
    """Scratch work that draws from the lesson's random numbers, and so changes its later data."""
    if not plan.lesson.variables:
        return
    dependencies, setup = plan.dependencies, [s for s in plan.lesson.setup if not s.is_definition]
    generators = {n for s in setup if _MAKES_A_GENERATOR.search(s.text) for n in s.names.binds}
    libraries = {name for s in setup for name in _SEEDS_A_LIBRARY.findall(s.text)}
    for step in plan.own:
        statement = step.statement
        drawn = statement.inputs & generators | {n for n in libraries if f"{n}." in statement.text}
        is_needed = (dependencies.touched_by(statement) - generators) & dependencies.of_answers
        if drawn and not (statement.is_definition or is_needed):
            yield step, min(drawn)


def _too_early(plan: Plan, problems: Mapping[Step, Problem]) -> Iterator[tuple[Step, str]]:
    """Steps that need a name which is only set further down."""
    last_set = {name: step for step in plan.written for name in step.names.binds}
    last_sound = {n: step for step in plan.own if step not in problems for n in step.names.binds}
    waiting: set[str] = set()
    for step in plan.own:
        missing = _MISSING_NAME.match(problems[step].message) if step in problems else None
        if not missing or (name := missing[1]) not in last_set:
            continue
        later = (last_sound[n].position for n in step.names.binds & last_sound.keys())
        is_replaced = any(position > step.position for position in later)
        if not is_replaced and (name in waiting or last_set[name].position > step.position):
            waiting |= step.names.binds
            yield step, name
