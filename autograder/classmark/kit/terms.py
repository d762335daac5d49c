"""How far a check goes beyond copies. The check itself shows that, when it runs on the reference.

Arguments go as copies, so that nobody passes `expect(student.f(x), np.cos(x))` by zeroing x. The
changes in place that the reference makes come back, if the check passes on it that way. If it
passes without them too, so must the student, who can then gain nothing by either.
"""

import ast
import inspect
import re
import textwrap
from collections.abc import Callable, Iterator
from typing import Any

from .conversation import CHANCE, Conversation, Terms

_JUDGES = re.compile(r"expect|assert|check", re.IGNORECASE)


def learn_terms(passes: Callable[[Terms], bool], conversations: list[Conversation]) -> Terms:
    """`passes` runs the check on the reference, through these conversations."""
    changes: set[str] = set()
    operators: set[str] = set()

    def tried(allowed: frozenset[str] | None) -> bool:
        passed = passes(Terms(allowed, None))
        for conversation in conversations:
            changes.update(conversation.changes)
            operators.update(conversation.operators)
        return passed

    works = tried(None)
    shared, copies = frozenset(changes), frozenset(changes & {CHANCE})
    if works:
        both = shared != copies and tried(copies)
        return Terms(shared, frozenset(operators), both)
    return Terms(copies if tried(copies) else frozenset(), frozenset(operators))


def looks_at_arguments(function: Callable[..., Any]) -> bool:
    """Whether a check, or a helper in its file, judges something that no result went into."""
    waiting, seen = [(inspect.unwrap(function), False)], set()
    while waiting:
        current, is_helper = waiting.pop()
        if current in seen:
            continue
        seen.add(current)
        try:
            tree = ast.parse(textwrap.dedent(inspect.getsource(current)))
        except (OSError, SyntaxError):
            continue
        if _judges_without_results(tree, is_helper) or _compares_identity(tree):
            return True
        for name in _names(tree):
            helper = inspect.unwrap(current.__globals__.get(name))
            if inspect.isfunction(helper) and helper.__globals__ is current.__globals__:
                waiting.append((helper, True))
    return False


def _names(node: ast.AST) -> set[str]:
    return {part.id for part in ast.walk(node) if isinstance(part, ast.Name)}


def _compares_identity(tree: ast.Module) -> bool:
    return any(
        isinstance(node.ops[0], ast.Is | ast.IsNot) and isinstance(node.comparators[0], ast.Name)
        for node in ast.walk(tree)
        if isinstance(node, ast.Compare)
    )


def _judges_without_results(tree: ast.Module, is_helper: bool) -> bool:
    """Goes through the statements in order, and follows where the student's results flow."""
    if not isinstance(function := tree.body[0], ast.FunctionDef):  # a lambda asserts nothing
        return False
    calls = [node for node in ast.walk(function) if isinstance(node, ast.Call)]
    parameters = {argument.arg for argument in function.args.args}
    # A helper may be handed `student.f`, and a fixture may give the student's model.
    called = {name for call in calls for name in _names(call.func)} & parameters
    results = {"student"} | called - {"expect", "reference", "rng", "data", "figure"}
    if is_helper:
        results = {"student"} | {c.func.id for c in calls if isinstance(c.func, ast.Name)} & called
        results -= {"expect"}
    has_called = False
    statements = (node for node in ast.walk(function) if isinstance(node, ast.stmt))
    for statement in sorted(statements, key=lambda node: (node.lineno, node.col_offset))[1:]:
        if has_called and any(results.isdisjoint(_names(part)) for part in _judged(statement)):
            return True
        source = getattr(statement, "value", None) or getattr(statement, "iter", None)
        source = source or getattr(statement, "test", None)
        if source and any(_is_use_of(node, results) for node in ast.walk(source)):
            has_called = True
        if source and not results.isdisjoint(_names(source)):
            targets = getattr(statement, "targets", [getattr(statement, "target", ast.Pass())])
            results |= {name for target in targets for name in _names(target)}
    return False


def _is_use_of(node: ast.AST, results: set[str]) -> bool:
    return isinstance(node, ast.Call) and not results.isdisjoint(_names(node.func))


def _judged(statement: ast.stmt) -> Iterator[ast.expr]:
    match statement:
        case ast.Assert(test=ast.BoolOp(values=parts)):
            yield from parts
        case ast.Assert(test=test):
            yield test
        case ast.If(test=test, body=[first, *_]) if re.match(
            r"raise |pytest.fail", ast.unparse(first)
        ):
            yield test
        case ast.Expr(value=ast.Call(func=called) as call) if _JUDGES.search(ast.unparse(called)):
            yield call
        case ast.Return(value=ast.expr() as value) if re.search(
            r"==|equal|close", ast.unparse(value)
        ):
            yield value
