"""One autograder.zip: under Gradescope's scripts, `otter run` and `classmark grade`."""

import contextlib
import json
import os
import pickle
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import psutil
import pytest

from journey import (
    NO_ROOT,
    UNSORTED_KS,
    classmark,
    edit,
    environment,
    grades,
    new_python,
    run,
    unzip,
    work,
)
from lms_files import write
from machine import lacking

SYSTEM_PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"
PLAIN_KERNEL = """
def _unsupported(*_):
    raise OSError("this kernel has no Landlock")

namespaces.available = lambda *_: False
landlock.Ruleset = _unsupported
"""
HOARDER = """\
    import matplotlib.pyplot, pandas, statsmodels.api
    hoard = []
    while True:
        hoard.append(np.ones(1_000_000))
"""


@pytest.fixture(scope="module")
def image(knn_release):
    """What setup.sh leaves behind: `source`, and `prefix` in place of /opt/classmark."""
    needs = "python{}.{} -V && python3 -m pip -V && ldconfig -p | grep libseccomp.so.2"
    if run("sh", "-c", needs.format(*sys.version_info), code=None, PATH=SYSTEM_PATH).returncode:
        lacking("setup.sh would install pip, libseccomp2 or this version of Python on this machine")
    with tempfile.TemporaryDirectory() as name:
        (folder := Path(name)).chmod(0o755)  # open to all, as /opt is and pytest's folders are not
        setup = unzip(knn_release / "autograder.zip", folder / "source") / "setup.sh"
        run("bash", setup, CLASSMARK_PREFIX=folder / "prefix", UV_PYTHON_DOWNLOADS="never")
        yield folder


@pytest.fixture
def container(image, tmp_path):
    root = tmp_path / "autograder"
    shutil.copytree(image / "source", root / "source")
    shutil.copy(root / "source/run_autograder", root)
    write(root, {"submission": {}, "results": {}, "submission_metadata.json": "{}"})
    return root


def memory_mb(process):
    """Of a process and all below it, with pages that they share counted once."""
    total = 0
    with contextlib.suppress(psutil.NoSuchProcess):
        for member in (process, *process.children(recursive=True)):
            with contextlib.suppress(psutil.NoSuchProcess):
                try:
                    total += member.memory_full_info().pss
                except psutil.AccessDenied:  # only root may look into the student's process
                    sizes = member.memory_info()
                    total += sizes.rss - sizes.shared
    return total / 2**20


def run_autograder(image, root, files):
    """results.json, and the most memory that was in use."""
    write(root / "submission", files)
    variables = environment(CLASSMARK_PREFIX=image / "prefix", PATH=SYSTEM_PATH)
    peak = 0
    with subprocess.Popen(["bash", "run_autograder"], cwd=root, env=variables) as grader:
        watched = psutil.Process(grader.pid)
        while grader.poll() is None:
            peak = max(peak, memory_mb(watched))
            time.sleep(0.02)
    print(f"{peak:.0f} MB at most")
    return json.loads((root / "results/results.json").read_bytes()), peak


def by_question(results):
    scores = Counter()
    for test in results["tests"]:
        if test.get("max_score") or test.get("score"):
            scores[test["name"].replace(":", " ").split()[0]] += test["score"]
    return dict(scores)


def otter_run(python, bundle, submission, **variables):
    folder = submission.parent
    run(python, "-m", "otter", "run", "-a", bundle, submission, cwd=folder, **variables)
    return json.loads((folder / "results.json").read_bytes())


@pytest.fixture(scope="module")
def partly_wrong(knn_release, tmp_path_factory):
    """A notebook, with its total and its questions' scores from `classmark grade`."""
    folder = tmp_path_factory.mktemp("partly-wrong")
    path = write(folder / "knn.ipynb", work(knn_release, NO_ROOT, UNSORTED_KS))
    classmark("grade", knn_release / "autograder.zip", path, cwd=folder)
    (row,) = grades(folder / "grades/knn").values()
    questions = [c.stem for c in unzip(knn_release / "student.zip", folder / "zip").glob("tests/*")]
    scores = {name: float(row[name]) for name in questions}
    assert 0 < scores["minkowski_distances"] < 4 and 0 < scores["choose_k"] < 4
    assert scores["knn_predict"] == 6
    return path, pytest.approx(float(row["auto"])), pytest.approx(scores)


def test_gradescope_gives_the_same_scores(image, container, partly_wrong):
    path, total, scores = partly_wrong
    results, peak = run_autograder(image, container, {path.name: path.read_bytes()})
    assert (results["score"], by_question(results)) == (total, scores)
    assert 20 < peak < 768

    def failed(visibility):
        tests = [test for test in results["tests"] if test["visibility"] == visibility]
        return {test["name"].partition(":")[0] for test in tests if test["status"] == "failed"}

    assert failed("visible") == {"minkowski_distances"}
    assert failed("after_published") == {"minkowski_distances", "choose_k"}
    public = (container / "source/course/assignments/knn/test_public.py").read_text()
    for test in results["tests"]:
        if not test["name"].startswith("Staff"):
            is_public = f'"""{test["name"].partition(": ")[2]}' in public
            assert test["visibility"] == ("visible" if is_public else "after_published")
    assert results["stdout_visibility"] == "hidden"


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can run code as a separate user")
def test_a_container_without_namespaces_or_landlock(image, container, partly_wrong):
    path, total, scores = partly_wrong
    with (container / "source/classmark/sandbox/linux/confinement.py").open("a") as engine:
        engine.write(PLAIN_KERNEL)
    line = "def minkowski_distances("
    only_as_a_guest = f"import os\\nif os.getuid() != 0:\\n    guest = True\\n{line}"
    notebook = path.read_text().replace(line, only_as_a_guest).replace("gaps = ", "gaps = guest * ")
    results, _ = run_autograder(image, container, {path.name: notebook})
    assert (results["score"], by_question(results)) == (total, scores)


def test_otter_run_beside_classmark_gives_the_same_scores(knn_release, partly_wrong, tmp_path):
    class Tripwire:
        def __reduce__(self):
            return open, (str(tmp_path / "tripped"), "w")

    path, total, scores = partly_wrong
    files = {
        path.name: path.read_bytes(),
        ".OTTER_LOG": pickle.dumps(Tripwire()),
        "nbformat.py": f"open({str(tmp_path / 'tripped')!r}, 'w')",
    }
    export = write(tmp_path / "export.zip", files)
    results = otter_run(sys.executable, knn_release / "autograder.zip", export)
    assert (sum(by_question(results).values()), by_question(results)) == (total, scores)
    assert not (tmp_path / "tripped").exists(), "otter ran something of the student's, unconfined"


@pytest.mark.slow
def test_otter_run_without_classmark_gives_the_same_scores(knn_release, partly_wrong, tmp_path):
    path, total, scores = partly_wrong
    shutil.copy(knn_release / "autograder.zip", tmp_path)
    pins = unzip(tmp_path / "autograder.zip", tmp_path / "bundle") / "requirements.txt"
    python = new_python(tmp_path / "venv", "otter-grader>=7,<8", "ipykernel", "-r", pins)
    run(python, "-c", "import classmark", cwd=tmp_path, code=1)
    submission = write(tmp_path / path.name, path.read_bytes())
    results = otter_run(python, "autograder.zip", submission, PYTHONPATH="autograder.zip")
    assert (sum(by_question(results).values()), by_question(results)) == (total, scores)


def test_a_hoarder_is_stopped_within_768_mb(image, container, knn_release):
    line = "    centred_a = A - A.mean(axis=1, keepdims=True)\n"
    hoarding = work(knn_release, (line, HOARDER + line))
    results, peak = run_autograder(image, container, {"knn.ipynb": hoarding})
    assert results["score"] == 21
    assert 400 < peak < 768


@pytest.mark.parametrize("files", [{}, {"knn.ipynb": '{"cells": ['}, {"knn.pdf": "%PDF-1.7"}])
def test_a_broken_submission_is_told_what_to_do(image, container, files):
    results, _ = run_autograder(image, container, files)
    assert results["score"] == 0
    assert "hand it in again" in results["output"]


@pytest.mark.parametrize(
    "name", ["classmark/grading/grader.py", "course/assignments/knn/test_hidden.py"]
)
def test_a_broken_grader_takes_the_blame(image, container, knn_release, name):
    edit(container / "source" / name, "\nimport ", "\nimport no_such_module, ")
    results, _ = run_autograder(image, container, {"knn.ipynb": work(knn_release)})
    assert results["score"] == 0
    assert "staff" in results["output"] and "hand it in again" not in results["output"]
    assert "no_such_module" not in results["output"]
