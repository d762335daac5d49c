"""From the facts to one row for each student. Nothing here depends on the order they came in."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from functools import reduce
from itertools import chain
from typing import NamedTuple

from msgspec.structs import replace

from classmark.gradebook.counting import Counting
from classmark.gradebook.facts import (
    Facts,
    Receipt,
    RosterLine,
    line_holder,
    person_of,
    sender_holder,
    team_holder,
)
from classmark.gradebook.lateness import Granted, Policy, granted
from classmark.gradebook.matching import id_key, match
from classmark.gradebook.people import Person, combined
from classmark.gradebook.roster import FORMAT_1_SHEET, Enrolled, enrolled
from classmark.gradebook.rows import AttemptRow
from classmark.gradebook.submission import Submission


class Member(NamedTuple):
    submission: Submission
    attempts: list[AttemptRow]
    holders: list[str]  # of all their marks; the first is theirs alone, and holds their history
    holder: str  # of new marks
    kept: bool  # the counted attempt's files are in the gradebook


class ClassList(NamedTuple):
    members: list[Member]
    extensions: Granted


@dataclass
class _Origin:
    """One sender, or several who staff say are one, with all that came from them."""

    id: str
    source: str
    person: Person
    receipts: list[Receipt]


@dataclass
class _Student:
    own: list[_Origin] = field(default_factory=list)
    teams: list[_Origin] = field(default_factory=list)
    listed: Enrolled | None = None
    contested: bool = False  # other work fits the same line of the roster
    id: str = ""
    warnings: list[str] = field(default_factory=list)

    @property
    def receipts(self) -> list[Receipt]:
        return [receipt for origin in (*self.own, *self.teams) for receipt in origin.receipts]

    @property
    def person(self) -> Person:
        people = [origin.person for origin in self.own]
        return reduce(combined, [*people, self.listed.person] if self.listed else people)

    @property
    def whereabouts(self) -> str:
        return self.receipts[-1].received.file if self.receipts else "The roster"


def class_list(facts: Facts, marked: Collection[str]) -> ClassList:
    """`marked` has the holders of marks, who stay in the class even if no roster lists them."""
    students = _linked(_origins(facts), enrolled(facts.roster.values()), marked)
    _name(students)
    people = [combined(student.person, Person({"row": student.id})) for student in students]
    extensions, policy = granted(facts.rules.extensions, people), Policy(facts.rules.deadline)
    members, team_lines = [], _timed_lines_by_team(students)
    for place, student in enumerate(students):
        lines, receipts = student.listed.lines if student.listed else [], student.receipts
        is_timed = student.own or any(line.entry.submitted for line in lines)
        shared = [] if is_timed else [team_lines.get(id(team), []) for team in student.teams]
        own_extensions = extensions.by_student.get(place, ())
        counting = Counting(facts, policy, receipts, [*lines, *chain(*shared)], own_extensions)
        who = Submission(student.id, people[place], warnings=tuple(student.warnings))
        submission = counting.submission(who, extensions.unclaimed)
        holders = [sender_holder(r.sender) for origin in student.own for r in origin.receipts]
        holders += [] if student.contested else [line_holder(line.number) for line in lines]
        holders += [sender_holder(receipt.sender) for receipt in receipts]
        holders += [
            team_holder(facts.senders[receipt.sender].source, receipt.received.team)
            for receipt in receipts
            if receipt.received.team
        ]
        holder, kept = holders[0], True
        if counting.counted:
            receipt = counting.counted.receipt
            holder, kept = sender_holder(receipt.sender), receipt.received.kept
            if any(receipt in team.receipts for team in student.teams):
                submission = replace(submission, team=holder)
        attempts = list(counting.rows())
        members.append(Member(submission, attempts, list(dict.fromkeys(holders)), holder, kept))
    return ClassList(list(_with_splits_told(members)), extensions)


def _timed_lines_by_team(students: list[_Student]) -> dict[int, list[RosterLine]]:
    """A roster may give a group's time for the member who uploaded, and for no other."""
    found: dict[int, list[RosterLine]] = defaultdict(list)
    for student in students:
        if student.listed and not student.own and len(student.teams) == 1:
            found[id(student.teams[0])] += [
                line._replace(entry=replace(line.entry, due=None))
                for line in student.listed.lines
                if line.entry.submitted
            ]
    return found


def _with_splits_told(members: list[Member]) -> Iterator[Member]:
    """A file that one member emails is theirs alone, which their group may not have meant."""
    teams = {member.submission.team for member in members} - {""}
    apart: dict[str, list[str]] = defaultdict(list)
    for member in (m for m in members if m.submission.files and not m.submission.team):
        for team in teams.intersection(member.holders):
            apart[team].append(member.submission.student)
    for member in members:
        who = member.submission
        if others := apart.get(who.team):
            warning = (
                f"Other work counts for {', '.join(others)}, of the same group. If it is the "
                "group's, give a copy under each member's id."
            )
            member = member._replace(submission=replace(who, warnings=(*who.warnings, warning)))
        yield member


def _standing(facts: Facts) -> Iterator[Receipt]:
    """Of several exports that list a submission's members, the newest is right."""
    receipts = [receipt for receipt in facts.receipts.values() if not receipt.forgotten]
    listing = (receipt.received for receipt in receipts if receipt.received.members)
    members = {one.team: one.members for one in sorted(listing, key=lambda r: (r.modified, r.run))}
    for receipt in receipts:
        one = receipt.received
        if not one.members or facts.senders[receipt.sender].key in members[one.team]:
            yield receipt


def _origins(facts: Facts) -> list[_Origin]:
    grouped: dict[int, list[Receipt]] = defaultdict(list)
    for receipt in sorted(_standing(facts), key=lambda receipt: receipt.sender):
        grouped[facts.senders[receipt.sender].joined or -receipt.sender].append(receipt)
    origins = []
    for receipts in grouped.values():
        sender = min((facts.senders[r.sender] for r in receipts), key=lambda s: not s.source)
        person = person_of(sender, (receipt.received for receipt in receipts))
        origins.append(_Origin(sender.id, sender.source, person, receipts))
    return origins


def _linked(
    origins: list[_Origin], people: list[Enrolled], marked: Collection[str]
) -> list[_Student]:
    students = [_Student(listed=one, warnings=[*one.warnings]) for one in people]
    alone = origins
    for current in (True, False):
        listed = [pair for pair in zip(students, people, strict=True) if pair[1].current == current]
        linked = set()
        # A file that bears a student's name is theirs, whether or not the LMS has work of theirs.
        for is_plain in (False, True):
            places = [n for n, origin in enumerate(alone) if is_plain != bool(origin.source)]
            sought = [alone[place].person for place in places]
            for link in match([one.person for _, one in listed], sought) if sought else ():
                student, origin = listed[link.listed][0], alone[places[link.sought]]
                if link.by == "name" and student.own:
                    student.warnings.append(f"{origin.id} was taken for theirs by its name alone.")
                (student.teams if link.by == "group" else student.own).append(origin)
                linked.add(places[link.sought])
        alone = [origin for place, origin in enumerate(alone) if place not in linked]

    has_roster = any(one.current and one.lines[0].sheet != FORMAT_1_SHEET for one in people)
    stray = ["No single line of the roster fits this student."] if has_roster else []
    found = [_Student([origin], warnings=[*stray]) for origin in alone]
    for student, one in zip(students, people, strict=True):
        has_marks = any(line_holder(line.number) in marked for line in one.lines)
        if one.current or has_marks or student.own or student.teams:
            found += _kept_apart(student)
    # Whoever came first keeps the plain id, so that no row ever takes over another's name.
    return sorted(found, key=lambda s: (not s.own, s.own[0].receipts[0].sender if s.own else 0))


def _kept_apart(student: _Student) -> Iterator[_Student]:
    """A roster proves that an emailed file and an LMS's are one student's, but not two files."""
    own = student.own
    if len(own) == len({o.source for o in own}) == len({id_key(o.id) for o in own}):
        yield student
        return
    for place, origin in enumerate(own):
        rival = own[place == 0]
        warning = f"{rival.receipts[-1].received.file} fits the same line of the roster."
        warnings = [warning] if id_key(rival.id) != id_key(origin.id) else []
        teams = student.teams if place == 0 else []
        yield _Student([origin], teams, student.listed, contested=place > 0, warnings=warnings)


def _name(students: Sequence[_Student]) -> None:
    """Give each an id that differs from the others' even where letter case does not count."""
    # The missing get the kind of id that the others have.
    usual = Counter(
        kind
        for student in students
        if student.listed
        for origin in student.own
        for kind, text in student.listed.person.ids.items()
        if id_key(text) == id_key(origin.id)
    )
    sharing: dict[str, list[_Student]] = defaultdict(list)
    for student in students:
        if any(origin.source or not student.teams for origin in student.own):
            student.id = min(student.own, key=lambda o: (not o.source, o.source)).id
        else:
            person = student.person
            kind = max(person.ids, key=lambda kind: usual[kind], default="")
            in_lms = (person.lms_ids.get(team.source) for team in student.teams)
            student.id = next(filter(None, in_lms), person.ids.get(kind, person.name))
        sharing[id_key(student.id)].append(student)
    for alike in (alike for alike in sharing.values() if len(alike) > 1):
        suffix = 1
        for student in alike:
            other = alike[student is alike[0]]
            advice = " If they are one student's, grade them again with --same-name one-student."
            student.warnings.append(
                f"{other.whereabouts} has the id {student.id!r} too. Each has a row of its own."
                + (advice if student.own and other.own else "")
            )
        for student in alike[1:]:
            suffix += 1
            while id_key(f"{student.id}~{suffix}") in sharing:
                suffix += 1
            student.id = f"{student.id}~{suffix}"
