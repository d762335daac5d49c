"""Facts by where they came from: taking them back, and following a course that has moved."""

import os
from pathlib import PurePosixPath

from msgspec.structs import replace

from classmark.errors import UserError
from classmark.gradebook.facts import Facts, Listing, Receipt


def is_within(place: str, folder: str) -> bool:
    return place == folder or place.startswith(folder.rstrip("/") + "/")


def forget(facts: Facts, place: str) -> None:
    """Set aside what last came from there. Its marks return with it, if it is given again."""
    receipts = [r for r in facts.receipts.values() if is_within(r.received.place, place)]
    lines = [line for line in facts.roster.values() if is_within(line.sheet, place)]
    sheets = {n: rows for n, rows in facts.rules.extensions.items() if not is_within(n, place)}
    if not receipts and not lines and sheets == facts.rules.extensions:
        raise UserError(
            f"Nothing in the gradebook came from {place}. Name a download or a sheet as it was "
            "given; `classmark attempts` shows where each student's work came from."
        )
    _take_back_last_run(facts, [receipt for receipt in receipts if not receipt.forgotten])
    for line in lines:
        facts.put_line(line._replace(listing=Listing.FORGOTTEN))
    facts.set_rules(replace(facts.rules, extensions=sheets))


def _take_back_last_run(facts: Facts, receipts: list[Receipt]) -> None:
    """A browser may have saved a wrong download over the right one, or an outdated one."""
    newest = max((r.received.run for r in receipts), default=0)
    last = max((newest, *(r.received.given for r in receipts)))
    had_newest = any(last == r.received.given for r in receipts if r.received.run == newest)
    for receipt in receipts:
        if receipt.received.given == last:
            receipt = receipt._replace(received=replace(receipt.received, given=0))
        goes = receipt.received.run == newest and (had_newest or last == newest)
        facts.put_receipt(receipt._replace(forgotten=goes))


def follow_move(facts: Facts, home: str) -> None:
    """If the output folder has moved, so has whatever lay in the course beside grades/NAME."""
    old, new = PurePosixPath(facts.rules.home), PurePosixPath(home)
    has_moved = facts.rules.home and home and old != new
    facts.set_rules(replace(facts.rules, home=home or facts.rules.home))
    if not has_moved:
        return
    for _ in range(2):
        if old.name == new.name:
            old, new = old.parent, new.parent

    def moved(place: str) -> str:
        if not is_within(place, str(old)) or place == str(old):
            return place
        inside = PurePosixPath(place).relative_to(old)
        top = inside.parts[0]
        stayed = os.path.exists(old / top) and not os.path.exists(new / top)
        return place if stayed else str(new / inside)

    for receipt in list(facts.receipts.values()):
        received = replace(receipt.received, place=moved(receipt.received.place))
        facts.put_receipt(receipt._replace(received=received))
    for line in list(facts.roster.values()):
        facts.put_line(line._replace(sheet=moved(line.sheet)))
    sheets = {moved(sheet): rows for sheet, rows in facts.rules.extensions.items()}
    facts.set_rules(replace(facts.rules, extensions=sheets))
