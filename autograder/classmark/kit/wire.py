"""Plain data as bytes: all that passes between a check and the code under test.

A message is the length of a JSON tree, the tree, and the raw bytes of its arrays. In the tree, a
JSON object with one key tags whatever JSON lacks. Decoding builds numbers, strings, containers,
arrays and data frames and nothing else, whoever wrote the bytes.
"""

import math
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, MappingView, Sequence, Set
from datetime import date, datetime
from itertools import islice
from json import JSONDecoder, JSONEncoder
from numbers import Number
from typing import Any

import numpy as np
from numpy import asarray, frombuffer, generic, ndarray  # bound now: student code may patch numpy
from numpy.random import Generator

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


def _refuse(value: object) -> Any:
    raise WireError(f"a {type(value).__name__} is not plain data")


def encode(value: object, keep: Callable[[Any], object] = _refuse) -> bytes:
    """`keep` takes anything that is not plain data and gives back what identifies it."""
    encoder = _Encoder(keep)
    tree = _dumps(encoder.tree(value, 0)).encode()
    if len(tree) > MAX_TREE:
        raise WireError(f"it takes more than {MAX_TREE >> 20} MB as text")
    return b"".join((len(tree).to_bytes(4, "big"), tree, *encoder.blobs))


def decode(message: bytes, find: Callable[[Any], object] = _refuse) -> Any:
    """`find` turns what `keep` gave back into the object, or into a handle on it."""
    end = 4 + int.from_bytes(message[:4], "big")
    if len(message) > MAX_MESSAGE or end > min(len(message), 4 + MAX_TREE):
        raise WireError("the message has the wrong length")
    build = _Decoder(message, end, find).build
    try:
        return JSONDecoder(object_hook=build).decode(message[4:end].decode())
    except Exception as error:  # numpy and pandas reject bad parts in many ways
        raise WireError(f"the message is damaged ({type(error).__name__})") from error


class _Encoder:
    def __init__(self, keep: Callable[[Any], object]) -> None:
        self.keep = keep
        self.blobs: list[bytes] = []
        self.bytes_left = MAX_ARRAYS
        self.items_left = MAX_ITEMS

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
        if isinstance(value, ndarray):
            return self.array(asarray(value), depth)
        if isinstance(value, list):
            return self.items(value, depth)
        if isinstance(value, tuple):
            return {"tuple": self.items(value, depth)}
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
            return {"rng": self.tree(value.bit_generator.state, depth)}
        if isinstance(value, Set) and not isinstance(value, MappingView):
            return {"set": self.items(value, depth)}
        if isinstance(value, Sequence | MappingView | Iterator):
            return self.items(value, depth)  # type: ignore[arg-type]
        if pd := sys.modules.get("pandas"):
            if value is pd.NA or value is pd.NaT:
                return math.nan
            if isinstance(value, pd.DataFrame):
                columns = [column.to_numpy() for _, column in value.items()]
                axes = [self.index(value.index), self.index(value.columns)]
                return {"frame": self.items([*axes, columns], depth)}
            if isinstance(value, pd.Series):
                parts = [self.index(value.index), value.to_numpy(), value.name]
                return {"series": self.items(parts, depth)}
            if isinstance(value, pd.Index | pd.api.extensions.ExtensionArray):
                return self.tree(value.to_numpy(), depth)
            if isinstance(value, pd.Interval | pd.Period):
                return str(value)
        if isinstance(value, date):
            return {"time": value.isoformat()}
        return {"object": self.keep(value)}

    def items(self, values: Iterable[Any], depth: int) -> list[Any]:
        taken = list(islice(values, self.items_left + 1))
        self.items_left -= len(taken)
        if self.items_left < 0:
            raise WireError(f"it holds more than {MAX_ITEMS:,} items outside arrays of numbers")
        return [v if type(v) in _ATOMS else self.tree(v, depth + 1) for v in taken]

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


ITERATES = _Encoder.items.__code__  # a lazy result, such as `map(f, rows)`, does its work there


class _Decoder:
    def __init__(self, message: bytes, start: int, find: Callable[[Any], object]) -> None:
        self.message = memoryview(message)
        self.cursor = start  # only ever moves on, so no byte is copied twice
        self.find = find
        self.room = MAX_ARRAYS  # for what takes more memory than it took to send

    def build(self, node: dict[str, Any]) -> object:
        ((tag, parts),) = node.items()
        match tag:
            case "array":
                dtype, shape, size = parts
                if not _DTYPE.fullmatch(dtype):
                    raise WireError(dtype)
                return frombuffer(self.blob(size), dtype).reshape(self.shape(shape)).copy()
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
