"""`classmark export`"""

import sys
from argparse import Namespace
from contextlib import ExitStack
from pathlib import Path

from classmark.errors import UserError
from classmark.files import replacing
from classmark.gradebook.store import Gradebook
from classmark.jobs.exporting import (
    check_target,
    find_assignments,
    given_files,
    read_headings,
    read_totals,
    refuse_copies,
)
from classmark.lms.export import export_sheet
from classmark.lms.term import term_table
from classmark.terminal import printable, printable_line


def run(args: Namespace) -> int:
    template, out, feedback = (
        Path(text) if text else None for text in (args.template, args.out, args.feedback)
    )
    _check_options(args)
    folders = find_assignments(Path(args.folder))
    given = given_files(folders) if any(p and p.exists() for p in (out, feedback)) else ()
    if out:
        check_target("--out", out, {"the template": template, "the feedback": feedback}, given)
    if feedback:
        check_target("--feedback", feedback, {"the template": template}, given)
    if feedback and len(folders) > 1:
        raise UserError(
            "--feedback is for one assignment. "
            f"Give its folder, such as {next(iter(folders.values()))}."
        )

    text, encoding, summary = "", "utf-8", []
    if template:
        headings = read_headings(args.column, folders)
        kept = {name: folder for name, folder in folders.items() if headings.get(name) != ""}
        named = {name: heading for name, heading in headings.items() if heading}
        export = export_sheet(read_totals(kept), args.to, template, named, len(folders) == 1)
        text, encoding, summary = export.text, export.encoding, export.summary()
    elif not feedback:
        refuse_copies(totals := read_totals(folders))
        table = term_table(totals)
        text, summary = table.csv(), table.summary()

    # The sheet takes its place only once the feedback is written, so a failure leaves neither.
    with ExitStack() as stack:
        if out:
            stack.enter_context(replacing(out)).write(text.encode(encoding))
        if feedback:
            from classmark.jobs.feedback import write_feedback_zip

            with Gradebook.open(*folders.values()) as book:
                summary += map(printable_line, write_feedback_zip(book, args.to, feedback))
    if not out and sys.stdout.isatty():
        sys.stdout.write(printable(text.removeprefix("\ufeff")))
    elif not out:
        sys.stdout.buffer.write(text.encode(encoding))
    sys.stdout.flush()
    print(*summary, sep="\n", file=sys.stderr)
    return 0


def _check_options(args: Namespace) -> None:
    for wrong, message in (
        (args.template and not args.to, "--template needs --to, to say whose sheet it is."),
        (args.feedback and not args.to, "--feedback needs --to, to say which LMS it is for."),
        (args.column and not args.template, "--column names a column of the --template."),
        (
            args.to and not (args.template or args.feedback),
            "--to needs --template or --feedback. For a table of totals, leave it out.",
        ),
        (
            args.out and args.feedback and not args.template,
            "--out is for the filled sheet, which needs --template. --feedback names its own file.",
        ),
        (
            args.feedback and not args.feedback.lower().endswith(".zip"),
            "--feedback writes a zip, so give a name that ends in .zip.",
        ),
        (
            args.out and args.out.lower().endswith((".xlsx", ".ods", ".zip")),
            "--out writes a text table, so give a name that ends in .csv.",
        ),
    ):
        if wrong:
            raise UserError(message)
