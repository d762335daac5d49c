"""Compares the gradebook with Canvas. Nothing here changes Canvas."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from classmark.errors import UserError
from classmark.gradebook.people import Person
from classmark.gradebook.postings import Journal
from classmark.lms.canvas.api import CanvasClient
from classmark.lms.canvas.comments import latest_page
from classmark.lms.canvas.evidence import (
    entered_by_staff,
    has_later_due_date,
    has_newer_attempt,
    same_assignment,
    what_arrived,
)
from classmark.lms.canvas.finished import FinishedTotal, GradedClass, finished_totals
from classmark.lms.canvas.plan import Batch, PushPlan, Update
from classmark.lms.canvas.records import CanvasAssignment, CanvasSubmission

EXCUSED = "Not posted: excused in Canvas"
THEIRS = "Not posted: someone set the grade in Canvas. Clear it there to let classmark post"
NEWER = "Not posted: Canvas has a newer attempt. Fetch it with `classmark pull`"
EXTENDED = "Not posted: Canvas has a later due date. Fetch it with `classmark pull`"
LEFT_OVER = (
    "Canvas still has a grade and a page from an earlier push, but the gradebook has no final "
    "total now. If the work was not theirs, remove both there"
)
TWICE = (
    "Not posted: Canvas would charge for lateness a second time. Turn off its late policy, or "
    "grade with --late-penalty 0"
)
GROUP = (
    "Not posted: Canvas would give the grade to the whole group. Settle the member named, or tick "
    "'Assign grades to each student individually' in Canvas"
)


class EarlierTransfers(NamedTuple):
    """What earlier pulls and pushes left in the gradebook."""

    journal: Journal  # of this assignment
    addresses: Sequence[str] = ()  # that it was pulled from, or else pushed to
    pulled: bool = False


def make_plan(client: CanvasClient, graded: GradedClass, earlier: EarlierTransfers) -> PushPlan:
    assignment = client.assignment()
    _check_gradable(assignment)
    plan = PushPlan(str(client.address), assignment)
    students = client.students("submission_history", "submission_comments")
    seen = {user.id: submission for user, submission in students}
    if plan.address not in earlier.addresses:
        _check_same_assignment(plan, graded, seen.values(), earlier.addresses)
    groups = client.groups(assignment.group_category_id) if assignment.graded_by_group else []
    members = {group.id: client.members(group.id) for group in groups}
    # Canvas's download has a group's work once, under the group's name.
    group_names = {user: group.name or "" for group in groups for user in members[group.id]}
    people = {user.id: user.person(group_names.get(user.id, "")) for user, _ in students}
    deducts = client.deducts_for_lateness()

    updates = {}
    totals = finished_totals(people, graded.totals, plan)
    for user in sorted(seen.keys() - totals.keys()):
        if (
            (posted := what_arrived(earlier.journal, seen[user]).score)
            == seen[user].score
            is not None
        ):
            plan.listed[LEFT_OVER].append(f"{people[user]}: {posted:g}")
    for user, finished in totals.items():
        now, work, who = seen[user], finished.total.submission, str(people[user])
        ours, page = what_arrived(earlier.journal, now), graded.pages[work.student]
        if now.excused:
            plan.listed[EXCUSED].append(who)
        elif now.score != finished.score and entered_by_staff(now, ours):
            plan.listed[THEIRS].append(f"{who}: {now.score:g} there, {finished.score:g} here")
        elif has_newer_attempt(now, work.source, graded.attempts[work.student], earlier.pulled):
            plan.listed[NEWER].append(who)
        elif work.penalty and has_later_due_date(now, work):
            plan.listed[EXTENDED].append(who)
        elif deducts and now.late and work.penalty:
            plan.listed[TWICE].append(who)
        else:
            # The journal remembers a comment that was deleted, and Canvas one from another folder.
            is_new = page not in (ours.page, latest_page(now))
            remarks = tuple(_remarks(who, finished, assignment, deducts and now.late))
            updates[user] = Update(who, work.student, now, finished.score, page, is_new, remarks)

    for group, users in members.items():
        together = [updates.pop(user) for user in sorted(users) if user in updates]
        if obstacle := _obstacle(users, together, seen, people):
            plan.listed[GROUP] += [f"{update.who}: {obstacle}" for update in together]
        else:
            _add(plan, Batch(together, tuple(seen[u] for u in sorted(users) if u in seen), group))
    group_set = assignment.group_category_id if assignment.graded_by_group else None
    for update in updates.values():
        _add(plan, Batch([update], (update.seen,), ungrouped_in=group_set))
    plan.notes.append(
        "Students see nothing until you post the grades in Canvas's gradebook."
        if assignment.post_manually
        else "Students see each grade and page at once."
    )
    return plan


def _check_gradable(assignment: CanvasAssignment) -> None:
    if assignment.grading_type not in ("points", "percent", "letter_grade", "gpa_scale"):
        problem = f"is graded as {assignment.grading_type}. Set 'Display Grade as' to Points"
    elif assignment.moderated_grading and not assignment.grades_published:
        problem = "is moderated, and takes only provisional grades. Release its grades first"
    elif not assignment.published:
        problem = "takes no grades while it is unpublished. Publish it"
    else:
        return
    raise UserError(f"In Canvas, {assignment.name!r} {problem}.")


def _check_same_assignment(
    plan: PushPlan, graded: GradedClass, seen: Iterable[CanvasSubmission], others: Sequence[str]
) -> None:
    uploads = {f.id for one in seen for v in (one, *one.submission_history) for f in v.attachments}
    same = same_assignment((total.submission for total in graded.totals.students), uploads)
    if same is False:
        raise UserError(
            f"None of the graded files was handed in for {plan.assignment.name!r}. Give --canvas "
            "the address of the assignment that they were downloaded from."
        )
    if same is None and others:
        plan.doubt = f"These grades have been posted to another assignment: {others[0]}"
    elif same is None:
        plan.notes.append("The graded files do not show which assignment they are for: check it.")


def _remarks(
    who: str, finished: FinishedTotal, assignment: CanvasAssignment, deducted: bool
) -> Iterator[tuple[str, str]]:
    work = finished.total.submission
    if deducted:
        yield "Canvas's late policy will lower these", who
    if assignment.points_possible and finished.score > assignment.points_possible:
        yield "Above the maximum, which Canvas takes as extra credit", who
    if finished.by_name:
        yield "Matched by name alone", f"{who}: {work.file}"
    yield from (("To post, with a warning", f"{who}: {warning}") for warning in work.warnings)


def _obstacle(
    members: set[int],
    updates: list[Update],
    seen: dict[int, CanvasSubmission],
    people: dict[int, Person],
) -> str:
    """Why Canvas must not copy a grade through this group. It passes over the excused."""
    if not any(update.sets_grade for update in updates):
        return ""
    for user in sorted(members - {update.seen.user_id for update in updates}):
        if user not in seen or not seen[user].excused:
            return f"{people.get(user, f'user {user}')} is not to get it"
    differing = [update for update in updates if update.score != updates[0].score]
    return f"{differing[0].who} has another total than {updates[0].who}" if differing else ""


def _add(plan: PushPlan, batch: Batch) -> None:
    changes = [update for update in batch.updates if update.sets_grade or update.sends_page]
    plan.unchanged += len(batch.updates) - len(changes)
    if changes:
        plan.batches.append(batch._replace(updates=changes))
    for heading, line in (remark for update in changes for remark in update.remarks):
        plan.listed[heading].append(line)
