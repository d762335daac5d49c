"""Ctrl-C, kill -9 and a full disk leave no stray process and no half-written output."""

import os
import signal
import subprocess
import sys
import time

import psutil
import pytest

from classmark.errors import UserError
from knn_notebooks import classmark, make_course, notebook, read_results, read_sheet

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses Linux's processes")
GRADE = ["grade", "knn", "class", "--out", "out", "-j", "2"]
STUCK = "import signal\nsignal.signal(signal.SIGPROF, signal.SIG_IGN)\nwhile True: pass"


@pytest.fixture
def course(tmp_path):
    make_course(tmp_path)
    (tmp_path / "class").mkdir()
    (tmp_path / "tmp").mkdir()
    for number in range(6):
        (tmp_path / f"class/a{number}.ipynb").write_bytes(notebook(f"x = {number}"))
    return tmp_path


def stored(course):
    try:
        return sum(result.auto is not None for result in read_results(course / "out").values())
    except UserError:
        return 0


def wait_until(condition):
    for _ in range(1200):
        if found := condition():
            return found
        time.sleep(0.05)
    pytest.fail("it never happened")


def is_gone(process):
    try:
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.parametrize("how", ["Ctrl-C", "kill -9", "kill -9 of all"])
def test_interrupted(course, how):
    for name in ("z1", "z2"):
        (course / f"class/{name}.ipynb").write_bytes(notebook(STUCK))
    grader = subprocess.Popen(
        [sys.executable, "-m", "classmark", *GRADE],
        cwd=course,
        env=os.environ | {"TMPDIR": str(course / "tmp")},
        stderr=subprocess.PIPE,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
    )
    wait_until(lambda: stored(course) == 6)
    family = wait_until(  # two workers, their servers, and a notebook in each
        lambda: len(found := psutil.Process(grader.pid).children(recursive=True)) >= 6 and found
    )
    if how == "kill -9":
        grader.kill()
    else:
        os.killpg(grader.pid, signal.SIGINT if how == "Ctrl-C" else signal.SIGKILL)
    errors = grader.communicate()[1].decode()
    wait_until(lambda: all(map(is_gone, family)))
    assert "Traceback" not in errors
    assert not list((course / "out").rglob("*.part"))
    assert not (course / "out/grades.csv").exists()
    if how != "kill -9 of all":
        assert not list((course / "tmp").iterdir())

    for name in ("z1", "z2"):
        (course / f"class/{name}.ipynb").write_bytes(notebook(f"{name} = 1"))
    assert "Graded 2 in" in classmark(*GRADE, cwd=course).stdout
    assert [row["auto"] for row in read_sheet(course / "out")] == ["22"] * 8


def test_a_killed_worker_costs_no_student_a_grade(course):
    (course / "class/z.ipynb").write_bytes(notebook(STUCK))
    command = [sys.executable, "-m", "classmark", *GRADE[:-1], "1"]
    with subprocess.Popen(command, cwd=course, stdout=subprocess.DEVNULL) as grader:
        wait_until(lambda: stored(course) == 6)
        psutil.Process(grader.pid).children()[0].kill()
    assert read_sheet(course / "out")[-1]["status"].startswith("grader fault")
    classmark(*GRADE, cwd=course)
    assert read_sheet(course / "out")[-1]["auto"] == "22"


FULL_DISK = """
mount -t tmpfs -o size=4m tmpfs out
"$0" -m classmark grade knn class/a0.ipynb --out out >/dev/null
cp -r out before
head -c $(($(df --output=avail -B1 out | tail -1) - {room})) /dev/zero > out/filler
"$0" -m classmark grade knn class --out out 2> errors
echo $? > status
rm out/filler
cp -r out full
"$0" -m classmark grade knn class --out out >/dev/null
cp -r out after
"""


@pytest.mark.parametrize("room", [0, 100_000, 250_000])
def test_full_disk(course, room):
    (course / "out").mkdir()
    script = FULL_DISK.format(room=room)
    subprocess.run(["unshare", "-Urm", "sh", "-c", script, sys.executable], cwd=course, check=True)
    errors = (course / "errors").read_text()
    assert (course / "status").read_text() == "1\n"
    assert "Traceback" not in errors
    assert "full" in errors or "space" in errors
    assert not list((course / "full").rglob("*.part"))
    assert len(read_sheet(course / "full")) in (1, 6)
    for page in (course / "full").rglob("*.html"):
        assert page.read_text().rstrip().endswith("</html>")
    assert [row["auto"] for row in read_sheet(course / "after")] == ["22"] * 6
