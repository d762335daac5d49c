"""Frames on a socket: one byte for the kind, four for the length, and the payload."""

import socket

ORDER = b"O"  # to the sandbox: a pickled method call. Nothing that comes back is ever unpickled.
CALL = b"C"  # to the sandbox: a check's request
REPLY = b"R"
STAND_IN = b"S"  # from the sandbox: a name, a space, and arguments for the reference
HEADER = 5

# Code gets this many times its time limit when the grader itself slows it down, or when it prints
# a flood. It is also when the judge stops a process that cannot stop itself.
ALLOWANCE = 4


def frame(kind: bytes, payload: bytes) -> bytes:
    return kind + len(payload).to_bytes(4, "big") + payload


def receive(channel: socket.socket) -> tuple[bytes, bytes]:
    """The next frame from a trusted peer."""
    header = _exactly(channel, HEADER)
    return header[:1], _exactly(channel, int.from_bytes(header[1:], "big"))


def _exactly(channel: socket.socket, size: int) -> bytes:
    pieces = []
    while size:
        if not (piece := channel.recv(size)):
            raise EOFError
        pieces.append(piece)
        size -= len(piece)
    return b"".join(pieces)
