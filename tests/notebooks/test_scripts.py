"""Notebooks that students exported as scripts."""

import subprocess
import sys
from contextlib import closing
from pathlib import Path

import jupytext
import nbformat
from nbconvert import PythonExporter

from classmark.assignment.assignment import Course
from classmark.assignment.template import Template
from classmark.grading.grader import Grader
from classmark.grading.native.autograder import NativeAutograder
from classmark.notebooks.reading import read_notebook


def as_colab_exports(notebook):
    cells = (c.source if c.cell_type == "code" else f'"""{c.source}"""' for c in notebook.cells)
    return '# -*- coding: utf-8 -*-\n"""lda.ipynb"""\n\n' + "\n\n".join(cells)


def test_exports_earn_what_the_notebook_does():
    assignment = Course.open(Path(__file__).parents[2]).assignment("lda")
    notebook = nbformat.reads(Template(assignment).solution(), 4)
    scripts = {
        "Jupyter": PythonExporter().from_notebook_node(notebook)[0],
        "VS Code": jupytext.writes(notebook, "py:percent"),
        "Colab": as_colab_exports(notebook),
    }
    full = sum(question.points for question in assignment.automatic.values())
    with closing(Grader(NativeAutograder(assignment), True)) as grader:
        for editor, script in scripts.items():
            files, lines = {"lda.py": script.encode()}, script.split("\n")
            assert grader.grade(files.copy).auto == full, editor
            for cell in read_notebook("lda.py", script.encode()).cells:
                assert lines[cell.line - 1].endswith(cell.source.partition("\n")[0]), editor


def test_reading_a_submission_imports_no_notebook_library():
    program = """if True:
        import sys
        from classmark.notebooks.opening import open_submission
        for files in ({"a.ipynb": b'{"cells": []}'}, {"a.py": b"# %%\\nx = 1"}):
            open_submission(files, "a.ipynb", lambda notebook: (1, 1))
        sys.exit("nbformat" in sys.modules)"""
    subprocess.run([sys.executable, "-c", program], check=True)
