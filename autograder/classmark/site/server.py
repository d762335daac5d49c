"""`classmark review`: serve the marking page until it is stopped."""

import os
import signal
import tempfile
import threading
import webbrowser
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from classmark.errors import UserError
from classmark.gradebook.history import login_name
from classmark.gradebook.store import Gradebook
from classmark.site.api import Reply, Request
from classmark.site.publisher import Publisher
from classmark.site.web import Site


def serve(
    folder: Path, *, port: int = 0, who: str | None = None, open_browser: bool = True
) -> None:
    """Print the page's address and run until Ctrl-C or SIGTERM. Marks are signed by `who`."""
    marker = (who or "").strip() or login_name()
    publisher = Publisher(folder)

    def answer(request: Request) -> Reply:
        with Gradebook.open(folder) as book:
            return request.answer(book, marker) | {"problem": publisher.problem}

    with ExitStack() as stack:
        title = stack.enter_context(Gradebook.open(folder)).outline.title
        try:
            site = stack.enter_context(Site(port, answer))
        except (OSError, OverflowError) as error:
            raise UserError(
                f"Cannot listen on port {port}: {error}. Choose another, or leave --port out."
            ) from error
        stack.enter_context(_stopped_by_signals())
        publisher.start()
        with suppress(KeyboardInterrupt):
            print(f"Marking {title} as {marker}. Keep this address to yourself:", flush=True)
            print(f"\n    {site.address}\n\nMarks are saved at once. Ctrl-C stops.", flush=True)
            if open_browser:
                stack.enter_context(_browser_at(site.address, folder))
            site.serve_forever()
        site.server_close()
        publisher.finish()
    print(f"{folder / 'grades.csv'} and the feedback are up to date.")


@contextmanager
def _stopped_by_signals() -> Iterator[None]:
    """Treat SIGTERM and a closed terminal like Ctrl-C, so that the files are written first."""
    numbers = [signal.SIGINT, signal.SIGTERM]
    if hasattr(signal, "SIGHUP") and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # nohup
        numbers.append(signal.SIGHUP)
    if threading.current_thread() is not threading.main_thread():
        numbers = []
    before = {number: signal.signal(number, signal.default_int_handler) for number in numbers}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


@contextmanager
def _browser_at(address: str, folder: Path) -> Iterator[None]:
    """Open the page by way of a private file, since anyone can read a browser's command line.

    The file lies beside the gradebook because browsers packaged as snaps cannot read /tmp.
    """
    descriptor, name = tempfile.mkstemp(prefix="open-review-", suffix=".html", dir=folder)
    door = Path(name).resolve()
    try:
        with os.fdopen(descriptor, "w") as page:
            page.write(f'<!doctype html><meta http-equiv="refresh" content="0;url={address}">')
        # Some browsers do not return until they are closed.
        threading.Thread(target=webbrowser.open, args=[door.as_uri()], daemon=True).start()
        yield
    finally:
        door.unlink(missing_ok=True)
