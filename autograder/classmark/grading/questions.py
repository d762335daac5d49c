"""Scores one notebook's questions, charging each bug once, and says why points were lost."""

import hashlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from classmark.assignment.checks import Checks
from classmark.assignment.hints import Hints
from classmark.grading.examples import Examples
from classmark.grading.memo import Memo
from classmark.grading.session import Arrangement, Session
from classmark.kit.outcome import Outcome
from classmark.kit.show import clip
from classmark.kit.subject import Verdict
from classmark.kit.suite import Check
from classmark.notebooks.names import reach
from classmark.results import CheckResult, Note, QuestionResult

_REPEATABLE = (Outcome.WRONG, Outcome.RAISED, Outcome.NOT_STARTED)
_FAULT = "This check does not work, which is the staff's to fix and not your fault."
_GAVE_UP = "Not run, because earlier checks of this question ran out of time."


@dataclass(frozen=True)
class Attempt:
    arrangement: Arrangement
    verdicts: list[Verdict]
    score: float
    ran: bool = True

    @property
    def passed(self) -> bool:
        return all(v.outcome in (Outcome.PASSED, Outcome.FAULT) for v in self.verdicts)

    @property
    def tokens(self) -> list[str]:
        return [verdict.token for verdict in self.verdicts]


class Scorer:
    def __init__(self, checks: Checks) -> None:
        self.checks, self.assignment = checks, checks.assignment
        self.memo = Memo(checks)
        self.examples = Examples(self.memo)
        self.hints = Hints(checks)
        # A check that the reference cannot pass says nothing about a student.
        self.faults: Mapping[Check, Verdict] = {
            check: verdict
            for check in checks.points
            if (verdict := self.memo.run(check, checks.reference)).outcome is not Outcome.PASSED
        }

    def score(self, session: Session) -> dict[str, Attempt]:
        best: dict[str, Attempt] = {}
        uses = {name: reach([name], session.plan.uses) - {name} for name in self.checks.by_question}
        hung: set[str] = set()
        failed: set[str] = set()
        for name in self.checks.by_question:
            if stuck := self._stand_ins(name, uses[name] & hung):  # do not wait for it again
                best[name] = self._attempt(session, Arrangement(name, stuck))
                if best[name].passed:
                    continue
            own = self._attempt(session, Arrangement(name))
            if name not in best or own.score > best[name].score:
                best[name] = own
            if restored := tuple(sorted(uses[name] & session.overwritten)):
                self._improve(session, best, Arrangement(name, (), restored))
            if not best[name].passed:
                failed.add(name)
            if any(verdict.outcome is Outcome.TIMED_OUT for verdict in own.verdicts):
                hung.add(name)
        # A function that passed only with a stand-in is still no use to those that call it.
        for name in self.checks.by_question:
            if stand_ins := self._stand_ins(name, uses[name] & failed):
                for restored in dict.fromkeys(
                    [(), tuple(sorted(uses[name] & session.overwritten))]
                ):
                    self._improve(session, best, Arrangement(name, stand_ins, restored))
        return best

    def _stand_ins(self, name: str, failed: set[str]) -> tuple[str, ...]:
        """Not one that the reference builds on this question: it would do the student's work."""
        questions, uses = self.assignment.questions, self.checks.solutions.source.uses
        return tuple(
            other
            for other in questions
            if other in failed and questions[other].kind == "function"
            if name not in reach([other], uses)
        )

    def _improve(
        self, session: Session, best: dict[str, Attempt], arrangement: Arrangement
    ) -> None:
        old = best[arrangement.question]
        if old.passed or old.arrangement == arrangement:
            return
        new = self._attempt(session, arrangement)
        # At equal scores, what is still wrong once the helpers are right makes the better hint.
        clearer = arrangement.stand_ins and new.tokens != old.tokens
        if new.score > old.score or (new.score == old.score and clearer):
            best[arrangement.question] = new

    def _attempt(self, session: Session, arrangement: Arrangement) -> Attempt:
        name = arrangement.question
        checks = self.checks.by_question[name]
        # A variable that could not be worked out may be, once its functions are right.
        may_exist = name in self.assignment.variables and arrangement.stand_ins
        if not (may_exist or name in session.definitions) and (
            verdict := self._undefined(session, name)
        ):
            return Attempt(arrangement, [verdict] * len(checks), 0, ran=False)
        session.arrange(arrangement)
        verdicts: list[Verdict] = []
        for check in checks:
            outcomes = [verdict.outcome for verdict in verdicts]
            if check in self.faults:
                verdict = Verdict(Outcome.FAULT, self.faults[check].message, _FAULT)
            elif outcomes.count(Outcome.TIMED_OUT) >= (3 if Outcome.PASSED in outcomes else 2):
                verdict = Verdict(Outcome.TIMED_OUT, _GAVE_UP, _GAVE_UP, "gave up")
            else:
                verdict = self.memo.run(check, session.exchange)
            if verdict.outcome is Outcome.BANNED:
                return Attempt(arrangement, [self._banned(name, verdict)] * len(checks), 0)
            verdicts.append(verdict)
        earned = (c for c, v in zip(checks, verdicts, strict=True) if v.outcome is Outcome.PASSED)
        return Attempt(arrangement, verdicts, round(sum(self.checks.points[c] for c in earned), 6))

    def _undefined(self, session: Session, name: str) -> Verdict | None:
        if trouble := session.why_undefined(name):
            verdict = trouble.verdict(f"{name} could not be defined.")
            return verdict._replace(brief=verdict.message)  # from before any hidden input was sent
        # A variable may be set in ways that cannot be seen without asking for it.
        if name in self.assignment.variables or any(
            name in step.names.binds for step in session.plan.steps if step.cell
        ):
            return None
        text = f"{name} has not been written yet."
        return Verdict(Outcome.NOT_STARTED, text, text)

    def _banned(self, name: str, verdict: Verdict) -> Verdict:
        banned = self.assignment.banned(name)
        library = next((e for e in banned if verdict.token == f"{Outcome.BANNED} {e}"), "a library")
        text = f"{name} must be written from scratch, but it calls {library}, so it earns nothing."
        return Verdict(Outcome.BANNED, text, text, library)

    def explain(self, session: Session, attempt: Attempt) -> tuple[QuestionResult, list[Note]]:
        """Call after `session.forget()`."""
        arrangement = attempt.arrangement
        name = arrangement.question
        pairs = list(zip(self.checks.by_question[name], attempt.verdicts, strict=True))
        session.arrange(arrangement)
        again = attempt.ran and any(v.outcome in _REPEATABLE for v in attempt.verdicts)
        results = tuple(self._result(c, v, session.exchange if again else None) for c, v in pairs)
        failures = [v.outcome for v in attempt.verdicts if v.outcome is not Outcome.PASSED]
        mistake = hint = example = behaviour = ""
        if again:
            if known := self.hints.match(name, attempt.verdicts):
                mistake, hint = known.name, known.hint
            failed = [c for c, v in pairs if c.hidden and v.outcome in _REPEATABLE[:2]]
            example = self.examples.find(failed, session.exchange)
        if {Outcome.WRONG, Outcome.RAISED} & set(failures):
            behaviour = hashlib.sha256(repr([name, attempt.tokens]).encode()).hexdigest()[:12]
        step = session.definitions.get(name)
        broken = [(cell, b.text) for cell, b in session.plan.broken if b.name == name][-1:]
        cell, code = (step.cell, step.statement.text) if step else next(iter(broken), (None, ""))
        result = QuestionResult(
            name,
            None if Outcome.FAULT in failures else attempt.score,
            self.assignment.questions[name].points,
            Outcome.FAULT if Outcome.FAULT in failures else next(iter(failures), Outcome.PASSED),
            results,
            mistake,
            hint,
            example,
            arrangement.stand_ins,
            behaviour,
            clip(code, 20_000),
            cell,
        )
        return result, [self._restored(session, name, other) for other in arrangement.restored]

    @staticmethod
    def _restored(session: Session, question: str, name: str) -> Note:
        text = f"This changes {name}, which {question} needs. It was put back for grading."
        for step in reversed(session.plan.steps):
            if name in step.names.binds and not step.lessons:
                return Note(text, step.cell, step.statement.line)
        return Note(f"{name} had been changed. It was put back for grading {question}.")

    def _result(
        self, check: Check, verdict: Verdict, clean: Callable[[bytes], bytes] | None
    ) -> CheckResult:
        message = _FAULT if verdict.outcome is Outcome.FAULT else verdict.brief
        if clean and not check.hidden and verdict.outcome in _REPEATABLE:
            # What the code said the first time could hold hidden inputs that it had seen by then.
            message = self.memo.run(check, clean).message or message
        elif not check.hidden and verdict.message.startswith(f"{check.question}("):
            call = verdict.message.partition("\n")[0]
            message = f"{call}\n{message}"
        staff = "" if verdict.message == message else clip(verdict.message, 4000)
        points = round(self.checks.points[check], 6)
        return CheckResult(check.title, check.hidden, points, verdict.outcome, message, staff)
