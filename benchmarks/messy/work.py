"""One student's notebook while it is being written, and what is known about its answers."""

import json
import random
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from answers import Answer, AnswerBook, Standing
from releases import Release

Role = Literal["text", "start", "lesson", "display", "answer", "check", "scratch"]


@dataclass(eq=False)
class Cell:
    id: str
    role: Role
    source: str
    question: str = ""


@dataclass
class Work:
    name: str
    release: Release
    book: AnswerBook
    rng: random.Random
    style: str
    cells: list[Cell]
    answers: dict[str, Answer] = field(default_factory=dict)
    messes: list[str] = field(default_factory=list)

    def pick(self, *options: str) -> str:
        return self.rng.choice(options)

    def chance(self, share: float) -> bool:
        return self.rng.random() < share

    def some(self, kinds: Sequence[str], standings: Sequence[Standing]) -> list[Answer]:
        """The answers of these kinds and standings, shuffled."""
        found = [
            answer
            for answer in self.answers.values()
            if self.release.kinds[answer.question] in kinds and answer.standing in standings
        ]
        return self.rng.sample(found, len(found))

    def known_mistake(self, question: str) -> Answer | None:
        """Drawn so that a new entry in mistakes.py changes few notebooks, and few cached runs."""
        draw, names = self.rng.random(), self.book.mistakes(question)
        name = min(names, key=lambda name: random.Random(f"{draw} {name}").random(), default="")
        return self.book.wrong(question, name) if name else None

    def cell(self, role: Role, question: str) -> Cell:
        return next(c for c in self.cells if (c.role, c.question) == (role, question))

    def code_cells(self, *roles: Role) -> list[Cell]:
        return [cell for cell in self.cells if cell.role in roles]

    def insert(self, index: int, *sources: str) -> None:
        self.cells[index:index] = [Cell(self.new_id(), "scratch", source) for source in sources]

    def new_id(self) -> str:
        return f"{self.rng.getrandbits(32):08x}"

    def above(self, question: str, *sources: str) -> None:
        """Add cells just above an answer, or further up but below the lesson's imports."""
        first = self.cells.index(self.code_cells("lesson")[0]) + 1
        last = self.cells.index(self.cell("answer", question))
        self.insert(self.rng.choice([last, last, self.rng.randint(first, last)]), *sources)

    def below(self, question: str, *sources: str) -> None:
        """Add cells just below an answer's check, at the end, or anywhere between."""
        first, last = self.cells.index(self.cell("check", question)) + 1, len(self.cells)
        self.insert(self.rng.choice([first, last, self.rng.randint(first, last)]), *sources)

    def anywhere(self, *sources: str) -> None:
        first = self.cells.index(self.code_cells("lesson")[0]) + 1
        self.insert(self.rng.randint(first, len(self.cells)), *sources)

    def notebook(self) -> str:
        cells = [
            {"id": cell.id, "metadata": {}, "source": cell.source, "cell_type": "markdown"}
            | ({} if cell.role == "text" else _CODE)
            for cell in self.cells
        ]
        return json.dumps(self.release.template | {"cells": cells}, indent=1)


_CODE: dict[str, object] = {"cell_type": "code", "execution_count": None, "outputs": []}


def template_cells(release: Release) -> list[Cell]:
    cells = []
    for cell in release.template["cells"]:
        source = "".join(cell["source"])
        prefix, _, question = cell["id"].partition("-")
        if cell["cell_type"] != "code":
            cells.append(Cell(cell["id"], "text", source))
        elif prefix in ("answer", "check", "start"):
            cells.append(Cell(cell["id"], prefix, source, question))
        else:
            shows = prefix == "export" or source.startswith(("with when_ready", "plots."))
            cells.append(Cell(cell["id"], "display" if shows else "lesson", source))
    return cells
