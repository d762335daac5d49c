"""Reads an otter master, with otter's own code for its blocks, settings and points."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from classmark.assignment.importing.original import (
    GivenPart,
    Original,
    Remark,
    SolvedPart,
    StaffPart,
    WrittenPart,
)
from classmark.assignment.importing.otter_tests import read_tests
from classmark.errors import UserError
from classmark.notebooks.cells import Cell, Notebook, dig
from classmark.notebooks.libraries import notebook_library

_BOUNDARY = re.compile(r"#\s+(begin|end)\s+(question|prompt|solution|tests)", re.IGNORECASE)
_SEED = re.compile(r"(?m)[ \t]*# SEED[ \t]*$")
_MARKED = re.compile(r"# ?SOLUTION|# BEGIN (?:SOLUTION|PROMPT)")
# These bear on scores or files, and have no counterpart here.
_LOST_SETTINGS = ("plugins", "environment")
_LOST_SCORING = ("score_threshold", "points_possible", "plugins")


def read_master(path: Path, notebook: Notebook, outputs: Mapping[int, list[Any]]) -> Original:
    reader = _MasterReader(Original(path, "otter", notebook.metadata), outputs)
    number = 0
    try:
        for number, cell in enumerate(notebook.cells, 1):
            reader.read(number, cell)
    except UserError:
        raise
    except Exception as error:  # otter and YAML raise many kinds, for what the author wrote
        raise reader.original.error_at(number, f"otter cannot read this: {error}") from None
    if reader.blocks:
        fix = f"Add a raw cell `# END {reader.blocks[-1].upper()}`."
        raise reader.original.error_at(reader.begun, f"this question never ends. {fix}")
    return reader.original


def _strictly_marked(line: str) -> str:
    """otter hides a line with `# SOLUTION` anywhere in it. Here the mark must end a statement."""
    if begin := re.match(r"\s*# BEGIN SOLUTION(?: NO PROMPT)?", line):
        return begin[0]
    if not (found := re.match(r"(\s*)(.*?)# ?SOLUTION(?: NO PROMPT\s*$)?", line)):
        return line
    indent, code = found[1], found[2].strip()
    if not code or code.startswith(("#", "import ", "from ")):  # public checks quote an import
        return f"{indent}# BEGIN SOLUTION\n{indent}{code or line.strip()}\n{indent}# END SOLUTION"
    return found[0]


class _MasterReader:
    def __init__(self, original: Original, outputs: Mapping[int, list[Any]]) -> None:
        self.original, self.outputs = original, outputs
        self.nbformat = notebook_library("nbformat")
        self.otter = notebook_library("otter.assign")
        self.settings: dict[str, Any] = {}
        self.blocks: list[str] = []
        self.labels: set[str] = set()
        self.begun = 0  # the cell in which the current question begins
        self.question: Any = None
        self.answers: list[tuple[int, Cell]] = []  # its solutions in Markdown
        self.tests: list[tuple[int, str, list[Any]]] = []

    def read(self, number: int, cell: Cell) -> None:
        blocks = self.otter.blocks
        node = self.nbformat.from_dict({"cell_type": cell.kind, "source": cell.source})
        if not cell.source.strip():
            return
        for piece in blocks.extract_all_fenced_otter_cells([node]):
            boundary = _BOUNDARY.match(piece.source) if piece.cell_type == "raw" else None
            if self.otter.utils.is_ignore_cell(piece):
                self.original.parts.append(StaffPart(number, piece.source))
            elif blocks.is_assignment_config_cell(piece):
                self._configure(number, blocks.get_cell_config(piece))
            elif boundary and boundary[1].lower() == "begin":
                self._begin(number, boundary[2].lower(), piece)
            elif boundary:
                self._end(number, boundary[2].lower())
            else:
                self._content(number, cell._replace(source=piece.source))

    def _configure(self, number: int, settings: dict[str, Any]) -> None:
        import yaml

        original = self.original
        if shared := settings.get("config_file"):
            path = original.path.parent / shared
            if not path.is_file():
                raise original.error_at(number, f"its config_file, {path}, is missing.")
            settings = (yaml.safe_load(path.read_bytes()) or {}) | settings
        self.settings |= settings
        for key in ("files", "student_files"):
            original.files += map(str, settings.get(key) or ())
        original.secret_files += map(str, settings.get("autograder_files") or ())
        lost = [key for key in _LOST_SETTINGS if settings.get(key)]
        lost += [f"generate: {key}" for key in _LOST_SCORING if dig(settings, "generate", key)]
        for key in lost:
            original.remarks.append(Remark(number, f"The setting `{key}` is not carried over."))

    def _begin(self, number: int, block: str, piece: Any) -> None:
        if self.blocks != ([] if block == "question" else ["question"]):
            where = f"inside a {self.blocks[-1]} block" if self.blocks else "outside a question"
            raise self.original.error_at(number, f"a {block} block cannot begin {where}.")
        self.blocks.append(block)
        if block == "question":
            settings = self.otter.blocks.get_cell_config(piece)
            self.question = self.otter.question_config.QuestionConfig(settings)
            self.begun, self.answers, self.tests = number, [], []
            if self._label in self.labels:
                raise self.original.error_at(number, f"{self._label} names two questions.")
            self.labels.add(self._label)

    @property
    def _label(self) -> str:
        return str(self.question.name) if self.blocks else ""

    def _end(self, number: int, block: str) -> None:
        if self.blocks[-1:] != [block]:
            raise self.original.error_at(number, f"no {block} block is open here.")
        if block == "question":
            self._finish_question()
        self.blocks.pop()

    def _content(self, number: int, cell: Cell) -> None:
        parts, solutions = self.original.parts, self.otter.solutions
        block = self.blocks[-1] if self.blocks else ""
        if block == "tests":
            if cell.kind != "code":
                raise self.original.error_at(number, "a tests block holds only code cells.")
            self.tests.append((number, cell.source, self.outputs.get(number, [])))
            return
        source = "\n".join(solutions.remove_ignored_lines(cell.source.split("\n")))
        if cell.kind == "code":
            source = self._seeded(number, source)
        cell = cell._replace(source=source)
        if cell.kind == "code" and _MARKED.search(source):
            starter = "\n".join(solutions.replace_solutions(source.split("\n"), "python"))
            marked = "\n".join(map(_strictly_marked, source.split("\n")))
            parts.append(SolvedPart(number, cell._replace(source=marked), starter, self._label))
        elif block == "solution" and cell.kind == "markdown" and "otter_include" not in cell.tags:
            self.answers.append((number, cell))
        else:
            parts.append(GivenPart(number, cell))

    def _seeded(self, number: int, source: str) -> str:
        """otter grades under seeds that students never see. Here their notebook sets them."""
        seeded = _SEED.sub("", source)
        variable, value = (dig(self.settings, "seed", k) for k in ("variable", "autograder_value"))
        if variable and value is not None:
            seeded = re.sub(rf"(?m)^(\s*{re.escape(variable)}\s*=)(?!=).*", rf"\1 {value}", seeded)
        if seeded != source or (variable and re.search(rf"(?m)^\s*{variable}\s*=", source)):
            text = "Students now see this seed, since their answers are graded under it."
            self.original.remarks.append(Remark(number, text))
        return seeded

    def _finish_question(self) -> None:
        question, label, original = self.question, self._label, self.original
        as_doctests = dig(self.settings, "tests", "ok_format") is not False
        tests = read_tests(question, self.tests, as_doctests)
        original.parts += tests
        answer = "\n\n".join(cell.source for _, cell in self.answers)
        if not question.manual and (tests or question.points is None):
            original.parts += [StaffPart(number, cell.source) for number, cell in self.answers]
            return
        if tests and not answer:
            text = f"{label} was marked by hand as well. Its points now go to its tests alone."
            original.remarks.append(Remark(self.begun, text))
            return
        points = None if tests else question.points
        if points is None:
            text = f"{label} is marked by hand, and the master gives no points for that. It has 1."
            original.remarks.append(Remark(self.begun, text))
        pictures = {k: v for _, cell in self.answers for k, v in (cell.attachments or {}).items()}
        has_code = any(isinstance(p, SolvedPart) and p.label == label for p in original.parts)
        points = 1 if points is None else float(points)
        is_for_code = has_code and not answer
        original.parts.append(WrittenPart(self.begun, label, points, answer, is_for_code, pictures))
