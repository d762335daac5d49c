"""Whether a result is right, and if not what is wrong first: its type, its shape or its values.

Containers, dtypes and rounding make no difference.
"""

from dataclasses import dataclass
from numbers import Number
from typing import Any, Literal

import numpy as np

from .show import ELIDED, is_table, show

Freedom = Literal["scale", "positive scale", "order"]


class Difference(Exception):
    def __init__(self, message: str, got: object) -> None:
        super().__init__(message)
        self.got = got  # as far as it matters: without the freedom it was allowed


def _differ(want: object, got: object, prefix: str = "") -> Difference:
    if got is None:
        return Difference(f"expected {show(want)}, got None. Is a return missing?", got)
    return Difference(f"{prefix}expected {show(want)}, got {show(got)}", got)


def numbers(value: Any) -> np.ndarray | None:
    """`value` as an array of real numbers, if that is what it holds."""
    try:
        array = np.asarray(value)
        if array.dtype.kind == "O" and all(isinstance(x, Number) for x in array.flat):
            array = array.astype(complex)
    except (ValueError, OverflowError):  # ragged rows, or an integer too large for a float
        return None
    if array.dtype.kind == "c" and not (abs(array.imag) > 1e-9 * (1 + abs(array.real))).any():
        array = array.real  # np.linalg.eig leaves imaginary zeros
    return array.astype(float) if array.dtype.kind in "biuf" else None


def fit_shape(array: np.ndarray, shape: tuple[int | None, ...]) -> np.ndarray | None:
    """`array` if it has the shape, where None is any length. One number may come wrapped."""
    if not shape and array.size == 1:
        return array.reshape(())
    fits = array.ndim == len(shape) and all(
        n in (None, m) for n, m in zip(shape, array.shape, strict=True)
    )
    return array if fits else None


@dataclass(frozen=True)
class Comparison:
    rtol: float
    atol: float
    up_to: Freedom | None

    def check(self, got: Any, want: Any) -> None:
        """Raise a `Difference` unless `got` is as good as `want`."""
        if is_table(want):
            self.table(got, want)
        elif isinstance(want, dict):
            self.mapping(got, want)
        elif not isinstance(want, tuple) and (wanted := numbers(want)) is not None:
            self.numeric(got, want, wanted)
        elif isinstance(want, tuple | list | np.ndarray):
            self.sequence(got, want)
        elif isinstance(want, set):
            if not _is_sequence(got, set) or set(map(show, _items(got))) != set(map(show, want)):
                raise _differ(want, got)
        elif type(got) is not type(want) or got != want:
            raise _differ(want, got)

    def part(self, label: str, got: Any, want: Any) -> None:
        try:
            self.check(got, want)
        except Difference as difference:
            raise Difference(f"{label}: {difference}", difference.got) from None

    def mapping(self, got: Any, want: dict[Any, Any]) -> None:
        if type(got).__name__ == "Series":
            got = got.to_dict()
        if not isinstance(got, dict):
            raise _differ(want, got)
        if got.keys() != want.keys():
            raise _differ(list(want), list(got), "keys: ")
        for key, value in want.items():
            self.part(show(key), got[key], value)

    def sequence(self, got: Any, want: Any) -> None:
        if not _is_sequence(got) or len(got) != len(want):
            raise _differ(want, got)
        gots, wants = _items(got), _items(want)
        if self.up_to == "order" and not isinstance(want, tuple):
            gots, wants = sorted(gots, key=show), sorted(wants, key=show)
        for number, pair in enumerate(zip(gots, wants, strict=True), 1):
            self.part(f"item {number} of {len(want)}", *pair)

    def table(self, got: Any, want: Any) -> None:
        if want.ndim == 1 and isinstance(got, dict):
            return self.mapping(got, want.to_dict())
        if type(got) is not type(want):
            if want.ndim == 1 and _is_sequence(got):
                return self.check(got, want.to_numpy())
            raise _differ(want, got)
        if want.ndim == 2 and sorted(map(show, got.columns)) != sorted(map(show, want.columns)):
            raise _differ(list(want.columns), list(got.columns), "columns: ")
        if len(got) != len(want):
            raise _differ(len(want), len(got), "number of rows: ")
        # Row numbers left over from filtering or sorting mean nothing; labels do.
        labelled = want.index.dtype.kind != "i" or want.index.name is not None
        if self.up_to == "order":
            got, want = (_sorted_rows(t, want, labelled) for t in (got, want))
        in_order = Comparison(self.rtol, self.atol, None)
        if labelled:
            in_order.part("row labels", got.index.to_numpy(), want.index.to_numpy())
        if want.ndim == 1:
            return in_order.check(got.to_numpy(), want.to_numpy())
        for name in want.columns:
            in_order.part(f"column {show(name)}", got[name].to_numpy(), want[name].to_numpy())

    def numeric(self, got: Any, want: Any, wanted: np.ndarray) -> None:
        array = numbers(got)
        if array is None:
            raise _differ(want, got)
        if (fitted := fit_shape(array, wanted.shape)) is None:
            if not wanted.shape:
                raise _differ(want, got)
            shapes = f"expected shape {wanted.shape}, got shape {array.shape}"
            values = str(_differ(want, got))
            raise Difference(shapes if ELIDED in values else f"{shapes}\n{values}", got)
        ours, theirs = self.without_freedom(wanted), self.without_freedom(fitted)
        exact = self.up_to is None and np.asarray(want).dtype.kind in "biu"
        with np.errstate(all="ignore"):
            close = abs(theirs - ours) <= self.atol + (0 if exact else self.rtol * abs(ours))
        close = (close & np.isfinite(ours)) | (theirs == ours) | (np.isnan(ours) & np.isnan(theirs))
        if close.all():
            return
        message = str(_differ(want, got))
        if ELIDED in message and self.up_to is None:
            at = tuple(np.argwhere(~close)[0].tolist())
            first = _differ(np.asarray(want)[at], np.asarray(got)[at])
            message = f"{(~close).sum()} of {close.size} values differ; at {list(at)} {first}"
        raise Difference(message + (f" (the {self.up_to} is free)" if self.up_to else ""), theirs)

    def without_freedom(self, array: np.ndarray) -> np.ndarray:
        """The one form that all allowed answers share. Scale is per column; order is of rows."""
        if self.up_to is None or not array.ndim or not array.size:
            return array
        if self.up_to == "order":
            return array[np.lexsort(array.reshape(len(array), -1).round(5).T[::-1])]
        with np.errstate(all="ignore"):
            unit: np.ndarray = array / np.sqrt((array**2).sum(axis=0))
            if self.up_to == "scale":  # turned to face a direction that no answer is normal to
                unit *= np.sign(np.sin(np.arange(1, len(unit) + 1)) @ unit)
        return unit


def _is_sequence(value: Any, *others: type) -> bool:
    if isinstance(value, np.ndarray) or is_table(value):
        return bool(value.ndim)
    return isinstance(value, (list, tuple, *others))


def _items(value: Any) -> list[Any]:
    array = value.to_numpy() if is_table(value) else value
    return list(array.tolist() if isinstance(array, np.ndarray) and array.ndim == 1 else array)


def _sorted_rows(table: Any, like: Any, labelled: bool) -> Any:
    if labelled:
        return table.sort_index()
    return table.sort_values(list(like.columns)) if table.ndim == 2 else table.sort_values()
