"""Turns what the TA named, an assignment or an autograder.zip, into an autograder."""

import io
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from classmark.assignment.assignment import Assignment, Course, is_assignment
from classmark.errors import Refused, UserError
from classmark.grading.autograder import Autograder
from classmark.grading.native.autograder import NativeAutograder
from classmark.notebooks.zips import Allowance, read_zip

_OURS = "course/course.toml"


@contextmanager
def open_autograder(name_or_zip: str | Path, python: str | None = None) -> Iterator[Autograder]:
    path = Path(name_or_zip)
    if path.suffix.lower() == ".zip" or path.is_file():
        with open_bundle(path.read_bytes(), path.resolve(), python) as autograder:
            yield autograder
    else:
        _refuse_python(python)
        yield NativeAutograder(find_assignment(path))


def find_assignment(path: Path) -> Assignment:
    """By its folder, or by its name in the course that we are in."""
    is_folder = is_assignment(path.resolve())
    name = path.resolve().name if is_folder else path.name
    return Course.find(path if is_folder else Path()).assignment(name)


@contextmanager
def open_bundle(content: bytes, path: Path, python: str | None = None) -> Iterator[Autograder]:
    try:
        files = read_zip(io.BytesIO(content), Allowance())
    except Refused as refusal:
        raise UserError(f"{path} cannot be used: {refusal}.") from None
    if _OURS not in files:
        yield _otter_autograder(files, path, python)
        return
    _refuse_python(python)
    with tempfile.TemporaryDirectory(prefix="classmark-bundle-") as folder:
        for name, data in files.items():
            if name.startswith("course/"):
                Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
                Path(folder, name).write_bytes(data)
        course = Course.open(Path(folder, "course"))
        yield NativeAutograder(course.assignment(course.names()[0]))


def _otter_autograder(files: dict[str, bytes], path: Path, python: str | None) -> Autograder:
    from classmark.grading.otter.autograder import OtterAutograder
    from classmark.grading.otter.bundle import Bundle, made_by_otter

    if not made_by_otter(files):
        raise UserError(f"{path} is not an autograder.zip made by classmark or by otter.")
    autograder = OtterAutograder(Bundle(files, path), python)
    if autograder.other_versions:
        versions = ", ".join(autograder.other_versions)
        print(f"Warning: {path.name} asks for other versions than {versions}.", file=sys.stderr)
    return autograder


def _refuse_python(python: str | None) -> None:
    if python:
        raise UserError(
            "--python is for bundles made by otter. classmark's own assignments are graded in the "
            "Python that classmark is installed in."
        )
