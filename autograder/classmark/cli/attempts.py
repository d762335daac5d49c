"""`classmark attempts`"""

from argparse import Namespace
from pathlib import Path

from classmark.errors import UserError
from classmark.files import name_on_disk
from classmark.gradebook.archive import kept_files
from classmark.gradebook.revising import find_student
from classmark.gradebook.rows import Row
from classmark.gradebook.store import Gradebook
from classmark.reports.names import page_names
from classmark.reports.wording import attempt_role, attempt_score, moment
from classmark.terminal import printable_line


def run(args: Namespace) -> int:
    if args.save and not args.student:
        raise UserError("--save needs a student. Name one after the folder.")
    with Gradebook.open(Path(args.folder)) as book:
        if args.student:
            rows = [book.row(find_student(book.submissions(), args.student).student, brief=True)]
        else:
            rows = [row for row in book.rows(brief=True) if row.attempts[1:]]
        lines = [line for row in rows for line in _listing(row)]
        if args.save:
            lines += _save(book, rows[0], Path(args.save))
    print(*map(printable_line, lines or ["Nobody has more than one attempt on file."]), sep="\n")
    return 0


def _listing(row: Row) -> list[str]:
    who = row.submission
    heading = f"{who.student} ({who.name})" if who.name else who.student
    lines = [heading + (f", due {moment(who.due)}" if who.due else "")]
    for attempt in row.attempts:
        facts = (
            moment(attempt.submitted),
            attempt.late,
            attempt_score(attempt),
            attempt_role(row, attempt),
        )
        lines += [f"  {attempt.number}. {', '.join(filter(None, facts))}", f"     {attempt.place}"]
    return lines if row.attempts else [*lines, "  Nothing was handed in."]


def _save(book: Gradebook, row: Row, folder: Path) -> list[str]:
    if folder.exists() and any(folder.iterdir()):
        raise UserError(f"{folder} is in use. Give --save a new folder.")
    # Named so that `grade` takes the attempt's folder for this student's.
    lines, name = (
        [],
        name_on_disk(
            page_names([student := row.submission.student])[student].removesuffix(".html")
        ),
    )
    for attempt in row.attempts:
        received, own = (
            book.received(attempt),
            folder.resolve() / f"attempt-{attempt.number}" / name,
        )
        if received.refusal or not received.kept:
            why = received.refusal or "an earlier classmark did not keep its files"
            lines.append(f"Attempt {attempt.number} cannot be saved: {why}.")
            continue
        for file, content in kept_files(book.database, received).items():
            path = (own / name_on_disk(file)).resolve()
            if not path.is_relative_to(own):
                raise UserError(f"The file name {file!r} leads out of {own}.")
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
        lines.append(f"Saved {own}")
    return lines
