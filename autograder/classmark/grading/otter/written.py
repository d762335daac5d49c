"""otter's manually graded questions. They are not in the bundle, only marked in the notebooks."""

import re
from collections.abc import Collection
from difflib import SequenceMatcher
from typing import NamedTuple

from classmark.assignment.answers import written_answer
from classmark.errors import UserError
from classmark.grading.otter.bundle import SETTINGS, Bundle
from classmark.notebooks.cells import Cell, Notebook
from classmark.results import QuestionOutline, WrittenAnswer

_MARKER = re.compile(r"<!-- ?(BEGIN|END) QUESTION ?-->")
_COMMENT = re.compile(r"(?s)<!--.{0,2000}?-->")
_POINTS = re.compile(
    r"(?im)(?:_Points:_|^points:) *(\d+(?:\.\d+)?)|[(\[](\d+(?:\.\d+)?) *(?:points?|pts?)\b"
)
_PLACEHOLDER = re.compile(r"[_*]?(?:Type|Write) your answer here, replacing this text\.[_*]?")


class Block(NamedTuple):
    heading: str  # the rest of the cell that opens the question
    cells: list[Cell]
    after: str = ""  # the rest of the cell that closes it

    @property
    def prompt(self) -> str:
        return _COMMENT.sub("", self.heading).strip()


def blocks(notebook: Notebook) -> list[Block]:
    """The marked questions. Those with tests are marked only so that they reach otter's PDF."""
    found: list[Block] = []
    inside = False
    for cell in notebook.cells:
        markers = list(_MARKER.finditer(cell.source)) if cell.kind == "markdown" else []
        if markers and markers[-1][1] == "BEGIN":
            found.append(Block(cell.source[markers[-1].end() :], []))
            inside = True
        elif markers:
            if inside and (before := cell.source[: markers[0].start()].strip()):
                found[-1].cells.append(cell._replace(source=before))
            if inside:
                found[-1] = found[-1]._replace(after=cell.source[markers[0].end() :].strip())
            inside = False
        elif inside:
            found[-1].cells.append(cell)
    return [b for b in found if not any("grader.check(" in cell.source for cell in b.cells)]


class WrittenQuestions:
    def __init__(self, bundle: Bundle, tested: Collection[str]) -> None:
        handout, solution, points = bundle.handout, bundle.solution, bundle.settings.written
        self.given: dict[str, Block] = {}
        for number, block in enumerate(blocks(handout) if handout else (), 1):
            named = re.search(r"(?m)^name: *([\w.-]+)", block.heading)
            self.given[named[1] if named else f"written_{number}"] = block
        for name in points.keys() - self.given.keys():
            known = ", ".join(self.given) or "none; name the handout with `notebook`"
            raise UserError(f"{SETTINGS}: {name} is not among the written questions ({known}).")
        models = {answer.name: answer.text for answer in self._find(solution)} if solution else {}
        questions = (
            QuestionOutline(
                name,
                "written",
                points.get(name, _stated_points(block)),
                prompt=_prompt(block),
                staff_answer=models.get(name, ""),
            )
            for name, block in self.given.items()
        )
        self.outline = tuple(
            question for question in questions if question.points and question.name not in tested
        )

    def answers(self, notebook: Notebook) -> tuple[WrittenAnswer, ...]:
        """A question of which no trace is left has no entry, so that a person looks for it."""
        counted = {question.name for question in self.outline}
        return tuple(answer for answer in self._find(notebook) if answer.name in counted)

    def _find(self, notebook: Notebook) -> list[WrittenAnswer]:
        theirs, answers = blocks(notebook), []
        for name, block in _paired(self.given, theirs).items():
            given = self.given[name]
            unchanged = {cell.source.strip() for cell in given.cells}
            # Some answer in a marker's own cell. A cell that was given may hold their plot.
            cells = [Cell("markdown", block.prompt), *block.cells]
            cells.append(Cell("markdown", block.after.replace(given.after, "")))
            own = [
                cell._replace(source="")
                if cell.source.strip() in unchanged
                else cell._replace(source=_PLACEHOLDER.sub("", cell.source))
                for cell in cells
            ]
            answers.append(written_answer(name, given.prompt, own))
        return answers


def _paired(given: dict[str, Block], theirs: list[Block]) -> dict[str, Block]:
    """By their prompts, and by position where a prompt was edited."""
    names = list(given)
    pairs: dict[str, Block] = {}
    prompts = [block.prompt for block in given.values()], [block.prompt for block in theirs]
    for _, start, end, first, last in SequenceMatcher(None, *prompts, autojunk=False).get_opcodes():
        if end - start == last - first:
            pairs |= dict(zip(names[start:end], theirs[first:last], strict=True))
    return pairs


def _prompt(block: Block) -> str:
    more = (cell.source for cell in block.cells if cell.kind == "markdown")
    return _PLACEHOLDER.sub("", "\n\n".join([block.prompt, *more])).strip()


def _stated_points(block: Block) -> float:
    stated = _POINTS.search(f"{block.heading}\n{_prompt(block)}")
    return float(stated[1] or stated[2]) if stated else 1.0  # otter's default
