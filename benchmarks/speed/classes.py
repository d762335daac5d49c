"""The synthetic classes, and classmark's own runs on them."""

import math
import re
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import machine
from classmark.assignment.assignment import Assignment, Course
from classmark.demo.synthetic import Planted, write_class
from classmark.gradebook.store import Gradebook
from classmark.notebooks.cells import Cell
from classmark.notebooks.reading import read_notebook
from classmark.notebooks.writing import write_notebook
from classmark.results import QuestionResult

COURSE = Course.open(Path(__file__).resolve().parents[2])
Scores = dict[str, dict[str, float]]  # by student and question


def cells_of(path: Path) -> list[Cell]:
    return read_notebook(path.name, path.read_bytes()).cells


def without_display(cells: list[Cell]) -> list[Cell]:
    """Drop the lesson's cells that only show something, and with them the need for matplotlib."""
    kept = []
    for cell in cells:
        if cell.kind == "code" and cell.id.startswith("lesson-"):
            if re.search(r"with when_ready|plots\.show", cell.source):
                continue
            cell = cell._replace(source=re.sub(r"(?m)^import plots$\n?", "", cell.source))
        kept.append(cell)
    return kept


@dataclass(frozen=True)
class Class:
    assignment: Assignment
    folder: Path
    planted: dict[str, Planted]

    def scratch(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self.folder.parent))

    def sample(self, size: int) -> list[Path]:
        """Loop-style work costs the peers most, so in doubt its share is rounded down."""
        loops = [work for work in self.planted.values() if work.loops]
        others = [work for work in self.planted.values() if not work.loops]
        slow = min(math.floor(size * len(loops) / len(self.planted) + 0.25), size - 1)
        flawed = [work for work in others if work.wrong][:1]  # to compare more than full marks
        chosen = [*loops[:slow], *flawed, *(work for work in others if work not in flawed)][:size]
        return [self.folder / work.file for work in chosen]

    def first(self, size: int) -> "Class":
        part = replace(self, folder=self.scratch(), planted=dict([*self.planted.items()][:size]))
        for work in part.planted.values():
            (part.folder / work.file).hardlink_to(self.folder / work.file)
        return part

    def edited(self, edit: Callable[[str, list[Cell]], list[Cell]]) -> "Class":
        folder = self.scratch()
        for student, work in self.planted.items():
            cells = edit(student, cells_of(self.folder / work.file))
            (folder / work.file).write_bytes(write_notebook(cells, self.assignment.name))
        return replace(self, folder=folder)

    def grade(self, out: Path | None = None, watch: float | None = None) -> "Graded":
        count = 0 if out else len(self.planted)
        out = out or self.scratch()
        command = ["classmark", "grade", self.assignment.name, self.folder, "--out", out]
        run = machine.run(command, COURSE.root, watch=watch)
        said = "".join(line for _, line in run.lines)
        if f"Graded {count} in" not in said or "No score" in said or "Not confined" in said:
            raise RuntimeError(f"classmark did not grade {count} submissions as it should:\n{said}")
        return Graded(run, out)


@dataclass(frozen=True)
class Graded:
    run: machine.Run
    out: Path

    def questions(self, student: str) -> tuple[QuestionResult, ...]:
        with Gradebook.open(self.out) as book:
            result = book.row(student).result
        return result.questions if result else ()

    def confirm(self, peer: str, scores: Scores) -> None:
        """A time means nothing unless the peer did the same work."""
        for student, theirs in scores.items():
            ours = self.questions(student)
            if {question.name for question in ours} != theirs.keys():
                raise RuntimeError(f"{peer} graded only {sorted(theirs)} for {student}")
            for question in ours:
                gap = (question.score or 0) - theirs[question.name]
                if gap < -1e-3 or (gap > 1e-3 and not question.stand_ins):
                    raise RuntimeError(
                        f"{peer} gave {student} {theirs[question.name]} for {question.name}, "
                        f"and classmark gave {question.score}"
                    )


class Classes:
    def __init__(self, folder: Path, seed: int) -> None:
        self.folder, self.seed = folder, seed
        self.make = cache(self._make)
        self.graded = cache(lambda name, size: self.make(name, size).grade())

    def _make(self, name: str, size: int) -> Class:
        assignment, folder = COURSE.assignment(name), self.folder / f"{name}-{size}"
        planted = write_class(assignment, folder, size, self.seed)
        code = {
            hash(tuple(cell.source for cell in cells_of(path) if cell.kind == "code"))
            for path in folder.iterdir()
        }
        if len(code) != size:
            raise RuntimeError(f"only {len(code)} of {size} {name} submissions are distinct")
        return Class(assignment, folder, planted)
