"""Finds the written answers in a notebook, wherever they were typed.

The notebook is laid beside the handout. What the handout does not have is the student's, and it
goes to the question that it is next to. Text that may be an answer is shown to a marker, because
a blank answer earns 0 without anyone looking.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from difflib import SequenceMatcher
from itertools import takewhile
from typing import NamedTuple
from urllib.parse import unquote

from classmark.kit.show import clip
from classmark.notebooks.cells import Cell, Notebook, as_text
from classmark.notebooks.wording import Addition, Wording, digest, take_apart, words
from classmark.results import Image, Note, WrittenAnswer

MAX_TEXT = 100_000
MAX_IMAGES = 20
MAX_IMAGE_BYTES = 20 << 20
_FEW_WORDS = 8  # fewer than these may be only a name, or "see above"
_PROSE_IN_CODE = re.compile(r"(?:\b[^\W\d]{1,30}[,.]? ){6}")  # code seldom has six words in a row
_PASTED = re.compile(r"!\[[^\]\n]{0,200}\]\(data:(image/(?:png|jpeg));base64,([^)]*)\)")


class QuestionPlace(NamedTuple):
    """Where the handout asks a question. Cells count from 0."""

    prompt: int
    last: int
    blanks: tuple[int, ...]  # the cells that are there to be filled in
    label: re.Pattern[str] | None = None  # marks the answer's cell, wherever that is moved

    def holds(self, index: int) -> bool:
        return self.prompt <= index <= self.last


class _Passage(NamedTuple):
    """Something in the notebook that the handout does not have."""

    number: int  # of the cell that it is in, from 1
    cell: Cell
    own_cell: bool  # it is in an answer's cell or a new one, not in one of the lesson's
    doubtful: bool = False  # it may be an older wording of the lesson, or a comment on code
    after: int = -1  # the nearest cells of the handout on each side
    before: int = -1


def wording_record(handout: Iterable[Cell]) -> str:
    """For a handout's metadata, so that its text is known even after the lesson is reworded."""
    return " ".join(map(digest, handout))


class AnswerFinder:
    """`filler` matches text that is never an answer, such as "Type your answer here".

    `is_lesson` tells the cells that belong to the lesson or to other questions, however changed.
    """

    def __init__(
        self,
        handout: Sequence[Cell],
        places: Mapping[str, QuestionPlace],
        filler: re.Pattern[str],
        is_lesson: Callable[[Cell], bool],
    ) -> None:
        self._handout, self._places = handout, places
        self._filler, self._is_lesson = filler, is_lesson
        blanks = {index for place in places.values() for index in place.blanks}
        self._fixed = [index for index in range(len(handout)) if index not in blanks]
        self._digests = [digest(cell) for cell in handout]
        self._known = {c.source: key for c, key in zip(handout, self._digests, strict=True)}
        self._wordings = {i: Wording(filler.sub("", handout[i].source)) for i in self._fixed}
        self._lines = {line.strip() for cell in handout for line in cell.source.split("\n")}

    def find(
        self, notebook: Notebook, wanted: Iterable[str]
    ) -> tuple[tuple[WrittenAnswer, ...], list[Note]]:
        """A question of which no trace is left has no entry, so that a person looks for it."""
        pieces = list(self._pieces(notebook)) if self._places else []
        passages = _located(pieces, len(self._handout))
        in_place = {
            name: [p for p in passages if p.own_cell and place.holds(p.after)]
            for name, place in self._places.items()
        }
        so_far = [self._answer(name, own) for name, own in in_place.items()]
        short = [answer.name for answer in so_far if _is_short(answer.text)]
        blank = [answer.name for answer in so_far if not (answer.text or answer.images)]
        astray = self._astray([p for p in passages if self._is_prose(p)], short, blank)
        answers, notes = [], []
        for name in wanted:
            place, strays = self._places[name], astray[name]
            if strays or any(isinstance(piece, int) and place.holds(piece) for piece in pieces):
                answers.append(self._answer(name, [*in_place[name], *strays]))
                notes += [_stray_note(name, strays, name in blank)] if strays else []
            else:
                text = f"The cell for the written answer {name} was not found."
                notes.append(Note(text))
        return tuple(answers), notes

    def _astray(
        self, passages: list[_Passage], short: list[str], blank: list[str]
    ) -> dict[str, list[_Passage]]:
        """The passages outside each question's place that may answer it.

        The less there is in that place, the further we look.
        """
        astray: dict[str, list[_Passage]] = {name: [] for name in self._places}
        unclaimed = []
        for at, passage in enumerate(passages):
            beside = [name for name, place in self._places.items() if _is_beside(passage, place)]
            near = [name for name in short if _is_near(passage, self._places[name])]
            if passage.own_cell and self._asks(passage.after):
                # It answers one question, unless it was meant for the next, which follows at once.
                second = at > 0 and passages[at - 1].after == passage.after
                owners = [
                    name
                    for name, place in self._places.items()
                    if name in blank and name in beside and not place.holds(passage.after)
                    if second or place.prompt < passage.before <= place.last
                ]
            else:
                owners = [name for name in beside if name in short] or (
                    [] if passage.doubtful else beside
                )
                owners = [*owners, *(name for name in near if name in blank or not owners)]
                is_new_text = passage.own_cell and not passage.doubtful
                if is_new_text and not owners and not _is_short(passage.cell.source):
                    unclaimed.append(passage)
            for name in set(owners):
                astray[name].append(passage)
        return astray | {name: astray[name] or unclaimed for name in blank}

    def _asks(self, index: int) -> bool:
        return any(place.holds(index) for place in self._places.values())

    def _is_prose(self, passage: _Passage) -> bool:
        """Away from an answer's place, code is the student's own experiment."""
        text = self._filler.sub("", passage.cell.source).strip()
        return bool(_PROSE_IN_CODE.search(text) if _is_code(passage.cell) else words(text))

    def _pieces(self, notebook: Notebook) -> Iterator[int | _Passage | None]:
        """The notebook in order: indices into the handout, and the passages between them.

        None stands for a cell of the lesson that cannot be placed in this handout.
        """
        cells = notebook.cells
        digests = [self._known.get(cell.source) or digest(cell) for cell in cells]
        record = set(as_text(notebook.setting("classmark", "wording")).split())
        ours = [self._digests[index] for index in self._fixed]
        runs = SequenceMatcher(None, digests, ours, autojunk=False).get_matching_blocks()
        unchanged = {r.a + n: self._fixed[r.b + n] for r in runs for n in range(r.size)}
        lost = sorted(set(self._fixed) - set(unchanged.values()))
        for at, cell in enumerate(cells):
            if at in unchanged:
                yield unchanged[at]
                continue
            labelled = [p.last for p in self._places.values() if self._is_labelled(cell, p)]
            sources = self._sources(cell, lost, bool(labelled))
            if digests[at] in record or digests[at] in self._digests:
                # It is as it was handed out. A cell that was given may still hold their plot.
                is_blank = labelled or (digests[at] in self._digests and not sources)
                yield from sources or labelled or (() if is_blank else (None,))
                if is_blank and cell.kind == "code":
                    yield _Passage(at + 1, cell._replace(source=""), True)
            elif labelled and not sources:
                for index, part in self._by_label(cell):
                    yield from (index, _Passage(at + 1, part, True))
            elif not sources and not self._is_lesson(cell):
                yield _Passage(at + 1, cell, True, doubtful=_is_code(cell))
            elif cell.kind == "code" and not labelled and not self._any_prose(sources):
                lines = cell.source.strip().split("\n")
                yield from self._comments(at + 1, lines, 1)
                yield from sources or (None,)
                yield from self._comments(at + 1, lines, -1)
            elif sources:
                current = all(self._digests[index] in record for index in sources)
                yield from self._taken_apart(at + 1, cell, sources, labelled, current)
            else:
                yield from (_Passage(at + 1, cell, False, doubtful=True), None)

    def _is_labelled(self, cell: Cell, place: QuestionPlace) -> bool:
        if place.label is None:
            return False
        return cell.id == self._handout[place.last].id or bool(place.label.search(cell.source))

    def _by_label(self, cell: Cell) -> Iterator[tuple[int, Cell]]:
        """One cell may hold several answers, each below its label."""
        starts = sorted(
            (found.start() if (found := place.label.search(cell.source)) else 0, place.last)
            for place in self._places.values()
            if place.label and self._is_labelled(cell, place)
        )
        lines = (cell.source.rfind("\n", 0, start) + 1 or start for start, _ in starts[1:])
        cuts = [0, *lines, len(cell.source)]
        for (_, index), start, end in zip(starts, cuts, cuts[1:], strict=False):
            yield index, cell._replace(source=cell.source[start:end])

    def _any_prose(self, indices: list[int]) -> bool:
        return any(self._handout[index].kind != "code" for index in indices)

    def _sources(self, cell: Cell, lost: list[int], labelled: bool) -> list[int]:
        """The cells of the handout that this one was made from: several, if they were merged."""
        if cell.kind == "code" and cell.line is None and not labelled and self._is_lesson(cell):
            same_id = [index for index in lost if cell.id and self._handout[index].id == cell.id]
            if same_id and not self._any_prose(same_id):
                return same_id
        wording = Wording(self._filler.sub("", cell.source))
        return [index for index in lost if wording.comes_from(self._wordings[index])]

    def _comments(self, number: int, lines: list[str], step: int) -> Iterator[_Passage]:
        """The new comments at the top of a code cell, or with a step of -1 at its foot."""
        block = list(takewhile(lambda line: line[:1] in ("#", ""), lines[::step]))[::step]
        text = "\n".join(line for line in block if line.strip() not in self._lines)
        if not _is_short(text):
            yield _Passage(number, Cell("code", text), False, doubtful=True)

    def _taken_apart(
        self, number: int, cell: Cell, sources: list[int], labelled: list[int], current: bool
    ) -> Iterator[int | _Passage]:
        """`current` is whether the student is known to have been given these very words."""
        given = {index: self._wordings[index].text for index in sources}
        parts = list(take_apart(self._filler.sub("", cell.source), given))
        if not any(isinstance(part, int) for part in parts):
            yield sources[0]
        after = -1
        for part in parts:
            if isinstance(part, int):
                yield (after := part)
                continue
            # In a merged cell, the answer's own cell is what follows its prompt.
            answered = [index for index in labelled if after in (index - 1, -1)]
            yield from answered
            if answered or current or not part.is_rewording():
                doubtful = bool(part.replaces) and not current
                yield _Passage(number, _part_of(cell, part), bool(answered), doubtful)

    def _answer(self, name: str, passages: list[_Passage]) -> WrittenAnswer:
        prompt = self._wordings[self._places[name].prompt].text
        texts: list[str] = []
        images: list[Image] = []
        for passage in sorted(passages, key=lambda passage: passage.number):
            cell = passage.cell
            pasted = tuple({kind: data} for kind, data in _PASTED.findall(cell.source))
            images += cell._replace(bundles=cell.bundles + pasted).images()
            text = self._filler.sub("", _PASTED.sub("", cell.source)).strip()
            text = text.removeprefix(prompt).strip()
            if text.strip("#*_ \n"):
                texts.append(f"````python\n{text}\n````" if cell.kind == "code" else text)
        kept, room = [], MAX_IMAGE_BYTES
        for image in images[:MAX_IMAGES]:
            if (room := room - len(image.data)) >= 0:
                kept.append(image)
        if len(kept) < len(images):
            texts.append(f"*({len(images) - len(kept)} more pictures are only in the notebook.)*")
        return WrittenAnswer(name, clip("\n\n".join(dict.fromkeys(texts)), MAX_TEXT), tuple(kept))


def _located(pieces: list[int | _Passage | None], end: int) -> list[_Passage]:
    """The passages, each with its neighbours in the handout."""
    passages: list[_Passage] = []
    waiting: list[_Passage] = []
    after, cut_off = -1, False
    for piece in [*pieces, end]:
        if isinstance(piece, int):
            passages += [passage._replace(before=piece) for passage in waiting]
            waiting, after, cut_off = [], piece, False
        elif piece is None:
            cut_off = True
        else:
            # A cell of the lesson ends an answer, even one that this handout does not have.
            doubtful = piece.doubtful or cut_off
            own_cell = piece.own_cell and not cut_off
            waiting.append(piece._replace(after=after, own_cell=own_cell, doubtful=doubtful))
    return passages


def _is_beside(passage: _Passage, place: QuestionPlace) -> bool:
    """Whether no text of the lesson lies between the passage and the question."""
    spans = passage.after < place.prompt and place.last < passage.before
    return spans or place.holds(passage.after) or place.holds(passage.before)


def _is_near(passage: _Passage, place: QuestionPlace) -> bool:
    """Whether no more than one cell of the lesson does."""
    return passage.after == place.last + 1 or passage.before == place.prompt - 1


def _is_code(cell: Cell) -> bool:
    """A code cell that has only comments is prose."""
    return cell.kind == "code" and any(line[:1] not in "#" for line in cell.source.split("\n"))


def _is_short(text: str) -> bool:
    return len(words(text[:2000])) < _FEW_WORDS


def _part_of(cell: Cell, part: Addition) -> Cell:
    """The pictures that this part does not show are the lesson's."""
    attached = (cell.attachments or {}).items()
    shown = (bundle for name, bundle in attached if f"attachment:{name}" in unquote(part.text))
    return Cell(cell.kind, part.text, bundles=tuple(b for b in shown if isinstance(b, dict)))


def _stray_note(name: str, strays: list[_Passage], nothing_else: bool) -> Note:
    what = "the written answer" if nothing_else else "a part of the written answer"
    text = f"This is not the cell for {name}, but text in it may be {what}. A marker will read it."
    return Note(text, strays[0].number, attention=nothing_else)
