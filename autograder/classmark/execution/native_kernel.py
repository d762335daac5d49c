"""The kernel for classmark's own assignments: it runs statements and answers the checks' calls."""

import __future__

import os
import socket
import sys
from collections.abc import Sequence
from pathlib import Path
from types import FrameType, ModuleType

from classmark.execution import surroundings
from classmark.execution.bans import BanWatch
from classmark.execution.kernel import Kernel, done
from classmark.execution.orders import (
    AnswerCheck,
    BecomeReference,
    CallReference,
    CorrectVariable,
    OpenNotebook,
    Order,
    RunStatement,
    StandIn,
)
from classmark.execution.reference import Reference
from classmark.execution.relay import Relay
from classmark.kit import lesson
from classmark.kit.outcome import Outcome
from classmark.kit.replies import CallRequest
from classmark.kit.responder import failure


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
        self.relay = Relay(self.namespace, self.request)
        self.lasting_stand_ins: Sequence[StandIn] = ()

    def obey(self, order: Order) -> bytes:
        match order:
            case AnswerCheck():
                return self._call(order)
            case RunStatement():
                with self.relay.standing_in(self.lasting_stand_ins):
                    problem = self.run(order)
                defined = self._newly_defined()
                return problem or done(defined)
            case CorrectVariable():
                with self.limited(order.seconds):
                    self.relay.correct(order.name, order.spared)
                return done([])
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
                self.reference = Reference(order.source, self.namespace)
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
        self.shell.end_cell()
        super().begin_check()
        surroundings.reseed()

    def _call(self, call: AnswerCheck) -> bytes:
        with (
            self.limited(call.seconds),
            self.relay.standing_in(call.stand_ins),
            self.bans.watching(call.banned),
        ):
            reply = self.answer(CallRequest(call.message, self.call_back))
        return failure(Outcome.BANNED, self.bans.caught) if self.bans.caught else reply

    def _call_reference(self, call: CallReference) -> bytes:
        try:
            with self.limited(call.seconds):
                return self.reference.stand_in(call, self.call_back)
        except Exception as error:
            return failure(Outcome.RAISED, type(error).__name__)
