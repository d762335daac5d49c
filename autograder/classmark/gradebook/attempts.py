"""One student's attempts in order, from all the downloads that held them."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime, tzinfo

from classmark.gradebook.facts import Receipt, Received, Recorded, Sender
from classmark.notebooks.opening import is_work


@dataclass(eq=False)
class Handed:
    """One attempt."""

    receipts: list[Receipt]  # of the same files
    source: str
    submitted: datetime | None = None
    day_only: bool = False
    number: int = 0
    doubts: list[str] = field(default_factory=list)  # about its time

    @property
    def receipt(self) -> Receipt:
        """The last to come has the files' current names."""
        return max(self.receipts, key=lambda receipt: receipt.number)

    @property
    def copies(self) -> list[Received]:
        return [receipt.received for receipt in self.receipts]

    @property
    def order(self) -> int:
        return max(copy.order for copy in self.copies)

    @property
    def modified(self) -> float:
        return min(copy.modified for copy in self.copies)

    @property
    def flagged_late(self) -> bool:
        """An extension that is granted in the LMS lifts the flag in later downloads."""
        return all(copy.flagged_late for copy in self.copies)

    @property
    def recorded(self) -> Recorded | None:
        return next((copy.recorded for copy in self.copies if copy.recorded), None)

    @property
    def gradable(self) -> int:
        """2 if it may hold a notebook, 1 if it has only scripts, and else 0."""
        names = self.receipt.received.files
        return 2 if any(map(is_work, names)) else any(n.lower().endswith(".py") for n in names)


def in_order(attempts: Iterable[Handed]) -> list[Handed]:
    """Oldest first: by the LMS's times or numbers, and failing those by the files' dates."""
    by_source: dict[str, list[Handed]] = defaultdict(list)
    for attempt in attempts:
        by_source[attempt.source].append(attempt)
    dated = []
    for _, alike in sorted(by_source.items(), reverse=True):  # on a tie, a plain file is last
        alike.sort(key=lambda a: (a.modified, len(a.copies[0].files), _first_received(a)))
        if all(attempt.submitted for attempt in alike):
            alike.sort(key=lambda a: (_seconds(a), a.order))
        elif all(attempt.order for attempt in alike):
            alike.sort(key=lambda a: (a.order, _seconds(a)))
        date = 0.0
        for attempt in alike:
            date = max(date, _seconds(attempt) or attempt.modified)
            dated.append((date, attempt))
    ordered = [attempt for _, attempt in sorted(dated, key=lambda pair: pair[0])]
    # The LMS may know of attempts that no download held.
    unseen = max(
        (copy.earlier - place for place, attempt in enumerate(ordered) for copy in attempt.copies),
        default=0,
    )
    for number, attempt in enumerate(ordered, 1 + max(unseen, 0)):
        attempt.number = number
    return ordered


def order_is_known(attempts: Sequence[Handed]) -> bool:
    """A file that was changed where it lay leaves no doubt either."""
    return (
        all(attempt.submitted for attempt in attempts)
        or all(attempt.order and attempt.source == attempts[0].source for attempt in attempts)
        or bool(set.intersection(*({copy.place for copy in a.copies} for a in attempts)))
    )


def in_zone(moment: datetime, zone: tzinfo | None) -> datetime:
    return moment if moment.tzinfo else moment.replace(tzinfo=zone)


def distinct(
    receipts: Iterable[Receipt], senders: Mapping[int, Sender], zone: tzinfo | None
) -> list[Handed]:
    """The same files are one attempt, unless the LMS gives them two times or two numbers."""
    attempts: dict[object, list[Handed]] = defaultdict(list)
    for receipt in sorted(receipts, key=lambda r: (not r.received.submitted, not r.received.order)):
        new = receipt.received
        key = new.content, bool(senders[receipt.sender].source)  # an email has a time of its own
        time = new.submitted and in_zone(new.submitted, zone)
        for attempt in attempts[key]:
            renumbered = new.order and attempt.order and new.order != attempt.order
            if not renumbered and _same_time(time, attempt.submitted):
                attempt.receipts.append(receipt)
                break
        else:
            attempts[key].append(Handed([receipt], senders[receipt.sender].source, time))
    return [attempt for alike in attempts.values() for attempt in alike]


def _same_time(first: datetime | None, second: datetime | None) -> bool:
    if not first or not second:
        return True
    if first.tzinfo and second.tzinfo:
        return first.timestamp() == second.timestamp()
    return first.replace(tzinfo=None) == second.replace(tzinfo=None)


def _seconds(attempt: Handed) -> float:
    return attempt.submitted.timestamp() if attempt.submitted else 0


def _first_received(attempt: Handed) -> int:
    return min(receipt.number for receipt in attempt.receipts)
