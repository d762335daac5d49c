"""A small synthetic class for the tests of the gradebook and of review."""

from classmark.gradebook.marking import Marking
from classmark.gradebook.scoring import Judgement
from classmark.gradebook.store import Gradebook
from classmark.gradebook.submission import Part, Submission
from classmark.kit.outcome import Outcome
from classmark.results import (
    GRADED,
    CheckResult,
    Outline,
    QuestionOutline,
    QuestionResult,
    Result,
    RubricItem,
    WrittenAnswer,
)

WHY = QuestionOutline(
    "why_scale",
    "written",
    3,
    prompt=r"Why does $d(a, b) = \sqrt{\sum_j (a_j - b_j)^2}$ call for **scaled** features?",
    staff_rubric=(
        RubricItem("Wide features dominate the distance", 2),
        RubricItem("Scaling is fitted on the training set", 1),
    ),
    staff_answer="The feature with the widest range decides who the neighbours are.",
)
OUTLINE = Outline(
    "knn",
    "Nearest neighbours",
    (QuestionOutline("distance", "function", 4), QuestionOutline("vote", "function", 3), WHY),
    possible=10,
)


def submission(student, **fields):
    parts = (Part("knn.ipynb", f"{student}.ipynb"),)
    return Submission(student, f"{student}.ipynb", parts, name=f"Synthetic {student}", **fields)


def result(
    distance=1.0, text="Units differ.", images=(), code="def distance(a, b): ...", auto=None
):
    check = CheckResult(
        "Distances match the definition",
        hidden=True,
        points=3,
        outcome=Outcome.WRONG,
        staff_message="distance([0, 0], [3, 4])\nexpected 5.0, got 25.0",
    )
    questions = (
        QuestionResult("distance", distance, 4, Outcome.WRONG, (check,), code=code),
        QuestionResult("vote", 3.0, 3, Outcome.PASSED, ()),
    )
    answers = (WrittenAnswer("why_scale", text, images),)
    return Result(GRADED, distance + 3 if auto is None else auto, "knn.ipynb", questions, answers)


def graded_book(folder, students=("s001", "s002", "s003"), outline=OUTLINE):
    book = Gradebook.create(folder, outline)
    book.enrol(map(submission, students))
    for student in students:
        book.store(student, "first", result())
    return book


def mark(book, student="s001", question="why_scale", **fields):
    return Marking(book, question).save(student, Judgement(**fields), "marker")
