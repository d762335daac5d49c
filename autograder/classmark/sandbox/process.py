"""The grader's end of one sandboxed process. Nothing that the process sends is trusted."""

import contextlib
import pickle
import select
import signal
import socket
import sys
import time
from collections.abc import Callable
from pathlib import Path

from classmark.sandbox.channel import HEADER, MAX_PAYLOAD, ORDER, REPLY, REQUEST, frame

_POLL = 0.1
_CLOCK_INTERVAL = 0.02  # most replies come far sooner, and are not worth a look at the clock


class ProcessLost(Exception):
    """The process is gone. The message says why, in words for a student."""


class OutOfTime(ProcessLost):
    """The process had to be stopped."""


class SandboxedProcess:
    """Limits count processor time and sleep, so that a busy machine does not use them up."""

    def __init__(self, channel: socket.socket, pid: int, stop: Callable[[], int | None]) -> None:
        channel.setblocking(False)
        self._channel, self._pid, self._stop = channel, pid, stop
        self._buffer = bytearray()
        self.alive = True
        self._processor = self._slept = 0.0
        self._polled_at = time.monotonic()
        self.allow(0)

    @property
    def spent(self) -> float:
        """Seconds of processor time and of sleep."""
        return self._processor + self._slept

    def allow(self, seconds: float) -> None:
        """Start a new time limit."""
        self._seconds, self._started = seconds, time.monotonic()
        self._processor_at_start, self._slept_at_start = self._processor, self._slept

    def close(self) -> int | None:
        if not self.alive:
            return None
        self._read_clock()
        self.alive = False
        try:
            return self._stop()
        finally:
            self._channel.close()

    def send(self, message: object) -> None:
        rest = memoryview(frame(ORDER, pickle.dumps(message, 4)))
        while rest:
            try:
                rest = rest[self._channel.send(rest) :]
            except BlockingIOError:
                self._wait([], [self._channel])
            except OSError:
                raise self._lost() from None

    def receive(self) -> tuple[bytes, bytes]:
        """The kind and the payload of the next frame."""
        buffer = self._buffer
        while True:
            if len(buffer) >= HEADER:
                end = HEADER + int.from_bytes(buffer[1:HEADER], "big")
                if end > MAX_PAYLOAD or buffer[:1] not in (REPLY, REQUEST):
                    raise self._lost()
                if len(buffer) >= end:
                    kind, payload = bytes(buffer[:1]), bytes(buffer[HEADER:end])
                    del buffer[:end]
                    return kind, payload
            if self._wait([self._channel], []):
                try:
                    piece = self._channel.recv(1 << 16)
                except OSError:
                    piece = b""
                if not piece:
                    raise self._lost()
                buffer += piece

    def _lost(self) -> ProcessLost:
        return ProcessLost(f"It stopped the Python process{_cause(self.close())}.")

    def _wait(self, reading: list[socket.socket], writing: list[socket.socket]) -> bool:
        """Whether there is something to read. Raises OutOfTime."""
        began = time.monotonic()
        ready = bool(select.select(reading, writing, [], _POLL)[0])
        if (now := time.monotonic()) - self._polled_at < _CLOCK_INTERVAL:
            return ready
        before = self._processor
        self._read_clock()
        if (waited := now - began) >= _POLL and self._is_asleep():
            self._slept += max(0, min(waited, 2 * _POLL) - (self._processor - before))
        seconds = self._seconds
        if self._slept - self._slept_at_start > seconds:
            message = f"It slept or waited for more than {seconds:.3g} s."
        # The process stops itself first, and says where it was, unless it is in compiled code.
        elif (
            self._processor - self._processor_at_start > seconds + 0.3
            or began - self._started > 60 * seconds + 60
        ):
            message = f"It was still running after {seconds:.3g} s of processor time."
        else:
            return ready
        self.close()
        raise OutOfTime(message)

    def _read_clock(self) -> None:
        if sys.platform == "linux":
            with contextlib.suppress(OSError):  # it has just ended
                self._processor = time.clock_gettime(~self._pid << 3 | 2)  # clock_getcpuclockid
        else:
            self._processor += time.monotonic() - max(self._polled_at, self._started)
        self._polled_at = time.monotonic()

    def _is_asleep(self) -> bool:
        try:
            return Path(f"/proc/{self._pid}/stat").read_bytes().rpartition(b") ")[2][:1] in b"STt"
        except OSError:
            return False


def _cause(status: int | None) -> str:
    if status is None or status == -9:
        return ""
    return f" ({signal.strsignal(-status)})" if status < 0 else f" (exit code {status})"
