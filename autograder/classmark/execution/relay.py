"""A stand-in's end in the student's kernel. It talks to the reference as a check would.

The student's code gets results, and never the reference's code, its messages or its lines.
"""

import builtins
import contextlib
import copy
from collections.abc import Callable, Iterator, Sequence
from types import FunctionType, GeneratorType
from typing import Any

from classmark.execution.callbacks import is_callback
from classmark.execution.forms import in_form, parameters_of
from classmark.execution.orders import KernelRequest, StandIn, StandInResumed, StandInWanted
from classmark.kit import tensors
from classmark.kit.conversation import Call, Conversation, Terms
from classmark.kit.encoding import encode
from classmark.kit.handles import Function
from classmark.kit.replies import CATCHABLE, CallRequest, Problem
from classmark.kit.shared import SharedObject
from classmark.kit.wire import WireError

STAND_IN_FAILED = "could not work with what it was given"
_FUNCTION = "def {name}(*args, **kwargs): return __classmark_relay__({name!r}, args, kwargs)"


def _is_copy(value: object, original: object) -> bool:
    """Numbers are often equal by chance, so only arrays, tables and containers count."""
    is_container = isinstance(original, list | dict) or bool(getattr(original, "shape", ()))
    if not is_container or type(value) is not type(original):
        return False
    try:
        return value is original or encode(value) == encode(original)
    except WireError:
        return False


class Relay(Conversation):
    guards_what_it_lends = False  # all that is here is the student's own

    def __init__(
        self, namespace: dict[str, Any], request: Callable[[KernelRequest], bytes]
    ) -> None:
        super().__init__(self._send)
        self.begin(Terms(None, None))
        self._namespace, self._ask_grader = namespace, request
        self._asking = self._last = ""  # the stand-in that is called by name, now and most lately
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
                    vars(builtins)["__classmark_relay__"] = self._call
                    undo.callback(setattr, original, "__code__", original.__code__)
                    original.__code__ = made[name].__code__
                else:
                    self._namespace[name] = remote = Function(self, name)
                    undo.callback(self._put_back, name, original, remote)
            yield

    def correct(self, variable: str, spared: frozenset[str]) -> None:
        """A table is often worked on under one name and copied to the answer's, so both change."""
        namespace, wrong = self._namespace, self._namespace.get(variable)
        same = [name for name, value in namespace.items() if _is_copy(value, wrong)]
        right = namespace[variable] = self.ask("get", variable, variable)
        for name in set(same) - spared:
            namespace[name] = right if namespace[name] is wrong else copy.deepcopy(right)

    def _put_back(self, name: str, original: object, remote: object) -> None:
        if self._namespace.get(name) is remote:  # and not something that the notebook just defined
            self._namespace[name] = ... if original is None else original

    def _call(self, name: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> object:
        return self.ask("call", Function(self, name), name, args, kwargs)

    def ask(self, action: str, target: object, *rest: Any, **options: Any) -> Any:
        name = target._name if isinstance(target, Function) else target
        self._asking = name = name if isinstance(name, str) else ""
        self._last = name or self._last
        value = super().ask(action, target, *rest, **options)
        return in_form(self._forms.get(name), value) if action == "call" else value

    def _send(self, request: CallRequest) -> bytes:
        parameters = self._parameters.get(self._asking, [])
        reply = self._ask_grader(StandInWanted(self._asking, request.message, parameters))
        while request.call_back and is_callback(reply):
            reply = self._ask_grader(StandInResumed(request.call_back(reply)))
        return reply

    def _remember(self, call: Call) -> None:
        pass

    def _accepts(self, call: Call, entry: SharedObject) -> bool:
        return True

    def _as_lent(self, value: object, action: str) -> tuple[object, str | None, object]:
        """So that a stand-in can train the student's own module, through its `parameters()`."""
        if isinstance(value, GeneratorType) and value.__name__.endswith("parameters"):
            return list(value), "lent", None
        value, origin, _ = super()._as_lent(value, action)
        return value, origin, tensors.backward_pass(value)

    def _failure(self, problem: Problem) -> Exception:
        error: type[Exception] = getattr(builtins, problem.kind, None) or next(
            (CATCHABLE[name] for name in problem.bases), ValueError
        )
        return error(f"a correct {self._last} {STAND_IN_FAILED}")
