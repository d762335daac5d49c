"""`classmark new`"""

import os
from argparse import Namespace
from pathlib import Path

from classmark.assignment.assignment import Course
from classmark.assignment.starter import create_assignment, create_notebook


def run(args: Namespace) -> int:
    if args.notebook:
        path = create_notebook(Course.find(Path()), args.name).lesson_path
        print(f"Made {os.path.relpath(path)}: the whole assignment. Edit and run it in Jupyter.")
        print(f"Next: classmark build {args.name} and classmark verify {args.name}")
        return 0
    assignment = create_assignment(Course.find(Path()), args.name)
    print(f"Made {os.path.relpath(assignment.folder)}: the lesson, the points and the checks.")
    print(f"Made {os.path.relpath(assignment.solutions)}: the answers and the known mistakes.")
    print(f"Next: edit them, then classmark build {args.name} and classmark verify {args.name}")
    return 0
