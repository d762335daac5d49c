"""A cluster worker's side of grading: one grading process for each thread that is busy.

The grader changes the working folder and the random seeds, so it cannot share a process with other
threads.
"""

import hashlib
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from functools import partial
from importlib import metadata
from pathlib import Path

from msgspec import Struct

import classmark
from classmark.errors import UserError
from classmark.grading.grader import Grader
from classmark.jobs.autograders import open_bundle
from classmark.jobs.local import or_fault
from classmark.pool import Worker
from classmark.results import Result
from classmark.sandbox.client import CannotConfine

IDLE_SECONDS = 15  # after which a process ends by itself, in case `classmark grade` was killed


Reader = Callable[[], dict[str, bytes]]


class RunSettings(Struct, frozen=True):
    """All that a worker needs for one run, apart from the submissions."""

    run: str
    bundle: bytes
    python: str | None
    confined: bool
    secrets: tuple[str, ...]
    packages: tuple[str, ...]
    versions: dict[str, str]


def versions(packages: Iterable[str]) -> dict[str, str]:
    """What is installed here, of the things that could change a grade."""
    package = Path(classmark.__file__).parent
    sources = sorted(
        [*package.glob("*.py"), *package.glob("*/*.py"), *package.glob("grading/*/*.py")],
        key=Path.as_posix,
    )
    build = hashlib.sha256("".join(path.read_text("utf-8") for path in sources).encode())
    found = {
        "Python": "{}.{}".format(*sys.version_info),
        "classmark": f"{classmark.__version__} (build {build.hexdigest()[:8]})",
    }
    for name in packages:
        with suppress(metadata.PackageNotFoundError):
            found[name] = metadata.version(name).partition("+")[0]
    return found


def refuse_other_versions(ours: dict[str, str], theirs: dict[str, str]) -> None:
    differences = [
        f"{name} is {theirs.get(name, 'missing')} there and {ours.get(name, 'missing')} here"
        for name in ours | theirs
        if ours.get(name) != theirs.get(name)
    ]
    if differences:
        raise UserError(
            f"{'; '.join(differences)}. That could change grades, so install the same on both."
        )


@contextmanager
def _grading(settings: RunSettings) -> Iterator[Callable[[Reader], Result]]:
    with (
        open_bundle(settings.bundle, Path("autograder.zip"), settings.python) as autograder,
        closing(Grader(autograder, settings.confined, settings.secrets)) as grader,
    ):
        # Whoever can reach a scheduler can run any code on its workers.
        if settings.confined and not {"namespaces", "seccomp"} & set(grader.protections):
            raise CannotConfine("nothing keeps it off the network (libseccomp would)")
        yield grader.grade


_lock = threading.Lock()
_run_of: dict[Worker[Reader, Result], str] = {}
_idle: dict[Worker[Reader, Result], threading.Timer] = {}


def _wake(run: str) -> Worker[Reader, Result] | None:
    with _lock:
        worker = next((worker for worker in _idle if _run_of.get(worker) == run), None)
        if worker:
            _idle.pop(worker).cancel()
        return worker


def _rest(worker: Worker[Reader, Result]) -> None:
    def expire() -> None:
        with _lock:
            if _idle.get(worker) is not timer:  # it was woken just in time
                return
            del _idle[worker]
        _end(worker)

    timer = threading.Timer(IDLE_SECONDS, expire)
    timer.daemon = True
    with _lock:
        _idle[worker] = timer
    timer.start()


def _end(worker: Worker[Reader, Result]) -> None:
    with _lock:
        _run_of.pop(worker, None)
    worker.stop()
    worker.join()


def grade(settings: RunSettings, read: Reader) -> Result:
    """Safe to call from any thread. Raises UserError if this machine is not fit to grade."""
    if (worker := _wake(settings.run)) is None:
        refuse_other_versions(settings.versions, versions(settings.packages))
        worker = Worker(partial(_grading, settings), "detached")
        with _lock:
            _run_of[worker] = settings.run
    result = None
    try:
        if not worker.ready:
            worker.wait_until_ready()
        worker.give(read)
        result = worker.result()
    except Exception as error:
        raise UserError(str(error)) from error
    finally:
        _rest(worker) if isinstance(result, Result) else _end(worker)
    return or_fault(result)


def close(run: str) -> None:
    """End a run's processes, which delete their files as they go."""
    with _lock:
        workers = [worker for worker, its_run in _run_of.items() if its_run == run]
    for worker in workers:
        _end(worker)
