"""Grades submissions on this machine."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from functools import partial

from classmark.grading.autograder import Autograder
from classmark.grading.grader import Grader, fault
from classmark.pool import Died, share_out
from classmark.results import Result

Work = tuple[str, dict[str, bytes]]  # an attempt's digest, and its files


def grade_locally(
    autograder: Autograder,
    todo: Iterable[Work],
    confined: bool,
    secrets: Sequence[str],
    jobs: int,
) -> Iterator[tuple[str, Result]]:
    job = partial(_grading, autograder, confined, secrets)
    # A grader and its sandbox take turns, which is quickest on one core.
    with closing(share_out(job, todo, jobs, pin=True)) as results:
        for (work, _), result in results:
            yield work, or_fault(result)


def or_fault(result: Result | Died) -> Result:
    if isinstance(result, Died):
        return fault(f"the grading process died (exit code {result.exit_code})")
    return result


@contextmanager
def _grading(
    autograder: Autograder, confined: bool, secrets: Sequence[str]
) -> Iterator[Callable[[Work], Result]]:
    with closing(Grader(autograder, confined, secrets)) as grader:
        yield lambda work: grader.grade(lambda: work[1])
