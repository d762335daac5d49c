"""An assignment's checks as plain functions, for graders that run them in the student's kernel."""

import ast
import json
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from classmark import kit
from classmark.assignment.assignment import Assignment
from classmark.assignment.checks import Checks
from classmark.kit.fixtures import PUBLIC_SEED

IMPORT = "from plain import fixtures as _fixtures"


class PlainCheck(NamedTuple):
    module: str
    name: str
    points: float
    hidden: bool

    @property
    def label(self) -> str:
        return f"{self.module}_{self.name}"

    def call(self, namespace: str) -> str:
        return f"{IMPORT}; _fixtures.run({namespace}, {self.module!r}, {self.name!r})"


class Translation:
    def __init__(self, assignment: Assignment) -> None:
        self.assignment = assignment
        with closing(Checks(assignment)) as checks:
            self.checks = {
                question: [
                    PlainCheck(c.item.path.stem, c.item.name, checks.points[c], c.hidden)
                    for c in found
                ]
                for question, found in checks.by_question.items()
            }
            seeds = {
                c.item.path.stem: assignment.seed if c.hidden else PUBLIC_SEED
                for c in checks.points
            }
        settings = {"variables": [*assignment.variables], "figures": checks.figures, "seeds": seeds}
        kit_folder = Path(kit.__file__).parent
        copied = {
            "coursekit/lesson.py": kit_folder / "lesson.py",
            **{f"plain/{path.name}": path for path in kit_folder.glob("*.py")},
            "plain/fixtures.py": Path(__file__).with_name("plain_fixtures.py"),
            "plain/reference.py": assignment.solutions / "reference.py",
        }
        self.files = {
            **assignment.handouts,
            **{name: path.read_bytes() for name, path in copied.items()},
            **{f"plain/{path.name}": _without_pytest(path) for path in assignment.check_files},
            "plain/settings.json": json.dumps(settings).encode(),
        }


def _without_pytest(path: Path) -> bytes:
    tree = ast.parse(path.read_bytes())
    tree.body = [node for node in tree.body if ast.unparse(node) != "import pytest"]
    for node in tree.body:
        if isinstance(node, ast.FunctionDef):
            marks = node.decorator_list
            node.decorator_list = [m for m in marks if "mark.question" not in ast.unparse(m)]
    if "pytest." in (text := ast.unparse(tree)):
        raise RuntimeError(f"{path} uses more of pytest than can be translated")
    return text.encode()
