"""One grader at a time in an output folder.

The lock ends with its process, however that dies. filelock closes it in forked workers, so they
do not keep it alive.
"""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from classmark.errors import UserError


class _Taken(UserError):
    """Another grader holds the folder."""


@contextmanager
def grading_lock(folder: Path, patience: float = 0.5) -> Iterator[None]:
    """Hold the folder, or raise UserError if another grader does for `patience` seconds."""
    with ExitStack() as held:
        try:
            held.enter_context(FileLock(folder / ".grading.lock", timeout=patience))
        except Timeout:
            raise _Taken(
                f"Another `classmark grade` is at work in {folder}. "
                "Wait for it, or choose another folder with --out."
            ) from None
        except OSError as error:
            raise UserError(f"Cannot write in {folder}: {error}.") from error
        yield


def being_graded(folder: Path) -> bool:
    try:
        with grading_lock(folder, patience=0):
            return False
    except _Taken:
        return True
