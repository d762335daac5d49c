"""`classmark check`"""

from argparse import Namespace
from pathlib import Path

from classmark.errors import UserError
from classmark.jobs.single import grade_single
from classmark.reports.text import render_result


def run(args: Namespace) -> int:
    path = Path(args.path)
    if not path.exists():
        raise UserError(f"{path} does not exist.")
    result, outline = grade_single(Path(args.assignment), path, not args.unconfined, args.python)
    print(render_result(result, outline, staff=args.staff or result.retry))
    return int(result.auto is None)
