"""Builds a release, after proving that it can be solved and gives nothing away."""

from contextlib import closing
from pathlib import Path

from classmark.assignment.assignment import Assignment
from classmark.assignment.checks import error_in_check
from classmark.errors import UserError
from classmark.execution.plan import AT_END
from classmark.files import write_whole
from classmark.grading.native.autograder import NativeAutograder
from classmark.grading.native.scorer import NativeScorer
from classmark.grading.native.student import Reading, Way
from classmark.kit.outcome import Outcome
from classmark.release.bundle import SCRIPTS, bundle_files
from classmark.release.guards import check_guards
from classmark.release.leaks import refuse_leaks
from classmark.release.needs import check_needs
from classmark.release.student import student_files
from classmark.release.unconverted import refuse_foreign_marks
from classmark.release.zipping import make_zip
from classmark.reports.text import render_result
from classmark.sandbox.client import CannotConfine, Sandbox


def build(assignment: Assignment, out: Path) -> Path:
    """Write student.zip, autograder.zip and solution.ipynb to `out/NAME`, and return that."""
    autograder = NativeAutograder(assignment)
    refuse_foreign_marks(autograder.template)
    bundle = bundle_files(assignment)
    with closing(NativeScorer(autograder.template)) as scorer:
        template = scorer.template
        check_guards(template)
        check_needs(template)
        if faults := [scorer.checks.why_reference_fails(check) for check in scorer.faults]:
            raise UserError("\n\n".join(str(fault).rstrip() for fault in faults))
        handed_out = student_files(template, scorer.checks)
        refuse_leaks(template, handed_out)
        try:
            _prove(scorer, autograder, confined=True)
        except CannotConfine:  # the code is the instructor's own
            _prove(scorer, autograder, confined=False)
    folder = out / assignment.name
    folder.mkdir(parents=True, exist_ok=True)
    write_whole(folder / "student.zip", make_zip(handed_out))
    write_whole(folder / "autograder.zip", make_zip(bundle, SCRIPTS))
    write_whole(folder / "solution.ipynb", template.solution())
    return folder


def _prove(scorer: NativeScorer, autograder: NativeAutograder, confined: bool) -> None:
    name = autograder.assignment.name
    with closing(Sandbox(autograder.setup(confined, ()))) as sandbox:
        solution = scorer.grade({f"{name}.ipynb": scorer.template.solution()}, sandbox)
        blank = scorer.grade({f"{name}.ipynb": scorer.template.notebook()}, sandbox)
        differing = _differing_when_whole(scorer, sandbox) if autograder.assignment.notebook else []
    if differing:
        raise UserError(
            f"{name}: with the whole notebook run, the checks of {', '.join(differing)} fail, so "
            "right answers would lose points. The reference runs only the statements that an "
            "answer is seen to come from. Assign what a call changes, as in "
            "`table = update(table)`, and seed random data in the cell that draws it."
        )
    if any(q.score != q.possible or q.stand_ins for q in solution.questions):
        details = render_result(solution, autograder.outline, staff=True)
        raise UserError(f"{name}: the solution notebook does not score full marks.\n{details}")
    for question in blank.questions:
        for check, result in zip(
            scorer.checks.by_question[question.name], question.checks, strict=True
        ):
            if result.passed and result.points:
                fix = f"Make it test student.{question.name}."
                raise error_in_check(check, f"gives points to the untouched template. {fix}")


def _differing_when_whole(scorer: NativeScorer, sandbox: Sandbox) -> list[str]:
    """The variables for which the reference's statements are no substitute for Run All."""
    assignment, checker = scorer.template.assignment, scorer.checker
    if not assignment.variables:
        return []
    files = {f"{assignment.name}.ipynb": scorer.template.solution()}
    differing = []
    with scorer.opener.running(files, sandbox, checker.checked_with) as (_, student):
        for name in (name for name in assignment.automatic if name in assignment.variables):
            place = (student.plan.places(name) or [AT_END])[0]
            answer = checker.check(student, name, Reading(Way(whole=True), place), None)
            if Outcome.WRONG in answer.outcomes:
                differing.append(name)
    return differing
