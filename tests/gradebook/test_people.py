"""Whose work and whose marks: namesakes, renamed files, rosters and groups."""

import shutil

import pytest

from classmark.gradebook.matching import match
from classmark.gradebook.people import Person
from lms_files import download, sheet
from term import POLICY, work


def two_lees(term):
    term.write("A", {"lee.ipynb": work(10, "A's"), "ash.ipynb": work()}, date=1)
    term.write("B", {"lee.ipynb": work(20, "B's"), "elm.ipynb": work()}, date=2)


def answers_and_comments(term):
    rows = term.rows()
    return {rows[student].result.answers[0].text: text for student, text in term.comments().items()}


@pytest.mark.parametrize("again", [["B", "A"], ["B"], ["B/lee.ipynb"], ["moved", "B"]])
def test_marks_stay_with_their_work(term, again):
    two_lees(term)
    term.grade("A", "B")
    term.mark("lee", 1, "For A.")
    assert "--same-name" in term.warnings("lee~2")
    if "moved" in again:
        shutil.move(shutil.copytree(term.folder / "A", term.folder / "copy"), term.folder / "moved")
        shutil.rmtree(term.folder / "A")
    term.write("B/lee.ipynb", work(21, "B's"))
    term.grade(*again)
    assert answers_and_comments(term) == {"A's": "For A."}
    assert (term.totals()["lee"], term.totals()["lee~2"]) == (11, 21)


def test_a_known_name_in_a_new_place_is_never_guessed_at(term):
    two_lees(term)
    term.grade("A")
    term.mark("lee", 1, "For A.")
    said = term.grade("B", code=1)
    assert "--same-name" in said and "B/lee.ipynb and " in said
    assert term.totals() == {"ash": 22, "lee": 11}

    term.grade("B", "--same-name", "one-student")
    assert term.totals() == {"ash": 22, "elm": 22, "lee": 21}
    assert term.rows()["lee"].unmarked == ("why",)
    term.grade("A", "B")
    assert "lee~2" not in term.totals()

    term.grade("B", "--same-name", "two-students")
    assert answers_and_comments(term) == {"A's": "For A."} and term.totals()["lee~2"] == 20
    third = term.write("C", {"lee.ipynb": work(5), "fir.ipynb": work()})
    assert "several students" in term.grade(third, "--same-name", "one-student", code=1)


@pytest.mark.parametrize("name", ["ann.ipynb", "ANN.IPYNB", "s017.ipynb"])
def test_a_renamed_file_keeps_its_row_and_marks(term, name):
    term.grade(term.write("class", {"Ann.ipynb": work(20, "Hers."), "ash.ipynb": work()}))
    term.mark("Ann", 2, "Good.")
    (term.folder / "class/Ann.ipynb").rename(term.folder / "class" / name)
    assert "moved" not in term.grade("class")
    student = name.split(".")[0]
    assert term.totals() == {student: 22, "ash": 22} and term.comments() == {student: "Good."}
    assert len(term.history(student)) == len(term.rows()[student].attempts) == 1


def test_files_that_swap_names_take_their_marks_along(term):
    term.grade(term.write("class", {"a.ipynb": work(1, "One"), "b.ipynb": work(2, "Two")}))
    term.mark("a", 2, "For one.")
    for old, new in ("ac", "ba", "cb"):
        (term.folder / f"class/{old}.ipynb").rename(term.folder / f"class/{new}.ipynb")
    assert "a: 3 -> 2" in term.grade("class")
    assert term.comments() == {"b": "For one."} and term.totals() == {"a": 2, "b": 3}


def test_a_copy_of_someones_file_takes_nothing_from_them(term):
    term.grade(term.write("inbox", {"ash.ipynb": work(20, "Same.")}, date=1))
    term.mark("ash", 2, "Good.")
    (term.folder / "inbox/ash.ipynb").unlink()
    term.grade(term.write("inbox", {"elm.ipynb": work(20, "Same.")}, date=2))
    assert term.totals() == {"ash": 22, "elm": 20}


def test_files_side_by_side_never_merge(term):
    term.write("one", {"a.ipynb": work(1), "a.pdf": "2", "a~2.ipynb": work(3)})
    term.write("two", {"a.ipynb": work(4), "A.py": "5"})
    for paths in (["two", "one"], ["one", "two"], ["one"]):
        term.grade(*paths)
        assert term.totals() == {"a": 1, "a~2": 3, "a~3": 4, "a~4": None, "A~5": None}


@pytest.mark.parametrize(
    ("lms", "missing"),
    [("canvas", "104"), ("moodle", "104"), ("blackboard", "s_104"), ("brightspace", "00704")],
)
def test_the_lms_sheet_serves_as_a_roster(term, lms, missing):
    files = term.write("x.zip", download(lms, work(), work(), work()))
    term.grade(files, "--roster", term.write("r.csv", sheet(lms)))
    assert [student for student, row in term.rows().items() if row.total is None] == [missing]
    assert not any(map(term.warnings, term.rows()))


def test_an_equal_number_is_not_enough_against_another_name(term):
    files = term.write("x.zip", {"Ash Oak_1_assignsubmission_file/knn.ipynb": work()})
    term.grade(files, "--roster", term.write("r.csv", "id,name\n1,Birch Elm\n2,Ash Oak\n"))
    names = {row.submission.name: row.total for row in term.rows().values()}
    assert names == {"Ash Oak": 22, "Birch Elm": None}


def test_points_for_a_missing_student_follow_them_to_their_work(term):
    files = download("brightspace", work(), work(), work())
    roster = "--roster", term.write("r.csv", sheet("brightspace"))
    term.grade(term.write("a.zip", {n: w for n, w in files.items() if "Cedar" not in n}), *roster)
    term.mark("00703", 2, "Told me in person.")
    term.grade(term.write("b.zip", files))
    assert term.comments() == {"103": "Told me in person."} and "00703" not in term.rows()
    assert term.rows()["103"].unmarked == ("why",) and term.history("103")[0][:2] == (None, 2)


@pytest.mark.parametrize("stem", ["s101", "Ash Synthetic"])
def test_a_roster_joins_an_emailed_file_to_the_lmss(term, stem):
    files = term.write("x", download("canvas", work(10), work(), work()), date=1)
    term.grade(files, term.write(f"mail/{stem}.ipynb", work(20), date=2))
    assert (term.totals()["101"], term.totals()[stem]) == (10, 20)
    said = term.grade("--roster", term.write("r.csv", sheet("canvas")))
    assert term.totals()["101"] == 20 and stem not in term.totals() and "101: 10 -> 20" in said


def test_rosters_add_up_and_a_changed_one_drops_only_the_idle(term):
    term.grade(term.write("class", {"a.ipynb": work(), "z.ipynb": work()}))
    term.grade("--roster", term.write("one.csv", "id,name\na,Synthetic A\nb,\nc,\n"))
    term.grade("--roster", term.write("two.csv", "id\nd\n"))
    assert [*term.rows()] == ["a", "b", "c", "d", "z"] and "No single line" in term.warnings("z")
    term.mark("c", 1)
    term.grade("--roster", term.write("one.csv", "id\ne\n"))
    assert [*term.rows()] == ["a", "c", "d", "e", "z"]
    assert term.rows()["a"].submission.name == "Synthetic A"


def gradescope(number, *students, answer="Ours."):
    people = "".join(
        f"  - :name: Synthetic {s}\n    :sid: {s}\n    :email: {s}@example.edu\n" for s in students
    )
    metadata = (
        f"submission_{number}:\n  :submitters:\n{people}  :created_at: 2027-03-15 12:00:00 Z\n"
    )
    return {"submission_metadata.yml": metadata, f"submission_{number}/knn.ipynb": work(20, answer)}


GROUPS = "name,canvas_user_id,login_id,group_name\n" + "".join(
    f"Synthetic {s},{n},{s},{team}\n"
    for s, n, team in [("ash", 103, "Team 2"), ("elm", 104, "Team 2"), ("fir", 105, "Team 3")]
)
WORKSHEET = (
    "Identifier,Full name,Status,Group,Grade,Maximum Grade\nParticipant 105,Fir,,Red,,25\n"
    "Participant 103,Ash,,Blue,,25\nParticipant 104,Elm,,Blue,,25\n"
)


@pytest.mark.parametrize(
    ("files", "roster"),
    [
        (gradescope(1, "103", "104"), "id\n103\n104\n105\n"),
        ({"team_2_103_9003_knn.ipynb": work(20, "Ours.")}, GROUPS),
        ({"Blue_105_assignsubmission_file/knn.ipynb": work(20, "Ours.")}, WORKSHEET),
        ({"team-2.ipynb": work(20, "Ours.")}, "id,team\n103,Team 2\n104,Team 2\n105,Team 3\n"),
    ],
)
@pytest.mark.parametrize("roster_first", [True, False])
def test_a_mark_reaches_the_whole_group(term, files, roster, roster_first):
    given = "--roster", term.write("r.csv", roster)
    term.grade(term.write("x", files), *(given if roster_first else ()))
    term.mark(next(iter(term.rows())), 3, "Well done.")
    term.grade(*given)
    assert term.totals() == {"103": 23, "104": 23, "105": None}
    term.mark("104", 1, "On second thoughts.")
    assert term.comments() == dict.fromkeys(["103", "104"], "On second thoughts.")
    assert term.history("103")[-1][:2] == (3, 1)


def test_a_new_roster_takes_a_member_out_of_a_group(term):
    first = term.write("a.csv", "id,team\nash,Red\nelm,Red\n")
    term.grade(term.write("x", {"red.ipynb": work(20)}), "--roster", first)
    term.grade("--roster", term.write("names.csv", "id,name\nash,Synthetic A\nelm,Synthetic E\n"))
    assert term.totals() == {"ash": 20, "elm": 20}
    said = term.grade("--roster", term.write("b.csv", "id,team\nash,Red\nelm,\n"))
    assert term.totals() == {"ash": 20, "elm": None} and "so not in Red" in said


def test_the_uploaders_time_is_the_whole_groups(term):
    roster = term.write("r.csv", "id,team,submitted\nash,Red,2027-03-15 10:00\nelm,Red,\n")
    term.grade(term.write("x", {"red.ipynb": work(20)}), "--roster", roster, *POLICY)
    assert term.totals() == {"ash": 18, "elm": 18}


def test_a_group_that_changes(term):
    term.grade(term.write("a.zip", gradescope(1, "ash")), *POLICY, "--time-zone", "UTC")
    term.mark("ash", 0, "Ash's.")
    extension = "--extensions", term.write("e.csv", "student,days\nelm,1\n")
    term.grade(term.write("b.zip", gradescope(1, "ash", "elm")), *extension)
    term.mark("elm", 0, "Theirs.")
    assert term.totals() == {"ash": 18, "elm": 20}
    term.grade(term.write("c.zip", gradescope(2, "elm", answer="Mine alone.")))
    term.mark("elm", 3, "Elm's.")
    assert term.comments() == {"ash": "Theirs.", "elm": "Elm's."}


def test_a_choice_is_for_the_whole_group(term):
    first, second = gradescope(1, "ash", "elm"), gradescope(2, "ash", "elm", answer="Anew.")
    term.grade(term.write("a.zip", first), term.write("b.zip", second), "--choose", "elm=1")
    assert [row.submission.attempt for row in term.rows().values()] == [1, 1]
    term.grade("--choose", "ash=auto")
    assert [row.submission.attempt for row in term.rows().values()] == [2, 2]


@pytest.mark.parametrize(
    ("listed", "sought", "fits"),
    [
        (["jsmith@example.edu"], "jsmith@alumni.example.org", False),
        (["jsmith", "jsmith@example.edu"], "jsmith@alumni.example.org", False),
        (["jsmith"], "jsmith@alumni.example.org", False),
        (["jsmith"], "jsmith@example.edu", True),
        (["JSmith@example.edu"], "jsmith", True),
        (["jsmith@alumni.example.org"], "jsmith", False),
        (["007"], "7.0", True),
    ],
)
def test_an_address_stands_for_a_username_only_at_the_classs_domain(listed, sought, fits):
    others = [Person({"email": f"s{n}@example.edu"}) for n in range(3)]
    links = match([Person(dict(enumerate(listed))), *others], [Person({"id": sought}), *others])
    assert ((0, 0, "id") in links) == fits


def test_numbered_files_graded_one_at_a_time_never_merge(term):
    term.grade(term.write("a/cs_101_1001_knn.ipynb", work(1)))
    term.grade("a")
    second = term.write("b/cs_101_1002_knn.ipynb", work(2))
    assert "--from files" in term.grade(second, code=1)
    term.grade(second, "--from", "files")
    assert sorted(term.totals().values()) == [1, 2]


@pytest.mark.parametrize("order", [1, -1])
def test_lifting_blind_marking_splits_nobody(term, order):
    for name in ["Participant", "Ash Synthetic", "Participant"][::order]:
        term.grade(term.write("x.zip", {f"{name}_7_assignsubmission_file/knn.ipynb": work()}))
    assert {s: row.submission.name for s, row in term.rows().items()} == {"7": "Ash Synthetic"}


def test_renaming_a_misfiled_file_moves_only_that_attempt(term):
    term.grade(term.write("class", {"bob.ipynb": work(10, "Bob's."), "ash.ipynb": work()}, date=1))
    term.mark("bob", 1, "For Bob.")
    term.grade(term.write("class", {"bob.ipynb": work(20, "Cy's.")}))
    term.mark("bob", 3, "For Cy.")
    (term.folder / "class/bob.ipynb").rename(term.folder / "class/cy.ipynb")
    assert "bob: 23 -> 11" in term.grade("class")
    assert term.comments() == {"bob": "For Bob.", "cy": "For Cy."}
    assert term.totals() == {"ash": 22, "bob": 11, "cy": 23}


def test_correcting_the_roster_prints_whose_totals_moved(term):
    files = term.write("class", {"a.ipynb": work(1), "b.ipynb": work(2)})
    for ann, bob in ("ab", "ba"):
        lines = (
            f"email,sid,name,alias\nann@example.edu,s1,Ann,{ann}\nbob@example.edu,s2,Bob,{bob}\n"
        )
        said = term.grade(files, "--roster", term.write("r.csv", lines))
    assert "b: 1 -> 2, Ann had the row a" in said and "a: 2 -> 1, Bob had the row b" in said


@pytest.mark.parametrize(
    ("before", "after"),
    [(["ash"], ["ash", "elm"]), (["ash", "elm"], ["elm"]), (["typo"], ["ash"])],
)
def test_the_newest_export_says_who_handed_a_submission_in(term, before, after):
    term.grade(term.write("a", gradescope(1, *before), date=1))
    term.mark(before[0], 2, "Good.")
    for args in ([term.write("b", gradescope(1, *after), date=2)], ["a"], ["--forget", "a"]):
        term.grade(*args)
        assert term.totals() == dict.fromkeys(after, 22)


def test_a_namesake_with_another_username_or_address_fits_nobody():
    ours = Person({"id": "wwang1"}, "Wei Synthetic", {"blackboard": "wwang1"})
    assert not match([Person({"username": "wwang2"}, "Wei Synthetic")], [ours])
    one, other = (
        Person({"email": f"w{n}@example.edu"}, "Wei Synthetic", {"moodle": "7"}) for n in "12"
    )
    assert not match([one], [other])


def test_a_group_is_told_when_one_members_email_counts_for_them_alone(term):
    team = term.write("x", {"Blue_1_assignsubmission_file/knn.ipynb": work(5)}, date=1)
    term.grade(team, "--roster", term.write("w.csv", WORKSHEET))
    assert "104: Other work counts for 103" in term.grade(term.write("mail/Ash.ipynb", work(), 2))
    assert "Other work" not in term.grade(term.write("mail/104.ipynb", work(), 2))
    assert term.totals() == {"103": 22, "104": 22, "105": None}
