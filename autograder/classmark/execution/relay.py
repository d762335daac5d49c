"""The two ends of a stand-in: `Relay` in the student's kernel, and `Reference` in another.

The student's code gets results, and never the reference's code, its messages or its lines.
"""

import builtins
import contextlib
import copy
from collections.abc import Callable, Iterator, Sequence
from types import FunctionType
from typing import Any

from numpy.random import Generator

from classmark.execution.forms import as_array, in_form, in_references_terms, parameters_of
from classmark.execution.orders import StandIn, StandInWanted
from classmark.kit.outcome import Outcome
from classmark.kit.wire import WireError, decode, encode

_FUNCTION = "def {name}(*args, **kwargs): return __classmark_relay__({name!r}, args, kwargs)"


def _generators(args: Sequence[Any], kwargs: dict[str, Any]) -> list[Generator]:
    return [value for value in (*args, *kwargs.values()) if isinstance(value, Generator)]


def _is_copy(value: object, original: object) -> bool:
    """Numbers are often equal by chance, so only arrays, tables and containers count."""
    is_container = isinstance(original, list | dict) or bool(getattr(original, "shape", ()))
    if not is_container or type(value) is not type(original):
        return False
    try:
        return value is original or encode(value) == encode(original)
    except WireError:
        return False


class Relay:
    def __init__(
        self, namespace: dict[str, Any], request: Callable[[StandInWanted], bytes]
    ) -> None:
        self._namespace, self._request = namespace, request
        self._forms: dict[str, object] = {}
        self._parameters: dict[str, list[str]] = {}

    @contextlib.contextmanager
    def standing_in(self, stand_ins: Sequence[StandIn]) -> Iterator[None]:
        """For functions and classes."""
        if not stand_ins:
            yield
            return
        with contextlib.ExitStack() as undo:
            for name, form in stand_ins:
                self._forms[name] = form
                original = self._namespace.get(name)
                has_signature = isinstance(original, FunctionType | type)
                self._parameters[name] = parameters_of(original) if has_signature else []
                if isinstance(original, FunctionType) and not original.__closure__:
                    # Changed in place, since an alias or a default argument may hold the function.
                    made: dict[str, Any] = {}
                    exec(_FUNCTION.format(name=name), made)
                    vars(builtins)["__classmark_relay__"] = self.call
                    undo.callback(setattr, original, "__code__", original.__code__)
                    original.__code__ = made[name].__code__
                else:
                    self._namespace[name] = remote = _Remote(self, name, None)
                    undo.callback(self._put_back, name, original, remote)
            yield

    def correct(self, variable: str, spared: frozenset[str]) -> None:
        """A table is often worked on under one name and copied to the answer's, so both change."""
        namespace, wrong = self._namespace, self._namespace.get(variable)
        same = [name for name, value in namespace.items() if _is_copy(value, wrong)]
        right = namespace[variable] = self.ask(variable, None, "get")
        for name in set(same) - spared:
            namespace[name] = right if namespace[name] is wrong else copy.deepcopy(right)

    def _put_back(self, name: str, original: object, remote: object) -> None:
        if self._namespace.get(name) is remote:  # and not something that the notebook just defined
            self._namespace[name] = ... if original is None else original

    def call(
        self, name: str, args: Sequence[Any], kwargs: dict[str, Any], key: int | None = None
    ) -> object:
        parameters = self._parameters.get(name, []) if key is None else []
        value, advanced = self.ask(name, key, "call", [args, kwargs, parameters])
        for ours, theirs in zip(_generators(args, kwargs), advanced, strict=True):
            ours.bit_generator.state = theirs.bit_generator.state
        return in_form(self._forms.get(name), value) if key is None else value

    def ask(self, name: str, key: int | None, action: str, details: object = None) -> Any:
        """`key` names an object that came from the answer `name`, and None that answer itself."""
        reply = self._request(StandInWanted(name, encode([key, action, details], _key_of)))
        outcome, result, *_ = decode(reply, lambda key: _Remote(self, name, key))
        if outcome != Outcome.PASSED:
            error = getattr(builtins, result, ValueError)
            raise error(f"a correct {name} could not work with what it was given")
        return result


class _Remote:
    """An object of the reference's. It can be called, and its attributes can be read."""

    __slots__ = ("_key", "_name", "_relay")

    def __init__(self, relay: Relay, name: str, key: int | None) -> None:
        self._relay, self._name, self._key = relay, name, key

    def __call__(self, /, *args: Any, **kwargs: Any) -> object:
        return self._relay.call(self._name, args, kwargs, self._key)

    def __deepcopy__(self, seen: object) -> object:
        return self._relay.ask(self._name, self._key, "copy")

    def __getattr__(self, attribute: str) -> object:
        if attribute.startswith("_"):
            raise AttributeError(attribute)
        return self._relay.ask(self._name, self._key, "attribute", attribute)


def _key_of(value: object) -> int:
    if not isinstance(value, _Remote) or value._key is None:
        raise WireError(f"a {type(value).__name__} is not plain data")
    return value._key


class Reference:
    def __init__(self, source: str, namespace: dict[str, Any]) -> None:
        exec(source, namespace)
        self._namespace = namespace
        self._objects: list[object] = []

    def answer(self, name: str, request: bytes) -> bytes:
        """The student's code wrote the request, so it may be anything."""
        key, action, details = decode(request, self._objects.__getitem__)
        target = self._namespace[name] if key is None else self._objects[key]
        if action == "call":
            target = self._call(target, *details)
        elif action == "copy":
            target = copy.deepcopy(target)
        elif action == "attribute":
            # Through any other object, or a name such as __code__, it could get at the source.
            kind = target if isinstance(target, type) else type(target)
            if kind.__module__ != self._namespace["__name__"] or details.startswith("_"):
                raise AttributeError
            target = getattr(target, details)
        return encode([Outcome.PASSED.value, target, False], self._keep)

    def _keep(self, value: object) -> int:
        self._objects.append(value)
        return len(self._objects) - 1

    @staticmethod
    def _call(function: Any, args: list[Any], kwargs: dict[str, Any], theirs: list[str]) -> object:
        generators = _generators(args, kwargs)
        if theirs:
            args, kwargs = in_references_terms(function, theirs, args, kwargs)
        try:
            arrays = {key: as_array(value) for key, value in kwargs.items()}
            value = function(*map(as_array, args), **arrays)
        except Exception:
            value = function(*args, **kwargs)
        return [value, generators]
