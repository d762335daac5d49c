"""Names outside ASCII, where the locale knows only ASCII."""

import csv
import os
import shutil
import sys
import zipfile

import pytest

from journey import classmark, run

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="others always have Unicode names")
ASCII = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
STUDENTS = ["Zoë", "é", "学生"]
API = "import sys, classmark; classmark.grade_class(*sys.argv[1:3], out=sys.argv[3], jobs=1)"


@pytest.fixture
def course(own_course, knn_release):
    """A course in a folder with an accent, and a class as a folder and as a zip."""
    root = own_course.rename(own_course.with_name("cours d'été"))
    solution = (knn_release / "solution.ipynb").read_bytes()
    (root / "Übung/Zoë").mkdir(parents=True)
    (root / "Übung/é.ipynb").write_bytes(solution)
    (root / "Übung/Zoë/Lösung.ipynb").write_bytes(solution)
    with zipfile.ZipFile(root / "Übung/学生.zip", "w") as archive:
        archive.writestr("作业/答案.ipynb", solution)
        archive.writestr("作业/données.csv", "1")
    shutil.make_archive(root / "Übung", "zip", root / "Übung")
    return root


def assert_all_graded(out):
    with (out / "grades.csv").open(encoding="utf-8-sig") as sheet:
        rows = [(row["student"], row["auto"]) for row in csv.DictReader(sheet)]
    assert rows == [(student, "22") for student in STUDENTS]
    assert sorted(os.listdir(out / "feedback")) == [f"{student}.html" for student in STUDENTS]


def test_the_command(course):
    printed = classmark("grade", "knn", "Übung", "--out", "résultats", cwd=course, **ASCII).stdout
    assert "résultats/grades.csv" in printed
    assert_all_graded(course / "résultats")
    assert (
        "3 unchanged" in classmark("grade", "knn", "Übung", "--out", "résultats", cwd=course).stdout
    )
    missing = classmark("check", "knn", "où.ipynb", cwd=course, code=1, **ASCII)
    assert missing.stderr == "classmark: où.ipynb does not exist.\n"


def test_building_with_a_file_that_has_an_accent(course):
    (course / "assignments/knn/mots clés.py").write_text("WORD = 'é'", encoding="utf-8")
    classmark("build", "knn", cwd=course, **ASCII)
    with zipfile.ZipFile(course / "dist/knn/autograder.zip") as archive:
        assert "course/assignments/knn/mots clés.py" in archive.namelist()


@pytest.mark.parametrize("handed_in", ["Übung", "Übung.zip"])
def test_the_python_api(course, handed_in):
    paths = [course / name for name in ("assignments/knn", handed_in, "résultats")]
    run(sys.executable, "-c", API, *paths, **ASCII)
    assert_all_graded(course / "résultats")
