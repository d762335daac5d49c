"""KNN notebooks with one thing changed, and a course that grades them with short time limits."""

import csv
import io
import json
import random
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path
from textwrap import dedent

from classmark.assignment.assignment import Course
from classmark.assignment.template import Template
from classmark.gradebook.store import Gradebook
from classmark.notebooks.cells import Cell
from classmark.notebooks.writing import write_notebook

REPOSITORY = Path(__file__).parents[1]
KNN = Course.open(REPOSITORY).assignment("knn")
TEMPLATE = Template(KNN)
ANSWERS = TEMPLATE.answers(TEMPLATE.reference)
POINTS = {name: question.points for name, question in KNN.automatic.items()}


def make_course(root):
    for folder in ("assignments/knn", "solutions/knn", "data"):
        shutil.copytree(REPOSITORY / folder, root / folder, ignore=shutil.ignore_patterns("__*"))
    (root / "course.toml").write_text('format = 1\nseed = "a seed that only the tests know"\n')
    with (root / "assignments/knn/assignment.toml").open("a") as config:
        config.write("\n[limits]\ncall_seconds = 0.3\n")
    return root


def code(source):
    return Cell("code", dedent(source).strip("\n"))


def cells(*extra, **answers):
    """The solved notebook, with these answers in place of the right ones and cells at the end."""
    filled = TEMPLATE.filled(ANSWERS | {name: code(text).source for name, text in answers.items()})
    return [*filled, *(cell if isinstance(cell, Cell) else code(cell) for cell in extra)]


def saved(notebook_cells):
    return write_notebook(notebook_cells, "knn")


def notebook(*extra, **answers):
    return saved(cells(*extra, **answers))


def starting_with(question, lines):
    """The right answer, with these lines first in its body."""
    head, quotes, body = ANSWERS[question].rpartition('"""\n')
    inserted = "".join(f"    {line}\n" for line in code(lines).source.split("\n"))
    return {question: head + quotes + inserted + body}


def edited(content, change):
    document = json.loads(content)
    change(document)
    return json.dumps(document).encode()


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def classmark(*args, cwd, **options):
    command = [sys.executable, "-m", "classmark", *map(str, args)]
    return subprocess.run(command, cwd=cwd, capture_output=True, text=True, **options)


def read_sheet(out):
    with (out / "grades.csv").open(encoding="utf-8-sig", newline="") as sheet:
        return list(csv.DictReader(sheet))


def graded_in_another_order(course, assignment, folder, scratch):
    """The rows of a class that one process grades in a shuffled order, under their own names."""
    files = sorted(folder.iterdir())
    (scratch / "shuffled").mkdir()
    for turn, file in enumerate(random.Random(1).sample(files, len(files))):
        shutil.copy(file, scratch / "shuffled" / f"x{turn:03} {file.name}")
    out = scratch / "shuffled grades"
    done = classmark("grade", assignment, scratch / "shuffled", "--out", out, "-j", 1, cwd=course)
    assert done.returncode == 0, done.stderr
    rows = [row | {"student": row["student"][5:]} for row in read_sheet(out)]
    return by_student(rows)


def by_student(rows):
    """A sheet guards a name that looks like a formula with an apostrophe."""
    return {row["student"].lstrip("'"): row | {"student": "", "file": ""} for row in rows}


def read_results(out):
    with Gradebook.open(out) as book:
        return {row.submission.student: row.result for row in book.rows()}
