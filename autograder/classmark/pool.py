"""The one process pool. Grading, the reports, `verify` and a cluster's workers all use it.

concurrent.futures gives up the whole pool when one process dies, and its processes outlive a parent
that is killed. Here a death costs only the item in hand.
"""

import gc
import multiprocessing
import os
import signal
import subprocess
import sys
import traceback
from collections.abc import Callable, Generator, Iterable
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass
from itertools import islice
from multiprocessing.connection import Connection, wait
from typing import Any, Generic, Literal, TypeVar

from classmark.errors import UserError
from classmark.sandbox import ONE_THREAD

Item = TypeVar("Item")
Done = TypeVar("Done")
# Called in each worker. It sets up what the work needs, and gives the function to call on an item.
Job = Callable[[], AbstractContextManager[Callable[[Item], Done]]]
# "detached" is for daemon processes such as Dask's, which multiprocessing allows no children.
StartMethod = Literal["fork", "spawn", "detached"]

QUICKEST: StartMethod = "fork" if sys.platform == "linux" else "spawn"


@dataclass(frozen=True)
class Died:
    """In place of the result for an item whose worker died."""

    exit_code: int | None


class Worker(Generic[Item, Done]):
    """One process. It replies once when it is ready, and then once for each item."""

    def __init__(self, job: Job[Item, Done], method: StartMethod, core: int | None = None) -> None:
        self.core, self.ready = core, False
        self._process: Any
        self.pipe, theirs = multiprocessing.Pipe()
        with theirs:
            if method == "detached":
                self._process = subprocess.Popen(
                    [sys.executable, "-P", "-c", _DETACHED, str(theirs.fileno())],
                    stdin=subprocess.DEVNULL,
                    env=os.environ | ONE_THREAD | {"PYTHONUTF8": "1"},
                    pass_fds=[theirs.fileno()],
                    start_new_session=True,  # it outlives a killed parent long enough to tidy up
                )
            else:
                context: Any = multiprocessing.get_context(method)
                self._process = context.Process(target=_child, args=(theirs, job, core))
                self._process.start()
        if method == "detached":
            self._send(job)

    def _send(self, message: object) -> None:
        with suppress(ConnectionError):  # its death comes to light when we wait for the reply
            self.pipe.send(message)

    def give(self, item: Item) -> None:
        self._send(item)

    def wait_until_ready(self) -> None:
        if isinstance(reply := self.result(), Died):
            raise UserError(f"A worker process could not start (exit code {reply.exit_code}).")
        self.ready = True

    def result(self) -> Done | Died:
        """Raises what the job raised."""
        try:
            done: Done
            done, error = self.pipe.recv()
        except (EOFError, ConnectionError):
            return Died(self.join())
        if error is not None:
            raise error
        return done

    def stop(self) -> None:
        """Ask it to drop its work, tidy up and end."""
        self._process.terminate()

    def join(self) -> int | None:
        if isinstance(self._process, subprocess.Popen):
            return self._process.wait()
        self.pipe.close()
        self._process.join()
        exit_code: int | None = self._process.exitcode
        return exit_code


def share_out(
    job: Job[Item, Done],
    items: Iterable[Item],
    jobs: int,
    method: StartMethod = QUICKEST,
    pin: bool = False,
) -> Generator[tuple[Item, Done | Died], None, None]:
    """Each item with its result, as soon as it is done. Closing the generator ends the workers.

    With `pin`, and as many workers as cores, each worker keeps to a core of its own.
    """
    rest = iter(items)
    queue = list(islice(rest, jobs))
    cores = sorted(os.sched_getaffinity(0)) if pin and sys.platform == "linux" else []
    workers: list[Worker[Item, Done]] = []
    holding: dict[Worker[Item, Done], Item] = {}
    try:
        for core in cores if len(cores) == len(queue) else [None] * len(queue):
            workers.append(Worker(job, method, core))
        while queue or holding:
            awaited: dict[Any, Worker[Item, Done]] = {
                worker.pipe: worker for worker in workers if worker in holding or not worker.ready
            }
            worker, finished = awaited[wait(list(awaited))[0]], []
            if worker.ready:
                finished.append((holding.pop(worker), result := worker.result()))
                if isinstance(result, Died):
                    workers.remove(worker)
                    if queue:
                        workers.append(Worker(job, method, worker.core))
            else:
                worker.wait_until_ready()
            if queue and worker in workers:
                holding[worker] = queue.pop(0)
                worker.give(holding[worker])
                queue += islice(rest, 1)
            yield from finished
    finally:
        for worker in workers:
            worker.stop()
        for worker in workers:
            worker.join()


_DETACHED = "import sys; from classmark.pool import _detached; _detached(int(sys.argv[1]))"


def _detached(descriptor: int) -> None:
    """It ends when it finds the pipe closed. A death signal would come when one thread ends."""
    with suppress(EOFError), Connection(descriptor) as pipe:
        _serve(pipe, pipe.recv())


def _child(pipe: Connection, job: Job[Any, Any], core: int | None) -> None:
    with suppress(KeyboardInterrupt):
        if sys.platform == "linux":
            from classmark.sandbox import linux

            linux.prctl(linux.PR_SET_PDEATHSIG, signal.SIGTERM)
            if os.getppid() != getattr(multiprocessing.parent_process(), "pid", None):
                return
            if core is not None:
                os.sched_setaffinity(0, {core})
        _serve(pipe, job)


def _serve(pipe: Connection, job: Job[Any, Any]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides what Ctrl-C means
    signal.signal(signal.SIGTERM, _leave)
    with suppress(KeyboardInterrupt, ConnectionError):
        try:
            gc.disable()  # nearly all that the set-up makes is kept
            with job() as work:
                gc.freeze()
                gc.enable()
                try:
                    pipe.send((None, None))
                    while True:
                        pipe.send((work(pipe.recv()), None))
                finally:  # a parent's death closes the pipe and then signals, during the tidying
                    signal.signal(signal.SIGTERM, signal.SIG_IGN)
        except Exception as error:  # this includes finding that the parent has gone
            signal.signal(signal.SIGTERM, signal.SIG_IGN)  # it is about to end by itself
            error.add_note(f"In a worker process:\n{traceback.format_exc()}")
            pipe.send((None, error))


def _leave(*_: object) -> None:
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    # pytest would swallow SystemExit in the middle of a check, but it lets this through.
    raise KeyboardInterrupt
