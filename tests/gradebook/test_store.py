import tracemalloc
from datetime import datetime, timedelta, timezone

import pytest
from msgspec.structs import replace

from classmark.errors import UserError
from classmark.gradebook.store import Gradebook, ScoreChange
from classmark.gradebook.submission import Submission
from classmark.results import Image, Result
from small_book import OUTLINE, graded_book, mark, result, submission


@pytest.fixture
def book(tmp_path):
    with graded_book(tmp_path) as book:
        yield book


def test_what_is_stored_comes_back_in_order_of_student(book, tmp_path):
    student = "Zoë'); DROP TABLE marks; --"
    handed_in = submission(
        student, submitted=datetime(2026, 3, 1, 23, 59, tzinfo=timezone(timedelta(hours=-5)))
    )
    graded = result(images=(Image("image/png", b"\x89PNG\x00\xff"),))
    book.enrol([handed_in, submission("waiting"), Submission("absent", "")])
    book.store(student, "key", graded)
    with Gradebook.open(tmp_path) as again:
        rows = list(again.rows())
    assert (rows[0].submission, rows[0].result) == (handed_in, graded)
    assert rows[0].submission.submitted.hour == 23
    assert [(row.status, row.total) for row in rows] == [
        ("graded", 4),
        ("missing", None),
        *[("graded", 4)] * 3,
        ("not graded yet", None),
    ]


def test_another_assignment_is_refused(book, tmp_path):
    with pytest.raises(UserError, match="holds the grades of knn, not pca"):
        Gradebook.create(tmp_path, replace(OUTLINE, name="pca"))
    assert book.outline == OUTLINE


def test_a_roster_entry_adds_a_name_but_never_replaces_work(book):
    book.enrol([Submission("s001", "", name="Renamed", aliases=("x1",))], {"s001": "nothing"})
    row = book.row("s001")
    assert (row.submission.name, row.submission.aliases, row.total) == ("Renamed", ("x1",), 4)
    assert book.keys()["s001"] == "first"


@pytest.mark.parametrize(
    ("newer", "keys"),
    [(submission("s001"), {"s001": "second"}), (submission("s001", attempt=2), None)],
)
def test_an_old_result_does_not_pass_for_new_work(book, newer, keys):
    mark(book, points=2)
    mark(book, question="distance", points=4, reason="regrade")
    mark(book, question="vote", points=1, reason="regrade")
    book.enrol([newer], keys)
    row = book.row("s001")
    assert (row.status, row.auto, row.total) == ("not graded yet", None, None)
    assert set(book.keys()) == {"s002", "s003"}
    assert book.store("s001", "second", result(2.0)) == ScoreChange("s001", 4, 5)
    assert book.row("s001").scores["why_scale"] == 2


def test_going_back_to_the_stored_work_needs_no_grading(book):
    book.enrol([submission("s001")], {"s001": "second"})
    book.enrol([submission("s001")], {"s001": "first"})
    assert (book.keys()["s001"], book.row("s001").total) == ("first", 4)


def test_a_grader_fault_is_tried_again_and_moves_are_logged(book):
    assert book.store("s001", "second", result()) is None
    assert book.store("s001", "third", Result("grader fault", retry=True)) == ScoreChange(
        "s001", 4, None
    )
    assert "s001" not in book.keys()  # noqa: SIM118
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

    assert not changed_by(lambda: book.enrol([submission("s001")], {"s001": "first"}))
    assert not changed_by(lambda: Gradebook.create(tmp_path, OUTLINE).close())
    assert changed_by(lambda: book.enrol([submission("s001", penalty=0.1)])) == {"s001"}
    assert changed_by(lambda: book.store("s002", "second", result(2.0))) == {"s002"}
    assert changed_by(lambda: mark(book, "s003", points=1)) == {"s003"}
    retitled = replace(OUTLINE, title="Other")
    assert len(changed_by(lambda: Gradebook.create(tmp_path, retitled).close())) == 3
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
