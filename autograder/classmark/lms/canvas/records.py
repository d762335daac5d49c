"""The parts of Canvas's replies that we use, under Canvas's own names."""

from datetime import datetime
from typing import Annotated

from msgspec import Meta, Struct

from classmark.gradebook.people import Person

AwareTime = Annotated[datetime, Meta(tz=True)]


class CanvasAssignment(Struct, frozen=True):
    name: str
    points_possible: float | None
    grading_type: str
    published: bool = True
    post_manually: bool = False
    anonymize_students: bool = False
    moderated_grading: bool = False
    grades_published: bool = True
    group_category_id: int | None = None
    grade_group_students_individually: bool | None = None

    @property
    def graded_by_group(self) -> bool:
        """Whether Canvas copies a grade to every member of the student's group."""
        return bool(self.group_category_id) and not self.grade_group_students_individually


class CanvasEnrollment(Struct, frozen=True):
    enrollment_state: str


class CanvasUser(Struct, frozen=True):
    """Which ids Canvas gives depends on the rights of the one who asks."""

    id: int
    name: str = ""
    sortable_name: str = ""
    login_id: str | None = None
    sis_user_id: str | None = None
    email: str | None = None
    enrollments: tuple[CanvasEnrollment, ...] = ()

    @property
    def has_left(self) -> bool:
        states = {enrollment.enrollment_state for enrollment in self.enrollments}
        return bool(states) and not states & {"active", "invited"}

    def person(self, group: str = "") -> Person:
        ids = {
            "ID": str(self.id),
            "SIS User ID": self.sis_user_id,
            "SIS Login ID": self.login_id,
            "Email": self.email,
        }
        given = {kind: text for kind, text in ids.items() if text}
        return Person(given, self.name, {"canvas": str(self.id)}, group)


class CanvasGroup(Struct, frozen=True):
    id: int | None = None
    name: str | None = None


class CanvasFile(Struct, frozen=True):
    id: int
    display_name: str = ""
    size: int | None = None
    url: str | None = None


class CanvasComment(Struct, frozen=True):
    id: int
    author_id: int | None = None
    comment: str | None = None


class CanvasSubmission(Struct, frozen=True):
    """A student's place in the assignment, or one attempt in its history."""

    user_id: int
    attempt: int | None = None
    submitted_at: AwareTime | None = None
    submission_type: str | None = None
    attachments: tuple[CanvasFile, ...] = ()
    body: str | None = None
    url: str | None = None
    group: CanvasGroup = CanvasGroup()
    cached_due_date: AwareTime | None = None
    late: bool = False
    late_policy_status: str | None = None
    excused: bool | None = None
    entered_score: float | None = None  # `score` is what Canvas's late policy leaves of it
    grader_id: int | None = None
    submission_comments: tuple[CanvasComment, ...] = ()
    submission_history: tuple["CanvasSubmission", ...] = ()

    @property
    def score(self) -> float | None:
        """What was entered. Canvas works it out by adding its deduction back, inexactly."""
        return None if self.entered_score is None else round(self.entered_score, 2)


class CanvasLatePolicy(Struct, frozen=True):
    late_submission_deduction_enabled: bool = False


class CanvasUploadTicket(Struct, frozen=True):
    upload_url: str
    upload_params: dict[str, object] = {}  # opaque, and signed
