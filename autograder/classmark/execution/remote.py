"""The grader's end of a kernel."""

from collections.abc import Callable
from typing import Any, get_args

import msgspec

from classmark.execution.budget import TimeBudget
from classmark.execution.orders import KernelRequest, Order, TellOutput
from classmark.kit.decoding import decode
from classmark.kit.outcome import Outcome
from classmark.kit.replies import GARBLED, Problem, read_reply
from classmark.kit.responder import failure
from classmark.kit.show import clip
from classmark.sandbox.channel import REPLY
from classmark.sandbox.client import Sandbox
from classmark.sandbox.process import OutOfTime, ProcessLost

# Gives the answer to a kernel's request, or raises ValueError if the request makes no sense.
Listener = Callable[[KernelRequest], object]

NO_TIME_LEFT = "The submission had used up its time."
OUT_OF_BUDGET = failure(Outcome.TIMED_OUT, message=NO_TIME_LEFT)
_REQUESTS = {kind.__name__: kind for kind in get_args(KernelRequest)}
_ENDS_THE_KERNEL = (b'["timed out"', b'["raised","MemoryError"')
_WITH_REQUESTS = 2  # time limits for an order, together with all that it has others do


def _deaf(request: KernelRequest) -> object:
    raise ValueError(request)


class RemoteKernel:
    def __init__(
        self,
        sandbox: Sandbox,
        modules: frozenset[str],
        budget: TimeBudget,
        uses_scratch: bool = True,
    ) -> None:
        self.process = sandbox.start(modules, uses_scratch=uses_scratch)
        self._budget = budget
        budget.include(self.process)

    @property
    def alive(self) -> bool:
        return self.process.alive

    def close(self) -> None:
        self.process.close()

    def order(self, order: Order, seconds: float, listener: Listener = _deaf) -> bytes:
        """Always gives a reply. After a hang or a crash, the kernel is no longer `alive`."""
        process, began = self.process, None
        process.allow(seconds)
        try:
            process.send(order)
            while (message := process.receive())[0] != REPLY:
                began = began or self._budget.spent
                if self._budget.spent - began > _WITH_REQUESTS * seconds:
                    raise OutOfTime(f"It was still running after {seconds:.3g} s.")
                process.send(listener(_read_request(message[1])))
        except ProcessLost as lost:
            self.close()
            outcome = Outcome.TIMED_OUT if isinstance(lost, OutOfTime) else Outcome.CRASHED
            return failure(outcome, message=str(lost))
        except ValueError:
            self.close()
            return failure(GARBLED.outcome, message=GARBLED.message)
        if message[1].startswith(_ENDS_THE_KERNEL, 4):
            self.close()  # whatever it hoarded must not be held against the next call
        return message[1]

    def must(self, order: Order, seconds: float = 60) -> Any:
        """An order that runs none of the student's code, so that a failure is the grader's."""
        if isinstance(reply := read_reply(self.order(order, seconds)), Problem):
            raise RuntimeError(f"{type(order).__name__} failed in the sandbox: {reply.summary()}")
        return reply[0]

    def printed(self) -> tuple[str, bool]:
        """The start of what the code printed, and whether there was more."""
        match self.alive and read_reply(self.order(TellOutput(), 10)):
            case ([str(text), bool(more)],):
                return clip(text, 20_000), more
        return "", False


def _read_request(payload: bytes) -> KernelRequest:
    match decode(payload):
        case [str(kind), list(fields)] if kind in _REQUESTS:
            request: KernelRequest = msgspec.convert(fields, _REQUESTS[kind])
            return request
    raise ValueError("not a request")
