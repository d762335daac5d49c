"""A cluster worker's side of grading: one grading process for each thread that is busy.

The judge changes the working folder and the random seeds, so it cannot share a process with other
threads. Dask's workers are daemons, which `multiprocessing` forbids to have children.
"""

import hashlib
import multiprocessing
import os
import subprocess
import sys
import threading
from collections.abc import Callable, Iterable
from contextlib import suppress
from importlib import metadata
from multiprocessing.connection import Connection
from pathlib import Path

from msgspec import Struct

import classmark
from classmark.errors import UserError
from classmark.jobs.autograders import open_bundle
from classmark.jobs.workers import died, serve
from classmark.results import Result
from classmark.sandbox import ONE_THREAD
from classmark.sandbox.client import CannotConfine

IDLE_SECONDS = 15  # after which a slot closes by itself, in case its grader was killed


class Terms(Struct, frozen=True):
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


class _Slot:
    def __init__(self, run: str) -> None:
        self.run = run
        self.resting: threading.Timer | None = None
        self.pipe, theirs = multiprocessing.Pipe()
        with theirs:
            self.process = subprocess.Popen(
                [sys.executable, "-P", "-m", __name__, str(theirs.fileno())],
                stdin=subprocess.DEVNULL,
                env=os.environ | ONE_THREAD,
                pass_fds=[theirs.fileno()],
                start_new_session=True,  # it outlives a killed worker just long enough to tidy up
            )

    def ask(self, question: object) -> object:
        """None if the process has died."""
        try:
            self.pipe.send(question)
            answer = self.pipe.recv()
        except (EOFError, ConnectionError):
            return None
        if isinstance(answer, Exception):
            raise UserError(str(answer))
        return answer

    def begin(self, terms: Terms) -> None:
        protections = self.ask(terms)
        if not isinstance(protections, tuple):
            raise UserError("A grading process could not start. The worker's log says why.")
        # Whoever can reach a scheduler can run any code on its workers.
        if terms.confined and not {"namespaces", "seccomp"} & set(protections):
            raise CannotConfine("nothing keeps it off the network (libseccomp would)")

    def close(self) -> None:
        with _lock:
            _slots.discard(self)
        self.process.terminate()
        self.process.wait()


_lock = threading.Lock()
_slots: set[_Slot] = set()


def _wake(run: str) -> _Slot | None:
    with _lock:
        for slot in _slots:
            if slot.run == run and slot.resting:
                slot.resting.cancel()
                slot.resting = None
                return slot
    return None


def _rest(slot: _Slot) -> None:
    def expire() -> None:
        with _lock:
            if slot.resting is not timer:  # it was woken just in time
                return
            slot.resting = None
        slot.close()

    timer = threading.Timer(IDLE_SECONDS, expire)
    timer.daemon = True
    with _lock:
        slot.resting = timer
    timer.start()


def grade(terms: Terms, read: Callable[[], dict[str, bytes]]) -> Result:
    """Safe to call from any thread. Raises UserError if this machine is not fit to grade."""
    rested, result = _wake(terms.run), None
    slot = rested or _Slot(terms.run)
    try:
        if not rested:
            with _lock:
                _slots.add(slot)
            refuse_other_versions(terms.versions, versions(terms.packages))
            slot.begin(terms)
        result = slot.ask(read)
    finally:
        _rest(slot) if isinstance(result, Result) else slot.close()
    return result if isinstance(result, Result) else died(slot.process.returncode)


def close(run: str) -> None:
    """End a run's processes, which delete their files as they go."""
    with _lock:
        slots = [slot for slot in _slots if slot.run == run]
    for slot in slots:
        slot.close()


def _main(pipe: Connection) -> None:
    with suppress(EOFError):
        terms = pipe.recv()
        scheme = open_bundle(terms.bundle, Path("autograder.zip"), terms.python)
        serve(pipe, scheme, terms.confined, terms.secrets)


if __name__ == "__main__":
    _main(Connection(int(sys.argv[1])))
