"""Runs one question's checks under one reading of the notebook."""

import time
from dataclasses import dataclass

from classmark.execution.budget import Limit
from classmark.execution.forms import form_of
from classmark.grading.native.student import FOR_FEEDBACK, Reading, StudentCode
from classmark.grading.native.verdict_cache import VerdictCache
from classmark.kit.outcome import Outcome
from classmark.kit.replies import CallRequest, Exchange, Problem, Verdict, read_reply
from classmark.kit.responder import names_in_request
from classmark.kit.suite import Check

# Slow code gets thousands of times what a check takes on the reference, within these multiples of
# `call_seconds`. So large inputs get a minute, and a loop that never ends on a small one does not.
_TIMES_THE_REFERENCE = 3000
_LEAST_PATIENCE, MOST_PATIENCE = 5, 30
_MOST_HANGS = 2
CHECK_IS_BROKEN = "This check does not work, which is the staff's to fix and not your fault."
_NOT_RUN = "Not run, because earlier checks of this question ran out of time."
_GAVE_UP = Verdict(Outcome.TIMED_OUT, _NOT_RUN, _NOT_RUN, "gave up")


@dataclass(frozen=True)
class CheckedAnswer:
    question: str
    reading: Reading
    verdicts: list[Verdict]
    score: float
    returned: bool  # some call came back
    undecided: frozenset[Check]  # out of time, though they do not ask for speed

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
        self.faults: dict[Check, Verdict] = {}  # these say nothing about a student
        self._reference_seconds: dict[Check, float] = {}
        # The other names that a question's checks reach, such as the class that `train` is given.
        self.checked_with: dict[str, set[str]] = {name: set() for name in self.checks.by_question}
        for check in self.checks.points:
            calls, started = _Calls(), time.thread_time()
            verdict = verdicts.run(check, calls.through(self.checks.reference))
            self.checked_with[check.question] |= calls.names - {check.question}
            self._reference_seconds[check] = time.thread_time() - started
            if verdict.outcome is not Outcome.PASSED:
                self.faults[check] = verdict

    def check(
        self, student: StudentCode, question: str, reading: Reading, hurried: CheckedAnswer | None
    ) -> CheckedAnswer:
        """`hurried` is the same reading's answer before it was given more time, if it now is."""
        checks, calls = self.checks.by_question[question], _Calls()
        known = dict(zip(checks, hurried.verdicts, strict=True)) if hurried else {}
        verdicts: list[Verdict] = []
        undecided: set[Check] = set()
        self._catch_up(student, question, reading)
        for check in checks:
            patient = reading.patient and not undecided  # one long wait is enough
            if check in self.faults:
                verdict = Verdict(Outcome.FAULT, self.faults[check].message, CHECK_IS_BROKEN)
            elif hurried and not (
                check in hurried.undecided and (patient or known[check] is _GAVE_UP)
            ):
                verdict = known[check]
            elif len(undecided) >= _MOST_HANGS + reading.patient:
                verdict = _GAVE_UP
            else:
                if self.checks.may_measure_time:  # starting a kernel must not be timed
                    student.kernel(question, reading)
                exchange = student.exchange(question, reading, self._limit(student, check, patient))
                verdict = self.verdicts.run(check, calls.through(exchange))
            if verdict.outcome is Outcome.BANNED:
                verdicts, undecided = [self._banned(question, verdict)] * len(checks), set()
                break
            if verdict.outcome is Outcome.TIMED_OUT and (verdict is _GAVE_UP or not check.seconds):
                undecided.add(check)
            verdicts.append(verdict)
        earned = (c for c, v in zip(checks, verdicts, strict=True) if v.outcome is Outcome.PASSED)
        score = round(sum(self.checks.points[check] for check in earned), 6)
        returned = calls.returned or bool(hurried and hurried.returned)
        answer = CheckedAnswer(question, reading, verdicts, score, returned, frozenset(undecided))
        if not answer.passed and question not in student.forms:
            student.forms[question] = calls.form_of_results(question)
        return answer

    def _limit(self, student: StudentCode, check: Check, patient: bool) -> Limit:
        if check.seconds:
            return Limit(check.seconds)
        if not patient:
            return student.call_limit
        usual, fair = (
            student.limits.call_seconds,
            _TIMES_THE_REFERENCE * self._reference_seconds[check],
        )
        seconds = min(max(fair, _LEAST_PATIENCE * usual), MOST_PATIENCE * usual)
        return Limit(seconds, 0.5, FOR_FEEDBACK)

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
        self.names: set[str] = set()
        self._first: list[tuple[CallRequest, bytes]] = []

    def through(self, exchange: Exchange) -> Exchange:
        def watched(request: CallRequest) -> bytes:
            reply = exchange(request)
            self.names.update(names_in_request(request.message))
            if reply.startswith(b'["passed"', 4):
                self.returned = True
                if len(self._first) < 10:
                    self._first.append((request, reply))
            return reply

        return watched

    def form_of_results(self, function: str) -> object:
        for request, reply in self._first:
            if names_in_request(request.message)[:1] == [function]:
                return None if isinstance(read := read_reply(reply), Problem) else form_of(read[0])
        return None
