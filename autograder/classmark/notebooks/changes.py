"""Which objects a statement may change by way of the notebook's own code, or of another name.

It errs on the side of a change: the cost of that is time, and of a missed one a wrong value.
"""

import ast
import builtins
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence, Set

from classmark.notebooks.effects import SHOWS, modified_by, running
from classmark.notebooks.names import names_in, reach

_Function = ast.FunctionDef | ast.AsyncFunctionDef
_Holdings = dict[str, set[str]]  # for each name, the others whose objects it may be or contain

# These members leave their object alone. The first kind gives a new object, the second a part.
_GIVES_NEW = re.compile(
    r"(deep)?copy|clone|shape|size|ndim|dtype|(arg)?(min|max)|sum|mean|std|var|any|all|item|round"
    r"|tolist|astype|flatten|dot|count|unique|format|join|split|strip|lower|upper|len|range|int"
    rf"|float|str|(zeros|ones)(_like)?|predict\w*|score|transform|groupby|{SHOWS.pattern}"
)
_GIVES_A_PART = re.compile(r"get|keys|values|items|reshape|ravel|view|detach|numpy|to_numpy")
_KEEPS_ITS_ARGUMENT = re.compile(r"append\w*|extend|insert|add|update|setdefault")


class ChangeFollower:
    """Is shown a notebook's statements in order."""

    def __init__(self) -> None:
        self._libraries = set(vars(builtins))
        self._shared: set[str] = set()  # modules and classes, which link nothing to anything
        self._functions: dict[str, _Function] = {}
        self._methods: dict[str, list[_Function]] = defaultdict(list)
        self._holdings: _Holdings = {}
        self._summaries: dict[_Function, tuple[bool, set[str]]] = {}

    def branch(self) -> "ChangeFollower":
        """One that knows as much as this one, and goes on by itself."""
        other = ChangeFollower()
        other._libraries, other._shared = set(self._libraries), set(self._shared)
        other._functions, other._holdings = dict(self._functions), self._holdings
        other._methods.update({name: list(found) for name, found in self._methods.items()})
        return other

    def follow(self, nodes: Sequence[ast.stmt], known: Set[str] = frozenset()) -> set[str]:
        """The names whose objects may change, given that those in `known` do."""
        self._summaries.clear()
        parts, names = list(running(nodes)), names_in(*nodes)
        changed = set(known)
        for call in (part for part in parts if isinstance(part, ast.Call)):
            changed |= self._by_own_code(call, self._libraries)
        if isinstance(nodes[0], ast.AugAssign):
            changed |= names.binds
        holdings = _merged(self._holdings, self._holdings_in(parts))
        changed |= reach(changed, holdings)
        changed |= reach(changed, _holders(holdings))
        if isinstance(nodes[0], ast.Assign):  # what the names held before is no longer theirs
            holdings = _without(holdings, names.binds - names.reads)
            holdings = _merged(holdings, self._holdings_in(parts))
        self._holdings = holdings
        self._learn(parts, names.binds)
        return changed - self._libraries - self._shared - self._functions.keys()

    def _learn(self, parts: list[ast.AST], bound: set[str]) -> None:
        self._libraries -= bound
        self._shared -= bound
        for name in bound:
            self._functions.pop(name, None)
        for part in parts:
            if isinstance(part, ast.Import | ast.ImportFrom):
                self._libraries |= names_in(part).binds
                self._shared |= names_in(part).binds
            elif isinstance(part, _Function):
                self._functions[part.name] = part
            elif isinstance(part, ast.ClassDef):
                self._shared.add(part.name)
                for method in (node for node in part.body if isinstance(node, _Function)):
                    self._methods[method.name].append(method)

    def _by_own_code(self, call: ast.Call, libraries: Set[str]) -> set[str]:
        arguments = [*call.args, *(keyword.value for keyword in call.keywords)]
        given = self._held(call.func, *arguments)
        passed = [a.id for a in arguments if isinstance(a, ast.Name) and a.id in self._functions]
        called = [self._functions[name] for name in passed]
        changed: set[str] = set()
        match call.func:
            case ast.Attribute(attr=method):
                called += self._methods.get(method, [])
            case ast.Name(id=name) if name in self._functions:
                called.append(self._functions[name])
            case ast.Name(id=name) if name in libraries:
                pass
            case _:  # a class, a lambda or an object that is called may do anything
                changed |= self._held(*arguments)
        for function in called:
            changes_arguments, changed_globals = self._summary(function)
            changed |= changed_globals | (given if changes_arguments else set())
        return changed

    def _summary(self, function: _Function) -> tuple[bool, set[str]]:
        """Whether it may change anything that it is given, and the globals that it may change."""
        if function not in self._summaries:
            self._summaries[function] = True, set()  # for a call to itself
            parameters = {n.arg for n in ast.walk(function.args) if isinstance(n, ast.arg)}
            parts = [part for statement in function.body for part in ast.walk(statement)]
            imports = (part for part in parts if isinstance(part, ast.Import | ast.ImportFrom))
            libraries = (self._libraries - parameters) | names_in(*imports).binds
            changed = {name for part in parts for name in self._inside(part, libraries)}
            changed = (changed | reach(changed, self._holdings_in(parts))) - libraries
            local = parameters | names_in(*function.body).binds
            self._summaries[function] = bool(changed & parameters), changed - local
        return self._summaries[function]

    def _inside(self, part: ast.AST, libraries: Set[str]) -> set[str]:
        """What one part of a function's body may change."""
        match part:
            case ast.AugAssign(target=target):
                return self._held(target)
            case ast.Attribute() | ast.Subscript() if not isinstance(part.ctx, ast.Load):
                return self._held(part.value)
            case ast.keyword(arg="out", value=value):
                return self._held(value)
            case ast.Expr(value=ast.Call(func=function, args=[first, *_])):
                # A call whose result is dropped is made for what it does, as `shuffle(X)` is.
                is_harmless = _is_called(function, SHOWS, _KEEPS_ITS_ARGUMENT)
                is_drawn = not {"plt", "ax", "sns"}.isdisjoint(self._held(function))
                is_own = isinstance(function, ast.Name) and function.id in self._functions
                return set() if is_harmless or is_drawn or is_own else self._held(first)
            case ast.Call(func=function):
                changed = self._by_own_code(part, libraries) | modified_by([part])
                if not _is_called(function, _GIVES_NEW, _GIVES_A_PART):
                    changed |= self._held(function)
                return changed
        return set()

    def _held(self, *values: ast.AST) -> set[str]:
        """The names whose objects these values may be, contain or be a part of."""
        found, stack = set(), list(values)
        while stack:
            match node := stack.pop():
                case ast.Name(id=name):
                    found.add(name)
                case ast.BinOp() | ast.UnaryOp() | ast.Compare() | ast.JoinedStr():
                    pass
                case ast.Call(func=function) if self._gives_new(function):
                    pass
                case ast.Call(func=ast.Name(id=name)) if hasattr(builtins, name):
                    stack += [*node.args, *node.keywords]
                case ast.Attribute(attr="shape" | "size" | "ndim"):
                    pass
                case ast.Subscript(value=whole):
                    stack.append(whole)
                case _:
                    stack += ast.iter_child_nodes(node)
        return found

    def _gives_new(self, function: ast.expr) -> bool:
        name = _last_word(function)
        return _is_called(function, _GIVES_NEW) and not (
            name in self._functions or name in self._methods
        )

    def _holdings_in(self, parts: Iterable[ast.AST]) -> _Holdings:
        holdings: _Holdings = defaultdict(set)
        for part in parts:
            match part:
                case ast.Assign(targets=targets, value=value):
                    holders, held = self._held(*targets), self._held(value)
                case (
                    ast.AnnAssign(target=target, value=ast.expr() as value)
                    | ast.NamedExpr(target=target, value=value)
                    | ast.For(target=target, iter=value)
                    | ast.comprehension(target=target, iter=value)
                ):
                    holders, held = self._held(target), self._held(value)
                case ast.Call(func=function) if _is_called(function, _KEEPS_ITS_ARGUMENT):
                    holders, held = self._held(function), self._held(*part.args)
                case _:
                    continue
            for holder in holders - self._shared:
                holdings[holder] |= held - self._shared - self._functions.keys()
        return holdings


def _last_word(function: ast.expr) -> str:
    return function.attr if isinstance(function, ast.Attribute) else getattr(function, "id", "")


def _is_called(function: ast.expr, *patterns: re.Pattern[str]) -> bool:
    return any(pattern.fullmatch(_last_word(function)) for pattern in patterns)


def _holders(holdings: _Holdings) -> _Holdings:
    holders: _Holdings = defaultdict(set)
    for holder, held in holdings.items():
        for name in held:
            holders[name].add(holder)
    return holders


def _merged(old: _Holdings, new: _Holdings) -> _Holdings:
    return old | {name: old.get(name, set()) | held for name, held in new.items()}


def _without(holdings: _Holdings, names: Set[str]) -> _Holdings:
    return {name: held - names for name, held in holdings.items() if name not in names}
