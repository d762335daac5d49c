"""Which attempt counts, and what its lateness costs."""

import math
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from msgspec.structs import replace

from classmark.assignment.deadline import Deadline
from classmark.errors import UserError
from classmark.gradebook.submission import Submission
from classmark.lms.attempt import Attempt


@dataclass(frozen=True)
class StudentDeadline:
    """The deadline as it holds for one student."""

    deadline: Deadline
    due: datetime | None
    extended: bool = False

    def days_late(self, submitted: datetime) -> int:
        """Days begun since the grace ended, by the wall clock: one may have 23 or 25 hours."""
        if self.due is None:
            return 0
        end, submitted = comparable(self.deadline, self.due, submitted)
        end += timedelta(minutes=self.deadline.grace_minutes)
        submitted = submitted.replace(microsecond=0)
        return max(0, math.ceil((submitted - end) / timedelta(days=1)))

    def penalty(self, days: int) -> float:
        if self.deadline.last_day is not None and days > self.deadline.last_day:
            return 1.0
        return min(days * self.deadline.late_penalty, self.deadline.max_penalty) / 100


def comparable(deadline: Deadline, first: datetime, second: datetime) -> tuple[datetime, datetime]:
    """Two moments on one clock."""
    zone = deadline.zone()
    if zone is None and (first.tzinfo is None) != (second.tzinfo is None):
        raise UserError(
            f"Cannot compare {first:%Y-%m-%d %H:%M%z} with {second:%Y-%m-%d %H:%M%z}, since only "
            "one names its time zone. Give the course's, such as --time-zone America/New_York."
        )
    a, b = (
        t.astimezone(zone or UTC).replace(tzinfo=None) if t.tzinfo else t for t in (first, second)
    )
    return a, b


def counted(
    student: Submission, attempts: list[Attempt], own_deadline: StudentDeadline
) -> Submission:
    """The student with the attempt that counts. The attempts come oldest first."""
    rule = own_deadline.deadline.attempt
    ranked = attempts if rule == "first" else attempts[::-1]
    if rule == "on-time":
        # With nothing on time, the least late attempt is the nearest thing.
        ranked.sort(
            key=lambda a: own_deadline.days_late(a.submitted) if a.submitted else a.flagged_late
        )
    # A PDF or a comment that was sent on afterwards does not withdraw the notebook.
    chosen = max(ranked, key=_gradable)
    number = next(n for n, attempt in enumerate(attempts, 1) if attempt is chosen)
    warnings = [*student.warnings, *chosen.warnings]
    if chosen is not ranked[0]:
        warnings.append(f"{ranked[0].file} holds no notebook, so attempt {number} counts instead.")

    submitted = chosen.submitted or student.submitted
    late, penalty, days = "", 0.0, 0
    if submitted is not None:
        submitted = (
            submitted
            if submitted.tzinfo
            else submitted.replace(tzinfo=own_deadline.deadline.zone())
        )
        if days := own_deadline.days_late(submitted):
            late, penalty = f"{days} day{'s' * (days > 1)} late", own_deadline.penalty(days)
    elif chosen.flagged_late:
        late = "late, says Canvas"
        if own_deadline.due:
            extension = ", who has an extension," if own_deadline.extended else ""
            warnings.append(
                f"Canvas marks this student{extension} as late but gives no time, "
                "so no late penalty was applied."
            )
    elif own_deadline.due and chosen.parts and chosen.source != "canvas":
        warnings.append("The time of handing in is unknown, so no late penalty was applied.")

    maybe_more = chosen.earlier or (chosen.source in ("canvas", "moodle") and len(attempts) == 1)
    if maybe_more and (rule == "first" or (rule == "on-time" and late)):
        warnings.append(
            f"The download has only the current attempt, which may not be the {rule} one."
        )
    return replace(
        student,
        file=chosen.file,
        parts=chosen.parts,
        attempt=number if len(attempts) > 1 else 1 + chosen.earlier,
        attempts=len(attempts) if len(attempts) > 1 else 1 + chosen.earlier,
        submitted=submitted,
        late=late,
        penalty=penalty,
        warnings=tuple(warnings),
    )


def _gradable(attempt: Attempt) -> tuple[bool, bool]:
    names = [part.name.lower() for part in attempt.parts]
    return (
        any(name.endswith((".ipynb", ".zip")) for name in names),
        any(name.endswith(".py") for name in names),
    )
