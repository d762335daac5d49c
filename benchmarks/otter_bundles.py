"""Grades the same submissions with `otter run` and `classmark grade`; compares scores and time.

    python benchmarks/otter_bundles.py autograder.zip submissions/ --class-size 100 --jobs 2

Each notebook or zip in the folder is one submission. classmark grades a class made of copies of
them, start-up and reports included. `otter run` starts afresh for every submission, so it is run
on each original, `--jobs` at a time, and its time is scaled to the class. Both get the same cores.
It exits with 1 if any score differs.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any
from unittest.mock import patch

from classmark.execution.orders import Order, RunStatement, RunTest
from classmark.execution.remote import RemoteKernel
from classmark.gradebook.store import Gradebook
from classmark.grading.grader import Grader
from classmark.jobs.autograders import open_autograder
from classmark.lms.reading import read_path

Scores = dict[str, float]
TOTAL = "(total)"


def otter_run(bundle: Path, submission: Path, python: str, limit: float) -> tuple[Scores, float]:
    """No scores where otter hangs or crashes."""
    # otter starts whichever kernel is first on the path.
    path = os.pathsep.join([str(Path(python).parent), os.environ["PATH"]])
    with tempfile.TemporaryDirectory() as folder:
        command = [python, "-m", "otter", "run", "-a", bundle, "-o", folder, submission]
        started = time.perf_counter()
        try:
            subprocess.run(
                command,
                cwd=folder,
                env=os.environ | {"PATH": path},
                capture_output=True,
                timeout=limit,
            )
            seconds = time.perf_counter() - started
            results = json.loads(Path(folder, "results.json").read_text())
        except (subprocess.TimeoutExpired, FileNotFoundError):
            return {}, 0.0
    scores = {test["name"]: test["score"] for test in results["tests"] if "max_score" in test}
    return scores and scores | {TOTAL: results.get("score", sum(scores.values()))}, seconds


def classmark_grade(
    bundle: Path, students: dict[str, Path], python: str | None, jobs: int
) -> tuple[dict[str, Scores], float]:
    with tempfile.TemporaryDirectory() as folder:
        handed_in, out = Path(folder, "class"), Path(folder, "grades")
        for student, submission in students.items():
            (handed_in / student).mkdir(parents=True)
            shutil.copy(submission, handed_in / student)
        command = [sys.executable, "-m", "classmark", "grade", bundle, handed_in, "--out", out]
        command += ["--jobs", str(jobs), *(["--python", python] if python else [])]
        started = time.perf_counter()
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        seconds = time.perf_counter() - started
        with Gradebook.open(out) as book:
            results = {row.submission.student: row.result for row in book.rows()}
    return {
        student: {q.name: q.score or 0.0 for q in result.questions} | {TOTAL: result.auto or 0.0}
        for student, result in results.items()
    }, seconds


def own_work(bundle: Path, originals: list[Path], python: str | None) -> float:
    """The share of a submission's time, once started, in its own statements and the test cases."""
    inside = 0.0
    order = RemoteKernel.order

    def timed(kernel: RemoteKernel, given: Order, *args: Any) -> bytes:
        nonlocal inside
        started = time.perf_counter()
        reply = order(kernel, given, *args)
        inside += time.perf_counter() - started if isinstance(given, RunStatement | RunTest) else 0
        return reply

    with open_autograder(bundle, python) as autograder, closing(Grader(autograder, True)) as grader:
        readers = [partial(read_path, path) for path in originals]
        list(map(grader.grade, readers))  # pays for the imports
        with patch.object(RemoteKernel, "order", timed):
            started = time.perf_counter()
            list(map(grader.grade, readers))
            return inside / (time.perf_counter() - started)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("bundle", type=Path)
    parser.add_argument("submissions", type=Path)
    parser.add_argument("--class-size", type=int, default=0, help="default: no copies")
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--python", help="the Python that both grade in")
    parser.add_argument("--otter-limit", type=float, default=600, help="seconds for a submission")
    parser.add_argument("--profile", action="store_true", help="say where the time goes")
    args = parser.parse_args()
    bundle, python = args.bundle.resolve(), os.path.abspath(args.python or sys.executable)
    found = args.submissions.resolve().rglob("*")
    originals = sorted(path for path in found if path.suffix in (".ipynb", ".zip"))
    if not originals:
        parser.error(f"there are no notebooks or zips in {args.submissions}")
    size = max(args.class_size, len(originals))
    students = {f"synthetic_{n:04}": originals[n % len(originals)] for n in range(size)}

    ours, our_seconds = classmark_grade(bundle, students, args.python, args.jobs)
    with ThreadPoolExecutor(args.jobs) as pool:
        runs = pool.map(lambda path: otter_run(bundle, path, python, args.otter_limit), originals)
        theirs = dict(zip(originals, runs, strict=True))

    differences = set()
    for student, path in students.items():
        for name, expected in theirs[path][0].items():
            if (score := ours[student].get(name)) is None or abs(score - expected) > 1e-4:
                differences.add(f"{path}: {name}: otter {expected}, classmark {score}")
    for student, (path, (scores, _)) in zip(students, theirs.items(), strict=False):
        name = path.relative_to(args.submissions.resolve())
        print(f"{name}: otter {scores.get(TOTAL, 'no score')}, classmark {ours[student][TOTAL]}")
    scored = [scores for scores, _ in theirs.values() if scores]
    print(*sorted(differences), sep="\n", end="\n" if differences else "")
    print(
        f"{sum(len(scores) - 1 for scores in scored)} question scores in {len(scored)} submissions "
        f"compared; {len(differences)} differences."
    )
    if len(scored) == len(originals):
        their_seconds = sum(theirs[path][1] for path in students.values()) / args.jobs
        print(
            f"Class of {size}, {args.jobs} at a time: otter {their_seconds:.1f} s (scaled), "
            f"classmark {our_seconds:.1f} s, ratio {their_seconds / our_seconds:.1f}."
        )
    if args.profile:
        share = own_work(bundle, originals, args.python)
        print(f"After start-up, {share:.0%} of the time is the notebooks' own code and the tests.")
    return int(bool(differences) or not scored)


if __name__ == "__main__":
    sys.exit(main())
