"""Takes submissions to one assignment from their files to their results, one after another."""

from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from math import inf

from classmark.assignment.checks import Checks
from classmark.assignment.template import Template
from classmark.execution.lesson_code import LessonCode
from classmark.execution.plan import Plan
from classmark.grading.native.checking import Checker
from classmark.grading.native.feedback import Feedback
from classmark.grading.native.finding import Recogniser, notes_on_leftover_stubs
from classmark.grading.native.notes import notes_on_doubts, notes_on_readings, notes_on_steps
from classmark.grading.native.questions import BestReadings
from classmark.grading.native.stand_in_rule import StandInRule
from classmark.grading.native.student import StudentCode
from classmark.grading.native.verdict_cache import VerdictCache
from classmark.kit.outcome import Outcome
from classmark.kit.show import clip
from classmark.notebooks.opening import Opened, open_submission
from classmark.results import GRADED, CodeCell, Note, QuestionResult, Result
from classmark.sandbox.client import Sandbox


class SubmissionOpener:
    """Takes a submission as far as a running notebook. It knows nothing of the checks."""

    def __init__(self, template: Template) -> None:
        self.template, self.lesson = template, LessonCode(template)
        self.recogniser = Recogniser(template, self.lesson)

    @contextmanager
    def running(
        self, files: dict[str, bytes], sandbox: Sandbox, checked_with: Mapping[str, set[str]]
    ) -> Iterator[tuple[Opened, StudentCode]]:
        assignment = self.template.assignment
        opened = open_submission(files, f"{assignment.name}.ipynb", self.recogniser.rate)
        own_files = {n: data for n, data in opened.files.items() if n not in assignment.handouts}
        for name in sorted(opened.files.keys() - own_files.keys()):
            if opened.files[name].split() != assignment.handouts[name].split():
                text = f"The course's own {name} was used, not the one handed in."
                opened.notes.append(Note(text))
        opened.notes.extend(self.recogniser.admit(opened.notebook))
        plan = Plan(self.lesson, opened.notebook, own_files, checked_with)
        with closing(StudentCode(self.template, plan, own_files, sandbox)) as student:
            yield opened, student


class NativeScorer:
    def __init__(self, template: Template) -> None:
        self.template, self.opener = template, SubmissionOpener(template)
        self.checks = Checks(template.assignment)
        verdicts = VerdictCache(self.checks)
        self.checker = Checker(verdicts)
        order = list(self.opener.lesson.stubs)
        self.rule = StandInRule(self.checks, order, self.checker.checked_with)
        self.feedback = Feedback(verdicts, self.rule.revealing)
        self.faults = self.checker.faults

    def close(self) -> None:
        self.checks.close()

    def grade(self, files: dict[str, bytes], sandbox: Sandbox) -> Result:
        """Raises Refused for work that cannot be graded."""
        with self.opener.running(files, sandbox, self.checker.checked_with) as (opened, student):
            found = BestReadings(self.checker, self.rule, student)
            found.find()
            student.close()
            questions = tuple(
                self.feedback.explain(student, found.best[name], found.stand_ins_used(name))
                for name in found.questions
            )
        answers, notes_on_written = self.template.written_answers(opened.notebook)
        notes = [*self._notes(opened, found, questions), *notes_on_written]
        faulty = [question.name for question in questions if question.score is None]
        cells = enumerate(opened.notebook.cells, 1)
        return Result(
            f"{Outcome.FAULT}: the checks of {', '.join(faulty)} do not work" if faulty else GRADED,
            None if faulty else round(sum(question.score or 0 for question in questions), 6),
            opened.name,
            questions,
            answers,
            (*opened.notes, *sorted(notes, key=lambda note: (note.cell or inf, note.line or 0))),
            tuple(
                CodeCell(number, clip(cell.source, 100_000))
                for number, cell in cells
                if cell.kind == "code" and cell.source not in self.opener.lesson.sources
            ),
            found.printed[0],
            sandbox.protections,
            retry=bool(faulty),
        )

    def _notes(
        self, opened: Opened, found: BestReadings, questions: tuple[QuestionResult, ...]
    ) -> Iterator[Note]:
        notebook, recogniser = opened.notebook, self.opener.recogniser
        blank = [q.name for q in questions if q.outcome is Outcome.NOT_STARTED]
        for name in blank:
            yield from recogniser.notes_on_unanswered(notebook, found.plan, name)
        yield from notes_on_leftover_stubs(found.plan)
        yield from notes_on_steps(found, notebook.setting("language_info", "version"))
        yield from notes_on_readings(found)
        yield from notes_on_doubts(found)
        if found.printed[1]:
            yield Note("The notebook printed a great deal, which costs nothing. It was cut short.")
        if questions and len(blank) == len(questions):
            text = "No question is answered. Was the notebook saved before it was handed in?"
            yield Note(text, attention=True)
