"""Values and calls as one line of text, and digests that ignore rounding."""

import functools
import hashlib
import inspect
import re
from collections.abc import Iterable
from itertools import islice
from typing import Any

import numpy as np

from .tensors import as_numpy

MAX_SHOWN = 40  # items; anything larger is described instead
ELIDED = "..."


def is_table(value: object) -> bool:
    kind = type(value)
    return kind.__name__ in ("DataFrame", "Series") and not hasattr(kind, "_shown")


def is_labelled(table: Any) -> bool:
    """Row numbers left over from filtering or sorting mean nothing; labels do."""
    return bool(table.index.dtype.kind != "i" or table.index.name is not None)


def show(value: Any, depth: int = 0) -> str:
    if hasattr(type(value), "_shown"):  # a handle
        return str(value._shown)
    value = as_numpy(value)
    if isinstance(value, np.ndarray | np.generic):
        if max([value.size, *value.shape]) > MAX_SHOWN:
            return f"[{ELIDED} shape {value.shape}]"
        value = value.tolist()
    if isinstance(value, float):
        text = f"{value:.7g}"
        return text + "." if text.lstrip("-").isdigit() else text
    if isinstance(value, dict | list | tuple | set):
        if len(value) > MAX_SHOWN or depth > 3:
            return f"[{ELIDED} {len(value)} items]"
        if isinstance(value, dict):
            return _join("{}", (f"{show(k, 3)}: {show(v, depth + 1)}" for k, v in value.items()))
        ends = "[]" if isinstance(value, list) else "()" if isinstance(value, tuple) else "{}"
        return _join(ends, (show(item, depth + 1) for item in value))
    if is_table(value):
        if max(value.size, *value.shape) > MAX_SHOWN:
            return f"{type(value).__name__}({ELIDED} shape {value.shape})"
        cells = show({k: _plain(v) for k, v in value.items()}, depth)
        labels = f", index={show(list(value.index), 3)}" if is_labelled(value) else ""
        return f"DataFrame({cells}{labels})" if value.ndim == 2 else f"Series({cells})"
    if isinstance(value, np.random.Generator):
        return "rng"
    if isinstance(value, str | bytes):
        return clip(repr(value[:200]), 200)
    if inspect.isroutine(value) or isinstance(value, functools.partial):
        return "<a function>"
    return clip(
        " ".join(re.sub(r"<(?:\S*\.)?(\w+ object) at 0x\w+", r"<\1", repr(value)).split()), 200
    )


def _plain(column: Any) -> Any:
    return column.to_numpy() if is_table(column) else as_numpy(column)


def _join(ends: str, parts: Iterable[str]) -> str:
    text = ""
    for part in parts:
        if len(text) > 600:
            return f"{ends[0]}{text}, {ELIDED}{ends[1]}"
        text += f", {part}" if text else part
    return ends[0] + text + ends[1]


def clip(text: str, width: int) -> str:
    """Cut `text` short, and spell out any half of a surrogate pair, which no file can hold."""
    short = text if len(text) <= width else text[:width] + ELIDED
    return short.encode(errors="backslashreplace").decode()


def show_call(name: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> str:
    parts = [show(arg) for arg in args] + [f"{key}={show(arg)}" for key, arg in kwargs.items()]
    return f"{name}({', '.join(parts)})"


def digest(value: object) -> str:
    """Equal for values that agree to four digits, whatever their containers and dtypes."""
    return hashlib.blake2b(gist(value).encode(errors="replace"), digest_size=6).hexdigest()


def gist(value: object) -> str:
    return " ".join(islice(_words(value, 0), 5000))


def _words(value: Any, depth: int) -> Iterable[str]:
    value = _plain(value)
    if isinstance(value, np.ndarray | np.generic):
        value = (value if value.size <= 5000 else value.flat[:5000]).tolist()
    if isinstance(value, dict):
        value = sorted(value.items(), key=lambda item: show(item[0]))
    if isinstance(value, list | tuple) and depth < 8:
        yield "["
        for item in value:
            yield from _words(item, depth + 1)
        yield "]"
    elif isinstance(value, int | float | complex) and abs(value) < 1e300:
        # The odd factor moves values such as 0.12345 off the edge between two roundings.
        yield "0" if abs(value) < 1e-6 else f"{value.real * 1.00001237:.4g}"
    else:
        yield show(value)
