"""Notices when a graded function calls a library that its question does not allow.

A banned function gets a tripwire. A banned module has too many functions for that, so once one
is loaded, a profiler looks at every call.
"""

import contextlib
import functools
import sys
import threading
import traceback
from collections.abc import Callable, Iterator, Sequence
from importlib.machinery import PathFinder
from types import CodeType, FrameType, ModuleType
from typing import Any

from classmark.kit.encoding import ITERATES
from classmark.kit.responder import Responder

# These call the answer itself, and draw the items from an iterator that it returned.
_CALLS_THE_ANSWER = (Responder.invoke.__code__, ITERATES)


def _is_within(module: object, entry: str) -> bool:
    return isinstance(module, str) and f"{module}.".startswith(f"{entry}.")


class BanWatch:
    def __init__(self, is_students: Callable[[FrameType], bool]) -> None:
        self.caught = ""  # the entry that the last watched call broke
        self._is_students = is_students
        self._entries: Sequence[str] = ()  # of all questions
        self._in_force: Sequence[str] = ()
        self._profiled: list[str] = []

    def lay_tripwires(self, entries: Sequence[str]) -> None:
        """Call before the notebook runs. What it imports later is seen to at that moment."""
        self._entries = entries
        for home in {entry.rpartition(".")[0] for entry in entries} & sys.modules.keys():
            self._after_import(sys.modules[home])
        sys.meta_path.insert(0, self)

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> Any:
        """Python asks this before each import."""
        if not any(name in (entry, entry.rpartition(".")[0]) for entry in self._entries):
            return None
        if (spec := PathFinder.find_spec(name, path)) and spec.loader:
            load = spec.loader.exec_module

            def load_and_watch(module: ModuleType) -> None:
                load(module)
                self._after_import(module)

            vars(spec.loader)["exec_module"] = load_and_watch
        return spec

    def _after_import(self, module: ModuleType) -> None:
        for entry in self._entries:
            home, _, name = entry.rpartition(".")
            function = vars(module).get(name) if home == module.__name__ else None
            if isinstance(function, type):
                with contextlib.suppress(TypeError):  # a compiled class cannot be changed
                    function.__init__ = self._tripwire(entry, function.__init__)  # type: ignore[misc]
            elif callable(function):
                setattr(module, name, self._tripwire(entry, function))
        self._profile_if_loaded()

    def _tripwire(self, entry: str, function: Callable[..., Any]) -> Callable[..., Any]:
        @functools.wraps(function)
        def tripwire(*args: Any, **kwargs: Any) -> Any:
            self._notice(entry, sys._getframe(1))
            return function(*args, **kwargs)

        vars(tripwire)["_banned_as"] = entry
        return tripwire

    @contextlib.contextmanager
    def watching(self, entries: Sequence[str]) -> Iterator[None]:
        if self._in_force:  # a callback has called the student's code again
            yield
            return
        self.caught, self._in_force = "", entries
        self._profile_if_loaded()
        try:
            yield
        finally:
            self._in_force = ()
            self._profile_if_loaded()

    def _profile_if_loaded(self) -> None:
        loaded = [entry for entry in self._in_force if entry in sys.modules]
        if loaded or self._profiled:
            self._profiled = loaded
            sys.setprofile(self._profile if loaded else None)
            threading.setprofile(self._profile if loaded else None)

    def _profile(self, frame: FrameType, event: str, function: Any) -> None:
        if event == "call":
            module, caller = frame.f_globals.get("__name__"), frame.f_back
            if frame.f_code.co_name in ("<module>", "__getattr__"):  # importing it is fine
                return
        elif event == "c_call":
            module, caller = getattr(function, "__module__", None), frame
        else:
            return
        for entry in self._profiled:
            if _is_within(module, entry):
                self._notice(entry, caller)

    def _notice(self, entry: str, caller: FrameType | None) -> None:
        """A library that students may use can call what it likes, unless they handed it that."""
        if self.caught or caller is None or entry not in self._in_force:
            return
        if caller.f_code in _CALLS_THE_ANSWER or self._is_students(caller):
            self.caught = entry
            return
        for frame in _frames_behind(caller):
            module = frame.f_globals.get("__name__")
            if _is_within(module, entry) or _is_within(module, "importlib"):
                return
            is_theirs = self._is_students(frame) or frame.f_code in _CALLS_THE_ANSWER
            if is_theirs and _mentions(frame, entry):
                self.caught = entry
                return


def _frames_behind(frame: FrameType) -> Iterator[FrameType]:
    """A pool's thread works for the main one."""
    starts = [frame]
    if threading.current_thread() is not threading.main_thread():
        starts.append(sys._current_frames()[threading.main_thread().ident or 0])
    return (found for start in starts for found, _ in traceback.walk_stack(start))


def _names_in(code: CodeType) -> set[str]:
    inner = (_names_in(const) for const in code.co_consts if isinstance(const, CodeType))
    return set(code.co_names).union(*inner)


def _mentions(frame: FrameType, entry: str) -> bool:
    """Whether the running function names something banned, as in `rows.apply(stats.mode)`."""
    names = _names_in(frame.f_code)
    for value in (*frame.f_locals.values(), *map(frame.f_globals.get, names)):
        if isinstance(value, ModuleType):
            rest = entry.removeprefix(f"{value.__name__}.").split(".")
            if _is_within(value.__name__, entry) or all(part in names for part in rest):
                return True
        elif callable(value) and (
            _is_within(getattr(value, "__module__", None), entry)
            or getattr(value, "_banned_as", None) == entry
        ):
            return True
    return False
