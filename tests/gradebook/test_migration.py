"""Gradebooks, course folders and bundles of classmark 0.1.0 open whole."""

import itertools
import json
import os
import shutil
import signal
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from unittest import mock

import pytest

from classmark.gradebook.database import Database
from classmark.gradebook.marking import Marking
from classmark.gradebook.migration import COPY
from classmark.gradebook.store import Gradebook
from gradebook.format_1.make import CHANGED, FILES, HERE, PATHS, ROOT, described
from journey import CHECKOUT, NO_ROOT, classmark, grades, run, work
from lms_files import download, write
from term import POLICY, blackboard

RELEASE = "fa60e00"
ROWS = json.loads((HERE / "rows.json").read_text())
TOTALS = {student: row[1][3] for student, row in ROWS.items() if student}
WHOLE_POLICY = *POLICY, "--time-zone", "Europe/Berlin", "--attempt", "on-time"


def restore(term):
    shutil.rmtree(term.out, ignore_errors=True)
    term.out.mkdir(parents=True)
    with closing(sqlite3.connect(term.out / "gradebook.sqlite")) as database:
        database.executescript((HERE / "gradebook.sql").read_text())
        moved = "UPDATE students SET submission = CAST(replace(submission, ?, ?) AS BLOB)"
        database.execute(moved, (f'"{ROOT}/', f'"{term.folder.as_posix()}/'))
        database.commit()
    return dump(term.out / "gradebook.sqlite")


def dump(path):
    with closing(sqlite3.connect(path)) as database:
        return [*database.iterdump(), database.execute("PRAGMA user_version").fetchone()]


def opened(term):
    with Gradebook.open(term.out) as book:
        return described(book)


@pytest.fixture
def old(term):
    for name, text in (FILES | CHANGED).items():
        term.write(name, text)
    term.dump = restore(term)
    return term


def test_everything_is_as_it_was_and_a_copy_is_kept(old):
    assert opened(old) == opened(old) == ROWS
    assert dump(old.out / COPY) == old.dump
    assert os.name == "nt" or (old.out / COPY).stat().st_mode & 0o777 == 0o600
    with Gradebook.open(old.out) as book:
        marking = Marking(book, "why")
        assert marking.status("cedar").mark.judgement.comment == "A draft, with no points."
        with marking.rubric() as rubric:
            rubric.edit(marking.items()[0], "Too terse", 0, "editor")
        assert book.row("ash").manual == 3


@pytest.mark.parametrize(
    "args",
    [
        [],
        PATHS,
        PATHS[::-1],
        [*PATHS, *WHOLE_POLICY, "--roster", "roster.csv", "--extensions", "extensions.csv"],
        [*WHOLE_POLICY, "--extensions", "extensions.csv"],
    ],
)
def test_grading_again_moves_nothing(old, args):
    comments = old.comments()
    assert "moved" not in old.grade(*args)
    assert (old.totals(), old.comments()) == (TOTALS, comments)
    assert old.rows()["ash"].submission.name == "Ash Synthetic"
    assert [s for s, row in old.rows().items() if any(m.stale for m in row.marks.values())] == [
        "oak"
    ]
    assert [s for s, row in old.rows().items() if row.attempts[1:]] == ["ash"] * ("A" in args)
    for name in PATHS:
        shutil.rmtree(old.folder / name)
    old.checks.strictness = 1
    assert "pine: 13 -> 12" in old.grade()


def test_work_whose_download_is_gone_keeps_its_grade_until_it_is_given_again(old):
    (old.folder / "kept").mkdir()
    for name in PATHS:
        shutil.move(old.folder / name, old.folder / "kept")
    old.checks.strictness = 1
    assert "give their download again" in old.grade() and old.totals() == TOTALS
    comments = old.comments()
    said = old.grade(*(f"kept/{name}" for name in PATHS))
    assert "give their download" not in said and old.comments() == comments
    assert old.totals().keys() == TOTALS.keys() and old.totals()["lee~2"] == 10


def test_an_older_download_does_not_replace_migrated_work(old):
    old.grade(old.write("x.zip", {"hazel_301_9001_knn.ipynb": "2\n"}), "--from", "canvas")
    old.grade(old.write("y.zip", blackboard("birch", 12, 2)))
    assert old.totals() == TOTALS


def test_older_files_do_not_replace_work_whose_download_is_gone(old):
    shutil.rmtree(old.folder / "B")
    older = old.write("earlier", {"pine.ipynb": "1\n"}, date=1)
    old.grade(older, "--same-name", "one-student")
    assert old.totals() == TOTALS


def test_the_deadline_has_to_be_given_whole_once(old):
    assert "Give --due" in old.grade()
    assert "Give all of it once" in old.grade("--due", "2027-03-15", code=1)
    said = old.grade(*WHOLE_POLICY)
    assert "cedar: 20 -> 16" in said and "Give --due" not in said


def test_two_commands_may_find_it_at_once(old):
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(opened, [old] * 4)) == [ROWS] * 4


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.parametrize("stride", [37, pytest.param(1, marks=pytest.mark.slow)])
def test_a_kill_at_any_step_leaves_it_whole(old, stride):
    for last in itertools.count(1, stride):
        restore(old)
        if (child := os.fork()) == 0:
            steps = itertools.count(1)

            def dying(function, last=last, steps=steps):
                def counted(*args):
                    if next(steps) == last:
                        os.kill(os.getpid(), signal.SIGKILL)
                    return function(*args)

                return counted

            try:
                mock.patch.object(Database, "run", dying(Database.run)).start()
                mock.patch.object(os, "fsync", dying(os.fsync)).start()
                Gradebook.open(old.out)
            finally:
                os._exit(0)  # with the file still open
        killed = os.WIFSIGNALED(os.waitpid(child, 0)[1])
        assert not killed or dump(old.out / "gradebook.sqlite") == old.dump
        assert opened(old) == ROWS and dump(old.out / COPY) == old.dump
        if not killed:
            break
    assert last > 200


MARK = """if True:
    import pathlib
    from classmark.gradebook.marking import Marking
    from classmark.gradebook.scoring import Judgement
    from classmark.gradebook.store import Gradebook
    book = Gradebook.open(pathlib.Path("grades/knn"))
    Marking(book, "effect_of_k").save("s_102", Judgement(points=1.5, comment="Good."), "marker")
    Marking(book, "choose_k").save("s_101", Judgement(points=1, reason="seen"), "marker")"""


@pytest.mark.slow
def test_what_the_release_itself_made(tmp_path):
    archive = subprocess.run(["git", "archive", RELEASE], cwd=CHECKOUT, capture_output=True)
    if archive.returncode:
        pytest.skip("this checkout lacks the released commit")
    (release := tmp_path / "release").mkdir()
    subprocess.run(["tar", "x"], input=archive.stdout, cwd=release, check=True)
    course, released = tmp_path / "course", {"PYTHONPATH": release / "autograder"}
    classmark("init", course, **released)
    classmark("build", "knn", cwd=course, **released)
    dist = course / "dist/knn"
    write(course / "x.zip", download("blackboard", work(dist), work(dist, NO_ROOT), "damaged"))
    classmark("grade", "knn", "x.zip", *POLICY, cwd=course, **released)
    run(sys.executable, "-c", MARK, cwd=course, **released)
    classmark("grade", "knn", "x.zip", *POLICY, cwd=course, **released)
    assert dump(course / "grades/knn/gradebook.sqlite")[-1] == (1,)
    before = grades(course / "grades/knn")
    assert before["s_102"]["effect_of_k"] == "1.5" and float(before["s_102"]["penalty"]) > 0

    assert "Graded 3 " in classmark("grade", "knn", cwd=course).stdout
    assert grades(course / "grades/knn") == before
    (course / "x.zip").unlink()
    classmark("grade", dist / "autograder.zip", cwd=course)
    assert grades(course / "grades/knn") == before
