"""One of classmark's own assignments, as something that a class can be graded against."""

from collections.abc import Sequence
from functools import cached_property

from classmark.assignment.assignment import Assignment
from classmark.assignment.template import Template
from classmark.grading.autograder import Scorer
from classmark.release.zipping import make_zip
from classmark.results import Outline
from classmark.sandbox.client import Setup


class NativeAutograder:
    def __init__(self, assignment: Assignment) -> None:
        self.assignment = assignment
        self.deadline = assignment.config.deadline
        self.folder = assignment.folder

    @cached_property
    def template(self) -> Template:
        return Template(self.assignment)

    @property
    def outline(self) -> Outline:
        return self.template.outline

    def digest(self) -> str:
        return self.assignment.digest()

    def bundle(self) -> bytes:
        from classmark.release.bundle import course_files

        return make_zip(course_files(self.assignment))

    def setup(self, confined: bool, secrets: Sequence[str]) -> Setup:
        from classmark.execution.lesson_code import LessonCode

        assignment, lesson = self.assignment, LessonCode(self.template)
        own = (assignment.course.root / name for name in ("assignments", "solutions", "dist", ""))
        return Setup(
            "classmark.execution.native_kernel.NativeKernel",
            assignment.handouts,
            assignment.config.limits.memory_mb,
            confined,
            (*map(str, own), str(assignment.solutions), *secrets),
            packages=lesson.preloads.packages,
            usual_modules=lesson.reference_modules,
        )

    def scorer(self) -> Scorer:
        from classmark.grading.native.scorer import NativeScorer

        return NativeScorer(self.template)
