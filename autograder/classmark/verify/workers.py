"""Shares an assignment's trials among processes, once there is enough work to pay for them."""

import contextlib
import multiprocessing
import os
import time
import warnings
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from functools import cache, partial
from typing import TypeVar

from classmark.assignment.assignment import Assignment, Course
from classmark.assignment.checks import Checks
from classmark.errors import UserError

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
    work = partial(_work, task, assignment.course, assignment.name)
    pool = ProcessPoolExecutor(min(jobs, len(items)), multiprocessing.get_context("spawn"))
    try:
        return list(pool.map(work, items, chunksize=min(20, 1 + len(items) // (8 * jobs))))
    except BrokenProcessPool:
        raise UserError(
            f"A process died while it ran the checks of {assignment.name}. "
            "If memory is short, run the command again with -j 1."
        ) from None
    finally:
        pool.shutdown(cancel_futures=True)


def _work(task: Callable[[Checks, Item], Done], course: Course, name: str, item: Item) -> Done:
    with quietly():
        return task(_checks(course, name), item)


@cache
def _checks(course: Course, name: str) -> Checks:
    return Checks(course.assignment(name))
