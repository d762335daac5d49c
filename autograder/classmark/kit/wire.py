"""Plain data as bytes: all that passes between a check and the code under test.

A message is the length of a JSON tree, the tree, and the raw bytes of its arrays. In the tree, a
JSON object with one key tags whatever JSON lacks.
"""

import re
from typing import Any, NamedTuple

MAX_TREE = 16 << 20
MAX_ARRAYS = 64 << 20
MAX_MESSAGE = 4 + MAX_TREE + MAX_ARRAYS
MAX_ITEMS = 500_000
MAX_DEPTH = 50

DTYPE = re.compile(r"[<>|](b1|[iu][1248]|f(2|4|8|16)|c(8|16|32)|[Mm]8\[(D|h|m|s|ms|us|ns)\])")


class WireError(ValueError):
    """The value is too large to send, or the bytes are not a message."""


class Tag(NamedTuple):
    """Says that an object is shared, not merely copied; see shared.py."""

    number: int
    changed: bool  # or new
    inputs: list[int] | None = (
        None  # for a tensor with a backward pass: the caller's that it reaches
    )


class Parcel(NamedTuple):
    """A library's object, on its way to the code under test; see lending.py."""

    pickled: bytes
    parts: list[Any]
    number: int = 0  # equal to an earlier one's if it is that very object


class Drained(list[Any]):
    """All the items of an iterator, which `next` takes in turn."""

    def __next__(self) -> Any:
        if not self:
            raise StopIteration
        return self.pop(0)


class Record(tuple[Any, ...]):
    """A named tuple."""

    _fields: list[str]

    def __getattr__(self, name: str) -> Any:
        if name not in vars(self).get("_fields", ()):
            raise AttributeError(name)
        return self[self._fields.index(name)]


def refuse(value: object) -> Any:
    raise WireError(f"a {type(value).__name__} is not plain data")
