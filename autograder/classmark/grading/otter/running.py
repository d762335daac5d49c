"""Takes a notebook through the sandbox, starting again without any step that hangs or crashes.

The tests run beside the student's code, so every reply is checked against the bundle's own tests.
"""

from collections.abc import Collection, Mapping
from contextlib import closing
from typing import NamedTuple

from classmark.errors import Refused
from classmark.grading.otter.cells import Runnable
from classmark.kit.outcome import Outcome
from classmark.kit.show import clip
from classmark.kit.subject import GARBLED, Problem, read_reply
from classmark.sandbox.client import Sandbox
from classmark.sandbox.process import Process

MAX_RESTARTS = 200
MAX_EVENTS = 20_000  # in one cell


class Case(NamedTuple):
    title: str
    hidden: bool
    points: float


class Test(NamedTuple):
    path: str
    name: str
    possible: float
    cases: tuple[Case, ...]


class Step(NamedTuple):
    """A statement of a cell, or a test case that it runs. Statement 0 is the cell as a whole."""

    order: int
    statement: int = 0
    test: str = ""
    case: int = 0


class Tested(NamedTuple):
    test: Test
    score: float
    verdicts: list[tuple[bool, str] | Problem]


class Stop(NamedTuple):
    """What ended a cell, or was kept from it."""

    cell: int | None
    line: int | None
    trouble: Problem


class Run:
    def __init__(self, tests: Mapping[str, Test], cells: list[Runnable], seconds: float) -> None:
        self.tests, self.cells, self.seconds = tests, cells, seconds
        self.shifts = {cell.number: cell.shift for cell in cells}
        self.fatal: dict[Step, Stop] = {}
        self.results: dict[str, Tested] = {}  # by name: as in otter, the last run counts
        self.errors: list[Stop] = []
        self.blocked: dict[str, tuple[int | None, int | None]] = {}
        self.rewritten: set[str] = set()
        self.output = ""
        self._passed: set[Step] = set()

    def perform(self, sandbox: Sandbox, files: dict[str, bytes], imports: Collection[str]) -> None:
        for _ in range(MAX_RESTARTS):
            self.results, self.errors = {}, []
            with closing(sandbox.start(imports)) as process:
                opened = read_reply(process.order("open", files, bool(sandbox.protections)))
                if isinstance(opened, Problem):
                    raise RuntimeError(f"the sandbox did not start: {opened.summary()}")
                if self._run_all(process):
                    match read_reply(process.order("printed")):
                        case ([str(text), _], _):
                            self.output = clip(text, 20_000)
                    return
        raise Refused(f"the notebook hung or crashed more than {MAX_RESTARTS} times")

    def _run_all(self, process: Process) -> bool:
        orders: list[tuple[int, tuple[object, ...]]]
        orders = [(cell.number, ("cell", cell.number, cell.source)) for cell in self.cells]
        orders += [(0, ("finish", path)) for path in self.tests]
        return all(
            Step(index) in self.fatal or self._follow(process, index, cell, order)
            for index, (cell, order) in enumerate(orders)
        )

    def _limit(self, step: Step) -> float:
        """One endless loop is often met many times, so patience runs out."""
        if step in self._passed:
            return self.seconds
        hangs = sum(stop.trouble.outcome is Outcome.TIMED_OUT for stop in self.fatal.values())
        share = 1 if hangs == 0 else 0.1 if hangs < 4 else 0.01
        return max(self.seconds * share, min(self.seconds, 2))

    def _follow(self, process: Process, index: int, cell: int, order: tuple[object, ...]) -> bool:
        """See one order through. False if the process was lost on the way."""
        step, spent = Step(index), process.spent
        line: int | None = None
        trouble = Problem(Outcome.TIMED_OUT, message="The cell went on and on.")
        for _ in range(MAX_EVENTS):
            seconds = self._limit(step)
            reply = read_reply(process.order(str(order[0]), *order[1:], seconds, seconds=seconds))
            if isinstance(reply, Problem):
                if step.test and reply.outcome is Outcome.RAISED:  # it may quote a hidden input
                    reply = reply._replace(message="")
                if process.alive and reply.outcome in (Outcome.RAISED, Outcome.NOT_STARTED):
                    self.errors.append(self._stop(reply, cell, line))
                    return True
                trouble = reply
                break
            self._passed.add(step)
            step, go = Step(index, step.statement), True
            match reply[0]:
                case ["done"]:
                    return True
                case ["statement", int(start)] if 0 < start < 10**6:
                    step, line = Step(index, step.statement + 1), start
                    go = step not in self.fatal
                case ["case", str(path), int(number)] if path in self.tests:
                    step = step._replace(test=path, case=number)
                    go = step not in self.fatal
                case ["blocked", str(what)]:
                    self.blocked.setdefault(clip(what, 200), self._place(cell, line))
                case ["tested", str(path), float(score), list(verdicts), bool(intact)]:
                    if not self._record(step, path, score, verdicts, intact):
                        trouble = GARBLED
                        break
                case _:
                    trouble, line = GARBLED, None
                    break
            if process.spent - spent > 20 * self.seconds:
                break
            order = ("resume", go)
        else:
            step = Step(index, step.statement)
        # A step that was left out cannot be the cause, so then the whole cell goes.
        self.fatal[Step(index) if step in self.fatal else step] = self._stop(trouble, cell, line)
        return False

    def _record(
        self, step: Step, path: str, score: float, verdicts: list[object], intact: bool
    ) -> bool:
        if (test := self.tests.get(path)) is None:
            return True  # a helper among the tests, or one in a folder that otter does not score
        checked: list[tuple[bool, str] | Problem] = []
        for number, verdict in enumerate(verdicts):
            match verdict, self.fatal.get(step._replace(test=path, case=number)):
                case _, Stop(_, _, trouble):
                    checked.append(trouble)
                case [bool(passed), str(message)], _:
                    checked.append((passed, clip(message, 6_000)))
        least = sum(min(case.points, 0) for case in test.cases)
        if len(checked) != len(test.cases) or not least <= score <= test.possible - least + 1e-9:
            return False
        self.results[test.name] = Tested(test, score, checked)
        self.rewritten.update(() if intact else [path])
        return True

    def _place(self, cell: int | None, line: int | None) -> tuple[int | None, int | None]:
        if not cell:
            return None, None
        return cell, line and max(line + self.shifts.get(cell, 0), 1)

    def _stop(self, trouble: Problem, cell: int, line: int | None) -> Stop:
        within, at = self._place(trouble.cell, trouble.line)
        return Stop(*self._place(cell, line), trouble._replace(cell=within, line=at))
