"""The course that comes with classmark, and new course folders made from it."""

import secrets
import shutil
from pathlib import Path

import classmark
from classmark.assignment.assignment import Course
from classmark.assignment.config import FORMAT
from classmark.errors import UserError

_FOLDERS = ("assignments", "solutions", "data")
_SETTINGS = """\
# Hidden checks draw their inputs from this seed. Keep it, and this folder, from students.
format = {format}
seed = "{seed}"
"""


def _shipped() -> Path:
    package = Path(classmark.__file__).parent
    return package / "shipped" if (package / "shipped").is_dir() else package.parents[1]


def create_course(root: Path) -> Course:
    if taken := [name for name in ("course.toml", *_FOLDERS) if (root / name).exists()]:
        raise UserError(f"{root / taken[0]} is already there. Choose a new or empty folder.")
    litter = shutil.ignore_patterns("__pycache__", ".*")
    for name in _FOLDERS:
        shutil.copytree(
            _shipped() / name, root / name, ignore=litter, copy_function=shutil.copyfile
        )
    if not (root / ".gitignore").exists():
        (root / ".gitignore").write_text("dist/\ngrades/\n__pycache__/\n.pytest_cache/\n")
    (root / "course.toml").write_text(_SETTINGS.format(format=FORMAT, seed=secrets.token_hex(16)))
    return Course.open(root)
