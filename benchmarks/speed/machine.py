"""Puts every tool on the same footing, and times commands."""

import compileall
import contextlib
import os
import platform
import re
import subprocess
import sys
import sysconfig
import threading
import time
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import TypeVar

import psutil

import classmark

CORES = 2
T = TypeVar("T")
R = TypeVar("R")


def prepare() -> None:
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:CORES])
    os.environ["PATH"] = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])
    for name in ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS"):
        os.environ[name] = "1"  # two processes already fill the two cores
    for folder in (sysconfig.get_path("purelib"), Path(classmark.__file__).parent):
        compileall.compile_dir(folder, quiet=2)
    run([sys.executable, "-c", "import matplotlib.pyplot"])  # the peers' font cache


def describe() -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    packages = ("classmark", "otter-grader", "nbgrader", "ipykernel", "numpy", "matplotlib")
    return (
        f"{len(os.sched_getaffinity(0))} cores of {model[1] if model else platform.machine()}, "
        f"{psutil.virtual_memory().total / 2**30:.0f} GB, Linux {platform.release()}, "
        f"load {os.getloadavg()[0]:.1f} at the start. Python {platform.python_version()}, "
        f"{', '.join(f'{name} {version(name)}' for name in packages)}."
    )


@dataclass
class Run:
    seconds: float
    peak_mb: float
    lines: list[tuple[float, str]]  # what it printed, and when


def run(
    command: Iterable[object],
    cwd: Path | None = None,
    env: dict[str, str] | None = None,
    watch: float | None = None,
) -> Run:
    """`watch` is the seconds between looks at memory. Looking takes some of the two cores."""
    words, peak, ended = [str(word) for word in command], 0, threading.Event()

    def look() -> None:
        nonlocal peak
        while not ended.wait(watch):
            peak = max(peak, _resident(process.pid))

    started = time.perf_counter()
    with subprocess.Popen(
        words,
        cwd=cwd,
        env=os.environ | (env or {}),
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        errors="replace",
    ) as process:
        if watch:
            threading.Thread(target=look, daemon=True).start()
        lines = [(time.perf_counter() - started, line) for line in process.stdout or ()]
    seconds = time.perf_counter() - started
    ended.set()
    if process.returncode:
        raise RuntimeError(f"{' '.join(words)} failed:\n{''.join(t for _, t in lines[-40:])}")
    return Run(seconds, peak / 1e6, lines)


def _resident(pid: int) -> int:
    total = 0
    with contextlib.suppress(psutil.NoSuchProcess):
        top = psutil.Process(pid)
        for process in (top, *top.children(recursive=True)):
            with contextlib.suppress(psutil.NoSuchProcess):
                total += process.memory_info().rss
    return total


def side_by_side(job: Callable[[T], R], items: Iterable[T]) -> list[R]:
    with ThreadPoolExecutor(CORES) as pool:
        return list(pool.map(job, items))


def write_files(folder: Path, files: dict[str, bytes]) -> Path:
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    return folder
