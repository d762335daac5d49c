"""An assignment's totals, and which of them are ready for whom in an LMS."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from decimal import ROUND_HALF_UP, Decimal
from typing import NamedTuple

from classmark.gradebook.matching import match
from classmark.gradebook.people import Person
from classmark.gradebook.rows import Row
from classmark.gradebook.submission import Submission
from classmark.results import Outline


class Total(NamedTuple):
    """The little of a row that is needed, so that no results stay in memory."""

    submission: Submission
    points: float | None  # so far; None if there is no work that could be graded
    unmarked: tuple[str, ...]
    status: str


class Totals(NamedTuple):
    outline: Outline
    students: list[Total]

    def scale_to(self, maximum: float | None) -> float:
        """The factor from the assignment's points to those of an LMS."""
        possible = self.outline.possible
        return maximum / possible if maximum and possible else 1.0


def totals_of(outline: Outline, rows: Iterable[Row]) -> Totals:
    return Totals(outline, [Total(r.submission, r.total, r.unmarked, r.status) for r in rows])


def rounded(points: float) -> Decimal:
    """To the two decimals that LMSs keep, as a person would round."""
    return Decimal(f"{points:.9f}").quantize(Decimal("0.01"), ROUND_HALF_UP) + 0


class RollCall:
    """Goes through an LMS's people. The lists hold, in words, those who get no grade."""

    def __init__(self, people: Sequence[Person], totals: Totals) -> None:
        self._people = people
        submissions = [total.submission for total in totals.students]
        idle = {place for place, submission in enumerate(submissions) if not submission.files}
        links = match(people, [submission.person for submission in submissions], idle)
        self._fitting: dict[int, list[tuple[Total, bool]]] = defaultdict(list)
        for link in links:
            self._fitting[link.listed].append((totals.students[link.sought], link.by == "name"))
        linked = {link.sought for link in links} - idle
        self.matched = len(linked)
        self.not_in_lms = [
            f"{submission.student} ({submission.name or submission.file})"
            for place, submission in enumerate(submissions)
            if place not in linked and place not in idle
        ]
        self.not_in_gradebook: list[str] = []
        self.unmarked: list[str] = []
        self.ungradable: list[str] = []
        self.missing: list[str] = []
        self.contested: list[str] = []

    def finished(self, place: int, cell: str = "") -> tuple[Total, bool] | None:
        """This person's final total, and whether it fits by name alone. `cell` is the LMS's."""
        person, fitting = self._people[place], self._fitting[place]
        who = f"{person}, whose cell still says {cell}" if cell else str(person)
        # A stray PDF, or a roster's line from before the work came in, is no rival.
        rivals = [found for found in fitting if found[0].points is not None]
        rivals = rivals or sorted(fitting, key=lambda found: not found[0].submission.files)[:1]
        if not rivals:
            self.not_in_gradebook.append(who)
            return None
        total = rivals[0][0]
        if len(rivals) > 1:
            self.contested.append(f"{who}: {', '.join(t.submission.file for t, _ in rivals)}")
        elif total.points is None and total.submission.files:
            self.ungradable.append(f"{who}: {total.status}")
        elif total.points is None:
            self.missing.append(who)
        elif total.unmarked:
            self.unmarked.append(f"{who}: {', '.join(total.unmarked)}")
        else:
            return rivals[0]
        return None

    def left_out(self, entry: str, refusal: str) -> dict[str, list[str]]:
        """The lists by heading. `entry` is what the LMS has for a person."""
        return {
            f"Handed in, but no single {entry} fits": self.not_in_lms,
            f"{refusal}: no submission fits": self.not_in_gradebook,
            f"{refusal}: answers wait for a mark": self.unmarked,
            f"{refusal}: could not be graded": self.ungradable,
            f"{refusal}: handed in nothing": self.missing,
            f"{refusal}: more than one submission fits": self.contested,
        }
