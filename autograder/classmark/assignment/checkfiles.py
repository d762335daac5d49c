"""Slips in files of checks that pytest passes over in silence, so that points would go missing."""

import ast
from collections.abc import Sequence

from classmark.assignment.assignment import Assignment
from classmark.assignment.config import error_at, read_text
from classmark.kit.suite import Check

_MARK = "mark.question("


def refuse_stray_files(assignment: Assignment) -> None:
    """A file's name alone decides whether students get it."""
    for path in sorted(assignment.folder.glob("*.py")):
        if not path.name.startswith(("test_public", "test_hidden", "lesson.", ".")):
            before, mark, _ = read_text(path).partition(_MARK)
            if mark or path.name.startswith("test_"):
                problem = (
                    "are these checks public or hidden? "
                    "Give the file a name that starts with test_public or test_hidden."
                )
                raise error_at(path, before.count("\n") + 1 if mark else 1, problem)


def refuse_lost_checks(assignment: Assignment, collected: Sequence[Check]) -> None:
    for path in assignment.check_files:
        found = {check.item.originalname for check in collected if check.item.path == path}
        seen = set()
        for node in ast.parse(path.read_bytes()).body:
            if not isinstance(node, ast.FunctionDef):
                continue
            marked = any(_MARK in ast.unparse(mark) for mark in node.decorator_list)
            if node.name in seen and node.name in found:
                problem = "is defined twice, so the first one would never run. Rename one."
            elif marked and not node.name.startswith("test"):
                problem = "would never run. Start its name with test_."
            elif marked and node.name not in found:
                problem = "is skipped with its file, but every check must count. Remove the skip."
            else:
                seen.add(node.name)
                continue
            raise error_at(path, node.lineno, f"{node.name} {problem}")
