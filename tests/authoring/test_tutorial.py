"""Follows docs/tutorial.md to the letter."""

import os
import re
import subprocess
import sys
from pathlib import Path

import nbformat

from one_notebook import as_notebook, raw, run_all
from one_notebook import text as prose

PAGE = Path(__file__).parents[2] / "docs/tutorial.md"
BLOCK = re.compile(r"(?ms)^(?:Save as `([^`\n]+)`:\n\n)?```(\w+)\n(.*?)^```$")
CELLS = {"python": str, "markdown": prose, "toml": raw}


def save_and_run(cells, path):
    shown = run_all(notebook := as_notebook(cells), path.parent)
    assert (shown.count("passed  "), shown.count("caught by  ")) == (5, 1), shown
    nbformat.write(notebook, path)


def test_the_tutorial_works_as_written(tmp_path):
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    folder, printed, cells = tmp_path, "", []
    for file, language, text in BLOCK.findall(PAGE.read_text(encoding="utf-8")):
        if file:
            (folder / file).parent.mkdir(exist_ok=True)
            (folder / file).write_text(text, encoding="utf-8")
        elif language in CELLS:
            cells.append(CELLS[language](text.strip()))
        elif language == "sh":
            if cells:
                save_and_run(cells, folder / "assignments/clusters/clusters.ipynb")
                cells = []
            done = subprocess.run(
                ["sh", "-ec", f"{text}pwd"],
                cwd=folder,
                env=environment,
                capture_output=True,
                text=True,
            )
            assert done.returncode == 0, text + done.stdout + done.stderr
            *printed, folder = done.stdout.splitlines()
            folder = Path(folder)
        else:
            assert language == "text", f"this block is neither saved nor run:\n{text}"
            assert [line for line in text.splitlines() if line not in printed] == []
    assert (folder / "grades/clusters/report/index.html").is_file()
    assert len(list((folder / "grades/clusters/feedback").glob("**/*.html"))) == 3
