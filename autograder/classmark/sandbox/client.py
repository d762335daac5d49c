"""Starts fork servers, and has them fork a process for each notebook."""

import contextlib
import json
import os
import pickle
import site
import socket
import subprocess
import sys
from dataclasses import asdict, dataclass, field
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import classmark
from classmark.errors import UserError
from classmark.sandbox import ONE_THREAD
from classmark.sandbox.channel import ORDER, frame, receive
from classmark.sandbox.process import SandboxedProcess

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
    "MPLBACKEND": "module://matplotlib_inline.backend_inline",  # as in Jupyter
    "MPL_IGNORE_SYSTEM_FONTS": "1",
    "JOBLIB_MULTIPROCESSING": "0",
    "MALLOC_ARENA_MAX": "1",  # each arena reserves 64 MB of the memory limit
    "MALLOC_MMAP_THRESHOLD_": str(32 << 20),  # reuse the pages of temporary arrays
    "GLIBC_TUNABLES": "glibc.malloc.hugetlb=1",  # and fault them in 2 MB at a time
    "MALLOC_TRIM_THRESHOLD_": str(64 << 20),
    **ONE_THREAD,
}
_INHERITED = ("LD_LIBRARY_PATH", "OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE", "SYSTEMROOT", "TMPDIR")

_MAX_SERVERS = 4


class CannotConfine(UserError):
    def __str__(self) -> str:
        return (
            f"Student code cannot be confined here: {self.args[0]}. "
            "Grade on another Linux machine, or pass --unconfined to run it with your own rights."
        )


@dataclass(frozen=True)
class Setup:
    kernel: str  # the full name of the class that serves the grader in each child
    handouts: dict[str, bytes]
    memory_mb: int
    confined: bool = True
    secrets: tuple[str, ...] = ()  # paths to keep out of reach, even inside Python's own folders
    python: str = sys.executable
    packages: frozenset[str] = frozenset()  # those that a notebook may find already imported
    usual_modules: frozenset[str] = frozenset()  # imported by the server that is started at once
    forks: bool = field(default_factory=lambda: hasattr(os, "fork"))


class ServerProcess:
    """A fork server. It starts in the background, and the first use waits for it."""

    def __init__(self, setup: Setup, modules: frozenset[str]) -> None:
        if setup.confined and sys.platform != "linux":
            raise CannotConfine("that takes Linux")
        self._control, theirs = socket.socketpair()
        self._protections: tuple[str, ...] | None = None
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
        self._forks = setup.forks
        fields = asdict(setup) | {
            "modules": sorted(modules),
            "paths": _site_folders() if setup.python == sys.executable else [],
            "secrets": [*setup.secrets, str(_PACKAGE / "shipped")],
        }
        self._settings = frame(ORDER, pickle.dumps(fields, 4))
        with contextlib.suppress(OSError):  # what does not fit the socket is sent at the first use
            self._control.setblocking(False)
            self._settings = self._settings[self._control.send(self._settings) :]
        self._control.setblocking(True)

    @property
    def protections(self) -> tuple[str, ...]:
        if self._protections is None:
            with contextlib.suppress(ConnectionError):  # it may have said why it cannot start
                self._control.sendall(self._settings)
            ready = self._hear()
            if "problem" in ready:
                error = CannotConfine if ready["kind"] == "TooFewProtections" else UserError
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

    def start(self, uses_scratch: bool) -> SandboxedProcess:
        _ = self.protections
        if not self._forks:  # the server runs the one notebook itself
            return SandboxedProcess(self._control, self.popen.pid, lambda: self.close(patience=0.5))
        ours, theirs = socket.socketpair()
        with theirs:
            pid = self._ask(b"+", [theirs.fileno()], None)["pid"]

        def stop() -> int | None:
            try:
                return int(self._ask(b"-", [], (pid, uses_scratch))["status"])
            except OSError:
                self.close()
                return None

        return SandboxedProcess(ours, pid, stop)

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
    """Starts isolated processes in which some modules are already imported.

    Each set of modules has a server of its own, so that what a process finds imported never
    depends on the processes before it.
    """

    def __init__(self, setup: Setup) -> None:
        self.setup = setup
        self._servers = {setup.usual_modules: ServerProcess(setup, setup.usual_modules)}

    @cached_property
    def protections(self) -> tuple[str, ...]:
        """Raises CannotConfine if that was asked for and cannot be done."""
        return next(iter(self._servers.values())).protections

    def start(self, modules: frozenset[str], *, uses_scratch: bool = True) -> SandboxedProcess:
        """Processes that use the scratch folder share it, so close one before starting the next."""
        if not self.setup.forks:
            return ServerProcess(self.setup, frozenset()).start(uses_scratch)
        server = self._servers.pop(modules, None)
        if not (server and server.running):
            server = ServerProcess(self.setup, modules)
        self._servers[modules] = server  # the most recently used comes last
        if len(self._servers) > _MAX_SERVERS:
            self._servers.pop(next(iter(self._servers))).close()
        return server.start(uses_scratch)

    def close(self) -> None:
        for server in self._servers.values():
            server.close()
