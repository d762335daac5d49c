"""What a cell's code does to the objects that it is given, as far as reading it can tell."""

import ast
import re
from collections.abc import Iterable, Iterator

from classmark.notebooks.names import Definition

GENERATOR_MAKERS = "default_rng|RandomState|Random|Generator"
SHOWS = re.compile(r"print|display|(?:box)?plot\w*|hist|imshow|show\w*|head|info|describe")
_MODIFYING = re.compile(
    r"(partial_)?fit(_\w+)?|train|step|append|extend|insert|update|add|pop|remove|sort|clear"
    r"|load_state_dict|set_params|[a-z]\w*_"  # torch ends such a name with an underscore
)
_RUNS_PYTHON = re.compile(r"%%(time|timeit|capture|prun)\b")
_TIMED = re.compile(r"(?m)^([ \t]*(?:[\w, ]+=[ \t]*)?)%time[ \t]+")
_MAGIC = re.compile(r"(?m)^([ \t]*)(?:(?:[\w, ]+=[ \t]*)?[%!](?![\s=(]).*|! .*|\??[\w.]+\?+ *)$")


def as_python(cell: str) -> str:
    """The cell's code, line for line, as it can run outside IPython: magics are left out."""
    try:
        ast.parse(cell)
    except SyntaxError:
        if cell.lstrip().startswith("%%") and not _RUNS_PYTHON.match(cell.lstrip()):
            return "\n" * cell.count("\n")
        return _MAGIC.sub(r"\1pass", _TIMED.sub(r"\1", cell))
    return cell


def root_of(node: ast.expr) -> str:
    """The `a` of `a.b[0].c`."""
    while isinstance(node, ast.Attribute | ast.Subscript):
        node = node.value
    return node.id if isinstance(node, ast.Name) else ""


def running(nodes: Iterable[ast.AST]) -> Iterator[ast.AST]:
    """All that is in these statements, apart from the bodies of what they define."""
    stack = list(nodes)
    while stack:
        yield (node := stack.pop())
        if not isinstance(node, Definition | ast.Lambda):
            stack += ast.iter_child_nodes(node)


def modified_by(nodes: Iterable[ast.AST]) -> set[str]:
    """The names whose objects plainly change, as in `x[0] = 1` or `model.fit(X, y)`."""
    found = set()
    for node in running(nodes):
        match node:
            case (
                ast.Attribute(ctx=ast.Store() | ast.Del())
                | ast.Subscript(ctx=ast.Store() | ast.Del())
            ):
                found.add(root_of(node))
            case ast.Call(func=ast.Attribute(attr=method) as function, keywords=keywords):
                if _MODIFYING.fullmatch(method) or any(k.arg == "inplace" for k in keywords):
                    found.add(root_of(function))
    return found - {""}
