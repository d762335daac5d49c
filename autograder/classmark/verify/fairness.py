"""Every correct solution gets full marks, whatever the course's seed."""

import ast
import math
import time
from collections import defaultdict
from functools import lru_cache
from textwrap import indent
from typing import Any, NamedTuple

from classmark.assignment.assignment import Assignment
from classmark.assignment.checks import Checks
from classmark.assignment.source import Source
from classmark.kit.outcome import Outcome
from classmark.notebooks.names import Definition
from classmark.reports.wording import counted
from classmark.verify.findings import Finding, name_of, place
from classmark.verify.workers import shared_map

_MOST_SHOWN = 5


class _Round(NamedTuple):
    """How all the solutions did under one seed."""

    failures: list[tuple[str, str, str]]  # check, solution, message
    slowest: tuple[float, str]  # the CPU seconds of one call, and whose it was


def correct_sources(assignment: Assignment) -> list[Source]:
    return [Source.read(path) for path in sorted(assignment.solutions.glob("correct*.py"))]


def verify_fairness(checks: Checks, seeds: int, jobs: int | None) -> Finding:
    assignment = checks.assignment
    others = correct_sources(assignment)
    finding = Finding("fair", problems=_missing_solutions(checks, others))
    for name, (_, tolerance) in checks.figures.items():
        if math.isnan(tolerance):
            fix = f"Run `classmark tolerances {assignment.name}`."
            finding.notes.append(f"figures.toml has no tolerance for {name}. {fix}")

    rounds = shared_map(_round, checks, range(seeds), jobs)
    failures = defaultdict(list)
    for number, result in enumerate(rounds):
        for check, solution, message in result.failures:
            failures[check].append((number, solution, message))
    for check, found in list(failures.items())[:_MOST_SHOWN]:
        who = ", ".join(dict.fromkeys(solution for _, solution, _ in found))
        numbers = {number for number, _, _ in found}
        own = ", the course's own included" if 0 in numbers else ""
        head = f"{check} fails {who} under {counted(len(numbers), 'seed')}{own}:"
        finding.problems.append(f"{head}\n{indent(found[0][2].strip(), '  ')}")
    if len(failures) > _MOST_SHOWN:
        finding.problems.append(f"... and {counted(len(failures) - _MOST_SHOWN, 'more check')}.")

    seconds, whose = max(result.slowest for result in rounds)
    limit = assignment.config.limits.call_seconds
    if seconds > limit / 2:
        (finding.problems if seconds > limit else finding.notes).append(
            f"{whose} takes {seconds:.2g} s for one call, and the limit is {limit:g} s. "
            "Use smaller inputs, or raise call_seconds."
        )
    result_in_words = f"fail {counted(len(failures), 'check')}" if failures else "get full marks"
    solutions = f"the reference and {counted(len(others), 'other solution')}"
    finding.summary = f"{solutions} {result_in_words} under {counted(seeds, 'seed')}"
    return finding


def _missing_solutions(checks: Checks, others: list[Source]) -> list[str]:
    assignment = checks.assignment
    coded = [name for name in assignment.automatic if name not in assignment.variables]
    problems = []
    seen = {_shape(checks.solutions.source): "reference.py"}
    for source in others:
        where = place(checks, source.path)
        modules = {m.partition(".")[0] for p in source.pieces for m in p.names.modules}
        twin = seen.setdefault(_shape(source), source.path.name)
        if lacking := [name for name in coded if not source.defining([name])]:
            problems.append(f"{where} does not define {', '.join(lacking)}.")
        elif "reference" in modules:
            problems.append(f"{where} imports the reference, which no student can.")
        elif coded and twin != source.path.name:
            problems.append(f"{where} is the same code as {twin}. Write it another way.")
    if coded and len(others) < 2:
        problems.append(
            f"{place(checks, assignment.solutions)} needs two files named correct*.py, each "
            "written differently: say, one with plain loops and one with another formula."
        )
    return problems


def _shape(source: Source) -> str:
    """The code without its comments, docstrings and layout."""
    tree = ast.parse(source.text)
    for node in ast.walk(tree):
        if isinstance(node, Definition | ast.Module) and ast.get_docstring(node) is not None:
            del node.body[0]
    return ast.dump(tree)


@lru_cache(maxsize=1)
def _namespaces(checks: Checks) -> dict[str, dict[str, Any]]:
    found = {"reference.py": checks.solutions.reference}
    for source in correct_sources(checks.assignment):
        found[source.path.name] = vars(checks.solutions.run(source))
    return found


def _round(checks: Checks, number: int) -> _Round:
    seed = f"verify {number}" if number else None
    failures, slowest = [], (0.0, "")
    for solution, namespace in _namespaces(checks).items():
        student = _Timed(checks, namespace)
        for question, its_checks in checks.by_question.items():
            if question not in namespace:
                continue
            for check in its_checks:
                if check.hidden or not number:  # no seed changes a public check
                    verdict = checks.run(check, student, seed)
                    if verdict.outcome is not Outcome.PASSED:
                        failures.append((name_of(checks, check), solution, verdict.message))
            if student.longest > slowest[0]:
                slowest = student.longest, f"{question} in {solution}"
    return _Round(failures, slowest)


class _Timed:
    def __init__(self, checks: Checks, namespace: dict[str, Any]) -> None:
        self._exchange = checks.local(namespace)
        self.longest = 0.0

    def __call__(self, request: bytes) -> bytes:
        start = time.thread_time()
        reply = self._exchange(request)
        self.longest = max(self.longest, time.thread_time() - start)
        return reply
