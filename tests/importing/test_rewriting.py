"""Rewriting a test's code changes nothing that it means."""

import ast

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from classmark.assignment.importing import tidying
from classmark.assignment.importing.editing import Editor, parse, shifted
from classmark.assignment.importing.original import Unconvertible
from classmark.assignment.importing.otter_tests import _asserting

STATEMENTS = st.sampled_from(
    [
        "é = x + 'ü'  # x",
        's = """one\n  two\n\nthree"""',
        "s = ('one'\n  'two')",
        "s = f'''{y}\n z'''",
        "s = 'one\\\ntwo'",
        "if x:\n    y = [x,\n  x]",
        "a = x; b = x",
        "",
    ]
)
CODE = st.lists(STATEMENTS, max_size=6).map(lambda lines: "\n".join(["pass", *lines]))
quick = settings(max_examples=60, derandomize=True, deadline=None)


@quick
@given(CODE)
def test_code_moved_into_a_function_and_back_is_the_same(code):
    inside = shifted(code, 4)
    body = ast.parse(f"def check():\n{inside}").body[0].body
    assert list(map(ast.dump, body)) == list(map(ast.dump, ast.parse(code).body))
    assert ast.dump(ast.parse(shifted(inside, -4))) == ast.dump(ast.parse(code))


@quick
@given(CODE)
def test_a_replacement_touches_only_its_node(code):
    editor = Editor(code)
    for node in ast.walk(editor.tree):
        if isinstance(node, ast.Name) and node.id == "x":
            editor.replace(node, "student.x")
    assert editor.result().replace("student.x", "x") == code
    assert "id='x'" not in ast.dump(ast.parse(editor.result()))


@pytest.mark.parametrize(
    ("source", "shown", "check"),
    [
        ("bool(a and\n b)", "True", "assert (a and\n b)"),
        ("a or b", "False", "assert not (a or b)"),
        ("is_even(2)", "True", "expect(is_even(2), True)"),
        ("1, x", "(1, np.float64(2.5))", "expect((1, x), (1, 2.5))"),
        ("x", "array([1e-09], dtype=float32)", "expect(x, [1e-09], atol=0)"),
        ("x", "array([1, ..., 9])", "assert repr(x) == 'array([1, ..., 9])'"),
        ("if x: print('Too big')", "", "if x: raise AssertionError('Too big')"),
        ("np.testing.assert_equal(x, 1)", "", "np.testing.assert_equal(x, 1)"),
    ],
)
def test_a_doctests_output_becomes_a_comparison(source, shown, check):
    assert _asserting(source, [{"data": {"text/plain": shown}}]) == check


@pytest.mark.parametrize(
    ("source", "outputs"),
    [
        ("greet()", [{"text": "Hello\n"}]),
        ("x == 1", []),
        ("x", [{"data": {"text/plain": "<A at 0x1f>"}}]),
    ],
)
def test_a_doctest_with_nothing_to_compare_is_not_guessed_at(source, outputs):
    with pytest.raises(Unconvertible):
        _asserting(source, outputs)


@pytest.mark.parametrize(
    ("importing", "before", "after"),
    [
        ("from nose.tools import *", "assert_equal(a or b, 1, 'no')", "assert (a or b) == 1, 'no'"),
        ("from nose.tools import ok_ as fine", "fine(a)", "assert a"),
        ("import nose.tools as nt", "nt.assert_false(a < b)", "assert not (a < b)"),
        (
            "import nose",
            "nose.tools.assert_almost_equal(a, b, 2)",
            "unittest.TestCase().assertAlmostEqual(a, b, 2)",
        ),
    ],
)
def test_nose_is_not_needed(importing, before, after):
    assert tidying.without_nose(before, tidying.nose_spellings(parse(importing).body[0])) == after


def test_prints_go_but_their_calls_stay():
    code = "print('a')\nif x:\n    print('b')\nprint('{}'.format(f(1)))\n"
    assert tidying.without_prints(code) == "if x:\n    pass\nf(1)\n"
