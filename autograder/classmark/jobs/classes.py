"""Grades a class: tells the gradebook what is new, grades what has changed, renews the reports."""

import hashlib
import os
import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import classmark
from classmark.errors import UserError
from classmark.gradebook import history
from classmark.gradebook.database import FILE_NAME
from classmark.gradebook.intake import ASSIGNMENTS_SHEET, News
from classmark.gradebook.lock import grading_lock
from classmark.gradebook.revising import revise
from classmark.gradebook.store import Gradebook
from classmark.grading.autograder import Autograder
from classmark.jobs import remarks
from classmark.jobs.class_run import ClassRun, Options, Progress, Summary
from classmark.jobs.intake import arrivals, check_lone_names, place_named, recovered
from classmark.lms.attempt import Delivery
from classmark.lms.extensions import read_extensions
from classmark.lms.find import find_attempts
from classmark.lms.roster import read_roster
from classmark.reports.write import retract_reports, write_reports


def grade_class(
    autograder: Autograder,
    paths: Sequence[Path],
    options: Options,
    progress: Progress = lambda results, total: results,
    delivery: Delivery | None = None,
) -> Summary:
    """With no paths and no delivery, the work that the gradebook has is graded again."""
    out, outline = options.out, autograder.outline
    if not paths and not delivery and not (out / FILE_NAME).is_file():
        raise UserError(f"There is no gradebook in {out} yet. Name the submissions to grade.")
    news, sheets = _read_sheets(autograder, options, delivery)
    ignore = [out, *options.secrets, *sheets]
    found = paths and find_attempts(
        paths, assignment=outline.name, layout=options.layout, ignore=ignore
    )
    conditions = _conditions(autograder, options.confined)
    out.mkdir(parents=True, exist_ok=True, mode=0o700)
    with grading_lock(out), Gradebook.create(out) as book:
        database = book.database
        arrived = arrivals(database, found or ())
        if options.layout is None:
            check_lone_names(database, arrived)
        arrived += arrivals(database, delivery.attempts, delivery.origin) if delivery else []
        news = replace(news, arrivals=arrived, recovered=recovered(database))
        with database.writing(sync=True):
            before = book.revisions()
            revised = revise(book, outline, conditions, news)
            if delivery:
                database.run("UPDATE book SET origin = ?", delivery.origin)
            # No file may outlast its score, even if we are killed straight after the commit.
            retracted = retract_reports(out, before, book.revisions())
        run = ClassRun(
            autograder, book, revised, options, [out, *paths, *options.secrets], progress
        )
        summary = run.grade(conditions, retracted)
        summary.report = write_reports(book, out, options.jobs)
        summary.moves = history.untold_moves(database)
        summary.remarks = remarks.about(book, revised, news.forget)
    return summary


def mark_told(out: Path) -> None:
    """Until this is called, later runs tell the same moves again."""
    with Gradebook.open(out) as book, book.database.writing():
        history.mark_told(book.database)


def _read_sheets(
    autograder: Autograder, options: Options, delivery: Delivery | None
) -> tuple[News, list[Path]]:
    """All but the work itself, and the files that it was read from."""
    table, called = autograder.deadline, (autograder.outline.name, autograder.outline.title)
    own = [(autograder.folder or Path()) / table.extensions] if table.extensions else []
    news = News(
        rosters={place_named(path): read_roster(path) for path in options.rosters}
        | ({delivery.origin: delivery.roster} if delivery else {}),
        extensions={
            ASSIGNMENTS_SHEET: [one for path in own for one in read_extensions(path, called)]
        }
        | {place_named(path): read_extensions(path, called) for path in options.extensions},
        deadline=table,
        options=options.deadline,
        same_name=options.same_name,
        forget=[place_named(path) for path in options.forget],
        home=place_named(options.out),
        choices=options.choices,
    )
    return news, [*own, *options.rosters, *options.extensions]


def _conditions(autograder: Autograder, confined: bool) -> str:
    """A digest of all that a result depends on, apart from the submission."""
    digest = hashlib.sha256(f"{autograder.digest()} {confined} {sys.version}".encode())
    package = Path(classmark.__file__).parent
    for folder in ("kit", "notebooks", "assignment", "sandbox", "execution", "grading"):
        for path in sorted((package / folder).rglob("*.py")):
            digest.update(path.read_bytes())
    for folder in sys.path:
        if folder.endswith("-packages") and os.path.isdir(folder):
            installed = sorted(n for n in os.listdir(folder) if n.endswith(".dist-info"))
            digest.update(ascii(installed).encode())
    return digest.hexdigest()[:24]
