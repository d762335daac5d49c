"""Which assignments a command is about."""

import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from classmark.assignment.assignment import Assignment, Course
from classmark.assignment.downloads import Unavailable
from classmark.errors import UserError


def assignments(names: Sequence[str]) -> Iterator[Assignment]:
    """Those named; or all of the course's, less any whose data cannot be had."""
    course = Course.find(Path())
    if not names and not course.names():
        raise UserError(f"{course.root} has no assignments. Make one with `classmark new NAME`.")
    for assignment in [course.assignment(name) for name in names or course.names()]:
        try:
            _ = assignment.handouts
        except Unavailable as reason:
            if names:
                raise
            print(f"Skipped: {reason}", file=sys.stderr)
        else:
            yield assignment
