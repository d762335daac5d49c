"""Moodle's "Download all submissions", and the names under which it takes feedback back."""

import posixpath
import re
import unicodedata
from collections.abc import Callable, Sequence

from classmark.gradebook.submission import Submission
from classmark.lms.listing import FileOrFolder
from classmark.lms.naming import Address, Recognised, Unaddressable, gather, grouped, split_by_name

# The number is a participant's or a team's. The default group, of all who have no team, has none.
_NAME = re.compile(r"(?P<name>.*?)(?:_(?P<id>\d+))?_assignsubmission(?:_[a-z]+)?_?(?P<file>.*)")
_ANONYMOUS = "Participant"


def read(items: list[FileOrFolder], _stated: bool) -> Recognised:
    named, rest = split_by_name(_NAME, items)
    attempts = []
    for first, group in grouped(named, "id", "name"):
        name = first["name"].strip()
        files = [(found["file"], item) for found, item in group]
        attempt = gather("moodle", first["id"] or name or "Default group", files)
        attempt.name = "" if name == _ANONYMOUS else name
        # Teams and participants are numbered separately, and only the name tells which this is.
        attempt.owner = _in_any_spelling(attempt.name) if first["id"] else ""
        attempts.append(attempt)
    return Recognised(attempts, rest)


def _in_any_spelling(name: str) -> str:
    """The same however a system stores accents, and whichever of the names is shown first."""
    letters = unicodedata.normalize("NFKD", name.casefold())
    plain = "".join(letter for letter in letters if not unicodedata.combining(letter))
    return " ".join(sorted(re.findall(r"\w+", plain)))


def addresser(everyone: Sequence[Submission]) -> Callable[[Submission], Address]:
    has_teams = any(s.person.group or (s.team and s.source == "moodle") for s in everyone)
    participants = {s.person.lms_ids.get("moodle"): s.team for s in everyone if s.name}

    def address(submission: Submission) -> Address:
        found = _NAME.fullmatch(posixpath.basename(submission.file))
        if submission.source == "moodle" and found:
            name, number = found["name"], found["id"]
            if not number:
                raise Unaddressable("Moodle takes no feedback files for its default group")
            if participants.get(number, submission.team) != submission.team:
                raise Unaddressable("Moodle may take its team's number for another student's")
        else:
            name, number = submission.name, submission.person.lms_ids.get("moodle", "")
            # Where there are teams, Moodle would take a participant's number for a team's.
            if has_teams or not number.isdecimal():
                raise Unaddressable("the work did not come from Moodle")
        # Moodle takes whatever follows the first underscore for the number.
        name = " ".join(re.sub(r'[_\x00-\x1f/\\:*?"<>|.~]', " ", name).split())[:100] or _ANONYMOUS
        # Versions before 4.1 need the last underscore, and later ones accept it.
        return Address(number, f"{name}_{number}_assignsubmission_file_/feedback.html")

    return address
