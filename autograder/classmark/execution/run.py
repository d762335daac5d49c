"""Takes steps through a kernel, starting again without any step that hangs or crashes."""

from collections import Counter
from collections.abc import Callable, Sequence
from math import inf

from classmark.execution.budget import Limit, TimeBudget
from classmark.execution.orders import (
    Blocked,
    CaseStarts,
    KernelRequest,
    OpenForOtter,
    OpenNotebook,
)
from classmark.execution.remote import NO_TIME_LEFT, OUT_OF_BUDGET, Listener, RemoteKernel
from classmark.execution.steps import Step
from classmark.kit.outcome import Outcome
from classmark.kit.replies import Problem, read_reply
from classmark.kit.show import clip
from classmark.sandbox.client import Sandbox
from classmark.sandbox.process import OutOfTime

END = inf  # a position below the last step
_QUICK = 0.05  # seconds. A step that once took less is run again however little time is left.
_MAX_BLOCKED = 50


class NotebookRun:
    """One way of running a notebook. It can be brought to any position, and back."""

    def __init__(
        self,
        sandbox: Sandbox,
        budget: TimeBudget,
        modules: frozenset[str],
        opening: OpenNotebook | OpenForOtter,
        steps: Sequence[Step],
        limit_of: Callable[[Step], Limit],
        listener: Listener,
        *,
        errors_end_cells: bool,
    ) -> None:
        self.sandbox, self.budget, self.modules = sandbox, budget, modules
        self.opening, self.steps, self.limit_of = opening, steps, limit_of
        self.listener, self.errors_end_cells = listener, errors_end_cells
        self.kernel: RemoteKernel | None = None
        self.current: Step | None = None
        # What hung or crashed: whole steps, and single test cases of otter's within a step.
        self.lost: dict[tuple[Step, CaseStarts | None], Problem] = {}
        self.problems: dict[Step, Problem] = {}  # the latest outcome of each step that failed
        self.defined: dict[Step, list[str]] = {}  # the questions that each step gave a new meaning
        self.blocked: dict[str, Step] = {}
        self._next = 0
        self._ended_cell: int | None = None
        self._case: CaseStarts | None = None
        self._took: dict[tuple[Step, CaseStarts | None], float] = {}
        self._hangs: Counter[Limit] = Counter()

    def close(self) -> None:
        if self.kernel:
            self.kernel.close()

    def is_past(self, position: float) -> bool:
        return bool(self.kernel and self.kernel.alive and self._next) and (
            self.steps[self._next - 1].position >= position
        )

    def reach(self, position: float = END) -> RemoteKernel:
        """A kernel that has run the steps above `position`, and no others."""
        if self.is_past(position):
            self.close()
        while True:
            if not (self.kernel and self.kernel.alive):
                self.kernel = RemoteKernel(self.sandbox, self.modules, self.budget)
                self.kernel.must(self.opening)
                self._next, self._ended_cell = 0, None
            if self._next == len(self.steps) or self.steps[self._next].position >= position:
                return self.kernel
            step = self.current = self.steps[self._next]
            self._next += 1
            if step.cell == self._ended_cell:
                continue
            self._ended_cell = None
            if problem := self.lost.get((step, None)) or self._run(step, self.kernel):
                self.problems[step] = problem
                if self.errors_end_cells and step.cell:
                    self._ended_cell = step.cell
            else:
                self.problems.pop(step, None)

    def _seconds(self, step: Step) -> float:
        limit, took = self.limit_of(step), self._took.get((step, self._case))
        if took is None:
            return self.budget.allows(limit.after(self._hangs[limit]))
        return max(self.budget.allows(limit), 10 * _QUICK if took < _QUICK else 0)

    def _run(self, step: Step, kernel: RemoteKernel) -> Problem | None:
        self._case, before = None, kernel.process.spent
        if seconds := self._seconds(step):
            sent = kernel.order(step.order._replace(seconds=seconds), seconds, self._hear)
        else:
            sent = OUT_OF_BUDGET
        reply = read_reply(sent)
        if not isinstance(reply, Problem):
            self._took[step, None] = kernel.process.spent - before
            self.defined[step] = reply[0] if isinstance(reply[0], list) else []
            return None
        if not kernel.alive:
            # A case that was left out cannot be the cause, so then the whole step goes.
            self.lost[step, None if (step, self._case) in self.lost else self._case] = reply
            self._hangs[self.limit_of(step)] += reply.outcome is Outcome.TIMED_OUT
        return reply

    def _hear(self, request: KernelRequest) -> object:
        step, kernel = self.current, self.kernel
        assert step and kernel
        if isinstance(request, Blocked):
            if len(self.blocked) < _MAX_BLOCKED:
                self.blocked.setdefault(clip(request.what, 200), step)
            return None
        answer = self.listener(request)
        if isinstance(self.opening, OpenNotebook):
            return answer
        # otter's tests run within a step, and each of their cases has a time limit of its own.
        if self._case and (step, self._case) not in self.lost:
            self._took[step, self._case] = inf
        self._case = request if isinstance(request, CaseStarts) else None
        if not (seconds := self._seconds(step)):
            raise OutOfTime(NO_TIME_LEFT)
        kernel.process.allow(seconds)
        return 0 if (step, self._case) in self.lost else seconds
