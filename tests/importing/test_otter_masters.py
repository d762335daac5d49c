"""An imported master gives the scores that otter gives."""

import json
import subprocess
import sys
import zipfile

import pytest

import classmark
from classmark.jobs.importing import import_notebook
from originals import code, make_course, question, raw, save, showing, text

SCALE = '''\
def scale(x):
    """Map x onto 0 to 1."""
    low = x.min()  # SOLUTION
    # BEGIN SOLUTION
    return (x - low) / (x.max() - low)
    # END SOLUTION'''
CONFIGURED = '''\
""" # BEGIN TEST CONFIG
points: 2
hidden: true
failure_message: Subtract first.
""" # END TEST CONFIG
scale(np.array([7301, 7303, 7305]))'''
MASTER = [
    raw("# ASSIGNMENT CONFIG\nexport_cell: false\nfiles:\n  - heights.csv"),
    text("# Heights"),
    code("import numpy as np\nheights = np.loadtxt('heights.csv')\nscratch = 1  # IGNORE"),
    *question(
        "name: q1\npoints: 3",
        code(SCALE),
        showing("bool(scale(heights).max() == 1)", "True"),
        showing(CONFIGURED, "array([0. , 0.5, 1. ])"),
    ),
    *question(
        "name: q2\npoints: 2\nall_or_nothing: true",
        code("lowest = heights.min()  # SOLUTION\nanswer = heights.max()  # SOLUTION"),
        showing("lowest", "np.float64(150.0)"),
        code("# HIDDEN\nassert answer == 190"),
    ),
    *question("name: q3", code("answer = 'B'  # SOLUTION"), showing("answer", "'B'")),
    *question(
        "name: q4\npoints: 4",
        code("heights = heights / 100  # SOLUTION"),
        code("assert heights[0] == 1.5"),
        code("assert len(heights) == 3 and heights[2] < 2"),
    ),
    *question("name: why\nmanual: true\npoints: 5", text("**SOLUTION:** Units differ.")),
]
# A change to the solved notebook, and what is then left of its 10 automatic points.
SLIPS = [
    ("'B'", "'B'", 10),
    ("(x - low) / (x.max() - low)", "x / x.max()", 8),
    ("lowest = heights.min()", "lowest = 0", 8),
    ("answer = heights.max()", "answer = 0", 8),
    ("'B'", "'C'", 9),
    ("heights / 100", "heights / 1000", 8),
]


def write_master(folder):
    master = save(folder / "master.ipynb", *MASTER)
    (folder / "heights.csv").write_text("150\n170\n190\n")
    return master


def with_slip(solved, old, new, path):
    assert old in solved.read_text()
    path.write_text(solved.read_text().replace(old, new))
    return path


@pytest.fixture(scope="module")
def imported(tmp_path_factory):
    top = tmp_path_factory.mktemp("otter")
    course = make_course(top / "course")
    conversion = import_notebook(course, write_master(top / "source"), "heights")
    return conversion, classmark.build(course.root / "assignments/heights")


def test_every_test_and_point_is_carried_over(imported):
    conversion, _ = imported
    assert {q.name: q.points for q in conversion.questions.values()} == {
        "scale": 3,
        "answer_q2": 2,
        "answer_q3": 1,
        "heights_q4": 4,
    }
    assert conversion.by_hand == {"why": 5}
    assert conversion.remarks == []


def test_students_get_the_starter_and_the_data_but_no_secret(imported):
    with zipfile.ZipFile(imported[1] / "student.zip") as archive:
        everything = b"".join(map(archive.read, archive.namelist())).decode()
        assert archive.read("heights.csv") == b"150\n170\n190\n"
    assert "Map x onto 0 to 1." in everything
    for secret in ("x.min()", "7301", "== 190", "Units differ", "scratch = 1"):
        assert secret not in everything


@pytest.mark.parametrize(("old", "new", "points"), SLIPS)
def test_a_slip_costs_what_it_did(imported, tmp_path, old, new, points):
    dist = imported[1]
    notebook = with_slip(dist / "solution.ipynb", old, new, tmp_path / "heights.ipynb")
    result = classmark.grade_one(dist / "autograder.zip", notebook)
    assert result.auto == points
    told = [(c.title, c.message, q.example) for q in result.questions for c in q.checks]
    assert "7301" not in json.dumps(told)


@pytest.mark.slow
def test_otter_itself_gives_those_scores(tmp_path):
    from otter.api import grade_submission

    master = write_master(tmp_path)
    command = [sys.executable, "-m", "otter", "assign", "--no-run-tests", master.name, "dist"]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    bundle = next(tmp_path.glob("dist/autograder/*.zip"))
    for old, new, points in SLIPS:
        # Under another name, otter's first cell fails, and every test runs at the notebook's end.
        notebook = with_slip(
            bundle.with_name(master.name), old, new, bundle.parents[1] / master.name
        )
        assert grade_submission(str(notebook), str(bundle), quiet=True).total == points


def test_tests_that_are_functions_keep_their_meaning(tmp_path):
    test = '''\
def test_double(np, double, env):
    """Each item is doubled."""
    # A comment that stays.
    assert np.allclose(double(np.ones(2)), 2)
    assert env["factor"] == 2

test_double(np, double, globals())'''
    master = save(
        tmp_path / "master.ipynb",
        raw("# ASSIGNMENT CONFIG\ntests:\n  ok_format: false"),
        code("import numpy as np"),
        *question(
            "name: q1",
            code("factor = 2  # SOLUTION\ndef double(x):\n    return factor * x  # SOLUTION"),
            code(test),
        ),
    )
    conversion = import_notebook(make_course(tmp_path / "course"), master, "doubling")
    assert conversion.cells[-1].source == (
        "# public\n"
        "def test_double_1(student):\n"
        '    """Each item is doubled."""\n'
        "    # A comment that stays.\n"
        "    assert np.allclose(student.double(np.ones(2)), 2)\n"
        "    assert student.factor == 2"
    )
