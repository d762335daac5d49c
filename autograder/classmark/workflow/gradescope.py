"""Grades the one submission in a Gradescope-shaped folder: `python -m ... ROOT [--otter]`."""

import json
import sys
import time
import traceback
from contextlib import closing
from pathlib import Path

import msgspec

from classmark.course.assignment import Course
from classmark.files import write_whole
from classmark.grading.desk import Desk, fault
from classmark.grading.scheme import AssignmentScheme
from classmark.release.bundle import COURSE
from classmark.reports.gradescope import results_json
from classmark.results import Result
from classmark.sandbox.client import CannotConfine
from classmark.submissions.reading import read_path


def _grade(scheme: AssignmentScheme, root: Path, under_otter: bool) -> Result:
    def read() -> dict[str, bytes]:
        files = read_path(root / "submission")
        added = ("__init__.py",) if under_otter else ()
        return {name: content for name, content in files.items() if name not in added}

    try:
        try:
            desk = Desk(scheme, True, [str(root)])
        except CannotConfine:
            if not under_otter:  # whoever runs `otter run` has chosen to run notebooks unconfined
                raise
            desk = Desk(scheme, False)
        with closing(desk):
            return desk.grade(read)
    except Exception:
        return fault("the grader could not start", traceback.format_exc())


def main(root: Path, under_otter: bool) -> None:
    started = time.monotonic()
    course = Course.open(root / "source" / COURSE)
    scheme = AssignmentScheme(course.assignment(course.names()[0]))
    result = _grade(scheme, root, under_otter)
    if under_otter:
        record = msgspec.json.encode(result)
        write_whole(root / "results/classmark.json", record)
        return
    results = results_json(result, scheme.outline)
    results["execution_time"] = round(time.monotonic() - started, 2)
    write_whole(root / "results/results.json", json.dumps(results, indent=1).encode())


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), "--otter" in sys.argv)
