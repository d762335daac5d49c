"""One assignment with every kind of question, from an .ipynb lesson to a grade."""

import io
import json
import subprocess
import sys
import zipfile

import jupytext
import nbformat
import pytest
from nbclient import NotebookClient

import classmark
from classmark.assignment.assignment import Course
from classmark.assignment.template import Template
from classmark.cli import main

PICTURE = {"image/png": "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGNgAAAAAgABSK+kcQAAAABJRU5ErkJggg=="}  # fmt: skip # noqa: E501
QUESTIONS = """
[questions.Middle]
kind = "class"
points = 4
[questions.totals]
kind = "variable"
points = 2
[questions.heaviest]
kind = "variable"
points = 1
extra_credit = true
"""
REFERENCE = '''
import pandas as pd


class Middle:
    """Says which values are above the mean of those that it was fitted on."""

    def fit(self, values):
        self.mean = np.mean(values)
        return self

    def predict(self, values):
        return values > self.mean


post = pd.read_csv("data/post.csv")
totals = post.groupby("town")[["grams"]].sum()
heaviest = post["grams"].max()
'''
LESSON = """
# %%
%env SHOWN=1
import pandas as pd
import yaml

post = pd.read_csv("data/post.csv")

# %%
# question: Middle

# %%
with when_ready():
    model = Middle().fit(post["grams"])

# %%
with when_ready():
    print("above:", sum(model.predict(post["grams"])))

# %%
# question: totals

# %%
with when_ready():
    as_array = np.array(totals)

# %%
with when_ready():
    print("first:", as_array[0, 0], len(pd.DataFrame(totals)))

# %%
# question: heaviest

# %%
with when_ready():
    print("heaviest:", post.set_index("grams").loc[heaviest, "town"])
"""
PUBLIC = '''
@pytest.mark.question("Middle")
def test_middle(student, expect):
    """The mean divides the values."""
    model = student.Middle()
    model.fit(np.array([1, 2, 9]))
    expect(model.predict(np.array([3, 5])), [False, True])


@pytest.mark.question("totals", points=0)
def test_towns(student, data):
    """There is a row for each town."""
    assert len(student.totals) == data.frame("post.csv")["town"].nunique()
'''
HIDDEN = """
import numpy as np


@pytest.mark.question("Middle", points=3)
def test_middle(student, reference, expect, rng):
    old, new = rng.exponential(size=(2, 99))
    expect(student.Middle().fit(old).predict(new), reference.Middle().fit(old).predict(new))
    expect(student.Middle().fit(np.array([1, 3])).predict(np.array([2])), [False])


@pytest.mark.question("totals")
def test_totals(student, reference, expect):
    expect(student.totals, reference.totals, up_to="order")


@pytest.mark.question("heaviest")
def test_heaviest(student, reference):
    assert student.heaviest == reference.heaviest
"""
MEDIAN = """
class Middle:
    def fit(self, values):
        self.middle = np.median(values)
        return self

    def predict(self, values):
        return [value > self.middle for value in values]
"""
MIXED = {
    "standardize": "from scipy.stats import zscore\ndef standardize(X):\n    return zscore(X)",
    "after_shift": 'after_shift = "SAME "',
    "Middle": MEDIAN,
    "totals": 'totals = post.groupby("town", sort=False).sum().astype(float)',
    "heaviest": "heaviest = 700.0",
    "why_standardize": "Units differ.",
}
CHECKED = ["standardize", "after_shift", "Middle", "totals", "heaviest"]


@pytest.fixture(scope="module")
def built(shared_draft):
    draft = shared_draft
    draft.edit("assignment.toml", "data = []", 'data = ["post.csv"]')
    draft.edit("assignment.toml", "packages = []", 'packages = ["pyyaml"]')
    draft.edit("assignment.toml", "call_seconds = 2", "call_seconds = 0.2")
    draft.edit("assignment.toml", "", QUESTIONS)
    draft.edit("data/post.csv", "", "town,grams\nŁódź,700\nBern,20\nBern,100\nŁódź,50\n")
    draft.edit("reference.py", "", REFERENCE)
    draft.edit("test_public.py", "", PUBLIC)
    draft.edit("test_hidden.py", "", HIDDEN)
    hint = '@mistake("Middle", hint="That is the median.")'
    draft.edit("mistakes.py", "", f"import numpy as np\n{hint}{MEDIAN}")
    draft.edit("correct_loops.py", "", MEDIAN.replace("np.median", "fmean"))
    draft.edit("correct_frames.py", "", MEDIAN.replace("np.median(values)", "values.mean()"))
    draft.edit("lesson.py", "", LESSON)
    lesson = jupytext.read(draft.path("lesson.py"))
    draft.path("lesson.py").unlink()
    prompt = next(cell for cell in lesson.cells if cell.source.startswith("Why"))
    prompt.source += "\n\n![two parcels](attachment:parcels.png)"
    prompt.attachments = {"parcels.png": PICTURE}
    lesson.cells[1].metadata = {"tags": ["setup"], "editable": False, "executionInfo": "private"}
    lesson.cells[1].outputs = [nbformat.v4.new_output("stream", text="private")]
    lesson.metadata = {"title": "Post", "kernelspec": {"name": "private", "display_name": "x"}}
    nbformat.write(lesson, draft.path("lesson.ipynb"))
    return classmark.build(draft.folder)


@pytest.fixture
def work(shared_draft, built, tmp_path):
    template = Template(Course.open(shared_draft.root).assignment("draft"))

    def save(name, answers):
        (tmp_path / name).write_bytes(template.notebook(answers))
        return tmp_path / name

    return save


def scores(result):
    return {question.name: question.score for question in result.questions}


def test_the_lesson_keeps_pictures_and_settings_but_nothing_private(built):
    with zipfile.ZipFile(built / "student.zip") as archive:
        text = archive.read("draft.ipynb").decode()
        assert "pyyaml" in archive.read("requirements.txt").decode().split()
        manifest = json.loads(archive.read("coursekit/checks/manifest.json"))
    notebook = nbformat.read(io.StringIO(text), 4)
    nbformat.validate(notebook)
    assert [c.attachments for c in notebook.cells if "attachments" in c] == [
        {"parcels.png": PICTURE}
    ]
    assert {"tags": ["setup"], "editable": False} in [cell.metadata for cell in notebook.cells]
    assert notebook.metadata.title == "Post"
    assert "private" not in text
    assert not any("wrapping" in hint for hint in manifest["hints"].values())


def test_in_a_students_kernel(built, work, tmp_path):
    """One kernel runs the blank notebook, then a mixed one, then the solution."""
    zipfile.ZipFile(built / "student.zip").extractall(tmp_path)
    typo = "def standardize(X):\n    return nmp.array(X)"
    versions = [
        tmp_path / "draft.ipynb",
        work(
            "mixed.ipynb",
            MIXED | {"after_shift": 'after_shift = "equal"', "totals": "totals = post"},
        ),
        built / "solution.ipynb",
    ]
    parts = [nbformat.read(path, 4).cells[:-1] for path in versions]
    parts[1] = [cell for cell in parts[1] if "as_array" not in cell.source]
    parts.append([nbformat.v4.new_code_cell(f"{typo}\nwith when_ready():\n    standardize(1)")])
    cells = [cell for part in parts for cell in part]
    notebook = nbformat.v4.new_notebook()
    notebook.cells = cells
    NotebookClient(
        notebook, allow_errors=True, resources={"metadata": {"path": tmp_path}}
    ).execute()

    def shown(part):
        outputs = [output for cell in part for output in cell.get("outputs", ())]
        assert [output for output in outputs if output.output_type == "error"] == []
        return "".join(o.get("text") or f"{o.data['text/plain']}\n" for o in outputs)

    blank, mixed, right = map(shown, parts[:3])
    for needed in ["standardize", "Middle.fit", "model", "totals", "heaviest"]:
        assert f"This cell needs {needed}" in blank
    assert "passed" not in blank
    assert "after_shift must be one of these strings: larger, smaller, same." in mixed
    for line in ["Middle.predict([3, 5])", "expected [False, True], got [True, True]"]:
        assert line in mixed
    assert "Hint: That is the median." in mixed
    assert "expected 2, got 4" in mixed
    for line in ["above: 1", "first: 120 2", "heaviest: Łódź", "All its checks are hidden"]:
        assert line in right
    assert all(f"{name} results: All test cases passed" in right for name in CHECKED)
    assert parts[3][0].outputs[0].ename == "NameError"  # the student's own bug is not hidden


def test_grading_a_class(built, work, tmp_path):
    hangs = {"Middle": MEDIAN.replace("return self\n", "while True: pass\n")}
    paths = [work("mixed.ipynb", MIXED), work("blank.ipynb", {}), work("hangs.ipynb", hangs)]
    out = tmp_path / "grades"
    summary = classmark.grade_class(
        built / "autograder.zip", *paths, built / "solution.ipynb", out=out, jobs=1
    )
    rows = classmark.read_grades(out)
    assert summary.graded == 4
    assert summary.report.is_file()
    assert {name: row.auto for name, row in rows.items()} == {
        "blank": 0,
        "hangs": 0,
        "mixed": 4,
        "solution": 12,
    }
    mixed = rows["mixed"].result
    assert scores(mixed) == dict(zip(CHECKED, [0, 1, 0, 2, 1], strict=True))
    assert mixed.questions[0].outcome is classmark.Outcome.BANNED
    assert mixed.questions[2].hint == "That is the median."
    assert rows["hangs"].result.questions[2].outcome is classmark.Outcome.TIMED_OUT
    assert [(a.text, a.images) for a in mixed.answers] == [("Units differ.", ())]
    assert not any(a.text or a.images for a in rows["blank"].result.answers)
    assert "solution.ipynb,4,1,,4,2,1,12,,0,12,12," in (out / "grades.csv").read_text()


def test_a_wrong_choice_gets_its_hint_and_not_the_answer(shared_draft, work, capsys):
    path = work("one.ipynb", {"after_shift": "after_shift = '(Larger)'"})
    assert classmark.grade_one(shared_draft.folder, path).questions[1].mistake == "larger"
    assert main(["check", str(shared_draft.folder), str(path)]) == 0
    shown = capsys.readouterr().out
    assert "What does the wrapping do to the mean?" in shown
    assert "same" not in shown
    assert "Automatic score  0 / 11" in shown  # without the extra credit


def test_it_verifies(shared_draft, built, monkeypatch, capsys):
    monkeypatch.chdir(shared_draft.root)
    assert main(["verify", "-j", "1"]) == 0, capsys.readouterr().out


def test_plain_pytest(shared_draft, work):
    def run(*options):
        command = [sys.executable, "-m", "pytest", "-q", "assignments", *options]
        return subprocess.run(command, cwd=shared_draft.root, capture_output=True, text=True).stdout

    assert "9 passed" in run()
    report = run("--notebook", str(work("mixed.ipynb", MIXED)))
    assert "2 failed, 7 passed" in report
    assert "expected [False, True], got [True, True]" in report
