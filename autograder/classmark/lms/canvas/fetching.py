"""Brings students' files on to the disk. They are named by number, never as the server says."""

from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path
from threading import Event

from tqdm import tqdm

from classmark.errors import Refused
from classmark.files import replacing
from classmark.lms.canvas.api import CanvasClient
from classmark.lms.canvas.records import CanvasFile
from classmark.lms.canvas.transport import Declined
from classmark.notebooks.zips import MAX_BYTES

# Canvas holds back a part of the quota for each request under way, and has room for a few.
AT_ONCE = 4


def place_of(file: CanvasFile, folder: Path) -> Path:
    return folder / str(file.id)


def fetch_files(client: CanvasClient, files: Iterable[CanvasFile], folder: Path) -> dict[int, str]:
    """Fetch those that are not there yet. Give the reason for each that cannot be had, by id."""
    wanted = {file.id: file for file in files if not place_of(file, folder).exists()}
    failures: dict[int, str] = {}
    stop = Event()

    def fetch(file: CanvasFile) -> None:
        try:
            _fetch(client, file, place_of(file, folder), stop)
        except (Declined, Refused) as reason:
            failures[file.id] = str(reason)

    tqdm.monitor_interval = 0  # its thread would make it unsafe to fork a worker
    with ThreadPoolExecutor(AT_ONCE) as threads:
        try:
            done = as_completed([threads.submit(fetch, file) for file in wanted.values()])
            for job in tqdm(
                done, "Fetching", len(wanted), leave=False, disable=None, unit=" files"
            ):
                job.result()
        finally:
            stop.set()
            threads.shutdown(cancel_futures=True)
    return failures


def _fetch(client: CanvasClient, file: CanvasFile, path: Path, stop: Event) -> None:
    if not file.url:
        raise Refused("Canvas has locked it")
    with replacing(path) as stream:
        for piece in client.download(file.url):
            if stop.is_set():
                raise Refused("interrupted")
            stream.write(piece)
            if stream.tell() > (MAX_BYTES if file.size is None else file.size):
                break
        # A page that asks for a login would otherwise be graded as the student's work.
        if file.size not in (None, stream.tell()):
            raise Refused("what came has another size")
