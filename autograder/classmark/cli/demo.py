"""`classmark demo`"""

import shutil
import time
from argparse import Namespace
from pathlib import Path

from classmark.cli.grade import show_progress, tell
from classmark.course.assignment import Course
from classmark.course.shipped import create_course
from classmark.demo.synthetic import write_class
from classmark.errors import UserError
from classmark.grading.scheme import AssignmentScheme
from classmark.sandbox.client import CannotConfine
from classmark.workflow.building import build
from classmark.workflow.classes import Options, grade_class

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
    scheme, started = AssignmentScheme(assignment), time.monotonic()
    out, paths = root / "grades/knn", [root / _CLASS]
    try:
        summary = grade_class(scheme, paths, Options(out, args.jobs), show_progress)
    except CannotConfine:  # classmark wrote these notebooks itself, so it may still run them
        summary = grade_class(scheme, paths, Options(out, args.jobs, False), show_progress)
    tell(summary, out, time.monotonic() - started)
    return 0
