"""The one record of a graded submission, from which every sheet and page is rendered.

Fields whose names start with `staff_` may hold hidden inputs or solutions. Everything else in a
`Result` is safe to show to the student who handed the work in. All text is plain, never markup.
"""

from typing import Literal

from msgspec import Struct

from classmark.kit.outcome import Outcome

Kind = Literal["function", "class", "variable", "choice", "written"]
GRADED = "graded"


class RubricItem(Struct, frozen=True, forbid_unknown_fields=True):
    text: str
    points: float


class QuestionOutline(Struct, frozen=True, omit_defaults=True):
    name: str
    kind: Kind
    points: float
    extra_credit: bool = False
    prompt: str = ""  # Markdown; written questions only
    staff_rubric: tuple[RubricItem, ...] = ()
    staff_answer: str = ""


class Outline(Struct, frozen=True, omit_defaults=True):
    """An assignment as the gradebook and the reports know it, with no course folder at hand."""

    name: str
    title: str
    questions: tuple[QuestionOutline, ...]
    possible: float  # without extra credit
    template: tuple[str, ...] = ()  # the code cells that every student was given


class CheckResult(Struct, frozen=True, omit_defaults=True):
    title: str
    hidden: bool
    points: float
    outcome: Outcome
    message: str = ""  # several lines; for a hidden check, no more than an error's type and line
    staff_message: str = ""  # the whole story, where `message` holds some of it back

    @property
    def passed(self) -> bool:
        return self.outcome is Outcome.PASSED


class QuestionResult(Struct, frozen=True, omit_defaults=True):
    name: str
    score: float | None  # None when a grader fault leaves it unknown
    possible: float
    outcome: Outcome  # of the first check that did not pass
    checks: tuple[CheckResult, ...]
    mistake: str = ""  # the known mistake that behaves the same way
    hint: str = ""
    example: str = ""  # a small, fresh counterexample for a failed hidden check
    stand_ins: tuple[str, ...] = ()  # answers that the reference stood in for
    behaviour: str = ""  # equal for answers that fail in exactly the same way
    code: str = ""  # the definition that was graded
    cell: int | None = None


class Image(Struct, frozen=True):
    media_type: Literal["image/png", "image/jpeg"]
    data: bytes


class WrittenAnswer(Struct, frozen=True, omit_defaults=True):
    name: str
    text: str  # the student's Markdown; empty when there is no answer
    images: tuple[Image, ...] = ()


class Note(Struct, frozen=True, omit_defaults=True):
    """Something the grader recovered from or noticed. Cells and lines count from 1."""

    text: str
    cell: int | None = None
    line: int | None = None
    attention: bool = False  # a person should look

    def __str__(self) -> str:
        if self.cell is None:
            return self.text
        line = "" if self.line is None else f", line {self.line}"
        return f"Cell {self.cell}{line}: {self.text}"


class CodeCell(Struct, frozen=True):
    number: int
    source: str


class Result(Struct, frozen=True, omit_defaults=True):
    status: str  # GRADED, or the reason why there is no score
    auto: float | None = None  # None unless the status is GRADED
    notebook: str = ""  # the file that was graded, within the submission
    questions: tuple[QuestionResult, ...] = ()  # all but the written ones
    answers: tuple[WrittenAnswer, ...] = ()
    notes: tuple[Note, ...] = ()
    code: tuple[CodeCell, ...] = ()  # the code cells that differ from the template
    staff_output: str = ""  # what the code printed, cut short; or a grader fault's traceback
    protections: tuple[str, ...] = ()
    retry: bool = False  # a grader fault: grade it again next time, even if nothing changed
