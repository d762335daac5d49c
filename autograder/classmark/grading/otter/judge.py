"""Grades submissions with an otter bundle, one after another."""

import posixpath
import re
from collections.abc import Hashable, Iterator, Mapping
from importlib.util import decode_source

from classmark.errors import Refused
from classmark.grading.otter.bundle import Bundle
from classmark.grading.otter.cells import imports_in, runnables
from classmark.grading.otter.running import Case, Run, Stop, Test, Tested
from classmark.grading.otter.written import WrittenQuestions
from classmark.kit.outcome import Outcome
from classmark.kit.show import clip
from classmark.kit.subject import Problem
from classmark.notebooks.cells import Cell, Notebook
from classmark.notebooks.opening import Opened, open_submission
from classmark.results import GRADED, CheckResult, CodeCell, Note, QuestionResult, Result
from classmark.sandbox.client import Sandbox

MAX_NOTES = 25
_RAISED = re.compile(r"(?m)^ *(?!AssertionError)\w+(?:Error|Exception|Exit)\b")
# What the sandbox or the environment, rather than the student, may be to blame for.
_LACKS = re.compile(
    r"MemoryError|ModuleNotFoundError|Operation not permitted|Permission denied|Read-only file"
    r"|File too large|No space left|Too many open files|can't start new thread"
)
_NOT_RUN = Problem(Outcome.CRASHED, message="The test could not be run after this notebook.")


class OtterJudge:
    def __init__(
        self, bundle: Bundle, tests: Mapping[str, Test], written: WrittenQuestions
    ) -> None:
        self.bundle, self.config, self.tests, self.written = bundle, bundle.config, tests, written
        self.given = set(_code(bundle.handout)) if bundle.handout else set()
        scripts = (data for name, data in bundle.handouts.items() if name.endswith(".py"))
        texts = (script.decode(errors="replace").replace("\\n", "\n") for script in scripts)
        self.imports = set(imports_in(texts))

    def close(self) -> None:
        pass

    def grade(self, files: dict[str, bytes], sandbox: Sandbox) -> Result:
        opened = open_submission(files, f"{self.bundle.stem}.ipynb", self._rate)
        notebook = _as_otter_reads_it(opened)
        notes = [*opened.notes, *self._check_name(opened)]
        own = {name: data for name, data in opened.files.items() if not name.startswith("tests/")}
        own[posixpath.basename(opened.name)] = opened.content
        run = Run(self.tests, runnables(notebook, self.config), self.bundle.settings.seconds)
        run.perform(sandbox, own, self.imports.union(imports_in(_code(notebook))))

        results = [
            run.results.get(name) or Tested(test, 0.0, [_NOT_RUN] * len(test.cases))
            for name, test in {test.name: test for test in self.tests.values()}.items()
        ]
        # otter adds them up in the order in which they ran, which can matter at a threshold.
        in_order = [*run.results.values(), *(r for r in results if r.test.name not in run.results)]
        earned, possible = sum(r.score for r in in_order), sum(r.test.possible for r in in_order)
        answers, written_notes = self.written.find(notebook)
        notes += _run_notes(run, opened.name)
        notes += written_notes
        return Result(
            GRADED,
            round(self.config.total(earned, possible), 6),
            opened.name,
            tuple(map(self._question, results)),
            answers,
            (*notes, *self._total_notes(earned, possible)),
            tuple(
                CodeCell(number, cell.source)
                for number, cell in enumerate(notebook.cells, 1)
                if cell.kind == "code" and cell.source.strip() not in {"", *self.given}
            ),
            run.output,
            sandbox.protections,
        )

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

    def _question(self, tested: Tested) -> QuestionResult:
        test = tested.test
        checks = tuple(map(self._check, test.cases, tested.verdicts))
        outcome = next((check.outcome for check in checks if not check.passed), Outcome.PASSED)
        score, possible = round(tested.score, 6), round(test.possible, 6)
        return QuestionResult(test.name, score, possible, outcome, checks)

    def _check(self, case: Case, verdict: tuple[bool, str] | Problem) -> CheckResult:
        if isinstance(verdict, Problem):
            told = verdict.verdict("The test did not finish.")
            outcome, message, brief = told.outcome, told.message, told.brief
        else:
            (passed, message), brief = verdict, ""
            failed = Outcome.RAISED if _RAISED.search(message) else Outcome.WRONG
            outcome = Outcome.PASSED if passed else failed
        if case.hidden and not self.config.show_hidden:
            return CheckResult(case.title, True, case.points, outcome, brief, message)
        return CheckResult(case.title, case.hidden, case.points, outcome, message)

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


def _as_otter_reads_it(opened: Opened) -> Notebook:
    """To otter a script is one cell, whatever marks it holds."""
    if any(cell.line for cell in opened.notebook.cells):
        source = decode_source(opened.content).encode(errors="replace").decode()
        return Notebook([Cell("code", source)], {})
    return opened.notebook


def _run_notes(run: Run, name: str) -> Iterator[Note]:
    """A person should look wherever this machine, and not the work, may have cost points."""
    renamed = next((stop for stop in run.errors if _is_renamed(stop.trouble)), None)
    notes = []
    for stop in run.errors:
        if stop is renamed:
            text = (
                f"The notebook was handed in under another file name ({posixpath.basename(name)})."
            )
            text += " As in otter, this cell ended here, and the checks ran after the last cell."
            notes.append(Note(text, stop.cell, stop.line))
        elif not (renamed and stop.trouble.message == "name 'grader' is not defined"):
            lacking = bool(_LACKS.search(stop.trouble.summary()))
            what = (
                "Nothing in the cell ran."
                if stop.cell and not stop.line
                else "The cell ended here."
            )
            notes.append(_note(stop, what, attention=lacking))
    for step, stop in run.fatal.items():
        test = run.tests.get(step.test)
        what = f"A test of {test.name} failed for it." if test else "The cell ended here."
        notes.append(_note(stop, f"{what} Grading went on.", attention=True))
    for what, place in run.blocked.items():
        notes.append(Note(f"The grader does not allow {what}.", *place, attention=True))
    for path in sorted(run.rewritten):
        notes.append(Note(f"The notebook changed {path}. The original was used.", attention=True))
    for tested in run.results.values():
        messages = (v[1] for v in tested.verdicts if not isinstance(v, Problem) and not v[0])
        if lack := _LACKS.search(" ".join(messages)):
            notes.append(Note(f"A test of {tested.test.name} ran into: {lack[0]}.", attention=True))
    notes.sort(key=lambda note: not note.attention)
    yield from sorted(notes[:MAX_NOTES], key=lambda note: (note.cell or 10**6, note.line or 0))
    if len(notes) > MAX_NOTES:
        yield Note(f"There were {len(notes) - MAX_NOTES} more problems of these kinds.")


def _is_renamed(trouble: Problem) -> bool:
    return trouble.kind == "FileNotFoundError" and "otter.Notebook(" in trouble.code


def _note(stop: Stop, consequence: str, attention: bool) -> Note:
    trouble = stop.trouble
    line = trouble.line if trouble.cell == stop.cell and stop.line is None else stop.line
    text = trouble.summary().rstrip(".")
    if trouble.line and (trouble.cell, trouble.line) != (stop.cell, line):
        text += f" (at cell {trouble.cell}, line {trouble.line})"
    return Note(f"{text}. {consequence}", stop.cell, line, attention)
