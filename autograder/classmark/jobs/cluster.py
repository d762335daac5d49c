"""Grades submissions on a dask.distributed cluster, whose workers need none of our files."""

import asyncio
import logging
import os
import time
import uuid
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import suppress
from functools import partial
from typing import Any

from msgspec.structs import replace

from classmark.errors import UserError
from classmark.grading.autograder import Autograder
from classmark.grading.grader import fault
from classmark.jobs import remote
from classmark.jobs.local import Work
from classmark.results import Result

try:
    import dask.config
    import dask.utils
    import distributed
except ImportError:
    raise UserError(
        "--scheduler needs dask.distributed. Install classmark with its `cluster` extra: "
        'in its source folder, pip install ".[cluster]"'
    ) from None

_PER_THREAD = 4  # submissions in flight
_BYTES_IN_FLIGHT = 256 << 20
_ALWAYS_USED = ("ipython", "msgspec", "numpy", "otter-grader", "pytest", "scikit-learn")
_RESUME = "What was graded is stored; run the command again to carry on."


def grade_on_cluster(
    autograder: Autograder,
    todo: Iterable[Work],
    confined: bool,
    secrets: Sequence[str],
    address: str,
    python: str | None = None,
) -> Iterator[tuple[str, Result]]:
    setup = autograder.setup(
        confined, secrets
    )  # its secrets count, where the file system is shared
    packages = tuple(sorted({*_ALWAYS_USED, *setup.packages}))
    run, versions = uuid.uuid4().hex, remote.versions(packages)
    settings = remote.RunSettings(
        run, autograder.bundle(), python, confined, setup.secrets, packages, versions
    )
    cluster = _Cluster(address, settings)
    try:
        yield from cluster.grade(todo)
    except (OSError, CancelledError, distributed.client.ClosedClientError):
        raise UserError(f"The scheduler at {address} stopped answering. {_RESUME}") from None
    finally:
        cluster.close()


class _Cluster:
    def __init__(self, address: str, settings: remote.RunSettings) -> None:
        self.address, self.settings = address, settings
        self.flying: dict[Any, tuple[str, int]] = {}  # with its size, by future
        dask.config.update_defaults({"distributed": {"comm": {"timeouts": {"connect": "10s"}}}})
        dask.config.set({"distributed.admin.large-graph-warning-threshold": "1TB"})
        timeout = dask.config.get("distributed.comm.timeouts.connect")
        self.patience: float = dask.utils.parse_timedelta(timeout)
        for name in ("distributed", "distributed.client"):  # they repeat our errors as tracebacks
            logging.getLogger(name).setLevel(logging.CRITICAL + 1)
        connect: Any = distributed.Client
        try:
            self.client = connect(address, timeout=self.patience)
        except Exception as error:  # each kind of wrong address has an exception of its own
            raise UserError(
                f"Cannot reach a scheduler at {address}: {error}. Give the address that `dask "
                "scheduler` printed. One that starts with tls:// also needs the "
                "DASK_DISTRIBUTED__COMM__TLS__ settings."
            ) from None

    def _threads(self, patience: float) -> int:
        deadline = time.monotonic() + patience
        while not (threads := sum(self.client.nthreads().values())):
            if time.monotonic() > deadline:
                raise UserError(
                    f"The scheduler at {self.address} has no workers. Start some with "
                    f"`dask worker {self.address}`. {_RESUME}"
                )
            time.sleep(0.2)
        return int(threads)

    def _vet(self) -> None:
        """Refuse before anything is sent. A worker that joins later vets itself."""
        ask = remote.versions, self.settings.packages
        try:
            self.client.run_on_scheduler(*ask)
        except (ImportError, AttributeError):
            raise UserError("The scheduler needs this version of classmark installed.") from None
        for worker, found in self.client.run(*ask, on_error="return").items():
            if isinstance(found, OSError):  # it has just died, and will get no work
                continue
            try:
                remote.refuse_other_versions(self.settings.versions, _or_unusable(found))
            except UserError as error:
                raise _unfit(worker, error) from None

    def grade(self, todo: Iterable[Work]) -> Iterator[tuple[str, Result]]:
        threads, counted = self._threads(self.patience), time.monotonic()
        self._vet()
        # As a task's result, not scattered data, the settings survive the loss of every worker.
        settings = self._submit("settings", partial(replace, self.settings))
        rest = iter(todo)
        waiting = next(rest, None)
        while waiting or self.flying:
            while waiting and self._has_room(threads):
                (work, files), waiting = waiting, next(rest, None)
                future = self._submit("grade", _grade, settings, partial(dict, files))
                self.flying[future] = work, sum(map(len, files.values()))
            yield from self._finished()
            if self.flying and time.monotonic() > counted + 1:
                # Allow for workers that are being restarted.
                threads, counted = self._threads(6 * self.patience), time.monotonic()

    def _submit(self, name: str, *call: object) -> Any:
        return self.client.submit(*call, key=f"classmark_{name}-{uuid.uuid4().hex}")

    def _has_room(self, threads: int) -> bool:
        size = sum(size for _, size in self.flying.values())
        return len(self.flying) < _PER_THREAD * threads and size < _BYTES_IN_FLIGHT

    def _finished(self) -> Iterator[tuple[str, Result]]:
        if self.flying and not any(future.done() for future in self.flying):
            with suppress(TimeoutError):
                distributed.wait(list(self.flying), 1, "FIRST_COMPLETED")  # type: ignore[no-untyped-call]
        for future in [future for future in self.flying if future.done()]:
            try:
                answer = future.result(timeout=3 * self.patience)
            except TimeoutError:  # it was lost with its worker, and waits to be graded again
                return
            except distributed.KilledWorker:
                answer = fault("every worker that took it died")
            if isinstance(answer, UserError):
                raise answer
            future.release()
            yield self.flying.pop(future)[0], answer

    def close(self) -> None:
        # If the scheduler is out of reach, idle processes close by themselves.
        with suppress(Exception), self.client:
            if self.client.status == "running":
                self.client.cancel(list(self.flying))
                self.client.run(_close, self.settings.run, on_error="ignore")


def _or_unusable(found: object) -> dict[str, str]:
    if not isinstance(found, dict):
        raise UserError(f"It needs this version of classmark installed ({found}).")
    return found


def _unfit(worker: str, error: UserError) -> UserError:
    return UserError(f"The worker at {worker} cannot grade. {error}")


def _grade(
    settings: remote.RunSettings, read: Callable[[], dict[str, bytes]]
) -> Result | UserError:
    """Runs on a worker. An error is returned, since dask logs the arguments of one that raises."""
    worker: Any = distributed.get_worker()
    if (key := worker.security.tls_worker_key) and os.path.isfile(key):  # it may be held in memory
        settings = replace(settings, secrets=(*settings.secrets, os.path.abspath(key)))
    try:
        return remote.grade(settings, read)
    except UserError as error:
        return _unfit(worker.address, error)


async def _close(run: str) -> None:
    await asyncio.to_thread(remote.close, run)
