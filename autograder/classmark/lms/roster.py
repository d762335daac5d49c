"""The class list: names, ids, groups, and the times that a download may lack."""

from pathlib import Path

from msgspec.structs import replace

from classmark.assignment.dates import Period
from classmark.errors import UserError
from classmark.gradebook.people import RosterEntry
from classmark.lms.dates import read_dates
from classmark.lms.people import PERSON_WANTED, Listed, is_blank, list_people
from classmark.lms.sheets import find_columns, rate_header
from classmark.lms.table import Table, read_table

MAX_PEOPLE = 50_000


def read_roster(path: Path) -> list[RosterEntry]:
    """One entry for each person. A date that cannot be read is a warning on its entry."""
    return entries_in(read_table(path, rate_header, PERSON_WANTED, ("roster", "student", "class")))


def entries_in(table: Table) -> list[RosterEntry]:
    path, columns = table.path, find_columns(table)
    # Someone who is in two sections is listed twice.
    people: dict[object, list[Listed]] = {}
    for listed in list_people(table, columns):
        people.setdefault((*listed.person.ids.items(), listed.person.name), []).append(listed)
    if not people:
        raise UserError(f"{path} lists nobody under its header.")
    if len(people) > MAX_PEOPLE:
        raise UserError(
            f"{path} lists {len(people):,} people, and a roster may have {MAX_PEOPLE:,}. "
            "Give the list of this class alone."
        )
    cells = ((line.number, line[columns.submitted]) for line in table.lines)
    times = read_dates({number: text for number, text in cells if not is_blank(text)})
    dues = read_dates(columns.own_dues)

    def entry(lines: list[Listed]) -> RosterEntry:
        numbers = [line.number for line, _ in lines]
        warnings = [columns.warnings[number] for number in numbers if number in columns.warnings]

        def latest(dates: dict[int, Period | ValueError], loss: str) -> Period | None:
            periods = []
            for number in numbers:
                if isinstance(date := dates.get(number), ValueError):
                    warnings.append(f"{path.name}, line {number}: {date}. {loss}.")
                elif date:
                    periods.append(date)
            return max(periods, key=lambda period: period.start.timestamp(), default=None)

        submitted = latest(times, "That time of handing in is not used")
        due = latest(dues, "That extension or due date is not used; give it with --extensions")
        groups = sorted({person.group for _, person in lines} - {""})
        if len(groups) > 1:
            warnings.append(
                f"{path.name} gives several groups ({', '.join(groups)}); none is used."
            )
        return RosterEntry(
            replace(lines[0].person, group=groups[0] if len(groups) == 1 else ""),
            submitted.start if submitted else None,
            submitted is not None and submitted.length == "day",
            due.end if due else None,
            tuple(dict.fromkeys(warnings)),
        )

    return [entry(lines) for lines in people.values()]
