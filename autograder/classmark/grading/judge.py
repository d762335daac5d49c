"""Grades submissions to one assignment, one after another."""

from collections.abc import Iterator
from contextlib import closing, contextmanager

from classmark.assignment.assignment import Assignment
from classmark.assignment.checks import Checks
from classmark.assignment.template import Template
from classmark.errors import Refused
from classmark.grading.plan import Planner
from classmark.grading.questions import Scorer
from classmark.grading.recoveries import recovery_notes
from classmark.grading.session import Session
from classmark.grading.standins import StandIns
from classmark.kit.outcome import Outcome
from classmark.notebooks.cells import Notebook
from classmark.notebooks.opening import Opened, open_submission
from classmark.results import GRADED, Note, Result
from classmark.sandbox.client import Sandbox


class Loader:
    """Takes a submission as far as a running notebook."""

    def __init__(self, template: Template) -> None:
        self.template, self.assignment = template, template.assignment
        self.planner = Planner(template)
        self._stand_ins: StandIns | None = None

    @contextmanager
    def load(self, files: dict[str, bytes], sandbox: Sandbox) -> Iterator[tuple[Opened, Session]]:
        assignment = self.assignment
        opened = open_submission(files, f"{assignment.name}.ipynb", self.planner.rate)
        own_files = {n: data for n, data in opened.files.items() if n not in assignment.handouts}
        for name in sorted(opened.files.keys() - own_files.keys()):
            if opened.files[name].split() != assignment.handouts[name].split():
                opened.notes.append(
                    Note(f"The course's own {name} was used, not the one handed in.")
                )
        self._refuse_stranger(opened.notebook, opened.notes)
        plan = self.planner.plan(opened.notebook, own_files)
        if not (self._stand_ins and self._stand_ins.sandbox is sandbox):
            seconds = assignment.config.limits.call_seconds
            self._stand_ins = StandIns(sandbox, self.template.reference, seconds)
        with closing(Session(assignment, sandbox, self._stand_ins, plan, own_files)) as session:
            session.load()
            yield opened, session

    def _refuse_stranger(self, notebook: Notebook, notes: list[Note]) -> None:
        if self.planner.recognises(notebook):
            return
        name, other = self.assignment.name, notebook.setting("classmark", "assignment")
        other = other[:40] if isinstance(other, str) and other.isidentifier() else name
        if self.planner.mentions(notebook):
            if other != name:
                notes.append(Note(f"This notebook was handed out for {other}.", attention=True))
            return
        if other != name:
            raise Refused(f"wrong assignment: this is {other}, not {name}")
        if not any(cell.source.strip() for cell in notebook.cells):
            raise Refused("the notebook is empty")
        raise Refused(f"wrong assignment: it has none of {name}'s questions")


class Judge:
    """Holds the secrets: the checks, the reference and the seed."""

    def __init__(self, assignment: Assignment) -> None:
        self.template = Template(assignment)
        self.checks = Checks(assignment)
        self.scorer = Scorer(self.checks)
        self.loader = Loader(self.template)

    def close(self) -> None:
        self.checks.close()

    def grade(self, files: dict[str, bytes], sandbox: Sandbox) -> Result:
        """Raises Refused for work that cannot be graded."""
        with self.loader.load(files, sandbox) as (opened, session):
            attempts = self.scorer.score(session)
            output, more = session.printed()
            notes = opened.notes + session.plan.notes
            lost_points = not all(attempt.passed for attempt in attempts.values())
            python = opened.notebook.setting("language_info", "version")
            notes += recovery_notes(session, python, lost_points)
            session.forget()
            explained = [self.scorer.explain(session, attempt) for attempt in attempts.values()]
        questions = tuple(question for question, _ in explained)
        notes += [note for _, found in explained for note in found]
        if more:
            notes.append(
                Note("The notebook printed a great deal, which costs nothing. It was cut short.")
            )
        if questions and all(question.outcome is Outcome.NOT_STARTED for question in questions):
            text = "No question is answered. Was the notebook saved before it was handed in?"
            notes.append(Note(text, attention=True))
        answers, written_notes = self.template.written_answers(opened.notebook)
        notes += written_notes
        faulty = [question.name for question in questions if question.score is None]
        return Result(
            f"{Outcome.FAULT}: the checks of {', '.join(faulty)} do not work" if faulty else GRADED,
            None if faulty else round(sum(question.score or 0 for question in questions), 6),
            opened.name,
            questions,
            answers,
            tuple(notes),
            tuple(session.plan.code),
            output,
            sandbox.protections,
            retry=bool(faulty),
        )
