"""Refuses code for students that needs a file or a package which they would not get."""

import ast
import re
import sys
from collections.abc import Callable, Iterator
from functools import cache, partial
from importlib import metadata
from pathlib import PurePosixPath
from urllib.parse import unquote

from packaging.utils import canonicalize_name

from classmark.assignment.assignment import Assignment
from classmark.assignment.config import error_at
from classmark.assignment.source import Source
from classmark.assignment.template import Template
from classmark.errors import UserError
from classmark.notebooks.effects import as_python

_ALWAYS = {"IPython", "coursekit", "google", "matplotlib", "mpl_toolkits", "numpy", "otter"}
_ALWAYS |= {"pandas", "pytest", *sys.stdlib_module_names}
_READER = re.compile(r"read_\w+|load|loadtxt|genfromtxt|imread|open")
_PICTURE = re.compile(r"""(?:!\[[^\]]*\]\(|<img [^>]*src=["'])([^\s:()"'<>]+)[\s)"']""")
_distributions = cache(metadata.packages_distributions)


def check_needs(template: Template) -> None:
    assignment, lesson = template.assignment, template.lesson
    trees: list[tuple[ast.AST, Callable[[int, str], UserError]]] = [
        (tree, partial(lesson.error_at, number)) for number, tree in lesson.code()
    ]
    for number, starter in template.starters.items():
        for node in ast.walk(tree := ast.parse(as_python(starter.text))):
            vars(node)["lineno"] = 1  # a starter's lines are not those that its author wrote
        trees.append((tree, partial(lesson.error_at, number)))
    modules = [assignment.folder / n for n in assignment.config.files if n.endswith(".py")]
    for path in [*assignment.public_check_files, *modules]:
        trees.append((ast.parse(Source.read(path).text), partial(error_at, path)))
    for code, complain in trees:
        for line, problem in _problems(assignment, code):
            raise complain(line, problem)
    for number, cell in enumerate(lesson.cells):
        prose = re.sub(r"`[^`\n]*`", "", cell.source) if cell.kind == "markdown" else ""
        for picture in _PICTURE.finditer(prose):
            if problem := _lacks_file(assignment, unquote(picture[1])):
                raise lesson.error_at(number, prose.count("\n", 0, picture.start()) + 1, problem)


def _problems(assignment: Assignment, tree: ast.AST) -> Iterator[tuple[int, str]]:
    """Whatever is in a `try` is allowed to fail."""
    for node in ast.iter_child_nodes(tree):
        problems = []
        match node:
            case ast.Try():
                continue
            case ast.Import(names=names):
                problems = [_lacks_module(assignment, alias.name) for alias in names]
            case ast.ImportFrom(module=str(module), level=0):
                problems = [_lacks_module(assignment, module)]
            case ast.Call(
                func=ast.Name(id=name) | ast.Attribute(attr=name),
                args=[ast.Constant(value=str(file))],
            ) if _READER.fullmatch(name) and _is_kept(assignment, file):
                problems = [_lacks_file(assignment, file)]
        yield from ((getattr(node, "lineno", 1), problem) for problem in problems if problem)
        yield from _problems(assignment, node)


def _is_kept(assignment: Assignment, file: str) -> bool:
    """Whether it is meant as one of the assignment's files, not as one that the lesson writes."""
    homes = [assignment.folder, assignment.folder / "data"]
    return file.startswith("data/") or any(p.name == file for h in homes for p in h.glob("*"))


def _lacks_file(assignment: Assignment, file: str) -> str:
    path = PurePosixPath(file)
    if str(path) in assignment.handouts:
        return ""
    if (data := f"data/{path}") in assignment.handouts:
        return f'students find {file} in a folder. Write "{data}".'
    key, name = ("data", file[5:]) if file.startswith("data/") else ("files", path)
    return f'students would not get {file}. Add "{name}" to `{key}` in assignment.toml.'


def _lacks_module(assignment: Assignment, module: str) -> str:
    top = module.partition(".")[0]
    if top in _ALWAYS or any(re.match(rf"{top}(\.py$|/)", name) for name in assignment.handouts):
        return ""
    if top in ("reference", "classmark") or top.startswith("test_hidden"):
        return f"students have no {top}. Write out what you need here, or use a hidden check."
    if (assignment.folder / f"{top}.py").is_file():
        return "" if top.startswith("test_public") else _lacks_file(assignment, f"{top}.py")
    listed = {canonicalize_name(re.split(r"[^\w.-]", n)[0]) for n in assignment.config.packages}
    if top in listed:
        return ""
    providers = _distributions().get(top, [top])
    if listed & set(map(canonicalize_name, providers)):
        return ""
    return f'students would not have {top}. Add "{providers[0]}" to `packages` in assignment.toml.'
