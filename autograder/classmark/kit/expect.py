"""The `expect` fixture: comparisons whose failures show the call, and both values."""

from collections.abc import Callable
from typing import Any

import numpy as np

from . import chance, plots
from .compare import Comparison, Difference, Freedom, fit_shape, numbers
from .conversation import Conversation
from .handles import Function
from .outcome import Outcome
from .replies import Failure, Verdict
from .show import digest, show


def wrong(conversation: Conversation, message: str, got: object) -> Verdict:
    call = f"{conversation.story()}\n" if conversation.calls else ""
    return Verdict(Outcome.WRONG, call + message, "", digest(got))


class Expect:
    def __init__(self, conversation: Conversation) -> None:
        self._conversation = conversation

    def __call__(
        self,
        got: object,
        want: object,
        *,
        rtol: float = 1e-5,
        atol: float = 1e-6,
        up_to: Freedom | None = None,
        what: str = "",
    ) -> None:
        """Fail unless `got` equals `want`. `what` names `got` if it is not the whole result."""
        __tracebackhide__ = True
        self._conversation.expected.append(want)
        self._judge(lambda: Comparison(rtol, atol, up_to).check(got, want), what)

    def that(self, condition: object, requirement: str) -> None:
        """Fail unless a property holds. Results that break the same one count as alike."""
        __tracebackhide__ = True
        if not condition:
            got = (
                f"\ngot {show(self._conversation.calls[-1].value)}"
                if self._conversation.calls
                else ""
            )
            raise Failure(wrong(self._conversation, requirement + got, requirement))

    def array(self, got: object, shape: tuple[int | None, ...]) -> np.ndarray:
        """`got` as floats, or a failure unless it is numbers of this shape (None is any length)."""
        __tracebackhide__ = True
        array = numbers(got)
        if array is None or (fitted := fit_shape(array, shape)) is None:
            found = show(got) if array is None else f"shape {array.shape}"
            message = f"expected numbers of shape {shape}, got {found}".replace("None,", "any,")
            raise Failure(wrong(self._conversation, message, found))
        return fitted

    def plot(self, drawn: object = None, **wishes: Any) -> None:
        """Fail unless what the student returned, or else last drew, shows all of this."""
        __tracebackhide__ = True
        panels = self._conversation.ask("plot", None, None, (drawn,))
        self._judge(lambda: plots.compare(panels, **wishes))

    def at_least(self, measure: Callable[[], object], threshold: float, *, tries: int = 5) -> None:
        """Fail unless most of so many runs reach the threshold."""
        __tracebackhide__ = True
        self._judge(lambda: chance.reaches(measure, threshold, tries=tries))

    def at_most(self, measure: Callable[[], object], threshold: float, *, tries: int = 5) -> None:
        __tracebackhide__ = True
        self._judge(lambda: chance.reaches(measure, threshold, tries=tries, at_most=True))

    def _judge(self, compare: Callable[[], None], what: str = "") -> None:
        __tracebackhide__ = True
        try:
            compare()
        except Difference as difference:
            message = f"{what}: {difference}" if what else str(difference)
            raise Failure(wrong(self._conversation, message, difference.got)) from None

    def keeps_arguments(self, function: Function, /, *args: Any, **kwargs: Any) -> Any:
        """Call `function` and return its result; fail if it changed what it was given."""
        __tracebackhide__ = True
        conversation = function._conversation
        conversation.only_watches, start = True, len(conversation.calls)
        try:
            value = function(*args, **kwargs)
        finally:
            conversation.only_watches = False
        if conversation.calls[start].changed:
            message = "It changed an argument. Work on a copy, so that the caller's data is kept."
            raise Failure(wrong(self._conversation, message, "changed"))
        return value
