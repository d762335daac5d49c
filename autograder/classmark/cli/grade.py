"""`classmark grade`"""

import sys
import time
from argparse import Namespace
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path

from classmark.assignment.deadline import read_options
from classmark.errors import UserError
from classmark.jobs.autograders import open_autograder
from classmark.jobs.class_run import Graded, Options, Summary
from classmark.jobs.classes import grade_class, mark_told
from classmark.lms.attempt import Delivery
from classmark.terminal import printable_line

_MOST_LISTED = 30


def run(args: Namespace) -> int:
    return grade(args, lambda out: nullcontext())


def grade(args: Namespace, fetch: Callable[[Path], AbstractContextManager[Delivery | None]]) -> int:
    """`fetch` is given the output folder, and brings any work that is not in the paths."""
    started, named = time.monotonic(), Path(args.assignment)
    deadline = read_options(
        due=args.due, time_zone=args.time_zone, late_penalty=args.late_penalty, attempt=args.attempt
    )
    with open_autograder(args.assignment, args.python) as autograder:
        options = Options(
            Path(args.out or Path("grades", autograder.outline.name)),
            args.jobs,
            not args.unconfined,
            args.scheduler,
            args.python,
            (named,) if named.is_file() else (),
            getattr(args, "layout", None),
            deadline,
            [Path(path) for path in args.roster],
            [Path(path) for path in args.extensions],
            dict(map(_choice, args.choose)),
            args.same_name,
            args.forget,
        )
        paths = [Path(path) for path in getattr(args, "paths", ())]
        with fetch(options.out) as delivery:
            summary = grade_class(autograder, paths, options, show_progress, delivery)
    tell(summary, options.out, time.monotonic() - started)
    return 0


def _choice(typed: str) -> tuple[str, int | None]:
    student, _, number = typed.rpartition("=")
    number = number.strip().lower()
    if not student or not (number.isdecimal() or number == "auto"):
        raise UserError(
            f"--choose takes STUDENT=N, such as s017=2, or STUDENT=auto; not {typed!r}."
        )
    return student, int(number) if number.isdecimal() else None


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
    if summary.noted:
        lines.append(f"Worth a look for {summary.noted}: see Notes from the grader in the report.")
    if summary.moves:
        lines.append("Grades that moved:")
        lines += [
            f"  {move.student}: {_score(move.before)} -> {_score(move.after)}, {move.cause}"
            for move in summary.moves
        ]
    for heading, remarks in summary.remarks.items():
        lines += [f"{heading}:", *(f"  {remark}" for remark in remarks[:_MOST_LISTED])]
        lines += [f"  and {len(remarks) - _MOST_LISTED} more"] if remarks[_MOST_LISTED:] else []
    lines += [f"Grades: {out / 'grades.csv'}", f"Report: {summary.report}"]
    print(*map(printable_line, lines), sep="\n", flush=True)
    mark_told(out)
