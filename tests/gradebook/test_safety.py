import os
import sqlite3
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager

import pytest

import small_book
from classmark.errors import UserError
from classmark.gradebook.lock import being_graded, grading_lock
from classmark.gradebook.store import Gradebook
from small_book import graded_book, mark, result, store

# Each prints a number once that step is stored, and goes on until it is killed.
WRITER = """
import itertools, pathlib, sys
from small_book import *
from classmark.gradebook.lock import grading_lock
folder = pathlib.Path(sys.argv[1])
book = Gradebook.open(folder)
"""
GRADER = """
with grading_lock(folder):
    for step in itertools.count():
        tell(book, arrival(f"g{step}"))
        store(book, f"g{step}", result(code="x" * 50_000))
        print(step, flush=True)
"""
MARKER = """
for step in itertools.count():
    mark(book, points=step % 4, comment=str(step))
    print(step, flush=True)
"""


@contextmanager
def running(script, folder):
    with subprocess.Popen(
        [sys.executable, "-c", WRITER + script, folder],
        stdout=subprocess.PIPE,
        cwd=os.path.dirname(small_book.__file__),
    ) as process:
        try:
            yield process
        finally:
            process.kill()


def kill_after(process, steps):
    """Kill it in mid-flight, and return how many steps it had reported."""
    for _ in range(steps):
        assert process.stdout.readline()
    process.kill()
    process.wait()
    return steps + len(process.stdout.readlines())


@pytest.mark.parametrize("steps", [3, 120])
def test_a_grader_and_a_marker_killed_at_work_lose_nothing(tmp_path, steps):
    graded_book(tmp_path).close()
    with running(GRADER, tmp_path) as grader, running(MARKER, tmp_path) as marker:
        marked = kill_after(marker, steps)
        stored = kill_after(grader, steps)
    with grading_lock(tmp_path), Gradebook.open(tmp_path) as book:
        assert book.database.value("PRAGMA integrity_check") == "ok"
        assert all(book.row(f"g{step}").total == 4 for step in range(stored))
        last = int(book.row("s001").marks["why_scale"].comment)
        assert last >= marked - 1
        assert [change.detail for change in book.history("s001")] == [*map(str, range(last + 1))]


def test_a_second_grader_is_turned_away(tmp_path):
    graded_book(tmp_path).close()
    with running(GRADER, tmp_path) as grader:
        assert grader.stdout.readline()
        assert being_graded(tmp_path)
        with pytest.raises(UserError, match="Another `classmark grade`"), grading_lock(tmp_path):
            pass
    assert not being_graded(tmp_path)


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_forked_worker_does_not_keep_a_killed_graders_lock(tmp_path):
    graded_book(tmp_path).close()
    script = """
import os, time
with grading_lock(folder):
    if os.fork() == 0:
        print(os.getpid(), flush=True)
    time.sleep(60)
"""
    with running(script, tmp_path) as grader:
        worker = int(grader.stdout.readline())
        try:
            assert being_graded(tmp_path)
            grader.kill()
            grader.wait()
            assert not being_graded(tmp_path)
        finally:
            os.kill(worker, 9)


def test_writers_that_start_together_share_one_book(tmp_path):
    together = threading.Barrier(4)

    def write(folder, writer):
        together.wait()
        graded_book(folder, [f"{writer}-{n}" for n in range(5)]).close()

    for attempt in range(10):
        folder = tmp_path / str(attempt)
        with ThreadPoolExecutor(4) as pool:
            list(pool.map(write, [folder] * 4, range(4)))
        with Gradebook.open(folder) as book:
            assert [row.total for row in book.rows()] == [4] * 20


def test_a_full_disk_is_explained_and_loses_nothing(tmp_path):
    with graded_book(tmp_path) as book:
        book.database.run("PRAGMA max_page_count = 1")  # no page more than it has
        with pytest.raises(UserError, match="the disk is full"):
            store(book, "s001", result(2.0, code="x" * 100_000))
        assert book.row("s001").total == 4
        book.database.run("PRAGMA max_page_count = 100000")
        store(book, "s001", result(2.0, code="x" * 100_000))
        assert book.row("s001").total == 5


def newer(path):
    graded_book(path.parent).close()
    with closing(sqlite3.connect(path)) as other:
        other.execute("PRAGMA user_version = 3")


def foreign(path):
    with closing(sqlite3.connect(path)) as other:
        other.execute("CREATE TABLE grade (score)")


def cut_short(path):
    graded_book(path.parent).close()
    os.truncate(path, 6000)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (newer, "has format 3.*Upgrade"),
        (foreign, "not a classmark gradebook"),
        (lambda path: path.write_text("student,total\n" * 50), "not a classmark gradebook"),
        (cut_short, "damaged"),
    ],
)
def test_a_file_that_is_not_ours_is_refused_and_left_alone(tmp_path, make, message):
    path = tmp_path / "gradebook.sqlite"
    make(path)
    before = path.read_bytes(), path.stat().st_mode
    with pytest.raises(UserError, match=message):
        Gradebook.open(tmp_path)
    with pytest.raises(UserError, match=message):
        Gradebook.create(tmp_path)
    assert (path.read_bytes(), path.stat().st_mode) == before
    assert list(tmp_path.iterdir()) == [path]


def test_opening_makes_no_gradebook(tmp_path):
    with pytest.raises(UserError, match="no gradebook"):
        Gradebook.open(tmp_path)
    assert not list(tmp_path.iterdir())


@pytest.mark.skipif(os.name == "nt", reason="file modes are POSIX")
def test_only_the_owner_can_read_it(tmp_path):
    with graded_book(tmp_path) as book:
        mark(book, points=1)
        assert [file.stat().st_mode & 0o777 for file in tmp_path.iterdir()] == [0o600] * 3
