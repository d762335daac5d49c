"""The one grading function, whether it runs in a local worker, on Gradescope or on a cluster."""

import traceback
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing

from classmark.errors import Refused, UserError
from classmark.grading.autograder import Autograder
from classmark.kit.outcome import Outcome
from classmark.results import Result
from classmark.sandbox.client import Sandbox


def fault(cause: str, details: str = "") -> Result:
    return Result(f"{Outcome.FAULT}: {cause}", staff_output=details, retry=True)


class Grader:
    """Raises UserError if the autograder or the machine is not fit to grade."""

    def __init__(self, autograder: Autograder, confined: bool, secrets: Sequence[str] = ()) -> None:
        with ExitStack() as stack:
            # The sandbox comes first, so that its server starts while the checks are collected.
            self.sandbox = stack.enter_context(
                closing(Sandbox(autograder.setup(confined, secrets)))
            )
            self.scorer = stack.enter_context(closing(autograder.scorer()))
            self.protections = self.sandbox.protections
            self.close = stack.pop_all().close

    def grade(self, read: Callable[[], dict[str, bytes]]) -> Result:
        try:
            return self.scorer.grade(read(), self.sandbox)
        except Refused as refusal:
            return Result(str(refusal))
        except UserError as error:
            return fault("the assignment has an error", str(error))
        except Exception as error:
            details = traceback.format_exc().encode(errors="replace").decode()
            return fault(f"{type(error).__name__} in the grader", details)
