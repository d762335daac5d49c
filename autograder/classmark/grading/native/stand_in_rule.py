"""Where the reference may stand in for a failed answer without doing a question's own work."""

from collections.abc import Mapping, Sequence, Set
from functools import cache

from classmark.assignment.checks import Checks
from classmark.assignment.source import Source
from classmark.kit.outcome import Outcome
from classmark.notebooks.changes import ChangeFollower
from classmark.notebooks.names import reach


class StandInRule:
    def __init__(
        self, checks: Checks, lesson_order: Sequence[str], checked_with: Mapping[str, set[str]]
    ) -> None:
        self._checks, self._order = checks, lesson_order
        uses = checks.solutions.source.uses
        self.builds_on = {name: reach([name], uses) for name in lesson_order}
        variables = checks.assignment.variables
        coded = self.builds_on.keys() - variables
        # The answers that work towards each variable by changing an object that they are given.
        self.in_place = {
            variable: {name for name in names & coded if variable not in self.builds_on[name]}
            for variable, names in _changing(checks.solutions.source, variables).items()
        }
        for variable, helpers in self.in_place.items():
            self.builds_on[variable] |= helpers
        self._for_checks = {
            name: names | reach(names, uses) for name, names in checked_with.items()
        }
        self._answers = cache(self._would_answer)
        # With one of these standing in, the student's code can work out a hidden answer.
        self.revealing = variables.union(*(self.builds_on[name] for name in variables))

    def allows(self, helper: str, question: str, helper_was_written: bool) -> bool:
        """The reference shows which helpers a question is meant to build on.

        A student may also build on an earlier answer in a way of their own, if they wrote that
        answer, and if it is not simply the same thing under another name.
        """
        kind = self._checks.assignment.questions[helper].kind
        if kind == "choice" or question in self.builds_on[helper]:
            return False
        if helper in self.builds_on[question]:
            return kind == "function" or not self._answers(helper, question)
        if helper in self._for_checks[question]:
            return not self._answers(helper, question)
        is_earlier = self._order.index(helper) < self._order.index(question)
        return is_earlier and helper_was_written and not self._answers(helper, question)

    def _would_answer(self, helper: str, question: str) -> bool:
        checks, reference = self._checks, self._checks.solutions.reference
        verdicts = checks.run_local(question, reference | {question: reference[helper]})
        pairs = zip(checks.by_question[question], verdicts, strict=True)
        earned = sum(checks.points[c] for c, verdict in pairs if verdict.outcome is Outcome.PASSED)
        return earned > checks.assignment.questions[question].points / 4


def _changing(source: Source, variables: Set[str]) -> dict[str, set[str]]:
    """For each variable, the names that change its sources in place, as `train(agent)` does."""
    follower = ChangeFollower()
    changes = [(piece, follower.follow([piece.node])) for piece in source.pieces]
    found: dict[str, set[str]] = {}
    for variable in variables:
        sources, found[variable] = {variable} | reach([variable], source.uses), set()
        is_above = False
        for piece, changed in reversed(changes):
            is_above |= variable in piece.names.binds
            if variable in changed or (is_above and changed & sources):
                found[variable] |= piece.names.reads | reach(piece.names.reads, source.uses)
    return found
