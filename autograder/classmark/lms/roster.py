"""The class list: names, other ids and times for those who handed in, and who did not."""

from collections import Counter
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from msgspec.structs import replace

from classmark.assignment.deadline import Deadline
from classmark.errors import UserError
from classmark.gradebook.submission import Submission
from classmark.lms.dates import read_dates
from classmark.lms.matching import id_key, match
from classmark.lms.people import PERSON_WANTED, Person, rate_header, read_people
from classmark.lms.table import read_table

_SUBMITTED = {"submitted", "submittedat", "submissiontime", "lastmodifiedsubmission"}


@dataclass(frozen=True)
class Roster:
    path: Path
    people: list[Person]
    times: dict[int, datetime]  # by line number


def read_roster(path: Path, deadline: Deadline) -> Roster:
    table = read_table(path, rate_header, PERSON_WANTED)
    # Someone who is in two sections is listed twice.
    people = {(tuple(p.ids.items()), p.name): p for p in reversed(read_people(table))}
    if not people:
        raise UserError(f"{path} lists nobody under its header.")
    column = table.column(_SUBMITTED)
    cells = [(p.line, p.line[column]) for p in people.values() if p.line[column] not in ("", "-")]
    times = read_dates(table, cells if deadline.due else [], deadline.zone())
    return Roster(path, list(reversed(people.values())), times)


def with_roster(submissions: list[Submission], roster: Roster) -> list[Submission]:
    """The submissions in their order, told what the roster knows, and then the missing."""
    links = match(roster.people, submissions)
    found = {link.submission.student: link.person for link in links}
    members = Counter(link.submission.student for link in links)
    known = []
    for submission in submissions:
        if (person := found.get(submission.student)) is None:
            warning = f"No single line of {roster.path.name} fits this student."
            known.append(replace(submission, warnings=(*submission.warnings, warning)))
            continue
        submitted = submission.submitted or roster.times.get(person.line.number)
        if members[submission.student] == 1:  # a team keeps its own name
            aliases = _others((*submission.aliases, *person.ids.values()), submission.student)
            submission = replace(submission, name=person.name or submission.name, aliases=aliases)
        known.append(replace(submission, submitted=submitted))

    # The missing get the kind of id that the others have, so that late work finds its row.
    usual = Counter(
        column
        for link in links
        for column, text in link.person.ids.items()
        if id_key(text) == id_key(link.submission.student)
    )
    present = {link.person.line.number for link in links}
    for person in roster.people:
        if person.line.number not in present:
            column = max(person.ids, key=lambda column: usual[column], default=None)
            student = person.name if column is None else person.ids[column]
            source = person.lms if student == person.lms_id else ""
            aliases = _others(tuple(person.ids.values()), student)
            known.append(Submission(student, "", (), person.name, aliases, source=source))
    return known


def _others(ids: tuple[str, ...], student: str) -> tuple[str, ...]:
    return tuple(text for text in dict.fromkeys(ids) if text != student)
