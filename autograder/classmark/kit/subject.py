"""The checks' side of the border: `student.f(x)` becomes a request, and its reply a value."""

import builtins
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from .outcome import Outcome
from .show import clip, show_call
from .wire import WireError, decode, encode

Exchange = Callable[[bytes], bytes]

# An exception's name reaches students even from hidden checks, so it must be one we know.
_KNOWN_ERRORS = {name for name, value in vars(builtins).items() if isinstance(value, type)}
_KNOWN_ERRORS |= {"LinAlgError", "AxisError"}
_CATCHABLE = (ValueError, TypeError, KeyError, IndexError, ZeroDivisionError, RuntimeError)
_BRIEFS = {
    Outcome.NOT_STARTED: "It needs code that has not been written yet",
    Outcome.WRONG: "The result is too large to check",
    Outcome.TIMED_OUT: "It ran out of time",
    Outcome.CRASHED: "It stopped the Python process",
    Outcome.BANNED: "It calls a library that this question does not allow",
}


class Verdict(NamedTuple):
    outcome: Outcome
    message: str = ""  # the call, and what went wrong
    brief: str = ""  # as much as may be said about a hidden check
    token: str = ""  # equal for code that fails in the same way


class Failure(AssertionError):
    """The code under test did not pass. Anything else that a check raises may be its own fault."""

    def __init__(self, verdict: Verdict) -> None:
        super().__init__(verdict.message)
        self.verdict = verdict


class Problem(NamedTuple):
    """A reply that holds no value."""

    outcome: Outcome
    kind: str = ""
    message: str = ""
    cell: int | None = None
    line: int | None = None
    code: str = ""

    def summary(self) -> str:
        if self.outcome is Outcome.RAISED:
            return f"{self.kind}: {self.message}" if self.message else self.kind
        return self.message or f"{_BRIEFS[self.outcome]}."

    def verdict(self, call: str) -> Verdict:
        cell = "" if self.cell is None else f"cell {self.cell}, "
        where = "" if self.line is None else f"{cell}line {self.line}"
        kind = self.kind if self.kind in _KNOWN_ERRORS else "an exception"
        brief = _BRIEFS.get(self.outcome, f"It raised {kind}")
        lines = [call, self.summary()]
        if self.outcome is Outcome.NOT_STARTED:
            lines = lines[1:]
        elif where:
            lines.append(f"at {where}: {self.code}")
        brief += f" ({where})." if where else "."
        return Verdict(self.outcome, "\n".join(lines), brief, f"{self.outcome} {self.kind}")


GARBLED = Problem(Outcome.CRASHED, message="Its process sent something that is not a result.")


def read_reply(reply: bytes, find: Callable[[Any], object] = repr) -> tuple[Any, bool] | Problem:
    """A value and whether the arguments changed, or else the trouble. The bytes may be anything."""
    try:
        match decode(reply, find):
            case [str("passed"), value, bool(changed)]:
                return value, changed
            case [str(outcome), str(kind), str(message), cell, line, str(code)] if (
                outcome in _BRIEFS or outcome == Outcome.RAISED
            ):
                cell, line = (n if type(n) is int and 0 < n < 10**5 else None for n in (cell, line))
                return Problem(
                    Outcome(outcome),
                    clip(kind, 60),
                    clip(message, 500),
                    cell,
                    line,
                    clip(code, 160),
                )
    except WireError:
        pass
    return GARBLED


def chosen(answer: object, choices: Sequence[str]) -> str | None:
    """The choice that `answer` means: "b", "B " and "(B)" all mean "B", and 2 means "2"."""
    if isinstance(answer, list | tuple | set) and len(answer) == 1:
        (answer,) = answer
    typed = " ".join(str(answer).casefold().split())
    spellings = {" ".join(choice.casefold().split()): choice for choice in choices}
    return spellings.get(typed) or spellings.get(typed.lstrip("( ").rstrip("). "))


@dataclass
class Call:
    name: str
    args: tuple[Any, ...] | None  # None when a variable or an attribute is read
    kwargs: dict[str, Any]
    value: Any = None
    changed: bool = False

    def __str__(self) -> str:
        return self.name if self.args is None else show_call(self.name, self.args, self.kwargs)


class Conversation:
    """One check's conversation with one body of code."""

    def __init__(
        self,
        exchange: Exchange,
        variables: Collection[str] = (),
        choices: Mapping[str, Sequence[str]] | None = None,
    ) -> None:
        self.exchange = exchange
        self.variables = variables
        self.choices = choices or {}
        self.calls: list[Call] = []

    def story(self) -> str:
        """The last call. For a method or an attribute, also the calls that built up the object."""
        lines: list[str] = []
        for call in reversed(self.calls):
            if call.args is not None or not lines:
                lines.append(str(call))
            if "." not in call.name or len(lines) == 6:
                break
        return "\n".join(reversed(lines))

    def ask(self, action: str, target: object, call: Call) -> Any:
        __tracebackhide__ = True
        args = [call.name.rpartition(".")[2]] if action == "attribute" else list(call.args or ())
        request = encode([action, target, args, call.kwargs, not self.calls], _key_of)
        self.calls.append(call)
        reply = read_reply(self.exchange(request), lambda key: Handle(self, key, call))
        if isinstance(reply, Problem):
            # So that `pytest.raises(ValueError)` sees what the code raised.
            bases = (Failure, *(error for error in _CATCHABLE if error.__name__ == reply.kind))
            raise type("Failure", bases, {"conversation": self})(reply.verdict(self.story()))
        call.value, call.changed = reply
        if action == "get" and call.name in self.choices:
            call.value = chosen(call.value, self.choices[call.name]) or call.value
        return call.value


class Function:
    """A function or class that is known by name."""

    def __init__(self, conversation: Conversation, name: str) -> None:
        self._conversation, self._name = conversation, name

    def _call(self, action: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        __tracebackhide__ = True
        target = self if isinstance(self, Handle) else self._name
        return self._conversation.ask(action, target, Call(self._name, args, kwargs))

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        __tracebackhide__ = True
        return self._call("call", args, kwargs)

    def __repr__(self) -> str:
        return self._name


class Handle(Function):
    """An object that stayed behind, such as a fitted model. It equals nothing but itself."""

    def __init__(self, conversation: Conversation, key: Any, origin: Call) -> None:
        self._key, self._kind = int(key[0]), clip(str.__str__(key[1]), 60)
        super().__init__(conversation, origin.name if origin.args is None else self._kind)

    def __getattr__(self, name: str) -> Any:
        __tracebackhide__ = True
        if name.startswith("_"):
            raise AttributeError(name)
        return self._conversation.ask("attribute", self, Call(f"{self._name}.{name}", None, {}))

    def __setattr__(self, name: str, value: object) -> None:
        if not name.startswith("_"):
            raise TypeError(f"a check cannot set {name}. Pass the value to a method instead")
        super().__setattr__(name, value)

    def __repr__(self) -> str:
        return f"<{self._kind} object>"


def _key_of(value: object) -> list[int]:
    if not isinstance(value, Handle):
        raise WireError(f"a check can pass only plain data, not a {type(value).__name__}")
    return [value._key]


class Subject:
    """The `student` and `reference` fixtures."""

    def __init__(self, conversation: Conversation) -> None:
        self._conversation = conversation

    def __getattr__(self, name: str) -> Any:
        __tracebackhide__ = True
        if name.startswith("_"):
            raise AttributeError(name)
        if name in self._conversation.variables:
            return self._conversation.ask("get", name, Call(name, None, {}))
        return Function(self._conversation, name)
