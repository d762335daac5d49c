"""Follows docs/tutorial.md to the letter."""

import os
import re
import subprocess
import sys
from pathlib import Path

PAGE = Path(__file__).parents[2] / "docs/tutorial.md"
BLOCK = re.compile(r"(?ms)^(?:Save as `([^`\n]+)`:\n\n)?```(\w+)\n(.*?)^```$")


def test_the_tutorial_works_as_written(tmp_path):
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    folder, printed = tmp_path, ""
    for file, language, text in BLOCK.findall(PAGE.read_text(encoding="utf-8")):
        if file:
            (folder / file).parent.mkdir(exist_ok=True)
            (folder / file).write_text(text, encoding="utf-8")
        elif language == "sh":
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
