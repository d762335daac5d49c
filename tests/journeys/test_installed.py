"""classmark installed outside its checkout, from a wheel and from a git URL."""

import os
import shutil
import zipfile

import pytest

from journey import CHECKOUT, NO_ROOT, grades, new_python, run, uv, work
from lms_files import write

SHIPPED = ("assignments", "solutions", "data")
LITTER = ("__pycache__/x.cpython-311.pyc", ".ipynb_checkpoints/x.py", ".DS_Store", "x.py~")


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The work tree as it stands, committed to a repository of its own."""
    root = tmp_path_factory.mktemp("repository")
    for name in ("autograder", *SHIPPED):
        shutil.copytree(CHECKOUT / name, root / name, ignore=shutil.ignore_patterns(".*", "*.pyc"))
    for name in ("pyproject.toml", "README.md", "LICENSE", "course.toml", ".gitignore"):
        shutil.copy(CHECKOUT / name, root)
    who = ["-c", "user.name=Synthetic", "-c", "user.email=synthetic@example.edu"]
    for command in (["init"], ["add", "."], [*who, "commit", "-m", "Everything"]):
        run("git", *command, cwd=root, GIT_CONFIG_GLOBAL=os.devnull)
    return root


@pytest.fixture(scope="module")
def wheel(repository, tmp_path_factory):
    for folder in ("autograder/classmark", "assignments/knn", "solutions/knn", "data"):
        write(repository / folder, dict.fromkeys(LITTER, ""))
    out = tmp_path_factory.mktemp("wheel")
    uv("build", "--wheel", "--out-dir", out, cwd=repository)
    (built,) = out.glob("*.whl")
    return built


def test_the_wheel_holds_the_committed_files_and_no_others(repository, wheel):
    def committed(*folders):
        return run("git", "ls-files", *folders, cwd=repository).stdout.splitlines()

    expected = {name.removeprefix("autograder/") for name in committed("autograder")}
    expected |= {f"classmark/shipped/{name}" for name in committed(*SHIPPED)}
    names = zipfile.ZipFile(wheel).namelist()
    assert {name for name in names if ".dist-info/" not in name} == expected
    assert any(name.endswith(".dist-info/licenses/LICENSE") for name in names)


@pytest.mark.parametrize("origin", ["wheel", pytest.param("git", marks=pytest.mark.slow)])
def test_init_build_grade_and_demo(origin, repository, wheel, tmp_path):
    source = wheel if origin == "wheel" else f"classmark @ git+{repository.as_uri()}"
    python = new_python(tmp_path / "venv", source)
    where = run(python, "-c", "import classmark; print(classmark.__file__)", cwd=tmp_path).stdout
    assert where.startswith(str(tmp_path))
    command, course = python.with_name("classmark"), tmp_path / "course"

    run(command, "init", "course", cwd=tmp_path)
    assert sorted(os.listdir(course / "solutions")) == sorted(os.listdir(repository / "solutions"))
    run(command, "build", "knn", cwd=course)
    release = course / "dist/knn"
    bundled = zipfile.ZipFile(release / "autograder.zip").namelist()
    assert not [name for name in bundled if "shipped/" in name]

    handed_in = {"right.ipynb": work(release), "wrong.ipynb": work(release, NO_ROOT)}
    run(command, "grade", "knn", write(tmp_path / "class", handed_in), cwd=course)
    rows = grades(course / "grades/knn")
    assert 18 <= float(rows["wrong"]["auto"]) < float(rows["right"]["auto"]) == 22

    said = run(command, "demo", "--students", "8", cwd=tmp_path).stdout
    assert "synthetic-0008" in (tmp_path / said.rpartition("Report: ")[2].strip()).read_text()
    rows = grades(tmp_path / "classmark-demo/grades/knn")
    assert len(rows) == 8 and len({row["auto"] for row in rows.values()}) > 1
