"""One student's place in the class, as it follows from the gradebook's facts."""

from datetime import datetime

from msgspec import Struct

from classmark.gradebook.people import Person


class Submission(Struct, frozen=True, omit_defaults=True):
    """The student, with the attempt that counts."""

    student: str  # unique in the class: the LMS's id, or else the file's stem
    person: Person = Person()  # every id that a download or a roster gave
    file: str = ""  # the way to it within its download; empty for a student with no attempt
    files: tuple[str, ...] = ()  # the names of what was handed in; none for a missing student
    work: str = ""  # a digest of those files, under which their result is kept
    source: str = ""  # the LMS whose download it came in
    sender: str = ""  # the id that it bore there, which for a group's work is not the student's
    team: str = ""  # equal for those who handed this work in together
    attempt: int = 1
    attempts: int = 1
    submitted: datetime | None = None
    latest: datetime | None = None  # of the last attempt, whether or not that counts
    due: datetime | None = None  # with any extension
    late: str = ""  # in words, such as "2 days late"
    penalty: float = 0.0  # the share of the earned points that lateness costs, 0 to 1
    warnings: tuple[str, ...] = ()  # for staff: anything about identity or time that needs a look

    @property
    def name(self) -> str:
        return self.person.name
