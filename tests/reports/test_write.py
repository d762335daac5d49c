import csv
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from classmark.errors import UserError
from classmark.gradebook.store import Gradebook
from classmark.reports import rewrite
from classmark.reports.names import page_names
from classmark.reports.write import write_reports
from classmark.results import Result
from reports.classroom import FAULT, NO_ROOT, NOTE, OUTLINE, fill, graded, mark, submission
from small_book import tell


@pytest.fixture
def book(tmp_path):
    late = submission("s1", days_late=2, warnings=("SECRET: also as s2",))
    entries = [
        (late, graded(NO_ROOT, notes=(NOTE,))),
        (submission("s2", name="Synthetic Zoë"), graded()),
        (submission("s3"), Result("no notebook")),
        (submission("s4"), FAULT),
    ]
    with fill(tmp_path, entries, absent=["s5"]) as book:
        yield book


def sheet(folder):
    with (folder / "grades.csv").open(encoding="utf-8", newline="") as stream:
        return list(csv.reader(stream))


def outputs(folder, read):
    paths = [folder / "grades.csv", *folder.rglob("*.html")]
    return {path.relative_to(folder).as_posix(): read(path) for path in paths}


def rewritten_by(book, folder):
    outputs(folder, lambda path: os.utime(path, (0, 0)))
    write_reports(book, folder)
    return {name for name, time in outputs(folder, os.path.getmtime).items() if time}


def test_the_sheet_leaves_unknown_scores_empty(book, tmp_path):
    mark(book, "s1", "why", 1.5)
    assert write_reports(book, tmp_path) == tmp_path / "report" / "index.html"
    assert [",".join(row) for row in sheet(tmp_path)] == [
        "student,file,distance,vote,bonus,why,auto,manual,penalty,total,possible,status",
        "s1,s1.ipynb,0,2,1,1.5,3,1.5,1.125,3.375,9,graded",
        "s2,s2.ipynb,4,2,1,,7,,0,7,9,graded",
        "s3,s3.ipynb,,,,,,,,,9,no notebook",
        "s4,s4.ipynb,4,,,,,,,,9,grader fault",
        "s5,,,,,,,,,,9,missing",
    ]


@pytest.mark.parametrize("text", ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1", " =1"])
def test_formulas_stay_text_in_the_sheet(tmp_path, text):
    with fill(tmp_path, [(submission(text), Result(text))]) as book:
        write_reports(book, tmp_path)
    student, file, *_, status = sheet(tmp_path)[1]
    assert (student, file, status) == (f"'{text}", f"'{text}.ipynb", f"'{text}")


def test_feedback_is_safe_to_send(book, tmp_path):
    mark(book, "s1", "distance", 2, reason="SECRET reason", comment="Half back.")
    mark(book, "s1", "why", 1, comment="Say which feature.")
    write_reports(book, tmp_path)
    for page in (tmp_path / "feedback").iterdir():
        text = page.read_text(encoding="utf-8")
        assert not any(word in text for word in ("SECRET", "<script", "../", "no_root"))
        assert ("Zoë" in text) == (page.stem == "s2")
    own = (tmp_path / "feedback/s1.html").read_text(encoding="utf-8")
    told = ("Cell 7, line 3", "Half back.", "Say which", "Late penalty (25%)", "got 25", "One step")
    assert all(text in own for text in told)
    assert "Why scale <code>X</code> when <b>units</b> &lt;differ&gt;?" in own
    staff = (tmp_path / "report/students/s1.html").read_text(encoding="utf-8")
    assert all(f"SECRET{word}" in staff for word in (" input", " output", " reason", ": also"))


def test_an_absent_student_has_a_page_only_once_staff_give_points(book, tmp_path):
    write_reports(book, tmp_path)
    assert not list(tmp_path.rglob("s5.html"))
    mark(book, "s5", "why", 1)
    write_reports(book, tmp_path)
    assert "No submission" in (tmp_path / "feedback/s5.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(("student", "words"), [("s3", "no notebook"), ("s4", "not a zero")])
def test_feedback_without_a_score_says_why(book, tmp_path, student, words):
    write_reports(book, tmp_path)
    page = (tmp_path / f"feedback/{student}.html").read_text(encoding="utf-8")
    assert words in page
    assert "Total" not in page


def test_only_what_changed_or_went_missing_is_rewritten(book, tmp_path):
    write_reports(book, tmp_path)
    assert rewritten_by(book, tmp_path) == set()
    shared = {"grades.csv", "report/index.html"}
    mark(book, "s2", "why", 3)
    assert rewritten_by(book, tmp_path) == shared | {"feedback/s2.html", "report/students/s2.html"}
    (tmp_path / "feedback/s3.html").unlink()
    assert rewritten_by(book, tmp_path) == shared | {"feedback/s3.html", "report/students/s3.html"}
    tell(book, outline=replace(OUTLINE, title="Another title"))
    assert len(rewritten_by(book, tmp_path)) == 10


def test_an_unchanged_class_does_not_load_the_templates(book, tmp_path):
    write_reports(book, tmp_path)
    program = """if True:
        import sys, pathlib
        from classmark.gradebook.store import Gradebook
        from classmark.reports.write import write_reports
        folder = pathlib.Path(sys.argv[1])
        write_reports(Gradebook.open(folder), folder)
        sys.exit("jinja2" in sys.modules)"""
    subprocess.run([sys.executable, "-c", program, tmp_path], check=True)


def test_a_run_killed_while_writing_is_made_good(book, tmp_path):
    write_reports(book, tmp_path)
    mark(book, "s2", "why", 3, comment="Well argued.")
    program = """if True:
        import os, sys, pathlib
        from classmark.gradebook.store import Gradebook
        from classmark.reports.write import write_reports
        move = pathlib.Path.replace
        pathlib.Path.replace = lambda a, b: os._exit(9) if "feedback" in b.parts else move(a, b)
        folder = pathlib.Path(sys.argv[1])
        write_reports(Gradebook.open(folder), folder)"""
    assert subprocess.run([sys.executable, "-c", program, tmp_path]).returncode == 9
    assert list(tmp_path.rglob("*.part"))
    assert (tmp_path / "feedback/s2.html").read_bytes().endswith(b"</html>")
    write_reports(book, tmp_path)
    assert not list(tmp_path.rglob("*.part"))
    assert b"Well argued." in (tmp_path / "feedback/s2.html").read_bytes()


def test_writers_at_once_leave_the_latest_marks(book, tmp_path):
    def mark_and_write(student):
        with Gradebook.open(tmp_path) as own:
            for points in (1, 2, 3):
                mark(own, student, "why", points)
                write_reports(own, tmp_path)

    with ThreadPoolExecutor() as pool:
        list(pool.map(mark_and_write, ["s1", "s2"]))
    assert [row[5] for row in sheet(tmp_path)[1:3]] == ["3", "3"]


def test_forked_writers_give_the_same_files(book, tmp_path, monkeypatch):
    monkeypatch.setattr(rewrite, "ALONE", 0)
    monkeypatch.setattr(rewrite, "BATCH", 1)
    for jobs in (1, 2):
        write_reports(book, tmp_path / str(jobs), jobs)
    one, two = (outputs(tmp_path / jobs, lambda path: path.read_bytes()) for jobs in "12")
    assert one == two


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_file_that_cannot_be_written_is_named(book, tmp_path, monkeypatch, jobs):
    monkeypatch.setattr(rewrite, "ALONE", 0)
    monkeypatch.setattr(rewrite, "BATCH", 1)
    (tmp_path / "feedback/s2.html").mkdir(parents=True)
    with pytest.raises(UserError, match=r"Cannot write \S+s2\.html:"):
        write_reports(book, tmp_path, jobs)


def test_a_renamed_page_goes_and_staffs_own_files_stay(book, tmp_path):
    write_reports(book, tmp_path)
    (tmp_path / "feedback/letter.html").write_text("Dear class")
    tell(book, submission("S1")._replace(received=submission("s1").received))
    write_reports(book, tmp_path)
    stems = sorted(page.stem.split("~")[0] for page in (tmp_path / "feedback").iterdir())
    assert stems == ["S1", "letter", "s2", "s3", "s4"]
    assert not (tmp_path / "feedback/s1.html").exists()


def test_ordinary_ids_name_their_pages():
    ids = ["12345", "synthetic_017", "Synthetic 018", "s.19@example.org", "Zoë", "学生", "index"]
    assert page_names(ids) == {student: f"{student}.html" for student in ids}


awkward = st.sampled_from(["..", "../a", "NUL", "con.x", "a", "A", "é", "e\u0301", "x" * 300, ""])


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.sets(awkward | st.text("aA./\\~:\0 _é", max_size=4)))
def test_page_names_are_safe_and_distinct(students):
    names = page_names(students).values()
    assert len({name.lower().replace("e\u0301", "é") for name in names}) == len(students)
    for name in names:
        assert not set(name) & set("/\\:\0")
        assert name.split(".")[0].lower() not in ("", "nul", "con")
        assert len(name.encode()) < 200
