"""Says why an answer lost points, in words that its student may read."""

import hashlib

from classmark.assignment.hints import Hints
from classmark.assignment.origins import with_origins
from classmark.execution.budget import Limit
from classmark.grading.native.checking import CHECK_IS_BROKEN, MOST_PATIENCE, CheckedAnswer
from classmark.grading.native.examples import Examples
from classmark.grading.native.student import StudentCode
from classmark.grading.native.verdict_cache import VerdictCache
from classmark.kit.outcome import Outcome
from classmark.kit.replies import Exchange, Verdict
from classmark.kit.show import clip
from classmark.kit.suite import Check
from classmark.results import CheckResult, QuestionResult

_INCORRECT = {Outcome.WRONG, Outcome.RAISED}
_REPEATABLE = {*_INCORRECT, Outcome.NOT_STARTED}


class Feedback:
    def __init__(self, verdicts: VerdictCache, revealing: set[str]) -> None:
        """No values are shown for a question that was graded with a `revealing` stand-in."""
        self.revealing = revealing
        self.verdicts, self.checks = verdicts, verdicts.checks
        self.examples, self.hints = Examples(verdicts), Hints(verdicts.checks)

    def explain(
        self, student: StudentCode, answer: CheckedAnswer, stand_ins: tuple[str, ...]
    ) -> QuestionResult:
        """`student` must have been closed since it last saw a hidden input."""
        question, checks = answer.question, self.checks.by_question[answer.question]
        step = student.definition(question, answer.reading)
        verdicts, clean = answer.verdicts, None
        if undefined := _why_undefined(student, answer):
            verdicts = [undefined] * len(checks)
        elif answer.outcomes & _REPEATABLE and self.revealing.isdisjoint(answer.reading.stand_ins):
            seconds = student.limits.call_seconds * (MOST_PATIENCE if answer.reading.patient else 1)
            clean = student.exchange(question, answer.reading, Limit(seconds, share=0.2))
        pairs = list(zip(checks, verdicts, strict=True))
        results = tuple(self._check_result(check, verdict, clean) for check, verdict in pairs)
        failures = [v.outcome for v in verdicts if v.outcome is not Outcome.PASSED]
        mistake = self.hints.match(question, verdicts) if answer.outcomes & _INCORRECT else None
        failed = [c for c, verdict in pairs if c.hidden and verdict.outcome in _INCORRECT]
        is_started = question in student.plan.answered and answer.outcomes != {Outcome.NOT_STARTED}
        if is_started:  # so a part that is still unwritten is one more way to be wrong
            failures = [Outcome.WRONG if f is Outcome.NOT_STARTED else f for f in failures]
        behaviour = repr([question, [verdict.token for verdict in verdicts]]).encode()
        return QuestionResult(
            question,
            None if Outcome.FAULT in failures else answer.score,
            self.checks.assignment.questions[question].points,
            Outcome.FAULT if Outcome.FAULT in failures else next(iter(failures), Outcome.PASSED),
            results,
            mistake.name if mistake else "",
            mistake.hint if mistake else "",
            self.examples.find(failed, clean) if clean else "",
            stand_ins,
            hashlib.sha256(behaviour).hexdigest()[:12] if _INCORRECT & set(failures) else "",
            clip(step.statement.text, 20_000) if step else "",
            step.cell if step else None,
        )

    def _check_result(self, check: Check, verdict: Verdict, clean: Exchange | None) -> CheckResult:
        message = CHECK_IS_BROKEN if verdict.outcome is Outcome.FAULT else verdict.brief
        if clean and not check.hidden and verdict.outcome in _REPEATABLE:
            # What the code said the first time could hold hidden inputs that it had seen by then.
            again = self.verdicts.run(check, clean)
            message = again.message if again.outcome in _REPEATABLE else message
        elif not check.hidden and verdict.message.startswith(f"{check.question}("):
            call = verdict.message.partition("\n")[0]
            message = f"{call}\n{message}"
        staff = "" if verdict.message == message else clip(with_origins(verdict.message), 4000)
        points = round(self.checks.points[check], 6)
        return CheckResult(check.title, check.hidden, points, verdict.outcome, message, staff)


def _why_undefined(student: StudentCode, answer: CheckedAnswer) -> Verdict | None:
    question = answer.question
    if answer.outcomes != {Outcome.NOT_STARTED}:
        return None
    step = student.definition(question, answer.reading)
    if step is None:
        text = f"{question} has not been written yet."
        return Verdict(Outcome.NOT_STARTED, text, text)
    if (problem := student.problems.get(step)) is None:
        return None
    if not problem.line:
        code = clip(step.statement.first_line, 160)
        problem = problem._replace(cell=step.cell, line=step.statement.line, code=code)
    verdict = problem.verdict(f"{question} could not be defined.")
    return verdict._replace(brief=verdict.message)  # from before any hidden input was sent
