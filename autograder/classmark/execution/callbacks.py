"""Carries a request through, with all the callbacks that the code under test makes meanwhile."""

import contextlib
import signal
import threading
from collections.abc import Callable, Iterator

from classmark.kit.replies import CallRequest
from classmark.sandbox.process import OutOfTime


class _Overrun(BaseException):
    """Passes through whatever a check's own function would catch."""


def is_callback(reply: bytes) -> bool:
    return reply.startswith(b'["callback"', 4)


def with_callbacks(
    reply: bytes,
    request: CallRequest,
    resume: Callable[[bytes], bytes],
    time_left: Callable[[], float],
) -> bytes:
    """The final reply. Raises OutOfTime, since the student's code chooses how long this takes."""
    while request.call_back and is_callback(reply):
        try:
            with _limited(time_left()):
                answer = request.call_back(reply)
        except _Overrun:
            raise OutOfTime(
                "It ran out of time, with the calls of the function passed to it."
            ) from None
        reply = resume(answer)
    return reply


@contextlib.contextmanager
def _limited(seconds: float) -> Iterator[None]:
    """A check's function may never return, on an argument that its author did not think of."""
    if seconds <= 0:
        raise _Overrun
    can_interrupt = threading.current_thread() is threading.main_thread()
    if (
        not (can_interrupt and hasattr(signal, "setitimer"))
        or signal.getitimer(signal.ITIMER_VIRTUAL)[0]
    ):
        yield
        return

    def interrupt(*_: object) -> None:
        raise _Overrun

    signal.signal(signal.SIGVTALRM, interrupt)
    signal.setitimer(signal.ITIMER_VIRTUAL, seconds, 0.1)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
