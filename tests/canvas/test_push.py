import re
from contextlib import suppress
from datetime import timedelta

import pytest

from canvas_server import BAD_TOKEN, DUE, HANG_UP, NO_RIGHT, TEACHER, THROTTLED, Reply
from classmark.errors import UserError
from classmark.gradebook.people import Person

LATE = DUE + timedelta(hours=30)


def under(heading, preview):
    """The ids of the students listed under the heading that has these words."""
    found = re.search(rf"^\S.*{heading}.*:\n((?:  .*\n)+)", preview, re.MULTILINE)
    return [int(n) for n in re.findall(r"^  .*?(\d{3})", found[1], re.MULTILINE)] if found else []


def is_write(request):
    return request.method == "PUT"


def test_each_student_gets_their_total_and_page_once(canvas, staff):
    staff.add(101, 8.25)
    staff.add(102, 0)
    assert "Synthetic 101 (101): no grade -> 8.25, with feedback" in staff.push()
    assert "Up to date in Canvas: 2.\nThere is nothing to post." in staff.push()
    assert canvas.grades_written == {101: [8.25], 102: [0]}
    assert [canvas.pages(user) for user in (101, 102)] == [[staff.page(101)], [staff.page(102)]]


def test_a_regrade_posts_only_what_changed(canvas, staff):
    for user in (101, 102, 103):
        staff.add(user, 5)
    staff.push()
    staff.grade(101, 6)
    staff.remarks["102"] = ", and a new comment"
    assert "(101): 5 -> 6, with feedback\n  Synthetic 102 (102): stays 5, with" in staff.push()
    staff.grade(101, 5)
    staff.push()
    assert canvas.grades_written == {101: [5, 6, 5], 102: [5], 103: [5]}
    assert [len(canvas.pages(user)) for user in (101, 102, 103)] == [3, 2, 1]


def test_a_grade_that_staff_set_stays_until_they_clear_it(canvas, staff):
    for user in (101, 102, 103):
        staff.add(user, 5)
    canvas.enter_grade(101, 0, TEACHER)
    canvas.enter_grade(103, 5)
    staff.push()
    canvas.enter_grade(102, 9, TEACHER)
    staff.grade(103, 7)
    preview = staff.push()
    assert under("Clear it there", preview) == [101, 102, 103] and "9 there, 5 here" in preview
    assert (canvas.scores(), canvas.pages(101)) == ({101: 0, 102: 9, 103: 5}, [])
    for user in (101, 102):
        canvas.enter_grade(user, None)
    staff.push()
    assert canvas.scores() == {101: 5, 102: 5, 103: 5}
    assert [len(canvas.pages(user)) for user in (101, 102)] == [1, 1]


def test_our_grade_becomes_theirs_when_someone_else_enters_it_again(canvas, staff):
    staff.add(101, 5)
    staff.push()
    canvas.enter_grade(101, 5)
    staff.grade(101, 7)
    assert under("someone set", staff.push()) == [101] and canvas.scores() == {101: 5}


def test_the_zero_that_canvas_gave_for_missing_work_is_replaced(canvas, staff):
    staff.add(101, 5)
    canvas.enter_grade(101, 0, grader=None)
    assert "0 -> 5" in staff.push() and canvas.scores() == {101: 5}


@pytest.mark.parametrize("when", ["at the question", "during the upload", "while throttled"])
@pytest.mark.parametrize("change", ["grade", "excuse", "attempt"])
def test_a_change_in_canvas_after_the_preview_is_respected(canvas, staff, when, change):
    def intervene():
        canvas.before = lambda request: None
        {
            "grade": lambda: canvas.enter_grade(101, 9),
            "excuse": lambda: canvas.students[101].update(excused=True),
            "attempt": lambda: canvas.hand_in(101, {"knn.ipynb": b"{}"}, at=DUE),
        }[change]()

    staff.add(101, 5)
    staff.add(102, 6)
    if when == "during the upload":
        canvas.before = lambda request: request.to_store and intervene()
    elif when == "while throttled":
        canvas.before = lambda request: is_write(request) and (intervene() or THROTTLED)
    staff.push(intervene if when == "at the question" else lambda: None)
    assert staff.failures == {101: "changed in Canvas since the preview"}
    assert (canvas.grades_written, canvas.pages(101)) == ({102: [6]}, [])


def test_only_what_the_preview_showed_is_posted(canvas, staff):
    staff.add(101, 5)
    staff.push(lambda: staff.grade(101, 6))
    assert staff.failures == {101: "changed in the gradebook since the preview"}
    with pytest.raises(UserError, match="settings have just changed"):
        staff.push(lambda: canvas.assignment.update(points_possible=100))
    assert canvas.scores() == {}


@pytest.mark.parametrize(
    ("moment", "failure"), [("after", HANG_UP), ("after", Reply(504)), ("before", BAD_TOKEN)]
)
def test_a_push_that_fails_at_any_request_ends_as_one_that_did_not(canvas, staff, moment, failure):
    groups = {101: None, 102: 1, 103: 1}
    for user, group in groups.items():
        canvas.enrol(user, group=group)
    for user in (101, 102):
        canvas.hand_in(user, {"knn.ipynb": b"{}"})
    # Each round is a regrade, so it works only if the round before left the grade known as ours.
    totals = []
    while True:
        totals.append(len(totals) / 4)
        for user in groups:
            staff.grade(user, totals[-1])
        canvas.requests.clear()
        setattr(canvas, moment, lambda request: len(canvas.requests) >= len(totals) and failure)
        with suppress(UserError):
            staff.push()
        if len(canvas.requests) < len(totals):
            break
        setattr(canvas, moment, lambda request: None)
        staff.push()
    assert len(totals) > 25
    for user in groups:
        assert canvas.grades_written[user] == totals
        assert canvas.pages(user) == [f"{user} has {total}".encode() for total in totals]


def test_a_grade_that_was_put_back_after_a_lost_reply_stays(canvas, staff):
    staff.add(101, 5)
    staff.push()
    staff.grade(101, 7)
    canvas.after = lambda request: is_write(request) and HANG_UP
    with pytest.raises(UserError):
        staff.push()
    canvas.enter_grade(101, 5, TEACHER)
    assert under("someone set", staff.push()) == [101] and canvas.scores() == {101: 5}


def test_a_grade_that_arrived_without_its_comment_gets_only_the_comment(canvas, staff):
    staff.add(101, 5)
    canvas.after = lambda r: is_write(r) and (canvas.students[101]["comments"].clear() or HANG_UP)
    with pytest.raises(UserError):
        staff.push()
    canvas.after = lambda request: None
    staff.push()
    assert (canvas.grades_written, len(canvas.pages(101))) == ({101: [5]}, 1)
    staff.grade(101, 6)
    staff.push()
    assert canvas.scores() == {101: 6}


def test_a_comment_is_not_repeated_if_it_is_deleted_or_the_journal_is_lost(canvas, staff):
    staff.add(101, 5)
    staff.add(102, 5)
    staff.push()
    canvas.students[101]["comments"].clear()
    canvas.add_comment(102, "Why is this lower? (classmark 0123456789)", author=102)
    staff.database.run("DELETE FROM postings WHERE key = '102'")
    assert "nothing to post" in staff.push()


@pytest.mark.parametrize("refusal", [NO_RIGHT, Reply(500)])
def test_a_refusal_for_one_student_holds_up_nobody_else(canvas, staff, refusal):
    staff.add(101, 5)
    staff.add(102, 6)
    canvas.before = lambda request: is_write(request) and "101" in request.path and refusal
    staff.push()
    assert str(refusal.status) in staff.failures[101] and canvas.scores() == {102: 6}


def test_unfinished_students_are_left_and_listed(canvas, staff):
    for user in range(101, 107):
        staff.add(user, 5)
    staff.grade(101, 5, unmarked=("why_scale",))
    staff.grade(102, None)
    staff.grade(103, None, files=(), file="")
    canvas.students[104]["excused"] = True
    del staff.rows["105"], canvas.students[106]
    preview = staff.push()
    headings = [
        "wait for a mark",
        "not be graded",
        "nothing",
        "excused",
        "no submission",
        "no single",
    ]
    assert [under(heading, preview + "\n") for heading in headings] == [
        [n] for n in range(101, 107)
    ]
    assert all(request.method == "GET" for request in canvas.requests)


def test_work_from_elsewhere_is_matched_by_any_id(canvas, staff):
    staff.add(101, 5)
    staff.grade(101, 5, source="", file="s101.ipynb", person=Person({"id": "s101"}))
    assert "do not show which assignment" in staff.push() and canvas.scores() == {101: 5}


@pytest.mark.parametrize(
    ("settings", "total", "score", "said"),
    [
        ({"points_possible": 100}, 8.25, 82.5, "scaled"),
        ({"points_possible": 1}, 1.25, 0.13, "scaled"),
        ({"points_possible": None}, 8, 8, "out of 10"),
        ({}, 11.5, 11.5, "Above the maximum"),
        ({"grading_type": "gpa_scale"}, 4, 4, "at once"),
        ({"post_manually": True}, 4, 4, "until you post"),
        ({"moderated_grading": True}, 4, 4, "at once"),
    ],
)
def test_the_assignments_settings_are_followed_openly(canvas, staff, settings, total, score, said):
    canvas.assignment.update(settings)
    staff.add(101, total)
    assert said in staff.push() and canvas.scores() == {101: score}


@pytest.mark.parametrize(
    ("settings", "said"),
    [
        ({"grading_type": "pass_fail"}, "Display Grade as"),
        ({"grading_type": "not_graded"}, "Display Grade as"),
        ({"published": False}, "Publish it"),
        ({"anonymize_students": True}, "anonymous"),
        ({"moderated_grading": True, "grades_published": False}, "moderated"),
    ],
)
def test_an_assignment_that_takes_no_points_is_refused(canvas, staff, settings, said):
    canvas.assignment.update(settings)
    staff.add(101, 5)
    with pytest.raises(UserError, match=said):
        staff.push()


@pytest.mark.parametrize("percent", [0, 3.3])
def test_lateness_is_charged_once(canvas, staff, percent):
    canvas.late_percent = percent
    for user, penalty in {101: 0, 102: 0.2}.items():
        canvas.enrol(user)
        canvas.hand_in(user, {"knn.ipynb": b"{}"}, at=LATE)
        staff.grade(user, 7.1, penalty=penalty)
    preview = staff.push()
    assert under("will lower", preview) == [101] * bool(percent)
    assert under("second time", preview) == [102] * bool(percent)
    # What Canvas took off is no change by staff.
    staff.grade(101, 8)
    staff.push()
    assert canvas.scores() == ({101: 8} if percent else {101: 8, 102: 7.1})


def test_a_posted_grade_that_the_gradebook_has_lost_is_named(canvas, staff):
    staff.add(101, 5)
    staff.push()
    staff.grade(101, None)
    assert under("earlier push", staff.push()) == [101]


def test_a_penalty_that_canvas_has_since_lifted_is_not_posted(canvas, staff):
    for user, due in {101: DUE, 102: LATE}.items():
        staff.add(user, 5, due=due)
        staff.grade(user, 4, penalty=0.2, due=DUE)
    assert under("later due date", staff.push()) == [102] and canvas.scores() == {101: 4}


@pytest.mark.parametrize("pulled_before", [True, False])
def test_a_total_for_older_work_is_not_posted(canvas, staff, pulled_before):
    staff.pulled = pulled_before
    staff.add(101, 5)
    canvas.hand_in(101, {"knn.ipynb": b"{}"}, at=LATE)
    assert under("newer attempt", staff.push()) == [101] and canvas.scores() == {}
    staff.grade(101, 5)  # with both attempts, of which the first counts
    staff.push()
    assert canvas.scores() == {101: 5}


def test_files_of_another_assignment_are_refused(canvas, staff):
    staff.add(101, 5)
    staff.grade(101, 5, file="synthetic_101_555_knn.ipynb")
    with pytest.raises(UserError, match="None of the graded files was handed in for 'Homework 3'"):
        staff.push()


@pytest.fixture
def team(canvas, staff):
    for user in (101, 102, 103):
        canvas.enrol(user, group=1)
    canvas.hand_in(101, {"knn.ipynb": b"{}"})
    for user in (101, 102, 103):
        staff.grade(user, 5)


def test_a_group_gets_one_grade_and_each_member_their_own_page(canvas, staff, team):
    canvas.students[103]["excused"] = True
    staff.push()
    assert canvas.grades_written == {101: [5], 102: [5]}
    assert [canvas.pages(u) for u in (101, 102, 103)] == [[staff.page(101)], [staff.page(102)], []]


@pytest.mark.parametrize("odd_one", ["other total", "unmarked", "set by staff", "out of sight"])
def test_a_grade_is_never_copied_to_a_member_who_is_not_to_get_it(canvas, staff, team, odd_one):
    {
        "other total": lambda: staff.grade(103, 4),
        "unmarked": lambda: staff.grade(103, 5, unmarked=("why_scale",)),
        "set by staff": lambda: canvas.students[103].update(score=9, grader=TEACHER),
        "out of sight": lambda: canvas.students[103].update(assigned=False),
    }[odd_one]()
    assert under("whole group", staff.push())[:2] == [101, 102] and not canvas.grades_written
    canvas.assignment["grade_group_students_individually"] = True
    staff.push()
    assert canvas.grades_written[101] == canvas.grades_written[102] == [5]
    assert canvas.grades_written[103] == [4] * (odd_one == "other total")


@pytest.mark.parametrize("user", [101, 104])
def test_joining_a_group_after_the_preview_copies_no_grade(canvas, staff, team, user):
    """Student 105 joins the group, or forms one with 104, who was alone."""
    staff.add(104, 9)
    staff.add(105, None)
    joined = {1: {101, 102, 103, 105}} if user == 101 else {2: {104, 105}}
    staff.push(lambda: canvas.groups.update(joined))
    assert "group has changed" in staff.failures[user] and 105 not in canvas.scores()


def test_a_groups_file_from_the_download_reaches_every_member(canvas, staff, team):
    staff.rows.clear()
    staff.grade(102, 6, person=Person({"id": "102"}, "team1", {"canvas": "102"}))
    staff.push()
    assert canvas.grades_written == {101: [6], 102: [6], 103: [6]}
