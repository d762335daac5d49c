"""The files that Canvas's "Re-Upload Submissions" takes back."""

import posixpath
from collections.abc import Callable, Sequence

from classmark.gradebook.submission import Submission
from classmark.lms.canvas.names import readings
from classmark.lms.naming import Address, Unaddressable


def addresser(_everyone: Sequence[Submission]) -> Callable[[Submission], Address]:
    return _address


def _address(submission: Submission) -> Address:
    if submission.source != "canvas":
        raise Unaddressable("the work did not come from Canvas")
    sender = submission.sender or submission.student
    names = readings(posixpath.basename(submission.file))
    name = next((name for name in names if name.user == sender and name.upload), None)
    if name is None:
        raise Unaddressable("Canvas needs the id of a downloaded file; use `classmark push`")
    # Canvas takes the first two words that are numbers for the user and the upload.
    person = name.person.replace("_", "")
    if person.isdecimal() or person in ("", "anon"):
        person = f"student{person}"
    start = name.user if name.user.startswith("anon_") else f"{person}_{name.user}"
    # The student gets the file under the name of their own upload, so it has to be of that kind.
    ending = posixpath.splitext(name.file)[1].lower()
    ending = ending if ending in (".ipynb", ".zip") else ".html"
    # Each member of a group gets what is sent to any. A download shows only their shared upload.
    group = submission.team and submission.person.group
    return Address(
        f"group {group}" if group else name.upload, f"{start}_{name.upload}_feedback{ending}"
    )
