"""Grades submissions in local processes, each of which takes the next one as soon as it is free."""

import contextlib
import gc
import multiprocessing
import os
import signal
import sys
from collections.abc import Iterator, Sequence
from functools import partial
from multiprocessing.connection import Connection, wait
from typing import Any

from classmark.errors import UserError
from classmark.grading.desk import Desk, fault
from classmark.grading.scheme import Scheme
from classmark.results import Result
from classmark.submissions.reading import read_files
from classmark.submissions.submission import Submission


def _work(
    pipe: Connection, scheme: Scheme, confined: bool, secrets: Sequence[str], core: int | None
) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the grader decides what Ctrl-C means
    signal.signal(signal.SIGTERM, _leave)
    if sys.platform == "linux":
        from classmark.sandbox import linux

        linux.prctl(linux.PR_SET_PDEATHSIG, signal.SIGTERM)
        if os.getppid() != getattr(multiprocessing.parent_process(), "pid", None):
            return
        if core is not None:  # a judge and its sandbox take turns, which is quickest on one core
            os.sched_setaffinity(0, {core})
    try:
        gc.disable()
        with contextlib.closing(Desk(scheme, confined, secrets)) as desk:
            gc.freeze()
            gc.enable()
            pipe.send(None)
            while submission := pipe.recv():
                pipe.send(desk.grade(partial(read_files, submission)))
    except UserError as error:
        pipe.send(error)
    except (EOFError, ConnectionError):
        pass
    except OSError as error:
        pipe.send(error)


def _leave(*_: object) -> None:
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    # pytest would swallow SystemExit in the middle of a check, but it lets this through.
    raise KeyboardInterrupt


def _quietly(*args: Any) -> None:
    with contextlib.suppress(KeyboardInterrupt):
        _work(*args)


def grade_locally(
    scheme: Scheme, todo: Sequence[Submission], confined: bool, secrets: Sequence[str], jobs: int
) -> Iterator[tuple[Submission, Result]]:
    context: Any = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
    cores = sorted(os.sched_getaffinity(0)) if sys.platform == "linux" else []
    jobs = min(jobs, len(todo))
    queue = list(reversed(todo))
    workers: dict[Any, tuple[Any, int | None]] = {}
    holding: dict[Any, Submission] = {}

    def hire(core: int | None) -> None:
        ours, theirs = context.Pipe()
        process = context.Process(target=_quietly, args=(theirs, scheme, confined, secrets, core))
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
                    answer = fault(f"the grading process died (exit code {process.exitcode})")
                    hire(core)
                else:
                    if isinstance(answer, Exception):
                        raise answer
                    if queue:
                        holding[pipe] = queue.pop()
                        pipe.send(holding[pipe])
                if finished:
                    yield finished, answer
    finally:
        for process, _ in workers.values():
            process.terminate()
        for process, _ in workers.values():
            process.join()
