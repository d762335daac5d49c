"""The real commands on a folder, in this process, with a stand-in for running notebooks.

A "notebook" here is two lines: its automatic score, and its written answer.
"""

import io
import os
from contextlib import chdir, contextmanager, nullcontext, redirect_stderr, redirect_stdout
from dataclasses import dataclass, field
from pathlib import Path
from unittest import mock

from classmark.assignment.deadline import Deadline
from classmark.cli import main
from classmark.gradebook.marking import Marking
from classmark.gradebook.scoring import Judgement
from classmark.gradebook.store import Gradebook
from classmark.kit.outcome import Outcome
from classmark.reports.write import write_reports
from classmark.results import (
    GRADED,
    Outline,
    QuestionOutline,
    QuestionResult,
    Result,
    WrittenAnswer,
)
from lms_files import write

QUESTIONS = QuestionOutline("code", "function", 22), QuestionOutline("why", "written", 3)
OUTLINE = Outline("knn", "Nearest neighbours", QUESTIONS, 25)
POLICY = "--due", "2027-03-14 23:59", "--late-penalty", "10"


def work(score=22, answer=""):
    return f"{score}\n{answer}"


def blackboard(student, day, score=22, answer="", name="knn.ipynb"):
    """An attempt at noon on a day of March, with its receipt."""
    head = f"hw_{student}_attempt_2027-03-{day:02}-12-00-00"
    receipt = f"Name: Synthetic {student} ({student})\r\nAssignment: hw\r\n"
    return {f"{head}.txt": receipt, f"{head}_{name}": work(score, answer)}


@dataclass
class Checks:
    """The autograder. Its checks take `strictness` points off everyone."""

    deadline: Deadline = field(default_factory=Deadline)
    strictness: int = 0
    outline: Outline = OUTLINE
    folder: Path | None = None

    def digest(self):
        return str(self.strictness)

    def grade(self, files):
        texts = [text.decode() for name, text in files.items() if name.lower().endswith(".ipynb")]
        number, _, answer = texts[0].partition("\n") if texts else ("", "", "")
        if not number.isdecimal():
            return Result("not a notebook")
        score = float(max(0, int(number) - self.strictness))
        code = QuestionResult("code", score, 22, Outcome.PASSED, (), code=number)
        answers = (WrittenAnswer("why", answer),)
        return Result(GRADED, score, "knn.ipynb", (code,), answers, protections=("files",))


class Term:
    def __init__(self, folder):
        folder.mkdir(exist_ok=True)
        self.folder, self.out = folder, folder / "grades/knn"
        self.checks = Checks(folder=folder)

    def write(self, name, content, date=None):
        """A file, folder or zip; see lms_files.write. `date` is its files' age, in any unit."""
        path = write(self.folder / name, content)
        for file in [path, *path.rglob("*")] if date else ():
            os.utime(file, (1e9 + date, 1e9 + date))
        return name

    def run(self, *args, code=0):
        """What the command printed."""
        with self._standing_in(), chdir(self.folder), redirect_stdout(io.StringIO()) as said:
            with redirect_stderr(said):
                assert main(list(args)) == code, said.getvalue()
            return said.getvalue()

    def grade(self, *args, code=0):
        return self.run("grade", "knn", *args, "-j", "1", code=code)

    @contextmanager
    def _standing_in(self):
        def grade_locally(checks, todo, *_):
            return ((digest, checks.grade(files)) for digest, files in todo)

        with (
            mock.patch("classmark.cli.grade.open_autograder", lambda *_: nullcontext(self.checks)),
            mock.patch("classmark.jobs.local.grade_locally", grade_locally),
            mock.patch("classmark.jobs.classes._conditions", lambda checks, _: checks.digest()),
            mock.patch.dict(os.environ),
        ):
            yield

    def rows(self):
        with Gradebook.open(self.out) as book:
            return {row.submission.student: row for row in book.rows()}

    def totals(self):
        return {student: row.total for student, row in self.rows().items()}

    def warnings(self, student):
        return " ".join(self.rows()[student].submission.warnings)

    def comments(self):
        return {s: row.marks["why"].comment for s, row in self.rows().items() if "why" in row.marks}

    def mark(self, student, points, comment="", question="why"):
        with Gradebook.open(self.out) as book:
            judgement = Judgement(points=points, comment=comment, reason="seen")
            Marking(book, question).save(student, judgement, "marker")
            write_reports(book, self.out)  # as the review page does

    def history(self, student):
        with Gradebook.open(self.out) as book:
            return [(change.before, change.after, change.why) for change in book.history(student)]
