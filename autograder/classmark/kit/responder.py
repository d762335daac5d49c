"""The side of the border where the code under test lives. It answers requests as bytes.

A request is `[first, action, target, args, kwargs, details, changes]`, where `first` marks the
start of a check. A reply is `["passed", value, news]`, or `[outcome, kind, message, cell, line,
code, bases]` with or without news. The news is `[held, changes]`, which shared.py explains. While
it works on a request, the responder may send `["callback", [number, action, details], news]`.
"""

import builtins
import copy
import linecache
import re
import traceback
from collections.abc import Callable, Iterable
from functools import partial
from types import FrameType
from typing import Any

import numpy as np

from . import lending, panels, tensors
from .decoding import decode
from .encoding import Encoder, encode
from .operators import SPECIAL, special_methods
from .outcome import Outcome
from .replies import CATCHABLE, CallRequest
from .shared import SharedData
from .wire import Parcel, WireError

_CELL = re.compile(r"<cell (\d+)>")
_NAMED = re.compile(
    rb'(?:\[(?:true|false),"(?:call|get|attribute|is a)"|\{"object":\["name"),"(\w+)"'
)
CodeLocation = tuple[int | None, int | None, str]  # cell, line, the line's code
NOWHERE: CodeLocation = (None, None, "")


def cell_filename(number: int) -> str:
    return f"<cell {number}>"


def failure(
    outcome: Outcome,
    kind: str = "",
    message: str = "",
    place: CodeLocation = NOWHERE,
    error: object = None,
) -> bytes:
    bases = [base.__name__ for base in type(error).__mro__ if base in CATCHABLE.values()]
    return encode([outcome.value, kind, message[:1000], *place, bases])


def names_in_request(message: bytes) -> list[str]:
    """Those of the notebook that it asks about, and then those that it passes."""
    return [
        name.decode() for name in _NAMED.findall(message, 4, 4 + int.from_bytes(message[:4], "big"))
    ]


def leaves_nothing(reply: bytes) -> bool:
    """Whether the responder is as it was: it gave out no handle, and holds no shared data."""
    tree = reply[: 4 + int.from_bytes(reply[:4], "big")]
    return tree.endswith(b",[[],[]]]") and b'{"object":' not in tree


def _bases(kind: type) -> list[list[str]]:
    """The notebook's own classes have no module, since the check may have one of the same name."""
    modules = (base.__module__ * lending.is_from_library(base) for base in kind.__mro__)
    return [
        [module, base.__name__] for module, base in zip(modules, kind.__mro__[:-1], strict=False)
    ]


def _borrowed_function(ask: Callable[[str, object], Any]) -> Callable[..., Any]:
    def passed_in(*args: Any, **kwargs: Any) -> Any:
        return ask("call", (args, kwargs))

    return passed_in


class _Borrowed:
    """An object that stayed with the check. It can be called, and its attributes can be read."""

    _shown = "<an object that was passed in>"

    def __init__(self, ask: Callable[[str, object], Any], kind: type | None) -> None:
        vars(self).update(_ask=ask, _kind=kind or _Borrowed)

    @property  # type: ignore[misc]
    def __class__(self) -> Any:
        """The lesson's class of the same name, for `isinstance` and `match`."""
        return self._kind

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        return self._ask("call", (args, kwargs))

    def __deepcopy__(self, seen: object) -> Any:
        return self._ask("copy", None)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return self._ask("attribute", name)

    def __setattr__(self, name: str, value: object) -> None:
        raise TypeError(f"{name} cannot be set on an object of the check's")


class Responder:
    caught: type[BaseException] = Exception  # in a kernel, Interrupt must still interrupt

    def __init__(self, namespace: dict[str, Any]) -> None:
        self.namespace = namespace
        self.objects: dict[int, object] = {}  # by the numbers of their handles
        self._numbers: dict[int, int] = {}  # by identity
        self._shared = SharedData(-1)
        self._parcels: dict[int, object] = {}
        self._classes: set[type] = set()  # that the check has called, whose objects stay here
        self._call_back: Callable[[bytes], bytes] | None = None

    def answer(self, request: CallRequest) -> bytes:
        outer, self._call_back = self._call_back, request.call_back
        try:
            return self._with_news(*self._perform(request.message))
        except WireError as error:
            self._shared.clear()
            return failure(Outcome.WRONG, message=f"The result is too large to check: {error}.")
        finally:
            self._call_back = outer

    def _perform(self, message: bytes) -> tuple[Encoder, list[Any]]:
        """Once this returns, only the code under test holds the arguments and the result."""
        if message.startswith(b"[true", 4):  # the tables must be empty before it is decoded
            self.begin_check()
        try:
            _, action, target, args, kwargs, details, _ = self._decode(message)
            if is_named := type(target) is str:
                name, target = target, self.look_up(target)
                if target is ...:
                    problem = failure(Outcome.NOT_STARTED, "", f"{name} has not been defined yet.")
                    return self._encoder(False), decode(problem)
            if action == "call" and isinstance(target, type) and is_named:
                self._classes.update(() if lending.is_from_library(target) else [target])
            value = self.invoke(action, target, args, dict(kwargs), details)
            # What an object gives out may be a part of it. A variable is the notebook's own.
            encoder = self._encoder(not is_named or action == "attribute")
            encoder.staying = () if details == ["__plain__"] else self._classes
            return encoder, [Outcome.PASSED.value, encoder.tree(value, 1)]
        except WireError:
            raise
        except self.caught as error:
            return self._encoder(False), decode(self.explain(error))

    def _decode(self, message: bytes) -> Any:
        adopt = partial(self._shared.adopt, accepts=lambda entry: True)
        try:
            return decode(message, self.find, adopt, self.unpack)
        except WireError as error:
            raise error.__cause__ or error from None

    def _encoder(self, shares_new_objects: bool) -> Encoder:
        self._shared.note_changes()
        mark = partial(self._shared.mark, origin="" if shares_new_objects else None)
        return Encoder(self.keep, mark, self._classes)

    def _with_news(self, encoder: Encoder, parts: list[Any]) -> bytes:
        if encoder.has_run_code:
            self._shared.note_changes()
        changes = self._shared.other_changes(encoder)
        return encoder.finish([*parts, [self._shared.still_held(), changes]])

    def begin_check(self) -> None:
        self.objects.clear()
        self._numbers.clear()
        self._classes.clear()
        self._parcels.clear()
        self._shared.clear()
        panels.forget()

    def look_up(self, name: str) -> object:
        return self.namespace.get(name, ...)

    def invoke(
        self, action: str, target: Any, args: list[Any], kwargs: dict[str, Any], details: list[Any]
    ) -> object:
        match action:
            case "call":
                with panels.watching():
                    return target(*args, **kwargs)
            case "get":
                return target
            case "attribute":
                return getattr(target, details[0])
            case "set":
                setattr(target, details[0], args[0])
            case "special":
                return SPECIAL[details[0]](target, *args)
            case "copy":
                return copy.deepcopy(target)
            case "is a":
                return isinstance(details[0], target)
            case "bases":
                return _bases(target)
            case "plot":
                return panels.describe(args[0])
            case "backward":
                result, inputs, gradient = details
                result, *inputs = (self._shared.entries[n].value for n in (result, *inputs))
                return tensors.gradients_for(result, gradient, inputs)
        return None

    def keep(self, value: object) -> list[Any]:
        number = self._numbers.setdefault(id(value), len(self.objects))
        self.objects[number] = value
        kind: type = type(value)
        special = special_methods(kind)
        if kind in self._classes and isinstance(value, dict | list | tuple | set | np.ndarray):
            special = [*special, "__plain__"]
        return [number, value.__class__.__name__, special, _bases(value.__class__)]

    def find(self, key: list[Any]) -> object:
        match key:
            case ["handle", number]:
                return self.objects[number]
            case ["name", name]:
                return self.look_up(name)
        ask = partial(self._ask_lender, key[1])
        if key[0] != "object":
            return _borrowed_function(ask)
        kinds = (self.namespace.get(name) for name in key[2])
        return _Borrowed(ask, next((kind for kind in kinds if isinstance(kind, type)), None))

    def unpack(self, parcel: Parcel) -> object:
        if not parcel.number or parcel.number not in self._parcels:
            self._parcels[parcel.number] = lending.unpack(parcel)
        return self._parcels[parcel.number]

    def _ask_lender(self, number: int, action: str, details: Any) -> Any:
        if self._call_back is None:
            raise RuntimeError("this came from a check that has ended")
        encoder = self._encoder(True)
        if action == "call":
            args, kwargs = details
            named = {"dict": [list(kwargs), encoder.items(kwargs.values(), 2)]}
            details = [encoder.items(args, 2), named]
        message = self._with_news(encoder, ["callback", [number, action, details]])
        error, value, backward, _ = self._decode(self._call_back(message))
        if error:
            what = details if action == "attribute" else "a function that was passed in raised it"
            raise getattr(builtins, error)(what)
        return tensors.joined(value, [], backward) if backward else value

    def explain(self, error: BaseException) -> bytes:
        frames = list(traceback.walk_tb(error.__traceback__))
        place = self.place(reversed(frames))
        in_notebook = frames and frames[-1][0].f_globals is self.namespace
        if isinstance(error, NotImplementedError) and in_notebook:
            code = frames[-1][0].f_code
            name = getattr(code, "co_qualname", code.co_name)  # Python 3.10 has no co_qualname
            return failure(Outcome.NOT_STARTED, "", f"{name} has not been written yet.", place)
        try:
            message = str(error)
        except self.caught:
            message = ""
        kind = "MemoryError" if isinstance(error, MemoryError) else type(error).__name__
        return failure(Outcome.RAISED, kind, message, place, error)

    def place(self, frames: Iterable[tuple[FrameType, int]]) -> CodeLocation:
        """The first of `frames` that is in the notebook."""
        for frame, line in frames:
            filename = frame.f_code.co_filename
            if frame.f_globals is self.namespace and (
                code := linecache.getline(filename, line or 0)
            ):
                cell = _CELL.fullmatch(filename)
                return cell and int(cell[1]), line, code.strip()
        return NOWHERE
