"""What every sandboxed process does: set up its folder, obey the grader, and keep to its time."""

import contextlib
import gc
import linecache
import os
import shutil
import signal
import socket
import sys
import threading
import traceback
from collections.abc import Iterator
from pathlib import Path
from pickle import loads  # bound now, like `_exit`: student code may patch these modules
from types import FrameType
from typing import Any

from classmark.execution import surroundings
from classmark.execution.orders import (
    Blocked,
    KernelRequest,
    Order,
    Resume,
    RunStatement,
    TellOutput,
)
from classmark.execution.preloading import preload
from classmark.execution.shell import Shell
from classmark.kit.encoding import encode
from classmark.kit.outcome import Outcome
from classmark.kit.responder import Responder, cell_filename, failure
from classmark.sandbox.channel import REPLY, REQUEST, frame, receive

_exit = os._exit
_setitimer = getattr(signal, "setitimer", None)
_COPY_UP_TO = 4 << 20  # a larger handout is linked, which makes it read-only


def done(value: object = None) -> bytes:
    return encode([Outcome.PASSED.value, value])


class Kernel(Responder):
    caught = BaseException
    shell: Shell

    @classmethod
    def prepare(cls, modules: list[str]) -> None:
        """Called once in the fork server, with the modules that are to be imported ahead."""
        surroundings.prepare()
        cls.shell = Shell.start()
        # The first statement makes IPython import and compile things, so let that happen here.
        cls.shell.run_statement(RunStatement(0, 2, "pass", is_last=True, is_raw=True))
        cls.shell.end_cell()
        preload(modules)

    def __init__(self, channel: socket.socket, home: Path) -> None:
        super().__init__(self.shell.user_ns)
        self.channel = channel
        self.handouts, self.scratch = home / "handouts", home / "scratch"
        self.output = surroundings.Output()
        self._seconds = 0.0
        self._one_at_a_time = threading.RLock()  # a pool's threads share the channel

    def serve(self) -> None:
        gc.enable()
        sys.dont_write_bytecode = True
        sys.setrecursionlimit(3000)  # as in Jupyter
        self.output.install()
        surroundings.reseed()
        if _setitimer:
            signal.signal(signal.SIGPROF, self._time_is_up)
        self._obey_until_resumed()

    def _obey_until_resumed(self) -> bytes:
        while not isinstance(order := loads(receive(self.channel)[1]), Resume):
            self.channel.sendall(frame(REPLY, self.obey(order)))
        return order.message

    def call_back(self, message: bytes) -> bytes:
        """The function that is called back may itself call the code here."""
        with self._one_at_a_time:
            self.channel.sendall(frame(REPLY, message))
            return self._obey_until_resumed()

    def obey(self, order: Order) -> bytes:
        match order:
            case RunStatement():
                return self.run(order) or done([])
            case TellOutput():
                printed = "".join(self.output.pieces)
                return done([printed, self.output.size > surroundings.MAX_OUTPUT])
        raise TypeError(order)

    def request(self, request: KernelRequest) -> Any:
        """Ask the grader for something, and wait for its answer."""
        self.channel.sendall(frame(REQUEST, encode([type(request).__name__, list(request)])))
        return loads(receive(self.channel)[1])

    def report_blocked(self, what: str) -> None:
        self.request(Blocked(what[:200]))

    def run(self, statement: RunStatement) -> bytes | None:
        """The reply that tells what went wrong, if anything did."""
        with self.limited(statement.seconds):
            error = self.shell.run_statement(statement)
            if isinstance(error, SyntaxError) and error.filename == cell_filename(statement.cell):
                code = linecache.getline(error.filename, error.lineno or 0).strip()
                place = statement.cell, error.lineno, code
                return failure(Outcome.RAISED, type(error).__name__, error.msg, place)
            return None if error is None else self.explain(error)

    def move_in(self, files: dict[str, bytes], cells: dict[int, str]) -> None:
        """Fill the scratch folder with the handouts and the student's own files, and work there."""
        os.chdir(self.scratch)
        for folder, _, names in os.walk(self.handouts):
            relative = os.path.relpath(folder, self.handouts)
            os.makedirs(relative, exist_ok=True)
            for name in names:
                source = os.path.join(folder, name)
                small = os.path.getsize(source) <= _COPY_UP_TO or sys.platform == "win32"
                (shutil.copyfile if small else os.symlink)(source, os.path.join(relative, name))
        self.add_files(files)
        self.import_from("")
        for number, source in cells.items():
            name = cell_filename(number)
            linecache.cache[name] = len(source), None, source.splitlines(keepends=True), name

    @staticmethod
    def add_files(files: dict[str, bytes]) -> None:
        for name, content in files.items():
            with contextlib.suppress(OSError, ValueError):  # taken by a handout, or no valid name
                os.makedirs(os.path.dirname(name) or ".", exist_ok=True)
                with open(name, "xb") as file:
                    file.write(content)

    @staticmethod
    def import_from(folder: str) -> None:
        """As in Jupyter: after the standard library, and before installed packages."""
        installed = (n for n, path in enumerate(sys.path) if path.endswith("-packages"))
        sys.path.insert(next(installed, len(sys.path)), folder)

    @contextlib.contextmanager
    def limited(self, seconds: float) -> Iterator[None]:
        if self._seconds:  # within a callback, the call that made it keeps the time
            yield
            return
        self.allow(seconds)
        try:
            yield
        finally:
            self.allow(0)

    def allow(self, seconds: float) -> None:
        """End the process, with a reply that says where it was, after so much processor time."""
        self._seconds = seconds
        if _setitimer:
            _setitimer(signal.ITIMER_PROF, seconds)

    def _time_is_up(self, _signal: int, where: FrameType | None) -> None:
        # No exception is raised, because the student's `except:` would swallow it.
        message = f"It was still running after {self._seconds:.3g} s of processor time."
        place = self.place(traceback.walk_stack(where))
        self.channel.sendall(frame(REPLY, failure(Outcome.TIMED_OUT, "", message, place)))
        _exit(0)
