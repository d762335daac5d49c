"""Grades the work in a gradebook that has no current result, and stores each as it comes."""

from collections import Counter
from collections.abc import Callable, Generator, Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from classmark.gradebook import history
from classmark.gradebook.archive import kept_files
from classmark.gradebook.facts import Received
from classmark.gradebook.revising import Revised
from classmark.gradebook.senders import SameName
from classmark.gradebook.store import Gradebook
from classmark.grading.autograder import Autograder
from classmark.reports.write import write_sheet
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


@dataclass
class ClassRun:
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
