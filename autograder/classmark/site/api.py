"""What the page may ask for and change. Students go by a handle unless names are asked for."""

from collections import Counter
from hashlib import sha256
from typing import Any, Literal

from msgspec import Struct

from classmark.errors import UserError
from classmark.gradebook.marking import Marking, MarkStatus
from classmark.gradebook.scoring import Judgement, RubricEntry
from classmark.gradebook.store import Gradebook
from classmark.reports.syntax import highlight
from classmark.reports.wording import data_url
from classmark.results import GRADED, QuestionOutline, Result
from classmark.site import prose
from classmark.terminal import printable

Reply = dict[str, Any]


class Request(Struct, tag_field="action", forbid_unknown_fields=True):
    def answer(self, book: Gradebook, who: str) -> Reply:
        raise NotImplementedError


class GetRevision(Request, tag="pulse"):
    """Has anything changed?"""

    def answer(self, book: Gradebook, who: str) -> Reply:
        return {"revision": book.revision}


class GetOverview(Request, tag="overview"):
    """The questions, and how far each has come."""

    def answer(self, book: Gradebook, who: str) -> Reply:
        questions = [
            {
                "name": question.name,
                "written": question.kind == "written",
                "states": Counter(it.state for it in Marking(book, question.name).statuses()),
            }
            for question in book.outline.questions
        ]
        return {"title": book.outline.title, "who": who, "questions": questions}


class GetQueue(Request, tag="queue"):
    """A question and everyone's status on it."""

    question: str
    names: bool = False

    def answer(self, book: Gradebook, who: str) -> Reply:
        marking = Marking(book, self.question)
        question = marking.question
        statuses = marking.statuses()
        # Another order for each question, so that nobody is always marked first or last.
        statuses.sort(key=lambda it: (not it.answered, _digest(question.name, it)))
        return {
            "name": question.name,
            "written": question.kind == "written",
            "points": question.points,
            "extra_credit": question.extra_credit,
            "prompt": prose.render(question.prompt),
            "model": prose.render(question.staff_answer),
            "items": marking.items(),
            "queue": [_entry(status, self.names) for status in statuses],
        }


class GetAnswer(Request, tag="sheet"):
    """One student's answer to a question, with its mark."""

    question: str
    handle: str

    def answer(self, book: Gradebook, who: str) -> Reply:
        marking, student = Marking(book, self.question), _student(book, self.handle)
        with book.database.reading():  # the basis must be that of the answer which is shown
            reply = _mark(book, marking, marking.status(student))
            result = book.row(student).result
        return reply | {"work": _work(marking.question, result)}


class SaveMark(Request, tag="save"):
    question: str
    handle: str
    judgement: Judgement
    version: int
    basis: str

    def answer(self, book: Gradebook, who: str) -> Reply:
        marking, student = Marking(book, self.question), _student(book, self.handle)
        status = marking.save(student, self.judgement, who, (self.version, self.basis))
        return _mark(book, marking, status)


class ChangeRubric(Request, tag="rubric"):
    question: str
    change: Literal["add", "edit", "remove"]
    seen: RubricEntry = RubricEntry(0, "", 0)
    text: str = ""
    points: float = 0

    def answer(self, book: Gradebook, who: str) -> Reply:
        marking = Marking(book, self.question)
        with marking.rubric() as rubric:
            if self.change == "add":
                rubric.add(self.text, self.points, who)
            elif self.change == "edit":
                rubric.edit(self.seen, self.text, self.points, who)
            else:
                rubric.remove(self.seen, who)
        return {"items": marking.items()}


AnyRequest = GetRevision | GetOverview | GetQueue | GetAnswer | SaveMark | ChangeRubric


def _handle(student: str) -> str:
    return sha256(student.encode()).hexdigest()[:16]


def _digest(question: str, status: MarkStatus) -> str:
    return _handle(f"{question}\n{status.submission.student}")


def _student(book: Gradebook, handle: str) -> str:
    for student in book.revisions():
        if _handle(student) == handle:
            return student
    raise UserError("That student is not in this gradebook.")


def _entry(status: MarkStatus, names: bool) -> Reply:
    student, name = status.submission.student, status.submission.name
    entry = {"handle": _handle(student), "state": status.state, "points": status.points}
    if names:
        entry["name"] = printable(f"{name} ({student})" if name else student)
    return entry


def _mark(book: Gradebook, marking: Marking, status: MarkStatus) -> Reply:
    history = book.history(status.submission.student)
    return _entry(status, names=False) | {
        "mark": status.mark,
        "basis": status.basis,
        "items": marking.items(),
        "history": [change for change in history if change.question == marking.question.name],
    }


def _listing(source: str) -> str:
    return str(highlight(printable(source))) if source else ""


def _work(question: QuestionOutline, result: Result) -> Reply:
    """The page takes `html`, `code` and the cells' sources as markup, and all else as text."""
    work: Reply = {"status": "" if result.status == GRADED else printable(result.status)}
    if question.kind == "written":
        for answer in result.answers:
            if answer.name == question.name:
                work["html"] = prose.render(answer.text)
                work["source"] = answer.text
                work["images"] = [data_url(image) for image in answer.images]
        return work
    work["notes"] = [printable(str(note)) for note in result.notes]
    work["cells"] = [{"number": it.number, "source": _listing(it.source)} for it in result.code]
    for graded in result.questions:
        if graded.name == question.name:
            work["score"] = graded.score
            work["code"] = _listing(graded.code)
            work["hint"] = graded.hint
            work["stand_ins"] = graded.stand_ins
            work["checks"] = [
                {
                    "title": check.title,
                    "hidden": check.hidden,
                    "points": check.points,
                    "outcome": check.outcome,
                    "message": printable(check.staff_message or check.message),
                }
                for check in graded.checks
            ]
    return work
