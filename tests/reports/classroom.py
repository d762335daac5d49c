"""A small assignment and ready-made results for the tests of reports."""

import base64

from msgspec.structs import replace

from classmark.gradebook.marking import Marking
from classmark.gradebook.scoring import Judgement
from classmark.gradebook.store import Gradebook
from classmark.kit.outcome import Outcome
from classmark.results import (
    GRADED,
    CheckResult,
    CodeCell,
    Image,
    Note,
    Outline,
    QuestionOutline,
    QuestionResult,
    Result,
    RubricItem,
    WrittenAnswer,
)
from small_book import arrival, store, tell

PLOT = Image(
    "image/png",
    base64.b64decode(
        "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="
    ),
)
PROTECTIONS = ("files", "network", "signals", "limits")
OUTLINE = Outline(
    name="knn",
    title="Nearest neighbours (synthetic class)",
    questions=(
        QuestionOutline("distance", "function", 4),
        QuestionOutline("vote", "function", 2),
        QuestionOutline("bonus", "function", 1, extra_credit=True),
        QuestionOutline(
            "why",
            "written",
            3,
            prompt="Why scale `X` when **units** <differ>?",
            staff_rubric=(RubricItem("SECRET rubric", 3),),
            staff_answer="SECRET model answer",
        ),
    ),
    possible=9,
    template=("import numpy as np", "def distance(a, b):\n    raise NotImplementedError"),
)


def question(name, points, public=Outcome.PASSED, hidden=Outcome.PASSED, **more):
    """A question with one public and one hidden check, each worth half."""
    wrong = (public is not Outcome.PASSED, hidden is not Outcome.PASSED)
    checks = (
        CheckResult("The example", False, points / 2, public, "expected 5, got 25" * wrong[0]),
        CheckResult("Fresh inputs", True, points / 2, hidden, "", "SECRET input" * wrong[1]),
    )
    score = sum(check.points for check in checks if check.passed)
    code = f"def {name}(a, b):\n    return abs(a - b)"
    found = QuestionResult(name, score, points, public if wrong[0] else hidden, checks, code=code)
    return replace(found, **more)


def graded(*given, **more):
    """A result with full marks on every automatic question that is not given."""
    by_name = {q.name: question(q.name, q.points) for q in OUTLINE.questions[:3]}
    questions = tuple((by_name | {q.name: q for q in given}).values())
    result = Result(
        GRADED,
        auto=sum(q.score for q in questions),
        notebook="knn.ipynb",
        questions=questions,
        answers=(WrittenAnswer("why", "Large units dominate.", (PLOT,)),),
        code=tuple(CodeCell(number, q.code) for number, q in enumerate(questions, 2)),
        staff_output="SECRET output",
        protections=PROTECTIONS,
    )
    return replace(result, **more)


NO_ROOT = question(
    "distance",
    4,
    Outcome.WRONG,
    Outcome.WRONG,
    mistake="no_root",
    hint="One step is missing.",
    example="distance(0, 2) gave 4",
    behaviour="a",
    cell=2,
)
FAULT = Result(
    "grader fault",
    questions=(question("distance", 4), question("vote", 2, hidden=Outcome.FAULT, score=None)),
    staff_output="SECRET traceback",
    retry=True,
)
NOTE = Note("NameError: name 'x' is not defined", cell=7, line=3, attention=True)


def submission(student, name="", **more):
    return arrival(student, name=name, **more)


def fill(folder, entries, absent=()):
    """Make a gradebook from (submission, result) pairs, and a roster if anyone is absent."""
    book, present = Gradebook.create(folder), [who.sender.id for who, _ in entries]
    listed = [*present, *absent] if absent else ()
    tell(book, *(who for who, _ in entries), outline=OUTLINE, absent=listed, late_penalty=12.5)
    for student, (_, result) in zip(present, entries, strict=True):
        store(book, student, result)
    return book


def mark(book, student, name, points, **more):
    Marking(book, name).save(student, Judgement(points=points, **more), "SECRET marker")
