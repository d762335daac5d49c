"""Remembers how each check ended for each run of replies.

A check is a function of its seed and of the replies it gets, and most of a class gives the same
replies. Every call is still made; only pytest's share of the work is saved. Checks that may
look at a clock are no such function, and are always run, as are those that pass a function.
"""

from typing import NamedTuple

from classmark.assignment.checks import Checks
from classmark.kit.outcome import Outcome
from classmark.kit.replies import CallRequest, Exchange, Verdict
from classmark.kit.suite import Check

MAX_BYTES = 24 << 20


class _Astray(BaseException):
    """The check asks something else than last time, so the student's side must begin again."""


class _Branch(NamedTuple):
    request: CallRequest
    after: dict[bytes, "_Branch | Verdict"]  # by reply


class VerdictCache:
    def __init__(self, checks: Checks) -> None:
        self.checks = checks
        self._roots: dict[tuple[Check, str | None], dict[bytes, _Branch | Verdict]] = {}
        self._requests: dict[
            CallRequest, CallRequest
        ] = {}  # one copy of each, however many branches ask it
        self._size = 0

    def run(self, check: Check, student: Exchange, seed: str | None = None) -> Verdict:
        if self.checks.may_measure_time:
            return self.checks.run(check, student, seed)
        branches, key = self._roots.setdefault((check, seed), {}), b""
        history: list[tuple[CallRequest, bytes]] = []
        while isinstance(node := branches.get(key), _Branch):
            branches, key = node.after, student(node.request)
            history.append((node.request, key))
        if node is not None:
            return node
        known, position, repeatable = len(history), 0, True

        def replay(request: CallRequest) -> bytes:
            nonlocal position, repeatable
            position += 1
            if repeatable and position <= known and history[position - 1][0] == request:
                return history[position - 1][1]
            if repeatable and position <= known:
                raise _Astray
            repeatable &= not request.call_back
            history.append((request, student(request)))
            return history[-1][1]

        verdict = self.checks.run(check, replay, seed)
        if position <= known and isinstance(check.error, _Astray):
            return self.checks.run(check, student, seed)
        if (
            repeatable
            and verdict.outcome is not Outcome.FAULT
            and self._size + len(key) < MAX_BYTES
        ):
            for request, reply in history[known:]:
                self._size += (
                    len(key) + 300 + (0 if request in self._requests else len(request.message))
                )
                branch = branches[key] = _Branch(self._requests.setdefault(request, request), {})
                branches, key = branch.after, reply
            if self._size + len(key) < MAX_BYTES:
                self._size += len(key) + len(verdict.message) + 300
                branches[key] = verdict
        return verdict
