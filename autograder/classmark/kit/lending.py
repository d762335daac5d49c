"""What a check may pass that is not plain data.

A library's object goes as a pickle, which only ever travels towards the code under test. The
check's own functions and objects stay where they are, and give away nothing but their results.
"""

import copy
import functools
import inspect
import io
import pickle
import sys
from typing import Any

from . import tensors
from .handles import Proxy
from .wire import Parcel


class BorderError(Exception):
    """A check asks for what cannot work. The message says how to write it instead."""


def is_from_library(thing: object) -> bool:
    """Whether a class or function is one that the other side can import too."""
    package = (getattr(thing, "__module__", None) or "").partition(".")[0]
    if package in sys.stdlib_module_names or (package.startswith("_") and package != "__main__"):
        return True
    home = getattr(sys.modules.get(package), "__file__", None) or ""
    return "-packages" in home and package != __name__.partition(".")[0]


def travels(value: object) -> bool:
    if isinstance(value, Proxy | functools.partial) or inspect.ismethod(value):
        return False
    if inspect.isbuiltin(value):  # `sum`, but not `seen.append`
        return value.__self__ is None or inspect.ismodule(value.__self__)
    if inspect.isfunction(value) or inspect.isclass(value):
        return is_from_library(value) and "<" not in value.__qualname__
    return is_from_library(type(value))


def parcel_of(value: object) -> Parcel:
    """Tensors and the check's own functions are taken out, to cross as they would by themselves."""
    parts: dict[int, Any] = {}

    class Packer(pickle.Pickler):
        def persistent_id(self, part: object) -> int | None:
            is_own = isinstance(part, Proxy) or (inspect.isfunction(part) and not travels(part))
            is_own = is_own or not is_from_library(part if isinstance(part, type) else type(part))
            if not (is_own or tensors.is_tensor(part)):
                return None
            parts.setdefault(id(part), part)
            return list(parts).index(id(part))

    try:
        Packer(stream := io.BytesIO(), 4).dump(value)
    except Exception as error:
        kind = type(value).__name__
        raise BorderError(
            f"A {kind} cannot be passed ({error}). Pass data that describes it."
        ) from None
    return Parcel(stream.getvalue(), list(parts.values()))


def unpack(parcel: Parcel) -> Any:
    class Unpacker(pickle.Unpickler):
        def persistent_load(self, number: Any) -> Any:
            return parcel.parts[number]

    return Unpacker(io.BytesIO(parcel.pickled)).load()


def has_attributes(value: object) -> bool:
    """Only an instance of the check's own class, such as a stand-in model, shows any."""
    return not (isinstance(value, Proxy | type) or is_from_library(type(value)))


def use_lent(value: Any, action: str, details: Any, guarded: bool) -> Any:
    """What the code under test asks of something lent. It may ask anything."""
    if action == "call":
        args, kwargs = details
        return value(*args, **kwargs)
    if guarded and not has_attributes(value):
        raise AttributeError
    if action == "copy":
        return copy.deepcopy(value)
    homes = (value, *(kind for kind in type(value).__mro__ if not is_from_library(kind)))
    is_own = any(details in getattr(home, "__dict__", ()) for home in homes)
    if guarded and (details.startswith("_") or not is_own):
        raise AttributeError
    return getattr(value, details)
