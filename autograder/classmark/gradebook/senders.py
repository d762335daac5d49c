"""Whether newly received work is from a sender whom the gradebook already knows."""

import posixpath
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Literal, NamedTuple

from msgspec.structs import replace

from classmark.errors import UserError
from classmark.gradebook.facts import Facts, Receipt, Received, Sender
from classmark.gradebook.matching import id_key, may_be_one

SameName = Literal["one-student", "two-students"]
_MOST_NAMED = 5


class Arrival(NamedTuple):
    sender: Sender
    received: Received


def identify(facts: Facts, arrivals: Sequence[Arrival], same_name: SameName | None) -> list[int]:
    """Each arrival's sender, by number. Those who are new are added."""
    known = _Known(facts)
    misnamed = [known.misnamed(arrival) for arrival in arrivals]
    numbers = [known.unmoved(arrival) for arrival in arrivals]
    # The surest evidence is weighed first for everyone, so that a weaker claim takes nobody's row.
    for fits in (_same_id, _same_copy, _same_content, _same_place, _same_folder):
        numbers = [n or known.claim(a, fits) for n, a in zip(numbers, arrivals, strict=True)]
    earlier = set(facts.senders)
    numbers = [n or known.add(a) for n, a in zip(numbers, arrivals, strict=True)]
    for receipts, number in zip(misnamed, numbers, strict=True):
        if receipts:
            facts.refile(receipts, number)
    at_work = {receipt.sender for receipt in facts.receipts.values()}.union(numbers)
    for receipts, number in zip(misnamed, numbers, strict=True):
        if receipts and receipts[0].sender not in at_work:
            facts.pass_on(receipts[0].sender, number)
            known.receipts[receipts[0].sender].clear()
    _settle_namesakes(facts, known, set(numbers), earlier, same_name)
    return numbers


def _same_id(arrival: Arrival, sender: Sender, old: Received) -> bool:
    if not sender.source:
        return False
    if sender.owner is not None:
        # Under blind marking there is no name to tell people apart by.
        return sender.owner == arrival.sender.owner or not (sender.owner and arrival.sender.owner)
    return old.work == arrival.received.work or may_be_one(old.name, arrival.received.name)


def _same_copy(arrival: Arrival, sender: Sender, old: Received) -> bool:
    return _same_content(arrival, sender, old) and _same_place(arrival, sender, old)


def _same_content(arrival: Arrival, sender: Sender, old: Received) -> bool:
    new = arrival.received
    return not sender.source and (old.content == new.content or old.work == new.work)


def _same_place(arrival: Arrival, sender: Sender, old: Received) -> bool:
    return not sender.source and old.place == arrival.received.place


def _same_folder(arrival: Arrival, sender: Sender, old: Received) -> bool:
    return not sender.source and _folder(old) == _folder(arrival.received)


def _folder(received: Received) -> str:
    return posixpath.dirname(received.place)


def _name(received: Received) -> str:
    return posixpath.basename(received.place)


class _Known:
    def __init__(self, facts: Facts) -> None:
        self._facts = facts
        self.receipts: dict[int, list[Receipt]] = defaultdict(list)  # by sender
        self._by_inode: dict[str, Receipt] = {}
        for receipt in facts.receipts.values():
            self.receipts[receipt.sender].append(receipt)
            self._by_inode[receipt.received.inode] = receipt
        self.by_id: dict[str, list[int]] = defaultdict(list)
        for number, sender in facts.senders.items():
            self.by_id[id_key(sender.id)].append(number)
        self._claimed: dict[tuple[int, str], tuple[str, ...]] = {}  # by sender and folder

    def _same_file(self, arrival: Arrival) -> Receipt | None:
        """This very file, under whatever name it came before."""
        new = arrival.received
        old = self._by_inode.get(new.inode) if new.inode and not arrival.sender.source else None
        is_plain = old and not self._facts.senders[old.sender].source
        return old if old and is_plain and old.received.content == new.content else None

    def unmoved(self, arrival: Arrival) -> int:
        """The sender of a file that has kept its name, though a copy of it may not have."""
        old = self._same_file(arrival)
        if old is None or _name(old.received) != _name(arrival.received):
            return 0
        return self._take(old.sender, arrival._replace(sender=self._facts.senders[old.sender]))

    def misnamed(self, arrival: Arrival) -> list[Receipt]:
        """The receipts of work that has been renamed. Other attempts under the old name stay."""
        old = self._same_file(arrival)
        if old is None or _name(old.received) == _name(arrival.received):
            return []
        if id_key(self._facts.senders[old.sender].id) == id_key(arrival.sender.id):
            return []
        return [r for r in self.receipts[old.sender] if r.received.content == old.received.content]

    def claim(self, arrival: Arrival, fits: Callable[[Arrival, Sender, Received], bool]) -> int:
        new = arrival.received
        found = [
            (not receipt.forgotten, receipt.number, number)
            for number in self.by_id[id_key(arrival.sender.id)]
            if (sender := self._facts.senders[number]).source == arrival.sender.source
            # Two plain files that lie side by side are never one student's attempts.
            and (sender.source or self._claimed.get((number, _folder(new))) in (None, new.content))
            for receipt in self.receipts[number]
            if fits(arrival, sender, receipt.received)
        ]
        return self._take(max(found)[2], arrival) if found else 0

    def add(self, arrival: Arrival) -> int:
        """A new sender, unless an earlier arrival has just brought the same one."""
        if number := self.claim(arrival, _same_id) or self.claim(arrival, _same_content):
            return number
        number = self._facts.put_sender(0, arrival.sender)
        self.by_id[id_key(arrival.sender.id)].append(number)
        self.receipts[number].append(Receipt(0, number, arrival.received))
        return self._take(number, arrival)

    def _take(self, number: int, arrival: Arrival) -> int:
        old, new = self._facts.senders[number], arrival.sender
        owner = new.owner or old.owner or ""
        self._facts.put_sender(number, replace(new, owner=owner, joined=old.joined))
        self._claimed[number, _folder(arrival.received)] = arrival.received.content
        return number


def _settle_namesakes(
    facts: Facts, known: _Known, present: set[int], earlier: set[int], same_name: SameName | None
) -> None:
    """A plain file with a known name, in a new place, may be a new attempt or someone else's."""
    doubts = []
    for numbers in known.by_id.values():
        live = [
            n for n in numbers if n in present or not all(r.forgotten for r in known.receipts[n])
        ]
        if len(live) < 2 or present.isdisjoint(live):
            continue
        senders = {number: facts.senders[number] for number in live}
        new = [number for number in live if number not in earlier]
        old = [number for number in live if number in earlier]
        if same_name == "one-student":
            if new and len({senders[number].joined or -number for number in old}) > 1:
                raise UserError(
                    f"{known.receipts[new[0]][-1].received.place} bears the name of several "
                    "students. Put it in the place of the file that it replaces."
                )
            for number in live:
                facts.put_sender(number, replace(senders[number], joined=max(live)))
        elif same_name == "two-students":
            for number in new or present.intersection(live):
                facts.put_sender(number, replace(senders[number], joined=0))
        elif new and not present.issuperset(old) and not all(s.source for s in senders.values()):
            absent = next(number for number in old if number not in present)
            doubts.append([known.receipts[n][-1].received.place for n in (new[0], absent)])
    if doubts:
        pairs = "".join(f"\n  {new} and {old}" for new, old in doubts[:_MOST_NAMED])
        more = f"\n  and {len(doubts) - _MOST_NAMED} more" if doubts[_MOST_NAMED:] else ""
        raise UserError(
            f"New work bears the name of other work that was graded before:{pairs}{more}\n"
            "Say whose it is: --same-name one-student for new attempts, or --same-name "
            "two-students for namesakes. Nothing was changed."
        )
