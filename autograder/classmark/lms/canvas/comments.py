"""Our comment on a submission. It ends with a label by which a later push knows it again."""

import hashlib
import re

from classmark.lms.canvas.records import CanvasSubmission

_LABEL = re.compile(r"\(classmark ([0-9a-f]{10})\)\s*\Z")


def page_digest(page: bytes) -> str:
    return hashlib.sha256(page).hexdigest()[:10]


def comment_text(digest: str) -> str:
    return f"Your feedback is attached. Download it and open it in a browser. (classmark {digest})"


def latest_page(submission: CanvasSubmission) -> str:
    """The digest of the last page that the student was sent, or nothing."""
    for comment in sorted(submission.submission_comments, key=lambda c: c.id, reverse=True):
        # A student who replies may well quote an older comment.
        if comment.author_id != submission.user_id and (
            label := _LABEL.search(comment.comment or "")
        ):
            return label[1]
    return ""
