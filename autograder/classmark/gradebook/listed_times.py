"""Times from rosters, for attempts whose download has none, as with Moodle's.

A roster tells only of the latest attempt. So a time goes to the work that came in the same run,
and failing that, the times go to the attempts in order.
"""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime, tzinfo

from classmark.gradebook.attempts import Handed, in_order, in_zone
from classmark.gradebook.facts import RosterLine


def with_listed_times(
    attempts: list[Handed], lines: Sequence[RosterLine], zone: tzinfo | None
) -> tuple[list[Handed], bool]:
    """The attempts in order, and whether the last one's time may be that of an earlier one."""
    untimed = [attempt for attempt in attempts if not attempt.submitted]
    # An emailed file is not what an LMS's worksheet speaks of.
    untimed = [attempt for attempt in untimed if attempt.source] or untimed
    claims: dict[datetime, list[Handed]] = defaultdict(list)
    for attempt in untimed:
        for time in {copy.listed for copy in attempt.copies if copy.listed}:
            claims[time].append(attempt)
    day_only = _times(lines, claims)
    if not day_only or not untimed:
        return attempts, False

    def give(attempt: Handed, time: datetime) -> None:
        attempt.submitted, attempt.day_only = in_zone(time, zone), day_only[time]

    times = sorted(day_only, key=datetime.timestamp)
    taken = {attempt.submitted for attempt in attempts}
    spare = [time for time in times if not claims[time] and in_zone(time, zone) not in taken]
    for time in (time for time in times if claims[time]):
        # An old sheet or download may have been given again beside a new one.
        attempt = min(claims[time], key=lambda a: sum(a in claims[other] for other in times))
        if attempt.submitted:  # the same files were handed in again
            again = [receipt for receipt in attempt.receipts if receipt.received.listed == time]
            attempt.receipts = [receipt for receipt in attempt.receipts if receipt not in again]
            attempts = [*attempts, attempt := Handed(again, attempt.source)]
        give(attempt, time)
    *earlier, last = untimed
    if all(attempt.submitted for attempt in untimed):
        *earlier, last = in_order(attempt for attempt in attempts if attempt.source == last.source)
    in_doubt = not last.submitted and len(times) < len(untimed)
    if times[-1] in spare or not last.submitted:
        give(last, times[-1])
    waiting = (attempt for attempt in earlier if not attempt.submitted)
    for attempt, time in zip(waiting, (t for t in spare if t != times[-1]), strict=False):
        give(attempt, time)
    return in_order(attempts), in_doubt


def _times(
    lines: Sequence[RosterLine], claims: dict[datetime, list[Handed]]
) -> dict[datetime, bool]:
    """Each time that still holds, and whether it is only a day."""
    times = {}
    for line in lines:
        if now := line.entry.submitted:
            times[now] = line.entry.day_only
        for old in line.earlier if now else ():
            assert old.submitted and now
            # A time that was put back was a slip, unless an older download came with it.
            for_other_work = claims[now] and claims[old.submitted] not in ([], claims[now])
            if old.submitted.timestamp() < now.timestamp() or for_other_work:
                times[old.submitted] = old.day_only
    return times
