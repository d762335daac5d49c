"""Tests that break a library function, as in `np.mean = None`, so that no answer can use it.

In a check, that would break it for the grader and leave it to the student.
"""

import ast
import builtins
from collections.abc import Iterable, Mapping

from classmark.assignment.importing.editing import Editor
from classmark.assignment.importing.original import Unconvertible
from classmark.notebooks.effects import root_of


def full_names(statements: Iterable[ast.stmt]) -> dict[str, str]:
    """What the imports among these call things, and the full names of those."""
    found = {}
    for node in statements:
        for alias in node.names if isinstance(node, ast.Import | ast.ImportFrom) else ():
            top = alias.name.partition(".")[0]
            if isinstance(node, ast.ImportFrom):
                found[alias.asname or alias.name] = f"{node.module}.{alias.name}"
            else:
                found[alias.asname or top] = alias.name if alias.asname else top
    return found


def without_sabotage(code: str, imported: Mapping[str, str]) -> tuple[str, list[str]]:
    """The rest of the code, and the full name of all that it set to None."""
    editor, forbidden = Editor(code), []
    read = {n.id for n in ast.walk(editor.tree) if isinstance(n, ast.Name) and _is_read(n)}
    for node in editor.tree.body:
        match node:
            case ast.Assign([ast.Name(name)], ast.Constant(None)) if name not in read and (
                name in imported or hasattr(builtins, name)
            ):
                forbidden.append(imported.get(name, name))
            case ast.Assign([ast.Attribute() as target], ast.Constant(None)) if (
                root := root_of(target)
            ) in imported:
                forbidden.append(imported[root] + ast.unparse(target).removeprefix(root))
            case _:
                continue
        editor.remove(node)
    rest = Editor(editor.result())
    for inner in ast.walk(rest.tree):
        if isinstance(inner, ast.Attribute) and not _is_read(inner) and root_of(inner) in imported:
            raise Unconvertible(f"replaces {ast.unparse(inner)} in the student's process")
    return rest.text, forbidden


def _is_read(node: ast.Name | ast.Attribute) -> bool:
    return isinstance(node.ctx, ast.Load)
