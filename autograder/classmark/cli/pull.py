"""`classmark pull`"""

import sys
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from classmark.cli.grade import grade
from classmark.jobs.canvas import pulling
from classmark.lms.attempt import Delivery
from classmark.lms.canvas.pull import NOT_FETCHED
from classmark.lms.canvas.transport import take_token
from classmark.terminal import printable_line


def run(args: Namespace) -> int:
    token = take_token()
    gaps: list[str] = []

    @contextmanager
    def fetch(out: Path) -> Iterator[Delivery]:
        with pulling(args.canvas, token, out) as delivery:
            for entry in delivery.roster:
                gaps.extend(f"{entry.person}: {w}" for w in entry.warnings if NOT_FETCHED in w)
            yield delivery

    status = grade(args, fetch)
    for gap in gaps:
        print(printable_line(gap), file=sys.stderr)
    return 1 if gaps else status
