"""Joins an output folder to a Canvas assignment, in both directions."""

import hashlib
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path

from filelock import FileLock, Timeout

from classmark.errors import UserError
from classmark.gradebook.database import FILE_NAME
from classmark.gradebook.postings import Journal, posted_to
from classmark.gradebook.store import Gradebook
from classmark.lms.attempt import Delivery
from classmark.lms.canvas.address import AssignmentAddress, read_address
from classmark.lms.canvas.api import CanvasClient
from classmark.lms.canvas.evidence import same_assignment, uploads_named
from classmark.lms.canvas.finished import graded_class
from classmark.lms.canvas.plan import PushPlan
from classmark.lms.canvas.planning import EarlierTransfers, make_plan
from classmark.lms.canvas.pull import pull
from classmark.lms.canvas.push import Poster
from classmark.reports.pages import Pages

FETCHED = ".fetched"


@contextmanager
def pulling(url: str | None, token: str, out: Path) -> Iterator[Delivery]:
    """The fetched files stay for the next try, unless the block ends well."""
    known = set()
    origin, addresses, downloaded = "", [], []
    if (out / FILE_NAME).is_file():
        with Gradebook.open(out) as book:
            origin, addresses = book.origin, _addresses(book)
            # The first pull takes everything, which shows whether earlier downloads belong to it.
            if origin:
                known = book.known_attempts("canvas")
            else:
                downloaded = book.submissions()
    address = _address(url, addresses)
    if addresses and str(address) not in addresses:
        raise _other_assignment(out, addresses[0], "Choose another folder with --out.")
    out.mkdir(parents=True, exist_ok=True, mode=0o700)
    with _lock(out):
        # Each Canvas numbers its files in its own way.
        folder = out / FETCHED / hashlib.sha256(address.site.encode()).hexdigest()[:8]
        delivery = pull(str(address), folder, known, token)
        uploads = {number for one in delivery.attempts for number in uploads_named(one.file)}
        if same_assignment(downloaded, uploads) is False:
            raise _other_assignment(out, "another assignment", "Choose another folder with --out.")
        yield delivery
        shutil.rmtree(out / FETCHED)


@contextmanager
def pushing(url: str | None, token: str, folder: Path) -> Iterator[tuple[PushPlan, Poster]]:
    """The plan, and what carries it out. No other push can begin until the block ends."""
    with Gradebook.open(folder) as book, _lock(folder):
        addresses = _addresses(book)
        address = _address(url, addresses)
        if book.origin not in ("", str(address)):
            raise _other_assignment(folder, book.origin, "Leave out --canvas to post them there.")
        outline, journal = book.outline, Journal(book.database, str(address))
        render = partial(Pages(outline).student, page="", staff=False)
        graded = graded_class(outline, book.rows(), render)
        with CanvasClient(address, token) as client:
            plan = make_plan(
                client, graded, EarlierTransfers(journal, addresses, bool(book.origin))
            )
            yield plan, Poster(client, journal, lambda who: render(book.row(who)), outline.name)


def _addresses(book: Gradebook) -> list[str]:
    return [book.origin] if book.origin else posted_to(book.database)


def _address(url: str | None, earlier: list[str]) -> AssignmentAddress:
    if url is None and len(earlier) != 1:
        raise UserError("Give the assignment's address with --canvas, as the browser shows it.")
    return read_address(earlier[0] if url is None else url)


def _other_assignment(folder: Path, which: str, advice: str) -> UserError:
    return UserError(f"{folder} holds the grades of {which}. {advice}")


@contextmanager
def _lock(folder: Path) -> Iterator[None]:
    with ExitStack() as held:
        try:
            held.enter_context(FileLock(folder / ".canvas.lock", timeout=0))
        except Timeout:
            raise UserError(f"Another pull or push is at work in {folder}. Wait for it.") from None
        yield
