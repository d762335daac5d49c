"""Grades submissions in local processes, each of which takes the next one as soon as it is free."""

import gc
import multiprocessing
import os
import signal
import sys
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, closing, nullcontext, suppress
from functools import partial
from multiprocessing.connection import Connection, wait
from typing import Any

from classmark.errors import UserError
from classmark.gradebook.submission import Submission
from classmark.grading.autograder import Autograder
from classmark.grading.grader import Grader, fault
from classmark.lms.reading import read_files
from classmark.results import Result


def serve(
    pipe: Connection,
    autograder: AbstractContextManager[Autograder],
    confined: bool,
    secrets: Sequence[str],
) -> None:
    """The life of a grading process, here or on a cluster.

    It sends its protections once it is ready, and then a result for each function that it is sent
    to read a submission with. If it cannot go on, it sends the error.
    """
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the grader decides what Ctrl-C means
    signal.signal(signal.SIGTERM, _leave)
    try:
        gc.disable()
        with autograder as opened, closing(Grader(opened, confined, secrets)) as grader:
            gc.freeze()
            gc.enable()
            pipe.send(grader.protections)
            while read := pipe.recv():
                pipe.send(grader.grade(read))
    except (EOFError, ConnectionError, KeyboardInterrupt):
        pass
    except (UserError, OSError) as error:
        with suppress(ConnectionError, KeyboardInterrupt):
            pipe.send(error)


def died(exit_code: int | None) -> Result:
    return fault(f"the grading process died (exit code {exit_code})")


def _leave(*_: object) -> None:
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    # pytest would swallow SystemExit in the middle of a check, but it lets this through.
    raise KeyboardInterrupt


def _work(
    pipe: Connection,
    autograder: Autograder,
    confined: bool,
    secrets: Sequence[str],
    core: int | None,
) -> None:
    with suppress(KeyboardInterrupt):
        if sys.platform == "linux":
            from classmark.sandbox import linux

            linux.prctl(linux.PR_SET_PDEATHSIG, signal.SIGTERM)
            if os.getppid() != getattr(multiprocessing.parent_process(), "pid", None):
                return
            if core is not None:  # a judge and its sandbox take turns, quickest on one core
                os.sched_setaffinity(0, {core})
        serve(pipe, nullcontext(autograder), confined, secrets)


def grade_locally(
    autograder: Autograder,
    todo: Sequence[Submission],
    confined: bool,
    secrets: Sequence[str],
    jobs: int,
) -> Iterator[tuple[Submission, Result]]:
    context: Any = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
    cores = sorted(os.sched_getaffinity(0)) if sys.platform == "linux" else []
    jobs = min(jobs, len(todo))
    queue = list(reversed(todo))
    workers: dict[Any, tuple[Any, int | None]] = {}
    holding: dict[Any, Submission] = {}

    def hire(core: int | None) -> None:
        ours, theirs = context.Pipe()
        process = context.Process(target=_work, args=(theirs, autograder, confined, secrets, core))
        process.start()
        theirs.close()
        workers[ours] = process, core

    try:
        for number in range(jobs):
            hire(cores[number] if jobs == len(cores) else None)
        while queue or holding:
            ready: list[Any] = wait(list(workers))
            for pipe in ready:
                finished = holding.pop(pipe, None)
                try:
                    answer = pipe.recv()
                except (EOFError, ConnectionError):
                    process, core = workers.pop(pipe)
                    process.join()
                    if finished is None:
                        raise UserError("A grading process could not start.") from None
                    answer = died(process.exitcode)
                    hire(core)
                else:
                    if isinstance(answer, Exception):
                        raise answer
                    if queue:
                        holding[pipe] = queue.pop()
                        pipe.send(partial(read_files, holding[pipe]))
                if finished:
                    yield finished, answer
    finally:
        for process, _ in workers.values():
            process.terminate()
        for process, _ in workers.values():
            process.join()
