"""A new assignment, made from the files in classmark/starter."""

import re
import shutil
from pathlib import Path

from classmark.assignment.assignment import Assignment, Course
from classmark.errors import UserError
from classmark.files import write_whole
from classmark.notebooks.percent import read_percent
from classmark.notebooks.writing import write_notebook

_STARTER = Path(__file__).parents[1] / "starter"
_FOLDERS = ("assignments", "solutions")
_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]{0,39}")
_WINDOWS_DEVICE = re.compile(r"con|prn|aux|nul|(com|lpt)\d", re.IGNORECASE)


def create_assignment(course: Course, name: str) -> Assignment:
    refuse_name(course, name)
    made = []
    try:
        for part in _FOLDERS:
            (folder := course.root / part / name).mkdir(parents=True)
            made.append(folder)
            for path in (_STARTER / part).glob("*.tmpl"):
                write_whole(folder / path.stem, _filled(path, name).encode())
    except BaseException:  # half an assignment would keep its name taken
        for folder in made:
            shutil.rmtree(folder)
        raise
    return course.assignment(name)


def create_notebook(course: Course, name: str) -> Assignment:
    refuse_name(course, name)
    cells = read_percent(_filled(_STARTER / "notebook/notebook.py.tmpl", name))
    content = write_notebook((cell._replace(id="", metadata=None) for cell in cells), name)
    (folder := course.root / "assignments" / name).mkdir(parents=True)
    try:
        write_whole(folder / f"{name}.ipynb", content)
    except BaseException:
        shutil.rmtree(folder)
        raise
    return course.assignment(name)


def _filled(template: Path, name: str) -> str:
    title = re.sub(r"[_-]+", " ", name).strip()
    return template.read_text(encoding="utf-8").replace("@TITLE@", title[0].upper() + title[1:])


def refuse_name(course: Course, name: str) -> None:
    if not _NAME.fullmatch(name):
        raise UserError(
            f"{name!r} cannot name an assignment. Use up to 40 letters (A to Z), digits, _ and -, "
            "starting with a letter or a digit, as in homework_1."
        )
    if _WINDOWS_DEVICE.fullmatch(name):
        raise UserError(f"Students on Windows could not open {name}.ipynb. Choose another name.")
    for part in _FOLDERS:
        for path in (course.root / part).glob("*"):
            if path.name.lower() == name.lower():
                raise UserError(f"{path} is already there. Choose another name.")
