"""The special methods that a handle passes on to its object, and how each is carried out."""

import operator
from collections.abc import Callable
from functools import lru_cache
from types import FunctionType
from typing import Any

import numpy as np

_ARITHMETIC = [
    "add",
    "sub",
    "mul",
    "matmul",
    "truediv",
    "floordiv",
    "mod",
    "pow",
    "and",
    "or",
    "xor",
]
_OTHERS = ["eq", "ne", "lt", "le", "gt", "ge", "neg", "pos", "abs", "invert", "contains"]


def _reflected(function: Callable[[Any, Any], Any]) -> Callable[[Any, Any], Any]:
    return lambda target, other: function(other, target)


# With these, an object could pass `abs(result - expected) < 0.01` whatever was expected. So a
# check uses them only where it does so on the reference's objects too.
GUARDED: dict[str, Callable[..., Any]] = {
    **{f"__{n}__": getattr(operator, f"__{n}__") for n in (*_ARITHMETIC, *_OTHERS)},
    **{f"__i{n}__": getattr(operator, f"__i{n}__") for n in _ARITHMETIC},
    **{f"__r{n}__": _reflected(getattr(operator, f"__{n}__")) for n in _ARITHMETIC},
}
SPECIAL: dict[str, Callable[..., Any]] = GUARDED | {
    **{f"__{f.__name__}__": f for f in (len, iter, next, bool, int, float, str, repr, round)},
    **{f"__{n}item__": getattr(operator, f"{n}item") for n in ("get", "set", "del")},
    "__array__": np.array,
    "__enter__": lambda target: target.__enter__(),
    "__exit__": lambda target, *_: target.__exit__(None, None, None),
    "__call__": NotImplemented,  # it has an action of its own
    "__plain__": lambda target: target,  # ours: see `handles.plain`
}


@lru_cache(maxsize=256)
def special_methods(kind: type) -> list[str]:
    """Those that it has beyond any object's. A compiled `repr` would hold an address."""

    def has(name: str) -> bool:
        found = next((vars(base)[name] for base in kind.__mro__[:-1] if name in vars(base)), None)
        return isinstance(found, FunctionType) if name in ("__repr__", "__str__") else bool(found)

    return sorted(filter(has, SPECIAL))
