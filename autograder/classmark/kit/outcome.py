"""How a check can end."""

from enum import Enum


class Outcome(str, Enum):  # noqa: UP042  (students may have Python 3.10, which lacks StrEnum)
    PASSED = "passed"
    NOT_STARTED = "not started"
    WRONG = "wrong"
    RAISED = "raised"
    TIMED_OUT = "timed out"
    CRASHED = "crashed"
    BANNED = "banned library"
    FAULT = "grader fault"

    def __str__(self) -> str:
        return str(self.value)
