"""A slip in the one notebook stops the build at its cell and line, and lets nothing through."""

# ruff: noqa: E501  (one slip a line)

import nbformat
import pytest

import classmark
from one_notebook import Homework, raw, text

QUESTION = '# question: half, points=1\ndef half(x):\n    "Half of x."\n    return x / 2'
CHECK = "def test_half(student):\n    assert student.half(4) == 2"
START = [text("# Halves"), "import numpy as np\nfour = 4", QUESTION, f"# hidden\n{CHECK}"]
MORE = "def test_more(student, expect):\n    "
OTHER = "# question: two, points=1\n"


def with_metadata(**metadata):
    return nbformat.v4.new_code_cell("x = 1", metadata=metadata)


# By name: the fifth cell, the line that is pointed at, and what the message says.
SLIPS = {
    "misspelt marker": ("# hiden\nx = 1", 1, "not a marker"),
    "capitals": ("# Hidden tests\nx = 1", 1, "not a marker"),
    "two hashes": ("\n## staff\nx = 1", 1, "not a marker"),
    "no such marker": ("# solution\nx = 1", 1, "not a marker"),
    "no such marker, with points": ("# task: third, points=2\nx = 1", 1, "not a marker"),
    "no colon": ("# mistake too small\ndef small(x): return x / 3", 1, "not a marker"),
    "misspelt in text": (text("# Qestion: why, points=2\nBecause."), 1, "not a marker"),
    "smaller heading": (text("### staff\nNotes."), 1, "not a marker"),
    "no hash": (text("question: why, points=2\nBecause."), 1, "not a marker"),
    "model answer below its prompt": (text("Why?\n## question: why, points=2\nBecause."), 2, "Split the cell"),
    "answer as a heading": (text("# Solution\nBecause."), 1, "not a marker"),
    "rubric with no marker": (text("Because.\n\nRubric:\n- 1: Says why"), 3, "a rubric"),
    "code marker on text": (text(f"# hidden\n{CHECK}"), 1, "marks a code cell"),
    "marker further down": ("%%time\n# staff\nx = 1", 2, "first line"),
    "hidden below public": (f"# public\n{CHECK}\n# hidden\n{MORE}pass", 4, "Split the cell"),
    "misspelt below public": (f"# public\n{CHECK}\n# hiden\n{MORE}pass", 4, "not a marker"),
    "check with no marker": (CHECK, 1, "this is a check"),
    "unknown option": (f"# hidden: point=2\n{CHECK}", 1, "Did you mean points?"),
    "unknown question": (f"# hidden: halve\n{CHECK}", 1, "Did you mean half?"),
    "no points": ("# question: two\ntwo = 2", 1, "give its points"),
    "points in quotes": (text('# question: why, points="2"'), 1, "without quotes"),
    "question twice": (QUESTION, 1, "already a question"),
    "name not defined": (f"{OTHER}too = 2", 1, "does not define two"),
    "no check": (f"{OTHER}two = 2", 1, "has no check"),
    "bad rubric": (text("# question: why, points=2\nRubric:\n- Says why"), 3, "POINTS: TEXT"),
    "unknown setting": (raw("# settings\n\nbaned = []"), 3, "Did you mean banned?"),
    "missing data": (raw('# settings\ndata = ["a.csv"]'), 2, "Put it in"),
    "unlisted package": ("x = 1\nimport yaml", 2, "`packages` in the `# settings` cell"),
    "syntax in a check": ("# hidden\nx = = 1", 2, "syntax error"),
    "bare assert": ("# hidden\nassert four", 2, "Put it in a function"),
    "not named test": ("# hidden\ndef check(student): pass", 2, "Start its name"),
    "check fails": (f"# hidden\n{MORE}expect(student.half(four), 3)", 3, "fails on the reference"),
    "error above a check": (f"# hidden\nx = 1 / 0\n{MORE}pass", 2, "ZeroDivisionError"),
    "check calls the solution": (f"# public\n{MORE}expect(half(4), 2)", 3, "student.half"),
    "public uses hidden": (f"# public\n{MORE}test_half(student)", 3, "only a `# hidden` cell"),
    "public uses reference": ("# public\ndef test_more(reference): pass", 2, "a `# hidden` cell"),
    "error in a mistake": ("# mistake: Hm.\nx = nope\ndef half(x): pass", 2, "NameError"),
    "solution in the lesson": ("def half(x): pass", 1, "the student's to write"),
    "unclosed blank": ("# exercise\n# BEGIN SOLUTION\nx = 1", 2, "Add one"),
    "misspelt blank": ("# exercise\nx = 1  # SOLUTION\ny = 2  # SOLUTON", 3, "marks nothing"),
    "nbgrader's solution": ("def f():\n    ### BEGIN SOLUTION\n    pass", 2, "classmark import"),
    "nbgrader's tests": ("x = 1\n### BEGIN HIDDEN TESTS\nassert x", 2, "classmark import"),
    "nbgrader's mark scheme": (text("Why?\n=== BEGIN MARK SCHEME ==="), 2, "classmark import"),
    "nbgrader's metadata": (with_metadata(nbgrader={"solution": True}), 1, "classmark import"),
    "otter's solution": ("x = 1 # SOLUTION", 1, "classmark import"),
    "otter's block": (raw("# BEGIN SOLUTION"), 1, "classmark import"),
    "otter's hidden test": ("# HIDDEN\nfour == 4", 1, "classmark import"),
    "otter's tag": (with_metadata(tags=["otter_assign_solution_cell"]), 1, "classmark import"),
    "hidden tests in a public cell": (f"# public\n{CHECK}\n    ### BEGIN HIDDEN TESTS\n    pass", 4, "classmark import"),
    "hidden tests below a public check": (f"# public\n{CHECK}\n### BEGIN HIDDEN TESTS\n{MORE}pass", 4, "classmark import"),
    "hidden tests in given lines": ("# exercise\nx = 1  # SOLUTION\n### BEGIN HIDDEN TESTS\nassert x", 3, "classmark import"),
}  # fmt: skip


def refusal(homework):
    with pytest.raises(classmark.UserError) as caught:
        classmark.build(homework.folder)
    assert not (homework.root / "dist").exists()
    return str(caught.value)


@pytest.mark.parametrize("name", SLIPS)
def test_slip(tmp_path, name):
    cell, line, says = SLIPS[name]
    message = refusal(homework := Homework(tmp_path, [*START, cell]))
    assert message.startswith(f"{homework.path}: cell 5, line {line}: "), message
    assert says in message


def test_a_copy_of_a_blank_in_the_lesson_is_a_leak(tmp_path):
    line = "scaled = (values - np.min(values)) / (np.max(values) - np.min(values))"
    exercise = f"# exercise\ndef scale(values):\n    {line}  # SOLUTION\n    return scaled"
    message = refusal(Homework(tmp_path, [*START, exercise, text(f"Hint:\n`{line}`")]))
    assert (
        "cell 6, line 2: students would see this solution (from hw.ipynb: cell 5, line 3)"
        in message
    )


def test_what_only_looks_like_a_marker_can_be_kept(tmp_path):
    cells = [*START, "# lesson\n# test\nx = 1", text("# Question: what is half?"), "# imports"]
    kept = Homework(tmp_path, cells).starters()
    assert [kept[f"lesson-{n}"] for n in (5, 6, 7)] == [
        "# test\nx = 1",
        cells[5].source,
        "# imports",
    ]


def test_a_fault_in_grading_names_the_cell(tmp_path):
    homework = Homework(tmp_path, [*START, f"# hidden\n{MORE}open('nowhere')"])
    told = homework.grade({"half": "half = lambda x: x / 2"}).questions[0].checks[1].staff_message
    assert f"{homework.path}: cell 5, line 3" in told
    assert "classmark-notebook" not in told


def test_an_answer_is_graded_as_it_was_at_its_check(tmp_path):
    """Its two checks also share a name, which Jupyter allows."""
    compare = "# hidden\ndef test_it(student, reference):\n    assert student.{0} == reference.{0}"
    cells = ["# question: a, points=1\na = [1]", compare.format("a")]
    cells += ["# question: b, points=1\na.append(2)\nb = len(a)", compare.format("b")]
    homework = Homework(tmp_path, cells)
    assert homework.grade({"a": "a = [1]"}).auto == 1
    assert homework.grade({"a": "a = [1]", "b": "a.append(2)\nb = 2"}).auto == 2
