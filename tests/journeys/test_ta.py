"""The TA's way, through the real commands: from the download to the sheet, and grading again."""

import re
import signal
import subprocess

import pytest

from classmark.gradebook.marking import Marking
from classmark.gradebook.scoring import Judgement
from classmark.gradebook.store import Gradebook
from journey import CLASSMARK, UNSORTED_KS, classmark, environment, grades, work
from lms_files import download, sheet, write

NO_EXTRA_CREDIT = [
    ("return cosine_distances(centred_a, centred_b)", "raise NotImplementedError"),
    ("return terms.sum(axis=2)", "raise NotImplementedError"),
]
NO_VOTE = ("return candidates[np.argmax(votes)]", "raise NotImplementedError")
NEW_CHECK = """
@pytest.mark.question("choose_k", points=4)
def test_one_candidate(student, expect):
    'A lone k is chosen.'
    X, y = np.array([[0.0], [1.0]]), np.array([0, 1])
    expect(student.choose_k(X, y, X, y, [2]), 2)
"""


def mark(folder, student, points):
    """Give these points on both written questions, as the review page does."""
    with Gradebook.open(folder) as book:
        for question in ("effect_of_k", "effect_of_scale"):
            Marking(book, question).save(student, Judgement(points=points), "marker")


@pytest.mark.parametrize("source", ["canvas", "moodle", "blackboard", "brightspace", "gradescope"])
def test_from_the_download_to_the_filled_sheet(source, knn_release, tmp_path):
    lms = "canvas" if source == "gradescope" else source
    right, wrong = work(knn_release, *NO_EXTRA_CREDIT), work(knn_release, *NO_EXTRA_CREDIT, NO_VOTE)
    write(tmp_path / "download.zip", download(source, right, wrong, "not a notebook"))
    template = write(tmp_path / "sheet.csv", sheet(lms, maximum=24))
    classmark("grade", knn_release / "autograder.zip", "download.zip", cwd=tmp_path)
    export = ["export", "grades/knn", "--to", lms, "--template", template, "--out", "filled.csv"]

    classmark(*export, cwd=tmp_path)
    assert (tmp_path / "filled.csv").read_bytes() == template.read_bytes(), "nothing is marked yet"

    ash, birch, _ = sorted(grades(tmp_path / "grades/knn"))
    mark(tmp_path / "grades/knn", ash, 2)
    mark(tmp_path / "grades/knn", birch, 0.75)
    said = classmark(*export, cwd=tmp_path).stderr
    cells = ("24.00", "19.50", "", "") if lms in ("canvas", "moodle") else ("24", "19.5", "", "")
    assert (tmp_path / "filled.csv").read_bytes() == sheet(lms, cells, maximum=24).encode()
    assert "Cedar" in said and "Elm" in said


def counts(said):
    """How many were graded, and how many left as they were."""
    found = re.search(r"Graded (\d+) in [\d.]+ s(?:, (\d+) unchanged)?", said)
    return int(found[1]), int(found[2] or 0)


def test_grading_again_redoes_only_what_changed(own_course, knn_release, tmp_path):
    files = {
        "ash.ipynb": work(knn_release),
        "birch.ipynb": work(knn_release, NO_VOTE),
        "cedar.ipynb": work(knn_release, UNSORTED_KS),
    }
    folder, out = write(tmp_path / "class", files), own_course / "grades/knn"

    def grade():
        return classmark("grade", "knn", folder, cwd=own_course).stdout

    assert counts(grade()) == (3, 0)
    mark(out, "birch", 1.5)
    write(folder, files)  # downloaded again: new times, the same bytes
    said = grade()
    assert counts(said) == (0, 3) and "moved" not in said
    assert grades(out)["birch"]["total"] == "23"

    write(folder / "birch.ipynb", work(knn_release))
    said = grade()
    assert counts(said) == (1, 2)
    assert re.findall(r"  (\w+): ", said) == ["birch"]
    assert grades(out)["birch"]["total"] == "25"

    before = grades(out)["cedar"]["auto"]
    with (own_course / "assignments/knn/test_hidden.py").open("a") as checks:
        checks.write(NEW_CHECK)
    said = grade()
    assert counts(said) == (3, 0)
    after = grades(out)["cedar"]["auto"]
    assert float(after) > float(before)
    ((student, old, new),) = re.findall(r"  (\w+): (\S+) -> (\S+), graded again", said)
    assert student == "cedar"
    assert (float(old), float(new)) == pytest.approx((float(before), float(after)), abs=0.01)
    assert grades(out)["birch"]["total"] == "25"


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL], ids=["ctrl-c", "kill-9"])
def test_an_interrupted_run_carries_on(how, knn_release, tmp_path):
    # Each sleeps a little, so that the run is far from its end when the signal comes.
    line = "def choose_k("
    files = {
        f"s{n:02}.ipynb": work(knn_release, (line, f"import time\ntime.sleep(0.1)  # {n}\n{line}"))
        for n in range(20)
    }
    grade = ["grade", knn_release / "autograder.zip", write(tmp_path / "class", files)]
    with subprocess.Popen(
        [*CLASSMARK, *grade, "-j", "1"],
        cwd=tmp_path,
        env=environment(TMPDIR=tmp_path),
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # as in a terminal
    ) as grader:
        assert grader.stderr.readline() == "Grading: 5/20\n"
        grader.send_signal(how)
        rest = grader.stderr.read()
    assert "Traceback" not in rest and ("carry on" in rest) == (how == signal.SIGINT)

    graded, kept = counts(classmark(*grade, cwd=tmp_path).stdout)
    assert kept >= 5 and graded == 20 - kept > 0
    assert [row["auto"] for row in grades(tmp_path / "grades/knn").values()] == ["22"] * 20
