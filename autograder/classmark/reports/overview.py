"""The class as a whole: what needs attention, how the scores fall, and what went wrong."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from math import ceil
from typing import NamedTuple, TypeVar

from classmark.reports.summary import Concern, StudentSummary
from classmark.results import Outline, QuestionOutline

Key = TypeVar("Key")
Members = list[int]  # places in the class


class Attention(NamedTuple):
    concern: Concern
    members: Members
    cases: list[tuple[str, Members]]


class Bin(NamedTuple):
    low: float
    high: float
    members: Members


class Distribution(NamedTuple):
    bins: list[Bin]
    tallest: int
    graded: int
    median: float
    mean: float
    lowest: float
    highest: float


class Difficulty(NamedTuple):
    question: QuestionOutline
    mean: float | None
    full: int
    partial: int
    zero: int
    waiting: int  # for a mark


def protections(students: Sequence[StudentSummary]) -> list[str]:
    """Every protection that anyone's code was run under."""
    return list(dict.fromkeys(name for student in students for name in student.protections))


def attention(students: Sequence[StudentSummary]) -> list[Attention]:
    groups = _grouped((case, at) for at, s in enumerate(students) for case in s.concerns)
    strongest = protections(students)
    groups += _grouped(
        ((Concern.UNCONFINED, f"without: {', '.join(lacking)}"), at)
        for at, s in enumerate(students)
        if s.protections and (lacking := [name for name in strongest if name not in s.protections])
    )
    found = []
    for concern in Concern:
        cases = [(text, members) for (kind, text), members in groups if kind is concern]
        if cases:
            everyone = sorted({at for _, members in cases for at in members})
            found.append(Attention(concern, everyone, cases))
    return found


def distribution(students: Sequence[StudentSummary], outline: Outline) -> Distribution | None:
    """Count the totals in bins of a round width. Work without a score is left out."""
    totals = {at: s.total for at, s in enumerate(students) if s.total is not None}
    if not totals:
        return None
    ordered = sorted(totals.values())
    top = max(outline.possible, ordered[-1]) or 1
    widths = (step * 10.0**power for power in range(-1, 12) for step in (1, 2, 5))
    width = next(width for width in widths if top / width <= 16)
    bins = [Bin(n * width, (n + 1) * width, []) for n in range(ceil(round(top / width, 6)))]
    for at, total in totals.items():
        bins[min(max(int(round(total / width, 6)), 0), len(bins) - 1)].members.append(at)
    count = len(ordered)
    return Distribution(
        bins=bins,
        tallest=max(len(members) for _, _, members in bins),
        graded=count,
        median=(ordered[(count - 1) // 2] + ordered[count // 2]) / 2,
        mean=sum(ordered) / count,
        lowest=ordered[0],
        highest=ordered[-1],
    )


def difficulty(students: Sequence[StudentSummary], outline: Outline) -> list[Difficulty]:
    found = []
    for question in outline.questions:
        scores = [score for s in students if (score := s.scores.get(question.name)) is not None]
        full = sum(score >= question.points - 1e-6 for score in scores)
        zero = sum(score <= 0 < question.points for score in scores)
        mean = sum(scores) / len(scores) if scores else None
        waiting = sum((Concern.UNMARKED, question.name) in s.concerns for s in students)
        found.append(Difficulty(question, mean, full, len(scores) - full - zero, zero, waiting))
    return found


def mistakes(students: Sequence[StudentSummary]) -> list[tuple[tuple[str, str], Members]]:
    """Group by question and known mistake."""
    return _grouped(
        ((failure.question, failure.mistake), at)
        for at, student in enumerate(students)
        for failure in student.failures
        if failure.mistake
    )


def unknown_answers(
    students: Sequence[StudentSummary], outline: Outline
) -> dict[str, list[Members]]:
    """Group each question's other wrong answers by behaviour. One with none stands alone."""
    groups = _grouped(
        ((failure.question, failure.behaviour or at), at)
        for at, student in enumerate(students)
        for failure in student.failures
        if not failure.mistake
    )
    by_question: dict[str, list[Members]] = {question.name: [] for question in outline.questions}
    for (question, _), members in groups:
        by_question.get(question, []).append(members)
    return {question: found for question, found in by_question.items() if found}


def _grouped(entries: Iterable[tuple[Key, int]]) -> list[tuple[Key, Members]]:
    """Gather students by key, the largest group first."""
    groups = defaultdict(list)
    for key, student in entries:
        groups[key].append(student)
    return sorted(groups.items(), key=lambda group: -len(group[1]))
