"""Values as messages; wire.py has the format."""

import math
import sys
from collections import Counter, defaultdict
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
from datetime import date
from io import IOBase
from itertools import islice
from json import JSONEncoder
from numbers import Number
from typing import Any

import numpy as np
from numpy import asarray, generic, ndarray  # bound now: student code may patch numpy
from numpy.random import Generator

from . import tensors
from .show import is_table
from .wire import (
    DTYPE,
    MAX_ARRAYS,
    MAX_DEPTH,
    MAX_ITEMS,
    MAX_TREE,
    Drained,
    Parcel,
    Tag,
    WireError,
    refuse,
)

_dumps = JSONEncoder(separators=(",", ":"), check_circular=False).encode
_ATOMS = frozenset({type(None), bool, float, str})


def encode(value: object, keep: Callable[[Any], object] = refuse) -> bytes:
    """`keep` takes anything that is not plain data and gives back what identifies it."""
    encoder = Encoder(keep)
    return encoder.finish(encoder.tree(value, 0))


class Encoder:
    def __init__(
        self,
        keep: Callable[[Any], object],
        mark: Callable[[Any], Tag | None] | None = None,
        staying: Collection[type] = (),
    ) -> None:
        """`mark` is asked about all that can change in place. `staying` types are never data."""
        self.keep, self.mark, self.staying = keep, mark, staying
        self.has_run_code = False  # a generator's, which may have changed anything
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
        if kind in self.staying or hasattr(kind, "_shown"):  # a handle is never data
            return self.kept(value, depth)
        if self.mark and _can_change(value) and (mark := self.mark(value)):
            return self.shared(value, mark, depth)
        return self.content(value, depth)

    def kept(self, value: Any, depth: int) -> Any:
        if isinstance(key := self.keep(value), Parcel):
            size = self.blob(len(key.pickled), lambda: key.pickled)
            return {"parcel": [{"bytes": size}, self.items(key.parts, depth), key.number]}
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
        # datascience's Table is a mapping in name only.
        if isinstance(value, Mapping) and callable(type(value).values):
            items = {"dict": [self.items(value.keys(), depth), self.items(value.values(), depth)]}
            if isinstance(value, defaultdict) and value.default_factory:
                return {"defaults": [items, self.kept(value.default_factory, depth)]}
            return {"counter": items} if isinstance(value, Counter) else items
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
            self.has_run_code = True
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
        if DTYPE.fullmatch(value.dtype.str):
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
    return is_table(value) or tensors.is_tensor(value) or tensors.is_sparse(value)


ITERATES = Encoder.items.__code__  # a lazy result, such as `map(f, rows)`, does its work there
