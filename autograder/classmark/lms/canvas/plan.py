"""What a push would change, and whom it leaves alone and why."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

from classmark.lms.canvas.records import CanvasAssignment, CanvasSubmission
from classmark.terminal import printable_line


class Update(NamedTuple):
    who: str
    student: str  # in the gradebook
    seen: CanvasSubmission
    score: float
    page: str  # a digest
    sends_page: bool
    remarks: tuple[tuple[str, str], ...] = ()  # a heading and a line, shown if it is posted

    @property
    def sets_grade(self) -> bool:
        return self.score != self.seen.score

    def __str__(self) -> str:
        old = "no grade" if self.seen.score is None else f"{self.seen.score:g}"
        grade = f"{old} -> {self.score:g}" if self.sets_grade else f"stays {old}"
        return f"{self.who}: {grade}" + ", with feedback" * self.sends_page


class Batch(NamedTuple):
    """One student, or a group to all of whose members Canvas gives one grade."""

    updates: list[Update]
    seen: tuple[CanvasSubmission, ...]  # of every member, whether updated or not
    group: int | None = None
    ungrouped_in: int | None = None  # the group set, for one who has yet to join a group of it


@dataclass
class PushPlan:
    address: str
    assignment: CanvasAssignment
    batches: list[Batch] = field(default_factory=list)
    unchanged: int = 0
    notes: list[str] = field(default_factory=list)
    listed: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))  # by heading
    doubt: str = ""  # why someone has to look at this plan before it is carried out

    @property
    def updates(self) -> list[Update]:
        return [update for batch in self.batches for update in batch.updates]

    def preview(self) -> list[str]:
        lines = [f"{self.assignment.name}, at {self.address}"]
        for title, students in ({"To post": list(map(str, self.updates))} | self.listed).items():
            if students:
                lines += [f"{title} ({len(students)}):", *(f"  {one}" for one in students)]
        lines += [f"Up to date in Canvas: {self.unchanged}."] * bool(self.unchanged)
        lines += [*self.notes, self.doubt] if self.batches else ["There is nothing to post."]
        return [printable_line(line) for line in lines if line]
