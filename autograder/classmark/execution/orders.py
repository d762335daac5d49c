"""What the grader orders a kernel to do, and what a kernel may request while it does so.

Orders are pickled. Requests come from a process that runs a student's code, so they travel as
plain data and are checked against the types here.
"""

from typing import Any, NamedTuple


class StandIn(NamedTuple):
    """A function or class that the reference answers for."""

    name: str
    form: Any = None  # how the student's own version packs its results; see `forms`


class OpenNotebook(NamedTuple):
    files: dict[str, bytes]  # the student's own
    cells: dict[int, str]  # by number, for tracebacks
    questions: tuple[str, ...]
    banned: tuple[str, ...]  # by any question
    stand_ins: tuple[StandIn, ...] = ()  # in force while statements run


class OpenForOtter(NamedTuple):
    files: dict[str, bytes]
    cells: dict[int, str]
    tests: dict[str, bytes]  # by path
    confined: bool
    is_scored: bool = True


class RunStatement(NamedTuple):
    """The reply lists the questions whose names now mean something new."""

    cell: int
    line: int
    text: str
    is_last: bool  # in its cell, so that its value is shown
    is_raw: bool  # IPython's own syntax may still be in it
    prompt: int = 0  # the n of its cell's `Out[n]`, if that is known
    seconds: float = 0


class CorrectVariable(NamedTuple):
    """Give a variable the reference's value, and its copies too."""

    name: str
    spared: frozenset[str]  # names with a meaning of their own, even if their values are equal
    seconds: float = 0


class RunTest(NamedTuple):
    """Run one of otter's test files, unless the notebook already has."""

    path: str
    seconds: float = 0


class DescribeTest(NamedTuple):
    path: str


class AnswerCheck(NamedTuple):
    message: bytes  # from a check; see `kit.responder`
    seconds: float
    banned: tuple[str, ...]
    stand_ins: tuple[StandIn, ...]


class Resume(NamedTuple):
    """The answer to a callback, for which the kernel has been waiting."""

    message: bytes


class BecomeReference(NamedTuple):
    source: str


class CallReference(NamedTuple):
    name: str
    message: bytes
    parameters: list[str]
    seconds: float


class TellOutput(NamedTuple):
    """The reply is the start of what was printed, and whether there was more."""


Order = (
    OpenNotebook
    | OpenForOtter
    | RunStatement
    | CorrectVariable
    | RunTest
    | DescribeTest
    | AnswerCheck
    | Resume
    | BecomeReference
    | CallReference
    | TellOutput
)


class StandInWanted(NamedTuple):
    """Answered with the reference's reply."""

    name: str  # empty for a request about an object that a stand-in gave
    message: bytes
    parameters: list[str]  # of the student's own version


class StandInResumed(NamedTuple):
    """The answer to the reference's callback. Answered with the reference's next reply."""

    message: bytes


class CaseStarts(NamedTuple):
    """Answered with the time limit for one of otter's test cases. With 0 it is left out."""

    path: str
    number: int


class TestEnded(NamedTuple):
    path: str
    score: float
    verdicts: list[tuple[bool, str]]
    was_rewritten: bool


class Blocked(NamedTuple):
    """The notebook wanted a program or the network."""

    what: str


KernelRequest = StandInWanted | StandInResumed | CaseStarts | TestEnded | Blocked
