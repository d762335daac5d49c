"""Messages as values. Whoever wrote them, this builds only data, unless it is given `unpack`."""

import math
from collections import Counter, defaultdict
from collections.abc import (
    Callable,
)
from datetime import datetime
from json import JSONDecoder
from typing import Any

import numpy as np
from numpy import frombuffer, ndarray  # bound now: student code may patch numpy
from numpy.random import Generator

from . import tensors
from .wire import (
    DTYPE,
    MAX_ARRAYS,
    MAX_MESSAGE,
    MAX_TREE,
    Drained,
    Parcel,
    Record,
    Tag,
    WireError,
    refuse,
)

_BIT_GENERATORS = {"PCG64": np.random.PCG64, "PCG64DXSM": np.random.PCG64DXSM}


def decode(
    message: bytes,
    find: Callable[[Any], object] = refuse,
    adopt: Callable[[Tag, Any], object] = lambda mark, value: value,
    unpack: Callable[[Parcel], object] = refuse,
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
                if not DTYPE.fullmatch(dtype):
                    raise WireError(dtype)
                return frombuffer(self.blob(size), dtype).reshape(self.shape(shape)).copy()
            case "shared":
                return self.adopt(Tag(_as(int, parts[0]), *parts[1:3]), parts[3])
            case "defaults":
                return defaultdict(parts[1] if callable(parts[1]) else None, _as(dict, parts[0]))
            case "counter":
                return Counter(_as(dict, parts))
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
