"""Writes each assignment's student notebook to a folder: `write_templates.py FOLDER`."""

import sys
from pathlib import Path

from classmark.assignment.assignment import Course
from classmark.assignment.template import Template
from classmark.files import write_whole


def main(folder: Path) -> None:
    course = Course.find(Path(__file__).parent)
    notebooks = {name: Template(course.assignment(name)).notebook() for name in course.names()}
    folder.mkdir(exist_ok=True)
    for path in folder.glob("*.ipynb"):
        if path.stem not in notebooks:
            path.unlink()
    for name, content in notebooks.items():
        write_whole(folder / f"{name}.ipynb", content)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
