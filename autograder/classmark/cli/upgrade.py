"""`classmark upgrade`"""

import difflib
import textwrap
from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path

from classmark.assignment.assignment import Course
from classmark.assignment.renewal import Renewal
from classmark.assignment.shipped import plain_text
from classmark.assignment.upgrading import Upgrade
from classmark.errors import UserError
from classmark.jobs.building import build
from classmark.terminal import printable


def run(args: Namespace) -> int:
    names = [Path(name).name for name in args.names]  # the shell completes assignments/knn/
    if args.merged and not names:
        raise UserError("Name the assignments that you merged: classmark upgrade NAME --merged")
    upgrade = Upgrade(Course.find(Path()), build, names, args.merged)
    is_dry = args.dry_run or args.diff
    lines = ["Nothing has been changed. This is what an upgrade would do.", ""] if is_dry else []
    for renewal in (*upgrade.assignments, upgrade.data):
        if renewal is not upgrade.data or renewal.outdated:
            lines += _account(upgrade, renewal)
        if args.diff:
            lines += (line for path in renewal.outdated for line in _diff(upgrade, path))
    if not is_dry:
        upgrade.carry_out()
        lines += _next_steps(upgrade)
    print(printable("\n".join(lines)))
    return 0


def _account(upgrade: Upgrade, renewal: Renewal) -> Iterator[str]:
    if renewal.left_alone:
        yield f"{renewal.name}: left alone, as {renewal.left_alone}."
        return
    if renewal.held:
        first, _, rest = renewal.held.partition("\n")
        yield f"{renewal.name}: held back whole, as {first}{'' if rest else '.'}"
        yield from textwrap.indent(rest, "    ").splitlines()
    elif renewal.taken or renewal.unfinished:
        yield f"{renewal.name}: {'upgraded' if renewal.present else 'added'}."
    else:
        yield f"{renewal.name}: {'unchanged' if renewal.skipped else 'up to date'}."
    for path in renewal.taken:
        verb = "replaced" if path in renewal.present else "added"
        yield f"  {verb if path in renewal.new else 'removed':9}{path}"
    for path in renewal.skipped:
        copy = Path(upgrade.copy_of(path)).name if path in renewal.new else ""
        fate = f"new version: {copy}" if copy else "no longer shipped"
        yield f"  {'to merge' if path in renewal.clashes else 'skipped':9}{path} ({fate})"
    for path in renewal.edited if renewal.outdated else ():
        if path not in renewal.skipped:
            verb = "edited" if path in renewal.present else "deleted"
            yield f"  {'kept':9}{path} (you {verb} it)"


def _diff(upgrade: Upgrade, path: str) -> Iterator[str]:
    file = upgrade.root / path
    contents = file.read_bytes() if file.is_file() else b"", upgrade.files.get(path, b"")
    yours, new = (plain_text(each).decode(errors="replace").splitlines() for each in contents)
    return difflib.unified_diff(yours, new, f"yours/{path}", f"new/{path}", lineterm="")


def _next_steps(upgrade: Upgrade) -> Iterator[str]:
    waiting = [renewal.name for renewal in upgrade.assignments if renewal.skipped]
    if renewed := upgrade.to_build:
        yield f"\nNext: classmark build {' '.join(renewed)}"
        yield "Upload each new autograder.zip where you use one, and hand out the new student.zip."
        yield "Work on an earlier handout is graded by the new checks."
        for name in renewed:
            if (upgrade.root / "grades" / name).is_dir():
                yield f"To grade again, and list the grades that move: classmark grade {name}"
    if waiting:
        yield "\nCompare your edited files with the .new ones, merge what you need, and then run:"
        yield from (f"  classmark upgrade {name} --merged" for name in waiting)
    if upgrade.data.skipped:
        yield "\nTo take a skipped data file, move its .new file over it and upgrade again."
