"""Whether a result is right, and if not what is wrong first: its type, its shape or its values.

Containers, dtypes and rounding make no difference.
"""

from dataclasses import dataclass
from datetime import datetime
from numbers import Integral, Number
from typing import Any, Literal

import numpy as np

from .handles import plain
from .show import ELIDED, gist, is_labelled, is_table, show
from .tensors import as_numpy, is_sparse, is_tensor

Freedom = Literal["scale", "positive scale", "order"]
_MOST_MATCHED = 500  # rows; matching each with each takes quadratic time


class Difference(Exception):
    def __init__(self, message: str, got: object) -> None:
        super().__init__(message)
        self.got = got  # as far as it matters: without the freedom it was allowed


def _differ(want: object, got: object, prefix: str = "") -> Difference:
    if got is None:
        return Difference(f"expected {show(want)}, got None. Is a return missing?", got)
    return Difference(f"{prefix}expected {show(want)}, got {show(got)}", got)


def _as_data(value: Any) -> Any:
    """Tensors and sparse matrices become arrays, also as the items of a list."""
    if isinstance(value, list) and value and (is_tensor(value[0]) or is_sparse(value[0])):
        return list(map(as_numpy, value))
    return as_numpy(plain(value))


def numbers(value: Any) -> np.ndarray | None:
    """`value` as an array of real numbers, if that is what it holds."""
    try:
        array = np.asarray(_as_data(value))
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
        got, want = _as_data(got), _as_data(want)
        if is_sparse(want):  # too large to write out, so only what is stored is compared
            if not is_sparse(got) or got.shape != want.shape:
                raise _differ(want, got)
            where = (abs(got) + abs(want)).nonzero()
            got, want = (np.ravel(matrix.tocsr()[where]) for matrix in (got, want))
        if self.up_to == "order" and isinstance(got, set):
            got = list(got)
        if is_table(want):
            self.table(got, want)
        elif isinstance(want, dict):
            self.mapping(got, want)
        elif not isinstance(want, tuple) and (wanted := numbers(want)) is not None:
            self.numeric(got, want, wanted)
        elif isinstance(want, tuple | list | np.ndarray):
            self.sequence(got, want)
        elif isinstance(want, set | frozenset):
            try:
                Comparison(self.rtol, self.atol, "order").check(got, list(want))
            except Difference as difference:
                raise Difference(str(_differ(set(want), got)), difference.got) from None
        elif type(got := _single(got)) is not type(want := _single(want)) or got != want:
            raise _differ(want, got)

    def part(self, label: str, got: Any, want: Any) -> None:
        try:
            self.check(got, want)
        except Difference as difference:
            raise Difference(f"{label}: {difference}", difference.got) from None

    def mapping(self, got: Any, want: dict[Any, Any]) -> None:
        if is_table(got) and got.ndim == 1 and got.index.is_unique:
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
            gots, wants = sorted(gots, key=gist), sorted(wants, key=gist)
        for number, pair in enumerate(zip(gots, wants, strict=True), 1):
            self.part(f"item {number} of {len(want)}", *pair)

    def table(self, got: Any, want: Any) -> None:
        if want.ndim == 1 and isinstance(got, dict):
            return self.mapping(got, want.to_dict())
        if want.ndim == 1 and is_table(got) and got.shape[1:] == (1,):
            got = got.iloc[:, 0]
        if type(got) is not type(want):
            if want.ndim == 1 and _is_sequence(got):
                return self.check(got, want.to_numpy())
            raise _differ(want, got)
        if want.ndim == 2 and sorted(map(show, got.columns)) != sorted(map(show, want.columns)):
            raise _differ(list(want.columns), list(got.columns), "columns: ")
        if len(got) != len(want):
            raise _differ(len(want), len(got), "number of rows: ")
        labelled = is_labelled(want)
        if self.up_to == "order":
            got, want = (_sorted_rows(t, want, labelled) for t in (got, want))
        in_order = Comparison(self.rtol, self.atol, None)
        if labelled:
            in_order.part("row labels", got.index.to_numpy(), want.index.to_numpy())
        values = in_order if self.up_to == "order" else self
        if want.ndim == 1:
            return values.check(_column(got), _column(want))
        for name in want.columns:
            values.part(f"column {show(name)}", _column(got[name]), _column(want[name]))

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
        exact = self.up_to in (None, "order") and _is_whole(want)
        close = self.close(theirs, ours, exact)
        if exact and self.up_to is None and (abs(ours) >= 2**53).any() and _is_whole(got):
            close = np.asarray(np.array(got, object).reshape(ours.shape) == np.array(want, object))
        if close.all():
            return
        # Rows that nearly tie may have been sorted differently.
        matchable = self.up_to == "order" and ours.ndim > 1 and len(ours) <= _MOST_MATCHED
        if matchable and self.close(_nearest_rows(theirs, ours), ours, exact).all():
            return
        message = str(_differ(want, got))
        if ELIDED in message and self.up_to is None:
            at = tuple(np.argwhere(~close)[0].tolist())
            first = _differ(np.asarray(want)[at], np.asarray(got)[at])
            message = f"{(~close).sum()} of {close.size} values differ; at {list(at)} {first}"
        raise Difference(message + (f" (the {self.up_to} is free)" if self.up_to else ""), theirs)

    def close(self, theirs: np.ndarray, ours: np.ndarray, exact: bool) -> np.ndarray:
        with np.errstate(all="ignore"):
            near = abs(theirs - ours) <= self.atol + (0 if exact else self.rtol * abs(ours))
        same = (theirs == ours) | (np.isnan(ours) & np.isnan(theirs))
        return np.asarray((near & np.isfinite(ours)) | same)

    def without_freedom(self, array: np.ndarray) -> np.ndarray:
        """The one form that all allowed answers share. Scale is per column; order is of rows."""
        if self.up_to is None or not array.ndim or not array.size:
            return array
        if self.up_to == "order":
            return array[np.lexsort(array.reshape(len(array), -1).round(5).T[::-1])]
        with np.errstate(all="ignore"):
            largest = abs(array).max(axis=0)
            unit: np.ndarray = array / np.where(largest, largest, 1)  # or squares could underflow
            unit /= np.where(largest, np.sqrt((unit**2).sum(axis=0)), 1)
            if self.up_to == "scale":  # turned to face a direction that no answer is normal to
                unit *= np.where(np.tensordot(np.sin(np.arange(len(unit)) + 1), unit, 1) < 0, -1, 1)
        return unit


def _nearest_rows(rows: np.ndarray, like: np.ndarray) -> np.ndarray:
    """`rows` in the order of `like`, each of whose rows takes the nearest that is left."""
    left, order = list(range(len(rows))), []
    for row in like:
        with np.errstate(all="ignore"):
            gaps = np.nan_to_num(abs(rows[left] - row)).reshape(len(left), -1).max(axis=1)
        order.append(left.pop(gaps.argmin()))
    return rows[order]


def _is_whole(value: Any) -> bool:
    array = np.asarray(value)
    if array.dtype.kind == "O":
        return all(isinstance(x, Integral) for x in array.flat)
    return array.dtype.kind in "biu"


def _single(value: Any) -> Any:
    """One value in Python's own type, as it would be after crossing the border."""
    if isinstance(value, np.datetime64):
        value = value.astype("M8[us]")
    if isinstance(value, datetime):
        return datetime.combine(value.date(), value.timetz())
    return value.item() if isinstance(value, np.generic) else value


def _column(column: Any) -> Any:
    """Every way to say "missing" becomes NaN."""
    values = column.to_numpy()
    return np.where(column.isna(), np.nan, values) if values.dtype.kind == "O" else values


def _is_sequence(value: Any) -> bool:
    if isinstance(value, np.ndarray) or is_table(value):
        return bool(value.ndim)
    return isinstance(value, list | tuple)


def _items(value: Any) -> list[Any]:
    array = value.to_numpy() if is_table(value) else value
    if isinstance(array, np.ndarray) and array.dtype.kind in "Mm":  # whatever unit it was in
        array = array.astype(f"{array.dtype.kind}8[us]")
    return list(array.tolist() if isinstance(array, np.ndarray) and array.ndim == 1 else array)


def _sorted_rows(table: Any, like: Any, labelled: bool) -> Any:
    if labelled:
        return table.sort_index()
    return table.sort_values(list(like.columns)) if table.ndim == 2 else table.sort_values()
