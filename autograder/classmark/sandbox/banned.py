"""Notices when a graded function calls a library that its question does not allow."""

import functools
import sys
from collections.abc import Callable, Sequence
from types import FrameType, ModuleType
from typing import Any

_HOST = "classmark.kit.responder"


class Watch:
    def __init__(self, is_students: Callable[[FrameType], bool]) -> None:
        self.is_students = is_students
        self.banned: Sequence[str] = ()
        self.modules: list[str] = []
        self.functions: set[str] = set()
        self.caught = ""
        self.suspected = False  # the notebook names a banned package, or imports by a string
        self.inherited: set[str] = set()  # loaded for earlier notebooks, which must not matter

    def wrap_functions(self, entries: Sequence[str]) -> None:
        """Put a tripwire in each single function. Done before the notebook can import it."""
        for entry in entries:
            home, _, name = entry.rpartition(".")
            module = sys.modules.get(home)
            function = vars(module).get(name) if module else None
            if callable(function) and not isinstance(function, ModuleType | type):
                setattr(module, name, self._tripwire(entry, function))
                self.functions.add(entry)
            elif entry in sys.modules:
                self.inherited.add(entry)

    def _tripwire(self, entry: str, function: Callable[..., Any]) -> Callable[..., Any]:
        @functools.wraps(function)
        def tripwire(*args: Any, **kwargs: Any) -> Any:
            if entry in self.banned and self._on_behalf_of_student(sys._getframe(1)):
                self.caught = entry
            return function(*args, **kwargs)

        return tripwire

    def forbid(self, entries: Sequence[str]) -> None:
        self.banned = entries
        self.modules = [entry for entry in entries if entry not in self.functions]

    def needed(self) -> bool:
        """Watching every call is slow, so it is done only where there is reason to."""
        return any(
            self.suspected or (module in sys.modules and module not in self.inherited)
            for module in self.modules
        )

    def profile(self, frame: FrameType, event: str, function: Any) -> None:
        if event == "call":
            module, caller = frame.f_globals.get("__name__"), frame.f_back
            if frame.f_code.co_name in ("<module>", "__getattr__"):  # importing it is fine
                return
        elif event == "c_call":
            module, caller = getattr(function, "__module__", None), frame
        else:
            return
        for entry in self.modules if isinstance(module, str) else ():
            if f"{module}.".startswith(f"{entry}.") and self._on_behalf_of_student(caller):
                self.caught = entry

    def _on_behalf_of_student(self, frame: FrameType | None) -> bool:
        """Called by the student's code, or as the answer itself; not by a library they may use."""
        while frame and frame.f_code.co_name in ("apply_along_axis", "_vectorize_call", "func"):
            if self.is_students(frame):
                break
            frame = frame.f_back
        if frame is None:
            return False
        return self.is_students(frame) or frame.f_globals.get("__name__") == _HOST
