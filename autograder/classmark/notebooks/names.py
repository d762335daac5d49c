"""Which global names a statement binds and reads, worked out without running it."""

import ast
import contextlib
import re
from collections.abc import Iterable, Mapping, Set
from dataclasses import dataclass, field
from typing import Any

Definition = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef
_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)
_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
_SKIPPED_FIELDS = {"ctx", "op", "ops", "annotation", "returns", "type_comment"}
# Stands for any name at all, as in `from x import *`.
ANY_NAME = "*"
_LOOKS_UP_NAMES = {"eval", "exec", "globals"}
_MAGICS_THAT_RUN_CODE = {"time", "timeit", "capture", "prun"}
_FIELDS: dict[type, tuple[str, ...]] = {}


@dataclass(slots=True)
class Names:
    binds: set[str] = field(default_factory=set)
    reads: set[str] = field(default_factory=set)  # as the statement runs
    later: set[str] = field(default_factory=set)  # when a function that it defines is called
    changes: set[str] = field(default_factory=set)  # x[0] = ..., x.append(...)
    modules: set[str] = field(default_factory=set)  # imported, anywhere inside it
    declared: set[str] = field(default_factory=set)  # globals that its functions set or change

    @property
    def uses(self) -> set[str]:
        return self.reads | self.later


def names_in(*nodes: ast.AST) -> Names:
    names = Names()
    stack: list[Any] = list(nodes)
    while stack:
        node = stack.pop()
        kind = type(node)
        if kind is ast.Name:
            (names.reads if type(node.ctx) is ast.Load else names.binds).add(node.id)
        elif kind is list:
            stack += node
        elif kind is ast.Constant or not isinstance(node, ast.AST):
            continue
        elif kind in _FUNCTIONS:
            stack += _function(node, names)
        elif kind in _COMPREHENSIONS or kind is ast.ClassDef:
            _inner_scope(node, names)
        else:
            if isinstance(node, ast.stmt):
                _statement(node, names)
            elif isinstance(node, ast.Call):
                stack += _code_in_strings(node, names)
            if kind not in _FIELDS:
                _FIELDS[kind] = tuple(f for f in node._fields if f not in _SKIPPED_FIELDS)
            for name in _FIELDS[kind]:
                stack.append(getattr(node, name))
    return names


def _function(node: Any, names: Names) -> list[Any]:
    """Add what the function's body reads; return the parts that run when it is defined."""
    inner = names_in(node.body)
    args = node.args
    local = {a.arg for a in (*args.posonlyargs, *args.args, *args.kwonlyargs)}
    local |= {a.arg for a in (args.vararg, args.kwarg) if a} | inner.binds
    names.later |= (inner.uses - local) | inner.declared
    names.modules |= inner.modules
    names.declared |= inner.declared | (inner.changes - local)
    if not isinstance(node, ast.Lambda):
        names.binds.add(node.name)
    return [args.defaults, args.kw_defaults, getattr(node, "decorator_list", None)]


def _inner_scope(node: Any, names: Names) -> None:
    inner = names_in(*ast.iter_child_nodes(node))
    names.reads |= inner.reads - inner.binds
    names.later |= inner.later
    names.modules |= inner.modules
    names.declared |= inner.declared
    if isinstance(node, ast.ClassDef):
        names.binds.add(node.name)
    else:
        names.reads |= names_in(node.generators[0].iter).reads


def _code_in_strings(call: ast.Call, names: Names) -> list[ast.stmt]:
    """What `eval` and the like may do, and the code that IPython hands to a magic as text."""
    match call:
        case ast.Call(func=ast.Name(id=function)) if function in _LOOKS_UP_NAMES:
            names.reads.add(ANY_NAME)
            names.changes.update([] if function == "eval" else [ANY_NAME])
        case ast.Call(
            func=ast.Attribute(attr="run_line_magic" | "run_cell_magic"),
            args=[ast.Constant(value=magic), *_, ast.Constant(value=str(code))],
        ):
            if magic == "matplotlib":
                names.modules.add("matplotlib.pyplot")
            elif magic in ("run", "pylab", "reset", "reset_selective", "xdel", "store"):
                names.changes.add(ANY_NAME)
            elif magic in ("writefile", "file"):
                with contextlib.suppress(SyntaxError, ValueError):  # it need not be Python
                    names.modules |= names_in(ast.parse(code)).modules
            elif magic in _MAGICS_THAT_RUN_CODE:
                try:
                    return ast.parse(code.strip()).body
                except (SyntaxError, ValueError):  # it has options, or more magics
                    names.reads.update(re.findall(r"\w+", code))
    return []


def inputs_of(statements: Iterable[ast.AST]) -> set[str]:
    """The names that these statements read before they have set them."""
    found: set[str] = set()
    bound: set[str] = set()
    for node in statements:
        if isinstance(node, ast.For):
            reads = names_in(node.iter).reads | inputs_of([node.target, *node.body, *node.orelse])
        elif isinstance(node, ast.With):
            reads = inputs_of([*node.items, *node.body])
        else:
            reads = names_in(node).reads
        found |= reads - bound
        bound |= names_in(node).binds
    return found


def _statement(node: ast.stmt, names: Names) -> None:
    changed: list[ast.expr] = []
    match node:
        case ast.Import():
            names.binds.update(a.asname or a.name.partition(".")[0] for a in node.names)
            names.modules.update(a.name for a in node.names)
        case ast.ImportFrom():
            names.binds.update(a.asname or a.name for a in node.names)
            names.modules.update(f"{node.module}.{a.name}" for a in node.names)
        case ast.Global():
            names.declared.update(node.names)
        case ast.AugAssign(target=ast.Name(id=name)):
            names.reads.add(name)
        case ast.AugAssign():
            changed = [node.target]
        case ast.Assign() | ast.Delete():
            changed = [t for t in node.targets if isinstance(t, ast.Attribute | ast.Subscript)]
        case ast.Expr(value=ast.Call(func=ast.Attribute() as method)):
            changed = [method]
    for target in changed:
        while isinstance(target, ast.Attribute | ast.Subscript):
            target = target.value
        if isinstance(target, ast.Name):
            names.changes.add(target.id)


def reach(
    start: Iterable[str], uses: Mapping[str, Set[str]], stop: Set[str] = frozenset()
) -> set[str]:
    """The names that those in `start` use, directly or not, without going through `stop`."""
    found: set[str] = set()
    queue = list(start)
    while queue:
        new = uses.get(queue.pop(), frozenset()) - found
        found |= new
        queue += new - stop
    return found


def first_line(node: ast.stmt) -> int:
    return min([node.lineno, *(d.lineno for d in getattr(node, "decorator_list", ()))])
