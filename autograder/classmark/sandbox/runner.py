"""Runs a notebook statement by statement, and then answers the checks' calls."""

import builtins
import linecache
import marshal
import os
import socket
import sys
from collections.abc import Callable, Sequence
from inspect import CO_COROUTINE
from pathlib import Path
from types import FrameType, FunctionType
from typing import Any

from numpy import asarray, ndarray
from numpy.random import Generator

from classmark.kit.outcome import Outcome
from classmark.kit.responder import cell_filename, failure
from classmark.kit.wire import decode, encode
from classmark.sandbox import shims
from classmark.sandbox.banned import Watch
from classmark.sandbox.channel import STAND_IN, frame, receive
from classmark.sandbox.guest import Guest, done

_ABSENT = object()
_BUILTINS = frozenset(name for name in vars(builtins) if not name.startswith("_"))
_RELAY = "def {name}(*args, **kwargs): return __classmark_relay__({name!r}, args, kwargs)"


def _generators(args: Sequence[Any], kwargs: dict[str, Any]) -> list[Generator]:
    return [value for value in (*args, *kwargs.values()) if isinstance(value, Generator)]


def _as_array(value: object) -> object:
    """Students who write with lists pass lists, which a reference may not expect."""
    if isinstance(value, list) and (array := asarray(value)).dtype.kind in "biuf":
        return array
    return value


def _in_form_of(theirs: object, value: Any) -> object:
    """The reference's result in lists, where the student's callers are used to getting lists."""
    if isinstance(theirs, list) and isinstance(value, ndarray) and value.ndim:
        return list(value) if theirs and isinstance(theirs[0], ndarray) else value.tolist()
    if isinstance(theirs, tuple) and isinstance(value, tuple) and len(theirs) == len(value):
        return tuple(map(_in_form_of, theirs, value))
    return value


class Runner(Guest):
    @classmethod
    def prepare(cls) -> None:
        super().prepare()
        shims.install_notebook()

    def __init__(self, channel: socket.socket, home: Path) -> None:
        super().__init__(channel, home)
        self.watch = Watch(self._is_students)
        self.answers: dict[str, object] = {}  # the last function or class of each question's name
        self.kept: dict[str, object] = {}  # what the lesson, an import or a def gave a name
        self.call_seconds = 0.0
        self.relaying = False
        self.returned: dict[int, object] = {}  # the last result of each function
        self.undo: list[Callable[[], object]] = []

    def _is_students(self, where: FrameType) -> bool:
        if where.f_globals is self.namespace:
            return True
        _, in_scratch, name = where.f_code.co_filename.partition(f"{self.scratch}{os.sep}")
        return bool(in_scratch) and not os.path.exists(self.handouts / name)

    # Loading

    def open(
        self,
        files: dict[str, bytes],
        cells: dict[int, str],
        callables: list[str],
        banned: list[str],
        suspected: bool,
    ) -> bytes:
        self.watch.suspected = suspected
        self.answers = dict.fromkeys(callables)
        for number, source in cells.items():
            name = cell_filename(number)
            linecache.cache[name] = len(source), None, source.splitlines(keepends=True), name
        self.watch.wrap_functions(banned)
        return self.move_in(files)

    def run(self, code: bytes, seconds: float, keep: list[str]) -> bytes:
        """Run one statement. The reply lists the questions that it gave a new definition."""
        statement = marshal.loads(code)
        try:
            with self.limited(seconds):
                result = eval(statement, self.namespace)
                if statement.co_flags & CO_COROUTINE:  # Jupyter allows `await` in a cell
                    import asyncio

                    asyncio.run(result)
        except BaseException as error:
            self._note_answers()
            return self.explain(error)
        self.kept.update((name, self.namespace[name]) for name in keep if name in self.namespace)
        return done(self._note_answers())

    def _note_answers(self) -> list[str]:
        found = {name: self.namespace.get(name) for name in self.answers}
        new = {n: v for n, v in found.items() if callable(v) and v is not self.answers[n]}
        self.answers.update(new)
        return list(new)

    def finish(self) -> bytes:
        """Reply with the answers that had to be put back, and the other names that could be."""
        namespace = self.namespace
        lost = {n: v for n, v in self.answers.items() if v and namespace.get(n) is not v}
        namespace.update(lost)
        self.kept = {
            name: value
            for name, value in self.kept.items()
            if name not in self.answers and namespace.get(name, _ABSENT) is not value
        }
        for name in _BUILTINS & namespace.keys():
            if not callable(namespace[name]):
                self.kept.setdefault(name, getattr(builtins, name))
        return done([list(lost), sorted(self.kept)])

    # Checking

    def arrange(
        self, seconds: float, banned: list[str], stand_ins: list[str], restored: list[str]
    ) -> bytes:
        """Set the rules for the next calls."""
        while self.undo:
            self.undo.pop()()
        self.call_seconds, self.relaying = seconds, bool(stand_ins)
        self.watch.forbid(banned)
        vars(builtins)["__classmark_relay__"] = self._relay
        for name in restored:
            if name in self.kept:
                self._rebind(name, self.kept[name])
        for name in stand_ins:
            made: dict[str, Any] = {}
            exec(_RELAY.format(name=name), made)
            original = self.namespace.get(name)
            if isinstance(original, FunctionType) and not original.__closure__:
                # Changed in place, since an alias or a default argument may hold the function.
                code = original.__code__
                self.undo.append(lambda f=original, c=code: setattr(f, "__code__", c))  # type: ignore[misc]
                original.__code__ = made[name].__code__
            else:
                self._rebind(name, made[name])
        return done()

    def _rebind(self, name: str, value: object) -> None:
        if name in self.namespace:
            before = {name: self.namespace[name]}
            self.undo.append(lambda: self.namespace.update(before))
        else:
            self.undo.append(lambda: self.namespace.pop(name, None))
        self.namespace[name] = value

    def answer(self, message: bytes) -> bytes:
        watched = self.watch.needed()
        self.watch.caught, self.slowed = "", watched or self.relaying
        with self.limited(self.call_seconds):
            reply = super().answer(message)
        if not watched and self.watch.needed():  # it imported one just now
            return self.answer(message)
        return failure(Outcome.BANNED, self.watch.caught) if self.watch.caught else reply

    def invoke(self, action: str, target: Any, args: list[Any], kwargs: dict[str, Any]) -> object:
        if self.watch.needed():
            sys.setprofile(self.watch.profile)
        try:
            value = super().invoke(action, target, args, kwargs)
        finally:
            sys.setprofile(None)
        if not self.relaying:
            self.returned[id(target)] = value
        return value

    def _relay(self, name: str, args: Sequence[Any], kwargs: dict[str, Any]) -> object:
        """Have the reference, which is in another process, make this call."""
        request = name.encode() + b" " + encode([args, kwargs])
        self.channel.sendall(frame(STAND_IN, request))
        outcome, result, *_ = decode(receive(self.channel)[1])
        if outcome != Outcome.PASSED:
            error = getattr(builtins, result, ValueError)
            raise error(f"a correct {name} could not work with the arguments that it was given")
        value, advanced = result
        for ours, theirs in zip(_generators(args, kwargs), advanced, strict=True):
            ours.bit_generator.state = theirs.bit_generator.state
        return _in_form_of(self.returned.get(id(self.answers.get(name))), value)

    # In the process that holds the reference

    def become_reference(self, source: str) -> bytes:
        os.chdir(self.handouts)
        self.import_from(self.handouts)
        exec(source, self.namespace)
        return done()

    def stand_in(self, name: str, request: bytes, seconds: float) -> bytes:
        """The reply tells nothing of the reference's code: no message, no line."""
        try:
            with self.limited(seconds):
                args, kwargs = decode(request)
                try:
                    arrays = {key: _as_array(value) for key, value in kwargs.items()}
                    value = self.namespace[name](*map(_as_array, args), **arrays)
                except Exception:
                    value = self.namespace[name](*args, **kwargs)
                return done([value, _generators(args, kwargs)])
        except Exception as error:
            return failure(Outcome.RAISED, type(error).__name__)
