"""The people whom the rosters list. One person may have a line on several sheets."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from msgspec.structs import replace

from classmark.gradebook.facts import Listing, RosterLine
from classmark.gradebook.matching import match
from classmark.gradebook.people import Person, RosterEntry, combined

FORMAT_1_SHEET = "the roster of an earlier classmark"


@dataclass
class Enrolled:
    person: Person
    lines: list[RosterLine]
    warnings: list[str] = field(default_factory=list)

    @property
    def current(self) -> bool:
        return self.lines[0].listing is Listing.CURRENT

    @property
    def entries(self) -> list[RosterEntry]:
        return [line.entry for line in self.lines]


def enrolled(lines: Iterable[RosterLine]) -> list[Enrolled]:
    sheets: dict[tuple[Listing, str], list[RosterLine]] = defaultdict(list)
    for line in lines:
        if line.listing is not Listing.FORGOTTEN:
            sheets[line.listing, line.sheet].append(line)
    people: list[Enrolled] = []
    for (listing, _), sheet in sorted(sheets.items(), key=lambda item: -item[0][0]):
        known = same_people([one.person for one in people], [line.entry.person for line in sheet])
        has_groups = any(line.entry.person.group for line in sheet)
        for place, line in enumerate(sheet):
            if place not in known:
                people.append(Enrolled(line.entry.person, [line]))
                continue
            one = people[known[place]]
            one.lines.append(line)
            if listing is Listing.CURRENT:
                one.person = combined(one.person, line.entry.person)
                if has_groups and one.person.group and not line.entry.person.group:
                    left = f"The last roster has them in no group, so not in {one.person.group}."
                    one.warnings.append(left)
                    one.person = replace(one.person, group="")
    return people


def same_people(first: Sequence[Person], second: Sequence[Person]) -> dict[int, int]:
    """The place in the first list of those in the second who are beyond doubt in both."""
    if first == second:
        return {place: place for place in range(len(second))}
    links = [link for link in match(first, second) if link.by != "group"] if first else []
    claims = Counter(link.listed for link in links)
    return {link.sought: link.listed for link in links if claims[link.listed] == 1}
