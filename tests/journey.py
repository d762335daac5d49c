"""Using classmark as its users do: through its command, with files."""

import csv
import io
import json
import os
import subprocess
import sys
import zipfile
from pathlib import Path

from uv import find_uv_bin

CHECKOUT = Path(__file__).parents[1]
CLASSMARK = [sys.executable, "-m", "classmark"]

# Edits that spoil the KNN solution. A public check sees the first; only a hidden one the second.
NO_ROOT = (" ** (1 / p)", "")
UNSORTED_KS = ("sorted(ks)", "list(ks)")


def environment(**changes):
    """A user's variables, with these changes. None takes one away."""
    ours = ("PYTEST_", "PYTHONPATH", "VIRTUAL_ENV", "JPY_")
    merged = {name: text for name, text in os.environ.items() if not name.startswith(ours)}
    return {name: str(text) for name, text in (merged | changes).items() if text is not None}


def run(*command, cwd=None, code=0, **variables):
    """Run a command, and insist on its exit code unless `code` is None."""
    done = subprocess.run(
        command, cwd=cwd, env=environment(**variables), capture_output=True, text=True, timeout=1200
    )
    assert code in (None, done.returncode), f"{command}\n{done.stdout}\n{done.stderr}"
    return done


def classmark(*args, **options):
    return run(*CLASSMARK, *args, **options)


def uv(*args, **options):
    return run(find_uv_bin(), "--quiet", "--no-python-downloads", *args, **options)


def new_python(folder, *requirements):
    """The Python of a new environment that holds only these."""
    uv("venv", "--python", sys.executable, folder, cwd=folder.parent)
    python = folder / "bin/python"
    uv("pip", "install", "--python", python, *requirements, cwd=folder.parent)
    return python


def unzip(archive, folder):
    with zipfile.ZipFile(archive) as opened:
        opened.extractall(folder)
    return folder


def edit(path, old, new):
    text = path.read_text(encoding="utf-8")
    assert old in text
    path.write_text(text.replace(old, new), encoding="utf-8")


def work(release, *edits):
    """A submission's text: the solution notebook, with each (old, new) edit made."""
    notebook = json.loads((release / "solution.ipynb").read_bytes())
    for old, new in edits:
        (cell,) = (cell for cell in notebook["cells"] if old in "".join(cell["source"]))
        cell["source"] = "".join(cell["source"]).replace(old, new)
    return json.dumps(notebook)


def grades(folder):
    """The rows of grades.csv, by student."""
    text = (folder / "grades.csv").read_text(encoding="utf-8-sig")
    return {row["student"]: row for row in csv.DictReader(io.StringIO(text))}
