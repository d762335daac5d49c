"""A helper's known mistake inside a question that builds on that helper.

A student who writes the helper's step out again, and does not call it, can make the helper's
mistakes there. Planting one gives code that behaves as theirs does.
"""

import ast
import contextlib
import math
import sys
from collections.abc import Iterator
from functools import cache
from types import CodeType, FrameType
from typing import Any

from classmark.assignment.checks import Checks
from classmark.assignment.solutions import Mistake
from classmark.kit.outcome import Outcome
from classmark.kit.replies import CallRequest, Verdict
from classmark.kit.responder import failure
from classmark.kit.suite import Check
from classmark.notebooks.names import reach

_LEAST_LINES = 200_000  # a fraction of a second
_HEADROOM = 10  # a planted mistake may run this many times the lines that the reference does


def helpers_of(checks: Checks, caller: str) -> list[str]:
    """The other questions that the reference's answer builds on, directly or not.

    A variable has none here. It takes no inputs, so no check could draw a planted bug out of it.
    """
    if caller in checks.assignment.variables:
        return []
    used = reach([caller], checks.solutions.source.uses) - {caller}
    return [name for name in checks.assignment.automatic if name in used]


def planted_in(checks: Checks, caller: str) -> list[Mistake]:
    helpers = helpers_of(checks, caller)
    return [mistake for mistake in checks.solutions.mistakes if mistake.question in helpers]


class Planter:
    """Runs a caller's check with a mistake planted, and stops it if it never ends.

    Nobody wrote the mistake with the caller's inputs in mind, and a loop that relies on a right
    helper may not end with a wrong one.
    """

    def __init__(self, checks: Checks) -> None:
        self._checks = checks
        self._code = cache(self._compile)
        self._reference_lines = cache(self._count_reference_lines)

    def run(self, mistake: Mistake, check: Check) -> Verdict:
        def within(allowance: int) -> tuple[Verdict, int]:
            namespace = self._checks.solutions.with_mistake(mistake)
            return self._run(check, namespace, mistake.question, allowance)

        verdict, lines = within(_LEAST_LINES)
        # The reference is measured only now, because few checks need as many lines as that.
        if lines > _LEAST_LINES and (more := _HEADROOM * self._reference_lines(check)) > lines:
            verdict, _ = within(more)
        return verdict

    def _count_reference_lines(self, check: Check) -> int:
        reference = dict(self._checks.solutions.reference)
        return self._run(check, reference, check.question, math.inf)[1]

    def _compile(self, caller: str, helper: str) -> CodeType:
        source = self._checks.solutions.source
        futures = [p for p in source.pieces if "__future__.annotations" in p.names.modules]
        pieces = futures + source.between(caller, {helper})
        return compile(ast.Module([piece.node for piece in pieces], []), source.path, "exec")

    def _run(
        self, check: Check, namespace: dict[str, Any], helper: str, allowance: float
    ) -> tuple[Verdict, int]:
        checks, assignment = self._checks, self._checks.assignment
        limit = _LineLimit((str(assignment.solutions), str(assignment.folder)), allowance)
        try:
            # A function looks its helpers up where it was defined, so it is defined again here.
            with checks.solutions.importable(), limit.applied():
                exec(self._code(check.question, helper), namespace)
        except (Exception, _TooManyLines):  # as in a notebook, the answer is then not defined
            del namespace[check.question]
        student = checks.local(namespace)

        def exchange(request: CallRequest) -> bytes:
            try:
                with limit.applied():
                    return student(request)
            except _TooManyLines:
                return failure(Outcome.TIMED_OUT)

        return checks.run(check, exchange), limit.lines


class _TooManyLines(BaseException):
    """Not an `Exception`, so that the code's own handlers let it through."""


class _LineLimit:
    """Counts the lines that run in some folders' files. A clock would vary with the load."""

    def __init__(self, folders: tuple[str, ...], allowance: float) -> None:
        self._folders, self._allowance = folders, allowance
        self.lines = 0

    @contextlib.contextmanager
    def applied(self) -> Iterator[None]:
        previous = sys.gettrace()
        sys.settrace(self._enter)
        try:
            yield
        finally:
            sys.settrace(previous)

    def _enter(self, frame: FrameType, event: str, argument: object) -> Any:
        return self._count if frame.f_code.co_filename.startswith(self._folders) else None

    def _count(self, frame: FrameType, event: str, argument: object) -> Any:
        self.lines += 1
        if self.lines > self._allowance:
            raise _TooManyLines
        return self._count
