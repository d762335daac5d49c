"""The fork server: pays for imports once, and forks a confined child for each notebook.

It starts with an empty environment and is never sent a secret or any student's work, so a child
finds neither in the memory that it inherits. It ends, with its children, when the grader does.
"""

import contextlib
import gc
import importlib
import json
import os
import pickle
import shutil
import signal
import socket
import sys
import tempfile
import warnings
from pathlib import Path
from typing import TYPE_CHECKING, Any

from classmark.sandbox.channel import REPLY, frame, receive

if TYPE_CHECKING:
    from classmark.sandbox.linux.confinement import Confinement


class ForkServer:
    def __init__(self, control: socket.socket, setup: dict[str, Any]) -> None:
        self.control = control
        self.setup = setup
        # Our own files are out of sight once the server is confined, so they are imported first.
        module, _, name = setup["kernel"].rpartition(".")
        self.kernel = getattr(importlib.import_module(module), name)
        self.children: set[int] = set()
        self.confinement: Confinement | None = None
        self.protections: list[str] = []
        if setup["confined"]:
            from classmark.sandbox.linux import confinement

            self.confinement = confinement.Confinement(setup["secrets"])
            self.home = self.confinement.home
        else:
            self.home = Path(tempfile.mkdtemp(prefix="classmark-sandbox-"))
            (self.home / "scratch").mkdir()
        self.scratch = self.home / "scratch"

    def prepare(self) -> None:
        (self.home / "handouts").mkdir()
        for name, content in self.setup.pop("handouts").items():
            (self.home / "handouts" / name).parent.mkdir(parents=True, exist_ok=True)
            (self.home / "handouts" / name).write_bytes(content)
        for name in ("HOME", "TMPDIR", "MPLCONFIGDIR"):
            os.environ[name] = str(self.scratch)
        tempfile.tempdir = str(self.scratch)
        if self.confinement:
            self.protections = self.confinement.settle()
        self.kernel.prepare(self.setup["modules"])
        self.wipe()
        gc.freeze()  # the collector would otherwise touch, and so copy, every page in each child

    def wipe(self) -> None:
        for entry in os.scandir(self.scratch):
            shutil.rmtree(entry) if entry.is_dir(follow_symlinks=False) else os.unlink(entry)

    def say(self, **fields: object) -> None:
        self.control.sendall(frame(REPLY, json.dumps(fields).encode()))

    def serve(self) -> None:
        self.say(protections=self.protections)
        if not self.setup["forks"]:
            return self.kernel(self.control, self.home).serve()  # type: ignore[no-any-return]
        while True:
            order, descriptors, _, _ = socket.recv_fds(self.control, 1, 1)
            argument = pickle.loads(receive(self.control)[1])
            if order == b"+":
                self.say(pid=self.fork(descriptors[0]))
            else:
                pid, used_scratch = argument
                status = self.stop(pid)
                if used_scratch:
                    self.wipe()  # if this fails the server ends, and the grader starts a new one
                self.say(status=status)

    def fork(self, descriptor: int) -> int:
        if pid := os.fork():
            os.close(descriptor)
            self.children.add(pid)
            return pid
        try:
            self.control.close()
            signal.signal(signal.SIGTERM, signal.SIG_DFL)
            channel = socket.socket(fileno=descriptor)
            if self.confinement:
                self.confinement.apply(self.setup["memory_mb"])
            self.kernel(channel, self.home).serve()
        finally:
            os._exit(1)

    def stop(self, pid: int) -> int:
        self.children.remove(pid)
        os.kill(pid, signal.SIGKILL)
        return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])

    def close(self) -> None:
        for pid in list(self.children):
            self.stop(pid)
        if not (self.confinement and self.confinement.private_view):
            shutil.rmtree(self.home, ignore_errors=True)


def main(descriptor: str) -> None:
    gc.disable()
    warnings.simplefilter("ignore")
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    os.umask(0o022)
    if sys.platform == "win32":
        control = socket.fromshare(sys.stdin.buffer.read())
    else:
        control = socket.socket(fileno=int(descriptor))
    with contextlib.suppress(ImportError):  # while the grader is still getting ready
        importlib.import_module("numpy.random")
    setup = pickle.loads(receive(control)[1])
    sys.path += [path for path in setup["paths"] if path not in sys.path]
    try:
        server = ForkServer(control, setup)
    except ImportError as error:
        problem = f"{sys.executable} cannot run notebooks: {error}. Install that package."
        return control.sendall(frame(REPLY, json.dumps({"problem": problem, "kind": ""}).encode()))
    try:
        try:
            server.prepare()
        except Exception as error:
            return server.say(problem=str(error), kind=type(error).__name__)
        server.serve()
    except (EOFError, ConnectionError):
        pass
    finally:
        server.close()
        os._exit(0)
