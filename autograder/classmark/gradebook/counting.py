"""Which of a student's attempts counts, how late it is, and what about that is in doubt."""

from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta

from msgspec.structs import replace

from classmark.gradebook.attempts import Handed, distinct, in_order, order_is_known
from classmark.gradebook.facts import Facts, Receipt, RosterLine, team_holder
from classmark.gradebook.lateness import Policy
from classmark.gradebook.listed_times import with_listed_times
from classmark.gradebook.people import Extension, RosterEntry
from classmark.gradebook.rows import AttemptRow
from classmark.gradebook.submission import Submission

_REST_OF_DAY = timedelta(hours=23, minutes=59, seconds=59)


class Counting:
    def __init__(
        self,
        facts: Facts,
        policy: Policy,
        receipts: Sequence[Receipt],
        lines: Sequence[RosterLine],
        extensions: Sequence[Extension],
    ) -> None:
        self._facts, self._policy, self._extensions = facts, policy, extensions
        self._entries = [line.entry for line in lines]
        self.due = policy.own_due([e.due for e in self._entries if e.due], extensions)
        attempts = in_order(distinct(receipts, facts.senders, policy.zone))
        self.attempts = with_listed_times(attempts, lines, policy.zone)
        self._as_recorded = facts.rules.as_recorded and not extensions
        by_receipt = {r.number: attempt for attempt in self.attempts for r in attempt.receipts}
        chosen = [by_receipt[number] for number in facts.rules.chosen if number in by_receipt]
        self._chosen = chosen[-1] if chosen else None
        self._ranked = self._by_rule()
        # A PDF or a comment that was sent on afterwards does not withdraw the notebook.
        self.counted = self._chosen or max(self._ranked, key=lambda a: a.gradable, default=None)

    def _by_rule(self) -> list[Handed]:
        rule = self._policy.deadline.attempt
        ranked = self.attempts[:] if rule == "first" else self.attempts[::-1]
        if rule == "on-time":
            # With nothing on time, the least late attempt is the nearest thing.
            ranked.sort(key=lambda a: self._days(a) or (a.flagged_late and self._is_flag_news(a)))
        if self._facts.rules.as_recorded:  # format 1 passed over later ones, by a rule it forgot
            ranked.sort(key=lambda a: not (a.recorded and a.number < a.recorded.attempts))
        return ranked

    def _is_flag_news(self, attempt: Handed) -> bool:
        """Whether nothing better is known than the LMS's late flag."""
        has_own_time = any(copy.submitted for copy in attempt.copies)
        return not attempt.submitted or not (has_own_time or self._extensions)

    def _days(self, attempt: Handed) -> int:
        return self._policy.days_late(attempt.submitted, self.due) if attempt.submitted else 0

    def _lateness(self, attempt: Handed) -> tuple[str, float]:
        if self._as_recorded and attempt.recorded:
            return attempt.recorded.late, attempt.recorded.penalty
        if days := self._days(attempt):
            return f"{days} day{'s' * (days > 1)} late", self._policy.penalty(days)
        return "late, says Canvas" if attempt.flagged_late and not attempt.submitted else "", 0.0

    def submission(self, student: Submission, unclaimed: Sequence[str]) -> Submission:
        """The student, with the attempt that counts."""
        student = replace(student, due=self._policy.shown(self.due))
        if (attempt := self.counted) is None:
            return student
        received, recorded = attempt.receipt.received, attempt.recorded
        sender = self._facts.senders[attempt.receipt.sender]
        late, penalty = self._lateness(attempt)
        if self._as_recorded and recorded and len(attempt.receipts) == 1:
            doubts = [*recorded.warnings]
        else:
            doubts = [*received.warnings, *self._about_choice(attempt, late)]
            doubts += [*attempt.doubts, *self._about_time(attempt, late, unclaimed)]
        return replace(
            student,
            file=received.file,
            files=tuple(received.files),
            work=received.work,
            source=sender.source,
            sender=sender.id,
            team=team_holder(sender.source, received.team) if received.team else "",
            attempt=attempt.number,
            attempts=max(self.attempts[-1].number, recorded.attempts if recorded else 0),
            submitted=self._policy.shown(attempt.submitted),
            latest=self._policy.shown(self.attempts[-1].submitted),
            late=late,
            penalty=penalty,
            warnings=tuple(dict.fromkeys([*student.warnings, *doubts, *self._from_roster()])),
        )

    def rows(self) -> Iterator[AttemptRow]:
        for attempt in self.attempts:
            received = attempt.receipt.received
            yield AttemptRow(
                attempt.number,
                tuple(receipt.number for receipt in sorted(attempt.receipts, reverse=True)),
                received.work,
                received.file,
                received.place,
                self._policy.shown(attempt.submitted),
                self._lateness(attempt)[0],
                chosen=attempt is self._chosen,
            )

    def _about_choice(self, attempt: Handed, late: str) -> Iterator[str]:
        if self._chosen:
            return
        if attempt is not (first := self._ranked[0]):
            file = first.receipt.received.file
            yield f"{file} holds no notebook, so attempt {attempt.number} counts instead."
        elif not order_is_known(self.attempts) and sum(a.gradable > 0 for a in self.attempts) > 1:
            yield "The attempts came with no times, and were put in order by their files' dates."
        rule = self._policy.deadline.attempt
        only_current = attempt.source in ("canvas", "moodle") and not attempt.copies[0].submitted
        maybe_more = self.attempts[0].number > 1 or (only_current and len(self.attempts) == 1)
        if maybe_more and (rule == "first" or (rule == "on-time" and late)):
            yield f"The download has only the current attempt, which may not be the {rule} one."

    def _about_time(self, attempt: Handed, late: str, unclaimed: Sequence[str]) -> Iterator[str]:
        if self.due is None:
            return
        if attempt.submitted is None and attempt.flagged_late:
            aside = ", who has an extension," if self._extensions else ""
            yield (
                f"Canvas marks this student{aside} as late but gives no time, "
                "so no late penalty was applied."
            )
        elif attempt.submitted is None and attempt.source != "canvas":
            yield "The time of handing in is unknown, so no late penalty was applied."
        elif (
            attempt.submitted
            and attempt.day_only
            and self._is_later_by_nightfall(attempt.submitted)
        ):
            yield (
                f"Handed in on {attempt.submitted:%Y-%m-%d}, at a time that is not given. It was "
                f"taken to be before {self.due:%H:%M}."
            )
        if not late and attempt.submitted and attempt.flagged_late and self._is_flag_news(attempt):
            yield "Canvas marks this work as late, though the roster's time is not."
        if not late:
            return
        for extension in self._extensions:
            until = self._policy.extended(self.due, replace(extension, days=0, hours=0))
            has_length = extension.days or extension.hours
            if not has_length and self._policy.between(until, self.due) > timedelta(0):
                yield f"The extension to {until:%Y-%m-%d %H:%M} ends before the due date."
        if unclaimed and not self._extensions:
            listed = ", ".join(unclaimed[:5])
            yield f"Late, and an extension that fits nobody may be this student's: {listed}."

    def _is_later_by_nightfall(self, start: datetime) -> bool:
        days_late = self._policy.days_late
        return days_late(start + _REST_OF_DAY, self.due) > days_late(start, self.due)

    def _from_roster(self) -> tuple[str, ...]:
        """What the newest word on this student's work has to add."""
        telling = [entry for entry in self._entries[::-1] if entry.submitted or entry.warnings]
        return max(telling, key=_seconds).warnings if telling else ()


def _seconds(entry: RosterEntry) -> float:
    return entry.submitted.timestamp() if entry.submitted else 0
