"""Grades the one submission in a Gradescope-shaped folder: `python -m ... ROOT [--otter]`."""

import json
import sys
import time
import traceback
from contextlib import closing
from pathlib import Path

import msgspec

from classmark.assignment.assignment import Course
from classmark.files import write_whole
from classmark.grading.grader import Grader, fault
from classmark.grading.native.autograder import NativeAutograder
from classmark.lms.reading import read_path
from classmark.release.bundle import COURSE
from classmark.reports.gradescope import results_json
from classmark.results import Result
from classmark.sandbox.client import CannotConfine


def _grade(autograder: NativeAutograder, root: Path, under_otter: bool) -> Result:
    def read() -> dict[str, bytes]:
        files = read_path(root / "submission")
        added = ("__init__.py",) if under_otter else ()
        return {name: content for name, content in files.items() if name not in added}

    try:
        try:
            grader = Grader(autograder, True, [str(root)])
        except CannotConfine:
            if not under_otter:  # whoever runs `otter run` has chosen to run notebooks unconfined
                raise
            grader = Grader(autograder, False)
        with closing(grader):
            return grader.grade(read)
    except Exception:
        return fault("the grader could not start", traceback.format_exc())


def main(root: Path, under_otter: bool) -> None:
    started = time.monotonic()
    course = Course.open(root / "source" / COURSE)
    autograder = NativeAutograder(course.assignment(course.names()[0]))
    result = _grade(autograder, root, under_otter)
    if under_otter:
        record = msgspec.json.encode(result)
        write_whole(root / "results/classmark.json", record)
        return
    results = results_json(result, autograder.outline)
    results["execution_time"] = round(time.monotonic() - started, 2)
    write_whole(root / "results/results.json", json.dumps(results, indent=1).encode())


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), "--otter" in sys.argv)
