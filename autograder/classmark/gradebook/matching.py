"""Which person of a list is which student. Where it could be either of two, it is neither."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from typing import Literal, NamedTuple

from classmark.gradebook.people import Person

_MOST_SHARING = 10  # an id that more people have than this tells none of them apart


class Match(NamedTuple):
    listed: int  # a place in the list
    sought: int  # a place among those looked for
    by: Literal["id", "name", "group"]


def match(
    listed: Sequence[Person], sought: Sequence[Person], idle: Collection[int] = ()
) -> list[Match]:
    """Match by id where possible, and else by a name that is unique on both sides.

    Work under a group's name fits every member. Several of those sought may fit one listed person
    by id. The `idle` among them handed in nothing, and give way to a namesake who did.
    """
    directory, domain = _Directory(listed), _usual_domain(sought)
    links: list[Match] = []
    taken: set[int] = set()
    namesakes: dict[int, list[int]] = defaultdict(list)
    for place, person in enumerate(sought):
        if members := directory.members(person):
            links += [Match(member, place, "group") for member in members]
        elif found := directory.by_id(person, domain):
            links += [Match(one, place, "id") for one in found]
            taken.update(() if place in idle else found)
        elif len(found := directory.by_name(person)) == 1:
            namesakes[found[0]].append(place)
    for one, places in namesakes.items():
        places = [place for place in places if place not in idle] or places
        if len(places) == 1 and one not in taken:
            links.append(Match(one, places[0], "name"))
    return links


def id_key(text: str) -> str:
    return unicodedata.normalize("NFKC", text).strip().casefold()


def may_be_one(first: str, second: str) -> bool:
    """Whether two names have any word in common. Nothing speaks against a name that is empty."""
    a, b = _words(first), _words(second)
    if not a or not b or a == b:
        return True
    return any(len(word) > 1 and word in "".join(y) for x, y in ((a, b), (b, a)) for word in x)


class _Index:
    def __init__(self, people: Sequence[Person], keys: Callable[[Person], Iterable[str]]) -> None:
        self._found: dict[str, list[int]] = defaultdict(list)
        for place, person in enumerate(people):
            for key in set(keys(person)) - {""}:
                self._found[key].append(place)

    def __getitem__(self, key: str) -> list[int]:
        return self._found.get(key, [])


class _Directory:
    def __init__(self, people: Sequence[Person]) -> None:
        self._people, self._domain = people, _usual_domain(people)
        self._own = _Index(people, lambda p: map(" ".join, p.lms_ids.items()))
        self._groups = _Index(people, lambda p: ["".join(_words(p.group))])
        self._exact = _Index(people, lambda p: map(id_key, p.ids.values()))
        self._loose = _Index(people, lambda p: map(_loose_key, p.ids.values()))
        self._names = _Index(people, _spellings)

    def members(self, team: Person) -> list[int]:
        """A team's work bears its name, and a number that may be some participant's too."""
        called = "".join(_words(_called(team)))
        if called.isdigit() or self._names[called] or (self._exact[called] and not team.name):
            return []
        return self._groups[called]

    def by_id(self, person: Person, domain: str) -> list[int]:
        for lms, number in person.lms_ids.items():
            # Moodle numbers its participants anew for each assignment.
            if found := [
                place
                for place in self._own[f"{lms} {number}"]
                if lms != "moodle" or _may_be_participant(person, self._people[place])
            ]:
                return found
        for index, key in ((self._exact, id_key), (self._loose, _loose_key)):
            votes = Counter(
                place
                for known in set(map(key, person.ids.values()))
                for place in index[known][:_MOST_SHARING]
                if self._bears_out(person, self._people[place], known, index is self._exact, domain)
            ).most_common(2)
            if votes:
                return [votes[0][0]] if len(votes) == 1 or votes[0][1] > votes[1][1] else []
        return []

    def by_name(self, person: Person) -> list[int]:
        found = self._names["".join(_words(_called(person)))]
        # A namesake counts as a rival even if their ids rule them out.
        return [] if len(found) == 1 and _differ(person, self._people[found[0]]) else found

    def _bears_out(self, person: Person, other: Person, key: str, exact: bool, domain: str) -> bool:
        if _numbered_apart(person, other):
            return False
        # Every system numbers people in its own way, so equal numbers may be chance.
        if (key.isdigit() or not exact) and not may_be_one(person.name, other.name):
            return False
        if exact or key.isdigit():
            return True
        # An address stands for a username only at the domain that most of its class has.
        ours, theirs = _domains(person, key), _domains(other, key)
        return not (ours and theirs) and ours <= {domain} and theirs <= {self._domain}


def _may_be_participant(first: Person, second: Person) -> bool:
    ours, theirs = ({id_key(t) for t in p.ids.values() if "@" in t} for p in (first, second))
    return may_be_one(first.name, second.name) and not (ours and theirs and ours.isdisjoint(theirs))


def _numbered_apart(first: Person, second: Person) -> bool:
    """Whether one LMS knows them as two people."""
    return any(
        second.lms_ids.get(lms, number) != number
        for lms, number in first.lms_ids.items()
        if lms in ("canvas", "moodle")
    )


def _differ(first: Person, second: Person) -> bool:
    """Whether two people of one name, who share no id, have ids of the same kind."""
    has_usernames = "blackboard" in first.lms_ids and "username" in second.ids
    has_addresses = bool(_domains(first) and _domains(second))
    return _numbered_apart(first, second) or has_usernames or has_addresses


def _domains(person: Person, username: str = "") -> set[str]:
    addresses = (id_key(text).partition("@") for text in person.ids.values())
    return {domain for local, at, domain in addresses if at and username in ("", local)}


def _usual_domain(people: Iterable[Person]) -> str:
    counts = Counter(domain for person in people for domain in _domains(person)).most_common(2)
    return counts[0][0] if counts and (len(counts) == 1 or counts[0][1] > counts[1][1]) else ""


def _loose_key(text: str) -> str:
    """An email address without its domain, or a number as a spreadsheet would have kept it."""
    return re.sub(r"^0+(?=\d+$)|(?<=\d)[.,]0+$|@.*", "", id_key(text))


def _called(person: Person) -> str:
    return person.name or next(iter(person.ids.values()), "")


def _words(name: str) -> list[str]:
    letters = unicodedata.normalize("NFKD", name.casefold())
    return re.findall(r"[^\W_]+", "".join(c for c in letters if not unicodedata.combining(c)))


def _spellings(person: Person) -> set[str]:
    """A name run together from each of its words on: given name first, or family name first."""
    # People type names under "student" as often as ids.
    names = [person.name, *(text for text in person.ids.values() if " " in text)]
    return {
        "".join(words[i:] + words[:i])
        for words in (_words(name)[:12] for name in names)
        for i in range(len(words))
    }
