"""The checks' side of the border: `student.f(x)` becomes a request, and its reply a value."""

import builtins
import copy
import inspect
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from . import lending, tensors
from .decoding import decode
from .encoding import Encoder
from .handles import Function, Handle, Proxy, make_handle
from .lending import BorderError
from .replies import CallRequest, Exchange, Problem, chosen, failure_type, reply_in
from .shared import SharedData, SharedObject
from .show import show, show_call
from .wire import Parcel, Tag, WireError

STATE = "what its objects hold"  # the origin of data that the code under test made
CHANCE = "a generator that is passed again"
OBJECTS = "a library's object that is passed again"


class Terms(NamedTuple):
    """How far one check goes beyond copies. None stands for everything; see terms.py."""

    changes: frozenset[str] | None  # the origins of the data whose changes in place come back
    operators: frozenset[str] | None
    also_on_copies: bool = False  # it must pass as well with none of those changes

    def allow(self, origin: str) -> bool:
        return self.changes is None or origin in self.changes


class TermsNeeded(BaseException):
    """Ends a run that began without terms, as soon as they would make a difference."""


@dataclass
class Call:
    name: str
    args: tuple[Any, ...] | None  # None when a variable or an attribute is read
    kwargs: dict[str, Any] = field(default_factory=dict)
    value: Any = None
    changed: bool = False  # one of its arguments
    text: str = ""  # from before any change came back

    def __str__(self) -> str:
        if self.text or self.args is None:
            return self.text or self.name
        if self.name.endswith("= "):
            return self.name + show(self.args[0])
        return show_call(self.name, self.args, self.kwargs)


class Conversation:
    """One check's conversation with one body of code."""

    guards_what_it_lends = True

    def __init__(
        self,
        exchange: Exchange,
        variables: Collection[str] = (),
        choices: Mapping[str, Sequence[str]] | None = None,
    ) -> None:
        self.exchange, self.variables, self.choices = exchange, variables, choices or {}
        self.own_names: Mapping[str, object] = {}  # those of the check's file
        self.begin(Terms(frozenset(), frozenset()))

    def begin(self, terms: Terms | None, writers: dict[int, object] | None = None) -> None:
        """Start afresh. `writers` is common to a check's conversations: who has changed what."""
        self.terms, self._writers = terms, {} if writers is None else writers
        self.calls: list[Call] = []
        self.expected: list[object] = []  # what `expect` compared its results with
        self.changes: set[str] = set()  # the origins of all that has changed over there
        self.operators: set[str] = set()
        self.parcels: dict[int, tuple[object, Parcel]] = {}  # by identity
        self._streams: dict[int, tuple[Any, object, Any]] = {}  # a generator, its state, our copy
        self.needs_terms = self.only_watches = False
        self._is_first, self._parcels_sent = True, 0
        self._shared = SharedData(1)
        self._handles: dict[int, Handle] = {}
        self._lent: list[object] = []
        self._trouble: BaseException | None = None

    def story(self) -> str:
        """The last call. For a method or an attribute, also the calls that built up the object."""
        lines: list[str] = []
        for call in reversed(self.calls):
            if call.args is not None or not lines:
                lines.append(str(call))
            if "." not in call.name or len(lines) == 6:
                break
        return "\n".join(reversed(lines))

    def ask(
        self,
        action: str,
        target: object,
        name: str | None,
        args: tuple[Any, ...] | None = None,
        kwargs: dict[str, Any] | None = None,
        details: Sequence[Any] = (),
    ) -> Any:
        """The responder lists the actions. A request with no `name` is no part of the story."""
        __tracebackhide__ = True
        call = Call(name or "", args, kwargs or {})
        if action == "call" and isinstance(target, Proxy):
            label = min(target._labels, default="") + "()" * isinstance(target, Handle)
        else:
            label = details[0] if details and isinstance(details[0], str) else str(name)
        message = self._request(action, target, call, details, label)
        if name is not None:
            self._remember(call)
        call_back = partial(self._call_back, call) if self._lent else None
        reply = reply_in(self._read(self.exchange(CallRequest(message, call_back)), call, label))
        if trouble := self._trouble:
            self._trouble = None
            raise trouble
        if self.needs_terms:
            raise TermsNeeded
        if isinstance(reply, Problem):
            raise self._failure(reply)
        call.value = reply[0]
        if action == "get" and call.name in self.choices:
            call.value = chosen(call.value, self.choices[call.name]) or call.value
        return call.value

    def _remember(self, call: Call) -> None:
        if self.terms and self.terms.changes != frozenset():
            call.text = str(call)
        self.calls.append(call)

    def _failure(self, problem: Problem) -> Exception:
        # So that `pytest.raises(ValueError)` and `hasattr` see what the code raised.
        kind = failure_type(problem, conversation=self)
        error: Exception = kind(problem.verdict(self.story()))
        return error

    def _request(
        self, action: str, target: object, call: Call, details: Sequence[Any], label: str
    ) -> bytes:
        encoder, shared = self._encoder(None), self._shared
        anew = self.terms is None or (
            self.terms.changes is not None and self.terms.changes <= {CHANCE}
        )

        def tree(value: object, place: object) -> Any:
            encoder.mark = partial(shared.mark, origin=f"{label} {place}", anew=anew)
            return encoder.tree(self._own_stream(value), 2)

        own = isinstance(target, Function) and target._conversation is self
        head = [self._is_first, action, target._name if own else tree(target, "target")]  # type: ignore[attr-defined]
        head += [[tree(value, place) for place, value in enumerate(call.args or ())]]
        head += [[[key, tree(value, key)] for key, value in call.kwargs.items()]]
        head += [[encoder.copied(detail) for detail in details]]
        self._is_first = False
        return encoder.finish([*head, shared.other_changes(encoder)])

    def _meets(self, origin: str) -> bool:
        """Note something that the terms decide, and tell whether they allow it."""
        self.changes.add(origin)
        self.needs_terms |= self.terms is None
        return bool(self.terms and self.terms.allow(origin))

    def _own_stream(self, value: object) -> object:
        """Each side draws from a copy of `rng`, so that both get the same numbers, and new ones."""
        if not (isinstance(value, np.random.Generator) and self.guards_what_it_lends):
            return value
        _, state, own = self._streams.get(id(value), (None, None, None))
        if state != value.bit_generator.state or not self._meets(CHANCE):
            own = copy.deepcopy(value)
            self._streams[id(value)] = value, value.bit_generator.state, own
        return own

    def _parcel(self, value: object) -> Parcel:
        """An optimiser or a model that is passed again may be the one that is there already."""
        parcel, (_, last) = lending.parcel_of(value), self.parcels.get(id(value), (None, None))
        if inspect.isroutine(value) or isinstance(value, type):
            return parcel
        is_there = last and last.pickled == parcel.pickled and self._meets(OBJECTS)
        self._parcels_sent += 1
        parcel = parcel._replace(number=last.number if last and is_there else self._parcels_sent)
        self.parcels[id(value)] = value, parcel
        return parcel

    def _encoder(self, origin: str | None) -> Encoder:
        self._shared.note_changes()
        return Encoder(self._key_of, partial(self._shared.mark, origin=origin))

    def _key_of(self, value: object) -> object:
        if isinstance(value, Proxy) and value._conversation is self:
            return ["handle", value._number] if isinstance(value, Handle) else ["name", value._name]
        if self.guards_what_it_lends and lending.travels(value):
            return self._parcel(value)
        if isinstance(value, Handle) and not callable(value):
            raise BorderError(
                f"The student and the reference cannot use each other's objects, such as this "
                f"{value._kind}. Let each make its own, or pass a method, as in `model.predict`."
            )
        self._lent.append(value)
        has_attributes = lending.has_attributes(value) or not self.guards_what_it_lends
        kinds = [kind.__name__ for kind in type(value).__mro__ if not lending.is_from_library(kind)]
        return ["object" if has_attributes else "function", len(self._lent) - 1, kinds]

    def _read(self, message: bytes, call: Call, label: str) -> Any:
        """The bytes may be anything."""

        def find(key: Any) -> Handle:
            if key[0] not in self._handles:
                self._handles[key[0]] = make_handle(
                    self, key, call.name if call.args is None else None
                )
            self._handles[key[0]]._labels.add(label)
            return self._handles[key[0]]

        try:
            parts = decode(message, find, partial(self._adopt, call))
            self._shared.refuse_knots(parts)
        except WireError:
            parts = None
        match parts:
            case [*_, [list(held), list()]] if all(type(number) is int for number in held):
                self._shared.keep_only(held)
            case _:
                self._shared.clear()
        return parts

    def _adopt(self, call: Call, mark: Tag, new: Any) -> Any:
        value = self._shared.adopt(mark, new, partial(self._accepts, call))
        if mark.inputs is not None and tensors.is_tensor(value):
            inputs = [self._shared.entries[number].value for number in mark.inputs]

            def backward(gradient: Any) -> Any:
                details = [mark.number, mark.inputs, gradient]
                return self.ask("backward", None, "backward", details=details)

            value = tensors.joined(value, inputs, backward)
            self._shared.rebind(self._shared.entries[mark.number], value)
        return value

    def _accepts(self, call: Call, entry: SharedObject) -> bool:
        """Whether a change that was made over there is made here too."""
        if isinstance(entry.value, np.random.Generator):
            return any(entry.value is own for _, _, own in self._streams.values())
        origin = entry.origin or STATE
        call.changed |= bool(entry.origin)
        if self.only_watches or not self._meets(origin):
            return False
        # If both sides changed one array, their results could be that array, and equal.
        return self._writers.setdefault(id(entry.value), self) is self

    def may_operate(self, handle: Handle, name: str, operands: Sequence[object]) -> bool:
        with_data = not all(isinstance(operand, Handle) for operand in operands)
        uses = {f"{label} {name}{' data' * with_data}" for label in handle._labels}
        self.operators |= uses
        if self.terms is None:
            self.needs_terms = True
            raise TermsNeeded
        return self.terms.operators is None or not uses.isdisjoint(self.terms.operators)

    def _as_lent(self, value: object, action: str) -> tuple[object, str | None, object]:
        """What a callback gives, its origin and its backward pass. A check's calls give copies."""
        return value, None if action == "call" else "lent", None

    def _call_back(self, call: Call, message: bytes) -> bytes:
        """The code under test uses something that it was lent. It learns no error's text."""
        try:
            _, (number, action, details), _ = self._read(message, call, "argument")
            if self._trouble or self.needs_terms:
                raise RuntimeError
            value = lending.use_lent(self._lent[number], action, details, self.guards_what_it_lends)
            value, origin, backward = self._as_lent(value, action)
            encoder = self._encoder(origin)
            outcome = ["", encoder.tree(value, 1), encoder.tree(backward, 1)]
        except (Exception, TermsNeeded) as error:
            if isinstance(error, AssertionError | BorderError | TermsNeeded):
                self._trouble = self._trouble or error
            names = (kind.__name__ for kind in type(error).__mro__)
            known = (name for name in names if name in vars(builtins) and name.endswith("Error"))
            encoder, outcome = self._encoder(None), [next(known, "RuntimeError"), None, None]
        return encoder.finish([*outcome, self._shared.other_changes(encoder)])


class Subject:
    """The `student` and `reference` fixtures."""

    def __init__(self, conversation: Conversation) -> None:
        self._conversation = conversation

    def __getattr__(self, name: str) -> Any:
        __tracebackhide__ = True
        if name.startswith("_"):
            raise AttributeError(name)
        if name in self._conversation.variables:
            return self._conversation.ask("get", name, name)
        return Function(self._conversation, name)
