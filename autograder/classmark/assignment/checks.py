"""An assignment's checks, collected once and ready to run against any code."""

import inspect
import re
import traceback
from typing import Any

from classmark.assignment.assignment import Assignment
from classmark.assignment.check_setup import CheckSetup
from classmark.assignment.checkfiles import refuse_lost_checks, refuse_stray_files
from classmark.assignment.config import error_at, suggestion
from classmark.assignment.solutions import raised_in
from classmark.errors import UserError
from classmark.kit.conversation import Terms
from classmark.kit.fixtures import Trial
from classmark.kit.lending import BorderError
from classmark.kit.replies import Exchange, Failure, Verdict, chosen
from classmark.kit.suite import Check, CollectionError, collect

_STAYS_BEHIND = {
    r"shares?_memory|data_ptr|\.base is|writeable|setflags": (
        "compares memory, which never crosses over. Use expect.keeps_arguments."
    ),
    r"pytest\.warns|(simplefilter|filterwarnings)\(.error|errstate\(.*raise": (
        "watches for warnings, which stay in the student's process. Check the result instead."
    ),
    r"type\([^()]*\) +(is( not)?|[=!]=) +\w+\.[A-Z]": (
        "compares the type of what may be a handle. Use isinstance."
    ),
}
_FIXTURES = ["student", "reference", "expect", "rng", "data", "figure", "lend"]


def error_in_check(check: Check, problem: str) -> UserError:
    line = check.item.function.__code__.co_firstlineno
    return error_at(check.item.path, line, f"{check.item.name} {problem}")


def _as_json(terms: Terms) -> list[object]:
    return [sorted(terms.changes or ()), sorted(terms.operators or ()), terms.also_on_copies]


def _refuse_what_stays_behind(check: Check) -> None:
    source = inspect.getsource(check.item.function)
    for pattern, problem in _STAYS_BEHIND.items():
        if re.search(pattern, source):
            raise error_in_check(check, problem)


def _lend_it(value: object) -> str:
    kind = type(value).__name__
    return (
        f"The student's code gets a copy of the {kind}. To look at it afterwards, take the `lend` "
        f"fixture, and write `model = lend({kind}(...))` before passing it."
    )


def _copied_objects(trial: Trial, check: Check) -> list[object]:
    """Those that the check names itself. Of a torch module, all but its mode comes back."""
    source = inspect.getsource(check.item.function)
    return [
        value
        for value, parcel in trial.student.parcels.values()
        if type(value).__name__ in source and (not parcel.parts or ".training" in source)
    ]


class Checks(CheckSetup):
    def __init__(self, assignment: Assignment) -> None:
        super().__init__(assignment)
        refuse_stray_files(assignment)
        if not assignment.check_files:
            raise UserError(f"{assignment.folder} has no test_public.py or test_hidden.py.")
        try:
            with self.solutions.importable():
                collected = collect(assignment.check_files)
        except CollectionError as error:
            raise raised_in(error.__cause__ or error, assignment.folder) from error
        refuse_lost_checks(assignment, collected)
        for name, choices in assignment.choices.items():
            if not chosen(self.solutions.reference[name], choices):
                source = self.solutions.source
                problem = f"{name} must be one of its choices: {', '.join(map(repr, choices))}."
                raise error_at(source.path, source.defining([name])[-1].node.lineno, problem)
        self.by_question: dict[str, list[Check]] = {name: [] for name in assignment.automatic}
        for check in collected:
            self._validate(check)
            self.by_question[check.question].append(check)
        self.points: dict[Check, float] = {}
        for name, checks in self.by_question.items():
            if not (shares := sum(check.points for check in checks)):
                fix = f'Add a test marked @pytest.mark.question("{name}") to test_hidden.py.'
                raise assignment.error_at(
                    f"{name} has no check with points. {fix}", "questions", name
                )
            for check in checks:
                self.points[check] = assignment.questions[name].points * check.points / shares

    def _validate(self, check: Check) -> None:
        if not check.question:
            raise error_in_check(check, 'grades no question. Add @pytest.mark.question("NAME").')
        if check.question not in self.by_question:
            advice = suggestion(check.question, list(self.by_question))
            problem = f"grades {check.question}, which assignment.toml has no checked question for."
            raise error_in_check(check, f"{problem} {advice}")
        if not isinstance(check.points, int | float) or check.points < 0:
            raise error_in_check(check, "needs points that are a number, 0 or more.")
        if not (
            check.seconds is None or (isinstance(check.seconds, int | float) and check.seconds > 0)
        ):
            raise error_in_check(check, "needs seconds that are a number above 0.")
        mark = next(check.item.iter_markers("question"))
        if len(mark.args) > 1 or mark.kwargs.keys() - {"points", "seconds"}:
            raise error_in_check(check, 'has a mark that must read question("NAME", points=1).')
        marks = [mark.name for mark in check.item.iter_markers()]
        if marks.count("question") > 1:
            raise error_in_check(check, "is marked for two questions. Write a check for each.")
        for name in {"skip", "skipif", "xfail"}.intersection(marks):
            fix = "Take the mark off, or delete the check."
            raise error_in_check(check, f"is marked {name}, but every check must count. {fix}")
        known = {"request", *check.item._fixtureinfo.name2fixturedefs}
        for name in sorted(set(check.item.fixturenames) - known):
            advice = f"{suggestion(name, _FIXTURES)} Fixtures of your own go in the same file."
            raise error_in_check(check, f"asks for {name}, which is not a fixture. {advice}")
        if not check.hidden and "reference" in check.item.fixturenames:
            fix = "Write out the expected value, or move the check to test_hidden.py."
            raise error_in_check(
                check, f"is public but uses the reference, which students lack. {fix}"
            )

    def run(self, check: Check, student: Exchange, seed: str | None = None) -> Verdict:
        return check.run(self.trial(check.hidden, student, seed))

    def refuse_blind_checks(self) -> None:
        """Those that would look at a copy, and so could never fail."""
        for check in self.points:
            _refuse_what_stays_behind(check)
            if check.looks_at_arguments:
                check.run(trial := self.trial(check.hidden, self.reference))
                if parcels := _copied_objects(trial, check):
                    raise error_in_check(check, f"may be looking at a copy. {_lend_it(parcels[0])}")

    def for_students(self) -> dict[str, object]:
        """What the public checks need to know of the reference, to run without it."""
        public = [check for check in self.points if not check.hidden]
        texts = " ".join(
            path.read_text("utf-8-sig") for path in {check.item.path for check in public}
        )
        named = self.values.intersection(re.findall(r"\.(\w+)", texts))
        terms = {check.item.name: _as_json(self.terms(check)) for check in public}
        return {"variables": sorted(self.assignment.variables | named), "terms": terms}

    def why_reference_fails(self, check: Check) -> UserError:
        """Why the reference fails `check`, at the line of the check where it does."""
        _refuse_what_stays_behind(check)
        told = check.run(trial := self.trial(check.hidden, self.reference)).message
        error, path = check.error, check.item.path
        if error is None:
            return error_in_check(check, "passes only at times. Draw its inputs from `rng`.")
        if not isinstance(error, AssertionError):  # a student would only hear "the wrong form"
            told = f"{type(error).__name__}: {error}"
        fix = "Correct the check, or the reference."
        if type(error).__name__ in ("Skipped", "XFailed"):
            fix = "Every check must count, so it may not skip."
        elif isinstance(error, BorderError):
            told, fix = str(error), ""
        elif copied := _copied_objects(trial, check):
            fix = _lend_it(copied[0])
        elif not isinstance(error, Failure) and "truth value" in told:
            fix = "Compare arrays and data frames with expect(got, want)."
        lines = [
            f.lineno for f in traceback.extract_tb(error.__traceback__) if f.filename == str(path)
        ]
        line = lines[-1] if lines else check.item.function.__code__.co_firstlineno
        return error_at(path, line, f"{check.item.name} fails on the reference:\n{told}\n{fix}")

    def run_local(
        self, question: str, namespace: dict[str, Any], seed: str | None = None
    ) -> list[Verdict]:
        """One question's checks on trusted code."""
        student = self.local(namespace)
        return [self.run(check, student, seed) for check in self.by_question[question]]
