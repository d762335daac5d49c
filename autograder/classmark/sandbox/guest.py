"""What every sandboxed process does: set up its folder, obey the judge, and keep to its time."""

import contextlib
import gc
import importlib
import os
import pickle
import shutil
import signal
import socket
import sys
import traceback
from collections.abc import Iterator
from pathlib import Path
from types import FrameType, ModuleType

from classmark.kit.outcome import Outcome
from classmark.kit.responder import Responder, failure
from classmark.kit.wire import encode
from classmark.sandbox import shims
from classmark.sandbox.channel import ALLOWANCE, ORDER, REPLY, frame, receive

_exit = os._exit  # bound now: student code may patch these modules
_setitimer = getattr(signal, "setitimer", None)
_COPY_UP_TO = 4 << 20  # a larger handout is linked, which makes it read-only


def done(value: object = None) -> bytes:
    return encode([Outcome.PASSED.value, value, False])


class Guest(Responder):
    """An order names a method, whose result is the reply."""

    caught = BaseException

    @classmethod
    def prepare(cls) -> None:
        """Called once in the fork server."""
        shims.install_common()

    @staticmethod
    def preload(module: str) -> None:
        """Called in the fork server, for a slow import that a notebook is about to make."""
        importlib.import_module(module)

    def __init__(self, channel: socket.socket, home: Path) -> None:
        main = sys.modules["__main__"] = ModuleType("__main__")
        super().__init__(vars(main))
        self.channel = channel
        self.handouts, self.scratch = home / "handouts", home / "scratch"
        self.output = shims.Output()
        self.seconds = 0.0
        self.slowed = False  # by the grader, in this call
        self._printed_before = 0
        self._extended = False

    def serve(self) -> None:
        gc.enable()
        sys.dont_write_bytecode = True
        sys.setrecursionlimit(3000)  # as in IPython
        self.output.install()
        shims.reseed()
        if _setitimer:
            signal.signal(signal.SIGPROF, self._time_is_up)
        while True:
            kind, payload = receive(self.channel)
            if kind == ORDER:
                method, args = pickle.loads(payload)
                reply = getattr(self, method)(*args)
            else:
                reply = self.answer(payload)
            self.channel.sendall(frame(REPLY, reply))

    def move_in(self, files: dict[str, bytes]) -> bytes:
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
        self.import_from(self.scratch)
        return done()

    @staticmethod
    def add_files(files: dict[str, bytes]) -> None:
        for name, content in files.items():
            with contextlib.suppress(OSError, ValueError):  # taken by a handout, or no valid name
                os.makedirs(os.path.dirname(name) or ".", exist_ok=True)
                with open(name, "xb") as file:
                    file.write(content)

    @staticmethod
    def import_from(folder: Path) -> None:
        """As in Jupyter: after the standard library, and before installed packages."""
        installed = (n for n, path in enumerate(sys.path) if path.endswith("-packages"))
        sys.path.insert(next(installed, len(sys.path)), str(folder))

    def printed(self) -> bytes:
        return done(["".join(self.output.pieces), self.output.size > shims.MAX_OUTPUT])

    def begin_check(self) -> None:
        super().begin_check()
        shims.reseed()

    @contextlib.contextmanager
    def limited(self, seconds: float) -> Iterator[None]:
        """End the process, with a reply that says where it was, after so much CPU time."""
        self.seconds, self._extended, self._printed_before = seconds, False, self.output.size
        _set_timer(seconds)
        try:
            yield
        finally:
            _set_timer(0)

    def _time_is_up(self, _signal: int, where: FrameType | None) -> None:
        flooding = self.output.size > max(shims.MAX_OUTPUT, self._printed_before)
        stack = list(traceback.walk_stack(where))
        importing = any(f.f_code.co_filename.startswith("<frozen importlib") for f, _ in stack)
        if (self.slowed or flooding or importing) and not self._extended:
            self._extended = True
            return _set_timer((ALLOWANCE - 1) * self.seconds)
        # No exception is raised, because the student's `except:` would swallow it.
        message = f"It was still running after {self.seconds:g} s of processor time."
        place = self.place(stack)
        self.channel.sendall(frame(REPLY, failure(Outcome.TIMED_OUT, "", message, place)))
        _exit(0)


def _set_timer(seconds: float) -> None:
    if _setitimer:
        _setitimer(signal.ITIMER_PROF, seconds)
