"""The finished totals of Canvas's students, chosen and rounded just as `export` does it."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from classmark.gradebook.people import Person
from classmark.gradebook.rows import AttemptRow, Row
from classmark.lms.canvas.comments import page_digest
from classmark.lms.canvas.plan import PushPlan
from classmark.lms.totals import RollCall, Total, Totals, rounded, totals_of
from classmark.results import Outline


@dataclass
class GradedClass:
    """What a push needs of the gradebook's rows."""

    totals: Totals
    pages: dict[str, str] = field(default_factory=dict)  # digests, by student
    attempts: dict[str, Sequence[AttemptRow]] = field(default_factory=dict)


class FinishedTotal(NamedTuple):
    total: Total
    score: float  # on Canvas's scale
    by_name: bool


def graded_class(
    outline: Outline, rows: Iterable[Row], render: Callable[[Row], bytes]
) -> GradedClass:
    """A total and its page come from one reading of the row, since markers may be at work."""
    graded = GradedClass(Totals(outline, []))
    for row in rows:
        graded.totals.students.extend(totals_of(outline, [row]).students)
        if row.total is not None:
            graded.pages[row.submission.student] = page_digest(render(row))
            graded.attempts[row.submission.student] = row.attempts
    return graded


def finished_totals(
    people: Mapping[int, Person], totals: Totals, plan: PushPlan
) -> dict[int, FinishedTotal]:
    """By user id. Those who have none are listed in the plan."""
    maximum, possible = plan.assignment.points_possible, totals.outline.possible
    scale = totals.scale_to(maximum)
    if not maximum:
        plan.notes.append(f"Canvas names no maximum. Grades are out of {possible:g}.")
    elif scale != 1:
        plan.notes.append(
            f"Canvas's maximum is {maximum:g} and the assignment's is {possible:g}, so every "
            "grade is scaled to Canvas's. The feedback pages are not."
        )
    roll, finished = RollCall(list(people.values()), totals), {}
    for place, user in enumerate(people):
        if found := roll.finished(place):
            total, by_name = found
            score = float(rounded((total.points or 0.0) * scale))
            finished[user] = FinishedTotal(total, score, by_name)
    plan.listed.update(roll.left_out("student in Canvas", "Not posted"))
    return finished
