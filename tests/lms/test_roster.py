import csv
import io
from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from classmark.errors import UserError
from classmark.gradebook.people import Person
from classmark.lms.roster import read_roster
from classmark.lms.sheets import rate_header
from classmark.lms.table import read_table
from lms_files import sheet, write

ROSTER = "id,name,email\n007,Ash Synthétic,a@example.edu\nb,Birch Synthetic,b@example.edu\n"


@pytest.fixture
def read(tmp_path):
    return lambda content: read_roster(write(tmp_path / "r.csv", content))


@pytest.mark.parametrize(
    "content",
    [
        ROSTER,
        ROSTER + ROSTER,
        ROSTER.encode("cp1252"),
        ROSTER.replace(",", "\t").encode("utf-16"),
        "sep=;\r\nStudents;;\r\n;;\r\n" + ROSTER.replace(",", ";").replace("\n", "\r\n") + ";;",
        ROSTER.replace("id,name,email", "\ufeffID, Full Name ,E-mail").replace("\n", "\r"),
    ],
)
def test_a_roster_as_people_save_it(read, content):
    assert [entry.person for entry in read(content)] == [
        Person({"id": "007", "email": "a@example.edu"}, "Ash Synthétic"),
        Person({"id": "b", "email": "b@example.edu"}, "Birch Synthetic"),
    ]


@pytest.mark.parametrize(
    ("lms", "ids", "own"),
    [
        ("canvas", {"id": "104", "sisuserid": "00704", "sisloginid": "s104"}, True),
        ("moodle", {"identifier": "104", "emailaddress": "s104@example.edu"}, True),
        ("blackboard", {"username": "s_104", "studentid": "00704"}, False),
        ("brightspace", {"orgdefinedid": "00704"}, False),
    ],
)
def test_the_lms_sheet_serves_as_a_roster(read, lms, ids, own):
    *_, last = entries = read(sheet(lms))
    assert len(entries) == 4 and not any(entry.warnings or entry.due for entry in entries)
    assert list(last.person.ids.items()) == list(ids.items()) and "Elm" in last.person.name
    assert last.person.lms_ids == ({lms: "104"} if own else {})


def test_two_columns_with_one_heading_are_both_kept(read):
    (entry,) = read("id,alias,alias,email\na,b,c,N/A\n")
    assert list(entry.person.ids.values()) == ["a", "b", "c"]


def test_groups(read):
    a, b, c = read("id,Team\na,Blue\nb,-\nc,Red\nc,Blue\na,\n")
    assert [entry.person.group for entry in (a, b, c)] == ["Blue", "", ""]
    assert not a.warnings and "several groups (Blue, Red)" in c.warnings[0]


@pytest.mark.parametrize("name", ["name", "nombre"])
def test_canvass_list_of_groups(read, name):
    (entry,) = read(
        f"{name},canvas_user_id,user_id,login_id,sections,group_name,canvas_group_id,group_id\n"
        '"Synthetic, Ash",101,701,s101,ML,Team 2,55,\n'
    )
    ids = {"canvasuserid": "101", "userid": "701", "loginid": "s101"}
    assert entry.person == Person(ids, "Synthetic, Ash", {"canvas": "101"}, "Team 2")


def test_times_of_handing_in(read):
    entries = read(
        "id,submitted\na,14/03/2027 17:00\nb,04/03/2027\nc,2027-03-14T17:00:05Z\nd,-\ne,yes\n"
    )
    assert [(entry.submitted, entry.day_only) for entry in entries] == [
        (datetime(2027, 3, 14, 17), False),
        (datetime(2027, 3, 4), True),
        (datetime(2027, 3, 14, 17, 0, 5, tzinfo=UTC), False),
        (None, False),
        (None, False),
    ]
    assert [len(entry.warnings) for entry in entries] == [0, 0, 0, 0, 1]
    assert "r.csv, line 6: 'yes' is not a date" in entries[4].warnings[0]


def test_a_column_that_does_not_settle_the_order_of_day_and_month(read):
    a, b, c = read("id,submitted\na,04/03/2027\nb,05/03/2027 9:00\nc,03/03/2027\n")
    assert all("day and month" in e.warnings[0] and e.submitted is None for e in (a, b))
    assert (c.submitted, c.warnings) == (datetime(2027, 3, 3), ())


ENGLISH = (
    "Identifier,Full name,Email address,Status,Allow submissions from,Due date,Cut-off date,Group,"
    "Grade,Maximum Grade,Grade can be changed,Last modified (submission),Last modified (grade)",
    "Participant ",
    ("Submitted for grading - 2 days 3 hours late", "Draft (not submitted)", "Yes"),
    "Extension granted until: ",
    "Sunday, {} March 2027, 11:59 PM",
)
GERMAN = (
    "ID,Vollständiger Name,E-Mail-Adresse,Status,Abgabebeginn,Fälligkeitsdatum,Letzte Abgabe,"
    "Gruppe,Bewertung,Bestwertung,Änderbar,Zuletzt geändert (Abgabe),Zuletzt geändert (Bewertung)",
    "Teilnehmer/in",
    ("Zur Bewertung abgegeben - 2 Tage zu spät", "Entwurf (nicht abgegeben)", "Ja"),
    "Verlängert bis ",
    "Sonntag, {}. März 2027, 23:59",
)
CHINESE = (
    "标识符,姓名,电子邮件地址,状态,开始,到期日期,截止,小组,成绩,最高成绩,允许更改,修改(提交),修改(成绩)",
    "参与人",
    ("已提交", "草稿（未提交）", "是"),
    "延期到：",
    "2027年03月{}日 星期日 23:59",
)


def worksheet(language, overrides=True, opens=False):
    header, participant, (submitted, draft, yes), extension, date = language
    rows = [header.split(",")]
    for n, (status, due) in enumerate(
        [(submitted, ""), (f"{submitted} - {extension}{date.format(20)}", 18), (draft, 18)]
    ):
        dates = [date.format(1) if opens else "", date.format(due) if due else "", ""]
        who = [f"{participant}{n + 1}", f"Synthetic {'ABC'[n]}", f"s{n}@example.edu"]
        rows.append([*who, status, *dates, "Blue", "", "20", yes, date.format(14 + n), "-"])
    text = io.StringIO()
    csv.writer(text).writerows(row if overrides else row[:4] + row[7:] for row in rows)
    return text.getvalue()


@pytest.mark.parametrize("language", [ENGLISH, GERMAN, CHINESE], ids=["en", "de", "zh"])
@pytest.mark.parametrize(("overrides", "opens"), [(False, False), (True, False), (True, True)])
def test_moodles_worksheet_in_any_language(read, language, overrides, opens):
    a, b, c = read(worksheet(language, overrides, opens))
    assert list(b.person.ids.values()) == ["2", "s1@example.edu"]
    assert (b.person.name, b.person.group) == ("Synthetic B", "Blue")
    assert b.person.lms_ids == {"moodle": "2"}
    assert [e.submitted for e in (a, b, c)] == [datetime(2027, 3, d, 23, 59) for d in (14, 15, 16)]
    assert [e.due and e.due.day for e in (a, b, c)] == [None, 20, 18 if overrides else None]
    assert (a.warnings, b.warnings) == ((), ()) and "draft" in c.warnings[0]


@pytest.mark.parametrize(
    "content",
    [
        worksheet(ENGLISH).replace("Sunday, 20 March 2027, 11:59 PM", "soon"),
        worksheet(GERMAN).replace("20. März", "20. Lenzing"),
        worksheet(GERMAN).replace("20. März 2027,", "20. März 2027 -"),
    ],
    ids=range(3),
)
def test_an_extension_that_cannot_be_read_is_a_warning(read, content):
    entry = read(content)[1]
    assert entry.due is None and "--extensions" in entry.warnings[0]


def test_a_translated_worksheet_that_has_lost_its_shape_says_so(read):
    entries = read("".join(f"x,{line}\n" for line in worksheet(GERMAN).splitlines()))
    assert ["extensions are not read" in entry.warnings[0] for entry in entries] == [True] * 3


def test_a_translated_worksheet_on_a_scale_keeps_its_extensions(read):
    entries = read(worksheet(GERMAN).replace(",,20,", ",gut,schlecht/gut,"))
    assert [(e.submitted.day, e.due and e.due.day) for e in entries] == [
        (14, None),
        (15, 20),
        (16, 18),
    ]


@pytest.mark.parametrize("rest", ["2,20,B,Elm", "2,20,-,Elm", "2,-,B,2027-03-14 17:00"])
def test_a_wide_list_of_ones_own_is_not_moodles(read, rest):
    (entry,) = read(f"id,name,email,year,credits,room,submitted\nabc17,Ash,a@example.edu,{rest}\n")
    assert entry.person.ids["id"] == "abc17" and not entry.person.lms_ids


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "no header"),
        ("id,name\n", "lists nobody"),
        (b"PK\x03\x04", "Save it as CSV"),
        ("id," * 2001, "over 2,000 columns"),
    ],
    ids=range(4),
)
def test_an_unusable_roster(read, content, message):
    with pytest.raises(UserError, match=message):
        read(content)


def test_a_roster_may_have_50_000_people(read):
    with pytest.raises(UserError, match="lists 50,001 people"):
        read("id\n" + "".join(f"s{n}\n" for n in range(50_001)))


@pytest.mark.slow
def test_those_in_two_sections_count_once(read):
    assert len(read("id\n" + "".join(f"s{n % 50_000}\n" for n in range(100_000)))) == 50_000


@settings(derandomize=True, deadline=None, max_examples=60)
@given(
    st.lists(st.lists(st.text('aé,;\t"\n =', max_size=6), min_size=3, max_size=3), max_size=5),
    st.sampled_from(",;\t"),
    st.sampled_from([csv.QUOTE_ALL, csv.QUOTE_MINIMAL]),
)
def test_filling_columns_agrees_with_the_csv_module(tmp_path_factory, cells, separator, quoting):
    def saved(rows):
        stream = io.StringIO()
        csv.writer(stream, delimiter=separator, quoting=quoting).writerows(rows)
        return stream.getvalue()

    header = ["id", "name", "grade", "note", "other"]
    path = tmp_path_factory.getbasetemp() / "table.csv"
    write(path, saved([header, *([f"s{a}", b, "", c, ""] for a, b, c in cells)]))
    table = read_table(path, rate_header, "")
    filled = table.filled({line.number: {4: "2", 2: "1,5"} for line in table.lines})
    assert filled == saved([header, *([f"s{a}", b, "1,5", c, "2"] for a, b, c in cells)])


def test_filling_beyond_the_end_of_a_short_line(tmp_path):
    table = read_table(write(tmp_path / "t.csv", "id,a,b,c,d\ns,0\n"), rate_header, "")
    assert table.filled({2: {1: "1", 2: "2", 4: "4"}}) == "id,a,b,c,d\ns,1,2,,4\n"
