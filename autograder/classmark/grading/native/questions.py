"""Finds the score that each answer deserves: its best, over the fair readings of the notebook.

Every answer is first graded at the end of the usual run. One that loses points is graded again
under each reading that could give another result, the cheap ones first.
"""

import contextlib
from collections.abc import Callable, Hashable, Iterator
from itertools import product

from classmark.execution.plan import AT_END, Place
from classmark.execution.run import END
from classmark.execution.steps import Step
from classmark.grading.native.checking import (
    CheckedAnswer,
    Checker,
)
from classmark.grading.native.stand_in_rule import StandInRule
from classmark.grading.native.student import Reading, StudentCode, Way
from classmark.kit.conversation import Conversation, Subject
from classmark.kit.outcome import Outcome
from classmark.kit.replies import Failure

# What a skipped step can cause without setting any name: a missing file, or a missing path.
_ABSENT_THINGS = ("FileNotFoundError", "ModuleNotFoundError", "ImportError")
# Of two readings with equal scores, the one that gets further says more about the answer.
_PROGRESS = (Outcome.NOT_STARTED, Outcome.BANNED, Outcome.CRASHED, Outcome.TIMED_OUT)


class BestReadings:
    def __init__(self, checker: Checker, rule: StandInRule, student: StudentCode) -> None:
        self.checker, self.rule, self.student = checker, rule, student
        self.plan, self.dependencies = student.plan, student.plan.dependencies
        self.assignment = student.assignment
        self.questions = list(checker.checks.by_question)
        self.tried: dict[str, dict[Hashable, CheckedAnswer]] = {q: {} for q in self.questions}
        self.best: dict[str, CheckedAnswer] = {}
        self.choices_made: dict[str, list[str]] = {}  # the one that counts comes first
        self.printed = ("", False)
        # Each way in which a question has failed, with the remedies under which it first did.
        self._fates: dict[str, dict[Hashable, frozenset[str]]] = {q: {} for q in self.questions}
        self._waited_for: set[Hashable] = set()

    def find(self) -> None:
        for question in self.assignment.choices:
            self._choose(question)
        for question in self.questions:
            if question not in self.assignment.choices:
                self._at_the_end(question)
        if kernel := self.student.usual.kernel:
            self.printed = kernel.printed()
        for question in self.questions:
            self._for_comparison(question)
        for whole in (False, True):
            ways = [Way(whole), Way(whole, strict=True), Way(whole, repaired=True)]
            for choose, way in product([None, self.stand_ins_for, self._fewest_stand_ins], ways):
                self._read_again(way, choose)
            for question in self.questions:
                self._patiently(question)

    def _at_the_end(self, question: str) -> None:
        """A failed helper nearly always fails its callers, so they get its stand-in at once."""
        helped = Reading(stand_ins=self.stand_ins_for(question))
        needs_no_replay = self.student.run_for(question, helped) is self.student.usual
        if needs_no_replay or self.student.endless.intersection(helped.stand_ins):
            self._try(question, helped)
        if not self._is_settled(question):
            self._try(question, Reading())

    def _choose(self, question: str) -> None:
        """A choice gets one guess: the last that was checked, or else the one at the end."""
        readings: dict[Hashable, Reading] = {}
        usual = Way(whole=self.dependencies.has_state(question))
        strict = (
            [usual._replace(strict=True)] if self._could_help(Way(strict=True), question) else []
        )
        for way, place in product(
            [*strict, usual], [*reversed(self.plan.places(question)), AT_END]
        ):
            reading = Reading(way, place)
            readings[self._signature(question, reading)] = reading
        made = {r: choice for r in readings.values() if (choice := self._choice(question, r))}
        self._try(question, next(iter(made), Reading()))
        if made:
            self.choices_made[question] = list(dict.fromkeys(made.values()))

    def _choice(self, question: str, reading: Reading) -> str | None:
        exchange, choices = self.student.exchange(question, reading), self.assignment.choices
        with contextlib.suppress(Failure):
            value = getattr(Subject(Conversation(exchange, [question], choices)), question)
            return value if isinstance(value, str) and value in choices[question] else None
        return None

    def _for_comparison(self, question: str) -> None:
        """If an answer was mended below its check, the student is told which version counted."""
        if question in self.choices_made or not self.best[question].passed:
            return
        places = self.plan.places(question)
        if places and any(self.dependencies.touches(s, question) for s in self._below(places[-1])):
            self._try(question, self.best[question].reading._replace(place=places[-1]))

    def _below(self, place: Place) -> Iterator[Step]:
        return (step for step in self.plan.usual if step.position >= place.position)

    def _read_again(self, way: Way, choose: Callable[[str], tuple[str, ...]] | None) -> None:
        """The questions take turns from the top down, so that they can share one run."""
        readings = {}
        for question in self.questions:
            if not self._is_settled(question) and (places := self.plan.places(question)):
                stand_ins = choose(question) if choose else ()
                reading = Reading(way, stand_ins=stand_ins)
                is_due = (stand_ins or not choose) and self._is_worth_combining(question, reading)
                if is_due and self._could_help(way, question):
                    readings[question] = places, reading
        # Where the kernel already stands, there is nothing to replay.
        for question, (_, reading) in readings.items() if way == Way() else ():
            self._try(question, reading)
        for question, (places, reading) in readings.items():
            self._at_places(question, reading, places)
            self._at_places(question, reading, places[::-1])
        for question, (_, reading) in readings.items():
            # Slow cells below an answer that rests on nothing but definitions are not waited for.
            could_differ = self.dependencies.has_state(question) or not way.whole
            if could_differ and not self._is_settled(question):
                self._try(question, reading)

    def _at_places(self, question: str, reading: Reading, places: list[Place]) -> None:
        for place in places:
            if self._is_settled(question):
                return
            answer = self._try(question, reading._replace(place=place))
            if question in self.assignment.variables and self._looks_right(answer):
                return  # every further place would be one more guess at a hidden value

    def _looks_right(self, answer: CheckedAnswer) -> bool:
        """Whether the student's own `grader.check` would have been content."""
        pairs = zip(self.checker.checks.by_question[answer.question], answer.verdicts, strict=True)
        public = {verdict.outcome for check, verdict in pairs if not check.hidden}
        return answer.returned and public <= {Outcome.PASSED}

    def _is_worth_combining(self, question: str, reading: Reading) -> bool:
        """Of several things that stand in an answer's way, removing the first changes its fate."""
        remedies, telling = reading.remedies, self._fates[question].values()
        # A lesson's call that changes an object takes both: to be run, and a helper that works.
        in_place = self.rule.in_place.get(question, set()).intersection(reading.stand_ins)
        if in_place and reading.way == Way(whole=True):
            return True
        return len(remedies) < 2 or any(remedies - {one} in telling for one in remedies)

    def _could_help(self, way: Way, question: str) -> bool:
        dependencies, problems = self.dependencies, self.student.problems
        if way.strict:
            ends = {step.cell: step.position for step in reversed(problems) if step.cell}
            ends |= {step.cell: -1 for step in problems if not step.statement.nodes}
            rest = (step for step in self.plan.own if step.position > ends.get(step.cell, END))
            if not any(dependencies.may_affect(step, question) for step in rest):
                return False
        if way.repaired and not self.student.repairs.may_help(question):
            return False
        if not way.whole or dependencies.has_state(question):
            return True
        kinds = [p.kind for step, p in problems.items() if dependencies.touches(step, question)]
        kinds += [token.rpartition(" ")[2] for token in self.best[question].tokens]
        slow = {step for step, problem in problems.items() if problem.outcome is Outcome.TIMED_OUT}
        cut_short = slow.intersection(self.plan.own)
        was_cut_short = any(s.position < self.plan.places(question)[-1].position for s in cut_short)
        return was_cut_short or any(kind in _ABSENT_THINGS for kind in kinds)

    def _patiently(self, question: str) -> None:
        """Slow is not wrong: what ran out of time gets far more, if that could raise the score."""
        answers = sorted(self.tried[question].values(), key=lambda answer: -answer.score)
        endless_helpers = self.student.endless & self.dependencies.of(question) - {question}
        if any(answer.reading.stand_ins for answer in answers):
            answers = [a for a in answers if endless_helpers <= set(a.reading.stand_ins)]
        for answer in answers:
            at_stake = sum(self.checker.checks.points[check] for check in answer.undecided)
            could_be_best = answer.score + at_stake > self.best[question].score + 1e-6
            # Readings with the same definitions would only wait for the same loop again.
            steps = self._steps_above(answer.reading)
            code = tuple(step for step in steps if self.dependencies.touches(step, question))
            hangs = question, code, answer.reading.stand_ins, answer.undecided
            if could_be_best and not answer.reading.patient and hangs not in self._waited_for:
                self._waited_for.add(hangs)
                self._try(question, answer.reading._replace(patient=True), answer)
        if not self.best[question].undecided:
            self.student.endless.discard(question)

    def failed_helpers(self, question: str) -> list[str]:
        """A function that passed only under some readings is no use to its callers under others."""
        used = self.dependencies.of(question)
        if self.dependencies.has_state(question):
            # A value may come by way of a file, or under another name.
            used = used | self.dependencies.used_by(self.plan.own) | self.rule.builds_on[question]
        return [
            other
            for other in self.questions
            if other != question
            if other in used and not all(answer.passed for answer in self.tried[other].values())
        ]

    def stand_ins_for(self, question: str) -> tuple[str, ...]:
        return tuple(
            helper
            for helper in self.failed_helpers(question)
            if self.rule.allows(helper, question, helper in self.plan.answered)
            if not self.plan.redefines(question, helper)
        )

    def _fewest_stand_ins(self, question: str) -> tuple[str, ...]:
        """An answer that is right once its helpers are may suit the later code better."""
        return tuple(h for h in self.stand_ins_for(question) if not self.best[h].passed)

    def stand_ins_used(self, question: str) -> tuple[str, ...]:
        """Those worth naming: not a helper that got full marks after all, or an unused one."""
        helpers = [h for h in self.best[question].reading.stand_ins if not self.best[h].passed]
        return tuple([h for h in helpers if h in self.dependencies.of(question)] or helpers)

    def _is_settled(self, question: str) -> bool:
        return question in self.choices_made or (
            question in self.best and self.best[question].passed
        )

    def _steps_above(self, reading: Reading) -> Iterator[Step]:
        steps = self.student.steps(reading.way)
        return (step for step in steps if step.position < reading.place.position)

    def _signature(self, question: str, reading: Reading) -> Hashable:
        """Equal for readings that must give the same result."""
        above = self._steps_above(reading)
        relevant = tuple(step for step in above if self.dependencies.may_affect(step, question))
        return relevant, reading._replace(place=AT_END)

    def _try(
        self, question: str, reading: Reading, hurried: CheckedAnswer | None = None
    ) -> CheckedAnswer:
        signature = self._signature(question, reading)
        if signature in self.tried[question]:
            return self.tried[question][signature]
        answer = self.checker.check(self.student, question, reading, hurried)
        self.tried[question][signature] = answer
        if not answer.passed:
            problems = self.student.run_for(question, reading).problems.items()
            own = frozenset(p for step, p in problems if self.dependencies.touches(step, question))
            self._fates[question].setdefault((own, tuple(answer.verdicts)), reading.remedies)
        if answer.undecided:
            self.student.endless.add(question)
        is_first = question not in self.best
        if is_first or _is_better(answer, self.best[question]):
            self.best[question] = answer
        if question in self.assignment.choices and not is_first:
            if choice := self._choice(question, reading):
                self.choices_made[question] = [choice]
        elif reading != Reading() and self.dependencies.changes_state(question):
            self.student.close()
        return answer


def _is_better(new: CheckedAnswer, old: CheckedAnswer) -> bool:
    if new.score != old.score or new.passed or old.passed:
        return (new.score, new.passed) > (old.score, old.passed)
    if new.reading == old.reading._replace(patient=True):
        return True
    # What is still wrong once the helpers are right makes the better hint.
    if bool(new.reading.stand_ins) != bool(old.reading.stand_ins):
        helped, own = (new, old) if new.reading.stand_ins else (old, new)
        is_clearer = helped.tokens != own.tokens and helped.returned >= own.returned
        return (helped if is_clearer else own) is new
    return _progress(new) > _progress(old)


def _progress(answer: CheckedAnswer) -> tuple[bool, ...]:
    return (answer.returned, *(outcome not in answer.outcomes for outcome in _PROGRESS))
