"""Makes one answer look as if different people had typed it, without changing what it does."""

import ast
import builtins
import random
import re
from collections.abc import Iterator
from typing import Any

_WORD = re.compile(r"[^\W\d]\w*")
# Private-use characters mark what each student fills in, and survive parsing and printing.
_SLOT = re.compile(r"\ue000(\w+)\ue001")
_SPELLINGS = (
    "{}",
    "{}",
    "{}",
    "{}_",
    "my_{}",
    "{}1",
    "{}2",
    "the_{}",
    "{}_val",
    "cur_{}",
    "{}_tmp",
)
_SCRAP_NAMES = ("tmp", "part", "step", "value", "inner", "piece", "term", "temp", "aux", "first")
_RESULT_NAMES = ("result", "out", "answer", "res", "ret", "output", "final", "ans")
_COMMENTS = (
    "as in the formula above",
    "TODO: tidy this up",
    "checked against the worked example",
    "second attempt",
    "not sure this is the fastest way",
    "see the docstring",
    "mind the shapes",
    "works on the small example",
)
_MIRRORS: dict[type, type] = {ast.Lt: ast.Gt, ast.Gt: ast.Lt, ast.LtE: ast.GtE, ast.GtE: ast.LtE}
# The parts of these do not simply run once each, in the order of their fields.
_OUT_OF_ORDER = (
    ast.Lambda,
    ast.IfExp,
    ast.BoolOp,
    ast.Compare,
    ast.JoinedStr,
    ast.NamedExpr,
    ast.Dict,
)
_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)


class Draft:
    """A top-level statement after some harmless rewrites, with its local names still open."""

    def __init__(self, statement: str, rng: random.Random) -> None:
        tree = ast.parse(statement)
        self._words = {*_WORD.findall(statement), *dir(builtins)}
        top = tree.body[0]
        for node in top.body if isinstance(top, ast.ClassDef) else [top]:
            if isinstance(node, ast.FunctionDef):
                _Rewriter(rng, self._words).visit(node)
                _open_locals(node)
        self._parts = _SLOT.split(ast.unparse(ast.fix_missing_locations(tree)))

    def typed(self, rng: random.Random) -> str:
        names: dict[str, str] = {}
        for name in dict.fromkeys(self._parts[1::2]):
            new = rng.choice(_SPELLINGS).format(name)
            names[name] = name if new in self._words or new in names.values() else new
        return "".join(names[p] if n % 2 else p for n, p in enumerate(self._parts))


def commented(code: str, rng: random.Random, debug_print: bool) -> str:
    """`code`, perhaps with a remark, and with a print before its last return if asked."""
    remark = f"# {rng.choice(_COMMENTS)}\n" if rng.random() < 0.3 else ""
    head, found, tail = code.rpartition("\n    return ")
    if not found or '"""' in tail or "'''" in tail:
        return remark + code
    lines = f"    {remark}" if remark else ""
    lines += "    print('got here')\n" if debug_print else ""
    return f"{head}\n{lines}    return {tail}"


def _open_locals(function: ast.FunctionDef) -> None:
    nodes = list(ast.walk(function))
    if any(isinstance(node, ast.ClassDef | ast.Global | ast.Nonlocal) for node in nodes):
        return
    names = [node for node in nodes if isinstance(node, ast.Name)]
    free = {node.id for node in names if isinstance(node.ctx, ast.Store)} - {"_", *dir(builtins)}
    docstring = ast.get_docstring(function, clean=False)
    for node in nodes:
        match node:
            case ast.arg(name) | ast.FunctionDef(name) | ast.ExceptHandler(name=str(name)):
                free.discard(name)
            case ast.Constant(str(text)) if text != docstring:  # formulas and queries name locals
                free -= set(_WORD.findall(text))
            case ast.JoinedStr():
                free -= {part.id for part in ast.walk(node) if isinstance(part, ast.Name)}
    for node in names:
        if node.id in free:
            node.id = f"\ue000{node.id}\ue001"


class _Rewriter(ast.NodeTransformer):
    def __init__(self, rng: random.Random, words: set[str]) -> None:
        self._rng, self._words = rng, words

    def _sometimes(self) -> bool:
        return self._rng.random() < 0.55

    def _name_it(self, value: ast.expr, names: tuple[str, ...]) -> tuple[ast.stmt, ast.Name]:
        name = self._rng.choice(names)
        while name in self._words:
            name += str(self._rng.randrange(10))
        self._words.add(name)
        return ast.Assign([ast.Name(name, ast.Store())], value), ast.Name(name, ast.Load())

    def visit_Compare(self, node: ast.Compare) -> ast.AST:
        self.generic_visit(node)
        match node:
            case ast.Compare(left, [op], [right]) if type(op) in _MIRRORS and self._sometimes():
                if _is_simple(left) or _is_simple(right):
                    return ast.Compare(right, [_MIRRORS[type(op)]()], [left])
        return node

    def visit_BinOp(self, node: ast.BinOp) -> ast.AST:
        self.generic_visit(node)
        has_number = isinstance(node.left, ast.Constant) or isinstance(node.right, ast.Constant)
        if isinstance(node.op, ast.Mult) and has_number and self._sometimes():
            node.left, node.right = node.right, node.left
        return node

    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.generic_visit(node)
        if getattr(node.func, "id", "") == "range" and len(node.args) == 1 and self._sometimes():
            node.args[:0] = [] if isinstance(node.args[0], ast.Starred) else [ast.Constant(0)]
        return node

    def visit_Assign(self, node: ast.Assign | ast.Return) -> list[ast.stmt]:
        self.generic_visit(node)
        steps: list[ast.stmt] = []
        while node.value and (parts := list(_first_steps(node.value))) and self._sometimes():
            holder, at = self._rng.choice(parts)
            step, holder[at] = self._name_it(holder[at], _SCRAP_NAMES)
            steps.append(step)
        returns_work = isinstance(node, ast.Return) and node.value and not _is_simple(node.value)
        if returns_work and node.value and self._sometimes():
            step, node.value = self._name_it(node.value, _RESULT_NAMES)
            steps.append(step)
        return [*steps, node]

    visit_Return = visit_Assign


def _is_simple(node: ast.AST) -> bool:
    return isinstance(node, ast.Name | ast.Constant)


def _first_steps(node: ast.AST) -> Iterator[tuple[Any, Any]]:
    """Where the parts are that can be worked out beforehand, since no call runs before them."""
    if isinstance(node, _OUT_OF_ORDER + _COMPREHENSIONS):
        return
    for field, value in ast.iter_fields(node):
        holder: Any = value if isinstance(value, list) else vars(node)
        for at in range(len(value)) if isinstance(value, list) else [field]:
            child = value[at] if isinstance(at, int) else value
            if isinstance(child, ast.AST):
                if isinstance(child, ast.Call | ast.BinOp):
                    yield holder, at
                yield from _first_steps(child)
                if any(isinstance(part, ast.Call | ast.NamedExpr) for part in ast.walk(child)):
                    return
