"""`classmark grade --scheduler` against a real scheduler and real workers, all on loopback."""

import csv
import json
import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial

import psutil
import pytest
from msgspec.structs import replace

from classmark.assignment.template import Template
from classmark.errors import UserError
from classmark.grading.native.autograder import NativeAutograder
from classmark.jobs import remote
from tiny_course import TinyCourse

pytest.importorskip("distributed")
pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="workers need Linux")

LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
IMPATIENT = {"DASK_DISTRIBUTED__COMM__TIMEOUTS__CONNECT": "1s"}
SLOW = "import time\ndef spread(values):\n    time.sleep(0.03)\n    return max(values) - {}"
CALLER = """\
import socket
def spread(values):
    socket.create_connection(("127.0.0.1", {}), 1).close()
    return max(values) - min(values)"""


def until(condition):
    deadline = time.monotonic() + 60
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return found


class Cluster:
    def __init__(self, folder):
        self.folder, self.processes = folder, []
        self.temporary = folder / "tmp"
        self.temporary.mkdir()
        card = folder / "scheduler.json"
        self.start("scheduler", "--port", "0", "--scheduler-file", card)
        until(lambda: card.exists() and card.read_text().endswith("}"))
        self.address = json.loads(card.read_text())["address"]

    def start(self, role, *options, env=None):
        log = self.folder / f"{len(self.processes)}.log"
        with log.open("w") as stream:
            process = psutil.Popen(
                [sys.executable, "-m", f"distributed.cli.dask_{role}", *LOOPBACK, *options],
                cwd=self.folder,
                env=os.environ | {"TMPDIR": str(self.temporary)} | (env or {}),
                stderr=stream,
            )
        process.log = log
        self.processes.append(process)
        return process

    @contextmanager
    def workers(self, *environments):
        options = self.address, "--no-nanny", "--nthreads", "2"
        workers = [self.start("worker", *options, env=env) for env in environments]
        try:
            until(lambda: all("Registered to" in worker.log.read_text() for worker in workers))
            yield workers
        finally:
            for worker in workers:
                worker.kill()
                worker.wait()

    def leftovers(self):
        return list(self.temporary.glob("classmark*"))


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    cluster = Cluster(tmp_path_factory.mktemp("cluster"))
    yield cluster
    for process in cluster.processes:
        if process.poll() is None:
            process.kill()
            process.wait()


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    course = TinyCourse(tmp_path_factory.mktemp("course"))
    course.edit("assignment.toml", "call_seconds = 0.2", "call_seconds = 2")
    hand_in(course, "one", {"only": SLOW.format("min(values)")})
    return course


def hand_in(course, folder, spreads):
    template = Template(course.assignment)
    for student, spread in spreads.items():
        answers = template.answers(template.reference) | {"spread": spread}
        course.write(f"{folder}/{student}.ipynb", template.notebook(answers).decode())


def start_grading(course, folder, out, *options, env=None):
    return subprocess.Popen(
        [sys.executable, "-m", "classmark", "grade", "tiny", folder, "--out", out, *options],
        cwd=course.root,
        env=os.environ | (env or {}),
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
    )


def sheet(grading, out):
    said = grading.communicate(timeout=120)[1]
    assert grading.returncode == 0, said
    return (out / "grades.csv").read_text()


def rows(text):
    return {row["student"]: row for row in csv.DictReader(text.splitlines())}


def refusal(course, out, address, env=None):
    grading = start_grading(course, "one", out, "--scheduler", address, env=env)
    said = grading.communicate(timeout=120)[1]
    assert grading.returncode == 1 and "Traceback" not in said, said
    return said


def test_a_scheduler_without_workers(cluster, course, tmp_path):
    assert "has no workers" in refusal(course, tmp_path, cluster.address, IMPATIENT)


def test_a_bad_address(course, tmp_path):
    assert "Cannot reach a scheduler at tpc://" in refusal(course, tmp_path, "tpc://127.0.0.1:0")


def test_without_the_extra(course, tmp_path):
    (tmp_path / "distributed.py").write_text("raise ModuleNotFoundError('distributed')")
    env = {"PYTHONPATH": str(tmp_path)}
    assert "`cluster` extra" in refusal(course, tmp_path / "out", "tpc://127.0.0.1:0", env)


@pytest.mark.slow
def test_the_same_grades_as_a_local_run(cluster, course, tmp_path):
    caller = CALLER.format(cluster.address.rpartition(":")[2])
    spreads = {f"synthetic-{n:02}": SLOW.format(["min(values)", n][n % 2]) for n in range(40)}
    hand_in(course, "class", spreads | {"caller": caller})
    hand_in(course, "caller", {"caller": caller})
    course.write("class/cut-short.ipynb", '{"cells": [')
    remote = "--scheduler", cluster.address
    local = start_grading(course, "class", tmp_path / "local")

    with cluster.workers({}, {}) as (doomed, survivor):
        expected = sheet(local, tmp_path / "local")
        assert {row["auto"] for row in rows(expected).values()} >= {"14", "10", ""}

        grading = start_grading(course, "class", tmp_path / "whole", *remote)
        seen = set()
        while grading.poll() is None:
            seen |= {(w.pid, slot.pid) for w in (doomed, survivor) for slot in w.children()}
            time.sleep(0.05)
        assert sheet(grading, tmp_path / "whole") == expected
        assert len({worker for worker, _ in seen}) == 2
        assert len(seen) <= 4  # set up once for each thread, not for each submission
        assert not doomed.children() and not survivor.children() and not cluster.leftovers()

        grading = start_grading(course, "class", tmp_path / "killed", *remote)
        assert grading.stderr.readline().startswith("Grading: 11/42")
        orphans = until(doomed.children)
        doomed.kill()
        assert grading.poll() is None
        assert sheet(grading, tmp_path / "killed") == expected
        until(lambda: not any(map(alive, orphans)) and not cluster.leftovers())

        # The caller scores only by reaching the scheduler, as it does once it is let loose.
        assert rows(expected)["caller"]["spread"] == "0"
        loose = start_grading(course, "caller", tmp_path / "loose", *remote, "--unconfined")
        assert rows(sheet(loose, tmp_path / "loose"))["caller"]["spread"] == "4"


def alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_a_worker_with_another_numpy(cluster, course, tmp_path):
    (tmp_path / "numpy-1.0.dist-info").mkdir()
    (tmp_path / "numpy-1.0.dist-info/METADATA").write_text("Name: numpy\nVersion: 1.0\n")
    with cluster.workers({"PYTHONPATH": str(tmp_path)}):
        said = refusal(course, tmp_path / "out", cluster.address)
    assert "The worker at tcp://127.0.0.1:" in said and "numpy is 1.0 there" in said


@pytest.fixture
def settings(course):
    bundle = NativeAutograder(course.assignment).bundle()
    yield remote.RunSettings("run", bundle, None, True, (), ("numpy",), remote.versions(["numpy"]))
    remote.close("run")


@pytest.fixture
def read(course):
    return partial(dict, {"only.ipynb": (course.root / "one/only.ipynb").read_bytes()})


def test_a_worker_that_joins_late_checks_its_own_versions(settings, read):
    older = replace(settings, versions=settings.versions | {"classmark": "0.0.1"})
    with pytest.raises(UserError, match=r"classmark is .* there and 0\.0\.1 here"):
        remote.grade(older, read)


def test_a_worker_that_cannot_confine(settings, read, tmp_path, monkeypatch):
    pretence = "import classmark.sandbox.client as c, types; c.sys = types.SimpleNamespace"
    (tmp_path / "sitecustomize.py").write_text(f"{pretence}(platform='darwin')")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    with pytest.raises(UserError, match="cannot be confined"):
        remote.grade(settings, read)


def test_idle_processes_close_by_themselves(settings, read, monkeypatch):
    monkeypatch.setattr(remote, "IDLE_SECONDS", 0.5)
    before = set(psutil.Process().children())
    with ThreadPoolExecutor(1) as thread:
        assert thread.submit(remote.grade, settings, read).result().auto == 14
    (process,) = set(psutil.Process().children()) - before
    until(lambda: not process.is_running())
