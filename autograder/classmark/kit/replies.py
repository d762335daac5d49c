"""What goes to the code under test, what comes back, and how a check ends."""

import builtins
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from numpy.linalg import LinAlgError

from .decoding import decode
from .outcome import Outcome
from .show import clip
from .wire import WireError


class CallRequest(NamedTuple):
    message: bytes
    # Answers the code under test when it uses something that the check lent it.
    call_back: Callable[[bytes], bytes] | None = None


Exchange = Callable[[CallRequest], bytes]

# An exception's name reaches students even from hidden checks, so it must be one we know.
_KNOWN_ERRORS = {name for name, value in vars(builtins).items() if isinstance(value, type)}
_KNOWN_ERRORS |= {"LinAlgError", "AxisError"}
_ERRORS: list[type] = [
    LinAlgError,
    ValueError,
    TypeError,
    KeyError,
    IndexError,
    ZeroDivisionError,
    RuntimeError,
]
_ERRORS += [OverflowError, AttributeError, StopIteration, LookupError, ArithmeticError]
CATCHABLE = {error.__name__: error for error in _ERRORS}  # each comes before its bases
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
    bases: tuple[str, ...] = ()  # of the error, as far as they can be caught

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


def read_reply(reply: bytes) -> tuple[Any] | Problem:
    """A value, or else the trouble. The bytes may be anything."""
    try:
        return reply_in(decode(reply, repr))
    except WireError:
        return GARBLED


def reply_in(parts: object) -> tuple[Any] | Problem:
    match parts:
        case [str("passed"), value, *_]:
            return (value,)
        case [str(outcome), str(kind), str(message), cell, line, str(code), *rest] if (
            outcome in _BRIEFS or outcome == Outcome.RAISED
        ):
            cell, line = (n if type(n) is int and 0 < n < 10**5 else None for n in (cell, line))
            named = rest[0] if rest and type(rest[0]) is list else ()
            bases = tuple(name for name in named[:20] if type(name) is str and name in CATCHABLE)
            texts = clip(kind, 60), clip(message, 500)
            return Problem(Outcome(outcome), *texts, cell, line, clip(code, 160), bases)
    return GARBLED


def failure_type(problem: Problem, **attributes: object) -> type:
    """A Failure that `pytest.raises(ValueError)` and `hasattr` take for what the code raised."""
    bases = [error for name, error in CATCHABLE.items() if name in problem.bases]
    if AttributeError in bases and StopIteration in bases:  # no class can be both
        bases.remove(StopIteration)
    return type("Failure", (Failure, *bases), attributes)


def chosen(answer: object, choices: Sequence[str]) -> str | None:
    """The choice that `answer` means: "b", "B " and "(B)" all mean "B", and 2 means "2"."""
    if isinstance(answer, list | tuple | set) and len(answer) == 1:
        (answer,) = answer
    typed = " ".join(str(answer).casefold().split())
    spellings = {" ".join(choice.casefold().split()): choice for choice in choices}
    return spellings.get(typed) or spellings.get(typed.lstrip("( ").rstrip("). "))
