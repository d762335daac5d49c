"""A stand-in's other end: the reference, in a kernel of its own.

The student's code writes the requests, so they may be anything. It gets results, and never the
reference's code, its messages or its lines.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from classmark.execution.forms import as_array, in_references_terms
from classmark.execution.orders import CallReference
from classmark.kit.outcome import Outcome
from classmark.kit.replies import CallRequest
from classmark.kit.responder import Responder, failure
from classmark.kit.wire import Parcel


class Reference(Responder):
    def __init__(self, source: str, namespace: dict[str, Any]) -> None:
        exec(source, namespace)
        super().__init__(namespace)
        self._allowed: set[str] = set()  # the names that the grader has let through
        self._parameters: list[str] = []

    def stand_in(self, order: CallReference, call_back: Callable[[bytes], bytes]) -> bytes:
        self._allowed, self._parameters = {order.name} - {""}, order.parameters
        return self.answer(CallRequest(order.message, call_back))

    def look_up(self, name: str) -> object:
        if name not in self._allowed:
            raise NameError(name)
        return super().look_up(name)

    def unpack(self, parcel: Parcel) -> object:
        raise TypeError

    def explain(self, error: BaseException) -> bytes:
        return failure(Outcome.RAISED, type(error).__name__, error=error)

    def invoke(
        self, action: str, target: Any, args: list[Any], kwargs: dict[str, Any], details: list[Any]
    ) -> object:
        if action == "call":
            return self._call(target, args, kwargs)
        if action in ("attribute", "set", "special"):
            # Through any other object, or a name such as __code__, it could get at the source.
            kind = target if isinstance(target, type) else type(target)
            is_private = action != "special" and details[0].startswith("_")
            if kind.__module__ != self.namespace["__name__"] or is_private:
                raise AttributeError
        elif action not in ("get", "copy", "is a", "bases", "backward"):
            raise TypeError
        return super().invoke(action, target, args, kwargs, details)

    def _call(self, function: Any, args: list[Any], kwargs: dict[str, Any]) -> object:
        if self._parameters:
            args, kwargs = in_references_terms(function, self._parameters, args, kwargs)
        given = [*args, *kwargs.values()]
        try:
            arrays = list(map(as_array, given))
            value = function(
                *arrays[: len(args)], **dict(zip(kwargs, arrays[len(args) :], strict=True))
            )
        except Exception:
            return function(*args, **kwargs)
        for original, array in zip(given, arrays, strict=True):
            if array is not original and not np.array_equal(array, original, equal_nan=True):  # type: ignore[arg-type]
                original[:] = array.tolist()  # type: ignore[attr-defined]
        return value
