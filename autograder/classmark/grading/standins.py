"""The reference, standing in for a student's failed function.

It runs in a confined process of its own: not in the student's, which could then read it, and not
in the judge's, since the student's code chooses the arguments.
"""

from collections.abc import Collection

from classmark.assignment.source import Source
from classmark.kit.outcome import Outcome
from classmark.kit.responder import failure
from classmark.kit.subject import Problem, read_reply
from classmark.sandbox.client import Sandbox
from classmark.sandbox.process import Process, Relay


class StandIns:
    def __init__(self, sandbox: Sandbox, reference: Source, seconds: float) -> None:
        self.sandbox, self.reference, self.seconds = sandbox, reference, seconds
        self._process: Process | None = None

    def relay(self, allowed: Collection[str]) -> Relay | None:
        def forward(name: str, request: bytes) -> bytes:
            if name not in allowed:
                return failure(Outcome.RAISED, "NameError")
            process = self._running()
            reply = process.order("stand_in", name, request, self.seconds, seconds=self.seconds)
            # A reply about running out of time would quote the reference's line.
            return reply if process.alive else failure(Outcome.RAISED, "ValueError")

        return forward if allowed else None

    def _running(self) -> Process:
        if not (self._process and self._process.waiting):
            if self._process:
                self._process.close()
            self._process = self.sandbox.start(uses_scratch=False)
            reply = self._process.order("become_reference", self.reference.text, seconds=60)
            if isinstance(trouble := read_reply(reply), Problem):
                raise RuntimeError(
                    f"the reference does not load in the sandbox: {trouble.summary()}"
                )
        return self._process
