"""The checks catch automatic mutants of the reference."""

import __future__

import math
from collections.abc import Iterator
from functools import lru_cache
from textwrap import indent

from classmark.assignment.checks import Checks
from classmark.kit.outcome import Outcome
from classmark.kit.replies import Verdict
from classmark.verify.equivalent import equivalents_path, key_of, mutant_entry, read_equivalents
from classmark.verify.findings import Finding, is_caught, place
from classmark.verify.mutants import Mutant, mutants_of
from classmark.verify.work_limit import STEPS_PER_SECOND, TooMuchWork, WorkLimit
from classmark.verify.workers import shared_map

LEAST_PERCENT = 95
_HEADROOM = 10  # a mutant may always use this many times what the reference does


class MutantJudge:
    """Runs a question's checks on one mutant, with the rest of the reference unchanged."""

    def __init__(self, checks: Checks) -> None:
        self._checks = checks
        self._source = source = checks.solutions.source
        lazy = any("__future__.annotations" in piece.names.modules for piece in source.pieces)
        self._flags = __future__.annotations.compiler_flag if lazy else 0
        self._limit = limit = WorkLimit()
        self._reference = {"__name__": "reference", "__file__": str(source.path)}
        with checks.solutions.importable():
            limit.run(source.text, self._reference)
        # Every mutant would seem to be caught by a check that fails the reference too.
        student = limit.applied_to(checks.local(self._reference))
        self.sound = all(checks.run(c, student).outcome is Outcome.PASSED for c in checks.points)
        limits = checks.assignment.config.limits
        limit.max_steps = max(limits.call_seconds * STEPS_PER_SECOND, _HEADROOM * limit.most_steps)
        limit.max_bytes = max(limits.memory_mb << 20, _HEADROOM * limit.most_bytes)

    def verdicts(self, mutant: Mutant, question: str) -> Iterator[Verdict]:
        """One for each check, as they are asked for. The mutant may be in a helper's answer."""
        checks, changed = self._checks, self._source.pieces[mutant.piece]
        pieces = self._source.answer(question, checks.assignment.automatic)
        if changed not in pieces:
            names = changed.names.binds | changed.names.changes
            needed = self._source.defining(names) + self._source.between(question, names)
            pieces = [piece for piece in self._source.pieces if piece in needed]
        code = "\n".join(mutant.code if piece is changed else piece.text for piece in pieces)
        namespace = dict(self._reference)
        try:
            with checks.solutions.importable():
                self._limit.run(code, namespace, self._flags)
        except (Exception, TooMuchWork):  # as in a notebook, the answer is then not defined
            del namespace[question]
        student = self._limit.applied_to(checks.local(namespace))
        return (checks.run(check, student) for check in checks.by_question[question])


@lru_cache(maxsize=1)
def judge_for(checks: Checks) -> MutantJudge:
    return MutantJudge(checks)


def _survives(checks: Checks, mutant: Mutant) -> bool:
    judge = judge_for(checks)
    return not any(is_caught(checks, q, judge.verdicts(mutant, q)) for q in mutant.questions)


def verify_sharpness(checks: Checks, jobs: int | None) -> Finding:
    assignment, source = checks.assignment, checks.solutions.source
    entries, file = read_equivalents(assignment).mutants, equivalents_path(assignment)
    if not judge_for(checks).sound:
        return Finding("mutants", "not tried", ["The reference must pass its own checks first."])
    mutants = mutants_of(assignment, source)
    alive = shared_map(_survives, checks, mutants, jobs)
    survivors = [mutant for mutant, survives in zip(mutants, alive, strict=True) if survives]
    unexplained = [mutant for mutant in survivors if key_of(mutant) not in entries]
    caught, equivalent = len(mutants) - len(survivors), len(survivors) - len(unexplained)
    counted = len(mutants) - equivalent

    finding = Finding("mutants", f"{caught} of {counted} caught ({_percent(caught, counted)})")
    if equivalent:
        raw = _percent(caught, len(mutants))
        finding.summary += f"; {raw} of all {len(mutants)}, with {equivalent} shown equivalent"
    if 100 * caught < LEAST_PERCENT * counted:
        finding.problems.append(f"At least {LEAST_PERCENT}% must be caught.")
    existing, surviving = set(map(key_of, mutants)), set(map(key_of, survivors))
    for key, line in entries.items():
        if key not in surviving:
            why = "the checks catch it" if key in existing else "the reference has no such mutant"
            finding.problems.append(f"{place(checks, file, line)} is stale: {why}. Take it out.")
    for mutant in unexplained:
        head = f"{place(checks, source.path, mutant.line)} survives"
        finding.notes.append(f"{head}\n{indent(mutant_entry([mutant]), '  ')}")
    if unexplained:
        finding.notes.append(
            "Add a check that catches each. If no input could, paste its entry into\n"
            f"{place(checks, file)} and give the reason."
        )
    return finding


def _percent(part: int, whole: int) -> str:
    """Rounded down, so that a near miss never reads as enough."""
    return f"{math.floor(1000 * part / whole) / 10 if whole else 100:g}%"
