"""What each answer in a notebook may depend on, worked out without running it.

This only ever saves time. Wherever it cannot show that a step is of no account to a question that
loses points, the question is graded again with that step.
"""

import ast
from collections.abc import Iterable, Mapping, Sequence
from functools import cache

from classmark.execution.steps import Step
from classmark.notebooks.names import ANY_NAME, reach
from classmark.notebooks.statements import Statement


class Dependencies:
    def __init__(
        self,
        steps: Sequence[Step],
        imported_code: Iterable[Statement],
        questions: Mapping[str, Iterable[str]],
    ) -> None:
        """`imported_code` is that of the student's own modules.

        `questions` has, for each, the other names that its checks reach.
        """
        self._questions = questions
        self.modules = {n for step in steps if step.statement.is_import for n in step.names.binds}
        self.modules.add("grader")  # calling it changes nothing, here
        self._uses: dict[str, set[str]] = {}
        self._state: set[str] = set()  # names whose values come from running code
        self._changed_by_calls: set[str] = set()
        self._not_plain: set[str] = set()
        for statement in imported_code:
            self._add_uses(statement)
        for step in steps:
            self._add_uses(step.statement)
            self._changed_by_calls |= step.names.declared - self.modules
            if any(
                not isinstance(n, ast.FunctionDef) or n.decorator_list for n in step.statement.nodes
            ):
                self._not_plain |= step.names.binds
            if not step.statement.is_definition:
                self._state |= self.touched_by(step.statement)
        self._state |= self._changed_by_calls
        self.of, self._leading_to = cache(self._of), cache(self._find_users)
        self.of_answers = {name for question in questions for name in self.of(question)}
        self._state_of_answers = frozenset(self.of_answers & self._state)

    def _add_uses(self, statement: Statement) -> None:
        for name in self.touched_by(statement) | statement.names.declared - self.modules:
            self._uses.setdefault(name, set()).update(statement.inputs, statement.names.later)

    def touched_by(self, statement: Statement) -> set[str]:
        return statement.names.binds | (statement.names.changes - self.modules)

    def _of(self, question: str) -> set[str]:
        """The question's name, and those that its answer or its checks use, directly or not."""
        roots = [question, *self._questions.get(question, ())]
        names = reach(roots, self._uses)
        return {*roots, ANY_NAME, *(self._uses if ANY_NAME in names else names)}

    def has_state(self, question: str) -> bool:
        """Whether its answer rests on anything but functions, classes, imports and constants."""
        return bool(self.of(question) & self._state)

    def is_plain_function(self, name: str) -> bool:
        """If so, a stand-in reaches every alias of it, however early that was made."""
        return name not in self._not_plain

    def changes_state(self, question: str) -> bool:
        """Whether calling its answer may leave the notebook's variables changed."""
        return bool(self.of(question) & self._changed_by_calls)

    def share_state(self, question: str, other: str) -> bool:
        return bool(self.of(question) & self.of(other) & self._state)

    def touches(self, step: Step, question: str) -> bool:
        return bool(self.touched_by(step.statement) & self.of(question))

    def may_affect(self, step: Step, question: str) -> bool:
        """Code that runs may change anything, such as a module's settings or a file."""
        return not step.statement.is_definition or self.touches(step, question)

    def is_needed(self, step: Step) -> bool:
        """Whether it sets something that an answer uses, or is handed such a thing."""
        handles = self.calls(step, self._state_of_answers)
        return handles or bool(self.touched_by(step.statement) & self.of_answers)

    def calls(self, step: Step, names: frozenset[str]) -> bool:
        """Whether it uses one of these names, directly or not."""
        return bool(step.statement.inputs & self._leading_to(names))

    def used_by(self, steps: Iterable[Step]) -> set[str]:
        inputs = {name for step in steps for name in step.statement.inputs}
        return inputs | reach(inputs, self._uses)

    def _find_users(self, names: frozenset[str]) -> set[str]:
        users: dict[str, set[str]] = {}
        for user, used in self._uses.items():
            for name in used:
                users.setdefault(name, set()).add(user)
        return reach(names, users) | names
