"""Answers that rest on what a call does to its arguments, and other slips of one notebook."""

import ast

import pytest

from classmark import Outcome
from classmark.assignment.assignment import Course
from classmark.assignment.solutions import Solutions
from classmark.errors import UserError
from classmark.grading.native.autograder import NativeAutograder
from classmark.jobs.building import build
from classmark.notebooks.changes import ChangeFollower
from classmark.reports.text import render_result
from classmark.verify.equivalent import read_equivalents
from one_notebook import Homework, as_notebook, run_all

TABLE = 'table = {"v": 0}'
SET = 'def put(env, t):\n    t["v"] = 1\n'
ASKS_V = [
    '# question: v, points=1\nv = table["v"]',
    '# hidden\ndef test_v(student, reference):\n    "v."\n    assert student.v == reference.v',
]


@pytest.mark.parametrize(
    "lesson",
    [
        SET + "put(None, table)",
        SET + "result = put(None, t=table)",
        SET + "print(put(None, table))",
        SET + "def outer(a, b):\n    print(a)\n    return put(a, b)\nr = outer(0, table)",
        SET + "def run():\n    return put(0, table)\nr = run()",
        SET + "r = list(map(put, [0], [table]))",
        "def f(a, t):\n    return t.__setitem__('v', 1)\nr = f(0, table)",
        "def f(a, ts):\n    for t in ts:\n        t['v'] += 1\nr = f(0, [table])",
        "class A:\n    def go(self, a, t):\n        t['v'] = 1\nr = A().go(0, table)",
        "class A:\n    def __init__(s, t):\n        s.t = t\n"
        "    def go(s):\n        s.t['v'] = 1\na = A(table)\nr = a.go()",
        "f = lambda a, t: t.update(v=1)\nr = f(0, table)",
        "alias = table\nalias['v'] = 1",
        "inner = {'v': 0}\ntable = inner\ninner['v'] = 1",
    ],
)
def test_the_reference_has_the_value_that_jupyter_has(tmp_path, lesson):
    solutions = Solutions(Homework(tmp_path, [TABLE, lesson, *ASKS_V]).open())
    solutions.close()
    assert solutions.reference["v"] == 1


def test_code_that_only_reads_changes_nothing():
    code = """
import matplotlib.pyplot as plt
def draw(X, y):
    low = X[:, 0].min()
    low -= 1
    plt.scatter(X, y)
    return low
draw(X, y)
"""
    follower = ChangeFollower()
    assert not any(follower.follow([node]) for node in ast.parse(code).body)


def test_the_build_notices_a_change_that_reading_missed(tmp_path):
    lesson = "import operator\nr = operator.setitem(table, 'v', 1)"
    with pytest.raises(UserError, match="with the whole notebook run, the checks of v fail"):
        build(Homework(tmp_path, [TABLE, lesson, *ASKS_V]).open(), tmp_path / "dist")


def test_the_build_names_every_check_that_the_reference_fails(tmp_path):
    checks = "".join(f'def test_{n}(student):\n    "{n}."\n    assert student.v\n' for n in "ab")
    with pytest.raises(UserError, match=r"(?s)test_a fails.*test_b fails"):
        build(Homework(tmp_path, [TABLE, ASKS_V[0], f"# hidden\n{checks}"]).open(), tmp_path)


def test_a_dataclass_may_name_itself(draft):
    node = 'from dataclasses import dataclass\n@dataclass\nclass Node:\n    left: "Node" = None\n'
    draft.edit("reference.py", "", node)
    solutions = Solutions(Course.open(draft.root).assignment("draft"))
    solutions.close()
    assert solutions.reference["Node"]().left is None


def test_pytest_needs_no_import_in_jupyter(tmp_path):
    check = '# hidden\n@pytest.mark.parametrize("n", [0])\ndef test_v(student, n):\n    "Zero."\n'
    cells = ["%load_ext classmark", TABLE, ASKS_V[0], check + "    assert student.v == n"]
    assert "passed  Zero" in run_all(as_notebook(cells), tmp_path)


TALLY = '''
class Tally:
    def __init__(self):
        self.counts = {"v": 0}

    def total(self):
        """The count."""
        return self.counts["v"]  # SOLUTION

    def bump(self):
        """One more."""
        self.counts["v"] += 1  # SOLUTION
'''
COUNTING = [
    '# question: step, points=1\ndef step():\n    "Two."\n    return 2',
    '# hidden\ndef test_step(student):\n    "Two."\n    assert student.step() == 2',
    '# question: train, points=1\ndef train(env, t):\n    "A step."\n    t["v"] += step()',
    '# hidden\ndef test_train(student):\n    "Up."\n'
    '    student.train(0, t := {"v": 1})\n    assert t["v"] == 3',
    TABLE,
    "result = train(None, table)",
    *ASKS_V,
    "# question: Tally, points=2" + TALLY,
    '# hidden\ndef test_total(student):\n    "None yet."\n    assert student.Tally().total() == 0\n'
    'def test_bump(student):\n    "One more."\n    (t := student.Tally()).bump()\n'
    "    assert t.total() == 1",
]


@pytest.fixture(scope="module")
def counting(tmp_path_factory):
    return Homework(tmp_path_factory.mktemp("counting"), COUNTING)


def test_an_unwritten_helper_of_a_call_in_place_is_charged_once(counting):
    result = counting.grade(
        {"train": 'def train(e, t):\n    t["v"] += step()', "v": "v = table['v']"}
    )
    assert [question.score for question in result.questions[:3]] == [0, 1, 1]


def test_a_variables_own_bug_is_not_blamed_on_a_call_in_place(counting):
    answers = {"step": "def step():\n    return 2", "train": "def train(e, t):\n    return 0"}
    result = counting.grade(answers | {"v": "v = table['v'] + 5"})
    assert result.questions[2].score == 0
    assert not any("for the same bug" in note.text for note in result.notes)


def test_a_change_that_a_stand_in_cannot_make_is_listed(tmp_path):
    cells = [
        "class Box:\n    size = 0",
        '# question: grow, points=1\ndef grow(box):\n    "One."\n    box.size = 1\n    return 1',
        '# hidden\ndef test_grow(student):\n    "1."\n    assert student.grow(student.Box()) == 1',
        "box = Box()\nresult = grow(box)",
        "# question: v, points=1\nv = box.size",
        ASKS_V[1],
    ]
    answers = {"grow": "def grow(box):\n    return 0", "v": "v = box.size"}
    result = Homework(tmp_path, cells).grade(answers)
    assert any(note.attention and "for the same bug" in note.text for note in result.notes)


@pytest.mark.parametrize(
    ("seeding", "source"),
    [("rng = np.random.default_rng(0)", "rng"), ("np.random.seed(0)", "np.random")],
)
def test_scratch_work_may_draw_from_the_lessons_generator(tmp_path, seeding, source):
    lesson = [f"import numpy as np\n{seeding}", *COUNTING[:2], f"x = {source}.normal(size=3)"]
    homework = Homework(tmp_path, [*lesson, "# question: v, points=1\nv = x.sum()", ASKS_V[1]])
    for scratch in (f"print({source}.normal())", f"mine = {source}.normal(size=2)"):
        step = f"def step():\n    return 2\n{scratch}"
        result = homework.grade({"step": step, "v": "v = x.sum()"})
        assert result.questions[1].score == 1
        assert any(f"This changes {source}," in note.text for note in result.notes)
    assert homework.grade({"step": step, "v": "v = x.max()"}).questions[1].score == 0


def test_a_half_written_class_shows_its_checks(counting):
    starter = counting.starters()["Tally"]
    assert "Replace this line with: self.counts['v'] = ..." in starter
    half = starter.replace("raise NotImplementedError", "return 0", 1)
    result = counting.grade({"Tally": half})
    assert (result.questions[-1].score, result.questions[-1].outcome) == (1, Outcome.WRONG)
    told = render_result(result, NativeAutograder(counting.open()).outline, staff=True)
    assert "x One more" in told and "Tally.bump has not been written yet" in told


def test_a_notebook_is_never_of_the_old_format(counting):
    assert read_equivalents(counting.open()).covers_callers
