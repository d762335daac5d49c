"""Grades submissions on this machine."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from functools import partial

from classmark.gradebook.submission import Submission
from classmark.grading.autograder import Autograder
from classmark.grading.grader import Grader, fault
from classmark.lms.reading import read_files
from classmark.pool import Died, share_out
from classmark.results import Result


def grade_locally(
    autograder: Autograder,
    todo: Sequence[Submission],
    confined: bool,
    secrets: Sequence[str],
    jobs: int,
) -> Iterator[tuple[Submission, Result]]:
    job = partial(_grading, autograder, confined, secrets)
    # A grader and its sandbox take turns, which is quickest on one core.
    with closing(share_out(job, todo, jobs, pin=True)) as results:
        for submission, result in results:
            yield submission, or_fault(result)


def or_fault(result: Result | Died) -> Result:
    if isinstance(result, Died):
        return fault(f"the grading process died (exit code {result.exit_code})")
    return result


@contextmanager
def _grading(
    autograder: Autograder, confined: bool, secrets: Sequence[str]
) -> Iterator[Callable[[Submission], Result]]:
    with closing(Grader(autograder, confined, secrets)) as grader:
        yield lambda submission: grader.grade(partial(read_files, submission))
