"""The zip in which an LMS takes back a feedback page for each student."""

import io
from collections import defaultdict
from collections.abc import Callable, Iterable
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from msgspec.structs import replace

from classmark.errors import UserError
from classmark.files import replacing
from classmark.gradebook.people import Person
from classmark.gradebook.rows import Row
from classmark.gradebook.scoring import NOT_GRADED_YET
from classmark.gradebook.submission import Submission
from classmark.lms.downloads import LAYOUTS
from classmark.lms.naming import Address, Unaddressable
from classmark.notebooks.libraries import notebook_library
from classmark.terminal import printable_line


def write_feedback(
    everyone: list[Submission],
    row_of: Callable[[str], Row],
    render: Callable[[Row], bytes],
    lms: str,
    target: Path,
) -> list[str]:
    """Write the zip, with one page in memory at a time, and say who was left out."""
    upload = LAYOUTS[lms].feedback
    if upload is None:
        raise UserError(
            f"{lms.title()} has no upload for a zip of feedback files. The pages are in the "
            "feedback folder beside the gradebook, to attach or send one by one."
        )
    address_of = upload.addresser(everyone)
    recipients: dict[str, list[tuple[Address, Submission]]] = defaultdict(list)
    left_out: dict[str, list[Submission]] = defaultdict(list)
    for submission in everyone:
        try:
            if not submission.files:
                raise Unaddressable("nothing was handed in")
            address = address_of(submission)
            recipients[address.recipient].append((address, submission))
        except Unaddressable as reason:
            left_out[str(reason)].append(submission)

    pages = students = 0
    with replacing(target) as stream, ZipFile(stream, "w", ZIP_DEFLATED) as archive:
        for sharing in recipients.values():
            members = [submission for _, submission in sharing]
            try:
                page = _page_for([row_of(member.student) for member in members], render)
            except Unaddressable as reason:
                left_out[str(reason)] += members
                continue
            name = sharing[0][0].member
            archive.writestr(name, _as_its_ending_says(name, page))
            pages, students = pages + 1, students + len(members)
        lines = [_left_out(reason, left) for reason, left in left_out.items()]
        if not pages:
            raise UserError("\n".join([f"There is no page to send to {lms.title()}.", *lines]))
    summary = f"Wrote {target}: {_count(pages, 'page')} for {_count(students, 'student')}."
    return [summary, *lines, upload.advice]


def _page_for(rows: list[Row], render: Callable[[Row], bytes]) -> bytes:
    """The one page that all of these will see."""
    if any(row.result.status == NOT_GRADED_YET or row.result.retry for row in rows):
        raise Unaddressable("the work is not graded yet")
    if any(row.unmarked for row in rows):
        raise Unaddressable("the work waits for a mark")
    if len(rows) == 1:
        return render(rows[0])
    if len({row.submission.work for row in rows}) > 1:
        raise Unaddressable("different work would reach the same people")
    names = ", ".join(row.submission.name or row.submission.student for row in rows)
    together = (replace(row.submission, student=names, person=Person()) for row in rows)
    pages = (render(replace(row, submission=s)) for row, s in zip(rows, together, strict=True))
    page = next(pages)
    if any(other != page for other in pages):
        raise Unaddressable(
            "the whole group would see one page, but theirs differ, as with an extension"
        )
    return page


def _as_its_ending_says(name: str, page: bytes) -> bytes:
    """The page itself, a zip that holds it, or a notebook that shows it."""
    if name.endswith(".zip"):
        with ZipFile(content := io.BytesIO(), "w", ZIP_DEFLATED) as archive:
            archive.writestr("feedback.html", page)
        return content.getvalue()
    if name.endswith(".ipynb"):
        v4 = notebook_library("nbformat").v4
        shown = v4.new_output("display_data", {"text/html": page.decode()})
        cell = v4.new_code_cell("# Your feedback", outputs=[shown], id="feedback")
        return str(v4.writes(v4.new_notebook(cells=[cell]))).encode()
    return page


def _left_out(reason: str, submissions: Iterable[Submission]) -> str:
    who = (f"{s.name} ({s.student})" if s.name else s.student for s in submissions)
    return printable_line(f"Left out, since {reason}: {', '.join(who)}.")


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"
