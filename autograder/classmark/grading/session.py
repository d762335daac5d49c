"""A notebook, loaded in a sandboxed process that is replaced whenever it fails."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from classmark.assignment.assignment import Assignment
from classmark.grading.plan import Plan, Step
from classmark.grading.standins import StandIns
from classmark.kit.outcome import Outcome
from classmark.kit.responder import failure
from classmark.kit.show import clip
from classmark.kit.subject import Problem, read_reply
from classmark.sandbox.client import Sandbox
from classmark.sandbox.process import Process

MAX_FATAL = 3  # statements that hang or crash before only those that answers need are run
QUESTION_BUDGET = 15  # all of a question's calls together, in time limits


@dataclass(frozen=True)
class Arrangement:
    """The conditions under which a question's checks are run."""

    question: str
    stand_ins: tuple[str, ...] = ()
    restored: tuple[str, ...] = ()


class Session:
    def __init__(
        self,
        assignment: Assignment,
        sandbox: Sandbox,
        stand_ins: StandIns,
        plan: Plan,
        files: Mapping[str, bytes],
    ) -> None:
        self.assignment, self.sandbox, self.stand_ins = assignment, sandbox, stand_ins
        self.plan, self.files = plan, files
        self.limits = assignment.config.limits
        self.troubles: dict[Step, Problem] = {}
        self.definitions: dict[str, Step] = {}
        self.put_back: list[str] = []
        self.overwritten: set[str] = set()
        self.skipped_scratch = False
        self._loaded_with: tuple[str, ...] = ()  # stand-ins, when a variable is worked out again
        self._fatal_with: dict[tuple[str, ...], set[Step]] = {}
        self._only_needed = False
        self._process: Process | None = None
        self._arrangement = Arrangement("")
        self._in_force: object = None
        self._spent = 0.0

    @property
    def _fatal(self) -> set[Step]:
        """The statements that hang or crash."""
        return self._fatal_with.setdefault(self._loaded_with, set())

    @property
    def _as_written(self) -> bool:
        """Whether this run of the notebook is the one that the notes describe."""
        return not (self._only_needed or self._loaded_with)

    def close(self) -> None:
        if self._process:
            self._process.close()

    def forget(self) -> None:
        """Go on in a process that has seen no hidden input, so that its words can be shown."""
        self.close()
        self._only_needed = True

    def load(self) -> Process:
        while not (self._process and self._process.alive):
            imports = self.plan.needed_imports if self._only_needed else self.plan.imports
            self._process = self.sandbox.start(imports)
            self._in_force = None
            self._load(self._process)
        return self._process

    def _load(self, process: Process) -> None:
        assignment = self.assignment
        callables = sorted(assignment.automatic.keys() - assignment.variables)
        banned = sorted(
            {entry for name in assignment.automatic for entry in assignment.banned(name)}
        )
        cells = {cell.number: cell.source for cell in self.plan.code}
        rules = callables, banned, self._may_use(banned)
        opened = read_reply(process.order("open", dict(self.files), cells, *rules))
        if isinstance(opened, Problem):
            raise RuntimeError(f"the sandbox did not start: {opened.summary()}")
        from_lesson: set[str] = set()
        for step in self.plan.steps:
            if step in self._fatal or self._is_left_out(step, process):
                continue
            if step.lessons:
                from_lesson |= step.names.binds
            keep = step.names.binds - from_lesson if step.statement.defines else set()
            self._run(process, step, step.names.binds if step.lessons else keep)
            if not process.alive:
                self._fatal.add(step)
                return
        match read_reply(process.order("finish")):
            case ([list(put_back), list(overwritten)], _):
                if self._as_written:
                    self.put_back = [name for name in callables if name in put_back]
                    self.overwritten = {n for n in overwritten if isinstance(n, str)}
            case _:  # some thread or timer of the notebook's ended it; its definitions may do alone
                process.close()
                rest = {s for s in self.plan.steps if not s.statement.defines} - self._fatal
                self._fatal.update(rest or self.plan.steps)

    def _may_use(self, banned: list[str]) -> bool:
        texts = [cell.source for cell in self.plan.code] + sorted(self.plan.imports)
        texts += [
            data.decode(errors="replace") for n, data in self.files.items() if n[-3:] == ".py"
        ]
        packages = {entry.partition(".")[0] for entry in banned} - {"numpy"}
        words = {*packages, *banned, "importlib", "__import__", "sys.modules"}
        return any(word in text for text in texts for word in words)

    def _is_left_out(self, step: Step, process: Process) -> bool:
        faults = len(self._fatal) / MAX_FATAL
        spent = process.spent / self.limits.statement_seconds
        if step.needed:
            return max(faults, spent) >= 3 and not step.statement.defines
        if max(faults, spent) >= 1:
            self.skipped_scratch = True
            return True
        return self._only_needed

    def _run(self, process: Process, step: Step, keep: set[str]) -> None:
        patient = step.needed or step.names.modules
        seconds = self.limits.statement_seconds if patient else self.limits.call_seconds
        try:
            code = step.statement.code(step.cell)
        except SyntaxError as error:
            line = error.lineno or step.statement.line
            text = step.statement.text.split("\n")[line - step.statement.line :][:1]
            reply: Any = syntax_trouble(error.msg, step.cell, line, "".join(text))
        else:
            if self._loaded_with:  # before each statement, since the last may have defined one anew
                process.order("arrange", seconds, (), self._loaded_with, ())
            relay = self.stand_ins.relay(self._loaded_with)
            order = "run", code, seconds, sorted(keep)
            reply = read_reply(process.order(*order, seconds=seconds, relay=relay))
        if not self._as_written:
            return
        if isinstance(reply, Problem):
            self.troubles[step] = reply
        elif step.cell:
            new = reply[0] if isinstance(reply[0], list) else []
            names = [n for n in self.assignment.automatic if n in new]
            self.definitions |= dict.fromkeys(names, step)
            self.definitions |= dict.fromkeys(step.names.binds & self.assignment.variables, step)

    def arrange(self, arrangement: Arrangement) -> None:
        self._arrangement, self._spent = arrangement, 0.0

    def exchange(self, request: bytes) -> bytes:
        seconds, arrangement = self.limits.call_seconds, self._arrangement
        if self._spent > QUESTION_BUDGET * seconds:
            message = f"Its calls took more than {QUESTION_BUDGET * seconds:g} s together."
            return failure(Outcome.TIMED_OUT, message=message)
        is_variable = arrangement.question in self.assignment.variables
        if (at_load := arrangement.stand_ins if is_variable else ()) != self._loaded_with:
            self.close()
            self._loaded_with = at_load
        process = self.load()
        banned = self.assignment.banned(arrangement.question) if arrangement.question else ()
        rules = (seconds, banned, arrangement.stand_ins, arrangement.restored)
        if rules != self._in_force:
            reply = process.order("arrange", *rules)
            if not process.alive:
                return reply
            self._in_force = rules
        before = process.spent
        reply = process.call(request, seconds, self.stand_ins.relay(arrangement.stand_ins))
        self._spent += process.spent - before
        return reply

    def printed(self) -> tuple[str, bool]:
        """The start of what the code printed, and whether there was more."""
        if self._process and self._process.alive:
            match read_reply(self._process.order("printed")):
                case ([str(text), bool(more)], _):
                    return clip(text, 20_000), more
        return "", False

    def why_undefined(self, question: str) -> Problem | None:
        """What stopped the last attempt to define an answer that has no working definition."""
        if question in self.definitions:
            return None
        attempts = [
            (step.cell, step.statement.line, _placed(trouble, step))
            for step, trouble in self.troubles.items()
            if question in step.names.binds and step.cell
        ]
        attempts += [
            (cell, b.line, syntax_trouble(b.message, cell, b.line, b.code))
            for cell, b in self.plan.broken
            if b.name == question
        ]
        return max(attempts, key=lambda attempt: attempt[:2])[2] if attempts else None


def syntax_trouble(message: str, cell: int, line: int, code: str) -> Problem:
    return Problem(
        Outcome.RAISED, "SyntaxError", clip(message, 200), cell, line, clip(code.strip(), 160)
    )


def _placed(trouble: Problem, step: Step) -> Problem:
    if trouble.line:
        return trouble
    first = clip(step.statement.text.partition("\n")[0], 160)
    return trouble._replace(cell=step.cell, line=step.statement.line, code=first)
