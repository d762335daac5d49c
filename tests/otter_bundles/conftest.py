"""A small otter assignment, bundled by otter itself."""

import json
import zipfile
from contextlib import chdir, closing

import pytest
from otter.cli import cli

from classmark.grading.grader import Grader
from classmark.jobs.autograders import open_autograder


def doctests(name, *cases, **options):
    test = {"name": name, "suites": [{"cases": list(cases)}], **options}
    return f"OK_FORMAT = True\ntest = {test!r}"


TESTS = {
    "square": doctests(
        "square",
        {"code": ">>> square(3)\n9", "hidden": False, "failure_message": "Try 3 by hand."},
        {"code": ">>> square(-731)\n534361"},
        points=2,
    ),
    "mean": """
from otter.test_files import test_case
OK_FORMAT = False
name = "mean"

@test_case(points=1)
def test_file(mean):
    assert mean([float(line) for line in open("data/heights.txt")]) == 170

@test_case(points=2, hidden=True)
def test_secret(env):
    assert env["mean"]([4099, 4101]) == 4100, "the secret is 4100"
""",
    "draw": doctests("draw", {"code": ">>> draw\n(51, 81)", "hidden": False}, points=1),
    "figures": doctests("figures", {"code": ">>> figures\n[]", "hidden": False}, points=1),
    "both": doctests(
        "both", {"code": ">>> x\n1"}, {"code": ">>> y\n2"}, points=1, all_or_nothing=True
    ),
}


@pytest.fixture(scope="session")
def generated(tmp_path_factory):
    folder = tmp_path_factory.mktemp("generated")
    files = {f"tests/{name}.py": source for name, source in TESTS.items()}
    files["data/heights.txt"] = "160\n180\n"
    files["otter_config.json"] = json.dumps({"seed": 42, "points_possible": 16})
    for name, text in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text)
    with chdir(folder):
        cli(["generate", "-o", "hw-autograder.zip", "data"], standalone_mode=False)
    return folder / "hw-autograder.zip"


@pytest.fixture(scope="session")
def altered(generated, tmp_path_factory):
    """The bundle with some files replaced. Keywords go into otter_config.json."""

    def alter(files=(), **config):
        with zipfile.ZipFile(generated) as archive:
            contents = {name: archive.read(name) for name in archive.namelist()}
        path = tmp_path_factory.mktemp("course") / "autograder" / generated.name
        path.parent.mkdir()
        with zipfile.ZipFile(path, "w") as archive:
            for name, content in (
                contents | {"otter_config.json": json.dumps(config)} | dict(files)
            ).items():
                archive.writestr(name, content)
        return path

    return alter


@pytest.fixture(scope="session")
def notebook():
    """Cells are code, or `(source, metadata)`, or Markdown after "md:"."""

    def make(*sources, metadata=None):
        cells = []
        for number, given in enumerate(sources):
            source, options = given if isinstance(given, tuple) else (given, {})
            cell = {"id": f"c{number}", "metadata": options, "source": source.removeprefix("md:")}
            code = {"cell_type": "code", "execution_count": None, "outputs": []}
            cells.append(cell | ({"cell_type": "markdown"} if source.startswith("md:") else code))
        kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
        document = {"cells": cells, "metadata": {"kernelspec": kernel, **(metadata or {})}}
        return json.dumps(document | {"nbformat": 4, "nbformat_minor": 5}).encode()

    return make


@pytest.fixture(scope="session")
def grader(altered):
    path = altered({"classmark.toml": "seconds = 0.5\nmemory_mb = 300"}, assignment_name="hw")
    with open_autograder(path) as autograder, closing(Grader(autograder, confined=True)) as grader:
        yield grader


@pytest.fixture(scope="session")
def grade(grader, notebook):
    def run(*cells, name="hw.ipynb", files=(), assignment="hw"):
        content = notebook(*cells, metadata={"otter": {"assignment_name": assignment}})
        return grader.grade(lambda: {name: content, **dict(files)})

    return run
