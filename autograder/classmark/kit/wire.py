"""Plain data as bytes: all that passes between a check and the code under test.

A message is the length of a JSON tree, the tree, and the raw bytes of its arrays. In the tree, a
JSON object with one key tags whatever JSON lacks. Decoding builds numbers, strings, containers,
arrays and data frames and nothing else, whoever wrote the bytes, unless it is given `unpack`.
"""

import math
import re
import sys
from collections.abc import (
    Callable,
    Collection,
    Iterable,
    Iterator,
    Mapping,
    MappingView,
    Sequence,
    Set,
)
from datetime import date, datetime
from io import IOBase
from itertools import islice
from json import JSONDecoder, JSONEncoder
from numbers import Number
from typing import Any, NamedTuple

import numpy as np
from numpy import asarray, frombuffer, generic, ndarray  # bound now: student code may patch numpy
from numpy.random import Generator

from . import tensors

MAX_TREE = 16 << 20
MAX_ARRAYS = 64 << 20
MAX_MESSAGE = 4 + MAX_TREE + MAX_ARRAYS
MAX_ITEMS = 500_000
MAX_DEPTH = 50

_dumps = JSONEncoder(separators=(",", ":"), check_circular=False).encode
_DTYPE = re.compile(r"[<>|](b1|[iu][1248]|f(2|4|8|16)|c(8|16|32)|[Mm]8\[(D|h|m|s|ms|us|ns)\])")
_ATOMS = frozenset({type(None), bool, float, str})
_BIT_GENERATORS = {"PCG64": np.random.PCG64, "PCG64DXSM": np.random.PCG64DXSM}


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


def _refuse(value: object) -> Any:
    raise WireError(f"a {type(value).__name__} is not plain data")


def encode(value: object, keep: Callable[[Any], object] = _refuse) -> bytes:
    """`keep` takes anything that is not plain data and gives back what identifies it."""
    encoder = Encoder(keep)
    return encoder.finish(encoder.tree(value, 0))


def decode(
    message: bytes,
    find: Callable[[Any], object] = _refuse,
    adopt: Callable[[Tag, Any], object] = lambda mark, value: value,
    unpack: Callable[[Parcel], object] = _refuse,
) -> Any:
    """`find` turns what `keep` gave back into the object, or into a handle on it."""
    end = 4 + int.from_bytes(message[:4], "big")
    if len(message) > MAX_MESSAGE or end > min(len(message), 4 + MAX_TREE):
        raise WireError("the message has the wrong length")
    build = _Decoder(message, end, find, adopt, unpack).build
    try:
        return JSONDecoder(object_hook=build).decode(message[4:end].decode())
    except Exception as error:  # numpy and pandas reject bad parts in many ways
        raise WireError(f"the message is damaged ({type(error).__name__})") from error


class Encoder:
    def __init__(
        self,
        keep: Callable[[Any], object],
        mark: Callable[[Any], Tag | None] | None = None,
        staying: Collection[type] = (),
    ) -> None:
        """`mark` is asked about all that can change in place. `staying` types are never data."""
        self.keep, self.mark, self.staying = keep, mark, staying
        self.blobs: list[bytes] = []
        self.bytes_left = MAX_ARRAYS
        self.items_left = MAX_ITEMS

    def finish(self, tree: Any) -> bytes:
        text = _dumps(tree).encode()
        if len(text) > MAX_TREE:
            raise WireError(f"it takes more than {MAX_TREE >> 20} MB as text")
        return b"".join((len(text).to_bytes(4, "big"), text, *self.blobs))

    def copied(self, value: Any, depth: int = 2) -> Any:
        mark, self.mark = self.mark, None
        try:
            return self.tree(value, depth)
        finally:
            self.mark = mark

    def shared(self, value: Any, mark: Tag, depth: int) -> Any:
        """A container always goes whole, since one of its parts may have changed."""
        is_spared = not mark.changed and not isinstance(value, list | dict)
        return {"shared": [*mark, None if is_spared else self.content(value, depth)]}

    def tree(self, value: Any, depth: int) -> Any:
        kind = type(value)
        if kind in _ATOMS:
            return value
        if kind is int:
            if value.bit_length() > 10_000:
                raise WireError("it holds a number with thousands of digits")
            return value
        if depth > MAX_DEPTH:
            raise WireError(f"it is nested more than {MAX_DEPTH} levels deep, or contains itself")
        if kind in self.staying:
            return self.kept(value, depth)
        if self.mark and _can_change(value) and (mark := self.mark(value)):
            return self.shared(value, mark, depth)
        return self.content(value, depth)

    def kept(self, value: Any, depth: int) -> Any:
        if isinstance(key := self.keep(value), Parcel):
            size = self.blob(len(key.pickled), lambda: key.pickled)
            return {"parcel": [{"bytes": size}, self.items(key.parts, depth)]}
        return {"object": key}

    def content(self, value: Any, depth: int) -> Any:
        if isinstance(value, ndarray):
            return self.array(asarray(value), depth)
        if isinstance(value, list):
            return self.items(value, depth)
        if isinstance(value, tuple):
            if fields := getattr(value, "_fields", None):
                return {"record": [list(map(str, fields)), self.items(value, depth)]}
            return {"tuple": self.items(value, depth)}
        if hasattr(type(value), "_shown"):  # a handle, whatever it can do
            return self.kept(value, depth)
        if isinstance(value, Mapping):
            return {"dict": [self.items(value.keys(), depth), self.items(value.values(), depth)]}
        return self.rarer(value, depth + 1)

    def rarer(self, value: Any, depth: int) -> Any:
        if isinstance(value, np.floating | np.complexfloating):
            value = float(value) if isinstance(value, np.floating) else complex(value)
        elif isinstance(value, generic):
            return self.tree(value.item(), depth)
        for base, plain in ((int, int.__int__), (float, float.__float__), (str, str.__str__)):
            if isinstance(value, base):  # a subclass's own __eq__ stays behind
                return self.tree(plain(value), depth)  # type: ignore[arg-type]
        if isinstance(value, complex):
            return {"complex": [value.real, value.imag]}
        if isinstance(value, Number):  # Fraction, Decimal
            return float(value)  # type: ignore[arg-type]
        if isinstance(value, bytes):
            return {"bytes": self.blob(len(value), lambda: value)}
        if isinstance(value, Generator):
            return {"rng": self.copied(value.bit_generator.state, depth)}
        if isinstance(value, slice):
            return {"slice": self.items([value.start, value.stop, value.step], depth)}
        if tensors.is_tensor(value):
            return {"tensor": self.copied(tensors.tensor_parts(value), depth)}
        if tensors.is_sparse(value):
            return {"sparse": self.copied(tensors.sparse_parts(value), depth)}
        if isinstance(value, Set) and not isinstance(value, MappingView):
            return {"set": self.items(value, depth)}
        if isinstance(value, Iterator) and not isinstance(value, IOBase):
            return {"drained": self.items(value, depth)}
        if isinstance(value, Sequence | MappingView):
            return self.items(value, depth)  # type: ignore[arg-type]
        if pd := sys.modules.get("pandas"):
            if value is pd.NA or value is pd.NaT:
                return math.nan
            if isinstance(value, pd.DataFrame):
                columns = [column.to_numpy() for _, column in value.items()]
                axes = [self.index(value.index), self.index(value.columns)]
                return {"frame": self.copied([*axes, columns], depth)}
            if isinstance(value, pd.Series):
                parts = [self.index(value.index), value.to_numpy(), value.name]
                return {"series": self.copied(parts, depth)}
            if isinstance(value, pd.Index | pd.api.extensions.ExtensionArray):
                return self.copied(value.to_numpy(), depth)
            if isinstance(value, pd.Interval | pd.Period):
                return str(value)
        if isinstance(value, date):
            return {"time": value.isoformat()}
        return self.kept(value, depth)

    def items(self, values: Iterable[Any], depth: int) -> list[Any]:
        taken = list(islice(values, self.items_left + 1))
        self.items_left -= len(taken)
        if self.items_left < 0:
            raise WireError(f"it holds more than {MAX_ITEMS:,} items outside arrays of numbers")
        # The rows of a list of lists count as part of it, so that a table is one shared object.
        rows = list if type(values) is list and depth < MAX_DEPTH else None
        return [
            v if type(v) in _ATOMS else (self.items if type(v) is rows else self.tree)(v, depth + 1)
            for v in taken
        ]

    def array(self, value: ndarray, depth: int) -> Any:
        if _DTYPE.fullmatch(value.dtype.str):
            return {"array": [value.dtype.str, value.shape, self.blob(value.nbytes, value.tobytes)]}
        return {"cells": [value.dtype.kind == "U", value.shape, self.items(value.flat, depth)]}

    def blob(self, size: int, content: Callable[[], bytes]) -> int:
        self.bytes_left -= size
        if self.bytes_left < 0:
            raise WireError(f"its arrays take more than {MAX_ARRAYS >> 20} MB")
        self.blobs.append(content())
        return size

    @staticmethod
    def index(index: Any) -> list[Any]:
        return [index.to_numpy(), list(index.names)]


def _can_change(value: object) -> bool:
    if isinstance(value, ndarray | list | dict | set | Generator):
        return not isinstance(value, Drained)
    is_table = type(value).__name__ in ("DataFrame", "Series")
    return is_table or tensors.is_tensor(value) or tensors.is_sparse(value)


ITERATES = Encoder.items.__code__  # a lazy result, such as `map(f, rows)`, does its work there


class _Decoder:
    def __init__(self, message: bytes, start: int, *hooks: Callable[..., object]) -> None:
        self.message = memoryview(message)
        self.cursor = start  # only ever moves on, so no byte is copied twice
        self.find, self.adopt, self.unpack = hooks
        self.room = MAX_ARRAYS  # for what takes more memory than it took to send

    def build(self, node: dict[str, Any]) -> object:
        ((tag, parts),) = node.items()
        match tag:
            case "array":
                dtype, shape, size = parts
                if not _DTYPE.fullmatch(dtype):
                    raise WireError(dtype)
                return frombuffer(self.blob(size), dtype).reshape(self.shape(shape)).copy()
            case "shared":
                return self.adopt(Tag(_as(int, parts[0]), *parts[1:3]), parts[3])
            case "drained":
                return Drained(_as(list, parts))
            case "record":
                record = Record(_as(list, parts[1]))
                record._fields = [_as(str, name) for name in parts[0]][: len(record)]
                return record
            case "slice":
                return slice(*parts)
            case "tensor":
                self.spend(1_000)
                return tensors.tensor_from(*parts)
            case "sparse":
                self.spend(5_000 + 8 * max(self.shape(parts[1])))
                return tensors.sparse_from(*parts)
            case "parcel":
                return self.unpack(Parcel(*parts))
            case "tuple":
                return tuple(_as(list, parts))
            case "dict":
                return dict(zip(_keys(parts[0]), _as(list, parts[1]), strict=True))
            case "set":
                return set(_keys(parts))
            case "bytes":
                return bytes(self.blob(parts))
            case "cells":
                is_text, shape, items = parts
                cells = np.fromiter(_as(list, items), object).reshape(self.shape(shape))
                if is_text:  # every cell becomes as wide as the widest
                    self.spend(4 * len(items) * max((len(_as(str, s)) for s in items), default=0))
                return cells.astype(str) if is_text else cells
            case "complex":
                return complex(*parts)
            case "time":
                return datetime.fromisoformat(parts)
            case "rng":
                bits = _BIT_GENERATORS[parts["bit_generator"]](0)
                bits.state = parts
                self.spend(50_000)
                return Generator(bits)
            case "frame" | "series":
                self.spend(20_000 + (2_000 * len(parts[2]) if tag == "frame" else 0))
                return _table(tag, parts)
            case "object":
                return self.find(parts)
        raise WireError(tag)

    def blob(self, size: int) -> memoryview:
        start, self.cursor = self.cursor, self.cursor + size
        if not start <= self.cursor <= len(self.message):
            raise WireError("blob")
        return self.message[start : self.cursor]

    def shape(self, shape: list[int]) -> list[int]:
        if len(_as(list, shape)) > 32 or any(_as(int, n) < 0 for n in shape):
            raise WireError("shape")
        if 0 in shape:  # (10**9, 0) is free to send, and ruinous to turn into lists
            self.spend(64 * math.prod(n or 1 for n in shape))
        return shape

    def spend(self, size: int) -> None:
        self.room -= size
        if self.room < 0:
            raise WireError("too large")


def _as(kind: type, value: Any) -> Any:
    if type(value) is not kind:
        raise WireError(f"not a {kind.__name__}")
    return value


def _keys(keys: Any) -> list[Any]:
    """Refuse keys made to share one hash, which would take quadratic time to store."""
    if len(_as(list, keys)) - len({hash(key) for key in keys}) > 100:
        raise WireError("colliding keys")
    return list(keys)


def _table(tag: str, parts: list[Any]) -> object:
    import pandas as pd

    def index(labels: ndarray, names: list[Any]) -> Any:
        if len(_as(list, names)) > 1:
            return pd.MultiIndex.from_tuples(_as(ndarray, labels).tolist(), names=names[:32])
        return pd.Index(_as(ndarray, labels), name=names[0], tupleize_cols=False)

    if tag == "series":
        return pd.Series(_as(ndarray, parts[1]), index(*parts[0]), name=parts[2])
    columns = {n: _as(ndarray, column) for n, column in enumerate(_as(list, parts[2]))}
    frame = pd.DataFrame(columns, index(*parts[0]))
    frame.columns = index(*parts[1])
    return frame
