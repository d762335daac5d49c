"""What a notebook's code finds around it: somewhere to print, repeatable chance, and pools."""

import builtins
import concurrent.futures
import io
import random
import sys
import threading
from typing import Any

import numpy.random
import numpy.random.bit_generator

from classmark.kit.tensors import torch_generator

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


def reseed() -> None:
    """Make code that draws random numbers, even from an unseeded generator, repeatable."""
    _seed_python(0)
    _seed_numpy(0)
    _entropy.seed(0)
    if generator := torch_generator():
        generator.manual_seed(0)


def prepare() -> None:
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
