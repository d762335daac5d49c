from datetime import datetime
from pathlib import Path

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from classmark.assignment.deadline import Deadline, read_moment, with_options
from classmark.errors import UserError
from classmark.lms.reading import read_files
from lms_files import download, find, sheet, write

POLICY = {"due": "2027-03-14 23:59", "late_penalty": 10}


def blackboard(tmp_path, *times):
    files = {f"hw_ash_attempt_2027-03-{time}_knn.ipynb": time for time in times}
    return write(tmp_path / "x.zip", files)


def penalties(found):
    return [submission.penalty for submission in found.values() if submission.parts]


@pytest.mark.parametrize("due", ["2027-03-14", "2027-03-14T23:59:59", '"14 March 2027 11:59pm"'])
def test_toml_dates(due):
    deadline = msgspec.toml.decode(f'due = {due}\ntime_zone = "europe/berlin"', type=Deadline)
    assert deadline.due_at().isoformat() == "2027-03-14T23:59:59+01:00"


def test_options_lie_over_the_table():
    table = Deadline(due="2027-03-14", late_penalty=5, extensions="more.csv")
    deadline = with_options(table, Path("knn"), late_penalty="7,5 %", attempt="First")
    assert deadline == Deadline(
        "2027-03-14", late_penalty=7.5, attempt="first", extensions=str(Path("knn/more.csv"))
    )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"due": "03/04/2027"}, "ambiguous"),
        ({"due": "14 March"}, "needs a year"),
        ({"due": "soon"}, "not a date"),
        ({"due": "2027-03-14 23:59 CST"}, "CST"),
        ({"time_zone": "Mars/Olympus"}, "not a time zone"),
        ({"late_penalty": "110"}, "percentage"),
        ({"late_penalty": "10"}, "needs a due date"),
        ({"attempt": "best"}, "latest, first"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(UserError, match=message):
        with_options(Deadline(), **options)


@settings(derandomize=True, deadline=None)
@given(
    st.datetimes(datetime(2020, 1, 1), datetime(2040, 1, 1)),
    st.sampled_from(
        [
            "%Y-%m-%d %H:%M",
            "%d/%m/%Y %H:%M",
            "%m/%d/%y %I:%M %p",
            "%d.%m.%Y %H:%M",
            "%d-%b-%y %H:%M",
        ]
    ),
)
def test_a_date_is_read_rightly_or_called_ambiguous(moment, spelling):
    try:
        assert read_moment(f"{moment:{spelling}}", None) == moment.replace(second=59, microsecond=0)
    except ValueError as error:
        assert "ambiguous" in str(error) and moment.day <= 12


def test_a_named_offset_is_east_of_greenwich():
    assert read_moment("2027-03-14 12:00:00 UTC+2", None).isoformat().endswith("+02:00")


@pytest.mark.parametrize(
    ("time", "policy", "penalty"),
    [
        ("14-23-59-59", {}, 0),
        ("15-00-00-00", {}, 0.1),
        ("15-00-14-00", {"grace_minutes": 15}, 0),
        ("15-23-59-59", {}, 0.1),
        ("16-00-00-00", {}, 0.2),
        ("30-00-00-00", {}, 1),
        ("30-00-00-00", {"max_penalty": 50}, 0.5),
        ("17-00-00-00", {"last_day": 2}, 1),
    ],
)
def test_late_policy(tmp_path, time, policy, penalty):
    assert penalties(find(blackboard(tmp_path, time), **POLICY, **policy)) == [penalty]


def test_time_zones(tmp_path):
    export = write(tmp_path / "x.zip", download("gradescope", "a", "b", "c"))
    assert penalties(find(export, **POLICY, time_zone="America/New_York")) == [0, 0.1, 0.2]
    assert penalties(find(export, **POLICY, time_zone="Asia/Tokyo")) == [0.1, 0.2, 0.3]
    with pytest.raises(UserError, match="--time-zone"):
        find(export, **POLICY)


@pytest.mark.parametrize(("rule", "number"), [("latest", 3), ("first", 1), ("on-time", 2)])
def test_which_attempt_counts(tmp_path, rule, number):
    times = ["13-09-00-00", "14-09-00-00", "15-09-00-00"]
    student = find(blackboard(tmp_path, *times), **POLICY, attempt=rule)["ash"]
    assert read_files(student) == {"knn.ipynb": times[number - 1].encode()}
    assert (student.attempt, student.attempts, bool(student.late)) == (number, 3, number == 3)


def test_a_pdf_sent_afterwards_does_not_replace_the_notebook(tmp_path):
    files = {
        "1-7 - Ash - Mar 14, 2027 922 AM/knn.ipynb": "a",
        "1-7 - Ash - Mar 14, 2027 1022 AM/knn.ipynb": "b",
        "1-7 - Ash - Mar 15, 2027 1222 AM/knn.pdf": "c",
    }
    student = find(write(tmp_path / "x.zip", files), **POLICY)["1"]
    assert (read_files(student), student.penalty) == ({"knn.ipynb": b"b"}, 0)
    assert "attempt 2 counts" in student.warnings[0]


@pytest.mark.parametrize(("lms", "warned"), [("canvas", [0, 1, 0]), ("moodle", [1, 1, 1])])
def test_no_time_means_a_warning_and_no_penalty(tmp_path, lms, warned):
    found = find(write(tmp_path / "x.zip", download(lms, "a", "b", "c")), **POLICY)
    assert penalties(found) == [0, 0, 0]
    assert [len(submission.warnings) for submission in found.values()] == warned


def test_moodles_worksheet_supplies_the_times(tmp_path):
    files = write(tmp_path / "x.zip", download("moodle", "a", "b", "c"))
    found = find(files, roster=write(tmp_path / "r.csv", sheet("moodle")), **POLICY)
    assert penalties(found) == [0, 0.1, 0.2]
    assert not found["104"].parts


def extended(tmp_path, table):
    files = write(tmp_path / "x.zip", download("blackboard", "a", "b", "c"))
    return find(files, extensions=str(write(tmp_path / "e.csv", table)), **POLICY)


@pytest.mark.parametrize(
    "table",
    [
        "student,due\ns_103,2027-03-15\n",
        "Extensions, spring\n\nUser Name;New due date;Why\n;;\nS_103;15.03.2027 23:59;ill\n",
        'Name,Until\n"Synthetic, Cedar","Mar 15, 2027"\n',
        "student;days\ns_103;1,25\ns_103;1,25\n",
        "email\textension\r\ns_103@example.edu\t24 h\r\n",
        "student,extension\ns_103,3/15/27\n",
        "student,due\ns_103,46461\n",
        "student,days\ns_103,1.25E+00\n",
    ],
)
def test_extensions_as_people_save_them(tmp_path, table):
    assert penalties(extended(tmp_path, table)) == [0, 0.1, 0.1]


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("student,due\n\ns_103,04/03/2027\n", "line 3: '04/03/2027' is ambiguous"),
        ("student,days\ns_103,1,5\n", "line 2: there are more cells"),
        ("student,days\ns_103,a few\n", "line 2: 'a few'"),
        ("student,days\ns_103,1\ns_103,2\n", "line 3: .* line 2"),
        ('student,days,why\ns_102,1,"ill\ns_103,2,"away"\n', "line 2: a quote"),
        ("s_103,2\n", "no header line"),
    ],
)
def test_unclear_extensions(tmp_path, table, message):
    with pytest.raises(UserError, match=message):
        extended(tmp_path, table)


def test_a_mistyped_extension_is_shown_to_the_late(tmp_path):
    found = extended(tmp_path, "student,days\ns_130,2\n")
    assert not found["s_101"].warnings
    assert "s_130 on line 2" in found["s_103"].warnings[0]
