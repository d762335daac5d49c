"""Every shipped assignment: built, verified, and run in a real kernel."""

import os
import shutil
import sys
import tomllib

import pytest

from journey import CHECKOUT, classmark, unzip
from kernels import open_notebook

pytestmark = pytest.mark.slow
CONFIGS = {
    path.parent.name: tomllib.loads(path.read_text(encoding="utf-8"))
    for path in sorted(CHECKOUT.glob("assignments/*/assignment.toml"))
}


@pytest.fixture(params=CONFIGS)
def name(request):
    folder = os.environ.get("CLASSMARK_DATA")
    for download in CONFIGS[request.param].get("downloads", {}).values():
        if not (folder and os.path.isfile(os.path.join(folder, download["member"]))):
            pytest.skip(f"CLASSMARK_DATA names no folder with {download['member']}")
    return request.param


def test_it_verifies(name, built_course):
    classmark("verify", name, "--seeds", "2", cwd=built_course)


def test_the_template_and_the_solution_run_from_top_to_bottom(name, built_course, tmp_path):
    classmark("build", name, "--out", tmp_path, cwd=built_course)
    path = unzip(tmp_path / name / "student.zip", tmp_path / "student") / f"{name}.ipynb"

    def run_all():
        """What the checks showed, and all that the notebook showed."""
        with open_notebook(path, sys.executable, tmp_path) as notebook:
            shown = notebook.run_all()
        everything = "\n".join(shown.values())
        assert "Traceback" not in everything and "Warning:" not in everything
        return [text for cell, text in shown.items() if cell.startswith("check-")], everything

    checks, _ = run_all()
    assert checks and not [text for text in checks if "passed!" in text]

    shutil.copy(tmp_path / name / "solution.ipynb", path)
    checks, everything = run_all()
    assert not [text for text in checks if "passed!" not in text]
    assert "This cell needs" not in everything
