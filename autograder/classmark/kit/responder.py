"""The side of the border where the code under test lives. It answers requests as bytes.

A request is `[action, target, args, kwargs, first]`, where `first` marks the start of a check.
A reply is `["passed", value, changed]`, or `[outcome, kind, message, cell, line, code]`.
"""

import linecache
import re
import traceback
from collections.abc import Iterable
from types import FrameType
from typing import Any

from .outcome import Outcome
from .wire import WireError, decode, encode

_CELL = re.compile(r"<cell (\d+)>")
CodeLocation = tuple[int | None, int | None, str]  # cell, line, the line's code
NOWHERE: CodeLocation = (None, None, "")


def cell_filename(number: int) -> str:
    return f"<cell {number}>"


def failure(
    outcome: Outcome, kind: str = "", message: str = "", place: CodeLocation = NOWHERE
) -> bytes:
    return encode([outcome.value, kind, message[:1000], *place])


class Responder:
    caught: type[BaseException] = Exception  # in a kernel, Interrupt must still interrupt

    def __init__(self, namespace: dict[str, Any]) -> None:
        self.namespace = namespace
        self.objects: list[object] = []

    def answer(self, message: bytes) -> bytes:
        return self.perform(*decode(message, self.find))

    def perform(
        self, action: str, target: Any, args: list[Any], kwargs: dict[str, Any], first: bool
    ) -> bytes:
        if first:
            self.begin_check()
        if type(target) is str:
            name, target = target, self.namespace.get(target, ...)
            if target is ...:
                return failure(Outcome.NOT_STARTED, message=f"{name} has not been defined yet.")
        try:
            before = encode([args, kwargs], id) if action == "watch" else None
            value = self.invoke(action, target, args, kwargs)
            changed = before is not None and before != encode([args, kwargs], id)
            return encode([Outcome.PASSED.value, value, changed], self.keep)
        except WireError as error:
            return failure(Outcome.WRONG, message=f"The result is too large to check: {error}.")
        except self.caught as error:
            return self.explain(error)

    def begin_check(self) -> None:
        self.objects.clear()

    def invoke(self, action: str, target: Any, args: list[Any], kwargs: dict[str, Any]) -> object:
        if action == "get":
            return target
        if action == "attribute":
            return getattr(target, args[0])
        return target(*args, **kwargs)

    def keep(self, value: object) -> list[Any]:
        self.objects.append(value)
        return [len(self.objects) - 1, type(value).__name__]

    def find(self, key: list[Any]) -> object:
        return self.objects[key[0]]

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
        return failure(Outcome.RAISED, kind, message, place)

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
