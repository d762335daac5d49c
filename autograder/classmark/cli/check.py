"""`classmark check`"""

from argparse import Namespace
from contextlib import closing
from functools import partial
from pathlib import Path

from classmark.errors import UserError
from classmark.grading.desk import Desk
from classmark.reports.text import render_result
from classmark.submissions.reading import read_path
from classmark.workflow.schemes import open_scheme


def run(args: Namespace) -> int:
    path = Path(args.path)
    if not path.exists():
        raise UserError(f"{path} does not exist.")
    secrets = [str(Path(name).resolve()) for name in (args.path, args.assignment)]
    with (
        open_scheme(args.assignment, args.python) as scheme,
        closing(Desk(scheme, not args.unconfined, secrets)) as desk,
    ):
        result = desk.grade(partial(read_path, path))
        print(render_result(result, scheme.outline, staff=args.staff or result.retry))
    return int(result.auto is None)
