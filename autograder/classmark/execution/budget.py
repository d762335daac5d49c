"""The time that one submission may take, and the share of it that any one step may have."""

import time
from typing import NamedTuple

from classmark.sandbox.process import SandboxedProcess

_SHORTEST = 0.1  # a limit below this would stop even quick code now and then


class Limit(NamedTuple):
    seconds: float
    share: float = 0.5  # of what is left of the budget
    reserve: float = 0  # the part of the whole budget that is kept for more important work
    least: float = _SHORTEST

    def after(self, hangs: int) -> "Limit":
        """One endless loop is often met many times, so patience runs out."""
        shorter = max(self.seconds / 3 ** min(hangs, 20), min(self.least, self.seconds))
        return self._replace(seconds=shorter)


class TimeBudget:
    """Counts the processor time and sleep of the submission's processes, and the grader's own.

    No step gets more than a share of what is left, so that later questions always get their turn.
    """

    def __init__(self, seconds: float) -> None:
        self.seconds = seconds
        self._started = time.thread_time()
        self._ended = 0.0
        self._processes: list[SandboxedProcess] = []

    def include(self, process: SandboxedProcess) -> None:
        self._ended += sum(other.spent for other in self._processes if not other.alive)
        self._processes = [process, *(other for other in self._processes if other.alive)]

    @property
    def spent(self) -> float:
        own = time.thread_time() - self._started
        return own + self._ended + sum(process.spent for process in self._processes)

    def allows(self, limit: Limit) -> float:
        """Seconds for the next step, or 0 if there are none for it."""
        left = self.seconds * (1 - limit.reserve) - self.spent
        return min(limit.seconds, max(left * limit.share, _SHORTEST)) if left > 0 else 0
