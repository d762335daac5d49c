"""Given lines and blanks."""

import ast
import re
import zipfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import classmark
from classmark.assignment.assignment import Course
from classmark.assignment.starter_code import MarkedSolution
from classmark.assignment.template import Template
from classmark.assignment.waiting import Waiting

GAP = "# Replace the next line with your code.\n{0}raise NotImplementedError"
DOTS = "...  # Replace the dots with your answer."
BODY = "    return (X - X.mean(axis=0)) / X.std(axis=0)"
GIVEN = "deviation = np.sqrt(np.mean(np.square(centred), axis=0, keepdims=True))"
WITHHELD = "centred = np.subtract(X, np.mean(X, axis=0, keepdims=True), dtype=float)"


def starter(code, *wanted):
    solution = MarkedSolution(code, lambda line, problem: classmark.UserError(problem))
    return solution.starter(set(wanted), {}).text


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("a = f(\n    1,  # SOLUTION\n)\nb = a", f"a = {DOTS}\nb = a"),
        ("# BEGIN SOLUTION\nstep = 1\na = step\n# END SOLUTION\nb = a", f"a = {DOTS}\nb = a"),
        (
            "def f(x):\n    if x:  # SOLUTION\n        x = 2\n    return x",
            f"def f(x):\n    {GAP.format('    ')}\n    return x",
        ),
        (
            "def f(x):\n    return x + 1 # SOLUTION",
            "def f(x):\n    raise NotImplementedError  # Replace this line with: return ...",
        ),
        (
            "class A:\n    ### BEGIN SOLUTION\n    def g(self):\n        'Secret.'\n"
            "        return 1\n    def _h(self):\n        pass\n    ### END SOLUTION",
            f"class A:\n    def g(self):\n        {GAP.format('        ')}",
        ),
        (
            'y = 2 # SOLUTION NO PROMPT\n""" # BEGIN PROMPT\ny = ... * 2\n"""; # END PROMPT',
            "y = ... * 2",
        ),
        (
            "def f():\n    return [\n        0,\n        # BEGIN SOLUTION\n        1,\n"
            "        # END SOLUTION\n    ]",
            "def f():\n    raise NotImplementedError  # Delete this line when you have filled in "
            "the dots below.\n    return [\n        0,\n        # ...\n    ]",
        ),
    ],
)
def test_what_students_get(code, expected):
    assert starter(code) == expected


def test_a_comment_in_small_letters_gives_nothing_away():
    code = "def f(A, b):\n    C = A.T @ A\n    return solve(C, b)  # solution"
    assert starter(code, "f") == f"def f(A, b):\n    {GAP.format('    ')}"


def _blocks(inner):
    heads = st.sampled_from(["def f():", "for i in []:", "if 1:", "class C:"])
    return st.tuples(heads, st.lists(inner, min_size=1, max_size=3), st.booleans())


STATEMENTS = st.recursive(st.sampled_from(["given", "trailing", "block"]), _blocks, max_leaves=8)


def _lines(statement, hidden=False):
    if isinstance(statement, tuple):
        head, body, is_blank = statement
        lines = [head, *(f"    {line}" for s in body for line in _lines(s, hidden or is_blank))]
    else:
        is_blank, is_secret = statement == "block", hidden or statement != "given"
        mark = "  # SOLUTION" if statement == "trailing" else ""
        lines = ["x = (", f"    '{'secret' if is_secret else 'shown'}'){mark}"]
    return ["# BEGIN SOLUTION", *lines, "# END SOLUTION"] if is_blank and not hidden else lines


@settings(derandomize=True, max_examples=150, deadline=None, database=None)
@given(st.lists(STATEMENTS, max_size=3))
def test_a_starter_runs_and_has_every_given_line_and_no_other(statements):
    code = "\n".join(line for s in [*statements, "trailing"] for line in _lines(s))
    text = starter(code, "f", "C")
    assert not re.search("secret|SOLUTION", text)
    assert text.count("shown") == code.count("shown")
    ast.parse(Waiting().guard(text, {"x"}))


@pytest.fixture
def marked(draft):
    body = f"    {WITHHELD}  # SOLUTION\n    {GIVEN}\n    return centred / deviation"
    draft.edit("reference.py", BODY, body)
    return draft


def test_the_folder_form_hands_out_given_lines(marked):
    marked.edit("lesson.py", "", f"\n# %% [markdown]\n# We gave you `{GIVEN}`.\n")
    marked.edit("lesson.py", "", "\n# %%\nZ = standardize(parcels)\nZ.T\n")
    with zipfile.ZipFile(classmark.build(marked.folder) / "student.zip") as archive:
        notebook = archive.read("draft.ipynb").decode()
    assert f"    {GIVEN}" in notebook
    assert "np.subtract" not in notebook
    cells = Template(Course.open(marked.root).assignment("draft")).cells
    assert cells[-3].source == "with when_ready():\n    Z = standardize(parcels)\n    display(Z.T)"


@pytest.mark.parametrize(
    ("file", "old", "new", "says"),
    [
        ("lesson.py", "", f"\n# %%\n# {WITHHELD}", "students would see this solution"),
        ("lesson.py", "", "\n# %%\n### BEGIN SOLUTION\nx = 1", "classmark import"),
        ("test_public.py", "", "### BEGIN HIDDEN TESTS\n", "classmark import"),
        ("reference.py", "centred / deviation", "_tidy(centred)\ndef _tidy(x): ...", "uses _tidy"),
        ("reference.py", "centred / deviation", "centred / deviation  # solution", "marks nothing"),
    ],
)
def test_the_folder_form_refuses(marked, file, old, new, says):
    marked.edit(file, old, new)
    with pytest.raises(classmark.UserError, match=says):
        classmark.build(marked.folder)


def test_a_support_file_with_solutions_in_it_is_refused(draft):
    draft.edit("tools.py", "", "def f():\n    return 1  # SOLUTION\n")
    draft.edit("assignment.toml", "files = []", 'files = ["tools.py"]')
    with pytest.raises(classmark.UserError, match=r"tools.py:2: .*classmark import"):
        classmark.build(draft.folder)
