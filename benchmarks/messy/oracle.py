"""Runs a notebook as Restart and Run All would, in a new ipykernel in the unzipped student.zip.

Each kernel is forked from a process that has only imported the libraries, since importing them
takes several times as long as a whole notebook does.
"""

import asyncio
import hashlib
import multiprocessing
import os
import sys
import tempfile
import zipfile
from pathlib import Path
from typing import Any

import msgspec
import nbformat
from claims import watchlist_for
from jupyter_client.asynchronous.client import AsyncKernelClient
from jupyter_client.connect import write_connection_file
from nbclient import NotebookClient
from releases import Release
from sightings import Sighting, Watchlist
from work import Work

PRELOADED = [
    "ipykernel.kernelapp",
    "ipykernel.debugger",
    "matplotlib.pyplot",
    "nbclient",
    "otter",
    "pandas",
    "pytest",
    "classmark.results",
    "msgspec",
    "sklearn.metrics",
]
PATIENCE = 600  # seconds, for one cell on a busy machine
LAST_CELL = "__import__('otter').check_at_the_end()"


def sightings_of(work: Work, cache: Path) -> list[Sighting]:
    watchlist = watchlist_for(work)
    code = [cell.source for cell in work.cells if cell.role != "text"]
    folder = cache / f"{work.release.name}-{_handouts_key(work.release)}"
    stored = folder / f"{_digest(code, watchlist)}.jsonl"
    if not stored.exists():
        folder.mkdir(parents=True, exist_ok=True)
        unfinished = stored.with_suffix(f".{os.getpid()}")
        unfinished.write_bytes(_run(work, watchlist))
        unfinished.replace(stored)
    return msgspec.json.Decoder(Sighting).decode_lines(stored.read_bytes())


def _digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:24]


def _handouts_key(release: Release) -> str:
    """The code and data beside the notebook. Hints and the number of hidden checks are left out,
    since they cannot change a verdict."""
    with zipfile.ZipFile(release.student_zip) as archive:
        files = [
            (file.filename, file.CRC)
            for file in archive.infolist()
            if file.filename.endswith((".py", ".csv")) and not file.filename.startswith("tests/")
        ]
    return _digest(sorted(files), Path(__file__).with_name("recorder.py").read_text())


def _run(work: Work, watchlist: Watchlist) -> bytes:
    os.environ["PYDEVD_DISABLE_FILE_VALIDATION"] = "1"  # or the kernel's debugger prints advice
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(PRELOADED)
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        with zipfile.ZipFile(work.release.student_zip) as archive:
            archive.extractall(scratch / "student")
        (scratch / "student" / f"{work.release.name}.ipynb").write_text(work.notebook())
        connection = str(scratch / "kernel.json")
        write_connection_file(connection, transport="ipc", ip=str(scratch / "socket"), key=b"key")
        kernel = context.Process(target=_be_the_kernel, args=(scratch, watchlist))
        kernel.start()
        try:
            asyncio.run(_run_all(work, connection))
        finally:
            kernel.kill()
            kernel.join()
        return (scratch / "sightings").read_bytes()


async def _run_all(work: Work, connection: str) -> None:
    notebook = nbformat.reads(work.notebook(), 4)  # type: ignore[no-untyped-call]
    notebook.cells.append(nbformat.v4.new_code_cell(LAST_CELL))  # type: ignore[no-untyped-call]
    client = NotebookClient(notebook, allow_errors=True, timeout=PATIENCE)
    client.kc = AsyncKernelClient(connection_file=connection)
    client.kc.load_connection_file()
    client.kc.start_channels(hb=False)  # a busy machine makes a heart miss beats
    client.kc.allow_stdin = False
    try:
        await client.kc.wait_for_ready(PATIENCE)
        for index, cell in enumerate(notebook.cells):
            await client.async_execute_cell(cell, index)
    finally:
        client.kc.stop_channels()
    for output in notebook.cells[-1].outputs:
        if output.output_type == "error":
            raise RuntimeError(f"{work.name}: " + "\n".join(output.traceback))


def _be_the_kernel(scratch: Path, watchlist: Watchlist) -> None:
    import matplotlib
    from ipykernel.kernelapp import IPKernelApp
    from recorder import Recorder

    os.chdir(scratch / "student")
    sys.path.remove(str(Path(__file__).parent))
    os.environ["IPYTHONDIR"] = str(scratch / "ipython")
    kernel: Any = IPKernelApp.instance(parent_handle=os.getppid())  # it ends when that process does
    kernel.initialize(["-f", str(scratch / "kernel.json"), "--log-level=ERROR"])
    # The kernel has just named its backend, which matplotlib would have read on being imported.
    matplotlib.rcParams["backend"] = os.environ["MPLBACKEND"]
    log, tests = str(scratch / "sightings"), str(scratch / "student/tests")
    Recorder(kernel.shell, watchlist, log, tests).install()
    kernel.start()
