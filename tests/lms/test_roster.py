import csv
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from classmark.errors import UserError
from classmark.lms.people import rate_header
from classmark.lms.table import read_table
from lms_files import download, find, sheet, write

ROSTER = "id,name,email\n007,Ash Synthétic,a@example.edu\nb,Birch Synthetic,b@example.edu\n"


@pytest.mark.parametrize(
    "content",
    [
        ROSTER,
        ROSTER.encode("cp1252"),
        ROSTER.replace(",", "\t").encode("utf-16"),
        "sep=;\r\nStudents;;\r\n;;\r\n" + ROSTER.replace(",", ";").replace("\n", "\r\n") + ";;",
        ROSTER.replace("id,name,email", "\ufeffStudent ID, Full Name ,E-mail").replace("\n", "\r"),
        "Surname,First name,SID,Email\nSynthétic,Ash,7,a@example.edu\nSynthetic,Birch,b,\n",
    ],
)
def test_a_roster_as_people_save_it(tmp_path, content):
    folder = write(tmp_path / "x", {"007.ipynb": "", "z.ipynb": "", "roster.csv": content})
    found = find(folder, roster=folder / "roster.csv")
    assert [(s.student, s.name, bool(s.parts), bool(s.warnings)) for s in found.values()] == [
        ("007", "Ash Synthétic", True, False),
        ("b", "Birch Synthetic", False, False),
        ("z", "", True, True),
    ]
    assert "a@example.edu" in found["007"].aliases


@pytest.mark.parametrize(
    ("lms", "missing"),
    [("canvas", "104"), ("moodle", "104"), ("blackboard", "s_104"), ("brightspace", "00704")],
)
def test_the_lms_sheet_serves_as_a_roster(tmp_path, lms, missing):
    files = write(tmp_path / "x.zip", download(lms, "a", "b", "c"))
    found = find(files, roster=write(tmp_path / "r.csv", sheet(lms)))
    assert [student for student, s in found.items() if not s.parts] == [missing]
    assert not any(s.warnings for s in found.values())


def test_an_equal_number_is_not_enough_against_another_name(tmp_path):
    files = write(tmp_path / "x.zip", {"Ash Oak_1_assignsubmission_file/knn.ipynb": ""})
    found = find(files, roster=write(tmp_path / "r.csv", "id,name\n1,Birch Elm\n2,Ash Oak\n"))
    assert [(s.name, bool(s.parts)) for s in found.values()] == [
        ("Ash Oak", True),
        ("Birch Elm", False),
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [("", "no header"), ("id,name\n", "lists nobody"), (b"PK\x03\x04", "Save it as CSV")],
)
def test_an_unusable_roster(tmp_path, content, message):
    with pytest.raises(UserError, match=message):
        find(write(tmp_path / "a.ipynb", ""), roster=write(tmp_path / "r.csv", content))


@settings(derandomize=True, deadline=None, max_examples=60)
@given(
    st.lists(st.lists(st.text('aé,;\t"\n =', max_size=6), min_size=3, max_size=3), max_size=5),
    st.sampled_from(",;\t"),
    st.sampled_from([csv.QUOTE_ALL, csv.QUOTE_MINIMAL]),
)
def test_filling_a_column_agrees_with_the_csv_module(tmp_path_factory, cells, separator, quoting):
    def saved(rows):
        stream = io.StringIO()
        csv.writer(stream, delimiter=separator, quoting=quoting).writerows(rows)
        return stream.getvalue().encode()

    header = ["id", "name", "grade", "note"]
    path = tmp_path_factory.getbasetemp() / "table.csv"
    write(path, saved([header, *([f"s{a}", b, "", c] for a, b, c in cells)]))
    table = read_table(path, rate_header, "")
    filled = table.filled(2, {line.number: "1,5" for line in table.lines})
    assert filled == saved([header, *([f"s{a}", b, "1,5", c] for a, b, c in cells)])
