"""A student's notebook, ready to answer the checks' calls under any reading of it."""

from collections.abc import Mapping
from functools import cached_property
from typing import NamedTuple

from classmark.assignment.template import Template
from classmark.execution.budget import Limit, TimeBudget
from classmark.execution.callbacks import is_callback, with_callbacks
from classmark.execution.orders import AnswerCheck, OpenNotebook, Resume, StandIn
from classmark.execution.plan import AT_END, Place, Plan
from classmark.execution.remote import OUT_OF_BUDGET, Listener, RemoteKernel
from classmark.execution.repairs import Repairs
from classmark.execution.run import NotebookRun
from classmark.execution.stand_ins import ReferenceKernel
from classmark.execution.steps import Step
from classmark.kit.outcome import Outcome
from classmark.kit.replies import CallRequest, Exchange
from classmark.kit.responder import failure
from classmark.sandbox.client import Sandbox
from classmark.sandbox.process import OutOfTime

FOR_FEEDBACK = 0.05  # the part of the budget that slow work may not use


class Way(NamedTuple):
    """How a notebook is run. The usual way is the quickest, and is right for nearly all answers."""

    whole: bool = False  # nothing of the lesson is skipped, and slow steps get more time
    strict: bool = False  # an error ends its cell, as in Jupyter
    repaired: bool = False  # see `Repairs`


class Reading(NamedTuple):
    """The conditions under which a question's checks are run."""

    way: Way = Way()
    place: Place = AT_END
    stand_ins: tuple[str, ...] = ()
    patient: bool = False  # calls get far more time

    @property
    def remedies(self) -> frozenset[str]:
        """How its run differs from the usual one."""
        used = self.way._asdict() | {"stand-ins": self.stand_ins}
        return frozenset(name for name, is_used in used.items() if is_used)


class StudentCode:
    def __init__(
        self, template: Template, plan: Plan, files: dict[str, bytes], sandbox: Sandbox
    ) -> None:
        self.assignment, self.plan, self.files = template.assignment, plan, files
        self.sandbox, self.limits = sandbox, template.assignment.config.limits
        self.budget = TimeBudget(self.limits.budget)
        self.call_limit = Limit(self.limits.call_seconds, share=0.1)
        self.forms: dict[str, object] = {}  # of each failed function's results
        self.endless: set[str] = set()  # the questions that have run out of time
        self._runs: dict[tuple[Way, tuple[str, ...]], NotebookRun] = {}
        self._steps: dict[Way, list[Step]] = {}
        self._reference = ReferenceKernel(
            lambda: RemoteKernel(sandbox, plan.lesson.reference_modules, self.budget, False),
            template.reference.text,
            self.budget,
            Limit(5 * self.limits.call_seconds),
        )
        self.usual = self._current = self._run(Way(), ())
        try:
            self.usual.reach()
        except BaseException:
            self.close()
            raise
        # Copies from before any hidden input was sent, so that the student may be told of them.
        self.problems, self.blocked = dict(self.usual.problems), dict(self.usual.blocked)

    def close(self) -> None:
        """End the processes. Those that are started next have seen no hidden input."""
        self._current.close()
        self._reference.close()

    @cached_property
    def repairs(self) -> Repairs:
        return Repairs(self.plan, self.problems)

    def steps(self, way: Way) -> list[Step]:
        if way not in self._steps:
            left_out = set(self.repairs.left_out if way.repaired else ())
            postponed = self.repairs.in_working_order() if way.repaired else ()
            if way.strict:  # a syntax error costs its whole cell
                broken = {step.cell for step in self.plan.own if not step.statement.nodes}
                left_out |= {step for step in self.plan.written if step.cell in broken}
            self._steps[way] = self.plan.steps(
                whole=way.whole, left_out=left_out, postponed=postponed
            )
        return self._steps[way]

    def run_for(self, question: str, reading: Reading) -> NotebookRun:
        """If a value may have come from a wrong function, the stand-ins are there from the top."""
        has_values = self.assignment.variables.intersection(reading.stand_ins)
        dependencies = self.plan.dependencies
        are_plain = all(map(dependencies.is_plain_function, reading.stand_ins))
        from_the_top = has_values or not are_plain or dependencies.has_state(question)
        return self._run(reading.way, reading.stand_ins if from_the_top else ())

    def finished_in_whole(self, step: Step) -> bool:
        runs = (run for (way, stand_ins), run in self._runs.items() if way.whole and not stand_ins)
        return any(step in run.defined for run in runs)

    def _run(self, way: Way, stand_ins: tuple[str, ...]) -> NotebookRun:
        if (way, stand_ins) not in self._runs:
            steps, questions = self.steps(way), tuple(self.assignment.automatic)
            for variable in sorted(self.assignment.variables.intersection(stand_ins)):
                steps = sorted([*steps, *self.plan.corrections(variable)], key=lambda s: s.position)
            cells = {step.cell: self.plan.cells[step.cell] for step in steps if step.cell}
            banned = {entry for name in questions for entry in self.assignment.banned(name)}
            rules = questions, tuple(sorted(banned)), self._with_forms(stand_ins)
            endless = frozenset(self.endless - set(stand_ins))
            self._runs[way, stand_ins] = NotebookRun(
                self.sandbox,
                self.budget,
                self.plan.modules(steps),
                OpenNotebook(self.files, cells, *rules),
                steps,
                lambda step: self._limit(step, way, endless),
                self._reference.answering(stand_ins),
                errors_end_cells=way.strict,
            )
        return self._runs[way, stand_ins]

    def _with_forms(self, names: tuple[str, ...]) -> tuple[StandIn, ...]:
        return tuple(
            StandIn(name, self.forms.get(name))
            for name in names
            if name not in self.assignment.variables
        )

    def _limit(self, step: Step, way: Way, endless: frozenset[str]) -> Limit:
        calls, statements = self.limits.call_seconds, self.limits.statement_seconds
        dependencies = self.plan.dependencies
        needed = step.statement.is_definition or step.names.modules or dependencies.is_needed(step)
        if way.whole and not dependencies.calls(step, endless):
            return Limit((6 if needed else 3) * statements, 0.5, FOR_FEEDBACK, least=calls)
        if needed:
            return Limit(statements, 0.2, FOR_FEEDBACK, least=calls)
        return Limit(calls, 0.1, reserve=0.75)

    def kernel(self, question: str, reading: Reading) -> RemoteKernel:
        if (run := self.run_for(question, reading)) is not self._current:
            self._current.close()
            self._current = run
        return run.reach(reading.place.position)

    def exchange(self, question: str, reading: Reading, limit: Limit | None = None) -> Exchange:
        banned = self.assignment.banned(question) if question else ()
        stand_ins = self._with_forms(reading.stand_ins)
        listener = self._reference.answering(reading.stand_ins)
        kernel: RemoteKernel | None = None

        def send(request: CallRequest) -> bytes:
            nonlocal kernel
            if not self.budget.allows(limit or self.call_limit):
                return OUT_OF_BUDGET
            if not (kernel and kernel.alive):
                kernel = self.kernel(question, reading)
            seconds = self.budget.allows(limit or self.call_limit)
            call = AnswerCheck(request.message, seconds, banned, stand_ins)
            reply = kernel.order(call, seconds, listener) if seconds else OUT_OF_BUDGET
            if is_callback(reply):
                return self._called_back(kernel, request, reply, seconds, listener)
            return reply

        return send

    def _called_back(
        self,
        kernel: RemoteKernel,
        request: CallRequest,
        reply: bytes,
        seconds: float,
        listener: Listener,
    ) -> bytes:
        """The check's functions get as much time again as the call has."""
        end = self.budget.spent + 2 * seconds

        def resume(answer: bytes) -> bytes:
            if not kernel.alive:
                return failure(Outcome.CRASHED, message="It stopped the Python process.")
            return kernel.order(Resume(answer), seconds, listener)

        try:
            reply = with_callbacks(reply, request, resume, lambda: end - self.budget.spent)
        except OutOfTime as overrun:
            kernel.close()
            return failure(Outcome.TIMED_OUT, message=str(overrun))
        except BaseException:
            kernel.close()  # it would wait for ever
            raise
        if is_callback(reply):  # for something that an earlier check lent it
            kernel.close()
        return reply

    def definition(self, question: str, reading: Reading) -> Step | None:
        """The step that gave the answer its meaning, or else the last one that tried to."""
        defined: Mapping[Step, list[str]] = self.run_for(question, reading).defined
        above = [s for s in self.steps(reading.way) if s.cell and s not in self.plan.stubs]
        above = [step for step in above if step.position < reading.place.position]
        found = [step for step in above if question in defined.get(step, ())]
        found = found or [step for step in above if question in step.names.binds]
        return found[-1] if found else None
