"""Which line of a table is which student. Where it could be either of two, it is neither."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from classmark.gradebook.submission import Submission
from classmark.lms.people import Person


class Match(NamedTuple):
    person: Person
    submission: Submission
    by_name: bool = False


def id_key(text: str) -> str:
    return unicodedata.normalize("NFKC", text).strip().casefold()


def _loose_key(text: str) -> str:
    """An email address without its domain, or a number as a spreadsheet would have kept it."""
    return re.sub(r"^0+(?=\d+$)|(?<=\d)[.,]0+$|@.*", "", id_key(text))


def _words(name: str) -> list[str]:
    letters = unicodedata.normalize("NFKD", name.casefold())
    return re.findall(r"[^\W_]+", "".join(c for c in letters if not unicodedata.combining(c)))


def _spellings(name: str) -> set[str]:
    """A name run together from each of its words on: given name first, or family name first."""
    words = _words(name)[:12]
    return {"".join(words[i:] + words[:i]) for i in range(len(words))}


def _may_be_one(first: str, second: str) -> bool:
    a, b = _words(first), _words(second)
    if not a or not b or a == b:
        return True
    return any(len(word) > 1 and word in "".join(y) for x, y in ((a, b), (b, a)) for word in x)


class _Index:
    def __init__(self, people: Sequence[Person], keys: Callable[[Person], Iterable[str]]) -> None:
        self._found: dict[str, list[int]] = defaultdict(list)
        for number, person in enumerate(people):
            for key in set(keys(person)) - {""}:
                self._found[key].append(number)

    def __getitem__(self, key: str) -> list[int]:
        return self._found.get(key, [])


def match(people: Sequence[Person], submissions: Iterable[Submission]) -> list[Match]:
    """Match by id where possible, and else by a name that is unique on both sides."""
    own = _Index(people, lambda p: [f"{p.lms} {p.lms_id}"] if p.lms_id else [])
    groups = _Index(people, lambda p: ["".join(_words(p.group))])
    exact = _Index(people, lambda p: map(id_key, p.ids.values()))
    loose = _Index(people, lambda p: map(_loose_key, p.ids.values()))
    names = _Index(people, lambda p: {s for n in (p.name, *p.ids.values()) for s in _named(n, p)})
    sheet = people[0].lms if people else ""

    def by_id(submission: Submission) -> list[int]:
        if sheet and submission.source == sheet:
            # A Moodle team's folder has the team's number, which may be some participant's too.
            if team := groups["".join(_words(submission.name))]:
                return team
            found = own[f"{sheet} {submission.student}"]
            return [
                n
                for n in found
                if sheet == "canvas" or _may_be_one(submission.name, people[n].name)
            ]
        for index, key in ((exact, id_key), (loose, _loose_key)):
            votes = Counter(
                n
                for known in {key(text) for text in (submission.student, *submission.aliases)}
                for n in index[known][:10]
                # Every system numbers people in its own way, so equal numbers may be chance.
                if not known.isdigit() or _may_be_one(submission.name, people[n].name)
            ).most_common(2)
            if votes:
                return [votes[0][0]] if len(votes) == 1 or votes[0][1] > votes[1][1] else []
        return []

    links = []
    taken: set[int] = set()
    namesakes: dict[int, list[Submission]] = defaultdict(list)
    for submission in submissions:
        if found := by_id(submission):
            links += [Match(people[n], submission) for n in found]
            taken.update(found if submission.parts else ())
        elif not sheet or submission.source != sheet:
            found = names["".join(_words(submission.name or submission.student))]
            if len(found) == 1:
                namesakes[found[0]].append(submission)
    for number, claims in namesakes.items():
        claims = [claim for claim in claims if claim.parts] or claims
        if len(claims) == 1 and number not in taken:
            links.append(Match(people[number], claims[0], by_name=True))
    return links


def _named(text: str, person: Person) -> set[str]:
    """People type names under "student" as often as ids."""
    return _spellings(text) if text == person.name or " " in text else set()
