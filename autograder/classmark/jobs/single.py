"""Grades one submission, and writes nothing."""

from contextlib import closing
from functools import partial
from pathlib import Path

from classmark.grading.grader import Grader
from classmark.jobs.autograders import open_autograder
from classmark.lms.reading import read_path
from classmark.results import Outline, Result


def grade_single(
    assignment: Path, path: Path, confined: bool, python: str | None = None
) -> tuple[Result, Outline]:
    """Raises FileNotFoundError if there is nothing at `path`."""
    secrets = [str(path.resolve(strict=True)), str(assignment.resolve())]
    with (
        open_autograder(assignment, python) as autograder,
        closing(Grader(autograder, confined, secrets)) as grader,
    ):
        return grader.grade(partial(read_path, path)), autograder.outline
