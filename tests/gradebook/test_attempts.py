"""Attempts from several downloads: which counts, and what staff can see and choose."""

import shutil

import pytest

from term import POLICY, Term, blackboard, work


def canvas(upload, score, name="knn.ipynb"):
    return {f"ash_101_{upload}_{name}": work(score), "birch_102_8000_knn.ipynb": work()}


def moodle(score, name="knn.ipynb"):
    return {f"Ash Synthetic_101_assignsubmission_file/{name}": work(score)}


def worksheet(day):
    return (
        "Identifier,Full name,Status,Grade,Maximum Grade,Last modified (submission)\n"
        f'Participant 101,Ash Synthetic,Submitted,,25.00,"{day} March 2027, 9:22 AM"\n'
    )


@pytest.mark.parametrize(("rule", "total"), [("latest", 9), ("first", 1), ("on-time", 2)])
@pytest.mark.parametrize("order", ["012", "210", "102", "0120"])
def test_which_attempt_counts(term, rule, total, order):
    attempts = [blackboard("ash", 13, 1), blackboard("ash", 14, 2), blackboard("ash", 15, 10)]
    for n in order:
        term.grade(term.write("x.zip", attempts[int(n)]), *POLICY, "--attempt", rule)
    assert term.totals() == {"ash": total}
    assert [attempt.late for attempt in term.rows()["ash"].attempts] == ["", "", "1 day late"]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (blackboard("101", 13), blackboard("101", 14, name="knn.pdf")),
        (blackboard("101", 13), blackboard("101", 12, 16)),
        (canvas(9002, 22), canvas(9003, 0, "knn.pdf")),
        (canvas(9002, 22), canvas(9001, 16)),
        (moodle(22), moodle(0, "knn.pdf")),
        (moodle(22), moodle(16)),
    ],
)
def test_a_pdf_or_an_older_download_replaces_nothing(term, first, second):
    term.grade(term.write("a", first, date=20))
    is_pdf = any(name.endswith(".pdf") for name in second)
    said = term.grade(term.write("b", second, date=30 if is_pdf else 10))
    assert term.totals()["101"] == 22 and "another attempt counts" in said


def test_an_old_download_is_no_newer_for_being_unzipped_again(term):
    for name, score, date in [("a", 16, 1), ("b", 22, 2), ("a", 16, 3), ("c", 16, 4)]:
        term.grade(term.write(name, moodle(score), date))
    assert term.totals() == {"101": 22} and len(term.rows()["101"].attempts) == 2
    assert "files' dates" in term.warnings("101")


@pytest.mark.parametrize("same_sheet", [True, False])
def test_each_moodle_download_keeps_its_worksheets_time(term, same_sheet):
    term.grade(
        term.write("a", moodle(16), 1), "--roster", term.write("w.csv", worksheet(14)), *POLICY
    )
    term.grade(term.write("b", moodle(20), 2))
    assert "earlier attempt" in term.warnings("101")
    term.grade("--roster", term.write("w.csv" if same_sheet else "w2.csv", worksheet(15)))
    assert term.totals() == {"101": 18}
    term.grade("--attempt", "on-time")
    assert term.totals() == {"101": 16}


def test_a_sound_attempt_behind_a_damaged_one_is_shown_and_can_be_chosen(term):
    said = term.grade(term.write("x.zip", blackboard("ash", 13) | blackboard("ash", 14, "{")))
    advice = "attempt 1 scores 22; count it with --choose ash=1"
    assert term.totals() == {"ash": None} and advice in said
    for page in ("index.html", "students/ash.html"):
        assert advice in (term.out / "report" / page).read_text(encoding="utf-8")
    (term.folder / "x.zip").unlink()
    assert "ash: no score -> 22, attempt 1 of 2 counts" in term.grade("--choose", "ash=1")
    listed = term.run("attempts", "grades/knn")
    assert "1. 2027-03-13 12:00, scores 22, counts, as staff chose" in listed
    assert "2. 2027-03-14 12:00, not a notebook" in listed

    assert "is attempt 3, and attempt 1 counts" in term.grade(
        term.write("y.zip", blackboard("ash", 15, 5))
    )
    term.grade("--choose", "ASH=auto")
    assert term.totals() == {"ash": 5}


def test_a_choice_stays_with_its_work_when_an_earlier_attempt_turns_up(term):
    both = blackboard("ash", 13, 13) | blackboard("ash", 14, 14)
    term.grade(term.write("x.zip", both), "--choose", "ash=1")
    term.grade(term.write("y.zip", blackboard("ash", 12, 12)))
    assert term.totals() == {"ash": 13}


def test_a_regrade_needs_no_download(term):
    term.grade(
        term.write("class", {"ash.ipynb": work(), "birch/knn.ipynb": work(9), "birch/a.py": "x"})
    )
    shutil.rmtree(term.folder / "class")
    term.checks.strictness = 2
    assert "ash: 22 -> 20, graded again" in term.grade()
    assert term.totals() == {"ash": 20, "birch": 7}
    term.run("attempts", "grades/knn", "birch", "--save", "saved")
    assert (term.folder / "saved/attempt-1/birch/a.py").read_text() == "x"
    assert "in use" in term.run("attempts", "grades/knn", "birch", "--save", "saved", code=1)


def test_a_download_given_by_mistake_can_be_forgotten(term):
    term.grade(term.write("hw1.zip", blackboard("ash", 1, 20, "Mine.")))
    wrong = term.write("hw2.zip", blackboard("ash", 9, "other") | blackboard("birch", 9, 5, "His."))
    term.grade(wrong)
    term.mark("birch", 1, "Kept.")
    said = term.grade("--forget", wrong)
    assert term.totals() == {"ash": 20} and "birch: 6 -> no score" in said
    assert not (term.out / "feedback/birch.html").exists()
    assert "Nothing in the gradebook came from" in term.grade("--forget", "hw", code=1)
    term.grade(wrong)
    assert term.comments() == {"birch": "Kept."}


def test_grading_one_more_file_counts_only_the_truly_missing(term):
    roster = term.write("r.csv", "id\n" + "".join(f"s{n}\n" for n in range(5)))
    term.grade(term.write("class", {f"s{n}.ipynb": work() for n in range(3)}), "--roster", roster)
    said = term.grade(term.write("mail/s3.ipynb", work()), "--roster", roster)
    assert "Graded 1 in" in said and "3 unchanged, 1 missing" in said
    assert len(list((term.out / "feedback").iterdir())) == 4


def test_a_later_notebook_needs_no_helper_to_count(term):
    term.grade(
        term.write("x.zip", blackboard("ash", 1, 1) | blackboard("ash", 1, name="helpers.py"))
    )
    term.run("grade", "knn", "-j", "1", term.write("y.zip", blackboard("ash", 2, 5)))
    assert term.totals() == {"ash": 5}


@pytest.mark.parametrize(
    ("runs", "total", "attempts"),
    [
        ([(10, 14, 2), (20, 15, 1)], 18, 2),  # the older download's files have the later date
        ([(20, 15, 1), (10, 14, 2)], 18, 2),
        ([(20, 13, 1), (10, 14, 2), (20, 15, 3)], 18, 3),  # the first work, handed in again
        ([(10, 14, 1), (20, 14, 2), (20, 15, 2)], 18, 2),  # at first with the old worksheet
        ([(10, 14, 1), (20, 15, 2), (10, 15, 1)], 18, 2),  # the old download, with the new one
        ([(20, 16, 1), (20, 14, 1)], 20, 1),  # a time that was typed wrongly
    ],
)
def test_a_worksheet_dates_the_download_that_it_comes_with(term, runs, total, attempts):
    for score, day, date in runs:
        download = term.write(f"d{date}", moodle(score), date)
        term.grade(download, "--roster", term.write("w.csv", worksheet(day)), *POLICY)
    assert (term.totals()["101"], len(term.rows()["101"].attempts)) == (total, attempts)


def test_a_download_that_was_saved_over_another_is_forgotten_alone(term):
    term.grade(term.write("x.zip", blackboard("ash", 1, 20)))
    term.grade(term.write("x.zip", blackboard("ash", 9, "other")))
    assert "Earlier work from there" in term.grade("--forget", "x.zip")
    assert term.totals() == {"ash": 20}


@pytest.mark.parametrize(("again", "totals"), [((1, 10), [20, 10]), ((2, 20), [10])])
def test_forgetting_an_outdated_download_spares_the_newer_one(term, again, totals):
    for day, score in [(1, 10), (2, 20), again]:
        term.grade(term.write("x.zip", blackboard("ash", day, score)))
    for total in totals:
        term.grade("--forget", "x.zip")
        assert term.totals() == {"ash": total}


def test_the_course_folder_may_move(tmp_path):
    term = Term(tmp_path / "course")
    files = term.write("class", {"ash.ipynb": work(20), "elm.ipynb": work()}, date=1)
    roster = term.write("r.csv", "id,submitted\nash,2027-03-15 10:00\nelm,\nfir,\n")
    sheets = "--roster", roster, "--extensions", term.write("e.csv", "id,days\nash,1\n")
    term.grade(files, *sheets, *POLICY)
    moved = Term((tmp_path / "course").rename(tmp_path / "spring"))
    moved.write("class/elm.ipynb", work(5))
    moved.write("r.csv", "id,submitted\nash,2027-03-15 10:00\nelm,\n")
    moved.write("e.csv", "id,days\nelm,1\n")
    moved.grade(files, *sheets)
    assert moved.totals() == {"ash": 18, "elm": 5}


def test_an_export_replaces_nothing_that_was_graded(term):
    term.grade(term.write("x.zip", moodle(20)), "--roster", term.write("w.csv", worksheet(1)))
    for target in (["--out", "w.csv"], ["--to", "moodle", "--feedback", "x.zip"]):
        assert "would overwrite" in term.run("export", "grades/knn", *target, code=1)
    shutil.copytree(term.out, term.out.with_name("knn copy"))
    assert "both hold" in term.run("export", "grades", code=1)


@pytest.mark.parametrize("again", [[], ["d"]])
def test_a_newer_worksheet_does_not_make_older_work_late(term, again):
    term.grade(
        term.write("d", moodle(20), 1), "--roster", term.write("w.csv", worksheet(14)), *POLICY
    )
    export = (
        "export",
        "grades/knn",
        "--to",
        "moodle",
        "--template",
        term.write("w.csv", worksheet(17)),
    )
    assert "shows newer work" in term.run(*export, "--out", "filled.csv")
    assert (term.folder / "filled.csv").read_text() == worksheet(17)
    assert "Download it" in term.grade(*again, "--roster", "w.csv") and term.totals() == {"101": 20}


@pytest.mark.parametrize("sheet", ["r.csv", "other.csv"])
@pytest.mark.parametrize("paths", [[], ["class"]])
def test_the_last_time_that_was_typed_holds(term, sheet, paths):
    def time(name, day):
        return "--roster", term.write(name, f"id,submitted\nash,2027-03-{day} 10:00\n")

    term.grade(term.write("class", {"ash.ipynb": work(20)}), *time("r.csv", 19), *POLICY)
    for day, total in [(13, 20), (15, 18)]:
        term.grade(*paths, *time(sheet, day))
        assert term.totals() == {"ash": total} and len(term.rows()["ash"].attempts) == 1


def test_a_mended_notebook_is_as_late_as_the_damaged_one(term):
    term.grade(term.write("x.zip", blackboard("ash", 16, "{")), *POLICY)
    term.run("attempts", "grades/knn", "ash", "--save", "saved")
    term.write("saved/attempt-1/ash/knn.ipynb", work(20), date=2e9)
    term.grade("saved/attempt-1", "--same-name", "one-student")
    assert term.totals() == {"ash": 16}


def test_a_time_that_was_typed_for_earlier_work_does_not_pass_in_silence(term):
    times = "--roster", term.write("t.csv", "id,submitted\n101,2027-03-14 10:00\n102,\n")
    term.grade(term.write("a", canvas(9001, 5)), *POLICY)
    term.grade(*times)
    late = {"ash_LATE_101_9002_knn.ipynb": work()}
    said = term.grade(term.write("b", late), *times)
    assert "that of an earlier attempt" in said and "Canvas marks this work as late" in said
    term.grade("--attempt", "on-time")
    assert term.totals()["101"] == 5


def test_an_email_in_time_stays_an_attempt_when_the_file_is_uploaded_late(term):
    roster = term.write("r.csv", "id,name,submitted\nash,Synthetic ash,2027-03-14 20:00\n")
    term.grade(term.write("mail/Synthetic ash.ipynb", work(20)), "--roster", roster, *POLICY)
    upload = {"hw_ash_attempt_2027-03-17-12-00-00_knn.ipynb": work(20)}
    term.grade(term.write("x.zip", upload), "--attempt", "on-time")
    assert term.totals() == {"ash": 20} and len(term.rows()["ash"].attempts) == 2
