"""Telling the gradebook something new: the facts change, and the rows and their log follow."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from hashlib import sha256
from typing import NamedTuple

from msgspec import json
from msgspec.structs import replace

from classmark.errors import UserError
from classmark.gradebook.classlist import ClassList, Member, class_list
from classmark.gradebook.database import Database
from classmark.gradebook.facts import Facts, is_line
from classmark.gradebook.history import Change, login_name, now, record
from classmark.gradebook.intake import News, take_in
from classmark.gradebook.lateness import Granted
from classmark.gradebook.matching import id_key
from classmark.gradebook.rows import AttemptRow
from classmark.gradebook.store import Gradebook
from classmark.gradebook.submission import Submission
from classmark.results import Outline


class Revised(NamedTuple):
    members: list[Member]
    extensions: Granted
    receipts: set[int]  # of the work that has just come in
    facts: Facts


class _Former(NamedTuple):
    """A row as it was."""

    student: str
    scored: bool
    total: float | None
    cause: str
    submission: bytes
    member: str


def revise(book: Gradebook, outline: Outline, conditions: str, news: News) -> Revised:
    """All or nothing. Results that were reached under other `conditions` stop counting."""
    database = book.database
    with database.writing(sync=True):
        restated = book.adopt(outline)
        database.run("UPDATE book SET conditions = ?", conditions)
        facts = Facts(database)
        receipts = take_in(facts, news)
        derived = derive(database, facts)
        if news.choices:
            _choose(facts, derived.members, news.choices)
            derived = derive(database, facts)
        changed = write_members(book, derived.members)
        for member in derived.members:
            if restated or member.submission.student in changed:
                book.settle(member.submission.student, "the assignment changed")
    return Revised(*derived, receipts, facts)


def derive(database: Database, facts: Facts) -> ClassList:
    return class_list(facts, {holder for (holder,) in database.run("SELECT holder FROM marks")})


def find_student(submissions: Collection[Submission], typed: str) -> Submission:
    """By the row's name, or by another id or a name that only one student has."""
    found = [s for s in submissions if id_key(s.student) == id_key(typed)] or [
        s for s in submissions if id_key(typed) in map(id_key, (s.name, *s.person.ids.values()))
    ]
    if len(found) != 1:
        trouble = "Several students are" if found else "No student in this gradebook is"
        raise UserError(f"{trouble} called {typed!r}. Give the id that grades.csv has.")
    return found[0]


def _choose(facts: Facts, members: list[Member], choices: Mapping[str, int | None]) -> None:
    chosen = facts.rules.chosen
    by_student = {member.submission.student: member.attempts for member in members}
    for typed, number in choices.items():
        student = find_student([member.submission for member in members], typed).student
        attempts = {attempt.number: attempt.receipts for attempt in by_student[student]}
        if number is not None and number not in attempts:
            on_file = ", ".join(map(str, attempts)) or "none"
            raise UserError(f"{student} has no attempt {number}. On file: {on_file}.")
        # A group's members each have their own receipts, and the choice is for all of them.
        works = {attempt.work for attempt in by_student[student]}
        teams = {facts.receipts[n].received.team for own in attempts.values() for n in own} - {""}
        mates = [r for r in facts.receipts.values() if r.received.team in teams]
        theirs = {n for own in attempts.values() for n in own}
        theirs |= {r.number for r in mates if r.received.work in works}
        chosen = tuple(n for n in chosen if n not in theirs)
        if number is not None:
            wanted = facts.receipts[attempts[number][0]].received
            same = wanted.team, wanted.work, wanted.submitted
            chosen += attempts[number] + tuple(
                r.number
                for r in mates
                if (r.received.team, r.received.work, r.received.submitted) == same
            )
    facts.set_rules(replace(facts.rules, chosen=chosen))


def write_members(book: Gradebook, members: list[Member]) -> set[str]:
    """Make the stored class list this one. Return those whose row changed."""
    database = book.database
    conditions = database.value("SELECT conditions FROM book")
    former = {
        columns[0]: _Former(*columns)
        for columns in database.run(
            "SELECT student, scored, total, cause, submission, member FROM students"
        )
    }
    held: dict[str, list[_Former]] = defaultdict(list)
    for student, holder in database.run("SELECT student, holder FROM holders"):
        held[holder].append(former[student])
    for student, stored in database.run("SELECT student, attempt FROM attempts"):
        for number in json.decode(stored, type=AttemptRow).receipts:
            held[f"receipt {number}"].append(former[student])

    changed, continued = [], set()
    heirs: dict[str, str] = {}
    for member in members:
        student, wanted = member.submission.student, conditions if member.kept else None
        digest = sha256(json.encode((member, wanted))).hexdigest()[:24]
        receipts = [f"receipt {n}" for attempt in member.attempts for n in attempt.receipts]
        related = [row for key in (*member.holders, *receipts) for row in held[key]]
        heirs |= {row.student: student for row in related}
        # What staff follow is a person on the roster, or else a name, or else the work.
        listed = [row for holder in member.holders if is_line(holder) for row in held[holder]]
        named = [former[student]] if student in former else []
        totalled = [row for row in listed if row.total is not None]
        totalled = totalled or [row for row in named if row.total is not None]
        was = max(
            totalled or related or named,
            key=lambda row: (row.total is not None, row.student == student, row.scored),
            default=None,
        )
        continued.add(was.student if was else None)
        if was is None or (was.student, was.member) != (student, digest):
            changed.append((member, wanted, digest, was))

    staying = {member.submission.student for member in members}
    for row in former.values():
        if row.student not in continued and row.total is not None:
            heir = heirs.get(row.student)
            why = f"its work is now {heir}'s" if heir else "its work was taken back"
            record(database, row.student, Change(login_name(), now(), why, "", row.total, None))
        if row.student not in staying:
            database.run("DELETE FROM students WHERE student = ?", row.student)
            database.touch()
    for member, wanted, digest, was in changed:
        _write_member(database, member, wanted, digest, was)
    return {member.submission.student for member, *_ in changed}


def _write_member(
    database: Database, member: Member, wanted: str | None, digest: str, was: _Former | None
) -> None:
    submission, student = member.submission, member.submission.student
    scored, total, causes = False, None, []
    if was:
        old = json.decode(was.submission, type=Submission)
        scored, total, causes = was.scored, was.total, [was.cause, *_causes(old, submission)]
    cause = "; ".join(dict.fromkeys(filter(None, causes)))
    database.run("DELETE FROM students WHERE student = ?", student)
    database.run(
        "INSERT INTO students VALUES (?, '', ?, ?, ?, ?, ?, ?, ?, ?)",
        *(student, submission.work if submission.files else "", wanted, member.holder),
        *(scored, total, cause, json.encode(submission), digest),
    )
    for place, holder in enumerate(member.holders):
        database.run("INSERT INTO holders VALUES (?, ?, ?)", student, place, holder)
    for attempt in member.attempts:
        database.run(
            "INSERT INTO attempts VALUES (?, ?, ?, ?)",
            *(student, attempt.number, attempt.work, json.encode(attempt)),
        )
    database.touch(student)


def _causes(old: Submission, new: Submission) -> Iterator[str]:
    if old.work != new.work and old.student != new.student:
        yield f"{new.name or 'this student'} had the row {old.student}"
    if old.work != new.work and not new.files:
        yield "no work is theirs"
    elif old.work != new.work:
        which = f"attempt {new.attempt} of {new.attempts}" if new.attempts > 1 else new.file
        yield f"{which} counts"
    if old.penalty != new.penalty:
        if new.due is None or new.submitted is None:
            why = "there is no due date" if new.due is None else "the time is unknown"
        else:
            why = f"{new.late or 'not late'}, due {new.due:%Y-%m-%d %H:%M}"
        yield f"late penalty {old.penalty * 100:g}% became {new.penalty * 100:g}% ({why})"
