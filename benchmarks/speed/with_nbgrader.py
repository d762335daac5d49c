"""The same assignment as an nbgrader user would have it: a test cell for each check."""

import json
import shutil
from pathlib import Path
from typing import Any

from classes import Scores, cells_of
from translation import Translation

import machine
from classmark.assignment.template import Template
from classmark.notebooks.cells import Cell
from classmark.notebooks.reading import read_notebook
from classmark.notebooks.writing import write_notebook

# Loop-style work needs longer than the default for the lesson's plots.
_CONFIG = b"c = get_config()\nc.ExecutePreprocessor.timeout = 600\n"


class Course:
    def __init__(self, translation: Translation, folder: Path) -> None:
        self.translation, self.folder = translation, folder
        self.name = name = translation.assignment.name
        self.template = Template(translation.assignment)
        solution = read_notebook("solution.ipynb", self.template.solution()).cells
        files = translation.files | {f"{name}.ipynb": self._notebook(solution)}
        machine.write_files(folder / "source" / name, files)
        machine.write_files(folder, {"nbgrader_config.py": _CONFIG})
        machine.run(["nbgrader", "generate_assignment", name], folder)

    def _notebook(self, given: list[Cell]) -> bytes:
        """The same cells, without those that call otter, and then the tests."""
        cells: list[Cell] = []
        roles: dict[str, dict[str, Any]] = {}
        for cell in given:
            if cell.id == "start":
                cells.append(cell._replace(source="from coursekit.lesson import when_ready"))
            elif not cell.id.startswith(("check-", "export")):
                cells.append(cell)
                if cell.kind == "code" and self.template.question_of(cell):
                    roles[cell.id] = {"solution": True}
        for checks in self.translation.checks.values():
            for check in checks:
                cells.append(Cell("code", check.call("globals()"), check.label[:64]))
                roles[cells[-1].id] = {"grade": True, "locked": True, "points": check.points}
        notebook = json.loads(write_notebook(cells, self.name))
        blank = {"grade": False, "solution": False, "locked": False, "schema_version": 3}
        for cell in notebook["cells"]:
            if role := roles.get(cell["id"]):
                cell["metadata"]["nbgrader"] = blank | role | {"grade_id": cell["id"]}
        return json.dumps(notebook).encode()

    def grade(self, sample: list[Path], size: int, folder: Path) -> tuple[float, Scores]:
        """The seconds that `nbgrader autograde` would take for a class, and the sample's scores."""

        def share(number: int) -> tuple[float, float, Scores]:
            # Each process has a copy of the course, so that neither waits for the database.
            course = shutil.copytree(self.folder, folder / str(number))
            notebooks = sample[number :: machine.CORES]
            for path in notebooks:
                place = f"submitted/{path.stem}/{self.name}/{self.name}.ipynb"
                machine.write_files(course, {place: self._notebook(cells_of(path))})
            command = ["nbgrader", "autograde", self.name]
            whole = machine.run(command, course)
            start = next(when for when, line in whole.lines if "Copying" in line)
            return (
                start,
                whole.seconds - start,
                {p.stem: self._scores(course, p) for p in notebooks},
            )

        starts, seconds, scores = zip(
            *machine.side_by_side(share, range(machine.CORES)), strict=True
        )
        total = min(starts) + sum(seconds) / len(sample) * size / machine.CORES
        return total, {student: row for part in scores for student, row in part.items()}

    def _scores(self, course: Path, notebook: Path) -> dict[str, float]:
        from nbgrader.api import Gradebook

        with Gradebook(f"sqlite:///{course / 'gradebook.db'}") as book:
            graded = book.find_submission_notebook(self.name, self.name, notebook.stem)
            cells = {grade.name: grade.score for grade in graded.grades}
        return {
            question: sum(cells[check.label[:64]] for check in checks)
            for question, checks in self.translation.checks.items()
        }
