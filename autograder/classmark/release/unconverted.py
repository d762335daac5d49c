"""Refuses the marks of otter and nbgrader in anything that students would get."""

from pathlib import Path

from classmark.assignment.config import error_at
from classmark.assignment.foreign_marks import foreign_mark_in
from classmark.assignment.lesson import Lesson
from classmark.assignment.template import Template

_CODE_AND_TEXT = (".py", ".pyx", ".md", ".qmd", ".Rmd", ".txt", ".sql", ".sh")


def refuse_foreign_marks(template: Template) -> None:
    assignment, lesson = template.assignment, template.lesson
    for number, cell in enumerate(lesson.cells):
        if cell.source and number not in template.asked_in:
            lesson.refuse_foreign_marks(number)
    if notebook := assignment.notebook:
        given = [(part, part.solution.given) for part in notebook.answers]
        given += [(part, part.text) for part in notebook.parts if part.role == "public"]
        for part, text in given:
            if found := foreign_mark_in(text):
                raise part.complain(*found)
    reference = template.reference
    for number in sorted(reference.given):
        if found := foreign_mark_in(reference.lines[number - 1]):
            raise error_at(reference.path, number, found[1])
    files = [assignment.stored("files", name) for name in assignment.config.files]
    files += [assignment.folder / "data" / name for name in assignment.config.data]
    for path in [*assignment.public_check_files, *filter(Path.is_file, files)]:
        if path.suffix == ".ipynb":
            other = Lesson(path)
            for number in range(len(other.cells)):
                other.refuse_foreign_marks(number)
        elif path.suffix in _CODE_AND_TEXT and (
            found := foreign_mark_in(path.read_text(encoding="utf-8-sig", errors="replace"))
        ):
            raise error_at(path, *found)
