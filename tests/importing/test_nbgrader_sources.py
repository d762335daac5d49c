"""nbgrader's tests ran among the student's names, one cell after another."""

import functools
import zipfile

import pytest

import classmark
from classmark.jobs.importing import import_notebook
from originals import checking, code, graded, make_course, save, solution, text

USES_THE_HELPER = """\
kept = centre
del centre
try:
    spread(np.ones(2))
except NameError:
    pass
else:
    raise AssertionError("use centre")
finally:
    centre = kept"""
SOURCE = [
    text("# Spread"),
    code("import numpy as np\nfrom nose.tools import assert_equal, assert_raises"),
    solution(
        "def centre(x):\n    ### BEGIN SOLUTION\n    if not len(x):\n        raise ValueError\n"
        "    return x - x.mean()\n    ### END SOLUTION"
    ),
    checking(
        '"""The mean becomes 0."""\ndata = np.loadtxt("data/x.txt")\n'
        "assert_equal(centre(data).sum(), 0)\n### BEGIN HIDDEN TESTS\n"
        "assert centre(np.array([8101, 8103]))[0] == -1\n### END HIDDEN TESTS\nprint('Fine!')",
        2,
    ),
    checking("assert_raises(ValueError, centre, data[:0])"),
    solution("def spread(x):\n    return abs(centre(x)).max()"),
    checking("import functools\nfunctools.reduce = None\nassert spread(data) == 2"),
    checking(USES_THE_HELPER, 0.5, "uses_centre"),
    solution("### BEGIN SOLUTION\nvalues = [spread(data)]\n### END SOLUTION"),
    code("twice = values * 2"),
    checking("assert twice == [2, 2]"),
    solution("### BEGIN SOLUTION\nvalues.append(5)\n### END SOLUTION"),
    checking("assert values[-1] == 5"),
    solution(
        "def draw():\n    ### BEGIN SOLUTION\n    return np.random.rand()\n    ### END SOLUTION"
    ),
    checking("np.random.seed(3)\nassert round(draw(), 3) == 0.551"),
    text("Why subtract?"),
    graded(text("The level says nothing."), "why", 2, solution=True),
    graded(
        text("Plot it.\n=== BEGIN MARK SCHEME ===\nAxes have labels\n=== END MARK SCHEME ==="),
        "plot",
        3,
        grade=False,
        task=True,
    ),
]


@pytest.fixture(scope="module")
def imported(tmp_path_factory):
    top = tmp_path_factory.mktemp("nbgrader")
    source = save(top / "source/spread.ipynb", *SOURCE)
    (top / "source/data").mkdir()
    (top / "source/data/x.txt").write_text("1\n3\n5\n")
    (top / "source/grades.csv").write_text("not for students")
    course = make_course(top / "course")
    conversion = import_notebook(course, source, "spread")
    return conversion, classmark.build(course.root / "assignments/spread")


def test_what_is_not_converted_is_listed_kept_and_marked_by_hand(imported):
    conversion, _ = imported
    files, lost = conversion.remarks
    assert "grades.csv" in files.text
    assert lost.cell == 8 and "sets or deletes centre" in lost.text
    assert any(
        c.source.startswith("# staff") and USES_THE_HELPER in c.source for c in conversion.cells
    )
    assert conversion.by_hand == {"uses_centre_by_hand": 0.5, "why": 2, "plot": 3}
    assert sum(question.points for question in conversion.questions.values()) == 7


def test_breaking_a_library_becomes_a_ban_and_spares_the_grader(imported):
    assert functools.reduce is not None
    marker = '# question: spread, points=1, banned=["functools.reduce"]'
    assert any(cell.source.startswith(marker) for cell in imported[0].cells)


def test_students_get_nothing_that_nbgrader_kept_from_them(imported):
    with zipfile.ZipFile(imported[1] / "student.zip") as archive:
        everything = b"".join(map(archive.read, archive.namelist())).decode()
    assert "Plot it." in everything
    for secret in (
        "8101",
        "x - x.mean()",
        "level says",
        "Axes have",
        "not for students",
        "nose.tools",
    ):
        assert secret not in everything


@pytest.mark.parametrize(
    ("old", "new", "points"),
    [
        ("x - x.mean()", "x - x.mean()", 7),
        ("x - x.mean()", "x - 3", 5),  # passes the visible part of its cell only
        ("x - x.mean()", "x", 5),  # spread and values build on it, and keep their points
        ("raise ValueError", "return x", 6),
        ("values.append(5)", "values.append(6)", 6),
        ("np.random.rand()", "np.random.randn()", 6),
    ],
)
def test_a_slip_costs_its_own_cell(imported, tmp_path, old, new, points):
    solved = (imported[1] / "solution.ipynb").read_text()
    assert old in solved
    (notebook := tmp_path / "spread.ipynb").write_text(solved.replace(old, new))
    assert classmark.grade_one(imported[1] / "autograder.zip", notebook).auto == points


def test_only_a_build_shows_these(tmp_path):
    line = "total_length = sum(len(word) for word in words if word)"
    source = save(
        tmp_path / "source/words.ipynb",
        code("import random\nwords = ['ab', 'c']\norder = random.sample(words, 2)"),
        text(f"Write:\n\n```\n{line}\n```\n\nThen go on."),
        solution(f"### BEGIN SOLUTION\n{line}\n### END SOLUTION"),
        checking("assert total_length == 3"),
        checking("assert total_length == 4", 2),
        checking("assert len(order) == 2", 4),
        solution("def first(words):\n    return words[0]"),
        checking("assert callable(first)"),
        checking(" assert first(words) == 'ab'", 2),
    )
    conversion = import_notebook(make_course(tmp_path / "course"), source, "words")
    remarks = {remark.cell: remark.text for remark in conversion.remarks}
    assert remarks.keys() == {2, 5, 6, 8}
    assert "spelt out a solution" in remarks[2] and "fails on the solution" in remarks[5]
    assert [question.points for question in conversion.questions.values()] == [5, 3]
    assert all("passes on a blank" in remarks[cell] for cell in (6, 8))
