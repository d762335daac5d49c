"""Due dates, extensions and penalties, which the gradebook keeps from run to run."""

import msgspec
import pytest

from classmark.assignment.deadline import Deadline
from lms_files import download, sheet
from term import POLICY, blackboard, work

NEW_YORK = "--time-zone", "America/New_York"


def three(term, lms="blackboard"):
    """On time, one day late and two days late."""
    return term.write("x.zip", download(lms, work(20), work(20), work(20)))


def timed(term, time):
    """One plain file, whose time is in the roster."""
    term.write("class/ash.ipynb", work(20))
    return "class", "--roster", term.write("roster.csv", f"id,submitted\nash,{time}\n")


@pytest.mark.parametrize("due", ["2027-03-14", "2027-03-14T23:59:59", '"14 March 2027 11:59pm"'])
def test_toml_dates(due):
    deadline = msgspec.toml.decode(f'due = {due}\ntime_zone = "europe/berlin"', type=Deadline)
    assert deadline.due_at().isoformat() == "2027-03-14T23:59:59+01:00"


@pytest.mark.parametrize(
    ("time", "policy", "total"),
    [
        ("14 23:59:59", {}, 20),
        ("15 00:00:00", {}, 18),
        ("15 00:14:00", {"grace_minutes": 15}, 20),
        ("15 23:59:59", {}, 18),
        ("16 00:00:00", {}, 16),
        ("30 00:00:00", {}, 0),
        ("30 00:00:00", {"max_penalty": 50}, 10),
        ("17 00:00:00", {"last_day": 2}, 0),
    ],
)
def test_late_policy(term, time, policy, total):
    term.checks.deadline = Deadline("2027-03-14 23:59", late_penalty=10, **policy)
    term.grade(*timed(term, f"2027-03-{time}"))
    assert term.totals() == {"ash": total}


def test_time_zones(term):
    assert "--time-zone" in term.grade(three(term, "gradescope"), *POLICY, code=1)
    term.grade("x.zip", *POLICY, *NEW_YORK)
    assert [*term.totals().values()] == [20, 18, 16]
    term.grade("--time-zone", "Asia/Tokyo")
    assert [*term.totals().values()] == [18, 16, 14]


@pytest.mark.parametrize(
    ("due", "extension", "time", "total"),
    [
        ("2027-03-13 23:00", "12 h", "2027-03-14 11:30", 20),  # the night has an hour less
        ("2027-03-13 23:00", "12 h", "2027-03-14 12:01", 18),
        ("2027-03-13 23:00", "1 day", "2027-03-14 23:01", 18),  # a day ends at the same time
        ("2027-03-13 23:00", "0", "2027-03-14 23:01", 16),
        ("2027-11-06 23:00", "12 h", "2027-11-07 10:01", 18),
        ("2027-11-06 23:00", "0", "2027-11-07 22:59", 18),
        ("2027-11-07 01:30 -04:00", "0", "2027-11-07 01:10 -05:00", 18),  # the hour comes twice
        ("2027-11-07 01:10 -05:00", "0", "2027-11-07 01:30 -04:00", 20),
    ],
)
def test_when_the_clocks_change(term, due, extension, time, total):
    table = term.write("e.csv", f"student,extension\nash,{extension}\n")
    term.grade(*timed(term, time), "--due", due, *POLICY[2:], *NEW_YORK, "--extensions", table)
    assert term.totals() == {"ash": total}


@pytest.mark.parametrize(
    ("day", "due", "total", "flagged"),
    [
        (14, "17:00", 20, True),
        (15, "17:00", 18, True),
        (13, "17:00", 20, False),
        (14, "", 20, False),
    ],
)
def test_a_day_with_no_time_gets_the_benefit_of_the_doubt(term, day, due, total, flagged):
    term.grade(*timed(term, f"2027-03-{day}"), "--due", f"2027-03-14 {due}", *POLICY[2:])
    assert (term.totals()["ash"], "not given" in term.warnings("ash")) == (total, flagged)


@pytest.mark.parametrize(("lms", "warned"), [("canvas", [0, 1, 0]), ("moodle", [1, 1, 1])])
def test_no_time_means_a_warning_and_no_penalty(term, lms, warned):
    term.grade(three(term, lms), *POLICY)
    assert [*term.totals().values()] == [20] * 3
    assert [len(row.submission.warnings) for row in term.rows().values()] == warned


@pytest.mark.parametrize(
    ("old", "new", "total", "flag"),
    [
        ("", "", 16, ""),
        (
            "Submitted,",
            '"Submitted - Extension granted until: Saturday, 20 March 2027, 11:59 PM",',
            20,
            "",
        ),
        ("Submitted,", "Draft (not submitted),", 16, "raft"),
    ],
)
def test_moodles_worksheet_supplies_times_and_extensions(term, old, new, total, flag):
    term.grade(three(term, "moodle"), *POLICY)
    term.grade("--roster", term.write("w.csv", sheet("moodle").replace(old, new)))
    assert term.totals()["103"] == total and flag in term.warnings("103")
    assert term.rows()["104"].status == "missing"


def test_leaving_out_an_option_changes_nothing(term):
    extensions = "--extensions", term.write("e.csv", "student,days\ns_103,1\n")
    roster = "--roster", term.write("r.csv", sheet("blackboard").replace("Cedar", "Renamed"))
    term.grade(three(term), *POLICY, *extensions, *roster, "--attempt", "on-time")
    before = term.rows()
    assert [row.total for row in before.values()] == [20, 18, 18, None]
    for name in ("e.csv", "r.csv"):
        (term.folder / name).unlink()
    assert "moved" not in term.grade("x.zip")
    (term.folder / "x.zip").unlink()
    assert "3 unchanged, 1 missing" in term.grade()
    assert term.rows() == before


def test_an_extension_reaches_students_of_earlier_downloads_and_is_logged(term):
    term.grade(term.write("a.zip", blackboard("ash", 16, 20)), *POLICY)
    later = term.write("b.zip", blackboard("birch", 16, 20))
    said = term.grade(later, "--extensions", term.write("e.csv", "student,days\nash,2\n"))
    assert term.totals() == {"ash": 20, "birch": 16}
    cause = "late penalty 20% became 0% (not late, due 2027-03-16 23:59)"
    assert f"ash: 16 -> 20, {cause}" in said and term.history("ash") == [(16, 20, cause)]
    assert "due 2027-03-16 23:59" in (term.out / "feedback/ash.html").read_text(encoding="utf-8")


def test_a_sheet_of_extensions_replaces_only_itself(term):
    def after(name, lines):
        term.grade("--extensions", term.write(name, f"student,days\n{lines}"))
        return [*term.totals().values()]

    term.grade(three(term), *POLICY)
    assert after("a.csv", "s_102,1\n") == [20, 20, 16]
    assert after("b.csv", "s_103,2\n") == [20, 20, 20]
    assert after("a.csv", "s_101,1\n") == [20, 18, 20]
    assert after("c.csv", "s_103,0\n") == [20, 18, 16]
    assert after("b.csv", "s_103,2\n") == [20, 18, 16]
    assert after("b.csv", "s_102,1\ns_103,2\n") == [20, 20, 16]
    term.grade("--forget", "c.csv")
    assert term.totals()["s_103"] == 20


def test_whichever_was_changed_last_holds(term):
    term.checks.deadline = Deadline("2027-03-14", late_penalty=10, extensions="e.csv")
    term.write("e.csv", "student,days\ns_102,1\n")
    term.grade(three(term), "--late-penalty", "25")
    term.grade()
    assert [*term.totals().values()] == [20, 20, 10]
    term.checks.deadline = Deadline("2027-03-14", late_penalty=5)
    term.grade()
    assert [*term.totals().values()] == [20, 19, 18]
    term.grade("--due", "none")
    assert [*term.totals().values()] == [20] * 3


@pytest.mark.parametrize(
    "table",
    [
        "student,due\ns_103,2027-03-15\n",
        'Name,Until\n"Synthetic, Cedar","Mar 15, 2027"\n',
        "student;days\ns_103;1,25\ns_103;1,25\n",
        "student,Due date,Extension\ns_103,2027-03-14,1 day\n",
        "student,assignment,days\ns_103,KNN,1\ns_103,trees,2\ns_102,trees,1\n",
        "student,days,approved\ns_103,1,Yes\ns_102,1,No\n",
        "name,days\nCedar Synthetic,1\nCedar Synthetic,1\n",
        "email\textension\r\ns_103@example.edu\t24 h\r\n",
    ],
)
def test_an_extension_finds_its_student(term, table):
    term.grade(three(term), *POLICY, "--extensions", term.write("e.csv", table))
    assert [*term.totals().values()] == [20, 18, 18]


def test_an_extension_that_fits_nobody_or_ends_early_is_shown(term):
    table = term.write("e.csv", "student,due\ns_130,2027-03-20\ns_102,2027-02-20\n")
    assert "s_130 on line 2 of e.csv" in term.grade(three(term), *POLICY, "--extensions", table)
    assert not term.warnings("s_101") and "s_130" in term.warnings("s_103")
    assert term.totals()["s_102"] == 18 and "before the due date" in term.warnings("s_102")


def test_a_refused_command_changes_nothing(term):
    term.grade(three(term))
    before = term.rows()
    more = term.write("b.zip", blackboard("elm", 1))
    assert "needs a due date" in term.grade(more, "--late-penalty", "10", code=1)
    assert "no attempt 7" in term.grade(more, *POLICY, "--choose", "s_101=7", code=1)
    assert term.rows() == before and (term.out / "grades.csv").exists()


def test_a_large_number_with_no_unit_is_not_guessed_at(term):
    table = term.write("e.csv", "student,extension\ns_103,48\n")
    assert "days or hours" in term.grade(three(term), *POLICY, "--extensions", table, code=1)
