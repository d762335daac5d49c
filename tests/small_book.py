"""A small synthetic class for the tests of the gradebook and of review."""

from datetime import datetime, timedelta

from classmark.assignment.deadline import Deadline
from classmark.gradebook.facts import Received, Sender
from classmark.gradebook.intake import News
from classmark.gradebook.marking import Marking
from classmark.gradebook.people import Person, RosterEntry
from classmark.gradebook.revising import revise
from classmark.gradebook.scoring import Judgement
from classmark.gradebook.senders import Arrival
from classmark.gradebook.store import Gradebook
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
DUE = datetime(2027, 3, 14, 12)


def arrival(student, version=1, days_late=0, **fields):
    """A student's file. Higher versions are newer."""
    file, work = f"{student}.ipynb", f"{student} {version}"
    fields = {"name": f"Synthetic {student}", "submitted": DUE + timedelta(days_late)} | fields
    received = Received(file, f"/class/{file}", work, {file: work}, modified=version, **fields)
    return Arrival(Sender(student), received)


def tell(book, *arrivals, outline=None, absent=(), checks="first", late_penalty=10, **news):
    roster = {"roster": [RosterEntry(Person({"id": student})) for student in absent]}
    deadline = Deadline(DUE, late_penalty=late_penalty)
    news = News(arrivals, rosters=roster if absent else {}, deadline=deadline, **news)
    revise(book, outline or OUTLINE, checks, news)


def store(book, student, graded):
    book.store(book.row(student).submission.work, graded)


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
    book = Gradebook.create(folder)
    tell(book, *map(arrival, students), outline=outline)
    for student in students:
        store(book, student, result())
    return book


def mark(book, student="s001", question="why_scale", **fields):
    return Marking(book, question).save(student, Judgement(**fields), "marker")
