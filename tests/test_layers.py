"""Imports run one way, and the parts that travel alone import nothing that stays behind."""

import ast
import sys
from collections import Counter
from pathlib import Path

import classmark

PACKAGE = Path(classmark.__file__).parent
ORDER = """errors files terminal kit results notebooks assignment release sandbox pool
execution grading gradebook lms reports site verify demo jobs workflow pytest_plugin cli
__main__"""
RANK = {name: rank for rank, name in enumerate(ORDER.split())}


def imports(path):
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def test_imports_run_one_way():
    backwards = []
    for path in PACKAGE.rglob("*.py"):
        layer = path.relative_to(PACKAGE).parts[0].removesuffix(".py")
        for name in imports(path) if layer not in ("__init__", "shipped") else ():
            top, other, *_ = [*name.split("."), ""]
            if top == "classmark" and RANK.get(other, 0) > RANK[layer]:
                backwards.append((path.name, name))
    assert backwards == []


def test_no_class_name_means_two_things():
    names = Counter(
        node.name
        for path in PACKAGE.rglob("*.py")
        for node in ast.parse(path.read_text()).body
        if isinstance(node, ast.ClassDef) and "shipped" not in path.parts
    )
    assert [name for name, count in names.items() if count > 1] == []


def test_the_students_kit_needs_nothing_from_classmark():
    used = {name.partition(".")[0] for path in PACKAGE.glob("kit/*.py") for name in imports(path)}
    assert used - set(sys.stdlib_module_names) == {"numpy", "pandas", "pytest", "scipy"}
