"""Finds the written answers in a notebook, even if its cells have lost their ids."""

import re
from collections.abc import Iterator

from classmark.assignment.template import PLACEHOLDER, Template, answer_id, answer_label
from classmark.kit.show import clip
from classmark.notebooks.cells import Cell
from classmark.results import Image, WrittenAnswer

MAX_TEXT = 100_000
MAX_IMAGES = 20
MAX_IMAGE_BYTES = 20 << 20
_PASTED = re.compile(r"!\[[^\]\n]{0,200}\]\(data:(image/(?:png|jpeg));base64,([^)]*)\)")


class AnswerFinder:
    def __init__(self, template: Template) -> None:
        self.prompts = template.prompts
        self.given = {c.source.strip() for c in template.cells if not template.question_of(c)}
        self.answer_ids = {answer_id(name) for name in template.assignment.questions}
        names = "|".join(template.assignment.automatic) or "(?!)"
        self.definition = re.compile(rf"(?m)^(?:(?:def|class) +(?:{names})\b|(?:{names}) *=)")

    def find(self, cells: list[Cell]) -> tuple[WrittenAnswer, ...]:
        """A question of which no trace is left has no entry, so that a person looks for it."""
        answers = []
        for name, prompt in self.prompts.items():
            found = list(self._cells(cells, name, prompt.strip()))
            if found:
                answers.append(written_answer(name, prompt.strip(), found))
        return tuple(answers)

    def _cells(self, cells: list[Cell], name: str, prompt: str) -> Iterator[Cell]:
        """From the prompt or the answer's cell up to the next cell of the lesson."""
        inside = False
        for cell in cells:
            source = cell.source.strip()
            if (
                cell.id == answer_id(name)
                or answer_label(name) in source
                or source.startswith(prompt)
            ):
                inside = True
            elif inside and self._is_something_else(cell, source):
                inside = False
            if inside:
                yield cell

    def _is_something_else(self, cell: Cell, source: str) -> bool:
        if source in self.given or cell.id in self.answer_ids or "**Your answer** (`" in source:
            return True
        return cell.id.startswith("lesson-") or bool(self.definition.search(source))


def written_answer(name: str, prompt: str, cells: list[Cell]) -> WrittenAnswer:
    texts: list[str] = []
    images: list[Image] = []
    for cell in cells:
        if cell.source.strip() == prompt:  # its pictures are the lesson's
            continue
        pasted = tuple({kind: data} for kind, data in _PASTED.findall(cell.source))
        images += cell._replace(bundles=cell.bundles + pasted).images()
        text = _PASTED.sub("", cell.source).strip().removeprefix(prompt)
        text = text.replace(answer_label(name), "").replace(PLACEHOLDER, "").strip()
        if text and cell.kind == "code":
            text = f"````python\n{text}\n````"
        if text and text not in texts:
            texts.append(text)
    kept, room = [], MAX_IMAGE_BYTES
    for image in images[:MAX_IMAGES]:
        if (room := room - len(image.data)) >= 0:
            kept.append(image)
    if len(kept) < len(images):
        texts.append(f"*({len(images) - len(kept)} more pictures are only in the notebook.)*")
    return WrittenAnswer(name, clip("\n\n".join(texts), MAX_TEXT), tuple(kept))
