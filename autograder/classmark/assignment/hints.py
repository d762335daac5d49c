"""Naming a student's mistake by how it behaves."""

import dataclasses
import re
from collections.abc import Sequence
from functools import cache

from classmark.assignment.checks import Checks
from classmark.assignment.planting import Planter, planted_in
from classmark.assignment.solutions import Mistake
from classmark.kit.outcome import Outcome
from classmark.kit.replies import Verdict
from classmark.kit.suite import Check

_ERROR_TEXT = re.compile(r"(?m)^\w+Error: [^\d\n]*")  # up to its first number, such as a shape


def hint_under(question: str, mistake: Mistake) -> str:
    """A helper's hint speaks of the helper's result, so under a caller it names the step."""
    if mistake.question == question:
        return mistake.hint
    return f"Look at the step that does the job of {mistake.question}. {mistake.hint}"


class Hints:
    """Runs a known mistake on a check only when that is needed, and then only once."""

    def __init__(self, checks: Checks) -> None:
        self.checks = checks
        self._planter = Planter(checks)
        self.verdict = cache(self._run)

    def known(self, question: str) -> list[Mistake]:
        """The question's own mistakes, and then those of its helpers."""
        own = [
            mistake for mistake in self.checks.solutions.mistakes if mistake.question == question
        ]
        return own + planted_in(self.checks, question)

    def verdicts(self, mistake: Mistake, question: str) -> list[Verdict]:
        """How an answer to `question` that makes this mistake does under the course's seed."""
        return [self.verdict(mistake, check) for check in self.checks.by_question[question]]

    def match(self, question: str, verdicts: Sequence[Verdict]) -> Mistake | None:
        """The known mistake that fails as these verdicts do, in every check that it fails.

        The student's code may fail one more check, for a second reason. The mistake that explains
        most is chosen, and the question's own before a helper's. Where two explain the same
        failure equally well, either hint might mislead, so there is none.
        """
        pairs = zip(self.checks.by_question[question], verdicts, strict=True)
        failures = {c: verdict for c, verdict in pairs if verdict.outcome is not Outcome.PASSED}
        explained: dict[Mistake, set[Check]] = {}
        for mistake in self.known(question):
            if mistake.question != question and any(
                m.question == question and checks == failures.keys()
                for m, checks in explained.items()
            ):
                break  # no helper's mistake could explain more
            if checks := self._explained_by(mistake, question, failures):
                explained[mistake] = checks
        # A caller may have dozens of planted mistakes and few possible results, so one of them
        # would often fit all failures but one by chance. It counts only if that one is known too.
        if failures.keys() - set().union(*explained.values()):
            explained = {m: checks for m, checks in explained.items() if m.question == question}
        if not explained:
            return None
        ranks = {m: (len(checks), m.question == question) for m, checks in explained.items()}
        best, *rivals = (m for m, rank in ranks.items() if rank == max(ranks.values()))
        if any(explained[rival] & explained[best] for rival in rivals):
            return None
        return dataclasses.replace(best, hint=hint_under(question, best))

    def _run(self, mistake: Mistake, check: Check) -> Verdict:
        if mistake.question != check.question:
            return self._planter.run(mistake, check)
        student = self.checks.local(self.checks.solutions.with_mistake(mistake))
        return self.checks.run(check, student)

    def _explained_by(
        self, mistake: Mistake, question: str, failures: dict[Check, Verdict]
    ) -> set[Check]:
        """The failed checks come first, because the first of them rules most mistakes out."""
        explained, unexplained = set(), 0
        for check, verdict in failures.items():
            theirs = self.verdict(mistake, check)
            if theirs.outcome is Outcome.PASSED:
                unexplained += 1
                if unexplained > 1:
                    return set()
            elif fail_alike(verdict, theirs, planted=mistake.question != question):
                explained.add(check)
            else:
                return set()
        passed = (check for check in self.checks.by_question[question] if check not in failures)
        if not explained or any(
            self.verdict(mistake, check).outcome is not Outcome.PASSED for check in passed
        ):
            return set()
        return set() if only_raises(self.verdicts(mistake, question)) else explained


def fail_alike(one: Verdict, other: Verdict, planted: bool) -> bool:
    if (one.outcome, one.token) != (other.outcome, other.token):
        return False
    # A caller has many steps that could raise a ValueError, so its kind alone names none of them.
    if planted and one.outcome is Outcome.RAISED:
        return _ERROR_TEXT.findall(one.message) == _ERROR_TEXT.findall(other.message)
    return True


def only_raises(verdicts: Sequence[Verdict]) -> bool:
    """Code can raise the same error everywhere for a hundred reasons, so it gets no hint."""
    return all(verdict.outcome not in (Outcome.PASSED, Outcome.WRONG) for verdict in verdicts)
