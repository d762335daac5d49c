import zipfile
from datetime import date, datetime, timedelta

import pytest
from openpyxl import Workbook

from classmark.errors import UserError
from classmark.lms.extensions import read_extensions
from classmark.lms.roster import read_roster
from lms_files import write

SHEET = "xl/worksheets/sheet1.xml"


def workbook(tmp_path, change=lambda book: None, **sheets):
    book = Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    change(book)
    book.save(tmp_path / "t.xlsx")
    return tmp_path / "t.xlsx"


def edited(path, old, new):
    with zipfile.ZipFile(path) as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
    assert old.encode() in files[SHEET]
    files[SHEET] = files[SHEET].replace(old.encode(), new.encode())
    return write(path.with_suffix(".zip"), files)


def test_numbers_and_dates_under_a_title(tmp_path):
    def pad(book):
        book["A"]["A5"].number_format = "00000"

    rows = [["Spring term"], [], ["id", "submitted"], [20310412.0, datetime(2027, 3, 4, 17, 5)]]
    rows += [[17, date(2027, 3, 4)], ["s3", datetime(2027, 3, 4)]]
    entries = read_roster(workbook(tmp_path, pad, Notes=[["Read me"]], A=rows))
    assert [(e.person.ids["id"], str(e.submitted), e.day_only) for e in entries] == [
        ("20310412", "2027-03-04 17:05:00", False),
        ("00017", "2027-03-04 00:00:00", True),
        ("s3", "2027-03-04 00:00:00", False),
    ]


def test_extensions(tmp_path):
    rows = [["id", "extension"], ["a", date(2027, 3, 4)], ["b", 1.5], ["c", timedelta(hours=36)]]
    assert [
        (e.line, e.until, e.days, e.hours) for e in read_extensions(workbook(tmp_path, A=rows))
    ] == [
        (2, datetime(2027, 3, 4, 23, 59, 59), 0, 0),
        (3, None, 1, 12),
        (4, None, 0, 36),
    ]


def test_several_sheets(tmp_path):
    a, b = [["id", "days"], ["a", 1]], [["id", "days"], ["b", 2]]
    path = workbook(tmp_path, Roster=a, Extensions=b)
    assert [str(e.person) for e in (*read_roster(path), *read_extensions(path))] == ["a", "b"]
    with pytest.raises(UserError, match=r"several sheets.*'Autumn', 'Spring'"):
        read_roster(workbook(tmp_path, Autumn=a, Spring=b))

    def hide(book):
        book["Spring"].sheet_state = "hidden"

    assert [str(e.person) for e in read_roster(workbook(tmp_path, hide, Autumn=a, Spring=b))] == [
        "a"
    ]


def test_a_formula_gives_its_saved_value_or_an_error(tmp_path):
    path = workbook(tmp_path, A=[["id", "days"], ["a", 1], ["b", "=B2+1"]])
    with pytest.raises(UserError, match="line 3: a formula has no saved value"):
        read_extensions(path)
    assert [e.days for e in read_extensions(edited(path, "</f><v", "</f><v>2</v><x"))] == [1, 2]


def test_a_wrongly_declared_size_loses_nobody(tmp_path):
    path = workbook(tmp_path, A=[["id"], ["a"], ["b"]])
    assert len(read_roster(edited(path, 'ref="A1:A3"', 'ref="A1:A1"'))) == 2


def test_the_limit_holds_for_the_unpacked_size(tmp_path):
    path = edited(workbook(tmp_path, A=[["id"]]), "<sheetData>", "<sheetData>" + " " * 50_000_000)
    assert path.stat().st_size < 100_000
    with pytest.raises(UserError, match="unpacks to over 50 MB"):
        read_roster(path)


def test_other_workbooks_get_advice(tmp_path):
    for path, message in [
        (write(tmp_path / "a.xls", b"\xd0\xcf\x11\xe0\xa1\xb1"), r"old \.xls"),
        (write(tmp_path / "ods.zip", {"content.xml": ""}), r"other than \.xlsx"),
        (edited(workbook(tmp_path, A=[["id"], ["a"]]), "</sheetData>", "<"), "damaged"),
    ]:
        with pytest.raises(UserError, match=f"{message}.*Save it as CSV"):
            read_roster(path)
