"""The student's way, with a real kernel and real otter, where classmark is not installed."""

import shutil
import zipfile

import nbformat
import pytest

from journey import NO_ROOT, classmark, grades, new_python, run, unzip
from kernels import open_notebook

MOCK_COLAB = """
import shutil, sys, types

def upload():
    shutil.copy({archive!r}, "student (1).zip")
    uploads.append("student (1).zip")
    return {{"student (1).zip": b""}}

uploads = []
colab = sys.modules["google.colab"] = types.ModuleType("google.colab")
colab.files = types.SimpleNamespace(upload=upload)
sys.modules["google"] = types.ModuleType("google")
type(get_ipython()).__module__ = "google.colab._shell"  # how otter tells where it is
"""


@pytest.fixture(scope="module")
def python(knn_release, tmp_path_factory):
    folder = unzip(knn_release / "student.zip", tmp_path_factory.mktemp("laptop"))
    python = new_python(folder / "venv", "pip", "-r", "requirements.txt")
    assert "No module named" in run(python, "-c", "import classmark", cwd=folder, code=1).stderr
    return python


@pytest.fixture(scope="module")
def answers(knn_release):
    cells = nbformat.read(knn_release / "solution.ipynb", 4).cells
    return {cell.id: cell.source for cell in cells if cell.id.startswith("answer-")}


def checks(shown):
    found = [text for cell, text in shown.items() if cell.startswith("check-")]
    assert len(found) == 8
    return found


def test_from_the_zip_to_the_grade(knn_release, python, answers, tmp_path):
    folder = unzip(knn_release / "student.zip", tmp_path / "my homework")
    shutil.copy(folder / "knn.ipynb", folder / "a backup.ipynb")
    with open_notebook(folder / "knn.ipynb", python, tmp_path) as notebook:
        untouched = notebook.run_all()
        assert not any("Traceback" in text for text in untouched.values())
        assert not any("passed" in text for text in checks(untouched))
        waiting = [name for name, text in untouched.items() if "This cell needs" in text]
        assert waiting and not any("<Figure" in untouched[name] for name in waiting)
        (blank,) = folder.glob("*.zip")
        (tmp_path / "class").mkdir()
        shutil.copy(blank, tmp_path / "class/blank.zip")

        first = "answer-minkowski_distances"
        notebook.cell(first).source = answers[first].replace(*NO_ROOT)
        notebook.run(first)
        failure = notebook.run("check-minkowski_distances")
        assert "minkowski_distances([[0., 0.]], [[3., 4.]], p=2)" in failure
        assert "expected [[5.]], got [[25.]]" in failure
        assert "Hint: These are the sums of powers." in failure
        assert "Error at line" not in failure
        assert "is not in knn.ipynb. Save" in notebook.run("export")

        for name, answer in answers.items():
            notebook.cell(name).source = answer
        notebook.save()
        finished = notebook.run_all()
    for text in checks(finished):
        assert "passed" in text and "hidden check" in text and "remain" in text
    assert not any("This cell needs" in text for text in finished.values())
    assert "Save" not in finished["export"]

    (export,) = folder.glob("*.zip")  # no earlier one is left to hand in by mistake
    assert "knn.ipynb" in zipfile.ZipFile(export).namelist()
    export.rename(tmp_path / "class/finished.zip")
    classmark("grade", knn_release / "autograder.zip", "class", cwd=tmp_path)
    rows = grades(tmp_path / "grades/knn")
    assert {student: float(row["auto"]) for student, row in rows.items()} == {
        "blank": 0,
        "finished": 22,
    }


def test_on_colab_the_first_cell_fetches_the_rest(knn_release, python, answers, tmp_path):
    (content := tmp_path / "content").mkdir()
    shutil.copy(unzip(knn_release / "student.zip", tmp_path / "unzipped") / "knn.ipynb", content)
    with open_notebook(content / "knn.ipynb", python, tmp_path) as notebook:
        notebook.path.unlink()  # Colab keeps the notebook in Drive, out of the kernel's sight
        notebook.evaluate(MOCK_COLAB.format(archive=str(knn_release / "student.zip")))
        assert "Choose the student.zip" in notebook.run("start")
        notebook.run("start")
        assert notebook.evaluate("len(uploads), grader.interpreter.name") == "(1, 'COLAB')"

        notebook.evaluate("import numpy as np")
        notebook.evaluate(answers["answer-minkowski_distances"])
        assert "passed" in notebook.run("check-minkowski_distances")
        assert "Download .ipynb" in notebook.run("export")
    assert (content / "data/iris.csv").is_file()
