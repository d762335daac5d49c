"""From the paths on the command line to every attempt that they hold."""

import os
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from classmark.errors import UserError
from classmark.lms.attempt import Attempt
from classmark.lms.layout import Sorter
from classmark.lms.listing import FileOrFolder, list_path
from classmark.notebooks.zips import is_litter


def find_attempts(
    paths: Sequence[Path],
    *,
    assignment: str,
    layout: str | None = None,
    ignore: Sequence[Path] = (),
) -> list[Attempt]:
    """Every attempt, as it was found, in whatever order the paths are given.

    The assignment's name, which its notebook bears, helps to tell a student's zip from a class's.
    `layout` is the value of --from.
    """
    given = _listed(paths, {os.path.realpath(path) for path in ignore})
    # Paths from one folder are read together, as when a shell has expanded `folder/*`.
    siblings: dict[Path, list[FileOrFolder]] = defaultdict(list)
    for path, item in given.items():
        siblings[path.parent].append(item)
    sorter = Sorter(assignment, layout, several_paths=len(given) > 1)
    attempts = [attempt for items in siblings.values() for attempt in sorter.given(items)]
    if not attempts:
        raise UserError(f"There are no submissions in {', '.join(map(str, paths))}.")
    return attempts


def _listed(paths: Sequence[Path], ignored: set[str]) -> dict[Path, FileOrFolder]:
    """What lies at each path. A file that two of them lead to is listed under one."""
    by_target: dict[str, Path] = {}
    for path in sorted(Path(os.path.abspath(path)) for path in paths):
        target = os.path.realpath(path)
        if len(paths) == 1 or not (is_litter(path.name) or target in ignored):
            by_target.setdefault(target, path)
    # A folder that is given besides its parent is read by itself, and so may be a class.
    apart = ignored | {target for target in by_target if os.path.isdir(target)}
    items = {path: list_path(path, apart) for path in by_target.values()}
    covered = {part.path for item in items.values() if item.is_folder for part in item.parts}
    items = {p: item for p, item in items.items() if item.is_folder or item.path not in covered}
    shared = os.path.commonpath([path.parent for path in items]) if items else ""
    return {path: item.at(path.parent.relative_to(shared)) for path, item in items.items()}
