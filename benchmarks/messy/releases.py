"""An assignment as its students get it, built by the `classmark` command."""

import ast
import json
import subprocess
import sys
import tomllib
import zipfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
SHIPPED = ("knn", "perceptron", "lda", "naive_bayes", "soft_set", "evaluation")
NAMES = ("parcels", *SHIPPED)


@dataclass(frozen=True)
class Release:
    name: str
    dist: Path
    kinds: dict[str, str]  # of every question but the written ones
    solutions: dict[str, str]  # the text of each file of solutions, by its stem
    template: dict[str, Any]  # the students' notebook

    @property
    def student_zip(self) -> Path:
        return self.dist / "student.zip"

    def lesson_names(self) -> set[str]:
        """The names that the lesson's own cells assign to."""
        return {
            node.id
            for cell in self.template["cells"]
            if cell["cell_type"] == "code" and cell["id"].startswith("lesson")
            for node in ast.walk(ast.parse("".join(cell["source"])))
            if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)
        }


def run_classmark(*arguments: object, folder: Path) -> None:
    command = [sys.executable, "-m", "classmark", *map(str, arguments)]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(f"{' '.join(command)} failed:\n{done.stdout}{done.stderr}")


def build(name: str, out: Path) -> Release:
    course = HERE.parents[1] if name in SHIPPED else HERE / name
    run_classmark("build", name, "--out", out, folder=course)
    config = tomllib.loads((course / "assignments" / name / "assignment.toml").read_text("utf-8"))
    kinds = {name: table.get("kind", "function") for name, table in config["questions"].items()}
    with zipfile.ZipFile(out / name / "student.zip") as archive:
        template = json.loads(archive.read(f"{name}.ipynb"))
    files = sorted((course / "solutions" / name).glob("*.py"))
    return Release(
        name,
        out / name,
        {question: kind for question, kind in kinds.items() if kind != "written"},
        {path.stem: path.read_text("utf-8") for path in files},
        template,
    )
