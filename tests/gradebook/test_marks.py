import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from classmark.errors import UserError
from classmark.gradebook.marking import Marking
from classmark.gradebook.rubric import Conflict
from classmark.gradebook.scoring import Judgement, RubricEntry, points_for
from classmark.gradebook.store import Gradebook
from classmark.gradebook.submission import Submission
from classmark.results import Image, Result, RubricItem
from small_book import OUTLINE, WHY, graded_book, mark, result, submission

DISTANCE, VOTE, _ = OUTLINE.questions


@pytest.fixture
def book(tmp_path):
    with graded_book(tmp_path) as book:
        yield book


def restate(book, *questions, **fields):
    outline = replace(OUTLINE, questions=questions, **fields)
    Gradebook.create(book.database.path.parent, outline).close()


def test_marks_overrides_and_lateness_add_up(book):
    book.enrol([submission("s001", penalty=0.1)])
    row = book.row("s001")
    assert (row.status, row.manual, row.total, row.unmarked) == ("graded", None, 3.6, (WHY.name,))
    mark(book, items=(1,), points=0.5, comment="Nearly.")
    mark(book, question="distance", points=3, reason="only a typo")
    row = book.row("s001")
    assert row.scores == {"distance": 3, "vote": 3, "why_scale": 2.5}
    assert (row.auto, row.manual, row.penalty, row.total, row.unmarked) == (6, 2.5, 0.85, 7.65, ())
    assert row.marks["why_scale"].rubric == ("Wide features dominate the distance",)
    last = book.history("s001")[-1]
    assert (last.who, last.why, last.before, last.after) == ("marker", "only a typo", 1, 3)


def test_a_blank_answer_scores_nothing_unless_marked(book):
    book.store("s001", "second", result(text=" \n"))
    book.store("s002", "second", result(text="", images=(Image("image/png", b"plot"),)))
    assert (book.row("s001").manual, book.row("s001").unmarked) == (0, ())
    assert book.row("s002").unmarked == ("why_scale",)
    mark(book, points=1)
    assert book.row("s001").manual == 1


def test_an_answer_that_is_not_on_file_is_no_blank(book):
    book.store("s001", "second", replace(result(), answers=()))
    assert book.row("s001").unmarked == ("why_scale",)
    assert Marking(book, "why_scale").status("s001").state == "unmarked"


def test_a_comment_alone_is_kept_but_is_no_zero(book):
    assert mark(book, comment="Come back to this.").mark.judgement.comment == "Come back to this."
    assert book.row("s001").scores["why_scale"] is None


@pytest.mark.parametrize(
    ("again", "stale"),
    [
        (result(text="Units differ.\n"), ()),
        (result(text="Something else."), ("why_scale",)),
        (result(images=(Image("image/png", b"plot"),)), ("why_scale",)),
        (result(code="def distance(a, b): return 0"), ("distance",)),
        (result(distance=2.0), ("distance",)),
    ],
)
def test_a_mark_on_changed_work_is_stale_until_confirmed(book, again, stale):
    judged = {"points": 2, "reason": "seen"}
    mark(book, **judged)
    mark(book, question="distance", **judged)
    book.store("s001", "second", again)
    row = book.row("s001")
    assert (row.unmarked, row.total) == (stale, 7)
    assert tuple(name for name, given in row.marks.items() if given.stale) == stale
    for question in stale:
        mark(book, question=question, **judged)
    assert book.row("s001").unmarked == ()


def test_a_mark_is_stale_once_the_question_is_worth_more(book):
    mark(book, points=3)
    restate(book, DISTANCE, VOTE, replace(WHY, points=6), possible=13)
    assert book.row("s001").marks["why_scale"].stale


def test_marks_outlast_a_vanished_question_and_ungradable_work(book):
    mark(book, items=(1,), comment="Good.")
    mark(book, question="distance", points=4, reason="regrade")
    before = book.row("s001")
    restate(book, VOTE, possible=3)
    book.store("s001", "second", Result("not a notebook"))
    assert (book.row("s001").marks, book.row("s001").total) == ({}, None)
    restate(book, *OUTLINE.questions)
    book.store("s001", "third", result())
    assert replace(book.row("s001"), revision=before.revision) == before


@pytest.mark.parametrize(("student", "status"), [("s001", "not a notebook"), ("s009", "missing")])
def test_overrides_give_a_total_only_once_they_fill_every_gap(book, student, status):
    book.enrol([Submission("s009", "")])
    book.store("s001", "second", Result("not a notebook"))
    mark(book, student, "distance", points=4, reason="read it")
    assert (book.row(student).status, book.row(student).total) == (status, None)
    mark(book, student, "vote", points=0, reason="read it")
    row = book.row(student)
    assert (row.status, row.total, row.unmarked) == ("graded", 4, ("why_scale",))
    assert Marking(book, "why_scale").status(student).state == "unmarked"


def test_overrides_on_ungradable_work_are_stale_once_other_work_comes(book):
    book.store("s001", "second", Result("not a notebook"))
    mark(book, question="distance", points=4, reason="read it")
    mark(book, question="vote", points=3, reason="read it")
    book.store("s001", "new engine", Result("not a notebook"))
    assert book.row("s001").unmarked == ("why_scale",)
    book.enrol([submission("s001", attempt=2)])
    book.store("s001", "third", Result("not a notebook"))
    assert book.row("s001").unmarked == ("distance", "vote", "why_scale")


def test_an_override_is_scaled_like_the_total_of_an_otter_bundle(book):
    restate(book, DISTANCE, VOTE, possible=70)
    book.store("s001", "second", result(auto=40.0))
    assert book.row("s001").total == 40
    mark(book, question="distance", points=3, reason="regrade")
    assert book.row("s001").total == 60


def test_extra_credit_can_pass_the_possible_total(book):
    restate(book, replace(DISTANCE, extra_credit=True), VOTE, WHY, possible=6)
    mark(book, points=3)
    mark(book, question="distance", points=4, reason="regrade")
    assert book.row("s001").total == 10


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"question": "distance", "points": 2, "reason": " "}, "needs a reason"),
        ({"points": 3.5}, "between 0 and 3"),
        ({"points": float("nan")}, "between 0 and 3"),
        ({"items": (99,)}, "removed"),
        ({"points": 1, "comment": "x" * 20_001}, "at most 20,000"),
        ({"points": 1, "student": "nobody"}, "no student"),
        ({"points": 1, "question": "other"}, "no question"),
    ],
)
def test_a_bad_mark_is_refused(book, fields, message):
    revision = book.revision
    with pytest.raises(UserError, match=message):
        mark(book, **fields)
    assert book.revision == revision


def test_nobody_overwrites_or_marks_what_they_have_not_seen(book):
    marking = Marking(book, "why_scale")
    basis = marking.status("s001").basis
    first = marking.save("s001", Judgement(points=1), "one", (0, basis))
    assert marking.save("s001", Judgement(points=1), "one", (0, basis)) == first  # a lost reply
    with pytest.raises(Conflict, match="one changed this mark"):
        marking.save("s001", Judgement(points=2), "other", (0, basis))
    book.store("s001", "second", result(text="Rewritten."))
    with pytest.raises(Conflict, match="graded again"):
        marking.save("s001", Judgement(points=2), "one", (1, basis))
    assert book.row("s001").manual == 1


def test_a_rubric_edit_reaches_everyone_who_has_the_item(book):
    mark(book, "s001", items=(1,))
    mark(book, "s002", items=(2,))
    before = book.revisions()
    marking = Marking(book, "why_scale")
    first = marking.items()[0]
    with marking.rubric() as rubric:
        rubric.edit(first, "Reworded", 1.5, "editor")
    assert [row.manual for row in book.rows()] == [1.5, 1, None]
    assert book.row("s001").marks["why_scale"].rubric == ("Reworded",)
    assert [before[student] != now for student, now in book.revisions().items()] == [1, 0, 0]
    for last in (book.history("s001")[-1], book.history(None)[-1]):
        assert (last.who, last.before, last.after) == ("editor", 2, 1.5)
    with pytest.raises(Conflict), marking.rubric() as rubric:
        rubric.edit(first, "From an old tab", 1, "other")
    with pytest.raises(UserError, match="1 of the marks"), marking.rubric() as rubric:
        rubric.remove(marking.items()[0], "editor")


def test_the_rubric_follows_the_outline_and_keeps_what_markers_did(book):
    marking = Marking(book, "why_scale")
    first = marking.items()[0]
    mark(book, items=(first.id,))
    with marking.rubric() as rubric:
        rubric.edit(first, "Reworded", 2, "editor")
        rubric.add("Vague", -1, "editor")
    listed = (RubricItem(first.text, 1.5), RubricItem("New", 1.5))
    restate(book, DISTANCE, VOTE, replace(WHY, staff_rubric=listed))
    assert [(item.text, item.points) for item in marking.items()] == [
        ("Reworded", 1.5),
        ("Vague", -1),
        ("New", 1.5),
    ]
    restate(book, DISTANCE, VOTE, replace(WHY, staff_rubric=()))
    assert book.row("s001").manual == 1.5


def test_deductions_alone_come_off_full_points():
    rubric = {
        1: RubricEntry(1, "Vague", -1),
        2: RubricEntry(2, "Right idea", 2),
        3: RubricEntry(3, "Off topic", 0),
    }
    scores = [points_for(WHY, Judgement(items), rubric) for items in [(1,), (1, 2), (3,)]]
    assert scores == [2, 1, 0]


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(st.floats(-9, 9), min_size=1, max_size=5), st.none() | st.floats(-9, 9))
def test_a_mark_stays_in_range_whatever_the_order_of_its_items(worths, extra):
    rubric = {at: RubricEntry(at, "item", worth) for at, worth in enumerate(worths)}
    points = points_for(WHY, Judgement(tuple(rubric), extra), rubric)
    assert 0 <= points <= WHY.points
    assert points == points_for(WHY, Judgement(tuple(reversed(rubric)), extra), rubric)
