"""`classmark export --feedback`: the students' pages, as their LMS takes them back."""

from pathlib import Path

from classmark.gradebook.store import Gradebook
from classmark.lms.feedback import write_feedback
from classmark.reports.pages import Pages


def write_feedback_zip(book: Gradebook, lms: str, target: Path) -> list[str]:
    """Returns the lines to print."""
    pages = Pages(book.outline)
    return write_feedback(
        book.submissions(), book.row, lambda row: pages.student(row, "", staff=False), lms, target
    )
