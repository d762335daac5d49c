"""Runs one question's checks under one reading of the notebook."""

from collections.abc import Mapping
from dataclasses import dataclass

from classmark.execution.budget import Limit
from classmark.execution.forms import form_of
from classmark.grading.native.student import FOR_FEEDBACK, Reading, StudentCode
from classmark.grading.native.verdict_cache import VerdictCache
from classmark.kit.outcome import Outcome
from classmark.kit.subject import Exchange, Problem, Verdict, read_reply
from classmark.kit.suite import Check
from classmark.kit.wire import decode

PATIENCE = 30  # times `call_seconds`, for code that is slow but gets somewhere
PATIENCE_WITH_LOOPS = (
    5  # for code that has a `while` loop, and has never once come back from a call
)
CHECK_IS_BROKEN = "This check does not work, which is the staff's to fix and not your fault."
_GAVE_UP = "Not run, because earlier checks of this question ran out of time."


@dataclass(frozen=True)
class CheckedAnswer:
    question: str
    reading: Reading
    verdicts: list[Verdict]
    score: float
    returned: bool  # some call came back

    @property
    def outcomes(self) -> set[Outcome]:
        return {verdict.outcome for verdict in self.verdicts}

    @property
    def passed(self) -> bool:
        return self.outcomes <= {Outcome.PASSED, Outcome.FAULT}

    @property
    def tokens(self) -> list[str]:
        return [verdict.token for verdict in self.verdicts]


class Checker:
    def __init__(self, verdicts: VerdictCache) -> None:
        self.verdicts, self.checks = verdicts, verdicts.checks
        # A check that the reference cannot pass says nothing about a student.
        self.faults: Mapping[Check, Verdict] = {
            check: verdict
            for check in self.checks.points
            if (verdict := verdicts.run(check, self.checks.reference)).outcome is not Outcome.PASSED
        }

    def check(
        self, student: StudentCode, question: str, reading: Reading, patience: float = 1
    ) -> CheckedAnswer:
        checks, verdicts = self.checks.by_question[question], []
        seconds = student.limits.call_seconds
        limit = student.call_limit
        if reading.patient:
            limit = Limit(patience * seconds, 0.5, FOR_FEEDBACK, least=seconds)
        calls, hangs = _Calls(), 0
        self._catch_up(student, question, reading)
        for check in checks:
            if check in self.faults:
                verdict = Verdict(Outcome.FAULT, self.faults[check].message, CHECK_IS_BROKEN)
            elif (hangs and not calls.returned) if reading.patient else hangs >= 2:
                verdict = Verdict(Outcome.TIMED_OUT, _GAVE_UP, _GAVE_UP, "gave up")
            else:
                if self.checks.may_measure_time:  # starting a kernel must not be timed
                    student.kernel(question, reading)
                exchange = student.exchange(question, reading, limit.after(hangs * reading.patient))
                verdict = self.verdicts.run(check, calls.through(exchange))
            if verdict.outcome is Outcome.BANNED:
                verdicts = [self._banned(question, verdict)] * len(checks)
                break
            hangs += verdict.outcome is Outcome.TIMED_OUT
            verdicts.append(verdict)
        earned = (c for c, v in zip(checks, verdicts, strict=True) if v.outcome is Outcome.PASSED)
        score = round(sum(self.checks.points[check] for check in earned), 6)
        answer = CheckedAnswer(question, reading, verdicts, score, calls.returned)
        if not answer.passed and question not in student.forms:
            student.forms[question] = calls.form_of_results(question)
        return answer

    def _catch_up(self, student: StudentCode, question: str, reading: Reading) -> None:
        """In Jupyter, the checks further up have called the student's functions too."""
        plan, variables = student.plan, self.checks.assignment.variables
        if not reading.way.whole:
            return
        others = self.checks.by_question.keys() - variables
        sharing = [other for other in others if plan.dependencies.share_state(question, other)]
        for place, other in sorted((p, name) for name in sharing for p in plan.places(name)):
            if place < reading.place:
                exchange = student.exchange(question, reading._replace(place=place))
                for check in self.checks.by_question[other]:
                    if not check.hidden:
                        self.verdicts.run(check, exchange)

    def _banned(self, question: str, verdict: Verdict) -> Verdict:
        banned = self.checks.assignment.banned(question)
        library = next((e for e in banned if verdict.token == f"{Outcome.BANNED} {e}"), "a library")
        text = (
            f"{question} must be written from scratch, but it calls {library}, so it earns nothing."
        )
        return Verdict(Outcome.BANNED, text, text, library)


class _Calls:
    """Watches the requests and replies of one question."""

    def __init__(self) -> None:
        self.returned = False
        self._first: list[tuple[bytes, bytes]] = []

    def through(self, exchange: Exchange) -> Exchange:
        def watched(request: bytes) -> bytes:
            reply = exchange(request)
            if reply.startswith(b'["passed"', 4):
                self.returned = True
                if len(self._first) < 10:
                    self._first.append((request, reply))
            return reply

        return watched

    def form_of_results(self, function: str) -> object:
        for request, reply in self._first:
            if decode(request, repr)[1] == function:
                return None if isinstance(read := read_reply(reply), Problem) else form_of(read[0])
        return None
