"""The kernel for classmark's own assignments: it runs statements and answers the checks' calls."""

import __future__

import builtins
import contextlib
import os
import socket
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from types import FrameType, FunctionType, ModuleType
from typing import Any

from numpy import asarray
from numpy.random import Generator

from classmark.execution import surroundings
from classmark.execution.bans import BanWatch
from classmark.execution.forms import in_form
from classmark.execution.kernel import Kernel, done
from classmark.execution.orders import (
    AnswerCheck,
    BecomeReference,
    CallReference,
    OpenNotebook,
    Order,
    RunStatement,
    StandIn,
    StandInWanted,
)
from classmark.kit import lesson
from classmark.kit.outcome import Outcome
from classmark.kit.responder import failure
from classmark.kit.wire import decode, encode

_RELAY = "def {name}(*args, **kwargs): return __classmark_relay__({name!r}, args, kwargs)"


class _AbsentGrader:
    """Takes the place of otter's `grader`, whose checks are run from outside instead."""

    def __call__(self, *args: object, **kwargs: object) -> "_AbsentGrader":
        return self

    def __getattr__(self, name: str) -> "_AbsentGrader":
        if name.startswith("_"):
            raise AttributeError(name)
        return self


class NativeKernel(Kernel):
    @classmethod
    def prepare(cls, modules: list[str]) -> None:
        super().prepare(modules)
        # A name that is missing only from an annotation says nothing about an answer.
        cls.shell.compile.flags |= __future__.annotations.compiler_flag
        otter, coursekit = ModuleType("otter"), ModuleType("coursekit")
        vars(otter)["Notebook"] = _AbsentGrader()
        vars(coursekit).update(lesson=lesson, __path__=[])
        sys.modules.update({"otter": otter, "coursekit": coursekit, "coursekit.lesson": lesson})

    def __init__(self, channel: socket.socket, home: Path) -> None:
        super().__init__(channel, home)
        self.bans = BanWatch(self._is_students)
        self.answers: dict[str, object] = {}  # what each question's name last meant
        self.lasting_stand_ins: Sequence[StandIn] = ()

    def obey(self, order: Order) -> bytes:
        match order:
            case AnswerCheck():
                return self._call(order)
            case RunStatement():
                with self._standing_in(self.lasting_stand_ins):
                    problem = self.run(order)
                defined = self._newly_defined()
                return problem or done(defined)
            case OpenNotebook():
                self.answers = dict.fromkeys(order.questions)
                self.lasting_stand_ins = order.stand_ins
                self.shell.blocked = self.report_blocked
                self.bans.lay_tripwires(order.banned)
                self.move_in(order.files, order.cells)
                return done()
            case BecomeReference():
                os.chdir(self.handouts)
                self.import_from(str(self.handouts))
                exec(order.source, self.namespace)
                return done()
            case CallReference():
                return self._call_reference(order)
        return super().obey(order)

    def _is_students(self, where: FrameType) -> bool:
        if where.f_globals is self.namespace:
            return True
        _, in_scratch, name = where.f_code.co_filename.partition(f"{self.scratch}{os.sep}")
        return bool(in_scratch) and not os.path.exists(self.handouts / name)

    def _newly_defined(self) -> list[str]:
        found = {name: self.namespace.get(name) for name in self.answers}
        changed = [name for name, value in found.items() if value is not self.answers[name]]
        self.answers = found
        return [name for name in changed if found[name] is not None]

    def begin_check(self) -> None:
        """Each check starts as a new cell would, and draws the same random numbers every time."""
        super().begin_check()
        self.shell.end_cell()
        if pyplot := sys.modules.get("matplotlib.pyplot"):
            pyplot.close("all")
        surroundings.reseed()

    def _call(self, call: AnswerCheck) -> bytes:
        with (
            self.limited(call.seconds),
            self._standing_in(call.stand_ins),
            self.bans.watching(call.banned),
        ):
            reply = self.answer(call.request)
        return failure(Outcome.BANNED, self.bans.caught) if self.bans.caught else reply

    @contextlib.contextmanager
    def _standing_in(self, stand_ins: Sequence[StandIn]) -> Iterator[None]:
        with contextlib.ExitStack() as undo:
            if stand_ins:
                self._forms = dict(stand_ins)
                vars(builtins)["__classmark_relay__"] = self._relay
            for name, _ in stand_ins:
                made: dict[str, Any] = {}
                exec(_RELAY.format(name=name), made)
                original = self.namespace.get(name)
                if isinstance(original, FunctionType) and not original.__closure__:
                    # Changed in place, since an alias or a default argument may hold the function.
                    undo.callback(setattr, original, "__code__", original.__code__)
                    original.__code__ = made[name].__code__
                else:
                    undo.callback(self._put_back, name, original, made[name])
                    self.namespace[name] = made[name]
            yield

    def _put_back(self, name: str, original: object, relay: object) -> None:
        if self.namespace.get(name) is relay:  # and not something that the notebook just defined
            self.namespace[name] = ... if original is None else original

    def _relay(self, name: str, args: Sequence[Any], kwargs: dict[str, Any]) -> object:
        """Have the reference, which is in another process, make this call."""
        outcome, result, *_ = decode(self.request(StandInWanted(name, encode([args, kwargs]))))
        if outcome != Outcome.PASSED:
            error = getattr(builtins, result, ValueError)
            raise error(f"a correct {name} could not work with the arguments that it was given")
        value, advanced = result
        for ours, theirs in zip(_generators(args, kwargs), advanced, strict=True):
            ours.bit_generator.state = theirs.bit_generator.state
        return in_form(self._forms.get(name), value)

    def _call_reference(self, call: CallReference) -> bytes:
        """The reply tells nothing of the reference's code: no message, no line."""
        try:
            with self.limited(call.seconds):
                function, (args, kwargs) = self.namespace[call.name], decode(call.arguments)
                try:
                    arrays = {key: _as_array(value) for key, value in kwargs.items()}
                    value = function(*map(_as_array, args), **arrays)
                except Exception:
                    value = function(*args, **kwargs)
                return done([value, _generators(args, kwargs)])
        except Exception as error:
            return failure(Outcome.RAISED, type(error).__name__)


def _generators(args: Sequence[Any], kwargs: dict[str, Any]) -> list[Generator]:
    return [value for value in (*args, *kwargs.values()) if isinstance(value, Generator)]


def _as_array(value: object) -> object:
    """Students who write with lists pass lists, which a reference may not expect."""
    if isinstance(value, list) and (array := asarray(value)).dtype.kind in "biuf":
        return array
    return value
