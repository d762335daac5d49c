"""Grades a class: works out what has changed, grades that, stores it, and renews the reports."""

import hashlib
import os
import sys
from collections import Counter
from collections.abc import Callable, Generator, Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

import classmark
from classmark.assignment.deadline import Deadline
from classmark.gradebook.lock import grading_lock
from classmark.gradebook.store import Gradebook, ScoreChange
from classmark.gradebook.submission import Submission
from classmark.grading.autograder import Autograder
from classmark.lms.find import find_submissions
from classmark.lms.reading import fingerprint
from classmark.reports.write import write_reports
from classmark.results import Result

Graded = tuple[Submission, Result]


@dataclass(frozen=True)
class Options:
    out: Path
    jobs: int = 1
    confined: bool = True
    deadline: Deadline | None = None  # in place of the autograder's
    roster: Path | None = None
    scheduler: str | None = None
    python: str | None = None
    secrets: tuple[Path, ...] = ()


@dataclass
class Summary:
    report: Path = Path()
    graded: int = 0
    unchanged: int = 0
    missing: int = 0
    no_score: Counter[str] = field(default_factory=Counter)  # among those graded now, by status
    moves: list[ScoreChange] = field(default_factory=list)
    outdated: list[str] = field(default_factory=list)  # graded by older checks; files now gone
    protections: set[tuple[str, ...]] = field(default_factory=set)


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


def _results(
    autograder: Autograder, todo: Sequence[Submission], options: Options, secrets: Sequence[str]
) -> Generator[Graded, None, None]:
    if not todo:
        return
    if options.scheduler:
        from classmark.jobs.cluster import grade_on_cluster

        yield from grade_on_cluster(
            autograder, todo, options.confined, secrets, options.scheduler, options.python
        )
        return
    from classmark.jobs.local import grade_locally

    yield from grade_locally(autograder, todo, options.confined, secrets, options.jobs)


def grade_class(
    autograder: Autograder,
    paths: Sequence[Path],
    options: Options,
    progress: Callable[[Iterable[Graded], int], Iterable[Graded]] = lambda results, total: results,
) -> Summary:
    out, outline, summary = options.out, autograder.outline, Summary()
    submissions = find_submissions(
        paths,
        deadline=options.deadline or autograder.deadline,
        roster=options.roster,
        ignore=[out, *options.secrets],
        assignment=outline.name,
    )
    conditions = _conditions(autograder, options.confined)
    keys = {s.student: f"{conditions} {fingerprint(s)}" for s in submissions if s.parts}
    summary.missing = len(submissions) - len(keys)
    out.mkdir(parents=True, exist_ok=True, mode=0o700)
    with grading_lock(out), Gradebook.create(out, outline) as book:
        submissions += _left_behind(book, keys, conditions, summary)
        book.enrol(submissions, keys)
        if options.roster:
            book.withdraw_missing({submission.student for submission in submissions})
        stored = book.keys()
        todo = [s for s in submissions if s.parts and stored.get(s.student) != keys[s.student]]
        summary.unchanged = len(keys) - len(todo)
        secrets = [str(path.resolve()) for path in (out, *paths, *options.secrets)]
        results = _results(autograder, todo, options, secrets)
        with closing(results):
            for submission, result in progress(results, len(todo)) if todo else ():
                if move := book.store(submission.student, keys[submission.student], result):
                    summary.moves.append(move)
                summary.graded += 1
                if result.auto is None:
                    summary.no_score[result.status] += 1
                else:
                    summary.protections.add(result.protections)
        summary.report = write_reports(book, out, options.jobs)
    return summary


def _left_behind(
    book: Gradebook, keys: dict[str, str], conditions: str, summary: Summary
) -> list[Submission]:
    """Students of earlier runs, who must not keep a grade from other checks than the rest's."""
    stored = book.keys()
    stale = {s for s, key in stored.items() if s not in keys and not key.startswith(conditions)}
    again = []
    for submission in book.submissions() if stale else ():
        if submission.student in stale:
            work = stored[submission.student].partition(" ")[2]
            if fingerprint(submission) == work:
                keys[submission.student] = f"{conditions} {work}"
                again.append(submission)
            else:
                summary.outdated.append(submission.student)
    return again
