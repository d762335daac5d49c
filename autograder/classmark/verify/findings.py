"""What each part of `classmark verify` has to say, and the scoring that they share."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from textwrap import indent

from classmark.assignment.checks import Checks
from classmark.assignment.origins import origin_of
from classmark.kit.outcome import Outcome
from classmark.kit.replies import Verdict
from classmark.kit.suite import Check


@dataclass
class Finding:
    topic: str
    summary: str = ""
    problems: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    advisory: bool = False  # its problems are shown, and fail nothing

    @property
    def fails(self) -> bool:
        return bool(self.problems) and not self.advisory

    def __str__(self) -> str:
        status = "FAIL" if self.fails else "warn" if self.problems else "ok"
        head = f"  {status:4}  {self.topic:11}  {self.summary}"
        return "\n".join([head, *(indent(text, " " * 8) for text in self.problems + self.notes)])


def place(checks: Checks, path: Path, line: int | None = None) -> str:
    origin = origin_of(path, line)
    return str(origin._replace(path=origin.path.relative_to(checks.assignment.course.root)))


def name_of(checks: Checks, check: Check) -> str:
    line = check.item.function.__code__.co_firstlineno
    return f"{place(checks, check.item.path, line)} {check.item.name}"


def costs_points(check: Check, verdict: Verdict) -> bool:
    """A grader fault takes nothing from a student, so it catches nothing."""
    return check.points > 0 and verdict.outcome not in (Outcome.PASSED, Outcome.FAULT)


def is_caught(checks: Checks, question: str, verdicts: Iterable[Verdict]) -> bool:
    return any(map(costs_points, checks.by_question[question], verdicts))


def passed(checks: Checks, question: str, verdicts: Iterable[Verdict]) -> list[Check]:
    """The checks that earned points."""
    pairs = zip(checks.by_question[question], verdicts, strict=True)
    return [c for c, verdict in pairs if c.points and verdict.outcome is Outcome.PASSED]
