"""`pull` and `push` as staff run them, with real notebooks."""

import os
import pty
import signal
import subprocess
import threading
import zipfile
from datetime import timedelta

import pytest

from canvas_server import DUE, HANG_UP, TOKEN, StandIn
from classmark.gradebook.marking import Marking
from classmark.gradebook.scoring import Judgement
from classmark.gradebook.store import Gradebook
from journey import CLASSMARK, NO_ROOT, classmark, environment, grades, work
from small_book import graded_book, mark

DAY = timedelta(days=1)


def mark_all(folder):
    with Gradebook.open(folder) as book:
        for row in list(book.rows()):
            for question in row.unmarked:
                Marking(book, question).save(row.submission.student, Judgement(points=1), "marker")
        return {int(r.submission.student): r.total for r in book.rows() if r.total is not None}


def test_from_canvas_and_back(canvas, knn_release, tmp_path):
    def run(*args, code=0):
        done = classmark(*args, cwd=tmp_path, code=code, CANVAS_TOKEN=TOKEN)
        assert TOKEN not in done.stdout + done.stderr
        return done.stdout + done.stderr

    out, seen_by_student = tmp_path / "grades/knn", tmp_path / "environment.txt"
    pull = ["pull", knn_release / "autograder.zip", "--unconfined"]
    right, wrong = work(knn_release).encode(), work(knn_release, NO_ROOT).encode()
    prying = f"import os; open({str(seen_by_student)!r}, 'w').write(repr(os.environ))"
    prying = work(knn_release, (NO_ROOT[0], f"{NO_ROOT[0]} if not exec({prying!r}) else 0"))
    canvas.assignment["points_possible"] = 24
    for user, group in {101: None, 102: None, 103: 1, 104: 1, 105: None, 106: None}.items():
        canvas.enrol(user, group=group, due=DUE + DAY * 3 * (user == 102))
    canvas.hand_in(101, {"knn.ipynb": wrong})
    canvas.hand_in(102, {"knn.ipynb": prying.encode()}, at=DUE + DAY * 2)
    canvas.hand_in(103, {"knn.ipynb": right}, at=DUE + DAY / 2)
    canvas.files[canvas.hand_in(105, {"knn.ipynb": b""})[0]]["size"] = 10**9

    run(*pull, "--canvas", f"{canvas.url}/submissions/101", "--late-penalty", "10")
    assert "MPLBACKEND" in seen_by_student.read_text() and TOKEN not in seen_by_student.read_text()
    rows = grades(out)
    assert [rows[user]["status"] for user in ("105", "106")] == [
        "too large: over 200 MB",
        "missing",
    ]
    totals = mark_all(out)
    assert totals[103] == totals[104] == pytest.approx(0.9 * totals[102])

    canvas.hand_in(101, {"knn-1.ipynb": right}, at=DUE)
    assert "newer attempt" in run("push", out, "--yes")
    assert canvas.scores() == pytest.approx({user: totals[user] for user in (102, 103, 104)})

    canvas.requests.clear()
    run(*pull)
    assert sum(request.to_store for request in canvas.requests) == 1
    assert mark_all(out)[101] == totals[102]
    assert "Posted 1 of 1." in run("push", out, "--yes")
    for user in (101, 102, 103, 104):
        (page,) = canvas.pages(user)
        assert f"<h1>Synthetic {user}</h1>".encode() in page and b"for staff only" not in page

    other = canvas.url.replace("/assignments/42", "/assignments/43")
    assert f"holds the grades of {canvas.url}" in run(*pull, "--canvas", other, code=1)
    assert f"holds the grades of {canvas.url}" in run("push", out, "--canvas", other, code=1)
    assert not (out / ".fetched").exists()
    assert not any(TOKEN.encode() in p.read_bytes() for p in out.rglob("*") if p.is_file())


def test_a_class_from_the_download_can_be_pushed_and_then_pulled(canvas, knn_release, tmp_path):
    def run(*args, code=0):
        return classmark(*args, cwd=tmp_path, code=code, CANVAS_TOKEN=TOKEN)

    bundle, notebook = knn_release / "autograder.zip", work(knn_release).encode()
    with zipfile.ZipFile(tmp_path / "submissions.zip", "w") as download:
        for user in (101, 102):
            canvas.enrol(user)
            (upload,) = canvas.hand_in(user, {"knn.ipynb": notebook})
            download.writestr(f"{user}synthetic_{user}_{upload}_knn.ipynb", notebook)
    run("grade", bundle, "submissions.zip", "--unconfined")
    totals = mark_all(tmp_path / "grades/knn")
    pull = ["pull", bundle, "--unconfined", "--canvas", canvas.url]

    own, canvas.students = canvas.students, {}
    canvas.enrol(101)
    canvas.hand_in(101, {"knn.ipynb": b"another assignment's"})
    assert "another assignment" in run(*pull, code=1).stderr
    canvas.students, canvas.assignment["points_possible"] = own, None

    assert "--canvas" in run("push", "grades/knn", code=1).stderr
    run("push", "grades/knn", "--canvas", canvas.url, "--yes")
    assert canvas.scores() == totals
    assert "Graded 0" in run(*pull).stdout


@pytest.fixture
def push(canvas, tmp_path):
    """Starts a push of two marked students, who were graded from plain files."""
    with graded_book(tmp_path, ("s101", "s102")) as book:
        for user in (101, 102):
            canvas.enrol(user)
            mark(book, f"s{user}", points=2)

    def start(*options, stdin=subprocess.DEVNULL, url=canvas.url):
        return subprocess.Popen(
            [*CLASSMARK, "push", tmp_path, "--canvas", url, *options],
            env=environment(CANVAS_TOKEN=TOKEN),
            stdin=stdin,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )

    return start


@pytest.mark.parametrize("answer", [None, "", "y"])
def test_push_asks_first(canvas, push, answer):
    keyboard, terminal = pty.openpty()
    os.write(keyboard, f"{answer}\n".encode())
    said, _ = (push() if answer is None else push(stdin=terminal)).communicate()
    os.close(keyboard)
    os.close(terminal)
    assert "Synthetic 101 (101): no grade -> 6, with feedback" in said
    assert ("[y/N]" in said) == (answer is not None)
    assert ("Nothing was posted" in said) == (answer != "y")
    assert {r.method for r in canvas.requests} == ({"GET", "POST", "PUT"} if answer else {"GET"})


def test_a_second_push_is_refused_and_a_killed_one_resumes(canvas, push):
    accepted, killed = threading.Event(), threading.Event()
    canvas.after = lambda r: r.method == "PUT" and (accepted.set() or killed.wait(60)) and HANG_UP
    first = push("--yes")
    try:
        assert accepted.wait(60)
        assert "Another pull or push" in push("--yes").communicate()[0]
    finally:
        first.send_signal(signal.SIGKILL)
        first.communicate()
        killed.set()
    canvas.after = lambda request: None
    assert "Posted 1 of 1." in push("--yes").communicate()[0]
    assert canvas.grades_written == {101: [6], 102: [6]}
    assert [len(canvas.pages(user)) for user in (101, 102)] == [1, 1]


def test_plain_files_go_to_a_second_assignment_only_if_someone_agrees(canvas, push):
    push("--yes").communicate()
    second = StandIn()
    second.enrol(101)
    said, _ = push("--yes", url=second.url).communicate()
    second.close()
    assert f"posted to another assignment: {canvas.url}" in said and "without --yes" in said
    assert second.scores() == {}
