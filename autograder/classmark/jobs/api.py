"""The commands as functions. docs/api.md describes them."""

import os
from pathlib import Path

from classmark.gradebook.rows import Row
from classmark.gradebook.store import Gradebook
from classmark.jobs import building, classes
from classmark.jobs.autograders import find_assignment, open_autograder
from classmark.jobs.class_run import Options, Summary
from classmark.jobs.single import grade_single
from classmark.results import Result

AnyPath = str | os.PathLike[str]


def build(assignment: AnyPath, out: AnyPath | None = None) -> Path:
    """Write student.zip, autograder.zip and solution.ipynb, and return their folder."""
    found = find_assignment(Path(assignment))
    return building.build(found, Path(out or found.course.root / "dist"))


def grade_one(assignment: AnyPath, submission: AnyPath, *, confined: bool = True) -> Result:
    """Grade a notebook, a zip or one student's folder, and write nothing."""
    return grade_single(Path(assignment), Path(submission), confined)[0]


def grade_class(
    assignment: AnyPath,
    *submissions: AnyPath,
    out: AnyPath,
    roster: AnyPath | None = None,
    jobs: int | None = None,
    confined: bool = True,
) -> Summary:
    """Grade what is new or has changed, and write grades.csv, feedback and the report to `out`."""
    named = Path(assignment)
    options = Options(
        Path(out),
        jobs=max(1, jobs or os.cpu_count() or 1),
        confined=confined,
        rosters=[Path(roster)] if roster else [],
        secrets=(named,) if named.is_file() else (),
    )
    with open_autograder(named) as autograder:
        summary = classes.grade_class(autograder, [Path(path) for path in submissions], options)
    classes.mark_told(options.out)
    return summary


def read_grades(folder: AnyPath) -> dict[str, Row]:
    """Each student's row in a folder that grading wrote, with staff's marks and penalties."""
    with Gradebook.open(Path(folder)) as book:
        return {row.submission.student: row for row in book.rows()}
