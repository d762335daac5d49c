import csv
import io
import os
import pty
import subprocess
import zipfile

import pytest
from msgspec.structs import replace

from classmark.cli import main
from classmark.gradebook.senders import Arrival
from classmark.gradebook.store import Gradebook
from journey import CLASSMARK
from lms_files import write
from small_book import OUTLINE, arrival, graded_book, mark, result, store, tell

SHEET = "Student,ID,SIS Login ID,Section,KNN (1),Homework (2)\nA,1,s001,,{},{}\nB,2,s002,,,\n"
FILL = ["--to", "canvas", "--template", "sheet.csv"]


@pytest.fixture(autouse=True)
def term(tmp_path, monkeypatch):
    """Two assignments, in which only s001 is marked."""
    monkeypatch.chdir(tmp_path)
    for name, points in (("knn", 3), ("trees", 1)):
        outline = replace(OUTLINE, name=name, title=name)
        with graded_book(tmp_path / "grades" / name, ("s001", "s002"), outline) as book:
            mark(book, points=points)
    write(tmp_path / "sheet.csv", SHEET.format("", ""))


def files(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_one_assignment(tmp_path, capfd):
    assert main(["export", "grades/knn", *FILL]) == 0
    out, err = capfd.readouterr()
    assert out == SHEET.format(7, "") and "B (2): why_scale" in err
    assert main(["export", "grades/knn", *FILL, "--column", "Homework", "--out", "o.csv"]) == 0
    assert (tmp_path / "o.csv").read_text() == SHEET.format("", 7)


@pytest.mark.parametrize(
    ("columns", "grades", "said"),
    [
        ([], (7, ""), "--column trees=HEADING"),
        (["--column", "trees=Homework"], (7, 5), "trees: Filled in 1 grade"),
        (["--column", "trees=KNN", "--column", "knn="], (5, ""), "Filled in 1 grade"),
    ],
)
def test_a_term_in_one_sheet(capfd, columns, grades, said):
    assert main(["export", "grades", *FILL, *columns]) == 0
    out, err = capfd.readouterr()
    assert out == SHEET.format(*grades) and said in err


def test_the_term_table(tmp_path):
    assert main(["export", "grades", "--out", "term.csv"]) == 0
    first, second = csv.DictReader(io.StringIO((tmp_path / "term.csv").read_text("utf-8-sig")))
    assert list(first.values()) == ["s001", "Synthetic s001", "", "7", "5", "12", "20", ""]
    assert second["total"] == "" and second["unfinished"].startswith("knn: unmarked (4 so far)")


@pytest.fixture
def from_moodle(tmp_path):
    """Ash is participant 1 of one assignment, and a namesake is participant 1 of the other."""
    for name in ("knn", "trees"):
        sender, received = arrival("1", name="Ash Synthetic")
        with Gradebook.create(tmp_path / "moodle" / name) as book:
            handed_in = Arrival(replace(sender, source="moodle"), received)
            tell(book, handed_in, outline=replace(OUTLINE, name=name))
            store(book, "1", result())
            mark(book, "1", points=3)
    write(tmp_path / "w.csv", "Identifier,Full name,Grade\nParticipant 1,Ash Synthetic,\n")


def test_moodles_numbers_link_nobody_across_assignments(from_moodle, capfd):
    assert main(["export", "moodle"]) == 0
    out, err = capfd.readouterr()
    assert out.count("Ash Synthetic") == 2 and "On several lines" in err


@pytest.mark.parametrize("sheet", [[], ["--template", "w.csv", "--out", "o.csv"]])
def test_feedback_alone_or_with_the_sheet(from_moodle, tmp_path, sheet):
    assert main(["export", "moodle/knn", "--to", "moodle", "--feedback", "f.zip", *sheet]) == 0
    with zipfile.ZipFile(tmp_path / "f.zip") as archive:
        assert ["_1_" in name for name in archive.namelist()] == [True]
    assert not sheet or (tmp_path / "o.csv").read_text().endswith("Synthetic,7\n")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("grades --template sheet.csv", "needs --to"),
        ("grades/knn --feedback f.zip", "needs --to"),
        ("grades --to canvas", "needs --template or --feedback"),
        ("grades --column a", "--column names"),
        ("grades --to canvas --feedback f.zip", "one assignment"),
        ("grades/knn --to canvas --feedback f.zip --out o.csv", "--out is for"),
        ("grades/knn --to canvas --feedback sheet.csv", "ends in .zip"),
        ("grades --out o.xlsx", "ends in .csv"),
        ("nowhere", "nowhere"),
        ("grades FILL --column Homework", "one of knn, trees"),
        ("grades/knn FILL --column a --column knn=b", "twice"),
        ("grades/knn FILL --out grades/../sheet.csv", "overwrite the template"),
        ("grades/knn FILL --out link.csv", "overwrite the template"),
        ("grades/knn FILL --out grades/trees/gradebook.sqlite", "file of the gradebook"),
        ("grades --out grades/knn/gradebook-format-1.sqlite", "file of the gradebook"),
        ("grades --out grades/knn/grades.csv", "file of the gradebook"),
        ("grades --out grades", "not a file"),
        ("grades/knn FILL --out none/o.csv --feedback f.zip", "no folder"),
        ("grades/knn FILL --column Exam --out o.csv --feedback f.zip", "no grade column"),
        ("grades/knn FILL --out o.csv --feedback f.zip", "Canvas"),
    ],
)
def test_a_failed_export_writes_nothing(tmp_path, capfd, arguments, message):
    (tmp_path / "link.csv").symlink_to("sheet.csv")
    before = files(tmp_path)
    assert main(["export", *arguments.replace("FILL", " ".join(FILL)).split()]) == 1
    out, err = capfd.readouterr()
    assert message in err and not out and files(tmp_path) == before


@pytest.mark.parametrize(
    ("old", "new", "code"),
    [("B,2,s002,,", "B\x1b[2J,2,s002,,\x1b[2J", 0), (",s00", "\x1b[2J,x", 1)],
    ids=["sheet and summary", "error"],
)
def test_control_codes_never_reach_a_terminal(tmp_path, old, new, code):
    write(tmp_path / "sheet.csv", SHEET.format("", "").replace(old, new))
    screen, terminal = pty.openpty()
    command = [*CLASSMARK, "export", "grades/knn", *FILL]
    assert subprocess.run(command, stdout=terminal, stderr=terminal).returncode == code
    os.close(terminal)
    shown = os.read(screen, 10_000)
    os.close(screen)
    assert b"\\x1b[2J" in shown and b"\x1b" not in shown
