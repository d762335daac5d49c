import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from classmark.errors import UserError
from classmark.gradebook.marking import Marking
from classmark.gradebook.rubric import Conflict
from classmark.gradebook.scoring import (
    Judgement,
    RubricEntry,
    StoredMark,
    points_for,
    starts_from_full,
)
from classmark.results import Image, Result, RubricItem
from small_book import OUTLINE, WHY, arrival, graded_book, mark, result, store, tell

DISTANCE, VOTE, _ = OUTLINE.questions


@pytest.fixture
def book(tmp_path):
    with graded_book(tmp_path) as book:
        yield book


def restate(book, *questions, **fields):
    tell(book, outline=replace(OUTLINE, questions=questions, **fields))


def test_marks_overrides_and_lateness_add_up(book):
    tell(book, arrival("s001", days_late=1))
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
    store(book, "s001", result(text=" \n"))
    store(book, "s002", result(text="", images=(Image("image/png", b"plot"),)))
    assert (book.row("s001").manual, book.row("s001").unmarked) == (0, ())
    assert book.row("s002").unmarked == ("why_scale",)
    mark(book, points=1)
    assert book.row("s001").manual == 1


def test_an_answer_that_is_not_on_file_is_no_blank(book):
    store(book, "s001", replace(result(), answers=()))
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
    store(book, "s001", again)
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
    store(book, "s001", Result("not a notebook"))
    assert (book.row("s001").marks, book.row("s001").total) == ({}, None)
    restate(book, *OUTLINE.questions)
    store(book, "s001", result())
    assert replace(book.row("s001"), revision=before.revision) == before


@pytest.mark.parametrize(("student", "status"), [("s001", "not a notebook"), ("s009", "missing")])
def test_overrides_give_a_total_only_once_they_fill_every_gap(book, student, status):
    tell(book, absent=["s009"])
    store(book, "s001", Result("not a notebook"))
    mark(book, student, "distance", points=4, reason="read it")
    assert (book.row(student).status, book.row(student).total) == (status, None)
    mark(book, student, "vote", points=0, reason="read it")
    row = book.row(student)
    assert (row.status, row.total, row.unmarked) == ("graded", 4, ("why_scale",))
    assert Marking(book, "why_scale").status(student).state == "unmarked"


def test_overrides_on_ungradable_work_are_stale_once_other_work_comes(book):
    store(book, "s001", Result("not a notebook"))
    mark(book, question="distance", points=4, reason="read it")
    mark(book, question="vote", points=3, reason="read it")
    store(book, "s001", Result("not a notebook"))
    assert book.row("s001").unmarked == ("why_scale",)
    tell(book, arrival("s001", 2))
    store(book, "s001", Result("not a notebook"))
    assert book.row("s001").unmarked == ("distance", "vote", "why_scale")


def test_an_override_is_scaled_like_the_total_of_an_otter_bundle(book):
    restate(book, DISTANCE, VOTE, possible=70)
    store(book, "s001", result(auto=40.0))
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
    store(book, "s001", result(text="Rewritten."))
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


def test_deductions_alone_come_off_full_points(book):
    with Marking(book, "why_scale").rubric() as rubric:
        vague, off_topic = rubric.add("Vague", -1, "editor").id, rubric.add("Off", 0, "editor").id
    steps = [(vague,), (vague, 1), (off_topic,), (off_topic, vague), (vague,)]
    assert [mark(book, items=items).points for items in steps] == [2, 1, 0, 2, 2]


@pytest.mark.parametrize(
    ("was", "becomes", "before", "after"),
    [(-0.25, 0, 2.75, 3), (-0.25, 0.5, 2.75, 3), (1, -1, 1, 0), (0, -1, 0, 0), (0, 1, 0, 1)],
)
def test_a_mark_keeps_its_base_when_an_item_changes(book, was, becomes, before, after):
    with Marking(book, "why_scale").rubric() as rubric:
        item = rubric.add("Terse", was, "editor")
    assert mark(book, items=(item.id,)).points == before
    with Marking(book, "why_scale").rubric() as rubric:
        rubric.edit(item, item.text, becomes, "editor")
    assert book.row("s001").manual == after
    assert mark(book, items=(item.id,), comment="Only the comment is new.").points == after


def test_each_attempt_keeps_its_own_mark(book):
    mark(book, items=(1,), comment="First.")
    tell(book, arrival("s001", 2))
    store(book, "s001", result(text="Rewritten."))
    assert book.row("s001").marks["why_scale"].stale
    mark(book, points=3, comment="Second.")
    marking = Marking(book, "why_scale")
    with marking.rubric() as rubric:  # no mark that stands has it
        rubric.remove(marking.items()[0], "editor")
    for choice, expected in [(1, (2, "First.", False)), (None, (3, "Second.", False))]:
        tell(book, choices={"s001": choice})
        given = book.row("s001").marks["why_scale"]
        assert (given.points, given.comment, given.stale) == expected


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(st.floats(-9, 9), min_size=1, max_size=5), st.none() | st.floats(-9, 9))
def test_a_mark_stays_in_range_whatever_the_order_of_its_items(worths, extra):
    rubric = {at: RubricEntry(at, "item", worth) for at, worth in enumerate(worths)}

    def points(items):
        from_full = starts_from_full(items, StoredMark(), rubric)
        return points_for(WHY, StoredMark(Judgement(items, extra), from_full=from_full), rubric)

    assert 0 <= points(tuple(rubric)) == points(tuple(reversed(rubric))) <= WHY.points
