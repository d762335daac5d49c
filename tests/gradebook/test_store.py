import tracemalloc
from datetime import datetime, timedelta, timezone

import pytest
from msgspec.structs import replace

from classmark.errors import UserError
from classmark.gradebook.history import ScoreChange, untold_moves
from classmark.gradebook.store import Gradebook
from classmark.results import Image, Result
from small_book import OUTLINE, arrival, graded_book, mark, result, store, tell


@pytest.fixture
def book(tmp_path):
    with graded_book(tmp_path) as book:
        yield book


def test_what_is_stored_comes_back_in_order_of_student(book, tmp_path):
    student = "Zoë'); DROP TABLE marks; --"
    submitted = datetime(2026, 3, 1, 23, 59, tzinfo=timezone(timedelta(hours=-5)))
    graded = result(images=(Image("image/png", b"\x89PNG\x00\xff"),))
    arrivals = arrival(student, submitted=submitted), arrival("waiting")
    tell(book, *arrivals, absent=["absent"], options={"time_zone": "America/New_York"})
    store(book, student, graded)
    with Gradebook.open(tmp_path) as again:
        rows = list(again.rows())
    assert (rows[0].submission.student, rows[0].result) == (student, graded)
    assert rows[0].submission.submitted.hour == 23
    assert [(row.status, row.total) for row in rows] == [
        ("graded", 4),
        ("missing", None),
        *[("graded", 4)] * 3,
        ("not graded yet", None),
    ]


def test_another_assignment_is_refused(book, tmp_path):
    with pytest.raises(UserError, match="holds the grades of knn, not pca"):
        tell(book, outline=replace(OUTLINE, name="pca"))
    assert book.outline == OUTLINE


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda book: tell(book, arrival("s001", 2)), "attempt 2 of 2 counts"),
        (lambda book: tell(book, checks="second"), "graded again"),
    ],
)
def test_an_old_result_does_not_pass_for_new_work_or_checks(book, change, cause):
    mark(book, points=2)
    change(book)
    row = book.row("s001")
    assert (row.status, row.auto, row.total) == ("not graded yet", None, None)
    store(book, "s001", result(2.0))
    assert untold_moves(book.database) == [ScoreChange("s001", 6, 7, cause)]


def test_going_back_to_an_earlier_attempt_needs_no_grading(book):
    tell(book, arrival("s001", 2))
    tell(book, choices={"Synthetic s001": 1})
    assert book.row("s001").total == 4


def test_a_grader_fault_is_tried_again_and_moves_are_logged(book):
    store(book, "s001", result())
    store(book, "s001", Result("grader fault", retry=True))
    assert book.graded_under("first") == {"s002 1", "s003 1"}
    (change,) = book.history("s001")
    assert (change.why, change.before, change.after) == ("graded again: grader fault", 4, None)


def test_revisions_change_with_their_row_and_not_otherwise(book, tmp_path):
    def changed_by(action):
        whole, before = book.revision, book.revisions()
        action()
        assert book.revisions() == {row.submission.student: row.revision for row in book.rows()}
        changed = {student for student, now in book.revisions().items() if now != before[student]}
        assert (book.revision != whole) == bool(changed)
        return changed

    assert not changed_by(lambda: tell(book, arrival("s001")))
    assert changed_by(lambda: tell(book, arrival("s001", days_late=1))) == {"s001"}
    assert changed_by(lambda: store(book, "s002", result(2.0))) == {"s002"}
    assert changed_by(lambda: mark(book, "s003", points=1)) == {"s003"}
    retitled = replace(OUTLINE, title="Other")
    assert len(changed_by(lambda: tell(book, outline=retitled))) == 3
    assert book.outline == retitled


def test_reading_every_row_takes_no_more_memory_in_a_larger_class(tmp_path):
    def peak(size):
        with graded_book(tmp_path / str(size), [f"s{n}" for n in range(size)]) as book:
            tracemalloc.start()
            try:
                assert sum(1 for _ in book.rows()) == size
                return tracemalloc.get_traced_memory()[1]
            finally:
                tracemalloc.stop()

    assert peak(5000) < peak(500) + 200_000  # Python's free lists fill; all rows take over 5 MB
