"""What staff should hear at the end of a run, apart from the totals that moved."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from classmark.gradebook.places import is_within
from classmark.gradebook.revising import Revised
from classmark.gradebook.store import Gradebook
from classmark.reports.wording import sound_attempt


def about(book: Gradebook, revised: Revised, forgotten: Sequence[str]) -> dict[str, list[str]]:
    """Lines by heading."""
    members = revised.members
    several = (book.row(m.submission.student, brief=True) for m in members if m.attempts[1:])
    doubts = defaultdict(list)
    for member in members:
        for warning in member.submission.warnings:
            doubts[warning].append(member.submission.student)
    marked = (book.row(student, brief=True) for student in book.marked_students())
    stale = [
        f"{row.submission.student}: {', '.join(questions)}"
        for row in marked
        if (questions := [name for name, mark in row.marks.items() if mark.stale])
    ]
    remarks = {
        "No score, though another attempt has one": [
            f"{row.submission.student}: {advice}"
            for row in several
            if (advice := sound_attempt(row))
        ],
        "Given now, but another attempt counts (see --choose)": list(_passed_over(revised)),
        "Check who handed in, or when": [
            f"{_some(students)}: {warning}" for warning, students in doubts.items()
        ],
        "Marked before the work changed; look again in `classmark review`": stale,
        "Earlier work from there still counts; --forget it again to take that back": [
            place
            for place in forgotten
            if any(is_within(attempt.place, place) for m in members for attempt in m.attempts)
        ],
        "Extensions that fit no single student": revised.extensions.unclaimed,
        "Lines of extensions that do not apply": revised.extensions.withheld,
        "Still graded by an earlier classmark; give their download again": [
            member.submission.student for member in members if not member.kept
        ],
    }
    facts = revised.facts
    recorded = (receipt.received.recorded for receipt in facts.receipts.values())
    if facts.rules.as_recorded and any(old and old.late for old in recorded):
        remarks["Late penalties stand as an earlier classmark recorded them"] = [
            "It did not keep the deadline. Give --due, --late-penalty and any --extensions once."
        ]
    return {heading: lines for heading, lines in remarks.items() if lines}


def _some(students: list[str]) -> str:
    return ", ".join(students[:3]) + (f" and {len(students) - 3} more" if students[3:] else "")


def _passed_over(revised: Revised) -> Iterator[str]:
    for member in revised.members:
        counted = member.submission.attempt
        given = [a for a in member.attempts if not revised.receipts.isdisjoint(a.receipts)]
        if given and all(attempt.number != counted for attempt in given):
            yield (
                f"{member.submission.student}: {given[-1].file} is attempt {given[-1].number}, "
                f"and attempt {counted} counts"
            )
