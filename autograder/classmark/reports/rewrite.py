"""Writing the pages of the rows that changed, and then those of the class."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, nullcontext
from itertools import islice
from pathlib import Path

import msgspec

from classmark.files import name_on_disk, replacing, write_whole
from classmark.gradebook.rows import Row
from classmark.gradebook.store import Gradebook
from classmark.pool import QUICKEST, Died, share_out
from classmark.reports.fingerprints import Fingerprinter
from classmark.reports.layout import INDEX, PAIRS, SHEET, own_files
from classmark.reports.names import page_names, short_hash
from classmark.reports.pages import Pages
from classmark.reports.sheet import grades_csv
from classmark.reports.similarity import pack, similar_pairs
from classmark.reports.summary import StudentSummary, summarise

_PAIR_PAGES = 200  # the closest pairs are shown side by side; any others are only named
ALONE = 100  # so few students do not pay for a fork
BATCH = 20


def rewrite(
    book: Gradebook, folder: Path, stored: bytes, present: frozenset[str], jobs: int
) -> tuple[frozenset[str], bytes]:
    """Return the files that now make up the reports, and the summaries to store for next time."""
    pages = Pages(book.outline)
    prints = Fingerprinter(book.outline.template)
    revisions = book.revisions()
    names = page_names(revisions)
    kept = {
        s.student: s
        for s in (msgspec.msgpack.decode(stored, type=list[StudentSummary]) if stored else [])
        if s.revision == revisions.get(s.student)
        and s.page in ("", names.get(s.student))
        and present.issuperset(own_files(s.page))
    }

    def write_student(row: Row) -> StudentSummary:
        if not row.submission.files and not row.marks:
            return summarise(row, "", b"")
        page = names[row.submission.student]
        staff_page, feedback = own_files(page)
        write_whole(folder / name_on_disk(staff_page), pages.student(row, page, staff=True))
        write_whole(folder / name_on_disk(feedback), pages.student(row, page, staff=False))
        return summarise(row, page, pack(prints.fingerprints(c.source for c in row.result.code)))

    rows: Iterable[Row]
    if kept:
        rows = (book.row(student) for student in revisions if student not in kept)
    else:
        rows = (row for row in book.rows() if row.submission.student in names)
    fresh = _shared(write_student, iter(rows), jobs)
    students = sorted([*kept.values(), *fresh], key=lambda summary: summary.student)
    write_whole(folder / SHEET, grades_csv(book.outline, students))

    files = {SHEET, INDEX, *(name for s in students for name in own_files(s.page))}
    pairs = []
    # A group's work is compared once, and not with itself.
    speakers = {s.team: s.student for s in students}
    compared = [
        b"" if s.team and speakers[s.team] != s.student else s.fingerprints for s in students
    ]
    for rank, pair in enumerate(similar_pairs(compared)):
        both = students[pair.first], students[pair.second]
        page = f"{short_hash(*(s.student for s in both))}.html" if rank < _PAIR_PAGES else ""
        pairs.append((pair, page))
        if page:
            files.add(name := f"{PAIRS}/{page}")
            if name not in present or any(s.student not in kept for s in both):
                sides = [(book.row(s.student), s.page) for s in both]
                write_whole(folder / name, pages.pair(sides, prints))
    with replacing(folder / INDEX) as stream:
        stream.writelines(pages.index(students, pairs, book.row))
    return frozenset(files), msgspec.msgpack.encode(students)


def _shared(
    write: Callable[[Row], StudentSummary], rows: Iterator[Row], jobs: int
) -> Iterator[StudentSummary]:
    """Forked workers inherit the templates, once compiled here, and never touch the database."""
    yield from map(write, islice(rows, ALONE if jobs > 1 and QUICKEST == "fork" else None))

    def write_batch(batch: list[Row]) -> list[StudentSummary]:
        return list(map(write, batch))

    batches = iter(lambda: list(islice(rows, BATCH)), [])
    with closing(share_out(lambda: nullcontext(write_batch), batches, jobs)) as results:
        for batch, summaries in results:
            yield from write_batch(batch) if isinstance(summaries, Died) else summaries
