"""An assignment in one notebook, written cell by cell."""

import json
import zipfile

import nbformat
from nbclient import NotebookClient

import classmark
from classmark.assignment.assignment import Course
from classmark.assignment.template import Template

SEED = 'format = 1\nseed = "a seed that is secret"\n'


def text(source):
    return nbformat.v4.new_markdown_cell(source)


def raw(source):
    return nbformat.v4.new_raw_cell(source)


def as_notebook(cells):
    notebook = nbformat.v4.new_notebook()
    notebook.cells = [
        nbformat.v4.new_code_cell(cell.strip("\n")) if isinstance(cell, str) else cell
        for cell in cells
    ]
    notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
    return notebook


def run_all(notebook, folder):
    """What each cell showed in a real kernel. An error in any of them is raised."""
    NotebookClient(notebook, resources={"metadata": {"path": folder}}).execute()
    outputs = (output for cell in notebook.cells for output in cell.get("outputs", ()))
    return "".join(o.get("text") or f"{o.data['text/plain']}\n" for o in outputs)


class Homework:
    def __init__(self, root, cells):
        self.root, self.folder = root, root / "assignments/hw"
        self.path = self.folder / "hw.ipynb"
        self.folder.mkdir(parents=True)
        (root / "course.toml").write_text(SEED)
        nbformat.write(as_notebook(cells), self.path)

    def open(self):
        return Course.open(self.root).assignment("hw")

    def handed_out(self):
        with zipfile.ZipFile(self.root / "dist/hw/student.zip") as archive:
            return {name: archive.read(name).decode() for name in archive.namelist()}

    def starters(self):
        cells = json.loads(Template(self.open()).notebook())["cells"]
        return {cell["id"].removeprefix("answer-"): "".join(cell["source"]) for cell in cells}

    def grade(self, answers, more=()):
        notebook = nbformat.reads(Template(self.open()).notebook(answers).decode(), 4)
        notebook.cells += as_notebook(more).cells
        nbformat.write(notebook, self.root / "work.ipynb")
        return classmark.grade_one(self.folder, self.root / "work.ipynb")
