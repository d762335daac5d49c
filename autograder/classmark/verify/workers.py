"""Shares an assignment's trials among processes, once there is enough work to pay for them."""

import contextlib
import os
import time
import warnings
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import TypeVar

from classmark.assignment.assignment import Assignment, Course
from classmark.assignment.checks import Checks
from classmark.errors import UserError
from classmark.pool import Died, share_out

Item = TypeVar("Item")
Done = TypeVar("Done")

_WORTH_SHARING = 5.0  # seconds of work left; a new process takes one or two to load the checks


@contextlib.contextmanager
def quietly() -> Iterator[None]:
    """What solutions print, and what numpy thinks of wrong ones, is no part of the report."""
    with (
        open(os.devnull, "w", encoding="utf-8") as nowhere,
        contextlib.redirect_stdout(nowhere),
        warnings.catch_warnings(action="ignore"),
    ):
        yield


@contextlib.contextmanager
def opened(assignment: Assignment) -> Iterator[Checks]:
    with quietly(), contextlib.closing(Checks(assignment)) as checks:
        yield checks


def shared_map(
    task: Callable[[Checks, Item], Done], checks: Checks, items: Sequence[Item], jobs: int | None
) -> list[Done]:
    """`task(checks, item)` for each item, in order. No result depends on where it ran."""
    jobs = jobs or os.cpu_count() or 1
    done: list[Done] = []
    start = time.monotonic()
    for item in items:
        spent, left = time.monotonic() - start, len(items) - len(done)
        if jobs > 1 and left > 1 and spent > 1 and spent * left > _WORTH_SHARING * len(done):
            return done + _in_processes(task, checks.assignment, items[len(done) :], jobs)
        done.append(task(checks, item))
    return done


def _in_processes(
    task: Callable[[Checks, Item], Done], assignment: Assignment, items: Sequence[Item], jobs: int
) -> list[Done]:
    size = min(20, 1 + len(items) // (8 * jobs))
    batches = [(start, items[start : start + size]) for start in range(0, len(items), size)]
    job = partial(_running, task, assignment.course, assignment.name)
    done: dict[int, list[Done]] = {}
    # Not forked, because this process has the checks open, and may have started threads.
    with contextlib.closing(share_out(job, batches, jobs, "spawn")) as results:
        for (start, _), batch in results:
            if isinstance(batch, Died):
                raise UserError(
                    f"A process died while it ran the checks of {assignment.name}. "
                    "If memory is short, run the command again with -j 1."
                )
            done[start] = batch
    return [result for start in sorted(done) for result in done[start]]


@contextlib.contextmanager
def _running(
    task: Callable[[Checks, Item], Done], course: Course, name: str
) -> Iterator[Callable[[tuple[int, Sequence[Item]]], list[Done]]]:
    with opened(course.assignment(name)) as checks:
        yield lambda batch: [task(checks, item) for item in batch[1]]
