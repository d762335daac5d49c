"""`classmark demo`"""

import shutil
import time
from argparse import Namespace
from pathlib import Path

from classmark.assignment.assignment import Course
from classmark.assignment.shipped import create_course
from classmark.cli.grade import show_progress, tell
from classmark.demo.synthetic import write_class
from classmark.errors import UserError
from classmark.grading.native.autograder import NativeAutograder
from classmark.jobs.building import build
from classmark.jobs.class_run import Options
from classmark.jobs.classes import grade_class
from classmark.sandbox.client import CannotConfine

_CLASS = "synthetic-class"


def run(args: Namespace) -> int:
    root = Path(args.out)
    if (root / _CLASS).is_dir():
        course = Course.open(root)
        shutil.rmtree(root / _CLASS)
    elif root.exists() and any(root.iterdir()):
        raise UserError(f"{root} is in use. Choose another folder with --out.")
    else:
        course = create_course(root)
    (root / _CLASS).mkdir()
    assignment = course.assignment("knn")
    print(f"Built {build(assignment, root / 'dist')}")
    write_class(assignment, root / _CLASS, args.students, 0)
    print(f"Wrote {args.students} synthetic submissions to {root / _CLASS}")
    autograder, started = NativeAutograder(assignment), time.monotonic()
    out, paths = root / "grades/knn", [root / _CLASS]
    try:
        summary = grade_class(autograder, paths, Options(out, args.jobs), show_progress)
    except CannotConfine:  # classmark wrote these notebooks itself, so it may still run them
        summary = grade_class(autograder, paths, Options(out, args.jobs, False), show_progress)
    tell(summary, out, time.monotonic() - started)
    return 0
