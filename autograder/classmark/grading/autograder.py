"""What a class is graded against. An autograder is quick to make, and can be sent to a worker."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from classmark.assignment.assignment import Assignment
from classmark.assignment.deadline import Deadline
from classmark.assignment.template import Template
from classmark.results import Outline, Result

if TYPE_CHECKING:
    from classmark.sandbox.client import Sandbox, Setup


class Grades(Protocol):
    def grade(self, files: dict[str, bytes], sandbox: "Sandbox") -> Result:
        """Raises Refused for work that cannot be graded."""

    def close(self) -> None: ...


class Autograder(Protocol):
    @property
    def outline(self) -> Outline: ...

    @property
    def deadline(self) -> Deadline: ...

    @property
    def folder(self) -> Path | None:
        """What the deadline's files are relative to."""

    def digest(self) -> str:
        """Changes when a result could."""

    def bundle(self) -> bytes:
        """An autograder.zip, for a worker that cannot see our files."""

    def setup(self, confined: bool, secrets: Sequence[str]) -> "Setup": ...

    def judge(self) -> Grades: ...


class NativeAutograder:
    def __init__(self, assignment: Assignment) -> None:
        self.assignment = assignment
        self.deadline = assignment.config.deadline
        self.folder = assignment.folder

    @cached_property
    def outline(self) -> Outline:
        return Template(self.assignment).outline

    def digest(self) -> str:
        return self.assignment.digest()

    def bundle(self) -> bytes:
        from classmark.release.bundle import course_files
        from classmark.release.zipping import make_zip

        return make_zip(course_files(self.assignment))

    def setup(self, confined: bool, secrets: Sequence[str]) -> "Setup":
        from classmark.sandbox.client import Setup, importable

        assignment = self.assignment
        own = (assignment.course.root / name for name in ("assignments", "solutions", "dist", ""))
        return Setup(
            "classmark.sandbox.runner.Runner",
            assignment.handouts,
            assignment.config.limits.memory_mb,
            confined,
            (*map(str, own), *secrets),
            packages=importable(assignment.config.packages),
        )

    def judge(self) -> Grades:
        from classmark.grading.judge import Judge

        return Judge(self.assignment)
