"""Each student's due date, and what lateness costs."""

import math
import os
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta

from classmark.assignment.deadline import Deadline
from classmark.errors import UserError
from classmark.gradebook.attempts import in_zone
from classmark.gradebook.matching import match
from classmark.gradebook.people import Extension, Person


class Policy:
    def __init__(self, deadline: Deadline) -> None:
        self.deadline, self.zone, self.due = deadline, deadline.zone(), deadline.due_at()

    def own_due(
        self, from_lms: Sequence[datetime], extensions: Sequence[Extension]
    ) -> datetime | None:
        """The latest of the class's due date, the LMS's for this student, and any extension."""
        dates = [in_zone(date, self.zone) for date in (self.due, *from_lms) if date]
        if not dates:
            return None
        usual = self.due or self._latest(dates)
        return self._latest([*dates, *(self.extended(usual, one) for one in extensions)])

    def extended(self, due: datetime, extension: Extension) -> datetime:
        # A sheet may give the class's own date beside the length.
        until = extension.until and in_zone(extension.until, self.zone)
        has_length = extension.days or extension.hours
        if until and not (has_length and self.between(due, until) <= timedelta(0)):
            return until
        return _after(
            self._local(due) + timedelta(extension.days), timedelta(hours=extension.hours)
        )

    def days_late(self, submitted: datetime, due: datetime | None) -> int:
        """Days begun since the grace ended, by the wall clock: one may have 23 or 25 hours."""
        if due is None:
            return 0
        end = _after(self._local(due), timedelta(minutes=self.deadline.grace_minutes))
        submitted = submitted.replace(microsecond=0)
        if (late := self.between(end, submitted)) <= timedelta(0):
            return 0
        days = max(1, math.floor(late / timedelta(days=1)))
        while self.between(end + timedelta(days), submitted) > timedelta(0):
            days += 1
        return days

    def penalty(self, days: int) -> float:
        if self.deadline.last_day is not None and days > self.deadline.last_day:
            return 1.0
        return min(days * self.deadline.late_penalty, self.deadline.max_penalty) / 100

    def between(self, first: datetime, second: datetime) -> timedelta:
        """The time that elapses. Python would subtract two times of one zone by the wall clock."""
        if (first.tzinfo is None) != (second.tzinfo is None):
            raise UserError(
                f"Cannot compare {first:%Y-%m-%d %H:%M%z} with {second:%Y-%m-%d %H:%M%z}, since "
                "only one names its time zone. Give the course's, such as --time-zone "
                "America/New_York."
            )
        return second.astimezone(UTC) - first.astimezone(UTC) if first.tzinfo else second - first

    def shown(self, moment: datetime | None) -> datetime | None:
        return moment and self._local(moment)

    def _local(self, moment: datetime) -> datetime:
        return moment.astimezone(self.zone) if self.zone else moment

    def _latest(self, dates: Sequence[datetime]) -> datetime:
        return max(dates, key=lambda date: self.between(dates[0], date))


def _after(moment: datetime, elapsed: timedelta) -> datetime:
    if moment.tzinfo is None:
        return moment + elapsed
    return (moment.astimezone(UTC) + elapsed).astimezone(moment.tzinfo)


@dataclass
class Granted:
    by_student: dict[int, list[Extension]] = field(default_factory=dict)  # by place in the class
    unclaimed: list[str] = field(default_factory=list)  # in words
    withheld: list[str] = field(default_factory=list)


def granted(sheets: Mapping[str, Sequence[Extension]], students: Sequence[Person]) -> Granted:
    """Whose each extension is. For a student on several sheets, the newest line holds."""
    found = Granted()
    for sheet, extensions in sheets.items():
        # Two lines for one person would each keep the other from matching by name.
        alike: dict[str, list[Extension]] = defaultdict(list)
        for extension in (one for one in extensions if not one.withheld):
            alike[repr(extension.person)].append(extension)
        groups = list(alike.values())
        links = match(students, [group[0].person for group in groups])
        own: dict[int, list[Extension]] = defaultdict(list)
        for link in links:
            own[link.listed] += groups[link.sought]
        for student, lines in own.items():
            if _newest(lines) >= _newest(found.by_student.get(student, ())):
                found.by_student[student] = lines
        claimed = {link.sought for link in links}
        found.unclaimed += [
            f"{group[0].person} on line {group[0].line} of {os.path.basename(sheet)}"
            for place, group in enumerate(groups)
            if place not in claimed
        ]
        reasons = Counter(one.withheld for one in extensions if one.withheld)
        found.withheld += [f"{n} in {os.path.basename(sheet)}: {why}" for why, n in reasons.items()]
    return found


def _newest(extensions: Sequence[Extension]) -> int:
    return max((extension.run for extension in extensions), default=0)
