"""Adding what a command was told to the facts. Whatever it was not told stays as it is."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from msgspec import convert, to_builtins
from msgspec.structs import asdict, replace

from classmark.assignment.deadline import Deadline
from classmark.errors import UserError
from classmark.gradebook.facts import Facts, Listing, Receipt, Received, RosterLine, person_of
from classmark.gradebook.matching import match
from classmark.gradebook.people import Extension, RosterEntry
from classmark.gradebook.places import follow_move, forget
from classmark.gradebook.roster import FORMAT_1_SHEET, same_people
from classmark.gradebook.senders import Arrival, SameName, identify

ASSIGNMENTS_SHEET = "the assignment's extensions"
_LATENESS = {"due", "late_penalty", "grace_minutes", "max_penalty", "last_day", "attempt"}


@dataclass(frozen=True)
class News:
    arrivals: Sequence[Arrival] = ()
    recovered: Sequence[Received] = ()  # files of attempts that came from format 1
    rosters: dict[str, list[RosterEntry]] = field(default_factory=dict)  # by the sheet's place
    extensions: dict[str, list[Extension]] = field(default_factory=dict)
    deadline: Deadline | None = None  # the assignment's own table
    options: dict[str, Any] = field(default_factory=dict)  # fields to lay over that
    same_name: SameName | None = None
    forget: Sequence[str] = ()  # places
    home: str = ""  # the output folder's place
    choices: dict[str, int | None] = field(default_factory=dict)  # attempts' numbers, by student


def take_in(facts: Facts, news: News) -> set[int]:
    """Store all but the choices, which need the class list. Return the arrivals' receipts."""
    facts.set_rules(replace(facts.rules, runs=facts.rules.runs + 1))
    follow_move(facts, news.home)
    for place in news.forget:
        forget(facts, place)
    for sheet, entries in news.rosters.items():
        _replace_roster(facts, sheet, entries)
    _set_deadline(facts, news)
    _set_extensions(facts, news.extensions)
    _recover(facts, [*news.recovered, *(arrival.received for arrival in news.arrivals)])
    # Sorted, so that the order of the paths does not decide who is "lee" and who "lee~2".
    arrivals = sorted(_with_listed_times(facts, news), key=_precedence)
    return set(_receive(facts, arrivals, identify(facts, arrivals, news.same_name)))


def _with_listed_times(facts: Facts, news: News) -> list[Arrival]:
    """A roster that comes with a download tells when that download's work was handed in."""
    arrivals = list(news.arrivals)
    untimed: dict[str, list[int]] = defaultdict(list)
    for place, (sender, received) in enumerate(arrivals):
        if not received.submitted:
            untimed[f"{sender.source} {sender.key}"].append(place)
    # Of two attempts in one run, there is no telling which a time is for.
    single = [ps for ps in untimed.values() if len({arrivals[p].received.content for p in ps}) == 1]
    people = [person_of(arrivals[ps[0]].sender, [arrivals[ps[0]].received]) for ps in single]
    times: dict[int, set[datetime]] = defaultdict(set)
    for sheet in news.rosters:
        lines = (line for line in facts.roster.values() if line.sheet == sheet)
        entries = [line.entry for line in lines if line.listing is Listing.CURRENT]
        # A time that was given before says nothing of new work.
        if any(entry.run == facts.rules.runs for entry in entries):
            for link in match([entry.person for entry in entries], people):
                if (entry := entries[link.listed]).submitted and entry.run == facts.rules.runs:
                    times[link.sought].add(entry.submitted)
    for student, (time, *others) in times.items():
        for place in () if others else single[student]:
            sender, received = arrivals[place]
            arrivals[place] = Arrival(sender, replace(received, listed=time))
    return arrivals


def _precedence(arrival: Arrival) -> tuple[bool, bool, str]:
    place = arrival.received.place
    return not arrival.sender.source, not place.endswith(".ipynb"), place


def _receive(facts: Facts, arrivals: Sequence[Arrival], senders: Sequence[int]) -> Iterable[int]:
    def key(sender: int, one: Received) -> object:
        return sender, one.place, one.content, one.submitted, one.listed, one.order, one.members

    stored = {
        key(r.sender, r.received): r for r in facts.receipts.values() if not r.received.recorded
    }
    dated = {
        (r.sender, r.received.content, r.received.modified): r.received.listed
        for r in reversed(facts.receipts.values())
        if r.received.listed and not r.forgotten
    }
    for (_, received), sender in zip(arrivals, senders, strict=True):
        # The same download is no newer for being given beside a newer worksheet.
        listed = dated.get((sender, received.content, received.modified), received.listed)
        received = replace(received, listed=listed)
        number, received = 0, replace(received, run=facts.rules.runs)
        if old := stored.get(key(sender, received)):
            # Unzipping an old download again dates its files anew, but they are no newer for that.
            received = replace(received, modified=min(received.modified, old.received.modified))
            number = old.number
            if not old.forgotten:
                received = replace(received, run=old.received.run, given=received.run)
        yield facts.put_receipt(Receipt(number, sender, received))


def _recover(facts: Facts, found: Sequence[Received]) -> None:
    """Give the attempts that came from format 1 their files, where these have turned up."""
    by_work = {received.work: received for received in found}
    places = {received.place for received in found}
    for receipt in [r for r in facts.receipts.values() if not r.received.kept]:
        if new := by_work.get(receipt.received.work):
            received = replace(receipt.received, files=new.files, refusal=new.refusal)
            received = replace(received, modified=new.modified, inode=new.inode)
            facts.put_receipt(receipt._replace(received=received))
        elif receipt.received.place in places:  # it is older than what has taken its place
            facts.put_receipt(receipt._replace(received=replace(receipt.received, modified=0)))


def _replace_roster(facts: Facts, sheet: str, entries: Sequence[RosterEntry]) -> None:
    """A sheet that is given again replaces what it said. Other sheets keep their say."""
    old = [line for line in facts.roster.values() if line.sheet == sheet]
    kept = same_people([line.entry.person for line in old], [entry.person for entry in entries])
    for place, entry in enumerate(entries):
        entry = replace(entry, run=facts.rules.runs) if entry.submitted else entry
        line = RosterLine(0, sheet, Listing.CURRENT, entry)
        if place in kept:
            number, _, listing, before, earlier = old[kept[place]]
            # A worksheet gives only the latest attempt's time, so the earlier ones are kept here.
            if before.submitted and before.submitted != entry.submitted:
                earlier = (*(old for old in earlier if old != before), before)
            if listing and before.submitted == entry.submitted:
                entry = replace(entry, run=before.run)
            line = RosterLine(number, sheet, Listing.CURRENT, entry, earlier if listing else ())
        facts.put_line(line)
    staying = {old[place].number for place in kept.values()}
    inherited = [line for line in facts.roster.values() if line.sheet == FORMAT_1_SHEET]
    for line in (*old, *inherited):
        if line.number not in staying and line.listing is Listing.CURRENT:
            facts.put_line(line._replace(listing=Listing.FORMER))


def _set_deadline(facts: Facts, news: News) -> None:
    """Whichever was changed last holds: a key of the assignment's table, or an option."""
    rules = facts.rules
    table = news.deadline or rules.assignment
    before = asdict(rules.assignment) if rules.assignment and table else {}
    edited = {key for key, value in before.items() if getattr(table, key) != value}
    options = {key: value for key, value in rules.options.items() if key not in edited}
    options |= news.options
    try:
        deadline = convert(to_builtins(table or Deadline()) | options, Deadline)
    except ValueError as error:
        raise UserError(f"Cannot use the deadline: {error}.") from None

    as_recorded = rules.as_recorded and _LATENESS.isdisjoint({*edited, *news.options})
    charged = any(
        r.received.recorded and r.received.recorded.penalty for r in facts.receipts.values()
    )
    whole = (deadline.due or "due" in options) and (
        deadline.late_penalty or "late_penalty" in options
    )
    if rules.as_recorded and not as_recorded and charged and not whole:
        raise UserError(
            "This gradebook has late penalties from a classmark that did not keep the deadline. "
            "Give all of it once: --due, --late-penalty, and any --time-zone, --attempt and "
            "--extensions."
        )
    needs_due = news.options.get("late_penalty") or set(news.extensions) - {ASSIGNMENTS_SHEET}
    if needs_due and not deadline.due and not any(line.entry.due for line in facts.roster.values()):
        raise UserError("A late penalty or an extension needs a due date. Give one with --due.")
    facts.set_rules(replace(rules, assignment=table, options=options, as_recorded=as_recorded))


def _set_extensions(facts: Facts, given: dict[str, list[Extension]]) -> None:
    sheets = dict(facts.rules.extensions)
    for sheet, extensions in given.items():
        runs = {repr(replace(old, line=0, run=0)): old.run for old in sheets.get(sheet, ())}
        sheets[sheet] = tuple(
            replace(one, run=runs.get(repr(replace(one, line=0)), facts.rules.runs))
            for one in extensions
        )
    facts.set_rules(replace(facts.rules, extensions=sheets))
