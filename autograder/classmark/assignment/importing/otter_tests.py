"""Turns otter's two kinds of test into code that passes unless it raises."""

import ast
import builtins
import re
from collections.abc import Sequence
from typing import Any

from classmark.assignment.importing.editing import Editor, shifted
from classmark.assignment.importing.original import TestPart, Unconvertible
from classmark.notebooks.cells import as_text, dig

_TRUTHS = {"True": True, "np.True_": True, "False": False, "np.False_": False}


def read_tests(
    question: Any, cells: Sequence[tuple[int, str, list[Any]]], as_doctests: bool
) -> list[TestPart]:
    import yaml
    from otter.assign.tests_manager import BEGIN_TEST_CONFIG_REGEX, END_TEST_CONFIG_REGEX
    from otter.test_files.abstract_test import TestCase, TestFile

    cases = []
    for _, source, _ in cells:
        lines, config = source.split("\n"), dict[str, Any]()
        hidden = bool(re.match(r"\s*#.*\bhidden\b", lines[0], re.IGNORECASE))
        start = int(hidden)
        if re.match(BEGIN_TEST_CONFIG_REGEX, lines[0], re.IGNORECASE):
            ends = (n for n, line in enumerate(lines) if re.match(END_TEST_CONFIG_REGEX, line))
            start = next(ends, len(lines)) + 1
            config = yaml.safe_load("\n".join(lines[1 : start - 1])) or {}
        hidden, message = config.get("hidden", hidden), config.get("failure_message")
        body = "\n".join(lines[start:])
        cases.append(TestCase("", body, hidden, config.get("points"), None, message))
    points = question.points
    if isinstance(points, dict):
        points = points.get("each", 1) * len(cases)
    tests = []
    resolved = TestFile.resolve_test_file_points(points, cases) if cases else []
    for (number, source, outputs), case in zip(cells, resolved, strict=True):
        test = TestPart(number, source, "", "", case.points, str(question.name))
        test.all_or_nothing = bool(question.all_or_nothing)
        test.message = str(case.failure_message or "").strip()
        try:
            test.code = _asserting(case.body, outputs) if as_doctests else _body(case.body)
        except Unconvertible as reason:
            test.problem = str(reason)
        test.visible = "" if case.hidden else test.code
        tests.append(test)
    return tests


def _body(source: str) -> str:
    """The body of a test function, whose parameters are the student's globals of those names."""
    editor = Editor(source)
    match editor.tree.body:
        case [ast.FunctionDef() as function, *_]:
            pass
        case _:
            raise Unconvertible("does not begin with a function, as otter requires here")
    for node in ast.walk(function):
        match node:
            case ast.Subscript(ast.Name("env"), ast.Constant(str(name))) | ast.Call(
                ast.Attribute(ast.Name("env"), "get"), [ast.Constant(str(name))]
            ):
                editor.replace(node, name)
            case ast.Compare(ast.Constant(str(name)), [ast.In()], [ast.Name("env")]):
                editor.replace(node, f"{name!r} in globals()")
    editor = Editor(editor.result())
    function = next(node for node in editor.tree.body if isinstance(node, ast.FunctionDef))
    if any(isinstance(node, ast.Name) and node.id == "env" for node in ast.walk(function)):
        raise Unconvertible("uses `env`, the whole of the student's namespace")
    first = function.body[0]
    if first.lineno == function.lineno:
        return "\n".join(map(editor.text_of, function.body))
    lines = editor.text.split("\n")
    start = min([first.lineno, *(d.lineno for d in getattr(first, "decorator_list", ()))]) - 1
    while lines[start - 1].lstrip().startswith("#"):
        start -= 1
    return shifted("\n".join(lines[start : function.end_lineno]), -first.col_offset)


def _asserting(source: str, outputs: list[Any]) -> str:
    """A doctest passes if it shows what the master's cell showed. Compare the value instead."""
    printed = "".join(as_text(dig(output, "text")) for output in outputs)
    editor = Editor(source := source if printed else _failing_at_prints(source))
    shown = "".join(as_text(dig(output, "data", "text/plain")) for output in outputs)
    match editor.tree.body[-1:]:
        case [ast.Expr(ast.Call(ast.Name("print"), arguments, [])) as last] if printed:
            if len(arguments) != 1:
                raise Unconvertible("compares the text of a `print` with several arguments")
            text = printed.removesuffix("\n")
            editor.replace(last, f"assert str({editor.text_of(arguments[0])}) == {text!r}")
        case _ if printed.strip():
            raise Unconvertible("compares what is printed, which checks do not see")
        case [ast.Expr(value) as last] if shown:
            editor.replace(last, _comparison(editor, value, shown))
        case [ast.Expr(value) as last] if not isinstance(value, ast.Constant):
            # Either the cell was never run, or its value is None. otter would want None.
            editor.replace(last, f"assert {editor.operand(value)} is None")
            if _is_assertion(value):
                return source
            if isinstance(value, ast.Compare | ast.BoolOp):
                raise Unconvertible("has no stored output to compare with. Run the master first")
    return editor.result()


def _failing_at_prints(source: str) -> str:
    """A doctest that should print nothing fails by printing, and some are written to."""
    editor = Editor(source)
    for node in ast.walk(editor.tree):
        match node:
            case ast.Expr(ast.Call(ast.Name("print"), arguments)):
                told = ", ".join(map(editor.standalone, arguments))
                editor.replace(node, f"raise AssertionError({told})")
    return editor.result()


def _is_assertion(value: ast.expr) -> bool:
    return isinstance(value, ast.Call) and "assert" in ast.unparse(value.func)


def _comparison(editor: Editor, value: ast.expr, shown: str) -> str:
    if shown in _TRUTHS and _is_a_condition(value):
        match value:
            case ast.Call(ast.Name("bool"), [inner], []):
                value = inner
        if _TRUTHS[shown]:
            return f"assert {editor.standalone(value)}"
        return f"assert not {editor.operand(value)}"
    if isinstance(value, ast.Compare) and shown[0] in "'\"0123456789":
        raise Unconvertible("has a stored output that no comparison gives. Run the master again")
    got = editor.standalone(value)
    try:
        want = _TRUTHS[shown] if shown in _TRUTHS else _literal(shown)
    except (SyntaxError, ValueError):
        if re.search(r" at 0x[0-9a-f]+|^<Figure size", shown):
            raise Unconvertible("expects a picture or an address in memory") from None
        lines = "".join(f"    {line!r}\n" for line in shown.splitlines(keepends=True))
        text = f"(\n{lines})" if "\n" in shown else repr(shown)
        return f"assert repr({got}) == {text}"
    floats = [n.value for n in ast.walk(ast.parse(repr(want))) if isinstance(n, ast.Constant)]
    is_tiny = any(isinstance(number, float) and 0 < number < 1e-3 for number in floats)
    return f"expect({got}, {want!r}{', atol=0' if is_tiny else ''})"


def _is_a_condition(value: ast.expr) -> bool:
    """An answer that should be True must not pass by being merely truthy."""
    match value:
        case ast.Call(ast.Name(name)):
            return hasattr(builtins, name)
        case ast.Call(ast.Attribute(attr=name)):
            return bool(re.fullmatch(r"all\w*|any|is\w+|\w*equal\w*|\w+swith", name))
    return isinstance(value, ast.Compare | ast.BoolOp | ast.UnaryOp)


def _literal(shown: str) -> object:
    """The value behind a repr of plain data, with numpy's arrays and numbers as plain ones."""

    class WithoutNumpy(ast.NodeTransformer):
        def visit_Call(self, node: ast.Call) -> Any:
            is_numpy = re.fullmatch(r"array|np\.\w+", ast.unparse(node.func)) and node.args
            return self.visit(node.args[0]) if is_numpy else node

        def visit_Constant(self, node: ast.Constant) -> ast.Constant:
            if node.value is ...:
                raise ValueError("numpy left out the middle of a long array")
            return node

    return ast.literal_eval(WithoutNumpy().visit(ast.parse(shown, mode="eval")))
