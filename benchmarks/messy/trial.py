"""Puts notebooks of one assignment before both the kernel and classmark."""

import shutil
from pathlib import Path

from claims import Finding, compare, with_guesses_swapped
from oracle import sightings_of
from releases import run_classmark
from work import Work

from classmark import Result, read_grades


def grade(works: list[Work], folder: Path, jobs: int) -> dict[str, Result]:
    """Grade them as one class, afresh. The notebooks and their feedback stay in `folder`."""
    shutil.rmtree(folder, ignore_errors=True)
    (folder / "notebooks").mkdir(parents=True)
    for work in [*works, *filter(None, map(with_guesses_swapped, works))]:
        (folder / "notebooks" / f"{work.name}.ipynb").write_text(work.notebook())
    bundle = works[0].release.dist / "autograder.zip"
    run_classmark("grade", bundle, "notebooks", "--out", "grades", "-j", jobs, folder=folder)
    return read_results(folder)


def read_results(folder: Path) -> dict[str, Result]:
    rows = read_grades(folder / "grades")
    return {student: row.result for student, row in rows.items() if row.result}


def try_out(works: list[Work], folder: Path, cache: Path, jobs: int) -> dict[str, list[Finding]]:
    results = grade(works, folder, jobs)
    return {
        work.name: compare(
            work, sightings_of(work, cache), results[work.name], results.get(f"{work.name}_swapped")
        )
        for work in works
    }
