"""Every correct solution gets full marks, whatever the course's seed."""

import ast
import math
import time
from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import lru_cache
from pathlib import Path
from textwrap import indent
from typing import Any, NamedTuple

from classmark.assignment.assignment import Assignment
from classmark.assignment.checks import Checks
from classmark.assignment.one_notebook.unfolding import OneNotebook
from classmark.assignment.origins import with_origins
from classmark.assignment.source import Source
from classmark.kit.outcome import Outcome
from classmark.kit.replies import CallRequest
from classmark.notebooks.effects import as_python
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
    missing = _missing_solutions(checks, others)
    finding = Finding("fair", problems=list(missing))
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
        finding.problems.append(f"{head}\n{indent(with_origins(found[0][2]).strip(), '  ')}")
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
    if missing and not failures:
        finding.summary = f"too few different solutions; so far {finding.summary}"
    return finding


def _missing_solutions(checks: Checks, others: list[Source]) -> list[str]:
    assignment = checks.assignment
    coded = [name for name in assignment.automatic if name not in assignment.variables]
    if assignment.notebook:
        return list(_missing_cells(checks, assignment.notebook, coded))
    problems = []
    seen = {_shape(checks.solutions.source.text): "reference.py"}
    for source in others:
        where = place(checks, source.path)
        modules = {m.partition(".")[0] for p in source.pieces for m in p.names.modules}
        twin = seen.setdefault(_shape(source.text), source.path.name)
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


def _missing_cells(checks: Checks, notebook: OneNotebook, coded: list[str]) -> Iterator[str]:
    for answer in (part for part in notebook.answers if part.marker.name in coded):
        shapes = {_shape(as_python(answer.text))}
        for path, other in notebook.others.items():
            if other.question == answer.question:
                if (shape := _shape(as_python(other.text))) in shapes:
                    yield f"{_label(checks, path)} repeats a solution above. Write it another way."
                shapes.add(shape)
        if len(shapes) < 3:
            yield (
                f"{answer.question} needs two `# correct` cells, each written differently: "
                "say, one with plain loops and one with another formula."
            )


def _label(checks: Checks, path: Path) -> str:
    if not (notebook := checks.assignment.notebook):
        return path.name
    if path not in notebook.others:
        return "the reference"
    origin = notebook.lesson.origin(notebook.others[path].number, 1)
    return (
        f"the answer in cell {origin.cell}" if origin.cell else f"the answer at line {origin.line}"
    )


def _shape(code: str) -> str:
    """The code without its comments, docstrings and layout."""
    tree = ast.parse(code)
    for node in ast.walk(tree):
        if isinstance(node, Definition | ast.Module) and ast.get_docstring(node) is not None:
            del node.body[0]
    return ast.dump(tree)


@lru_cache(maxsize=1)
def _namespaces(checks: Checks) -> dict[str, tuple[dict[str, Any], Collection[str]]]:
    """Each solution's names, and the questions that it answers."""
    solutions, notebook = checks.solutions, checks.assignment.notebook
    found: dict[str, tuple[dict[str, Any], Collection[str]]] = {
        _label(checks, solutions.source.path): (solutions.reference, solutions.reference)
    }
    for source in correct_sources(checks.assignment):
        own, label = vars(solutions.run(source)), _label(checks, source.path)
        if notebook:  # a cell answers one question, whose checks may also call on others
            found[label] = solutions.reference | own, [notebook.others[source.path].question]
        else:
            found[label] = own, own
    return found


def _round(checks: Checks, number: int) -> _Round:
    seed = f"verify {number}" if number else None
    failures, slowest = [], (0.0, "")
    for solution, (namespace, questions) in _namespaces(checks).items():
        student = _Timed(checks, namespace)
        for question, its_checks in checks.by_question.items():
            if question not in questions:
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

    def __call__(self, request: CallRequest) -> bytes:
        start = time.thread_time()
        reply = self._exchange(request)
        self.longest = max(self.longest, time.thread_time() - start)
        return reply
