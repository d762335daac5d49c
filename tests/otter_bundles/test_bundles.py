"""Opening a bundle: its options, what is refused, and the questions that are marked by hand."""

import pickle
import subprocess
import sys
import venv
from contextlib import closing

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from otter.run import AutograderConfig
from otter.test_files import GradingResults, OKTestFile

from classmark.errors import UserError
from classmark.gradebook.store import Gradebook
from classmark.grading.grader import Grader
from classmark.grading.otter.bundle import OtterConfig
from classmark.jobs.autograders import open_autograder, open_bundle

BEGIN, END = "md:<!-- BEGIN QUESTION -->\n\n", "md:<!-- END QUESTION -->\n\n"
PLACEHOLDER = "md:_Type your answer here, replacing this text._"


@pytest.mark.parametrize(
    ("files", "config", "told"),
    [
        ({}, {"lang": "r"}, "is for R"),
        ({}, {"plugins": ["a.Limit", {"b.Sheets": {}}]}, r"plugins \(a.Limit, b.Sheets\)"),
        ({}, {"grade_from_log": True}, "grade_from_log"),
        ({}, {"seed": "many"}, "otter_config.json .* cannot be used"),
        ({"requirements.txt": "numpy\nno-such-a>=2 # why"}, {}, "lacks: no-such-a>=2\\. "),
        ({"environment.yml": "dependencies: [python=3.9, no-such-b]"}, {}, "lacks: no-such-b\\. "),
        ({"tests/z.py": "import no_such_c"}, {}, r"lacks: no_such_c \(for tests/z.py\)"),
        ({"tests/z.py": "test = {"}, {}, "cannot read tests/z.py .* SyntaxError"),
        ({"classmark.toml": "\nsecond = 9"}, {}, r"zip/classmark.toml:2: .*Did you mean seconds"),
        ({"classmark.toml": "notebook = 'gone.ipynb'"}, {}, "gone.ipynb, which does not exist"),
        ({"classmark.toml": "written = {why = 2}"}, {}, "why is not among the written"),
    ],
)
def test_refusals_name_their_cause(altered, files, config, told):
    with pytest.raises(UserError, match=told), open_autograder(altered(files, **config)):
        pass


def test_another_python_is_searched_and_then_used(altered, notebook, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    venv.create(tmp_path / "env", symlinks=True)
    path = altered({"requirements.txt": "only-here==2", "tests/z.py": FIRST_FORMAT})
    with (
        pytest.raises(UserError, match="neither a Python"),
        open_autograder(path, "no-such-python"),
    ):
        pass
    lacking = pytest.raises(UserError, match=r"lacks: otter-grader.*only-here")
    with lacking, open_autograder(path, "env"):
        pass
    [packages] = tmp_path.glob("env/lib/*/site-packages")
    (packages / "ours.pth").write_text("\n".join(p for p in sys.path if p.endswith("-packages")))
    (packages / "only_here.py").write_text("import numpy\nnumpy.set_printoptions(precision=5)")
    (packages / "only_here-2.dist-info").mkdir()
    (packages / "only_here-2.dist-info/METADATA").write_text("Name: only-here\nVersion: 2")
    with open_autograder(path, "env") as autograder:
        travelled = pickle.loads(pickle.dumps(autograder))
    with closing(Grader(travelled, confined=True)) as grader:

        def score(first):
            work = notebook(first, "import numpy\nanswer = numpy.get_printoptions()['precision']")
            return grader.grade(lambda: {"hw.ipynb": work}).auto

        # What the package does on import reaches only those who import it.
        assert [score(first) for first in ("import only_here", "", "import only_here")] == [1, 0, 1]


FIRST_FORMAT = "test = {'name': 'z', 'suites': [{'cases': [{'code': '>>> answer\\n5'}]}]}"


@settings(derandomize=True, deadline=None, max_examples=60)
@given(
    st.integers(0, 4),
    st.sampled_from([0, 4]),
    st.sampled_from([None, 0, 10, 2.5]),
    st.sampled_from([None, 0, 0.5, 1]),
)
def test_totals_are_otters(earned, possible, points_possible, score_threshold):
    earned = min(earned, possible)
    spec = {"name": "q", "suites": [{"cases": [{"code": "", "points": possible}]}]}
    test = OKTestFile.from_spec(spec)
    test.update_score(earned)
    options = {"points_possible": points_possible, "score_threshold": score_threshold}
    theirs = GradingResults([test]).to_gradescope_dict(AutograderConfig(options))
    assert OtterConfig(**options).total(earned, possible) == theirs.get("score", earned)


def test_manual_questions_reach_the_gradebook(altered, notebook, tmp_path):
    def lesson(why, how, *more, last=""):
        return notebook(
            *(f"{BEGIN}Why square?\n\n_Points:_ 3", why),
            *(f"{END}{BEGIN[3:]}Write square.", "...", "grader.check('square')"),
            *(f"{END}{BEGIN[3:]}How?", how, *more, f"{END}{last}The end."),
        )

    path = altered(points_possible=16, token="not-for-workers")
    (path.parents[1] / "student").mkdir()
    (path.parents[1] / "student/hw.ipynb").write_bytes(lesson(PLACEHOLDER, PLACEHOLDER))
    path.with_name("hw.ipynb").write_bytes(lesson("md:Signs cancel.", "md:Multiply."))
    path.with_name("classmark.toml").write_text("[written]\nwritten_2 = 2")
    (tmp_path / "class").mkdir()
    work = lesson(PLACEHOLDER, "md:Like this:", "square = lambda x: x * x", last="Too far down. ")
    (tmp_path / "class/synthetic_1.ipynb").write_bytes(work)
    command = [sys.executable, "-m", "classmark", "grade", path, "class"]
    subprocess.run(command, cwd=tmp_path, check=True)

    with Gradebook.open(tmp_path / "grades/hw") as book:
        outline, [row] = book.outline, book.rows()
    written = [(q.points, q.staff_answer) for q in outline.questions if q.kind == "written"]
    assert written == [(3, "Signs cancel."), (2, "Multiply.")] and outline.possible == 21
    assert (row.auto, row.scores["written_1"], row.unmarked) == (4, 0, ("written_2",))
    assert row.result.answers[1].text.startswith("Like this:\n\n````python\nsquare =")
    assert row.result.answers[1].text.endswith("````\n\nToo far down.")

    with open_autograder(path) as autograder:
        assert b"token" not in autograder.source.files["otter_config.json"]
        (tmp_path / "classmark.toml").write_text("name = 'another'")
        with open_bundle(autograder.bundle(), tmp_path / "autograder.zip") as travelled:
            assert travelled.outline == outline
