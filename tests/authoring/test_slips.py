"""Each slip stops the build with the file, the line and the fix, and nothing is written."""

# ruff: noqa: E501  (one slip a line)

import re
from pathlib import Path

import pytest

import classmark
from classmark.assignment.assignment import Course

TOML, LESSON, REFERENCE = "assignment.toml", "lesson.py", "reference.py"
PUBLIC, HIDDEN, MISTAKES = "test_public.py", "test_hidden.py", "mistakes.py"
MARK = '\n@pytest.mark.question("standardize")\n'
BODY = "(X - X.mean(axis=0)) / X.std(axis=0)"
EXTRA = "def test_extra(student):\n    student.standardize\n"
CELL = "\n# %%\n"

# By name: the file, the text to replace (or none, to append), the new text, what the line that is
# pointed at holds, and what the message says.
SLIPS = {
    "unknown key": (TOML, "banned =", "baned =", "baned", "Did you mean banned?"),
    "unknown key in a question": (TOML, "points = 4", "points = 4\nextra_credt = true", "credt", "extra_credit?"),
    "unknown limit": (TOML, "call_seconds", "call_second", "call_second", "call_seconds?"),
    "key below a table": (TOML, "", 'files = ["a.py"]', "a.py", "above the first [table]"),
    "ban below a table": (TOML, "", 'banned = ["a"]', "why_standardize", "above the first"),
    "number in quotes": (TOML, "points = 4", 'points = "4"', '"4"', "without quotes"),
    "text for a list": (TOML, "data = []", 'data = "a.csv"', "a.csv", "a list in brackets"),
    "no points": (TOML, "points = 4", "", "questions.standardize", "Add a line `points"),
    "curly quotes": (TOML, '"Draft"', "“Draft”", "Draft", "straight double quotes"),
    "unknown kind": (TOML, '"choice"', '"quiz"', "quiz", "Choose from: function"),
    "like choices": (TOML, '"smaller"', '"Same "', "after_shift", "Reword"),
    "keyword as name": (TOML, "", "[questions.lambda]\npoints = 1", "lambda", "Choose another"),
    "ban by alias": (TOML, '"sklearn"', '"np.std"', "np.std", '"numpy.std"'),
    "ban by package name": (TOML, '"sklearn"', '"scikit-learn"', "scikit", '"sklearn"'),
    "missing data": (TOML, "data = []", 'data = ["a.csv"]', "a.csv", "Put it in"),
    "missing package": (TOML, "packages = []", 'packages = ["no-such"]', "no-such", "Install it"),
    "no answer": (TOML, "", "[questions.other]\npoints = 1", "other", "Define it there"),
    "check of no question": (HIDDEN, '"after_shift"', '"aftershift"', "aftershift", "after_shift?"),
    "public check uses reference": (PUBLIC, "(student, ", "(student, reference, ", "@pytest", "move the check to test_hidden.py"),
    "public check imports reference": (PUBLIC, "", "import reference\n", "import reference", "hidden check"),
    "public check of a choice": (PUBLIC, "", MARK.replace("standardize", "after_shift") + 'def test_it(student):\n    assert student.after_shift == "same"\n', "after_shift", "Move it to test_hidden.py"),
    "unknown fixture": (HIDDEN, "", MARK + "def test_x(studnet): ...\n", "@pytest", "Did you mean student?"),
    "no mark": (HIDDEN, "", EXTRA, "test_extra", "Add @pytest.mark.question"),
    "misspelt points": (HIDDEN, "points=2", "point=2", "point=2", "must read"),
    "fails on the reference": (HIDDEN, "reference.after_shift", '"larger"', "larger", "got 'same'\nCorrect the check"),
    "bug in a check": (HIDDEN, "reference.standardize(X))", "X.nope)", "nope", "AttributeError"),
    "arrays compared by assert": (HIDDEN, "expect(student.standardize(X), reference.standardize(X))", "assert student.standardize(X) == X", "assert", "with expect(got, want)"),
    "skip": (HIDDEN, "", f"{MARK}@pytest.mark.skip\n{EXTRA}", "@pytest", "Take the mark off"),
    "xfail": (HIDDEN, "", f"{MARK}@pytest.mark.xfail\n{EXTRA}", "@pytest", "Take the mark off"),
    "skip inside": (HIDDEN, "", f"{MARK}{EXTRA}    pytest.skip()\n", "skip", "may not skip"),
    "skipped file": (PUBLIC, "import pytest\n", "import pytest\npytest.importorskip('nosuch')\n", "test_two_rows", "Remove the skip"),
    "one name twice": (HIDDEN, "test_input_is_kept", "test_any_table", "test_any", "Rename one"),
    "not named test": (HIDDEN, "test_any_table", "check_any", "check_any", "Start its name"),
    "neither public nor hidden": ("test_more.py", "", MARK + EXTRA, "@pytest", "starts with test_p"),
    "not named test at all": ("checks.py", "", MARK + EXTRA, "@pytest", "starts with test_public"),
    "template scores": (HIDDEN, "expect(student.after_shift, reference.after_shift)", "pass", "after_shift", "Make it test student.after_shift"),
    "syntax in a check": (HIDDEN, "", "def (:\n", "def (:", "syntax error"),
    "syntax in the reference": (REFERENCE, "", "x = = 1\n", "= =", "syntax error"),
    "syntax in a mistake": (MISTAKES, "", "x = = 1\n", "= =", "syntax error"),
    "syntax in the lesson": (LESSON, "", f"{CELL}%time 1\nx = = 1\n", "= =", "syntax error"),
    "no docstring": (REFERENCE, "", "def standardize(X):\n    return X\n", "(X):", "needs a docstring"),
    "answer is no choice": (REFERENCE, '"same"', '"equal"', "equal", "one of its choices"),
    "reference lacks data": (REFERENCE, "", 'open("data/a.csv")\n', "a.csv", "under `data`"),
    "mistake of no question": (MISTAKES, '"after_shift"', '"shift"', "def larger", "after_shift?"),
    "mistake with arguments": (MISTAKES, "larger()", "larger(x)", "def larger", "no arguments"),
    "unknown marker": (LESSON, "n: after_shift", "n: aftershift", "aftershift", "after_shift?"),
    "marker twice": (LESSON, "", f"{CELL}# question: standardize", "standardize", "Take one out"),
    "solution under its marker": (LESSON, "n: standardize\n", "n: standardize\nx = 1\n", "question:", "goes in reference.py"),
    "solution in the lesson": (LESSON, "", f"{CELL}def standardize(X): ...", "def st", "in reference.py"),
    "solution renamed": (LESSON, "", f"{CELL}def z(X):\n    return {BODY}", BODY, "Take it out"),
    "solution in a comment": (LESSON, "", f"{CELL}x = 1\n# return {BODY}", BODY, "Take it out"),
    "solution in prose": (LESSON, "# Here it is", f"# `return {BODY}`", BODY, "Take it out"),
    "seed in the lesson": (LESSON, "# Here it is", "# a seed that is secret", "secret", "Take it out"),
    "use before the question": (LESSON, "as np\n", "as np\nwith when_ready():\n    after_shift\n", "when_ready", "Move it below"),
    "signature needs an import": (LESSON, "import numpy as np", "pass", "question: st", "uses np. Import"),
    "lesson's data not listed": (LESSON, "", f"{CELL}np.loadtxt('data/a.csv')", "a.csv", 'Add "a.csv" to `data`'),
    "lesson's package not listed": (LESSON, "", f"{CELL}import yaml", "yaml", 'Add "PyYAML" to `packages`'),
    "lesson's picture not listed": (LESSON, "# Here it is", "# ![](a.png)", "a.png", 'Add "a.png" to `files`'),
}  # fmt: skip


def refusal(draft):
    with pytest.raises(classmark.UserError) as caught:
        classmark.build(draft.folder)
    assert not (draft.root / "dist").exists()
    return str(caught.value)


def assert_points_at(message, path, holds, says):
    place = re.match(r"(.+?):(\d+): ", message)
    assert place and Path(place[1]) == path, message
    assert holds in path.read_text(encoding="utf-8").splitlines()[int(place[2]) - 1], message
    assert says in message


@pytest.mark.parametrize("name", SLIPS)
def test_slip(draft, name):
    file, old, new, holds, says = SLIPS[name]
    draft.edit(file, old, new)
    assert_points_at(refusal(draft), draft.path(file), holds, says)


def test_question_with_no_check(draft):
    draft.edit(HIDDEN, '"after_shift"', '"standardize"')
    assert_points_at(refusal(draft), draft.path(TOML), "after_shift", "Add a test marked")


def test_question_that_the_lesson_does_not_ask(draft):
    draft.edit(LESSON, "# question: after_shift", "")
    assert_points_at(refusal(draft), draft.path(TOML), "after_shift", "Add a code cell")


def test_helper_of_a_public_check_that_is_not_handed_out(draft):
    draft.edit("tools.py", "", "ONE = 1\n")
    draft.edit(PUBLIC, "", "import tools\n")
    assert_points_at(refusal(draft), draft.path(PUBLIC), "tools", 'Add "tools.py" to `files`')


def test_hidden_check_handed_out(draft):
    draft.edit(TOML, "files = []", 'files = ["test_hidden.py"]')
    assert_points_at(refusal(draft), draft.path(HIDDEN), "def test", "hidden check is also in")


def test_solution_in_a_handout(draft):
    draft.edit("tools.py", "", f"def z(X):\n    return {BODY}\n")
    draft.edit(TOML, "files = []", 'files = ["tools.py"]')
    assert_points_at(refusal(draft), draft.path(REFERENCE), BODY, "the students' tools.py")


def test_solution_that_misses_full_marks(draft):
    draft.edit(TOML, '"sklearn"', '"numpy.asarray"')
    draft.edit(REFERENCE, "    return", "    X = np.asarray(X)\n    return")
    message = refusal(draft)
    assert "does not score full marks" in message
    assert "calls numpy.asarray" in message


def settings(draft, encoding, newline):
    draft.edit(TOML, '"Draft"', '"Données à l’échelle"')
    path = draft.path(TOML)
    path.write_text(path.read_text(encoding="utf-8"), encoding=encoding, newline=newline)
    return Course.open(draft.root).assignment("draft").config


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_settings_as_editors_save_them(draft, encoding, newline):
    config = settings(draft, encoding, newline)
    assert config.title == "Données à l’échelle"
    assert config.questions["standardize"].points == 4


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "cp1252"])
def test_other_encodings_are_refused_by_name(draft, encoding):
    with pytest.raises(classmark.UserError, match=r"assignment.toml:1: .*Save the file as UTF-8"):
        settings(draft, encoding, "\r\n")
