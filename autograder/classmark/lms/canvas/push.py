"""Carries out a plan, one student at a time, so that it can be stopped anywhere.

Canvas has no write that depends on what is there. So each one comes straight after a fresh look,
and is noted in the journal before it is sent.
"""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from msgspec.structs import replace

from classmark.errors import UserError
from classmark.gradebook.postings import Journal, JournalEntry, Posting
from classmark.lms.canvas.api import CanvasClient
from classmark.lms.canvas.comments import comment_text, latest_page, page_digest
from classmark.lms.canvas.plan import Batch, PushPlan, Update
from classmark.lms.canvas.records import CanvasSubmission
from classmark.lms.canvas.transport import Declined, patiently


class _Overtaken(Exception):
    """Something is no longer as the preview showed it."""


class Poster:
    def __init__(
        self, client: CanvasClient, journal: Journal, page_of: Callable[[str], bytes], name: str
    ) -> None:
        self._client, self._journal, self._page_of = client, journal, page_of
        self._file_name = f"{name}-feedback.html"
        self._grader = client.own_id()

    def post(self, plan: PushPlan) -> Iterator[tuple[Update, str]]:
        """Give each update as it is dealt with, and the reason if it was not made."""
        if self._client.assignment() != plan.assignment:
            raise UserError("The assignment's settings have just changed. Run the command again.")
        for batch in plan.batches:
            waiting = list(batch.updates)
            try:
                for update in self._post_batch(batch):
                    waiting.remove(update)
                    yield update, ""
            except _Overtaken as reason:
                yield from ((update, str(reason)) for update in waiting)
            except Declined as reason:
                yield from ((update, f"Canvas refused ({reason})") for update in waiting)

    def _post_batch(self, batch: Batch) -> Iterator[Update]:
        """The first request carries the grade, which Canvas copies to the rest of a group."""
        comments = [self._comment(update) for update in batch.updates]
        graded = any(update.sets_grade for update in batch.updates)
        for place, (update, comment) in enumerate(zip(batch.updates, comments, strict=True)):
            if graded and place == 0:
                patiently(partial(self._send, batch, comment))
            elif comment:
                changes = {"entered_score": update.score, "grader_id": self._grader}
                seen = replace(update.seen, **changes) if graded else update.seen
                alone = Batch([update._replace(seen=seen)], (seen,))
                patiently(partial(self._send, alone, comment))
            yield update

    def _comment(self, update: Update) -> dict[str, Any]:
        page = self._page_of(update.student)
        if page_digest(page) != update.page:
            raise _Overtaken("changed in the gradebook since the preview")
        if not update.sends_page:
            return {}
        file = self._client.upload_page(update.seen.user_id, self._file_name, page)
        # Canvas shows a student the comments on the attempt that they are looking at.
        attempt = {"attempt": update.seen.attempt} if update.seen.attempt else {}
        return {
            "text_comment": comment_text(update.page),
            "file_ids": [file],
            "group_comment": False,
            **attempt,
        }

    def _check_unchanged(self, batch: Batch) -> None:
        client, users = self._client, {before.user_id for before in batch.seen}
        if (batch.group and client.members(batch.group) != users) or (
            batch.ungrouped_in and not client.is_ungrouped(min(users), batch.ungrouped_in)
        ):
            raise _Overtaken("the group has changed since the preview")
        if any(_state(client.submission(one.user_id)) != _state(one) for one in batch.seen):
            raise _Overtaken("changed in Canvas since the preview")

    def _send(self, batch: Batch, comment: dict[str, Any]) -> None:
        """One request, for the batch's first student."""
        self._check_unchanged(batch)
        client, journal, update = self._client, self._journal, batch.updates[0]
        user, graded = update.seen.user_id, [one for one in batch.updates if one.sets_grade]
        sent = {one.seen.user_id: Posting(one.score, "", self._grader) for one in graded}
        if comment:
            sent[user] = replace(sent.get(user, Posting()), page=update.page)
        journal.save({one: JournalEntry(journal[one].arrived, sent[one]) for one in sent})
        reply = client.update(user, update.score if graded else None, comment)
        arrived = {}
        for one, posting in sent.items():
            earlier = journal[one].arrived
            grade = earlier if posting.score is None else replace(posting, score=reply.score)
            arrived[one] = JournalEntry(replace(grade, page=posting.page or earlier.page))
        journal.save(arrived)
        if reply.score != update.score:
            raise _Overtaken(f"sent as {update.score:g}, but Canvas now has {reply.score}")


def _state(submission: CanvasSubmission) -> tuple[object, ...]:
    return (
        submission.score,
        submission.grader_id is None,
        bool(submission.excused),
        submission.submitted_at,
        submission.late,
        latest_page(submission),
    )
