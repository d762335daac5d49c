"""From the paths on the command line to one submission for each student."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from pathlib import Path

from msgspec.structs import replace

from classmark.assignment.deadline import Deadline
from classmark.errors import UserError
from classmark.gradebook.submission import Part, Submission
from classmark.lms.attempt import Attempt
from classmark.lms.extensions import Extensions, read_extensions
from classmark.lms.lateness import StudentDeadline, comparable, counted
from classmark.lms.layout import find_attempts
from classmark.lms.listing import FileOrFolder, list_path
from classmark.lms.matching import id_key
from classmark.lms.reading import fingerprint
from classmark.lms.roster import read_roster, with_roster
from classmark.notebooks.zips import is_litter


def find_submissions(
    paths: Sequence[Path],
    *,
    deadline: Deadline,
    roster: Path | None = None,
    ignore: Sequence[Path] = (),
    assignment: str = "",
) -> list[Submission]:
    """Everyone's counted attempt, sorted by student.

    The assignment's name, which its notebook bears, helps to tell a student's zip from a class's.
    """
    tables = [path for path in (roster, deadline.extensions) if path]
    ignored = {os.path.realpath(path) for path in (*ignore, *tables)}
    histories = _by_student(_attempts(paths, ignored, assignment))
    if not histories:
        raise UserError(f"There are no submissions in {', '.join(map(str, paths))}.")
    students = _told_apart([_identity(history) for history in histories])
    if roster is not None:
        students = _told_apart(with_roster(students, read_roster(roster, deadline)))

    due, extensions = deadline.due_at(), Extensions()
    if due and deadline.extensions:
        extensions = read_extensions(Path(deadline.extensions), students, due, deadline.zone())
    for number, history in enumerate(histories):
        students[number] = _judged(students[number], history, deadline, due, extensions)
    return sorted(students, key=lambda submission: submission.student)


def _attempts(paths: Sequence[Path], ignored: set[str], assignment: str) -> Iterator[Attempt]:
    """Paths from one folder are read together, as when a shell has expanded `folder/*`."""
    siblings: dict[Path, dict[Path, None]] = defaultdict(dict)
    for path in paths:
        whole = Path(os.path.abspath(path))
        litter = len(paths) > 1 and is_litter(whole.name)
        if not litter and (os.path.realpath(path) not in ignored or len(paths) == 1):
            siblings[whole.parent][whole] = None
    shared = os.path.commonpath(list(siblings)) if siblings else ""
    for parent, given in siblings.items():
        place = parent.relative_to(shared)
        items = [list_path(path, (place / path.name).as_posix(), ignored) for path in given]
        folder = FileOrFolder(parent.name, place.as_posix(), [], is_folder=True)
        folder.children = items
        yield from find_attempts(folder, assignment, {i.name for i in items if i.is_folder})


def _by_student(attempts: Iterable[Attempt]) -> list[list[Attempt]]:
    """Each student's attempts, oldest first. Only an LMS can say that two are one student's."""
    histories: dict[object, list[Attempt]] = defaultdict(list)
    for attempt in attempts:
        key: object = (attempt.source, attempt.student, attempt.owner)
        if not attempt.source:  # the same file may have been reached by two of the paths
            first = attempt.parts[0] if attempt.parts else Part("", attempt.file)
            key = (attempt.student, first.path, first.member)
        histories[key].append(attempt)
    # Of two files with one stem, the notebook keeps the plain id.
    return sorted(
        (_in_order(history) for history in histories.values()),
        key=lambda history: (not history[0].source, not history[0].file.endswith(".ipynb")),
    )


def _in_order(history: list[Attempt]) -> list[Attempt]:
    if len(history) == 1 or not history[0].source:
        return history[:1]
    if len({attempt.download for attempt in history}) > 1:
        # A download may lie beside its own unzipped copy, or overlap with a later one.
        history = list(
            {
                (a.submitted, a.order, fingerprint(Submission("", "", a.parts))): a for a in history
            }.values()
        )
    times = {attempt.submitted for attempt in history}
    if None not in times and len(times) == len(history):
        return sorted(history, key=lambda attempt: attempt.submitted or 0)
    history.sort(key=lambda attempt: attempt.order)
    if len(history) > 1:
        files = ", ".join(attempt.file for attempt in history)
        for attempt in history:
            attempt.warnings += (
                f"Found more than once, with no times. Taken in this order: {files}.",
            )
    return history


def _identity(history: list[Attempt]) -> Submission:
    last = history[-1]
    return Submission(
        last.student, last.file, last.parts, last.name, last.aliases, source=last.source
    )


def _told_apart(students: list[Submission]) -> list[Submission]:
    """The same students, with ids that differ even where letter case does not count."""
    sharing: dict[str, list[int]] = defaultdict(list)
    for number, student in enumerate(students):
        sharing[id_key(student.student)].append(number)
    apart = list(students)
    for numbers in sharing.values():
        suffix = 1
        for number in numbers if len(numbers) > 1 else ():
            student = students[number]
            other = students[numbers[number == numbers[0]]]
            if number != numbers[0]:
                suffix += 1
                while id_key(f"{student.student}~{suffix}") in sharing:
                    suffix += 1
                aliases = (student.student, *student.aliases)
                student = replace(student, student=f"{student.student}~{suffix}", aliases=aliases)
            warning = (
                f"{other.file or other.name or 'The roster'} has the id {other.student!r} too. "
                "Each has a row of its own; check whose they are."
            )
            apart[number] = replace(student, warnings=(*student.warnings, warning))
    return apart


def _judged(
    student: Submission,
    history: list[Attempt],
    deadline: Deadline,
    due: datetime | None,
    extensions: Extensions,
) -> Submission:
    own_deadline, doubts = StudentDeadline(deadline, due), []
    if due and (until := extensions.granted.get(student.student)):
        new, old = comparable(deadline, until, due)
        if new >= old:
            own_deadline = StudentDeadline(deadline, until, extended=True)
        else:
            doubts.append(f"The extension to {until:%Y-%m-%d %H:%M} ends before the due date.")
    elif extensions.unclaimed:
        listed = ", ".join(f"{p} on line {p.line.number}" for p in extensions.unclaimed[:5])
        doubts.append(f"Late, and an extension that fits nobody may be this student's: {listed}.")
    student = counted(student, history, own_deadline)
    return replace(student, warnings=(*student.warnings, *doubts)) if student.late else student
