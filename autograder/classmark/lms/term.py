"""The term table: one line for each student, with a total for each assignment."""

import csv
import io
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from math import fsum

from msgspec.structs import replace

from classmark.gradebook.matching import id_key, match, may_be_one
from classmark.gradebook.people import Person, combined
from classmark.gradebook.scoring import NOT_GRADED_YET
from classmark.lms.sheets import SHEETS
from classmark.lms.totals import Total, Totals
from classmark.terminal import printable_line, spreadsheet_number, spreadsheet_text


@dataclass
class TermLine:
    student: str
    person: Person  # with the ids of all the assignments
    totals: dict[str, Total] = field(default_factory=dict)  # by assignment, where it knows them

    @property
    def email(self) -> str:
        return next((text for text in self.person.ids.values() if "@" in text), "")

    def points(self, assignment: str) -> float | None:
        """The total, once it is final."""
        total = self.totals.get(assignment)
        return total.points if total and not total.unmarked else None

    def unfinished(self, assignment: str) -> str:
        """Why there is no final total."""
        total = self.totals.get(assignment)
        if total is None or (total.points is None and not total.submission.files):
            return "missing"
        if total.status == NOT_GRADED_YET:
            return total.status
        if total.points is None:
            return f"ungradable ({total.status})"
        return f"unmarked ({spreadsheet_number(total.points)} so far)" if total.unmarked else ""


@dataclass(frozen=True)
class TermTable:
    possible: dict[str, float]  # by assignment
    lines: list[TermLine]

    def csv(self) -> str:
        """It starts with the mark by which spreadsheets know UTF-8."""
        text = io.StringIO()
        sheet = csv.writer(text)
        names = map(_text, self.possible)
        sheet.writerow(["id", "name", "email", *names, "total", "possible", "unfinished"])
        for line in self.lines:
            points = [line.points(name) for name in self.possible]
            final = [number for number in points if number is not None]
            points += [fsum(final) if final else None, fsum(self.possible.values())]
            gaps = [f"{name}: {why}" for name in self.possible if (why := line.unfinished(name))]
            who = line.student, line.person.name, line.email
            sheet.writerow(
                [*map(_text, who), *map(spreadsheet_number, points), _text("; ".join(gaps))]
            )
        return f"\ufeff{text.getvalue()}"

    def summary(self) -> list[str]:
        """Lines of plain text."""
        unfinished = sum(any(map(line.unfinished, self.possible)) for line in self.lines)
        lines = [
            f"Totals of {', '.join(self.possible)}. Students: {len(self.lines)}, "
            f"of whom {unfinished} with something unfinished, which the sum leaves out."
        ]
        # Lines of one name with no assignment in common may be one person's.
        named: dict[tuple[str, ...], list[TermLine]] = {}
        for line in self.lines:
            words = tuple(sorted(id_key(line.person.name).replace(",", " ").split()))
            named.setdefault(words, []).append(line)
        if split := [
            group[0].person.name
            for words, group in named.items()
            if words and len(group) > max(Counter(n for g in group for n in g.totals).values())
        ]:
            lines.append(
                "On several lines, since no id shows them to be one person; grade with a --roster "
                f"that has their email or student id ({len(split)}):"
            )
            lines += [f"  {name}" for name in split]
        return list(map(printable_line, lines))


def term_table(assignments: Mapping[str, Totals]) -> TermTable:
    """Rows of different assignments share a line only where an id proves them one person's."""
    lines: list[TermLine] = []
    people = {
        name: [_lasting(total.submission.person) for total in totals.students]
        for name, totals in assignments.items()
    }

    def ids_per_person(name: str) -> float:
        return sum(len(person.ids) for person in people[name]) / max(len(people[name]), 1)

    # The assignment that knows most ids goes first, since it may link two that share none.
    for name in sorted(sorted(assignments), key=ids_per_person, reverse=True):
        links = [
            link
            for link in match([line.person for line in lines], people[name])
            if link.by == "id" and _agree(lines[link.listed].person, people[name][link.sought])
        ]
        by_line = Counter(link.listed for link in links)
        by_row = Counter(link.sought for link in links)
        known = {
            link.sought: lines[link.listed]
            for link in links
            if by_line[link.listed] == by_row[link.sought] == 1
        }
        for place, total in enumerate(assignments[name].students):
            person = people[name][place]
            if line := known.get(place):
                line.person = replace(
                    combined(line.person, person), name=line.person.name or person.name
                )
            else:
                line = TermLine(_lasting_id(total, person), person)
                lines.append(line)
            line.totals[name] = total
    lines.sort(key=lambda line: (id_key(line.person.name or line.student), line.student))
    return TermTable({name: totals.outline.possible for name, totals in assignments.items()}, lines)


def _passing_ids(person: Person) -> dict[str, str]:
    lms_ids = person.lms_ids.items()
    return {lms: text for lms, text in lms_ids if lms in SHEETS and SHEETS[lms].renumbers}


def _lasting(person: Person) -> Person:
    """Without the group, and without numbers that hold for one assignment only."""
    passing = _passing_ids(person)
    return Person(
        {kind: text for kind, text in person.ids.items() if text not in passing.values()},
        person.name,
        {lms: text for lms, text in person.lms_ids.items() if lms not in passing},
    )


def _lasting_id(total: Total, person: Person) -> str:
    if _passing_ids(total.submission.person):
        return next(iter(person.ids.values()), total.submission.student)
    return total.submission.student


def _agree(first: Person, second: Person) -> bool:
    """An LMS's id or an address is proof. Another id, such as a file's stem, can be outweighed."""
    ours, theirs = ({id_key(t) for t in p.ids.values() if "@" in t} for p in (first, second))
    if ours & theirs or first.lms_ids.items() & second.lms_ids.items():
        return True
    return not (ours and theirs) and may_be_one(first.name, second.name)


def _text(text: str) -> str:
    return spreadsheet_text(printable_line(text))
