"""An otter bundle may list a package by its import name or its conda name."""

import json
import zipfile
from contextlib import closing

import pytest

from classmark.errors import UserError
from classmark.grading.grader import Grader
from classmark.grading.otter.bundle import Bundle
from classmark.grading.otter.environment import Environment
from classmark.jobs.autograders import open_autograder

TEST = {"name": "q", "points": 2, "suites": [{"cases": [{"code": ">>> name\n'sklearn'"}]}]}
FILES = {"otter_config.json": "{}", "tests/q.py": f"OK_FORMAT = True\ntest = {TEST!r}"}


def test_a_bundle_that_asks_for_sklearn_is_graded(tmp_path):
    with zipfile.ZipFile(path := tmp_path / "autograder.zip", "w") as archive:
        for name, text in (FILES | {"requirements.txt": "numpy\nsklearn"}).items():
            archive.writestr(name, text)
    cell = {"cell_type": "code", "source": "import sklearn\nname = sklearn.__name__"}
    work = {"hw.ipynb": json.dumps({"cells": [cell]}).encode()}
    with open_autograder(path) as autograder, closing(Grader(autograder, True)) as grader:
        assert grader.grade(work.copy).auto == 2


@pytest.fixture
def check(tmp_path):
    """Checks a list against our own packages and a few made-up ones."""
    for name in ("opencv_python_headless", "xgboost", "dask"):
        (tmp_path / f"{name}-1.0.dist-info").mkdir()
        (tmp_path / f"{name}-1.0.dist-info/METADATA").write_text(f"Name: {name}\nVersion: 1.0")
    (tmp_path / "only_a_folder").mkdir()
    environment = Environment(None)
    environment.paths.append(str(tmp_path))

    def run(pip="", conda="", ignored=()):
        files = FILES | {
            "requirements.txt": pip,
            "environment.yml": f"dependencies: [{conda}]",
            "classmark.toml": f"ignore_packages = {list(ignored)}",
        }
        contents = {name: text.encode() for name, text in files.items()}
        return environment.check(Bundle(contents, tmp_path / "autograder.zip"))

    return run


@pytest.mark.parametrize(
    "name",
    [
        "sklearn==0.0",
        "sklearn>=1",
        "PIL",
        "yaml",
        "dateutil",
        "zmq",
        "pickle",
        "cv2",
        "opencv-python",
    ],
)
def test_import_names_and_other_builds(check, name):
    assert check(pip=name) == []


@pytest.mark.parametrize(
    "name", ["matplotlib-base", "conda-forge::py-xgboost", "dask-core", "opencv", "py-opencv"]
)
def test_conda_names(check, name):
    assert check(conda=name) == []


def test_a_version_is_compared_with_the_real_package(check):
    [other] = check(pip="sklearn==0.22")
    assert other.startswith("scikit-learn ") and other.endswith("(not ==0.22)")


def test_what_is_missing_is_named_as_pip_knows_it(check):
    with pytest.raises(UserError, match=r"lacks: scikit-image, only-a-folder, tables\. "):
        check(pip="skimage\nonly-a-folder", conda="pytables")
    assert check(pip="skimage", conda="pytables", ignored=["scikit-image", "pytables"]) == []
