"""The judge's end of one sandboxed process. Nothing that the process sends is trusted."""

import pickle
import select
import signal
import socket
import time
from collections.abc import Callable
from pathlib import Path

from classmark.kit.outcome import Outcome
from classmark.kit.responder import failure
from classmark.kit.wire import MAX_MESSAGE
from classmark.sandbox.channel import ALLOWANCE, CALL, HEADER, ORDER, REPLY, STAND_IN, frame

Relay = Callable[[str, bytes], bytes]
_POLL = 0.1
_TIMED_OUT = b'["timed out"'
_OUT_OF_MEMORY = b'["raised","MemoryError"'


class _Lost(Exception):
    """The process has to go. The argument is the reply to give in its place, if known."""


class Clock:
    """CPU time and idle time, so that a busy machine does not use up a student's limit."""

    def __init__(self, pid: int, seconds: float) -> None:
        self.pid, self.seconds = pid, seconds
        self.started = self.read_at = time.monotonic()
        self.cpu = self.idle = 0.0
        self._total: float | None = None
        self.relayed = False

    def check(self) -> None:
        now = time.monotonic()
        if (passed := now - self.read_at) < _POLL:
            return
        self.read_at = now
        try:
            fields = Path(f"/proc/{self.pid}/stat").read_bytes().rpartition(b") ")[2].split()
        except OSError:  # not Linux
            self.cpu += passed
        else:
            total = (int(fields[11]) + int(fields[12])) / 100
            used = 0.0 if self._total is None else total - self._total
            self._total, self.cpu = total, self.cpu + used
            if fields[0] in b"STt" and not self.relayed:
                self.idle += max(0, min(passed, 2 * _POLL) - used)
        self.relayed = False
        if self.idle > 2 * self.seconds:
            message = f"It slept or waited for more than {2 * self.seconds:g} s."
        elif self.cpu > ALLOWANCE * self.seconds + 1 or now - self.started > 60 * self.seconds + 60:
            message = f"It was still running after {self.seconds:g} s of processor time."
        else:
            return
        raise _Lost(failure(Outcome.TIMED_OUT, message=message))


class Process:
    def __init__(self, channel: socket.socket, pid: int, stop: Callable[[], int | None]) -> None:
        channel.setblocking(False)
        self._channel, self._pid, self._stop = channel, pid, stop
        self._buffer = bytearray()
        self.alive = True
        self.spent = 0.0  # CPU and idle time

    def close(self) -> int | None:
        if not self.alive:
            return None
        self.alive = False
        try:
            return self._stop()
        finally:
            self._channel.close()

    @property
    def waiting(self) -> bool:
        """Whether it is still there, which it is not if its server has gone."""
        return self.alive and not select.select([self._channel], [], [], 0)[0]

    def order(
        self, method: str, *args: object, seconds: float = 10, relay: Relay | None = None
    ) -> bytes:
        return self._converse(frame(ORDER, pickle.dumps((method, args), 4)), seconds, relay)

    def call(self, request: bytes, seconds: float, relay: Relay | None = None) -> bytes:
        return self._converse(frame(CALL, request), seconds, relay)

    def _converse(self, message: bytes, seconds: float, relay: Relay | None) -> bytes:
        """Always gives a reply. After a fault the process is gone, and `alive` is false."""
        clock = Clock(self._pid, seconds)
        try:
            while True:
                self._send(message, clock)
                kind, payload = self._receive(clock)
                if kind == REPLY:
                    break
                if kind != STAND_IN or relay is None:
                    raise _Lost
                name, _, request = payload.partition(b" ")
                message = frame(REPLY, relay(name.decode(errors="replace"), request))
                clock.relayed = True
                clock.check()
        except (_Lost, OSError) as lost:
            status = self.close()
            return lost.args[0] if isinstance(lost, _Lost) and lost.args else _crash(status)
        finally:
            # Calls too short to be measured still count for something, even on a busy machine.
            self.spent += max(clock.cpu + clock.idle, (time.monotonic() - clock.started) / 10)
        if payload.startswith((_TIMED_OUT, _OUT_OF_MEMORY), 4):
            self.close()  # whatever it hoarded must not be held against the next call
        return payload

    def _send(self, message: bytes, clock: Clock) -> None:
        rest = memoryview(message)
        while rest:
            try:
                rest = rest[self._channel.send(rest) :]
            except BlockingIOError:
                select.select([], [self._channel], [], _POLL)
                clock.check()

    def _receive(self, clock: Clock) -> tuple[bytes, bytes]:
        buffer = self._buffer
        while True:
            if len(buffer) >= HEADER:
                end = HEADER + int.from_bytes(buffer[1:HEADER], "big")
                if end > MAX_MESSAGE + 1000 or buffer[:1] not in (REPLY, STAND_IN):
                    raise _Lost
                if len(buffer) >= end:
                    kind, payload = bytes(buffer[:1]), bytes(buffer[HEADER:end])
                    del buffer[:end]
                    return kind, payload
            if select.select([self._channel], [], [], _POLL)[0]:
                if not (piece := self._channel.recv(1 << 16)):
                    raise _Lost
                buffer += piece
            clock.check()


def _crash(status: int | None) -> bytes:
    if status is None or status == -9:
        cause = ""
    elif status < 0:
        cause = f" ({signal.strsignal(-status)})"
    else:
        cause = f" (exit code {status})"
    return failure(Outcome.CRASHED, message=f"It stopped the Python process{cause}.")
