"""The process pool, with real processes."""

import os
import signal
import subprocess
import sys
import time
from contextlib import closing
from functools import partial
from itertools import count, islice
from pathlib import Path

import psutil
import pytest

from classmark.errors import UserError
from classmark.pool import Died, Worker, share_out
from pool_jobs import calling, in_folder

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="forks and pins")
every_method = pytest.mark.parametrize("method", ["fork", "spawn", "detached"])


@pytest.fixture(autouse=True)
def _importable_jobs(monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parent))


@every_method
@pytest.mark.parametrize("jobs", [1, 3])
def test_a_death_costs_only_the_item_in_hand(method, jobs):
    items = [partial(os._exit, 3) if n in (0, 4, 7) else partial(abs, -n) for n in range(8)]
    results = dict(share_out(calling, items, jobs, method))
    assert [results[item] for item in items] == [Died(3), 1, 2, 3, Died(3), 5, 6, Died(3)]


@every_method
def test_results_come_as_they_are_done_and_closing_tidies_up(method, tmp_path):
    items = [partial(time.sleep, 600), os.getpid]
    with closing(share_out(partial(in_folder, tmp_path), items, 2, method)) as results:
        item, pid = next(results)
        assert item is os.getpid and len(list(tmp_path.iterdir())) == 2
    assert not psutil.pid_exists(pid) and not list(tmp_path.iterdir())


def test_items_are_taken_only_as_they_are_needed():
    with closing(share_out(calling, (partial(abs, n) for n in count()), 1)) as results:
        assert [done for _, done in islice(results, 3)] == [0, 1, 2]


@every_method
def test_errors_reach_the_parent(method):
    with pytest.raises(ValueError, match="invalid literal"):
        list(share_out(calling, [partial(int, "x")], 1, method))
    with pytest.raises(FileNotFoundError):
        list(share_out(partial(in_folder, "no such folder"), [int], 1, method))
    with pytest.raises(UserError, match=r"could not start \(exit code 5\)"):
        list(share_out(partial(os._exit, 5), [int], 1, method))


def test_a_worker_that_dies_between_items():
    worker = Worker(calling, "fork")
    worker.wait_until_ready()
    worker.give(os.getpid)
    os.kill(worker.result(), signal.SIGKILL)
    worker.give(int)
    assert worker.result() == Died(-signal.SIGKILL)


def test_a_replacement_takes_over_its_core():
    cores = os.sched_getaffinity(0)
    items = [partial(os._exit, 1)] * len(cores) + [partial(os.sched_getaffinity, 0)] * len(cores)
    found = [done for _, done in share_out(calling, items, len(cores), pin=True)]
    assert [len(done) for done in found if not isinstance(done, Died)] == [1] * len(cores)


@pytest.mark.parametrize("method", ["fork", "spawn"])
@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGINT])
def test_workers_end_with_their_parent(method, number, tmp_path):
    program = f"""if True:
        import signal, sys, time
        from functools import partial
        from classmark.pool import share_out
        from pool_jobs import in_folder
        signal.signal(signal.SIGINT, signal.default_int_handler)
        items = [partial(time.sleep, 600), int]
        for _ in share_out(partial(in_folder, sys.argv[1]), items, 2, {method!r}):
            print(flush=True)"""
    command = [sys.executable, "-c", program, tmp_path]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as parent:
        assert parent.stdout.readline() and len(list(tmp_path.iterdir())) == 2
        parent.send_signal(number)
        parent.communicate(timeout=60)  # the workers hold the pipe open until they end
    assert not list(tmp_path.iterdir())
