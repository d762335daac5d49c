"""Keeping grades.csv, report/ and feedback/ up to date with the gradebook."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from zlib import crc32

import msgspec
from filelock import FileLock

from classmark import __version__
from classmark.errors import UserError
from classmark.files import name_as_text, name_on_disk, write_whole
from classmark.gradebook.database import FORMAT
from classmark.gradebook.store import Gradebook
from classmark.reports.layout import FOLDERS, INDEX, LOCK, SHEET, STATE, own_files
from classmark.reports.names import page_names
from classmark.reports.sheet import grades_csv
from classmark.reports.summary import summarise


class _State(msgspec.Struct):
    """What the last complete run wrote."""

    edition: str = ""  # when this changes, so may every page
    revision: str = ""
    files: frozenset[str] = frozenset()
    summaries: bytes = b""  # decoded only if there is work to do


def write_reports(book: Gradebook, folder: Path, jobs: int = 1) -> Path:
    """Rewrite whatever is out of date or missing, and return the class report's path."""
    with _turn(folder):
        _update(book, folder, jobs)
    return folder / INDEX


def retract_reports(folder: Path, before: Mapping[str, str], after: Mapping[str, str]) -> bool:
    """Delete what tells of rows whose revision has changed, and say whether there was any."""
    if not before or before == after:
        return False
    pages = [page for s, page in page_names(before).items() if before[s] != after.get(s)]
    with _turn(folder):
        for name in (SHEET, INDEX, *(name for page in pages for name in own_files(page))):
            (folder / name_on_disk(name)).unlink(missing_ok=True)
    return True


def write_sheet(book: Gradebook, folder: Path) -> None:
    """grades.csv alone, which is quick, to stand while the class is being graded."""
    students = (summarise(row, "", b"") for row in book.rows(brief=True))
    with _turn(folder):
        write_whole(folder / SHEET, grades_csv(book.outline, students))


@contextmanager
def _turn(folder: Path) -> Iterator[None]:
    try:
        for name in FOLDERS:
            (folder / name).mkdir(parents=True, exist_ok=True)
        with FileLock(folder / LOCK):
            yield
    except OSError as error:
        path = error.filename2 or error.filename or folder
        raise UserError(
            f"Cannot write {path}: {error.strerror}. If another program has it open, close that "
            "and run the command again. The grades are safe in the gradebook."
        ) from error


def _update(book: Gradebook, folder: Path, jobs: int) -> None:
    # Read first: a mark that comes in while we write then leaves the reports out of date.
    revision = book.revision
    edition = f"{__version__} {FORMAT} {crc32(msgspec.json.encode(book.outline))}"
    before = _load(folder / STATE)
    present = before.files.intersection(_sweep(folder))
    if (before.edition, before.revision, before.files) == (edition, revision, present):
        return

    from classmark.reports.rewrite import rewrite  # brings in the templates

    # If this run is killed, the next must not believe that the old pages are still in place.
    write_whole(folder / STATE, msgspec.msgpack.encode(_State(files=before.files)))
    summaries = before.summaries if before.edition == edition else b""
    files, summaries = rewrite(book, folder, summaries, present, jobs)
    for name in present - files:
        (folder / name_on_disk(name)).unlink(missing_ok=True)
    write_whole(folder / STATE, msgspec.msgpack.encode(_State(edition, revision, files, summaries)))


def _load(path: Path) -> _State:
    try:
        return msgspec.msgpack.decode(path.read_bytes(), type=_State)
    except (FileNotFoundError, msgspec.DecodeError):
        return _State()


def _sweep(folder: Path) -> Iterator[str]:
    """List the files that are there, and clear away the drafts of a run that was killed."""
    for draft in folder.glob(f".{SHEET}.*.part"):
        draft.unlink()
    if (folder / SHEET).exists():
        yield SHEET
    for inner in FOLDERS:
        for name in os.listdir(folder / inner):
            if name.startswith(".") and name.endswith(".part"):
                (folder / inner / name).unlink()
            else:
                yield f"{inner}/{name_as_text(name)}"
