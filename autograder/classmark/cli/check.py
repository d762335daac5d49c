"""`classmark check`"""

from argparse import Namespace
from contextlib import closing
from functools import partial
from pathlib import Path

from classmark.errors import UserError
from classmark.grading.grader import Grader
from classmark.jobs.autograders import open_autograder
from classmark.lms.reading import read_path
from classmark.reports.text import render_result


def run(args: Namespace) -> int:
    path = Path(args.path)
    if not path.exists():
        raise UserError(f"{path} does not exist.")
    secrets = [str(Path(name).resolve()) for name in (args.path, args.assignment)]
    with (
        open_autograder(args.assignment, args.python) as autograder,
        closing(Grader(autograder, not args.unconfined, secrets)) as grader,
    ):
        result = grader.grade(partial(read_path, path))
        print(render_result(result, autograder.outline, staff=args.staff or result.retry))
    return int(result.auto is None)
