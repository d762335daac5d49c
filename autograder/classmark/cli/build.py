"""`classmark build`"""

import os
from argparse import Namespace
from pathlib import Path

from classmark.cli.choosing import assignments
from classmark.jobs.building import build


def run(args: Namespace) -> int:
    for assignment in assignments(args.names):
        folder = build(assignment, Path(args.out) if args.out else assignment.course.root / "dist")
        shown = folder if args.out else os.path.relpath(folder)
        print(f"Built {shown}: student.zip, autograder.zip, solution.ipynb")
    return 0
