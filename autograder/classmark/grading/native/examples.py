"""Small, fresh counterexamples for hidden checks: the same check, run with another seed."""

from collections.abc import Iterator, Sequence
from functools import cache

import numpy as np

from classmark.grading.native.verdict_cache import VerdictCache
from classmark.kit.compare import numbers
from classmark.kit.outcome import Outcome
from classmark.kit.replies import Exchange
from classmark.kit.show import ELIDED, show
from classmark.kit.suite import Check

TRIES = 3
MAX_LENGTH = 700


class Examples:
    def __init__(self, verdicts: VerdictCache) -> None:
        self.verdicts, self.checks = verdicts, verdicts.checks
        self._secrets = cache(self._hidden_values)

    def _hidden_values(self, check: Check) -> set[str]:
        """A check may write inputs or results out, and then no seed makes them fresh."""
        trial = self.checks.trial(True, self.checks.reference)
        check.run(trial)
        calls = [call for call in trial.student.calls if call.args is not None]
        arguments = [a for call in calls for a in (*(call.args or ()), *call.kwargs.values())]
        arrays = {show(a) for a in arguments if isinstance(a, np.ndarray) and a.size > 3}
        is_class = self.checks.assignment.questions[check.question].kind == "class"
        results = {text for want in trial.student.expected for text in _telling(want)}
        return arrays | results | {str(call) for call in calls if not is_class}

    def _seeds(self, check: Check) -> list[str]:
        assignment = self.checks.assignment
        if "rng" not in check.item.fixturenames or check.question in assignment.variables:
            return []
        return [f"{assignment.seed} example {n}" for n in range(TRIES)]

    def _is_fair(self, check: Check, seed: str) -> bool:
        return self.verdicts.run(check, self.checks.reference, seed).outcome is Outcome.PASSED

    def find(self, failed: Sequence[Check], student: Exchange) -> str:
        """`student` must be a process that has seen no hidden input."""
        for check in failed:
            for seed in self._seeds(check):
                verdict = self.verdicts.run(check, student, seed)
                if verdict.outcome is Outcome.PASSED:
                    continue
                text = verdict.message
                if verdict.outcome not in (Outcome.WRONG, Outcome.RAISED):
                    return ""
                if ELIDED in text or len(text) > MAX_LENGTH:
                    break
                is_fresh = not any(secret in text for secret in self._secrets(check))
                if is_fresh and self._is_fair(check, seed):
                    return text
        return ""


def _telling(want: object) -> Iterator[str]:
    """How a message gives an expected value away. Whole numbers recur by chance, and pass."""
    array = numbers(want) if isinstance(want, float | list | tuple | np.ndarray) else None
    if array is not None and (array[np.isfinite(array)] % 1).any():
        yield from (f"expected {show(form)}," for form in (want, array))
