"""Unfolds the author's notebook into a lesson, and a temporary folder of settings and modules."""

import os
import shutil
import tempfile
import weakref
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from classmark.assignment.lesson import Lesson
from classmark.assignment.one_notebook import modules
from classmark.assignment.one_notebook.markers import ANSWERS, CHECKS
from classmark.assignment.one_notebook.parts import MarkedCell, read_parts
from classmark.assignment.one_notebook.program import Program
from classmark.assignment.one_notebook.settings import Written, settings_lines
from classmark.assignment.origins import write_generated
from classmark.assignment.starter_code import Starter
from classmark.assignment.stubs import require_docstring
from classmark.errors import UserError
from classmark.notebooks.cells import Cell
from classmark.notebooks.names import Definition


def _remove(folder: Path, owner: int) -> None:
    if os.getpid() == owner:  # a forked worker only borrows it
        shutil.rmtree(folder, ignore_errors=True)


class OneNotebook:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.lesson = Lesson(path, is_whole_assignment=True)
        self.parts = read_parts(self.lesson)
        self.answers = [part for part in self.parts if part.role in ANSWERS and part.is_code]
        self.others: dict[Path, MarkedCell] = {}  # each `# correct` cell, by its module
        self.mistake_files: list[Path] = []
        self.folder = Path(tempfile.mkdtemp(prefix="classmark-notebook-")).resolve()
        weakref.finalize(self, _remove, self.folder, os.getpid())
        self._write("assignment.toml", settings_lines(self.parts, path.stem))
        self._refuse_unchecked()
        program = Program(self.parts)
        self.starters = self._starters(program)
        reference = modules.reference_module(program)
        self._write("reference.py", reference)
        withheld = {(p.number, line) for p in self.answers for line in p.solution.withheld}
        # The lines of reference.py that students are to write.
        self.withheld = {at for at, line in enumerate(reference, 1) if line[1:] in withheld}
        self._write_staff_modules(program)
        self.lesson.cells = [*map(_for_students, self.lesson.cells, self.parts)]

    def _write(self, name: str, lines: Iterable[Written]) -> Path:
        origins = [(text, self.lesson.origin(cell, line)) for text, cell, line in lines]
        write_generated(self.folder / name, origins)
        return self.folder / name

    def _write_staff_modules(self, program: Program) -> None:
        for role in CHECKS:
            for count, lines in enumerate(modules.check_modules(program, role)):
                self._write(f"test_{role}_{count:04}.py" if count else f"test_{role}.py", lines)
        mistakes: Counter[str] = Counter()
        for part in self.parts:
            name = f"{part.role}_{part.number:04}.py"
            if part.role == "mistake":
                mistakes[part.question] += 1
                lines = modules.mistake_module(program, part, mistakes[part.question])
                self.mistake_files.append(self._write(name, lines))
            elif part.role == "correct":
                self.others[self._write(name, modules.correct_module(program, part))] = part

    def _refuse_unchecked(self) -> None:
        if not (questions := [part for part in self.parts if part.role == "question"]):
            fix = "Start a solution's cell with `# question: NAME, points=2`."
            raise UserError(f"{self.path}: there are no questions. {fix}")
        checks = [part for part in self.parts if part.role in CHECKS]
        checked = {check.question for check in checks}
        has_own_marks = any("mark.question(" in check.text for check in checks)
        for part in (part for part in questions if part.is_code):
            if part.question not in checked and not has_own_marks:
                fix = "Add a cell below it that starts with `# hidden` or `# public`."
                raise part.complain(1, f"{part.question} has no check. {fix}")

    def _starters(self, program: Program) -> dict[int, Starter]:
        """By the number of their cells. Each names what checks and given code rely on."""
        wanted = modules.attributes_of("student", (p for p in self.parts if p.role in CHECKS))
        starters = {}
        for part in reversed(program.of):
            fragments = program.of[part]
            if part.role in ANSWERS:
                binds = {name for fragment in fragments for name in fragment.names.binds}
                own = {part.question} if part.role == "question" else set()
                if part.role == "exercise":  # its work is there for the answers below
                    below = (p for p in self.answers if p.number > part.number)
                    own = binds & {n for p in below for f in program.of[p] for n in f.names.uses}
                for node in part.tree.body if not part.solution.has_marks else ():
                    if isinstance(node, Definition) and node.name == part.marker.name:
                        require_docstring(node, part.complain)
                choices = {part.question: tuple(part.marker.options.get("choices", ()))}
                starters[part.number] = part.solution.starter(wanted | own, choices)
                fragments = [f for f in fragments if f.lines.keys() - part.solution.withheld]
            if part.role in ("lesson", *ANSWERS):
                for fragment in reversed(fragments):
                    wanted = wanted - fragment.replaces | fragment.names.uses
        return starters


def _for_students(cell: Cell, part: MarkedCell) -> Cell:
    """Every cell keeps its place, for errors to name. Only the lesson's keep their content."""
    if part.role == "lesson":
        return cell._replace(source=part.text)
    source = f"# question: {part.question}" if part.role == "question" else ""
    return Cell("code", source, line=cell.line)
