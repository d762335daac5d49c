"""What a check holds in place of the functions and objects of the code under test."""

import contextlib
import sys
from collections.abc import Callable
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from .operators import GUARDED, SPECIAL
from .show import clip

if TYPE_CHECKING:
    from .conversation import Conversation

_OWN = frozenset({"_conversation", "_name", "_labels", "_number", "_kind", "_bases", "_shown"})
_LONGEST = 10_000_000  # Python sets memory aside for as many items as `len` promises


class Proxy:
    """Its attributes can be read and set."""

    _conversation: "Conversation"
    _name: str  # in messages
    _labels: set[str]  # how the check came by it, which is the same for any student
    _shown = ""

    def __getattr__(self, name: str) -> Any:
        __tracebackhide__ = True
        if name.startswith("__") or name in _OWN:
            raise AttributeError(name)
        return self._conversation.ask("attribute", self, f"{self._name}.{name}", details=[name])

    def __setattr__(self, name: str, value: object) -> None:
        __tracebackhide__ = True
        if name in _OWN:
            object.__setattr__(self, name, value)
        else:
            self._conversation.ask("set", self, f"{self._name}.{name} = ", (value,), details=[name])

    def __repr__(self) -> str:
        return self._shown


def _call(self: Proxy, /, *args: Any, **kwargs: Any) -> Any:
    __tracebackhide__ = True
    return self._conversation.ask("call", self, self._name, args, kwargs)


class Function(Proxy):
    """A function or class that is known by name."""

    def __init__(self, conversation: "Conversation", name: str) -> None:
        self._conversation, self._labels = conversation, {name}
        self._name = self._shown = name

    __call__ = _call

    def __instancecheck__(self, value: object) -> bool:
        __tracebackhide__ = True
        is_theirs = isinstance(value, Handle) and value._conversation is self._conversation
        return is_theirs and self._conversation.ask("is a", self, self._name, details=[value])

    @property
    def __bases__(self) -> tuple[type, ...]:
        """`issubclass` goes by this."""
        return _imported(self, _names(self._conversation.ask("bases", self, self._name)))


class Handle(Proxy):
    """An object that stayed behind, such as a fitted model. It has that object's operators."""

    _number: int
    _kind: str
    _bases: tuple[tuple[str, str], ...]
    __array_ufunc__ = None  # numpy then leaves `array @ handle` to us

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        """`isinstance` goes by this, once the real type has not matched."""
        return _lookalike(self._kind, _imported(self, self._bases))

    def __deepcopy__(self, seen: object) -> Any:
        return self._conversation.ask("copy", self, f"{self._name}.copy", ())


def make_handle(conversation: "Conversation", key: Any, name: str | None) -> Handle:
    """The key may be anything."""
    number, kind, special, bases = key
    kind = clip(str.__str__(kind), 60).replace("\0", "")
    handle: Handle = _handle_type(kind, frozenset(special).intersection(SPECIAL))()
    handle._conversation, handle._number, handle._labels = conversation, int(number), set()
    handle._kind, handle._bases = kind, _names(bases)
    handle._name, handle._shown = name or handle._kind, f"<{handle._kind} object>"
    return handle


@lru_cache(maxsize=256)
def _handle_type(kind: str, special: frozenset[str]) -> type:
    methods = {name: _call if name == "__call__" else _forwarding(name) for name in special}
    return type(kind, (Handle,), methods | {"__hash__": object.__hash__})


def _forwarding(name: str) -> Callable[..., Any]:
    def method(self: Handle, *operands: Any, **_: Any) -> Any:
        __tracebackhide__ = True
        conversation = self._conversation
        if name in ("__repr__", "__str__"):  # pytest asks this for its own messages
            with contextlib.suppress(Exception):
                return str.__str__(conversation.ask("special", self, None, details=[name]))
            return self._shown
        if name in ("__eq__", "__ne__") and not isinstance(operands[0], Handle):
            # No object has a say in whether it equals the expected value.
            return (
                getattr(plain(self), name)(*operands)
                if hasattr(self, "__plain__")
                else NotImplemented
            )
        if name in GUARDED and not conversation.may_operate(self, name, operands):
            return _refused(self, name)
        operands = () if name == "__array__" else operands
        value = conversation.ask("special", self, f"{self._name}.{name}", operands, details=[name])
        return min(value, _LONGEST) if name == "__len__" else value

    return method


def _refused(handle: Handle, name: str) -> Any:
    if name in ("__eq__", "__ne__"):
        return NotImplemented
    raise TypeError(f"{handle._shown} is not a number or a container")


def plain(value: Any) -> Any:
    """The data of an object whose class builds on dict, tuple or the like."""
    return value.__plain__() if isinstance(value, Handle) and hasattr(value, "__plain__") else value


def _names(bases: Any) -> tuple[tuple[str, str], ...]:
    return tuple((str.__str__(module), str.__str__(name)) for module, name in bases[:30])


class _Inert:
    """Stands first among a lookalike's bases, so that making one runs no library's code."""

    def __init_subclass__(cls) -> None:
        pass


@lru_cache(maxsize=256)
def _lookalike(kind: str, found: tuple[type, ...]) -> type:
    order = {"mro": lambda cls: [cls, _Inert, *found, object]}
    lookalike: type = type("Lookalike", (type,), order)(kind, (_Inert,), {})
    return lookalike


def _imported(proxy: Proxy, bases: tuple[tuple[str, str], ...]) -> tuple[type, ...]:
    """Those of an object's classes that this side has too."""
    homes = (
        getattr(sys.modules.get(module), "__dict__", {})
        if module
        else proxy._conversation.own_names
        for module, _ in bases
    )
    found = (home.get(name) for home, (_, name) in zip(homes, bases, strict=True))
    usable = [base for base in found if isinstance(base, type) and _can_be_imitated(base)]
    return tuple(dict.fromkeys(usable))


@lru_cache(maxsize=256)
def _can_be_imitated(base: type) -> bool:
    """Our own code must never take a handle for data."""
    if base.__module__.partition(".")[0] in (
        "builtins",
        "numbers",
        "pandas",
        *__name__.split(".")[:1],
    ):
        return False
    try:
        _lookalike("", (base,))
    except TypeError:  # a compiled class
        return False
    return True
