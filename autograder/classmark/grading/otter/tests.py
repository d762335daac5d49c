"""A bundle's tests, and what a kernel reports about them.

The tests run beside the student's code, so every report is checked against the bundle.
"""

from collections.abc import Mapping
from typing import NamedTuple

from classmark.execution.budget import Limit, TimeBudget
from classmark.execution.orders import CaseStarts, KernelRequest, OpenForOtter, TestEnded
from classmark.execution.run import NotebookRun
from classmark.execution.steps import Step
from classmark.kit.replies import Problem
from classmark.kit.show import clip
from classmark.sandbox.client import Sandbox

_BUDGET = 20  # time limits for a whole run


class Case(NamedTuple):
    title: str
    hidden: bool
    points: float
    success_message: str


class Test(NamedTuple):
    path: str
    name: str
    possible: float
    cases: tuple[Case, ...]
    public_source: str  # the file without its hidden cases

    @property
    def public_numbers(self) -> list[int]:
        return [number for number, case in enumerate(self.cases) if not case.hidden]

    def without_hidden_cases(self) -> "Test":
        return self._replace(cases=tuple(self.cases[n] for n in self.public_numbers))


class Tested(NamedTuple):
    test: Test
    score: float
    verdicts: list[tuple[bool, str] | Problem]
    step: Step | None = None  # that ran it


class TestedRun:
    """A run of a notebook with some tests beside it."""

    def __init__(
        self,
        sandbox: Sandbox,
        modules: frozenset[str],
        opening: OpenForOtter,
        steps: list[Step],
        tests: Mapping[str, Test],
        seconds: float,
    ) -> None:
        self.tests = tests
        self.results: dict[str, Tested] = {}  # by name: as in otter, the last run counts
        self.rewritten: set[str] = set()
        limit, budget = Limit(seconds, least=2), TimeBudget(_BUDGET * seconds)
        self.run = NotebookRun(
            sandbox,
            budget,
            modules,
            opening,
            steps,
            lambda _: limit,
            self._hear,
            errors_end_cells=True,
        )

    def _hear(self, request: KernelRequest) -> None:
        if isinstance(request, CaseStarts):
            return
        if not isinstance(request, TestEnded):
            raise ValueError(request)
        if (test := self.tests.get(request.path)) is None:
            return  # a helper among the tests, or one in a folder that otter does not score
        least = sum(min(case.points, 0) for case in test.cases)
        is_possible = least <= request.score <= test.possible - least + 1e-9
        if len(request.verdicts) != len(test.cases) or not is_possible:
            raise ValueError(request)
        step = self.run.current
        assert step
        verdicts = [
            self.run.lost.get((step, CaseStarts(test.path, number))) or (passed, clip(told, 6_000))
            for number, (passed, told) in enumerate(request.verdicts)
        ]
        self.results[test.name] = Tested(test, request.score, verdicts, step)
        self.rewritten.update([test.path] if request.was_rewritten else [])
