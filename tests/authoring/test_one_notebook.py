"""One notebook with every kind of cell, from the author's kernel to the grades."""

import json
import subprocess
import sys
import zipfile

import nbformat
import pytest

import classmark
from classmark import Outcome
from classmark.assignment.assignment import Course
from classmark.assignment.starter import create_notebook
from classmark.assignment.template import Template
from classmark.cli import main
from classmark.reports.fingerprints import Fingerprinter
from one_notebook import Homework, raw, run_all, text

PICTURE = {"image/png": "UFJJVkFURQ=="}
NOTES = text("# staff\nPRIVATE notes ![](attachment:a.png)")
NOTES.attachments, NOTES.metadata = {"a.png": PICTURE}, {"tags": ["PRIVATE"]}
CELLS = [
    "%load_ext classmark",
    NOTES,
    raw('# settings\ndata = ["trees.csv"]\n[deadline]\nlate_penalty = 10'),
    text("# Trees"),
    """
%matplotlib inline
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

trees = pd.read_csv("data/trees.csv")
rng = np.random.default_rng(0)
skipped = rng.normal(size=3)
noise = rng.normal(size=4)

def double(x):
    return 2 * x
""",
    "trees.plot()\nplt.title('PLOTTED')\nopen('plotted', 'w').close()",
    """
# question: ratio, points=2
# BEGIN SOLUTION
heights = trees["height"].dropna()  # PRIVATE
tallest = heights.max()
# END SOLUTION
lowest = trees["height"].min()  # SOLUTION
ratio = tallest / lowest
ratio
""",
    """
# hidden
def test_ratio(student, reference, expect):
    "The ratio is right."
    expect(student.ratio, reference.ratio)  # PRIVATE
""",
    "# mistake: This is upside down.\nratio = lowest / tallest  # PRIVATE",
    "ratio * 100",
    "# exercise\ndef square(x):\n    return x * x  # SOLUTION",
    '''
# question: Line, points=4
class Line:
    """y = w x."""

    def __init__(self):
        self.w = 0.0

    def fit(self, x, y, steps):
        for _ in range(steps):
            ### BEGIN SOLUTION
            gradient = double(np.mean(x * (self.w * x - y)))  # PRIVATE
            ### END SOLUTION
            self.w -= 0.1 * gradient
        return self

    def loss(self, x, y):
        errors = square(self.w * x - y)  # SOLUTION
        return np.mean(errors)
''',
    """
# public: points=0
def fitted(owner, x, steps):
    return owner.Line().fit(x, double(x), steps)

def test_step(student, expect):
    "One step."
    expect(fitted(student, np.ones(2), 1).w, 0.4)
""",
    "# staff\nSTEPS = 3  # PRIVATE",
    """
# hidden: points=3
def test_fit(student, reference, expect, rng):
    "Several steps."
    x = rng.normal(size=4) + noise
    expect(fitted(student, x, STEPS).w, fitted(reference, x, STEPS).w)
""",
    """
# hidden
def test_loss(student, expect):
    "The loss."
    assert noise[0] == np.random.default_rng(0).normal(size=4)[3]
    expect(student.Line().loss(noise, noise), np.mean(noise**2))
""",
    """
# mistake: This takes one step only.
class OneStep(Line):  # PRIVATE
    def fit(self, x, y, steps):
        return super().fit(x, y, 1)
""",
    "noise = np.zeros(2)\nline = Line()",
    "line.fit(np.ones(2), np.ones(2), 50)\nprint('''fitted\n''', round(line.w, 2))",
    "print(1 / line.w)",
    """
# question: count, points=1
count = 0
while count < 10:
    count += 4  # SOLUTION
print(count)
""",
    """
# hidden
def test_count(student, expect):
    "The count."
    expect(student.count + len(noise), 14)
""",
    text("Why?"),
    text("# question: why, points=2\nPRIVATE answer\n\nRubric:\n- 1.5: PRIVATE one\n- 0.5: Two"),
]


@pytest.fixture(scope="module")
def homework(tmp_path_factory):
    homework = Homework(tmp_path_factory.mktemp("course"), CELLS)
    (homework.folder / "data").mkdir()
    (homework.folder / "data/trees.csv").write_text("height\n5\n20\n10\n")
    homework.digest = homework.open().digest()
    notebook = nbformat.read(homework.path, 4)
    homework.shown = run_all(notebook, homework.folder)
    notebook.cells.append(nbformat.v4.new_code_cell())  # as Shift+Enter leaves at the end
    nbformat.write(notebook, homework.path)
    classmark.build(homework.folder)
    return homework


def outcomes(result):
    return {question.name: (question.score, question.outcome) for question in result.questions}


def test_it_runs_in_the_authors_kernel_with_its_verdicts(homework):
    for title in ["The ratio is right", "One step", "Several steps", "The loss", "The count"]:
        assert f"passed  {title}" in homework.shown
    assert "caught by  The ratio is right\n400" in homework.shown.replace("np.float64(", "")
    assert "caught by  Several steps" in homework.shown
    assert "FAILED" not in homework.shown


def test_saving_its_outputs_changes_no_grade(homework):
    assert homework.open().digest() == homework.digest


def test_settings_and_kinds_come_from_the_cells(homework):
    config = homework.open().config
    assert (config.title, config.data) == ("Trees", ("trees.csv",))
    kinds = {name: question.kind for name, question in config.questions.items()}
    assert kinds == {"ratio": "variable", "Line": "class", "count": "variable", "why": "written"}
    assert [item.points for item in config.questions["why"].rubric] == [1.5, 0.5]


def test_students_get_nothing_private(homework):
    files = homework.handed_out()
    for secret in ["PRIVATE", PICTURE["image/png"], "test_fit", "OneStep", "load_ext", "dropna"]:
        assert [name for name, content in files.items() if secret in content] == []
    assert not any(cell.get("outputs") for cell in json.loads(files["hw.ipynb"])["cells"])


def test_the_grader_skips_the_lessons_plots(homework):
    assignment = homework.open()
    modules = "".join(path.read_text() for path in assignment.solutions.glob("*.py"))
    assert "read_csv" in modules
    assert "plot" not in modules.lower()


def test_run_all_on_the_handout_shows_no_error(homework, tmp_path):
    zipfile.ZipFile(homework.root / "dist/hw/student.zip").extractall(tmp_path)
    notebook = nbformat.read(tmp_path / "hw.ipynb", 4)
    blank = len(notebook.cells) - 1
    notebook.cells[-1:] = nbformat.read(homework.root / "dist/hw/solution.ipynb", 4).cells[:-1]
    for number, cell in enumerate(notebook.cells):
        cell.id = f"cell-{number}"
    run_all(notebook, tmp_path)
    before, after = (json.dumps(c) for c in (notebook.cells[:blank], notebook.cells[blank:]))
    assert "This cell needs Line.fit" in before
    assert "This cell has a blank" in before
    assert "This cell needs" not in after
    assert "400.0" in after
    assert "fitted\\n 1.0" in after


def test_an_untouched_starter_is_not_started(homework):
    result = homework.grade({})
    assert set(outcomes(result).values()) == {(0, Outcome.NOT_STARTED)}
    assert [note.text for note in result.notes if note.cell] == []


def test_a_partly_filled_starter_earns_its_part(homework):
    gap = "raise NotImplementedError\n"
    step = "gradient = 2 * (x * (self.w * x - y)).mean()\n"
    line = homework.starters()["Line"].replace(gap, step, 1)
    ratio = homework.starters()["ratio"].replace("...", "20", 1)
    found = outcomes(homework.grade({"Line": line, "ratio": ratio}))
    assert found["Line"] == (3, Outcome.WRONG)
    assert found["ratio"] == (0, Outcome.NOT_STARTED)


def test_an_untouched_starter_never_replaces_an_answer(homework):
    starters = homework.starters()
    notebook = nbformat.read(homework.root / "dist/hw/solution.ipynb", 4)
    cells = [cell for cell in notebook.cells if "grader.check" not in cell.source]
    again = [starters[name] for name in ("ratio", "exercise-11", "Line", "count")]
    notebook.cells = cells[:-2] + list(map(nbformat.v4.new_code_cell, again))
    nbformat.write(notebook, homework.root / "twice.ipynb")
    assert classmark.grade_one(homework.folder, homework.root / "twice.ipynb").auto == 7


def test_given_lines_are_no_evidence_of_copying(homework):
    fingerprinter = Fingerprinter(Template(homework.open()).outline.template)
    line = homework.starters()["Line"]
    assert fingerprinter.fingerprints([line]) == set()
    assert fingerprinter.fingerprints([line.replace("raise NotImplementedError", "g = x @ y")])


def test_the_bundle_grades_and_gives_hints(homework):
    notebook = Template(homework.open()).notebook({"ratio": "ratio = 0.25", "count": "count = 12"})
    (homework.root / "flipped.ipynb").write_bytes(notebook)
    bundle = homework.root / "dist/hw/autograder.zip"
    result = classmark.grade_one(bundle, homework.root / "flipped.ipynb")
    assert result.auto == 1
    assert result.questions[0].hint == "This is upside down."


def test_pytest_runs_its_checks_beside_another_notebooks(homework):
    create_notebook(Course.open(homework.root), "other")
    command = [sys.executable, "-m", "pytest", "-q", "assignments"]
    done = subprocess.run(command, cwd=homework.root, capture_output=True, text=True)
    assert "8 passed" in done.stdout, done.stdout


def test_verify_names_cells(homework, monkeypatch, capsys):
    monkeypatch.chdir(homework.root)
    assert main(["verify", "hw", "-j", "1"]) == 1
    printed = capsys.readouterr().out
    assert "Line needs two `# correct` cells" in printed
    assert "2 of 2 are caught and get their own hint" in printed
    assert "classmark-notebook" not in printed


def test_a_new_notebook_builds_and_verifies(draft, monkeypatch, capsys):
    monkeypatch.chdir(draft.root)
    assert main(["new", "week-2", "--notebook"]) == 0
    assert main(["build", "week-2"]) == 0
    assert main(["verify", "week-2", "-j", "1"]) == 0, capsys.readouterr().out
    assert [path.name for path in (draft.root / "assignments/week-2").iterdir()] == ["week-2.ipynb"]


SPAM = [
    "%load_ext classmark",
    """
from __future__ import annotations
import random
import numpy as np
import pytest

random.seed(1); np.random.seed(2)
words = ["win", "cash", "lunch", "hello"]
random.shuffle(words)
%time lengths = np.array([len(word) for word in words])
!echo ready

def test_rate(f):
    return np.mean([f(word) for word in words])
""",
    '''
# question: is_long, points=1
import math

def _size(word):
    return math.floor(len(word))

def is_long(word: str) -> bool:
    """More than four letters."""
    return _size(word) > 4
''',
    """
# question: picked, points=1
picked = np.random.permutation(4)
first = words[0]
""",
    "%%time\na = is_long('x'); b = 1; c = is_long('y')",
    "%timeit -n1 -r1 is_long('x')",
    "held_out = np.random.permutation(words)",
    """
# public: is_long
@pytest.fixture
def longest():
    return max(held_out, key=len)

@pytest.mark.parametrize("word", ["a", "abcde"])
def test_words(student, longest, word):
    assert student.is_long(word) == (len(word) == len(longest))
""",
    """
# hidden: is_long
def test_share(student, longest):
    assert test_rate(student.is_long) == np.mean(lengths == len(longest))
""",
    """
# hidden
def test_picked(student, reference, expect):
    expect(student.picked, reference.picked)
""",
]


def test_magics_seeds_fixtures_and_helpers(tmp_path):
    homework = Homework(tmp_path, SPAM)
    shown = run_all(nbformat.read(homework.path, 4), homework.folder)
    assert shown.count("passed  ") == 4, shown
    zipfile.ZipFile(classmark.build(homework.folder) / "student.zip").extractall(tmp_path / "out")
    assert "_size" not in homework.starters()["is_long"]
    handout = nbformat.read(tmp_path / "out/hw.ipynb", 4)
    del handout.cells[-1]
    assert run_all(handout, tmp_path / "out").count("This cell needs is_long") == 2
