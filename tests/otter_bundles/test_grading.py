"""Notebooks that go wrong, under an otter bundle."""

import io
import zipfile

import msgspec
import pytest

from classmark.kit.outcome import Outcome
from classmark.reports.text import render_result
from classmark.results import Outline

START = "import otter\ngrader = otter.Notebook('hw.ipynb')"
SQUARE = "def square(x):\n    return x * x"
MEAN = "def mean(values):\n    return sum(values) / len(values)"


def scores(result):
    return {question.name: question.score for question in result.questions if question.score}


def flagged(result):
    return [str(note) for note in result.notes if note.attention]


def test_an_error_ends_its_cell_and_is_placed(grade):
    result = grade(START, "md:Text", f"\n\n{SQUARE}\nsquare('a')\n{MEAN}", "\nx = (")
    assert scores(result) == {"square": 2}
    first, second = map(str, result.notes)
    assert first.startswith("Cell 3, line 5: TypeError") and "(at cell 3, line 4)" in first
    assert second.startswith("Cell 4, line 2: SyntaxError")
    assert not flagged(result)


@pytest.mark.parametrize(
    ("statement", "told"),
    [
        ("while True:\n    try: print(1)\n    except: pass", "ran out of time"),
        ("import ctypes; ctypes.string_at(0)", "Segmentation fault"),
        ("import os; os._exit(3)", "exit code 3"),
        ("hoard = [bytes(1 << 26) for _ in range(99)]", "MemoryError"),
    ],
)
def test_the_rest_is_graded_after_a_hang_or_a_crash(grade, statement, told):
    result = grade(START, f"{SQUARE}\n{statement}\nx, y = 1, 2", MEAN)
    assert scores(result) == {"square": 2, "mean": 3}
    [note] = flagged(result)
    assert note.startswith("Cell 2, line 3:") and told in note


@pytest.mark.parametrize("check", ["grader.check('square')", ""])
def test_a_hang_in_one_case_costs_only_that_case(grade, check):
    result = grade(START, "def square(x):\n    while x < 0: pass\n    return x * x", check, MEAN)
    assert scores(result) == {"square": 1, "mean": 3}
    hung = result.questions[-1].checks[1]
    assert hung.outcome is Outcome.TIMED_OUT and "cell 2, line 2" in hung.message
    assert "A test of square" in flagged(result)[0]


def test_exit_in_a_test_fails_only_that_test(grade):
    exiting = "def mean(v):\n    return sys.exit(v) if v[0] > 999 else 170"
    result = grade(START, exiting, "grader.check('mean')", "exit()", SQUARE)
    assert scores(result) == {"square": 2, "mean": 1}
    assert "SystemExit" in str(result.notes) and "4099" not in str(result.notes)


def test_students_see_nothing_of_hidden_cases(grade):
    failing = "def square(x):\n    raise ValueError(x)\ndef mean(v):\n    print(v)"
    result = grade(START, failing, "grader.check('square')", "grader.check('mean')")
    outline = Outline("hw", "hw", (), 8)
    student, staff = (render_result(result, outline, staff=staff) for staff in (False, True))
    assert "Try 3 by hand." in student and "ValueError: 3" in student
    public = msgspec.to_builtins(result)
    del public["staff_output"]
    for check in (check for question in public["questions"] for check in question["checks"]):
        check.pop("staff_message", None)
    for secret in ("731", "4099", "secret is"):
        assert secret in staff and secret not in str(public)


def test_a_renamed_notebook_is_checked_at_its_end_as_in_otter(grade):
    cells = START, SQUARE, "grader.check('square')", "square = None"
    assert scores(grade(*cells)) == {"square": 2}
    for numbered in ("hw-1.ipynb", "hw (2).ipynb"):
        assert scores(grade(*cells, name=numbered)) == scores(grade(*cells)) != {}
    renamed = grade(*cells, name="mine.ipynb")
    assert scores(renamed) == {}
    assert ["another file name" in note.text for note in renamed.notes] == [True]
    assert flagged(renamed)


def test_tests_cannot_be_replaced(grade):
    easy = "OK_FORMAT = True\ntest = {'name': 'square', 'suites': [{'cases': [{'code': ''}]}]}"
    assert scores(grade(MEAN, files={"tests/square.py": easy.encode()})) == {"mean": 3}
    result = grade(f"%%writefile tests/square.py\n{easy}")
    assert scores(result) == {} and "changed tests/square.py" in flagged(result)[0]


def test_a_score_beyond_the_question_is_not_believed(grade):
    result = grade("import otter\notter.test_files.TestFile.score = 1000")
    assert result.auto == 0 and flagged(result)


def test_a_students_folder_replaces_the_bundles_as_in_otter(grade):
    assert scores(grade(MEAN, files={"data/other.txt": b"1"})) == {"mean": 2}


def test_file_commands_work_and_others_are_flagged(grade):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr("inner.py", SQUARE)
    result = grade(
        "!pip install numpy\n%pip install numpy\n!ls data | head",
        "folder = 'a/b'\n!mkdir -p {folder}\n!unzip -q -o code.bin -d a/b\n!cp a/b/*.py .",
        "!mv inner.py answers.py\n!rm -rf a\nimport os\nassert not os.path.exists('a')",
        "from answers import square",
        "\n!sort data/heights.txt > sorted.txt",
        "%%bash\necho",
        "os.system('make')",
        "import socket\nsocket.getaddrinfo('127.0.0.1', 0)",
        "import not_installed",
        files={"code.bin": packed.getvalue()},
    )
    assert scores(result) == {"square": 2}
    places = [note.partition(":")[0] for note in flagged(result)]
    assert places == [f"Cell {c}, line {n}" for c, n in [(5, 2), (6, 1), (7, 1), (8, 2), (9, 1)]]


def test_autoreload_follows_a_module_that_the_notebook_rewrites(grade):
    start = "%load_ext autoreload\n%autoreload 2"
    assert scores(grade(f"{start}\n{SQUARE}")) == {"square": 2}
    wrong, right = (f"%%writefile own.py\n{code}" for code in ("def square(x): pass", SQUARE))
    cells = start, wrong, "from own import square", "import time\ntime.sleep(0.05)", right, "pass"
    assert scores(grade(*cells)) == {"square": 2}


def test_a_script_is_one_cell(grader):
    script = f"# %%\n{SQUARE}\n# %%\n1 / 0\n# %%\n{MEAN}"
    assert scores(grader.grade(lambda: {"hw.py": script.encode()})) == {"square": 2}


def test_the_assignments_name_is_checked(grade):
    assert grade(SQUARE, assignment="lab").status == "wrong assignment: this is lab, not hw"
    unnamed = grade(SQUARE, assignment=None)
    assert unnamed.auto == 2 and flagged(unnamed)


def test_one_student_leaves_nothing_for_the_next(grade):
    assert grade(SQUARE, "open('data/heights.txt', 'w').close()").auto == 2
    assert scores(grade(MEAN)) == {"mean": 3}
