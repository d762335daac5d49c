"""Data that both sides of the border have a copy of, and that either may change in place.

Each such array, table or container has a number: positive if the caller sent it, and negative if
the responder did. Every message tells of those that have changed. An object keeps its number only
while the code under test holds on to it, so that plain functions leave nothing to keep track of.
"""

import sys
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from numbers import Number
from typing import Any

import numpy as np

from . import tensors
from .encoding import Encoder, encode
from .show import is_table
from .wire import MAX_ARRAYS, MAX_DEPTH, MAX_ITEMS, Tag, WireError

_MOST_SHARED = 4000  # past this, further objects go as mere copies
_MOST_GRAPHS = 64  # tensors that are kept for a backward pass that may yet come
_BY_VALUE = (str, bytes, Number, type(None))


@dataclass(eq=False)
class SharedObject:
    value: Any
    number: int
    origin: str = ""  # the argument that it came in; empty if the responder made it
    state: object = None  # as the other side knows it


_UNHELD = sys.getrefcount((_probe := SharedObject([], 0)).value)


def _state(value: Any) -> object:
    """Differs once the object has changed. It holds on to nothing, and uses no iterator up."""
    if isinstance(value, np.ndarray):
        return value.shape, value.dtype.str, np.ndarray.tobytes(value)
    if isinstance(value, dict):
        return _shallow(value.keys(), 0), _shallow(value.values(), 0)
    if isinstance(value, list | set):
        return _shallow(value, 0)
    try:
        return encode(value, id)
    except WireError:
        return None


def _shallow(items: Iterable[Any], depth: int) -> list[object]:
    return [
        item
        if isinstance(item, _BY_VALUE)
        else _shallow(item, depth + 1)
        if type(item) in (list, tuple) and depth < 3
        else (id(item),)
        for item in items
    ]


def _overwrite(old: Any, new: Any) -> None:
    if isinstance(old, np.ndarray):
        if old.shape != new.shape:
            old.shape = new.shape
        old[...] = new
    elif isinstance(old, list):
        old[:] = new
    elif isinstance(old, dict | set):
        old.clear()
        old.update(new)  # a Counter adds, but it is empty by now
    elif isinstance(old, np.random.Generator):
        old.bit_generator.state = new.bit_generator.state
    elif tensors.is_tensor(old):
        tensors.overwrite_tensor(old, new)
    elif is_table(old) or tensors.is_sparse(old):
        old.__init__(new)


class SharedData:
    """One side's copies."""

    def __init__(self, sign: int) -> None:
        self.entries: dict[int, SharedObject] = {}
        self._by_identity: dict[int, SharedObject] = {}
        self._sign, self._count = sign, 0
        self._changed: dict[SharedObject, None] = {}
        self._diverged = self._has_aliases = False

    def clear(self) -> None:
        self.keep_only(())

    def keep_only(self, numbers: Iterable[int]) -> None:
        self.entries = {n: self.entries[n] for n in numbers if n in self.entries}
        self._by_identity = {id(entry.value): entry for entry in self.entries.values()}
        self._count = self._count if self.entries else 0

    def note_changes(self) -> None:
        """Call before writing a message."""
        self._changed = {e: None for e in self.entries.values() if _state(e.value) != e.state}

    def mark(self, value: object, origin: str | None, anew: bool = False) -> Tag | None:
        """How an object goes into a message. With no `origin`, a new one is only copied.

        With `anew`, one that this side has sent before gets another copy on the other side.
        """
        entry = self._by_identity.get(id(value))
        if entry and not (anew and entry.number * self._sign > 0):
            return self._known(entry)
        has_graph = self._sign < 0 and tensors.is_tensor(value) and value.grad_fn is not None  # type: ignore[attr-defined]
        if (origin is None and not has_graph) or len(self.entries) >= _MOST_SHARED:
            return None
        self._count += 1
        self._add(SharedObject(value, self._sign * self._count, origin or ""))
        leaves = (self._by_identity.get(id(leaf)) for leaf in tensors.leaves_of(value))
        inputs = [leaf.number for leaf in leaves if leaf and leaf.number > 0] if has_graph else None
        return Tag(self._sign * self._count, True, inputs)

    def _known(self, entry: SharedObject) -> Tag:
        if changed := entry in self._changed:
            del self._changed[entry]
            entry.state = _state(entry.value)
        return Tag(entry.number, changed)

    def _add(self, entry: SharedObject) -> None:
        entry.state = _state(entry.value)
        self.entries[entry.number] = self._by_identity[id(entry.value)] = entry

    def other_changes(self, encoder: Encoder) -> list[Any]:
        """The trees of the changed objects that the message does not hold yet."""
        trees = []
        while self._changed:
            entry = next(iter(self._changed))
            trees.append(encoder.shared(entry.value, self._known(entry), 1))
        return trees

    def adopt(self, mark: Tag, new: Any, accepts: Callable[[SharedObject], bool]) -> Any:
        """The object that a marked part of a message stands for. `new` is None if it was spared."""
        entry = self.entries.get(mark.number)
        if entry is None:
            is_sound = mark.number * self._sign < 0 and len(self.entries) < 2 * _MOST_SHARED
            if new is None or not is_sound:
                raise WireError("no such object")
            self._add(SharedObject(new, mark.number))
            return new
        self._has_aliases = True
        if mark.changed and accepts(entry):
            _overwrite(entry.value, new)
            entry.state = _state(entry.value)
        elif mark.changed or (self._diverged and new is not None):
            self._diverged = True  # so a container may hold a part that has been left behind
            self.rebind(entry, new)
        return entry.value

    def rebind(self, entry: SharedObject, value: Any) -> None:
        if self._by_identity.get(id(entry.value)) is entry:
            del self._by_identity[id(entry.value)]
        entry.value = value
        self._add(entry)

    def refuse_knots(self, value: object) -> None:
        """By naming the same objects over and over, a short message could describe a vast one."""
        if not self._has_aliases:
            return
        self._has_aliases, items, size = False, 8 * MAX_ITEMS, 8 * MAX_ARRAYS
        level = [value, *(entry.value for entry in self.entries.values())]
        for _ in range(MAX_DEPTH + 2):
            below: list[Any] = []
            for part in level:
                below += _parts_of(part)
                size -= _size_of(part)
                if len(below) > items or size < 0:
                    break
            if (items := items - len(below)) < 0 or size < 0:
                break
            if not (level := below):
                return
        self.clear()
        raise WireError("it contains itself, or the same parts too many times")

    def still_held(self) -> list[int]:
        """Let go of what nothing else on this side refers to, and list the rest."""
        graphs = [n for n, e in self.entries.items() if _wants_gradient(e.value)][-_MOST_GRAPHS:]
        while unheld := {
            number
            for number, entry in self.entries.items()
            if sys.getrefcount(entry.value) <= _UNHELD
            and not (number in graphs or _is_view_of_held(entry))
        }:
            self.keep_only([number for number in self.entries if number not in unheld])
        return list(self.entries)


def _wants_gradient(value: Any) -> bool:
    return tensors.is_tensor(value) and bool(value.requires_grad)


def _is_view_of_held(entry: SharedObject) -> bool:
    is_view = isinstance(entry.value, np.ndarray) and isinstance(entry.value.base, np.ndarray)
    return is_view and sys.getrefcount(entry.value.base) > _UNHELD


def _parts_of(value: Any) -> Iterator[Any]:
    if issubclass(type(value), dict):
        yield from value.values()
    elif issubclass(type(value), list | tuple | set):
        yield from value
    elif type(value) is np.ndarray and value.dtype == object:
        yield from value.flat
    elif is_table(value):
        for column in [value] if value.ndim == 1 else (column for _, column in value.items()):
            yield column.to_numpy()


def _size_of(value: Any) -> int:
    if type(value) is np.ndarray or tensors.is_tensor(value):
        return int(value.nbytes)
    return len(value) if type(value) in (str, bytes) else 0
