"""Blackboard's "Assignment File Download": each attempt's files, and a receipt for it."""

import re
from datetime import datetime

from classmark.errors import UserError
from classmark.lms.attempt import peek
from classmark.lms.listing import FileOrFolder
from classmark.lms.naming import Named, Recognised, gather, grouped, some, split_by_name

# The head is the assignment's title and the username. Either may hold underscores.
_NAME = re.compile(r"(?P<head>.+?_.+?)_attempt_(?P<when>\d{4}(?:-\d\d){5})(?:\.txt|_(?P<file>.+))")


def read(items: list[FileOrFolder], _stated: bool) -> Recognised:
    named, rest = split_by_name(_NAME, items)
    people = _people(named)
    attempts = []
    for first, group in grouped(named, "head", "when"):
        name, username = people[first["head"]]
        files = [(found["file"], item) for found, item in group if found["file"]]
        attempt = gather("blackboard", username, files or [("receipt.txt", group[0][1])])
        attempt.name = name
        try:
            attempt.submitted = datetime.strptime(first["when"], "%Y-%m-%d-%H-%M-%S")
        except ValueError:
            attempt.warnings = (f"{first['when']} in the name {attempt.file} is not a time.",)
        attempts.append(attempt)
    return Recognised(attempts, rest)


def _people(named: Named) -> dict[str, tuple[str, str]]:
    """The name and the username behind each head. Receipts say where the title ends."""
    people: dict[str, tuple[str, str]] = {}
    titles: set[str] = set()
    for found, item in named:
        if found["file"] or not item.parts:
            continue
        head = found["head"]
        receipt = peek(item.parts[0])[:1000].decode(errors="replace")
        # The labels may be translated, but the student comes first and the title second.
        who, title, *_ = (line.partition(":")[2].strip() for line in f"{receipt}\n".split("\n"))
        person = re.fullmatch(r"(.*?) ?\(([^()]+)\)", who)
        if person and head.endswith(f"_{person[2]}"):
            people[head] = person[1], person[2]
            titles.add(head.removesuffix(person[2]))
        elif title and head.startswith(f"{title}_"):
            titles.add(f"{title}_")

    doubtful = {}
    for found, item in named:
        if (head := found["head"]) in people:
            continue
        starts = [place + 1 for place in range(1, len(head) - 1) if head[place] == "_"]
        starts = [start for start in starts if head[:start] in titles] or starts
        if len(starts) == 1:
            people[head] = "", head[starts[0] :]
        else:
            doubtful[head] = item.label
    if doubtful:
        raise UserError(
            "Without Blackboard's receipts there is no telling where the assignment's title ends "
            f"and the username begins in {some(doubtful.values())}. Give the download with its "
            ".txt files, or add --from files to take each file for one student."
        )
    return people
