"""Grades a class: tells the gradebook what is new, grades what has changed, renews the reports."""

import hashlib
import os
import sys
from collections import Counter
from collections.abc import Callable, Generator, Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import classmark
from classmark.errors import UserError
from classmark.gradebook import history
from classmark.gradebook.archive import kept_files
from classmark.gradebook.database import FILE_NAME
from classmark.gradebook.facts import Received
from classmark.gradebook.intake import ASSIGNMENTS_SHEET, News
from classmark.gradebook.lock import grading_lock
from classmark.gradebook.revising import Revised, revise
from classmark.gradebook.senders import SameName
from classmark.gradebook.store import Gradebook
from classmark.grading.autograder import Autograder
from classmark.jobs import remarks
from classmark.jobs.intake import arrivals, check_lone_names, place_named, recovered
from classmark.lms.attempt import Delivery
from classmark.lms.extensions import read_extensions
from classmark.lms.find import find_attempts
from classmark.lms.roster import read_roster
from classmark.reports.write import retract_reports, write_reports, write_sheet
from classmark.results import Result

Graded = tuple[str, Result]
Progress = Callable[[Iterable[Graded], int], Iterable[Graded]]


@dataclass(frozen=True)
class Options:
    out: Path
    jobs: int = 1
    confined: bool = True
    scheduler: str | None = None
    python: str | None = None
    secrets: tuple[Path, ...] = ()
    layout: str | None = None
    # The gradebook keeps the rest, so whatever is left out stays as it was.
    deadline: dict[str, Any] = field(default_factory=dict)  # fields to lay over the autograder's
    rosters: Sequence[Path] = ()
    extensions: Sequence[Path] = ()
    choices: dict[str, int | None] = field(default_factory=dict)
    same_name: SameName | None = None
    forget: Sequence[str] = ()


@dataclass
class Summary:
    report: Path = Path()
    graded: int = 0
    unchanged: int = 0
    missing: int = 0
    noted: int = 0  # of those graded now, with a note that a person should look at
    no_score: Counter[str] = field(default_factory=Counter)  # among those graded now, by status
    moves: list[history.ScoreChange] = field(default_factory=list)
    remarks: dict[str, list[str]] = field(default_factory=dict)  # lines for staff, by heading
    protections: set[tuple[str, ...]] = field(default_factory=set)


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
        run = _Run(autograder, book, revised, options, [out, *paths, *options.secrets], progress)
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


@dataclass
class _Run:
    autograder: Autograder
    book: Gradebook
    revised: Revised
    options: Options
    secrets: Sequence[Path]
    progress: Progress

    def grade(self, conditions: str, retracted: bool) -> Summary:
        """Grade what counts; and where that gets no score, the student's other attempts too."""
        members = [member for member in self.revised.members if member.submission.files]
        summary = Summary(missing=len(self.revised.members) - len(members))
        done = self.book.graded_under(conditions)
        owners = Counter(member.submission.work for member in members)
        todo = self._gradable(owners.keys() - done)
        if todo and retracted:
            write_sheet(self.book, self.options.out)
        for work, result in self._stored(todo):
            summary.graded += owners[work]
            summary.noted += owners[work] * any(note.attention for note in result.notes)
            if result.auto is None:
                summary.no_score[result.status] += owners[work]
            else:
                summary.protections.add(result.protections)
        summary.unchanged = len(members) - summary.graded
        others = {
            attempt.work
            for member in members
            if member.attempts[1:]
            and (row := self.book.row(member.submission.student, brief=True)).total is None
            and not row.result.retry
            for attempt in member.attempts
        }
        for _ in self._stored(self._gradable(others - done - todo.keys())):
            pass
        return summary

    def _gradable(self, works: set[str]) -> dict[str, Received]:
        everything = (receipt.received for receipt in self.revised.facts.receipts.values())
        return {one.work: one for one in everything if one.work in works and one.kept and one.files}

    def _stored(self, todo: dict[str, Received]) -> Iterable[Graded]:
        with closing(self._results(todo)) as results:
            for work, result in self.progress(results, len(todo)) if todo else ():
                self.book.store(work, result)
                yield work, result

    def _results(self, todo: dict[str, Received]) -> Generator[Graded, None, None]:
        yield from ((work, Result(one.refusal)) for work, one in todo.items() if one.refusal)
        readable = [one for one in todo.values() if not one.refusal]
        if not readable:
            return
        works = ((one.work, kept_files(self.book.database, one)) for one in readable)
        options, secrets = self.options, [str(path.resolve()) for path in self.secrets]
        if options.scheduler:
            from classmark.jobs.cluster import grade_on_cluster

            yield from grade_on_cluster(
                self.autograder, works, options.confined, secrets, options.scheduler, options.python
            )
        else:
            from classmark.jobs.local import grade_locally

            yield from grade_locally(
                self.autograder, works, options.confined, secrets, options.jobs
            )
