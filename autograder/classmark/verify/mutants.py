"""Small changes to the reference, of the kinds that turn right code into wrong code."""

import ast
import copy
from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

from classmark.assignment.assignment import Assignment
from classmark.assignment.source import Piece, Source

_OPERATORS: dict[type, tuple[type, ...]] = {
    ast.Add: (ast.Sub,),
    ast.Sub: (ast.Add,),
    ast.Mult: (ast.Div,),
    ast.Div: (ast.Mult, ast.FloorDiv),
    ast.FloorDiv: (ast.Div,),
    ast.Mod: (ast.FloorDiv,),
    ast.Pow: (ast.Mult,),
    ast.MatMult: (ast.Mult,),
    ast.BitAnd: (ast.BitOr,),
    ast.BitOr: (ast.BitAnd,),
    ast.And: (ast.Or,),
    ast.Or: (ast.And,),
    ast.Lt: (ast.LtE, ast.Gt),
    ast.LtE: (ast.Lt, ast.GtE),
    ast.Gt: (ast.GtE, ast.Lt),
    ast.GtE: (ast.Gt, ast.LtE),
    ast.Eq: (ast.NotEq,),
    ast.NotEq: (ast.Eq,),
    ast.In: (ast.NotIn,),
    ast.NotIn: (ast.In,),
    ast.Is: (ast.IsNot,),
    ast.IsNot: (ast.Is,),
}
_PAIRS = """min:max argmin:argmax minimum:maximum idxmin:idxmax sum:mean std:var any:all
floor:ceil exp:log zeros:ones zeros_like:ones_like"""
_PARTNERS = {a: b for p in _PAIRS.split() for a, b in (p.split(":"), p.split(":")[::-1])}
_PARTNERS |= {"median": "mean", "argsort": "sort"}
_BUILTIN_PARTNERS = {"min", "max", "any", "all"}
_FORGOTTEN_CALLS = {"abs", "sqrt", "sorted", "sort", "copy", "round"}
_FORGOTTEN_KEYWORDS = {"axis", "keepdims", "ddof", "kind", "reverse", "ascending", "replace"}
_FORGOTTEN_KEYWORDS |= {"side", "where", "key", "weights", "ord", "rowvar"}
_NOT_BEHAVIOUR = (ast.Raise, ast.Assert, ast.JoinedStr, ast.Import, ast.ImportFrom)
_QUOTED = 80  # characters of context that name a mutant


class Mutant(NamedTuple):
    owner: str  # the function, class or variable that is changed
    was: str
    becomes: str
    occurrence: int  # counts the same change to the same text within the owner
    line: int
    piece: int  # which of the source's top-level statements it replaces
    code: str
    questions: tuple[str, ...]  # those whose answers hold the changed code


def mutants_of(assignment: Assignment, source: Source) -> list[Mutant]:
    answers = {name: source.answer(name, assignment.automatic) for name in assignment.automatic}
    mutants = []
    seen: Counter[tuple[str, str, str]] = Counter()
    for number, piece in enumerate(source.pieces):
        if not (questions := tuple(name for name in answers if piece in answers[name])):
            continue
        owner = min(piece.names.binds | piece.names.changes)
        choices = assignment.automatic[owner].choices if owner in answers else ()
        codes = {ast.unparse(piece.node)}
        for line, was, becomes, code in _choices(piece, owner, choices) or _changes(piece):
            if code not in codes and line not in source.given:
                codes.add(code)
                seen[key := (owner, was, becomes)] += 1
                mutants.append(Mutant(*key, seen[key], line, number, code, questions))
    return sorted(mutants, key=lambda mutant: mutant.line)


def _choices(piece: Piece, name: str, choices: tuple[str, ...]) -> list[tuple[int, str, str, str]]:
    was = ast.unparse(piece.node)
    others = [f"{name} = {choice!r}" for choice in choices]
    return [(piece.node.lineno, was, c, c) for c in others if c.casefold() != was.casefold()]


def _changes(piece: Piece) -> Iterator[tuple[int, str, str, str]]:
    """The line, the text before and after, and the whole changed statement."""
    root = ast.Module([copy.deepcopy(piece.node)], [])
    for node, parents in list(_sites(root, ())):
        for other in _variations(node, parents):
            context = _context(node, parents)
            was = _headline(context)
            _replace(parents[-1], node, other)
            becomes, code = _headline(other if context is node else context), ast.unparse(root)
            _replace(parents[-1], other, node)
            yield getattr(node, "lineno", piece.node.lineno), was, becomes, code


def _sites(node: ast.AST, parents: tuple[ast.AST, ...]) -> Iterator[tuple[Any, tuple[Any, ...]]]:
    if isinstance(node, _NOT_BEHAVIOUR) or _called(node) in ("print", "warn"):
        return
    if parents:
        yield node, parents
    for field, value in ast.iter_fields(node):
        if field not in ("annotation", "returns", "decorator_list", "pattern"):
            for child in value if isinstance(value, list) else [value]:
                if isinstance(child, ast.AST):
                    yield from _sites(child, (*parents, node))


def _replace(parent: ast.AST, old: ast.AST, new: ast.AST) -> None:
    for field, value in ast.iter_fields(parent):
        if value is old:
            setattr(parent, field, new)
        elif isinstance(value, list) and old in value:
            value[value.index(old)] = new


def _context(node: ast.AST, parents: tuple[ast.AST, ...]) -> ast.AST:
    """As much of the statement around `node` as is short enough to quote."""
    for parent in reversed(parents):
        if isinstance(node, ast.stmt) or len(_headline(parent)) > _QUOTED:
            break
        node = parent
    return node


def _headline(node: ast.AST) -> str:
    return ast.unparse(node).strip().partition("\n")[0]


def _called(node: ast.AST) -> str:
    function = getattr(node, "func", None)
    return getattr(function, "attr", "") or getattr(function, "id", "")


def _but(node: Any, **fields: object) -> Any:
    other = copy.copy(node)
    vars(other).update(fields)
    return other


def _variations(node: ast.AST, parents: tuple[Any, ...]) -> Iterator[ast.AST]:
    match node:
        case ast.BinOp() | ast.BoolOp() | ast.AugAssign():
            yield from (_but(node, op=op()) for op in _OPERATORS.get(type(node.op), ()))
            if isinstance(node, ast.AugAssign):
                yield ast.Assign([node.target], node.value, lineno=node.lineno)
        case ast.Compare(ops=ops):
            for at, old in enumerate(ops):
                for op in _OPERATORS[type(old)]:
                    yield _but(node, ops=[*ops[:at], op(), *ops[at + 1 :]])
        case ast.Constant(value=bool(value)):
            yield ast.Constant(not value)
        case ast.Constant(int(n) | float(n)) if not _is_minus(parents[-1]):
            yield from _numbers(n, parents)
        case ast.UnaryOp(ast.USub(), ast.Constant(int(n) | float(n))):
            yield from _numbers(-n, parents)
        case ast.UnaryOp(ast.USub() | ast.Not() | ast.Invert(), operand):
            yield operand
        case ast.Attribute(value, "T", ast.Load()):
            yield value
        case ast.Break():
            yield ast.Continue()
        case ast.Continue():
            yield ast.Break()
        case ast.If(test) | ast.IfExp(test) if not isinstance(test, ast.Compare | ast.UnaryOp):
            yield _but(node, test=ast.UnaryOp(ast.Not(), test))
        case ast.Call():
            yield from _calls(node)


def _is_minus(node: ast.AST) -> bool:
    return isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.USub)


def _numbers(number: float, parents: tuple[Any, ...]) -> Iterator[ast.AST]:
    others: list[float]
    if getattr(parents[-1], "arg", "") == "axis":
        others = [number - 1] if number > 0 else [number + 1]
    elif number == -1 and "reshape" in map(_called, parents[-2:]):
        others = []  # any negative length means the same to numpy
    elif isinstance(number, int):
        others = [number + 1, number - 1]
    else:
        others = [2 * number or 1.0]
    for other in others:
        yield ast.UnaryOp(ast.USub(), ast.Constant(-other)) if other < 0 else ast.Constant(other)


def _calls(node: ast.Call) -> Iterator[ast.AST]:
    name, function = _called(node), node.func
    if isinstance(function, ast.Attribute) and name in _PARTNERS:
        yield _but(node, func=_but(function, attr=_PARTNERS[name]))
    elif name in _BUILTIN_PARTNERS:
        yield _but(node, func=ast.Name(_PARTNERS[name]))
    if name in _FORGOTTEN_CALLS:
        owner = getattr(function, "value", None)
        is_method = owner and getattr(owner, "id", "") not in ("np", "numpy", "math", "copy")
        yield from [owner] if is_method and owner else node.args[:1]
    for keyword in node.keywords:
        if keyword.arg in _FORGOTTEN_KEYWORDS:
            yield _but(node, keywords=[other for other in node.keywords if other is not keyword])
