"""Frames on a socket: one byte for the kind, four for the length, and the payload."""

import socket

ORDER = b"O"  # to the sandbox, and pickled. Nothing that comes back is ever unpickled.
REPLY = b"R"  # from the sandbox, when it has carried out an order
REQUEST = b"Q"  # from the sandbox, in the middle of an order. It waits for an answer.
HEADER = 5
MAX_PAYLOAD = 96 << 20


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
