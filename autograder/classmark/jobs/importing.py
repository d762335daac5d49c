"""Imports an otter master or an nbgrader source notebook, after proving that the result builds."""

import re
import shutil
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import closing, redirect_stdout
from io import StringIO
from pathlib import Path

from classmark.assignment.assignment import Assignment, Course
from classmark.assignment.importing.conversion import Conversion
from classmark.assignment.importing.files import files_of
from classmark.assignment.importing.lesson_cells import mend_lesson, withhold_quotation
from classmark.assignment.importing.questions import Findings
from classmark.assignment.importing.reading import read_original
from classmark.assignment.starter import refuse_name
from classmark.errors import UserError
from classmark.grading.native.autograder import NativeAutograder
from classmark.grading.native.scorer import NativeScorer
from classmark.jobs.building import build
from classmark.kit.show import clip
from classmark.kit.suite import Check
from classmark.notebooks.writing import write_notebook
from classmark.results import CheckResult
from classmark.sandbox.client import Sandbox

_LEAK = re.compile(r"cell (\d+), line (\d+): students would see this")
_KEPT_METADATA = ("title", "authors", "rise")


def import_notebook(course: Course, path: Path, name: str) -> Conversion:
    """Only a build shows that a check works, so the conversion is mended until one succeeds."""
    refuse_name(course, name)
    original = read_original(path)
    files = files_of(original)
    if taken := files.keys() & {f"{name}.ipynb", f"{name}.py", "assignment.toml"}:
        raise UserError(f"{min(taken)} would be taken for the assignment {name}. Rename either.")
    mend_lesson(original)
    findings = Findings()
    # In the course, so that the finished folder can be moved into its place in one step.
    with tempfile.TemporaryDirectory(prefix=".importing-", dir=course.root) as scratch:
        draft = Course(Path(scratch), course.seed)
        shutil.copy(course.root / "course.toml", scratch)
        folder = draft.root / "assignments" / name
        while True:
            conversion = Conversion(original, files, findings)
            _write(conversion, files, folder)
            try:
                with redirect_stdout(StringIO()):  # the notebook's own prints
                    if _builds(draft.assignment(name), conversion, findings):
                        break
            except UserError as error:
                raise _in_the_original(error, conversion, folder) from None
        if not conversion.questions:
            reasons = "\n".join(f"  cell {r.cell}: {r.text}" for r in conversion.remarks if r.cell)
            raise original.error_at(0, f"none of its tests could be converted.\n{reasons}")
        _write(conversion, files, folder)  # without what running it has left there
        (course.root / "assignments").mkdir(exist_ok=True)
        refuse_name(course, name)
        folder.rename(course.root / "assignments" / name)
    return conversion


def _write(conversion: Conversion, files: Mapping[str, bytes], folder: Path) -> None:
    metadata = {k: v for k, v in conversion.original.metadata.items() if k in _KEPT_METADATA}
    notebook = {f"{folder.name}.ipynb": write_notebook(conversion.cells, folder.name, metadata)}
    shutil.rmtree(folder, ignore_errors=True)
    for name, content in (dict(files) | notebook).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)


def _builds(assignment: Assignment, conversion: Conversion, findings: Findings) -> bool:
    """False if it does not, but `findings` now has something to try."""
    if not conversion.questions:
        return True
    try:
        build(assignment, assignment.course.root / "dist")
    except UserError as error:
        if leak := _LEAK.search(str(error)):
            at, line = int(leak[1]) - 1, int(leak[2]) - 1
            text = conversion.cells[at].source.split("\n")[line]
            if withhold_quotation(conversion.original, conversion.origins[at], text):
                return False
            raise
        troubles = list(_troubles(assignment))
        # A test may have become two checks, and gets one remedy at a time.
        cells = [(conversion.checks[check.item.originalname], told) for check, told in troubles]
        for test, told in {test: told for cell, told in cells for test in cell.tests}.items():
            if told:
                findings.fails_on_the_solution(test, clip(" ".join(told.split()), 200))
            else:
                findings.pass_on_a_blank.add(test)
        if not troubles:
            raise
        return False
    return True


def _troubles(assignment: Assignment) -> Iterator[tuple[Check, str]]:
    """Each check that fails on the solution, and why; or that passes on a blank, with no text."""
    autograder = NativeAutograder(assignment)
    with closing(NativeScorer(autograder.template)) as scorer:
        checks, template = scorer.checks, scorer.template
        for check in scorer.faults:
            told = checks.run(check, checks.reference).message
            error = check.error
            is_plain = error is None or isinstance(error, AssertionError)
            yield check, told if is_plain else f"{type(error).__name__}: {error}"
        if scorer.faults:
            return

        def results(notebook: bytes) -> Iterator[tuple[Check, CheckResult]]:
            graded = scorer.grade({f"{assignment.name}.ipynb": notebook}, sandbox)
            for question in graded.questions:
                yield from zip(checks.by_question[question.name], question.checks, strict=True)

        # The code is the instructor's own, and the build then proves it confined.
        with closing(Sandbox(autograder.setup(False, ()))) as sandbox:
            for check, result in results(template.solution()):
                if not result.passed:
                    yield check, result.staff_message or result.message or str(result.outcome)
            for check, result in results(template.notebook()):
                if result.passed and result.points:
                    yield check, ""


def _in_the_original(error: UserError, conversion: Conversion, folder: Path) -> UserError:
    """The converted notebook is gone by the time that this is read, so name the original's cell."""

    def cell(found: re.Match[str]) -> str:
        origins = conversion.origins
        number = origins[int(found[1]) - 1] if 0 < int(found[1]) <= len(origins) else 0
        return f"cell {number}" if number else "its settings"

    text = re.sub(rf"{re.escape(str(folder))}/{folder.name}\.ipynb:? *", "", str(error))
    text = re.sub(r"\bcell (\d+)(?:, line \d+)?", cell, text)
    text = text.replace(str(folder), str(conversion.original.path.parent))
    return conversion.original.error_at(0, f"it would not build, so nothing was written.\n{text}")
