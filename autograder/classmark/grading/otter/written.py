"""otter's manually graded questions. They are not in the bundle, only marked in the notebooks."""

import re
from collections.abc import Collection, Sequence

from classmark.errors import UserError
from classmark.grading.otter.bundle import SETTINGS, Bundle
from classmark.notebooks.answers import AnswerFinder, QuestionPlace
from classmark.notebooks.cells import Cell, Notebook
from classmark.results import Note, QuestionOutline, WrittenAnswer

_MARKER = re.compile(r"<!-- ?(BEGIN|END) QUESTION ?-->")
_POINTS = re.compile(
    r"(?im)(?:_Points:_|^points:) *(\d+(?:\.\d+)?)|[(\[](\d+(?:\.\d+)?) *(?:points?|pts?)\b"
)
_PLACEHOLDER = re.compile(r"[_*]?(?:Type|Write) your answer here,\sreplacing this text\.[_*]?")
# Comments that students write are theirs. These are the ones that otter writes.
_FILLER = re.compile(rf"{_PLACEHOLDER.pattern}|(?s:<!--\s*(?:BEGIN|END) QUESTION.{{0,2000}}?-->)")
_COMMENT = re.compile(r"(?s)<!--.{0,2000}?-->")


def _places(cells: Sequence[Cell]) -> list[QuestionPlace]:
    """The marked questions. Those with tests are marked only so that they reach otter's PDF."""
    markers = {
        at: found[-1]
        for at, cell in enumerate(cells)
        if cell.kind == "markdown" and (found := _MARKER.findall(cell.source))
    }
    places = []
    for prompt, end in zip(markers, [*markers, len(cells)][1:], strict=True):
        inside = {at: cells[at] for at in range(prompt + 1, end)}
        tested = any("grader.check(" in cell.source for cell in inside.values())
        if markers[prompt] == "BEGIN" and not tested:
            blanks = (
                at for at, c in inside.items() if c.kind == "code" or _PLACEHOLDER.search(c.source)
            )
            places.append(QuestionPlace(prompt, end - 1, tuple(blanks)))
    return places


class WrittenQuestions:
    def __init__(self, bundle: Bundle, tested: Collection[str]) -> None:
        self._has_handout = bundle.handout is not None
        cells, points = bundle.handout.cells if bundle.handout else [], bundle.settings.written
        places = {}
        for number, place in enumerate(_places(cells), 1):
            named = re.search(r"(?m)^name: *([\w.-]+)", _heading(cells[place.prompt]))
            places[named[1] if named else f"written_{number}"] = place
        for name in points.keys() - places.keys():
            known = ", ".join(places) or "none; name the handout with `notebook`"
            raise UserError(f"{SETTINGS}: {name} is not among the written questions ({known}).")
        self._finder = AnswerFinder(cells, places, _FILLER, _has_marker)
        models = self._finder.find(bundle.solution, places)[0] if bundle.solution else ()
        questions = (
            QuestionOutline(
                name,
                "written",
                points.get(name, _stated_points(cells, place)),
                prompt=_prompt(cells, place),
                staff_answer=next((model.text for model in models if model.name == name), ""),
            )
            for name, place in places.items()
        )
        self.outline = tuple(
            question for question in questions if question.points and question.name not in tested
        )

    def find(self, notebook: Notebook) -> tuple[tuple[WrittenAnswer, ...], list[Note]]:
        """The answers, and notes on those that are missing or were typed in an odd place."""
        if not self._has_handout and (count := len(_places(notebook.cells))):
            text = f"Manually graded questions ({count} here) are not part of this score."
            return (), [Note(text)]
        return self._finder.find(notebook, [question.name for question in self.outline])


def _has_marker(cell: Cell) -> bool:
    return bool(_MARKER.search(cell.source))


def _heading(cell: Cell) -> str:
    """The rest of the cell that opens a question."""
    return str(_MARKER.split(cell.source)[-1])


def _prompt(cells: Sequence[Cell], place: QuestionPlace) -> str:
    first, *rest = cells[place.prompt : place.last + 1]
    more = (cell.source for cell in rest if cell.kind == "markdown")
    text = "\n\n".join([_COMMENT.sub("", _heading(first)).strip(), *more])
    return _PLACEHOLDER.sub("", text).strip()


def _stated_points(cells: Sequence[Cell], place: QuestionPlace) -> float:
    stated = _POINTS.search(f"{_heading(cells[place.prompt])}\n{_prompt(cells, place)}")
    return float(stated[1] or stated[2]) if stated else 1.0  # otter's default
