"""The same assignment as an otter user would have it."""

import json
import sys
from pathlib import Path

from classes import Scores, cells_of
from translation import PlainCheck, Translation

import machine
from classmark.assignment.template import Template
from classmark.notebooks.cells import Cell
from classmark.notebooks.writing import write_notebook
from classmark.release.zipping import make_zip


def _function(check: PlainCheck) -> str:
    return f"def {check.label}(env):\n    {check.call('env')}\n"


def bundle_files(translation: Translation) -> dict[str, bytes]:
    files = {f"files/{name}": content for name, content in translation.files.items()}
    for question, checks in translation.checks.items():
        lines = ["from otter.test_files import test_case", "OK_FORMAT = False"]
        lines += [f"name = {question!r}", "points = None"]
        for check in checks:
            lines += [f"@test_case(points={check.points}, hidden={check.hidden})", _function(check)]
        files[f"tests/{question}.py"] = "\n".join(lines).encode()
    return files | {"otter_config.json": b"{}"}


def checked_last(notebook: Path) -> bytes:
    """Without its `grader.check` cells, so that otter runs the same checks at the end, as we do.

    An answer may call a function from further down.
    """
    cells = [cell for cell in cells_of(notebook) if not cell.id.startswith("check-")]
    return write_notebook(cells, notebook.stem)


def read_scores(results: Path) -> dict[str, float]:
    tests = json.loads(results.read_bytes())["tests"]
    return {test["name"]: test["score"] for test in tests if "score" in test}


def grade(
    translation: Translation, sample: list[Path], size: int, folder: Path
) -> tuple[float, Scores]:
    """The seconds that `otter run` would take for a class of this size, and the sample's scores."""
    bundle = folder / "autograder.zip"
    bundle.write_bytes(make_zip(bundle_files(translation)))

    def one(notebook: Path) -> float:
        out = machine.write_files(folder / notebook.stem, {notebook.name: checked_last(notebook)})
        return machine.run(["otter", "run", "-a", bundle, "-o", out, notebook.name], out).seconds

    # Each is timed by itself, so a core that waits for the sample's last one is not charged.
    each = sum(machine.side_by_side(one, sample)) / len(sample)
    scores = {path.stem: read_scores(folder / path.stem / "results.json") for path in sample}
    return each * size / machine.CORES, scores


def run_autograder(root: Path) -> list[object]:
    """What otter's script runs, after a conda activation that is left out here."""
    code = f"from otter.run.run_autograder import main; main({str(root)!r})"
    return [sys.executable, "-c", code]


def write_master(translation: Translation, folder: Path) -> Path:
    """The notebook from which `otter assign` makes the same release, and runs its solution."""
    template = Template(assignment := translation.assignment)
    secret = [n for n in translation.files if n.startswith(("plain/reference", "plain/test_hid"))]
    settings = {
        "files": [name for name in translation.files if name not in secret],
        "autograder_files": secret,
        "tests": {"files": True, "ok_format": False},
        "export_cell": {"pdf": False},
        "generate": True,
    }
    lines = [f"{key}: {json.dumps(value)}" for key, value in settings.items()]
    cells = [Cell("raw", "\n".join(["# ASSIGNMENT CONFIG", *lines]))]
    answers = template.answers(template.reference)
    for cell in template.cells:
        if question := template.question_of(cell):
            if cell.kind == "code":
                answer = f"# BEGIN SOLUTION\n{answers[question]}\n# END SOLUTION"
            else:
                answer = assignment.questions[question].answer
            cells += _question(question, Cell(cell.kind, answer), translation)
        elif cell.id == "start":
            cells.append(Cell("code", "from coursekit.lesson import when_ready"))
        elif cell.id.startswith("lesson-"):
            cells.append(cell)
    master = {f"{assignment.name}.ipynb": write_notebook(cells, assignment.name)}
    return machine.write_files(folder, translation.files | master) / f"{assignment.name}.ipynb"


def _question(name: str, answer: Cell, translation: Translation) -> list[Cell]:
    checks = translation.checks.get(name, [])
    cells = [Cell("raw", f"# BEGIN QUESTION\nname: {name}\nmanual: {json.dumps(not checks)}")]
    cells += [Cell("raw", "# BEGIN SOLUTION"), answer, Cell("raw", "# END SOLUTION")]
    if checks:
        cells.append(Cell("raw", "# BEGIN TESTS"))
        for check in checks:
            settings = f"points: {check.points}\nhidden: {check.hidden}"
            head = f'""" # BEGIN TEST CONFIG\n{settings}\n""" # END TEST CONFIG\n'
            cells.append(Cell("code", head + _function(check)))
        cells.append(Cell("raw", "# END TESTS"))
    return [*cells, Cell("raw", "# END QUESTION")]
