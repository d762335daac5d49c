"""Starts fork servers, and has them fork a process for each notebook."""

import contextlib
import json
import os
import pickle
import re
import site
import socket
import subprocess
import sys
from collections.abc import Collection, Iterable
from dataclasses import asdict, dataclass, field
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

import classmark
from classmark.errors import UserError
from classmark.sandbox import ONE_THREAD
from classmark.sandbox.channel import ORDER, frame, receive

if TYPE_CHECKING:
    from classmark.sandbox.process import Process

_PACKAGE = Path(classmark.__file__).resolve().parent
# Loads this package by its path, so that a Python in which it is not installed can run it.
_BOOT = """\
import importlib.util as u, sys
sys.path[:] = filter(None, sys.path)
spec = u.spec_from_file_location("classmark", sys.argv.pop(1))
sys.modules["classmark"] = u.module_from_spec(spec)
from classmark.sandbox.server import main
main(sys.argv.pop())"""
_ENVIRONMENT = {
    "PYTHONHASHSEED": "0",  # or the order of a set could decide a grade
    "PYTHONUTF8": "1",
    "MPLBACKEND": "agg",
    "MPL_IGNORE_SYSTEM_FONTS": "1",
    "JOBLIB_MULTIPROCESSING": "0",
    "MALLOC_ARENA_MAX": "1",  # each arena reserves 64 MB of the memory limit
    "MALLOC_MMAP_THRESHOLD_": str(32 << 20),  # reuse the pages of temporary arrays
    "GLIBC_TUNABLES": "glibc.malloc.hugetlb=1",  # and fault them in 2 MB at a time
    "MALLOC_TRIM_THRESHOLD_": str(64 << 20),
    **ONE_THREAD,
}
_INHERITED = ("LD_LIBRARY_PATH", "OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE", "SYSTEMROOT", "TMPDIR")

# The server imports on a student's say-so, so only these, and only their public parts.
HEAVY = frozenset({"pandas", "matplotlib", "scipy", "sklearn", "statsmodels", "seaborn"})
_PUBLIC = re.compile(r"(?!.*(test|experimental|backend))[a-zA-Z]\w*(\.[a-z]\w*){0,2}")


def importable(requirements: Iterable[str]) -> frozenset[str]:
    """The packages to import ahead, if an assignment needs these distributions."""
    return HEAVY | {re.split(r"[^\w-]", name)[0].lower().replace("-", "_") for name in requirements}


class CannotConfine(UserError):
    def __str__(self) -> str:
        return (
            f"Student code cannot be confined here: {self.args[0]}. "
            "Grade on another Linux machine, or pass --unconfined to run it with your own rights."
        )


@dataclass(frozen=True)
class Setup:
    runner: str  # the class that serves the judge in each child
    handouts: dict[str, bytes]
    memory_mb: int
    confined: bool = True
    secrets: tuple[str, ...] = ()  # paths to keep out of reach, even inside Python's own folders
    python: str = sys.executable
    preload: tuple[str, ...] = ("numpy.ma", "heapq", "statistics")  # np.unique imports the first
    packages: frozenset[str] = HEAVY  # what may be imported ahead for a notebook that needs it
    one_server: bool = False  # where a server is slow to start, and nearly all notebooks are heavy
    forks: bool = field(default_factory=lambda: hasattr(os, "fork"))


class Server:
    """Starts in the background; the first use waits for it."""

    def __init__(self, setup: Setup) -> None:
        if setup.confined and sys.platform != "linux":
            raise CannotConfine("that takes Linux")
        self._control, theirs = socket.socketpair()
        self._protections: tuple[str, ...] | None = None
        self.imported: set[str] = set()
        environment = {name: os.environ[name] for name in _INHERITED if name in os.environ}
        with theirs:
            self.popen = subprocess.Popen(
                [setup.python, "-s", "-c", _BOOT, _PACKAGE / "__init__.py", str(theirs.fileno())],
                stdin=subprocess.PIPE if sys.platform == "win32" else subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                cwd=os.path.abspath(os.sep),
                env=environment | _ENVIRONMENT,
                pass_fds=[] if sys.platform == "win32" else [theirs.fileno()],
                start_new_session=True,  # Ctrl-C is for the grader, which then hangs up
            )
            if sys.platform == "win32" and self.popen.stdin:
                self.popen.stdin.write(theirs.share(self.popen.pid))
                self.popen.stdin.close()
        self._setup = setup

    @property
    def protections(self) -> tuple[str, ...]:
        if self._protections is None:
            setup = self._setup
            fields = asdict(setup) | {
                "paths": _site_folders() if setup.python == sys.executable else []
            }
            fields["secrets"] = [*setup.secrets, str(_PACKAGE / "shipped")]
            self._control.sendall(frame(ORDER, pickle.dumps(fields, 4)))
            ready = self._hear()
            if "problem" in ready:
                error = CannotConfine if ready["kind"] == "CannotConfine" else UserError
                raise error(ready["problem"])
            self._protections = tuple(ready["protections"])
        return self._protections

    def _hear(self) -> dict[str, Any]:
        try:
            return dict(json.loads(receive(self._control)[1]))
        except EOFError:
            raise ConnectionError("the sandbox's server stopped") from None

    def _ask(self, order: bytes, descriptors: list[int], argument: object) -> dict[str, Any]:
        socket.send_fds(self._control, [order], descriptors)
        self._control.sendall(frame(ORDER, pickle.dumps(argument, 4)))
        return self._hear()

    def start(self, modules: Collection[str], uses_scratch: bool) -> "Process":
        from classmark.sandbox.process import Process

        _ = self.protections
        if not self._setup.forks:  # the server runs the one notebook itself
            return Process(self._control, self.popen.pid, lambda: self.close(patience=0.5))
        ours, theirs = socket.socketpair()
        with theirs:
            pid = self._ask(b"+", [theirs.fileno()], sorted(set(modules) - self.imported))["pid"]
        self.imported.update(modules)

        def stop() -> int | None:
            try:
                return int(self._ask(b"-", [], (pid, uses_scratch))["status"])
            except OSError:
                self.close()
                return None

        return Process(ours, pid, stop)

    @property
    def running(self) -> bool:
        return self._control.fileno() >= 0 and self.popen.poll() is None

    def close(self, patience: float = 5) -> None:
        with contextlib.suppress(OSError):
            self._control.shutdown(socket.SHUT_RDWR)
        self._control.close()
        try:
            self.popen.wait(patience)
        except subprocess.TimeoutExpired:
            self.popen.kill()
            self.popen.wait()


def _site_folders() -> list[str]:
    """Where numpy and the user's own packages are, which the server's bare start may not find."""
    numpy = find_spec("numpy")
    beside_numpy = [str(Path(numpy.origin).parents[1])] if numpy and numpy.origin else []
    return [path for path in (*beside_numpy, site.getusersitepackages()) if path in sys.path]


class Sandbox:
    """Two servers: forking is quicker from one that has imported no more than it must."""

    def __init__(self, setup: Setup) -> None:
        self.setup = setup
        self._servers = {False: Server(setup)}

    def _server(self, heavy: bool) -> Server:
        if not self.setup.forks:
            return Server(self.setup)
        if heavy not in self._servers or not self._servers[heavy].running:
            self._servers[heavy] = Server(self.setup)
        return self._servers[heavy]

    @property
    def protections(self) -> tuple[str, ...]:
        """Raises CannotConfine if that was asked for and cannot be done."""
        return self._servers[False].protections

    def start(self, imports: Iterable[str] = (), *, uses_scratch: bool = True) -> "Process":
        """A new process, in which the slow ones among `imports` are already loaded."""
        wanted: set[str] = set()
        for name in imports:
            parts = name.split(".")
            if parts[0] in self.setup.packages:
                prefixes = (".".join(parts[:n]) for n in range(1, len(parts) + 1))
                wanted.update(filter(_PUBLIC.fullmatch, prefixes))
        heavy = bool(wanted) and not self.setup.one_server
        return self._server(heavy).start(wanted, uses_scratch)

    def close(self) -> None:
        for server in self._servers.values():
            server.close()
