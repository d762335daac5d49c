"""The table of the systems whose downloads are known."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from classmark.gradebook.submission import Submission
from classmark.lms.blackboard import download as blackboard
from classmark.lms.brightspace import download as brightspace
from classmark.lms.canvas import download as canvas
from classmark.lms.canvas import reupload
from classmark.lms.gradescope import download as gradescope
from classmark.lms.listing import FileOrFolder
from classmark.lms.moodle import download as moodle
from classmark.lms.naming import Address, Recognised


class FeedbackUpload(NamedTuple):
    addresser: Callable[[Sequence[Submission]], Callable[[Submission], Address]]
    advice: str


class DownloadLayout(NamedTuple):
    read: Callable[[list[FileOrFolder], bool], Recognised]  # the flag: --from names this system
    unmistakable: bool = True  # nobody would give a file such a name by chance
    feedback: FeedbackUpload | None = None


# They are tried in this order, each on what the ones before it left.
LAYOUTS = {
    "gradescope": DownloadLayout(gradescope.read),
    "moodle": DownloadLayout(
        moodle.read,
        feedback=FeedbackUpload(
            moodle.addresser,
            'Give it to the assignment\'s "Upload multiple feedback files in a zip". If students '
            "hand in as teams, check that its preview lists the right people before you confirm.",
        ),
    ),
    "blackboard": DownloadLayout(blackboard.read),
    "brightspace": DownloadLayout(
        brightspace.read,
        feedback=FeedbackUpload(
            brightspace.addresser,
            'Give it to the assignment\'s "Add Feedback Files". In a group assignment, every '
            "member sees the group's page.",
        ),
    ),
    "canvas": DownloadLayout(
        canvas.read,
        unmistakable=False,
        feedback=FeedbackUpload(
            reupload.addresser,
            'Give it to the assignment\'s "Re-Upload Submissions". Students get their page under '
            "the name of their own file. In a group assignment, every member sees it.",
        ),
    ),
}


def read_download(folder: FileOrFolder, stated: str | None) -> Recognised:
    """The attempts in a folder that an LMS named. `stated` is the value of --from."""
    attempts, rest = [], folder.children
    for name, layout in LAYOUTS.items():
        if stated in (None, name):
            more, rest = layout.read(rest, stated == name)
            attempts += more
    return Recognised(attempts, rest)
