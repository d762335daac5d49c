"""What the gradebook, its journal and Canvas show about each other."""

import posixpath
from collections.abc import Collection, Iterable, Sequence
from datetime import timedelta

from msgspec.structs import replace

from classmark.gradebook.postings import Journal, JournalEntry, Posting
from classmark.gradebook.rows import AttemptRow
from classmark.gradebook.submission import Submission
from classmark.lms.canvas.comments import latest_page
from classmark.lms.canvas.names import readings
from classmark.lms.canvas.records import CanvasSubmission


def what_arrived(journal: Journal, seen: CanvasSubmission) -> Posting:
    """What we have posted for this student, counting a request whose reply never came."""
    entry = journal[seen.user_id]
    if (sent := entry.sent) is None:
        return entry.arrived
    # Canvas stores the grade first, so the comment proves the grade even if that has changed since.
    commented = bool(sent.page) and latest_page(seen) == sent.page
    graded = sent.score is not None and (
        commented or (seen.score, seen.grader_id) == (sent.score, sent.grader)
    )
    page = sent.page if commented else entry.arrived.page
    arrived = replace(sent if graded else entry.arrived, page=page)
    if graded or commented:
        journal.save({seen.user_id: JournalEntry(arrived)})
    return arrived


def entered_by_staff(seen: CanvasSubmission, ours: Posting) -> bool:
    """The grade that Canvas itself gives for missing work has no grader."""
    entered = seen.score, seen.grader_id
    return None not in entered and entered != (ours.score, ours.grader)


def uploads_named(file: str) -> set[int]:
    """The id that a file's name in a download gives it: one, unless the name is ambiguous."""
    return {int(name.upload) for name in readings(posixpath.basename(file)) if name.upload}


def same_assignment(submissions: Iterable[Submission], uploads: Collection[int]) -> bool | None:
    """Whether graded files are among an assignment's uploads; None if none came from Canvas."""
    graded = {n for one in submissions if one.source == "canvas" for n in uploads_named(one.file)}
    return not graded.isdisjoint(uploads) if graded else None


def has_newer_attempt(
    seen: CanvasSubmission, source: str, attempts: Sequence[AttemptRow], pulled: bool
) -> bool:
    """An attempt that the gradebook holds is not newer, even where an earlier one counts."""
    times = [one.submitted for one in attempts if one.submitted and one.submitted.tzinfo]
    if seen.submitted_at is None:
        return False
    if pulled:
        return seen.submitted_at not in times
    uploads = {number for one in attempts for number in uploads_named(one.file)}
    if source == "canvas" and seen.attachments:
        return uploads.isdisjoint(file.id for file in seen.attachments)
    # A table's times may lack the seconds.
    return bool(times) and seen.submitted_at - max(times) >= timedelta(minutes=1)


def has_later_due_date(seen: CanvasSubmission, work: Submission) -> bool:
    """Staff often grant an extension in Canvas while they mark."""
    theirs, ours = seen.cached_due_date, work.due
    return bool(theirs and ours and ours.tzinfo and theirs > ours)
