"""Naming a student's mistake by how it behaves."""

from collections.abc import Mapping, Sequence
from functools import cache

from classmark.assignment.checks import Checks
from classmark.assignment.solutions import Mistake
from classmark.kit.outcome import Outcome
from classmark.kit.subject import Verdict


def best_match(verdicts: Sequence[Verdict], known: Mapping[str, Sequence[Verdict]]) -> str | None:
    """The known mistake that fails as these verdicts do, in every check that it fails.

    The student's code may fail one more check, for a second reason; the mistake that explains most
    is chosen. Where two explain as much, either hint might mislead, so there is none.
    """
    explained: dict[int, list[str]] = {}
    for name, theirs in known.items():
        pairs = [
            p for p in zip(verdicts, theirs, strict=True) if p[1].outcome is not Outcome.PASSED
        ]
        if not pairs or any((a.outcome, a.token) != (b.outcome, b.token) for a, b in pairs):
            continue
        if sum(verdict.outcome is not Outcome.PASSED for verdict in verdicts) > len(pairs) + 1:
            continue
        # Code can raise the same error everywhere for a hundred reasons.
        if len(pairs) < len(theirs) or any(b.outcome is Outcome.WRONG for _, b in pairs):
            explained.setdefault(len(pairs), []).append(name)
    best = explained[max(explained)] if explained else []
    return best[0] if len(best) == 1 else None


class Hints:
    def __init__(self, checks: Checks) -> None:
        self.checks = checks
        self._known = cache(self._verdicts_of_mistakes)

    def _verdicts_of_mistakes(self, question: str) -> dict[str, list[Verdict]]:
        solutions = self.checks.solutions
        return {
            mistake.name: self.checks.run_local(question, solutions.with_mistake(mistake))
            for mistake in solutions.mistakes
            if mistake.question == question
        }

    def match(self, question: str, verdicts: Sequence[Verdict]) -> Mistake | None:
        """The known mistake that an answer with these verdicts makes."""
        name = best_match(verdicts, self._known(question))
        return next((m for m in self.checks.solutions.mistakes if m.name == name), None)
