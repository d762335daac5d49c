"""Grades submissions with an otter bundle, one after another."""

import posixpath
import re
from collections.abc import Hashable, Iterator, Mapping
from contextlib import closing
from importlib.util import decode_source

from classmark.errors import Refused
from classmark.execution.orders import CaseStarts, OpenForOtter
from classmark.execution.preloading import Preloads
from classmark.execution.steps import imports_of, modules_among
from classmark.grading.otter.bundle import Bundle
from classmark.grading.otter.cells import otter_steps
from classmark.grading.otter.notes import notes_on_run
from classmark.grading.otter.tests import Case, Test, Tested, TestedRun
from classmark.grading.otter.written import WrittenQuestions
from classmark.kit.outcome import Outcome
from classmark.kit.replies import Problem
from classmark.kit.show import clip
from classmark.notebooks.cells import Cell, Notebook
from classmark.notebooks.opening import Opened, open_submission
from classmark.results import GRADED, CheckResult, CodeCell, Note, QuestionResult, Result
from classmark.sandbox.client import Sandbox

_RAISED = re.compile(r"(?m)^ *(?!AssertionError)\w+(?:Error|Exception|Exit)\b")
_NOT_RUN = Problem(Outcome.CRASHED, message="The test could not be run after this notebook.")


class OtterScorer:
    def __init__(
        self,
        bundle: Bundle,
        tests: Mapping[str, Test],
        written: WrittenQuestions,
        preloads: Preloads,
    ) -> None:
        self.bundle, self.config, self.tests, self.written = bundle, bundle.config, tests, written
        self.preloads = preloads
        self.given = set(_code(bundle.handout)) if bundle.handout else set()
        self.local_modules = modules_among(bundle.handouts)
        in_tests = [s for module in modules_among(bundle.test_files).values() for s in module]
        self.tests_import = imports_of(in_tests, self.local_modules)
        has_hidden = any(case.hidden for test in tests.values() for case in test.cases)
        self.has_secrets = has_hidden and not self.config.show_hidden

    def close(self) -> None:
        pass

    def grade(self, files: dict[str, bytes], sandbox: Sandbox) -> Result:
        opened = open_submission(files, f"{self.bundle.stem}.ipynb", self._rate)
        notebook = _as_otter_reads_it(opened)
        notes = [*opened.notes, *self._check_name(opened)]
        own = {name: data for name, data in opened.files.items() if not name.startswith("tests/")}
        own[_name_before_numbering(opened)] = opened.content
        steps = list(otter_steps(notebook, self.config, self.tests))
        local_modules = modules_among(own) | self.local_modules
        imports = imports_of((step.statement for step in steps), local_modules)
        modules = self.preloads.serving(imports | self.tests_import)
        cells = {n: cell.source for n, cell in enumerate(notebook.cells, 1) if cell.kind == "code"}
        opening = OpenForOtter(own, cells, self.bundle.test_files, bool(sandbox.protections))
        run = TestedRun(sandbox, modules, opening, steps, self.tests, self.bundle.settings.seconds)
        with closing(run.run):
            output, _ = run.run.reach().printed()
        shown = self._without_secrets(run, opening) if self.has_secrets else run

        results = [
            run.results.get(name) or Tested(test, 0.0, [_NOT_RUN] * len(test.cases))
            for name, test in {test.name: test for test in self.tests.values()}.items()
        ]
        # otter adds them up in the order in which they ran, which can matter at a threshold.
        in_order = [*run.results.values(), *(r for r in results if r.test.name not in run.results)]
        earned, possible = sum(r.score for r in in_order), sum(r.test.possible for r in in_order)
        answers, written_notes = self.written.find(notebook)
        notes += notes_on_run(run, shown, opened.name)
        notes += written_notes
        return Result(
            GRADED,
            round(self.config.total(earned, possible), 6),
            opened.name,
            tuple(self._question(tested, shown) for tested in results),
            answers,
            (*notes, *self._total_notes(earned, possible)),
            tuple(
                CodeCell(number, cell.source)
                for number, cell in enumerate(notebook.cells, 1)
                if cell.kind == "code" and cell.source.strip() not in {"", *self.given}
            ),
            output,
            sandbox.protections,
        )

    def _without_secrets(self, scored: TestedRun, opening: OpenForOtter) -> TestedRun:
        """Run the notebook again with only the public cases, as far as there is something to tell.

        Code that has met a hidden case could put it into any message from then on.
        """
        run, files = scored.run, {p: test.public_source.encode() for p, test in self.tests.items()}
        shown = TestedRun(
            run.sandbox,
            run.modules,
            opening._replace(tests=files, is_scored=False),
            list(run.steps),
            {path: test.without_hidden_cases() for path, test in self.tests.items()},
            self.bundle.settings.seconds,
        )
        for (step, case), problem in run.lost.items():  # do not wait for the same loop again
            if problem.outcome is Outcome.TIMED_OUT:
                public = (
                    self.tests[case.path].public_numbers if case and case.path in self.tests else []
                )
                told = Problem(problem.outcome, cell=problem.cell, line=problem.line)
                if case is None:
                    shown.run.lost[step, None] = told
                elif case.number in public:
                    shown.run.lost[step, CaseStarts(case.path, public.index(case.number))] = told
        to_tell = [*run.problems, *run.blocked.values()]
        for test, _, verdicts, ran_in in scored.results.values():
            if ran_in and any(verdicts[number][0] is not True for number in test.public_numbers):
                to_tell.append(ran_in)
        if to_tell:
            with closing(shown.run):
                shown.run.reach(max(step.position for step in to_tell) + 1)
        return shown

    def _rate(self, notebook: Notebook) -> tuple[int, Hashable]:
        work = tuple(source for source in _code(notebook) if source not in self.given)
        return len(work), work

    def _check_name(self, opened: Opened) -> Iterator[Note]:
        name, found = (
            self.config.assignment_name,
            opened.notebook.setting("otter", "assignment_name"),
        )
        if not name or found == name or opened.name.endswith(".py"):
            return
        if isinstance(found, str):
            raise Refused(f"wrong assignment: this is {clip(found, 40)}, not {name}")
        text = f"The notebook does not say that it is {name}. otter would not have graded it."
        yield Note(text, attention=True)

    def _question(self, tested: Tested, shown: TestedRun) -> QuestionResult:
        test, safe = tested.test, dict(enumerate(tested.verdicts))
        if self.has_secrets:
            again = shown.results.get(test.name)
            safe = dict(zip(test.public_numbers, again.verdicts, strict=True)) if again else {}
        checks = tuple(
            self._check(case, tested.verdicts[number], safe.get(number))
            for number, case in enumerate(test.cases)
        )
        outcome = next((check.outcome for check in checks if not check.passed), Outcome.PASSED)
        score, possible = round(tested.score, 6), round(test.possible, 6)
        return QuestionResult(test.name, score, possible, outcome, checks)

    def _check(
        self,
        case: Case,
        verdict: tuple[bool, str] | Problem,
        safe: tuple[bool, str] | Problem | None,
    ) -> CheckResult:
        """`safe` is the same case's verdict in a run whose words the student may read."""
        outcome, whole_story, message = _read(verdict)
        if outcome is Outcome.PASSED:
            whole_story = case.success_message
            message = "" if case.hidden and self.has_secrets else whole_story
        elif safe and _read(safe)[0] is not Outcome.PASSED:
            message = _read(safe)[1]
        elif safe:
            message = "It fails only after the hidden cases have run. Does your code keep state?"
        staff = "" if whole_story == message else whole_story
        return CheckResult(case.title, case.hidden, case.points, outcome, message, staff)

    def _total_notes(self, earned: float, possible: float) -> Iterator[Note]:
        config, tests = self.config, f"The tests gave {earned:g} of {possible:g} points"
        if config.score_threshold is not None:
            yield Note(
                f"{tests}. It is all or nothing, with a pass at {config.score_threshold:.0%}."
            )
        elif config.points_possible not in (None, possible):
            yield Note(f"{tests}, which is scaled to a total of {config.points_possible:g}.")


def _code(notebook: Notebook) -> list[str]:
    return [c.source.strip() for c in notebook.cells if c.kind == "code" and c.source.strip()]


def _name_before_numbering(opened: Opened) -> str:
    """An LMS or a browser numbers a second copy, which `otter.Notebook("hw.ipynb")` would miss."""
    name = posixpath.basename(opened.name)
    plain = re.sub(r"(?:-\d+|-[0-9a-f-]{36}| ?\(\d+\))+(?=\.ipynb$)", "", name)
    code = "\n".join(cell.source for cell in opened.notebook.cells if cell.kind == "code")
    return plain if re.search(rf"Notebook\([^)]*['\"]{re.escape(plain)}", code) else name


def _as_otter_reads_it(opened: Opened) -> Notebook:
    """To otter a script is one cell, whatever marks it holds."""
    if any(cell.line for cell in opened.notebook.cells):
        source = decode_source(opened.content).encode(errors="replace").decode()
        return Notebook([Cell("code", source)], {})
    return opened.notebook


def _read(verdict: tuple[bool, str] | Problem) -> tuple[Outcome, str, str]:
    """The outcome, the message, and as much as may be said if the message cannot be."""
    if isinstance(verdict, Problem):
        told = verdict.verdict("The test did not finish.")
        return told.outcome, told.message, told.brief
    passed, message = verdict
    failed = Outcome.RAISED if _RAISED.search(message) else Outcome.WRONG
    return Outcome.PASSED if passed else failed, message, ""
