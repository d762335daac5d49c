"""`classmark init`"""

from argparse import Namespace
from pathlib import Path

from classmark.assignment.shipped import create_course


def run(args: Namespace) -> int:
    course = create_course(Path(args.folder))
    print(f"Made {args.folder} with {', '.join(course.names())}.")
    print("It holds the solutions and a secret seed, so keep it from students.")
    print("Next, in that folder: classmark build knn")
    return 0
