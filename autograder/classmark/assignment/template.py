"""The student's notebook: the lesson, with a stub and a check where it names a question."""

import ast
import json
import re
from collections.abc import Mapping
from functools import cached_property

from classmark.assignment.added_cells import EXPORT, HAND_IN, START
from classmark.assignment.assignment import Assignment
from classmark.assignment.config import suggestion
from classmark.assignment.lesson import Lesson
from classmark.assignment.reference import read_reference, starters_of
from classmark.assignment.source import Source
from classmark.assignment.starter_code import Starter
from classmark.assignment.waiting import Waiting
from classmark.notebooks.answers import AnswerFinder, QuestionPlace, wording_record
from classmark.notebooks.cells import Cell, Notebook
from classmark.notebooks.writing import write_notebook
from classmark.results import Note, Outline, QuestionOutline, WrittenAnswer

PLACEHOLDER = "*Double-click this cell, and type your answer in place of this sentence.*"
# The label and the placeholder, however an editor has wrapped them or written their emphasis.
_LABEL = r"Your\s+answer[*_]{{0,2}}\s+\(`{name}`\):?"
_FILLER = re.compile(
    "[*_]{0,2}"
    + _LABEL.format(name=r"[^`\n]{1,200}")
    + "|[*_]?{}[*_]?".format(r"[\s#]+".join(map(re.escape, PLACEHOLDER.strip("*").split())))
)
_MARKER = re.compile(r"#\s*question\s*:\s*(\S+)", re.IGNORECASE)


def answer_id(question: str) -> str:
    return f"answer-{question}"[:64]


def exercise_id(number: int) -> str:
    return f"exercise-{number + 1}"


def answer_label(question: str) -> str:
    """Visible, so that the answer is found even if its cell loses its id."""
    return f"**Your answer** (`{question}`):"


class Template:
    def __init__(self, assignment: Assignment) -> None:
        self.assignment = assignment
        self.reference, notebook = read_reference(assignment), assignment.notebook
        self.prompts: dict[str, str] = {}
        self.lesson = notebook.lesson if notebook else Lesson(assignment.lesson_path)
        self.starters: dict[int, Starter] = dict(notebook.starters) if notebook else {}
        self.asked_in: dict[int, str] = {}  # by the number of the lesson's cell
        self.cells = self._assemble()

    def _assemble(self) -> list[Cell]:
        assignment = self.assignment
        cells: list[Cell] = []
        placed, waiting = self.asked_in.values(), Waiting()
        starters = starters_of(assignment, self.reference)
        for number, cell in enumerate(self.lesson.cells):
            marker = _MARKER.match(cell.source.strip()) if cell.kind == "code" else None
            if marker is None:
                if starter := self.starters.get(number):
                    cells.append(Cell("code", waiting.guard(*starter), exercise_id(number)))
                elif cell.source.strip():
                    # In one notebook, a blank line is left where a marker was.
                    text = cell.source.lstrip("\n") if assignment.notebook else cell.source
                    text = waiting.guard(text) if cell.kind == "code" else text
                    cells.append(cell._replace(source=text, id=f"lesson-{number + 1}"))
                continue
            name = marker[1]
            if marker[0] != cell.source.strip():
                fix = "Its solution goes in reference.py, and other code in the next cell."
                raise self.lesson.error_at(
                    number, 1, f"`{marker[0]}` must be alone in its cell. {fix}"
                )
            if name not in assignment.questions:
                advice = suggestion(name, list(assignment.questions))
                raise self.lesson.error_at(
                    number, 1, f"assignment.toml has no question {name}. {advice}"
                )
            if name in placed:
                raise self.lesson.error_at(
                    number, 1, f"{name} is already in the lesson. Take one out."
                )
            self.asked_in[number] = name
            question = assignment.questions[name]
            if question.kind != "written":
                self.starters[number] = starters[name]
                cells.append(Cell("code", waiting.guard(*starters[name]), answer_id(name)))
                waiting.names.add(name)
                cells.append(Cell("code", f'grader.check("{name}")', f"check-{name}"[:64]))
            elif cells and cells[-1].kind == "markdown":
                self.prompts[name] = cells[-1].source
                cells.append(Cell("markdown", self._written(name, PLACEHOLDER), answer_id(name)))
            else:
                raise self.lesson.error_at(
                    number, 1, f"ask {name} in a Markdown cell just above this one."
                )
        for name in (name for name in assignment.questions if name not in placed):
            fix = f"Add a code cell `# question: {name}` to {assignment.lesson_path.name}."
            raise assignment.error_at(f"{name} is not in the lesson. {fix}", "questions", name)
        extra = "".join(f", {json.dumps(package)}" for package in assignment.config.packages)
        # Not between a question and its answer.
        after_title = int(cells[0].kind == "markdown" and not self.question_of(cells[1]))
        cells.insert(after_title, Cell("code", START.format(extra=extra), "start"))
        export = Cell("code", EXPORT.format(name=assignment.name), "export")
        return [*cells, Cell("markdown", HAND_IN, "hand-in"), export]

    @staticmethod
    def _written(name: str, text: str) -> str:
        return f"{answer_label(name)}\n\n{text.strip()}"

    @cached_property
    def outline(self) -> Outline:
        questions = tuple(
            QuestionOutline(
                name,
                q.kind,
                q.points,
                q.extra_credit,
                self.prompts.get(name, ""),
                q.rubric,
                q.answer,
            )
            for name, q in self.assignment.questions.items()
        )
        return Outline(
            self.assignment.name,
            self.assignment.config.title,
            questions,
            sum(q.points for q in questions if not q.extra_credit),
            tuple(cell.source for cell in self.cells if cell.kind == "code"),
        )

    def answers(self, source: Source) -> dict[str, str]:
        """The answer cells of someone who wrote `source`. Each helper comes with its first user."""
        # Making the lesson's data a second time could give other values, as with random draws.
        lesson = (node for _, tree in self.lesson.code() for node in tree.body)
        given = {ast.dump(n) for n in lesson if not isinstance(n, ast.Import | ast.ImportFrom)}
        answers, written = {}, {p.text for p in source.pieces if ast.dump(p.node) in given}
        for cell in self.cells:
            name = self.question_of(cell)
            if name in self.assignment.automatic and source.defining([name]):
                pieces = source.answer(name, self.assignment.automatic)
                texts = [piece.text for piece in pieces if piece.text not in written]
                written.update(texts)
                answers[name] = "\n\n\n".join(texts)
        return answers

    def question_of(self, cell: Cell) -> str:
        return next((n for n in self.assignment.questions if answer_id(n) == cell.id), "")

    def filled(self, answers: Mapping[str, str]) -> list[Cell]:
        """The cells, with these answers (code, or Markdown for written questions) typed in.

        An exercise, which has no name, goes by the id of its cell.
        """
        cells = []
        for cell in self.cells:
            if (name := self.question_of(cell) or cell.id) in answers:
                text = answers[name]
                cell = cell._replace(
                    source=text if cell.kind == "code" else self._written(name, text)
                )
            cells.append(cell)
        return cells

    def notebook(self, answers: Mapping[str, str] | None = None) -> bytes:
        metadata = self.lesson.metadata
        if self.prompts:
            given = (cell for cell in self.cells if not self.question_of(cell))
            metadata = metadata | {"classmark": {"wording": wording_record(given)}}
        return write_notebook(self.filled(answers or {}), self.assignment.name, metadata)

    def solution(self) -> bytes:
        written = {name: self.assignment.questions[name].answer for name in self.prompts}
        if not (notebook := self.assignment.notebook):
            return self.notebook(self.answers(self.reference) | written)
        solved = {
            part.marker.name or exercise_id(part.number): part.text.strip("\n")
            for part in notebook.answers
        }
        return self.notebook(solved | written)

    def written_answers(self, notebook: Notebook) -> tuple[tuple[WrittenAnswer, ...], list[Note]]:
        """The answers, and notes on those that are missing or were typed in an odd place."""
        return self._finder.find(notebook, self.prompts)

    @cached_property
    def _finder(self) -> AnswerFinder:
        places = {
            name: QuestionPlace(at - 1, at, (at,), re.compile(_LABEL.format(name=re.escape(name))))
            for at, cell in enumerate(self.cells)
            if (name := self.question_of(cell)) in self.prompts
        }
        ids = {cell.id for cell in self.cells}
        names = "|".join(self.assignment.automatic) or "(?!)"
        definition = re.compile(rf"(?m)^(?:(?:def|class) +(?:{names})\b|(?:{names}) *=)")

        def is_lesson(cell: Cell) -> bool:
            if cell.id in ids or cell.id.startswith(("lesson-", "answer-", "exercise-")):
                return True
            return cell.kind == "code" and bool(definition.search(cell.source))

        return AnswerFinder(self.cells, places, _FILLER, is_lesson)
