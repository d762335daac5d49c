"""What is measured. Each section yields rows of the table as it gets them."""

import compileall
import json
import shutil
import statistics
import sys
from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path

import with_nbgrader
import with_otter
from classes import COURSE, Class, Classes, Graded, without_display
from translation import Translation

import machine
from classmark.kit.outcome import Outcome
from classmark.notebooks.cells import Cell

Rows = Iterator[tuple[str, str, str, str, str]]
_FLOOR_SAMPLE = 32
_ENDLESS = {
    "in a function that others call": "def minkowski_distances(A, B, p=2):\n    while True: pass",
    "in one that none call": "def choose_k(*args):\n    while True: pass",
    "in a cell of its own": "while True: pass",
}


def _time(seconds: float) -> str:
    return f"{seconds * 1000:.0f} ms" if seconds < 1 else f"{seconds:,.1f} s"


def _target(words: str, met: bool) -> str:
    return f"{words}: {'met' if met else '**missed**'}"


def _faster(title: str, ours: float, peer: str, theirs: float, target: int | None) -> Rows:
    verdict = _target(f"{target}×", theirs / ours >= target) if target else ""
    yield title, _time(ours), f"{peer}: {_time(theirs)}", f"{theirs / ours:.1f}× faster", verdict


def _against_otter(title: str, work: Class, ours: Graded, sample: int, target: int | None) -> Rows:
    translation, notebooks = Translation(work.assignment), work.sample(sample)
    seconds, scores = with_otter.grade(translation, notebooks, len(work.planted), work.scratch())
    ours.confirm("otter", scores)
    yield from _faster(
        title, ours.run.seconds, f"`otter run` (from {len(scores)})", seconds, target
    )


def _floor(title: str, work: Class, ours: Graded) -> Rows:
    translation, size = Translation(work.assignment), len(work.planted)
    checks = [[c.module, c.name] for found in translation.checks.values() for c in found]
    folder = machine.write_files(work.scratch(), translation.files)
    bare = work.edited(lambda _, cells: without_display(cells)).sample(_FLOOR_SAMPLE)
    command = [sys.executable, Path(__file__).with_name("floor.py"), json.dumps(checks), *bare]
    floor = float(machine.run(command, folder).lines[-1][1]) * size / machine.CORES
    beside = f"the floor (from {len(bare)}): {_time(floor)}"
    yield title, _time(ours.run.seconds), beside, f"{ours.run.seconds / floor:.1f}× the floor", ""


def knn(options: Namespace, classes: Classes) -> Rows:
    size = options.students
    whole = classes.make("knn", size)
    course = with_nbgrader.Course(Translation(whole.assignment), whole.scratch())
    bare = whole.edited(lambda _, cells: without_display(cells))
    for work, title in ((whole, f"knn, {size}"), (bare, f"knn, {size}, display cells removed")):
        ours = classes.graded("knn", size) if work is whole else work.grade()
        yield from _against_otter(title, work, ours, options.sample, 100)
        seconds, scores = course.grade(work.sample(options.sample), size, work.scratch())
        ours.confirm("nbgrader", scores)
        peer = f"`nbgrader autograde` (from {len(scores)})"
        yield from _faster(title, ours.run.seconds, peer, seconds, 20)
    yield from _floor(f"knn, {size}", whole, classes.graded("knn", size))


def other(name: str, options: Namespace, classes: Classes) -> Rows:
    work = classes.make(name, options.other_students)
    ours, title = work.grade(), f"{name}, {options.other_students}"
    yield from _against_otter(title, work, ours, options.other_sample, None)
    yield from _floor(title, work, ours)


def again(options: Namespace, classes: Classes) -> Rows:
    first = classes.graded("knn", options.students)
    work = classes.make("knn", options.students)
    seconds = statistics.median(work.grade(first.out).run.seconds for _ in range(3))
    share = seconds / first.run.seconds
    beside = f"the first run: {_time(first.run.seconds)}"
    verdict = _target("under 10%", share < 0.1)
    yield "The same class again", _time(seconds), beside, f"{share:.1%}", verdict


def _build(out: Path) -> machine.Run:
    return machine.run(["classmark", "build", "knn", "--out", out], COURSE.root)


def single(options: Namespace, classes: Classes) -> Rows:
    work = classes.make("knn", options.students)
    usual = next(one for one in work.planted.values() if not (one.loops or one.wrong))
    notebook, prefix, source = work.folder / usual.file, work.scratch(), work.scratch()
    _build(prefix)
    shutil.unpack_archive(prefix / "knn/autograder.zip", source)
    compileall.compile_dir(source / "classmark", quiet=2)  # as setup.sh does
    (prefix / "venv").symlink_to(sys.prefix)
    otters = with_otter.bundle_files(Translation(work.assignment))

    def one(peer: str, watch: float | None) -> machine.Run:
        root = work.scratch()
        machine.write_files(root, {"submission_metadata.json": b"{}"})
        content = with_otter.checked_last(notebook) if peer == "otter" else notebook.read_bytes()
        machine.write_files(root, {"submission/knn.ipynb": content})
        (root / "results").mkdir()
        if peer == "otter":
            machine.write_files(root / "source", otters)
            command = with_otter.run_autograder(root)
        else:
            command = ["bash", shutil.copytree(source, root / "source") / "run_autograder"]
        run = machine.run(command, root, {"CLASSMARK_PREFIX": str(prefix)}, watch)
        results, graded = root / "results/results.json", classes.graded("knn", options.students)
        if peer == "otter":
            graded.confirm(peer, {notebook.stem: with_otter.read_scores(results)})
        else:
            expected = sum(question.score or 0 for question in graded.questions(notebook.stem))
            if abs(json.loads(results.read_bytes())["score"] - expected) > 1e-3:
                raise RuntimeError(f"run_autograder did not give {expected}")
        return run

    seconds = statistics.median(one("classmark", None).seconds for _ in range(3))
    ours, theirs = one("classmark", 0.01).peak_mb, one("otter", 0.2)
    title = "One submission through `run_autograder`"
    yield from _faster(title, seconds, "otter's", theirs.seconds, 5)
    beside, verdict = f"otter's: {theirs.peak_mb:.0f} MB", _target("under 300 MB", ours < 300)
    yield "Its memory", f"{ours:.0f} MB", beside, f"{ours / theirs.peak_mb:.2f}× as much", verdict


def build(options: Namespace, classes: Classes) -> Rows:
    folder = classes.folder / "build"
    master = with_otter.write_master(Translation(COURSE.assignment("knn")), folder)
    ours = _build(folder / "ours").seconds
    theirs = machine.run(["otter", "assign", "-v", master.name, "dist"], folder)
    if not any("All autograder tests passed" in line for _, line in theirs.lines):
        raise RuntimeError("otter assign did not run the solution")
    yield from _faster("`build knn`", ours, "`otter assign`", theirs.seconds, 2)


def scale(options: Namespace, classes: Classes) -> Rows:
    smallest, *_ = sizes = sorted(options.sizes)
    largest, base = classes.make("knn", sizes[-1]), None
    for size in sizes:
        run = largest.first(size).grade(watch=0.25).run
        base = base or run
        each = run.seconds / size / (base.seconds / smallest)
        measured = f"{_time(run.seconds)}, {run.peak_mb:.0f} MB"
        if run is base:
            yield f"knn, {size:,}", measured, "", "", ""
        else:
            grown = run.peak_mb / base.peak_mb
            result = f"{each:.2f}× the time each, {grown:.2f}× the memory"
            verdict = f"{_target('linear (1.1×)', each <= 1.1)}; "
            verdict += _target("nearly flat (1.25×)", grown <= 1.25)
            yield f"knn, {size:,}", measured, f"{smallest:,} submissions", result, verdict
        for when, line in run.lines:
            if line.strip() == f"Grading: {size}/{size}":
                after = run.seconds - when
                share = f"{after / run.seconds:.0%} of the run"
                yield "Of which reports and similarity", _time(after), "", share, ""


def loops(options: Namespace, classes: Classes) -> Rows:
    work, before = classes.make("knn", options.students), classes.graded("knn", options.students)
    right = [student for student, planted in work.planted.items() if not planted.wrong]
    spread = right[:: max(len(right) // len(_ENDLESS), 1)]
    stuck = dict(zip(spread, _ENDLESS.values(), strict=False))

    def plant(student: str, cells: list[Cell]) -> list[Cell]:
        loop = stuck.get(student, "")
        if not loop.startswith("def"):
            return [*cells, Cell("code", loop, "endless")] if loop else cells
        own_cell = f"answer-{loop.removeprefix('def ').partition('(')[0]}"
        return [c._replace(source=f"{c.source}\n{loop}") if c.id == own_cell else c for c in cells]

    after = work.edited(plant).grade()
    for student in work.planted:
        old, new = before.questions(student), after.questions(student)
        if stuck.get(student, "").startswith("def"):
            if all(question.outcome is not Outcome.TIMED_OUT for question in new):
                raise RuntimeError(f"the endless loop of {student} never ran")
        elif [question.score for question in old] != [question.score for question in new]:
            raise RuntimeError(f"an endless loop changed the grade of {student}")
    held = (after.run.seconds - before.run.seconds) * machine.CORES / len(stuck)
    yield (
        f"knn, {options.students}, with {len(stuck)} endless loops",
        _time(after.run.seconds),
        f"without them: {_time(before.run.seconds)}",
        f"{held:.1f} s of one core each",
        _target("seconds (under 10)", held < 10),
    )


_SECTIONS = {
    "knn": knn,
    "again": again,
    "single": single,
    "build": build,
    "loops": loops,
    "scale": scale,
}
ALL = [*_SECTIONS, "others"]


def parts(section: str, options: Namespace, classes: Classes) -> list[Rows]:
    """A section's measurements, each of which may fail without the rest."""
    if section != "others":
        return [_SECTIONS[section](options, classes)]
    names = options.assignments or [name for name in COURSE.names() if name != "knn"]
    return [other(name, options, classes) for name in names]
