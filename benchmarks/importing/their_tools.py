"""Scores from otter and nbgrader themselves: for each notebook, the points of each test."""

import copy
import json
import os
import shutil
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

import nbformat
from damage import Damage

from classmark.assignment.importing.original import Original, TestPart

Scores = dict[str, dict[str, float]]  # by notebook, then by the number of the test's cell


def their_scores(original: Original, top: Path, damages: Sequence[Damage], work: Path) -> Scores:
    """`top` is the source's own folder, which holds all that it needs."""
    # Both tools start `python` and `jupyter` by name.
    os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    shutil.rmtree(work, ignore_errors=True)
    work.mkdir(parents=True)
    tests = [part for part in original.parts if isinstance(part, TestPart)]
    if original.tool == "otter":
        master = shutil.copytree(top, work / "source") / original.path.relative_to(top)
        return _otter(master, tests, damages)
    return _nbgrader(original.path, tests, damages, work)


def _run(folder: Path, *command: str) -> None:
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(f"{' '.join(command)} failed:\n{done.stderr[-1500:]}")


def _variants(solved, blank, is_answer, damages):
    answers, starters = ([c for c in nb.cells if is_answer(c)] for nb in (solved, blank))
    yield "solved", solved
    yield "blank", blank
    for damage in damages:
        notebook = copy.deepcopy(solved)
        cell = notebook.cells[solved.cells.index(answers[damage.answer])]
        cell.source = damage.applied(cell.source, starters[damage.answer].source)
        yield damage.name, notebook


def _otter(master: Path, tests: Sequence[TestPart], damages: Sequence[Damage]) -> Scores:
    from otter.api import grade_submission

    _run(master.parent, "otter", "assign", "--no-pdfs", "--no-run-tests", master.name, "dist")
    dist = master.parent / "dist"
    solved, blank = (nbformat.read(dist / d / master.name, 4) for d in ("autograder", "student"))
    code = [[cell for cell in nb.cells if cell.cell_type == "code"] for nb in (solved, blank)]
    for one, other in zip(*code, strict=True):
        one.metadata.answer = other.metadata.answer = "SOLUTION" in one.source
    settings = json.loads((dist / "autograder/otter_config.json").read_bytes())
    scores: Scores = {}
    for name, notebook in _variants(solved, blank, lambda c: c.metadata.get("answer"), damages):
        notebook.metadata.setdefault("otter", {})["assignment_name"] = settings.get(
            "assignment_name"
        )
        nbformat.write(notebook, dist / master.name)
        bundle = next(dist.glob("autograder/*autograder*.zip"))
        results = grade_submission(str(dist / master.name), str(bundle), quiet=True).results
        scores[name] = {}
        for label, file in results.items():
            own = [test for test in tests if test.label == label]
            for test, case in zip(own, file.test_case_results, strict=True):
                passed = file.passed_all if file.all_or_nothing else case.passed
                scores[name][str(test.number)] = case.test_case.points * passed
    return scores


def _nbgrader(
    path: Path, tests: Sequence[TestPart], damages: Sequence[Damage], work: Path
) -> Scores:
    from nbgrader.api import Gradebook

    source = work / "source/work"
    shutil.copytree(path.parent, source, ignore=shutil.ignore_patterns("*.ipynb", ".*"))
    shutil.copy(path, source / "work.ipynb")
    (work / "nbgrader_config.py").write_text(
        "c.CourseDirectory.course_id = 'course'\nc.Execute.kernel_name = 'python3'\n"
    )
    _run(work, "nbgrader", "update", "source")
    _run(work, "nbgrader", "generate_assignment", "work")
    written, blank = (nbformat.read(work / d / "work/work.ipynb", 4) for d in ("source", "release"))
    solved = copy.deepcopy(blank)

    def is_answer(cell):
        return cell.cell_type == "code" and cell.metadata.get("nbgrader", {}).get("solution")

    for cell, own in zip(solved.cells, written.cells, strict=True):
        cell.source = own.source if is_answer(cell) else cell.source
    names = []
    for name, notebook in _variants(solved, blank, is_answer, damages):
        names.append(name)
        folder = shutil.copytree(work / "release/work", work / "submitted" / name / "work")
        nbformat.write(notebook, folder / "work.ipynb")
    _run(work, "nbgrader", "autograde", "work")
    with Gradebook(f"sqlite:///{work}/gradebook.db") as book:
        return {
            name: {
                str(test.number): book.find_grade(test.label, "work", "work", name).auto_score or 0
                for test in tests
            }
            for name in names
        }
