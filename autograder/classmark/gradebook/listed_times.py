"""Times from rosters, for attempts whose download has none, as with Moodle's.

A roster tells only of the latest attempt. So a time goes to the work that came in the same run,
and failing that, the times go to the attempts in order.
"""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime, tzinfo
from itertools import pairwise

from classmark.gradebook.attempts import Handed, in_order, in_zone
from classmark.gradebook.facts import RosterLine

_EARLIER = "The roster's time of handing in may be that of an earlier attempt."
_NEWER = "The worksheet has work from {:%Y-%m-%d %H:%M}, which is not here. Download it."
_UNKNOWN = "The time of handing in is unknown, and was taken to be that of the attempt before."


def with_listed_times(
    attempts: list[Handed], lines: Sequence[RosterLine], zone: tzinfo | None
) -> list[Handed]:
    """The attempts in order, each with its time where there is any to go by."""
    untimed = [attempt for attempt in attempts if not attempt.submitted]
    if untimed and (
        timed_lines := [line for line in lines if line.entry.submitted or line.earlier]
    ):
        attempts = in_order(_Dating(attempts, timed_lines, zone).date(untimed))
    # A file that was emailed or mended afterwards is no less late than what came before it.
    for before, attempt in pairwise(attempts):
        if before.submitted and not attempt.submitted:
            attempt.submitted, attempt.day_only = before.submitted, before.day_only
            attempt.doubts.append(_UNKNOWN)
    return attempts


def _is_worksheet(line: RosterLine) -> bool:
    """Its times are Moodle's own record. Those of other rosters were typed, and may be mended."""
    return "moodle" in line.entry.person.lms_ids


class _Dating:
    def __init__(
        self, attempts: list[Handed], lines: Sequence[RosterLine], zone: tzinfo | None
    ) -> None:
        self._attempts, self._lines, self._zone = list(attempts), lines, zone
        self._claims: dict[datetime, list[Handed]] = defaultdict(list)
        self._day_only: dict[datetime, bool] = {}  # of each time that still holds

    def date(self, untimed: list[Handed]) -> list[Handed]:
        newest = max(self._lines, key=lambda line: (line.entry.run, _is_worksheet(line)))
        typed = None if _is_worksheet(newest) else newest.entry.submitted
        if not typed:  # an emailed file is not what a worksheet speaks of
            untimed = [attempt for attempt in untimed if attempt.source] or untimed
        for attempt in untimed:
            for time in {copy.listed for copy in attempt.copies if copy.listed}:
                self._claims[time].append(attempt)
        if times := self._times():
            self._give_claimed(times)
            self._give_spare(untimed, times, typed)
        return self._attempts

    def _times(self) -> list[datetime]:
        claims = self._claims
        for line in self._lines:
            if now := line.entry.submitted:
                self._day_only[now] = line.entry.day_only
            for old in line.earlier:
                assert old.submitted
                if now is None:
                    holds = _is_worksheet(line)
                else:  # a time that was put back was a slip, unless an older download came with it
                    has_other_work = claims[old.submitted] not in ([], claims[now]) and claims[now]
                    holds = old.submitted.timestamp() < now.timestamp() or bool(has_other_work)
                if holds:
                    self._day_only[old.submitted] = old.day_only
        return sorted(self._day_only, key=datetime.timestamp)

    def _give(self, attempt: Handed, time: datetime) -> None:
        attempt.submitted, attempt.day_only = in_zone(time, self._zone), self._day_only[time]

    def _give_claimed(self, times: list[datetime]) -> None:
        claims = self._claims
        for time in (time for time in times if claims[time]):
            # An old sheet or download may have been given again beside a new one.
            attempt = min(claims[time], key=lambda a: sum(a in claims[other] for other in times))
            if attempt.submitted and attempt.source:  # the same files were handed in again
                again = [receipt for receipt in attempt.receipts if receipt.received.listed == time]
                attempt.receipts = [receipt for receipt in attempt.receipts if receipt not in again]
                self._attempts.append(attempt := Handed(again, attempt.source))
            self._give(attempt, time)

    def _give_spare(
        self, untimed: list[Handed], times: list[datetime], typed: datetime | None
    ) -> None:
        taken = {attempt.submitted for attempt in self._attempts}
        spare = [time for time in times if in_zone(time, self._zone) not in taken]
        *earlier, last = untimed
        if all(attempt.submitted for attempt in untimed):
            *earlier, last = in_order(a for a in self._attempts if a.source == last.source)
        if not last.submitted and len(times) < len(untimed):
            last.doubts.append(_EARLIER)
        latest = typed or times[-1]
        if not last.submitted or typed in spare:
            self._give(last, latest)
        elif not typed and latest in spare:
            last.doubts.append(_NEWER.format(latest))
        waiting = (attempt for attempt in earlier if not attempt.submitted)
        for attempt, time in zip(waiting, (t for t in spare if t != latest), strict=False):
            self._give(attempt, time)
