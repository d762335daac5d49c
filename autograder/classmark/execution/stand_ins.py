"""The reference, standing in for a student's failed answer.

It runs in a confined process of its own: not in the student's, which could then read it, and not
in the grader's, since the student's code chooses the arguments.
"""

from collections.abc import Callable, Collection

from classmark.execution.budget import Limit, TimeBudget
from classmark.execution.orders import (
    BecomeReference,
    Blocked,
    CallReference,
    KernelRequest,
    Resume,
    StandInResumed,
    StandInWanted,
)
from classmark.execution.remote import NO_TIME_LEFT, Listener, RemoteKernel
from classmark.kit.outcome import Outcome
from classmark.kit.responder import failure
from classmark.sandbox.process import OutOfTime


class ReferenceKernel:
    """Serves one submission, and starts only if it is called."""

    def __init__(
        self, start: Callable[[], RemoteKernel], source: str, budget: TimeBudget, limit: Limit
    ) -> None:
        self._start, self._source, self._budget, self._limit = start, source, budget, limit
        self._kernel: RemoteKernel | None = None

    def close(self) -> None:
        if self._kernel:
            self._kernel.close()

    def answering(self, names: Collection[str]) -> Listener:
        def answer(request: KernelRequest) -> object:
            if isinstance(request, Blocked):
                return None
            if not isinstance(request, StandInWanted | StandInResumed):
                raise ValueError(request)
            if not names or getattr(request, "name", "") not in ("", *names):
                return failure(Outcome.RAISED, "NameError")
            return self._call(request)

        return answer

    def _call(self, request: StandInWanted | StandInResumed) -> bytes:
        if not (seconds := self._budget.allows(self._limit)):
            raise OutOfTime(NO_TIME_LEFT)
        if not (self._kernel and self._kernel.alive):
            self._kernel = self._start()
            self._kernel.must(BecomeReference(self._source))
        if isinstance(request, StandInWanted):
            reply = self._kernel.order(CallReference(*request, seconds), seconds)
        else:
            reply = self._kernel.order(Resume(request.message), seconds)
        # A reply about running out of time would quote the reference's line.
        return reply if self._kernel.alive else failure(Outcome.RAISED, "ValueError")
