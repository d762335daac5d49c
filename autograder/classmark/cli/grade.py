"""`classmark grade`"""

import sys
import time
from argparse import Namespace
from collections.abc import Iterable, Iterator
from pathlib import Path

from classmark.assignment.deadline import with_options
from classmark.jobs.autograders import open_autograder
from classmark.jobs.classes import Graded, Options, Summary, grade_class
from classmark.terminal import printable_line

_MOST_LISTED = 30


def run(args: Namespace) -> int:
    started = time.monotonic()
    with open_autograder(args.assignment, args.python) as autograder:
        deadline = with_options(
            autograder.deadline,
            autograder.folder,
            due=args.due,
            time_zone=args.time_zone,
            late_penalty=args.late_penalty,
            extensions=args.extensions,
            attempt=args.attempt,
        )
        named = Path(args.assignment)
        options = Options(
            Path(args.out or Path("grades", autograder.outline.name)),
            args.jobs,
            not args.unconfined,
            deadline,
            Path(args.roster) if args.roster else None,
            args.scheduler,
            args.python,
            (named,) if named.is_file() else (),
        )
        summary = grade_class(
            autograder, [Path(path) for path in args.paths], options, show_progress
        )
    tell(summary, options.out, time.monotonic() - started)
    return 0


def show_progress(results: Iterable[Graded], total: int) -> Iterator[Graded]:
    """A bar in a terminal, and four lines in a log."""
    if sys.stderr.isatty():
        from tqdm import tqdm

        tqdm.monitor_interval = 0  # its thread would make it unsafe to fork a worker
        yield from tqdm(results, "Grading", total, leave=False, miniters=1, unit=" submissions")
        return
    for done, result in enumerate(results, 1):
        yield result
        if total >= 20 and 4 * done // total > 4 * (done - 1) // total:
            print(f"Grading: {done}/{total}", file=sys.stderr)


def _score(points: float | None) -> str:
    return "no score" if points is None else f"{points:g}"


def tell(summary: Summary, out: Path, seconds: float) -> None:
    counts = [f"Graded {summary.graded} in {seconds:.1f} s"]
    counts += [f"{summary.unchanged} unchanged"] if summary.unchanged else []
    counts += [f"{summary.missing} missing"] if summary.missing else []
    lines = [", ".join(counts) + "."]
    for protections in sorted(summary.protections):
        lines.append(f"Confined by {', '.join(protections)}." if protections else "Not confined.")
    lines += [f"No score for {count}: {status}" for status, count in summary.no_score.most_common()]
    if moves := sorted(summary.moves, key=lambda move: move.student):
        lines.append("Grades that moved:")
        lines += [f"  {m.student}: {_score(m.before)} -> {_score(m.after)}" for m in moves]
    if summary.outdated:
        names = ", ".join(summary.outdated[:_MOST_LISTED])
        lines.append(f"Still graded by older checks, as their files have moved or changed: {names}")
    lines += [f"Grades: {out / 'grades.csv'}", f"Report: {summary.report}"]
    print(*map(printable_line, lines), sep="\n")
