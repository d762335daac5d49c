"""Rewrites what only made sense in a notebook cell: prints, nose's functions and `globals()`."""

import ast
import builtins
import re
from collections.abc import Mapping

from classmark.assignment.importing.editing import Editor

_HARMLESS_MAGIC = re.compile(r"(?m)^%(?:matplotlib|config|load_ext|autoreload|%time|%capture *$).*")
_OPERATORS = {
    "equal": "==",
    "equals": "==",
    "eq_": "==",
    "not_equal": "!=",
    "in": "in",
    "not_in": "not in",
    "is": "is",
    "is_not": "is not",
    "less": "<",
    "less_equal": "<=",
    "greater": ">",
    "greater_equal": ">=",
}


def without_magics(code: str) -> str:
    """An indented first line is forgiven too, by taking that indent off every line that has it."""
    code = _HARMLESS_MAGIC.sub("", code)
    indent = re.search(r"(?m)^([ \t]*)\S", code)
    return re.sub(rf"(?m)^{indent[1]}", "", code) if indent else code


def is_nose(node: ast.stmt) -> bool:
    """nose does not run on Python 3.12 or later."""
    match node:
        case ast.ImportFrom(module=str(module)):
            return module.partition(".")[0] == "nose"
        case ast.Import(names=names):
            return all(alias.name.partition(".")[0] == "nose" for alias in names)
    return False


def nose_spellings(node: ast.stmt) -> dict[str, str]:
    """A pattern for each way of naming nose's functions that an import of nose allows."""
    names = getattr(node, "names", [])
    if isinstance(node, ast.Import):
        return {rf"{a.asname or 'nose'}(?:\.tools)?\.(\w+)": r"\1" for a in names}
    special = {"*": r"(assert_\w+|eq_|ok_)"}
    return {
        rf"{a.asname or a.name}\.(\w+)"
        if a.name == "tools"
        else special.get(a.name, a.asname or a.name): r"\1" if a.name in ("*", "tools") else a.name
        for a in names
    }


def without_nose(code: str, spellings: Mapping[str, str]) -> str:
    """Plain assertions where there are any. The rest of nose.tools is unittest's, renamed."""
    editor = Editor(code)
    statements = {id(n.value): n for n in ast.walk(editor.tree) if isinstance(n, ast.Expr)}
    for node in ast.walk(editor.tree):
        if not isinstance(node, ast.Call):
            continue
        called = ast.unparse(node.func)
        found = [m.expand(to) for p, to in spellings.items() if (m := re.fullmatch(p, called))]
        if not found:
            continue
        kind = found[0].removeprefix("assert_")
        if id(node) in statements and (plain := _assertion(editor, kind, node)):
            editor.replace(statements[id(node)], plain)
        elif kind == "raises":
            editor.replace(node.func, "pytest.raises")
        else:
            method = re.sub(r"(?<=Equal)s$", "", kind.title().replace("_", ""))
            editor.replace(node.func, f"unittest.TestCase().assert{method}")
    return editor.result()


def _assertion(editor: Editor, kind: str, call: ast.Call) -> str:
    arguments = [*call.args, *(k.value for k in call.keywords if k.arg == "msg")]
    if any(k.arg != "msg" for k in call.keywords) or any(
        isinstance(argument, ast.Starred) for argument in arguments
    ):
        return ""
    match kind, arguments:
        case ("true" | "ok_", [value, *message]):
            condition = editor.standalone(value)
        case ("false", [value, *message]):
            condition = f"not {editor.operand(value)}"
        case (_, [left, right, *message]) if kind in _OPERATORS:
            condition = f"{editor.operand(left)} {_OPERATORS[kind]} {editor.operand(right)}"
        case _:
            return ""
    return ", ".join([f"assert {condition}", *map(editor.standalone, message)])


def without_prints(code: str) -> str:
    """A check's output would go to the grader's terminal. Calls inside a print are still made."""
    editor = Editor(code)
    for parent in ast.walk(editor.tree):
        for block in (getattr(parent, key, None) for key in ("body", "orelse", "finalbody")):
            prints = [n for n in block if _is_print(n)] if isinstance(block, list) else []
            for node in prints:
                if calls := _outermost_calls(node.value):
                    editor.replace(node, "; ".join(map(ast.unparse, calls)))
                elif prints == block and node is prints[-1]:
                    editor.replace(node, "pass")
                else:
                    editor.remove(node)
    return editor.result()


def _is_print(node: ast.stmt) -> bool:
    match node:
        case ast.Expr(ast.Call(ast.Name("print" | "display"))):
            return True
    return False


def _outermost_calls(node: ast.AST) -> list[ast.expr]:
    found: list[ast.expr] = []
    for child in ast.iter_child_nodes(node):
        match child:
            case ast.Call(ast.Attribute(ast.Constant()) | ast.Name("str" | "repr")):
                found += _outermost_calls(child)
            case ast.Call() | ast.ListComp() | ast.GeneratorExp() | ast.IfExp():
                found.append(child)
            case _:
                found += _outermost_calls(child)
    return found


def without_namespace_probes(code: str) -> str:
    """`"x" in globals()` asks whether x is defined, which reading it tells."""
    editor = Editor(code)
    for node in ast.walk(editor.tree):
        match node:
            case ast.Compare(
                ast.Constant(str(name)),
                [ast.In() | ast.NotIn() as operator],
                [ast.Call(ast.Name("globals" | "locals" | "vars" | "dir"), [])],
            ) if name.isidentifier():
                editor.replace(node, f"{name} is {'not ' * isinstance(operator, ast.In)}...")
    return editor.result()


def with_isinstance(code: str) -> str:
    """A check holds a proxy for an object such as a model, and `type` would give the proxy's."""
    editor = Editor(code)
    for node in ast.walk(editor.tree):
        match node:
            case ast.Compare(
                ast.Call(ast.Name("type"), [value]),
                [ast.Eq() | ast.Is() | ast.NotEq() | ast.IsNot() as operator],
                [ast.Name() | ast.Attribute() as kind],
            ) if not hasattr(builtins, ast.unparse(kind)):
                test = f"isinstance({editor.standalone(value)}, {editor.text_of(kind)})"
                is_negated = isinstance(operator, ast.NotEq | ast.IsNot)
                editor.replace(node, f"not {test}" if is_negated else test)
    return editor.result()


def with_message(code: str, message: str) -> str:
    editor = Editor(code)
    for node in ast.walk(editor.tree):
        if message and isinstance(node, ast.Assert) and node.msg is None:
            editor.replace(node, f"{editor.text_of(node)}, {message!r}")
    return editor.result()
