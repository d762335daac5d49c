"""Scores from the imported assignment, told by the original's tests."""

from collections.abc import Iterator, Sequence
from contextlib import closing, redirect_stdout
from io import StringIO

from damage import Damage

from classmark.assignment.assignment import Assignment
from classmark.assignment.importing.conversion import Conversion
from classmark.assignment.importing.original import TestPart
from classmark.grading.native.autograder import NativeAutograder
from classmark.grading.native.scorer import NativeScorer
from classmark.notebooks.reading import read_notebook
from classmark.notebooks.writing import write_notebook
from classmark.sandbox.client import Sandbox


def _notebooks(template, damages: Sequence[Damage]) -> Iterator[tuple[str, bytes]]:
    yield "solved", template.solution()
    yield "blank", template.notebook()
    solved = read_notebook("solved.ipynb", template.solution()).cells
    answers = [
        at
        for at, cell in enumerate(solved)
        if cell.kind == "code" and cell.id.startswith(("answer-", "exercise-"))
    ]
    for damage in damages:
        cells, at = list(solved), answers[damage.answer]
        source = damage.applied(cells[at].source, template.cells[at].source)
        cells[at] = cells[at]._replace(source=source)
        yield damage.name, write_notebook(cells, template.assignment.name)


def our_scores(
    assignment: Assignment, conversion: Conversion, damages: Sequence[Damage]
) -> Iterator[tuple[str, dict[TestPart, float], set[TestPart]]]:
    """For each notebook, the points of each test, and the tests that the reference helped."""
    autograder = NativeAutograder(assignment)
    with redirect_stdout(StringIO()):
        scorer = NativeScorer(autograder.template)
    with closing(scorer), closing(Sandbox(autograder.setup(True, ()))) as sandbox:
        for name, notebook in _notebooks(scorer.template, damages):
            with redirect_stdout(StringIO()):
                graded = scorer.grade({f"{assignment.name}.ipynb": notebook}, sandbox)
            points, helped = dict.fromkeys(conversion.tests, 0.0), set()
            for question in graded.questions:
                checks = scorer.checks.by_question[question.name]
                for check, result in zip(checks, question.checks, strict=True):
                    tests = conversion.checks[check.item.originalname].tests
                    helped.update(tests if question.stand_ins else ())
                    for test in (test for test in tests if test.points and result.passed):
                        points[test] += result.points * test.points / sum(t.points for t in tests)
            yield name, points, helped
