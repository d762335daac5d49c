"""One notebook, run and confined, for `pytest --notebook`."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from classmark.assignment.assignment import Assignment
from classmark.grading.native.autograder import NativeAutograder
from classmark.grading.native.scorer import SubmissionOpener
from classmark.grading.native.student import Reading
from classmark.kit.replies import Exchange
from classmark.lms.reading import read_path
from classmark.sandbox.client import Sandbox


@contextmanager
def running_notebook(assignment: Assignment, path: Path, *, unconfined: bool) -> Iterator[Exchange]:
    """The notebook as it stands after its last cell."""
    autograder = NativeAutograder(assignment)
    with (
        closing(Sandbox(autograder.setup(not unconfined, [str(path.resolve())]))) as sandbox,
        SubmissionOpener(autograder.template).running(read_path(path), sandbox, {}) as (_, student),
    ):
        yield student.exchange("", Reading())
