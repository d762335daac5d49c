"""Enough of Jupyter and otter for a notebook to run without either."""

import builtins
import concurrent.futures
import contextlib
import io
import os
import random
import re
import sys
import threading
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy.random
import numpy.random.bit_generator

MAX_OUTPUT = 20_000
_seed_python, _seed_numpy = random.seed, numpy.random.seed
_entropy = random.Random()


class Output(io.TextIOBase):
    """Keeps the start of what is printed."""

    encoding = "utf-8"

    def __init__(self) -> None:
        self.pieces: list[str] = []
        self.size = 0

    def write(self, text: str) -> int:
        if self.size < MAX_OUTPUT:
            self.pieces.append(text[: MAX_OUTPUT - self.size])
        self.size += len(text)
        return len(text)

    def fileno(self) -> int:
        return 1

    def close(self) -> None:
        pass

    @property
    def buffer(self) -> io.BytesIO:
        return io.BytesIO()

    def install(self) -> None:
        real = print

        def quiet_print(*values: object, file: Any = None, **options: Any) -> None:
            # Formatting an array is slow, and a debug print in a loop must not cost the question.
            if self.size < MAX_OUTPUT or (file or sys.stdout) is not self:
                real(*values, file=file, **options)
            else:
                self.size += 1

        sys.stdout = sys.stderr = self
        builtins.print = quiet_print


class Nothing:
    """Stands in for `grader`: accepts whatever is done with it."""

    def __call__(self, *args: object, **kwargs: object) -> "Nothing":
        return self

    def __getattr__(self, name: str) -> "Nothing":
        if name.startswith("_"):
            raise AttributeError(name)
        return self


class Shell:
    """What IPython turns magics into calls on. Those that run Python or write a file work."""

    def run_line_magic(self, name: str, line: str) -> object:
        caller = sys._getframe(1)
        if name == "time":
            try:
                code = compile(line.strip(), "<timed>", "eval")
            except SyntaxError:
                code = compile(line.strip(), "<timed>", "exec")
            return eval(code, caller.f_globals, caller.f_locals)
        if name == "run":
            script = Path(re.sub(r"^(-\w+\s+)*", "", line.strip()).split()[0].strip("'\""))
            script = script if script.exists() else script.with_suffix(".py")
            exec(compile(script.read_bytes(), script.resolve(), "exec"), caller.f_globals)
        return None

    def run_cell_magic(self, name: str, line: str, body: str) -> None:
        if name in ("writefile", "file"):
            with open(line.split()[-1], "a" if "-a" in line.split() else "w") as file:
                file.write(body)
            sys.path_importer_cache.pop(os.getcwd(), None)
        elif name in ("time", "capture"):
            exec(body, sys._getframe(1).f_globals)

    def getoutput(self, command: str) -> list[str]:
        return []

    def __getattr__(self, name: str) -> Nothing:
        return Nothing()


def reseed() -> None:
    """Make code that draws random numbers, even from an unseeded generator, repeatable."""
    _seed_python(0)
    _seed_numpy(0)
    _entropy.seed(0)


def _module(name: str, **contents: object) -> None:
    module = sys.modules[name] = ModuleType(name)
    vars(module).update(contents, __path__=[])


def install_common() -> None:
    """Done once, in the fork server."""
    vars(numpy.random.bit_generator)["randbits"] = _entropy.getrandbits
    # No process can be started, so pools of processes become pools of threads.
    import multiprocessing.context

    def pool(processes: int | None = None, *args: Any, **kwargs: Any) -> object:
        from multiprocessing.pool import ThreadPool

        return ThreadPool(2, *args, **{k: v for k, v in kwargs.items() if k.startswith("init")})

    def executor(
        max_workers: int | None = None, mp_context: object = None, **kwargs: Any
    ) -> object:
        return concurrent.futures.ThreadPoolExecutor(2, **kwargs)

    vars(multiprocessing)["Pool"] = pool
    # A pool of threads still asks for a lock between processes, which would need /dev/shm.
    setattr(multiprocessing.context.BaseContext, "Lock", lambda _: threading.Lock())  # noqa: B010
    vars(concurrent.futures)["ProcessPoolExecutor"] = executor


def install_notebook() -> None:
    shell, nothing = Shell(), Nothing()
    when_ready: Callable[[], object] = lambda: contextlib.suppress(NotImplementedError)  # noqa: E731
    lesson = {"when_ready": when_ready, "this_notebook": nothing, "in_jupyter": nothing}
    _module("otter", Notebook=nothing)
    _module("coursekit")
    _module("coursekit.lesson", **lesson)
    vars(builtins).update(lesson, grader=nothing, display=nothing, get_ipython=lambda: shell)
