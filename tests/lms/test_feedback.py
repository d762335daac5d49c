"""The zip of feedback pages, and whom each LMS would give them to. Every name is synthetic."""

import io
import re
import tarfile
import zipfile

import nbformat
import pytest
from msgspec.structs import replace

from classmark.errors import UserError
from classmark.gradebook.people import Person
from classmark.gradebook.submission import Submission
from classmark.lms.feedback import write_feedback
from journey import classmark, grades, work
from lms_files import download, row, write


def sent(student, source, file, name="", total=10.0, **fields):
    fields = {"sender": student, "person": Person(name=name), "work": file} | fields
    return row(Submission(student, file=file, files=("knn.ipynb",), source=source, **fields), total)


def members(content):
    with zipfile.ZipFile(content) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


@pytest.fixture
def export(tmp_path):
    def render(row):
        return f"{row.submission.name or row.submission.student}: {row.total}".encode()

    def export(lms, *rows):
        by_student = {row.submission.student: row for row in rows}
        everyone, target = [row.submission for row in rows], tmp_path / "feedback.zip"
        lines = write_feedback(everyone, by_student.__getitem__, render, lms, target)
        return members(target), "\n".join(lines)

    return export


def test_canvas_finds_the_user_and_the_upload_in_the_first_two_numbers(export):
    files, _ = export(
        "canvas",
        sent("101", "canvas", "x.zip/ash_LATE_101_9001_7_link.py"),
        sent("103", "canvas", "team_2_103_9003_knn.py"),
        sent("104", "canvas", "2_104_9004_knn.py"),
        sent("anon_aB3", "canvas", "LATE_anon_aB3_9005_knn.py"),
    )
    assert files == {
        "ash_101_9001_feedback.html": b"101: 10.0",
        "team2_103_9003_feedback.html": b"103: 10.0",
        "student2_104_9004_feedback.html": b"104: 10.0",
        "anon_aB3_9005_feedback.html": b"anon_aB3: 10.0",
    }


def test_a_canvas_page_opens_under_the_name_of_the_students_upload(export):
    files, _ = export(
        "canvas",
        sent("101", "canvas", "ash_101_9001_knn.ipynb"),
        sent("102", "canvas", "birch_102_9002_knn_hand_in.ZIP"),
    )
    shown = nbformat.reads(files["ash_101_9001_feedback.ipynb"].decode(), 4)
    nbformat.validate(shown)
    assert shown.cells[0].outputs[0].data["text/html"] == "101: 10.0"
    inner = io.BytesIO(files["birch_102_9002_feedback.zip"])
    assert members(inner) == {"feedback.html": b"102: 10.0"}


def test_moodle_gets_the_number_after_the_only_underscore(export):
    listed = Person(name="Elm_7/Synthetic", lms_ids={"moodle": "104"})
    files, _ = export(
        "moodle",
        sent("101", "moodle", "x/Ash Synthétic_101_assignsubmission_file"),
        sent("102", "moodle", "x/b_7_Birch_102_assignsubmission_file_knn.ipynb"),
        sent("elm", "", "elm.ipynb", person=listed),
    )
    assert files == {
        "Ash Synthétic_101_assignsubmission_file_/feedback.html": b"101: 10.0",
        "b 7 Birch_102_assignsubmission_file_/feedback.html": b"102: 10.0",
        "Elm 7 Synthetic_104_assignsubmission_file_/feedback.html": b"Elm_7/Synthetic: 10.0",
    }


def test_a_participants_number_is_never_sent_where_moodle_expects_a_teams(export):
    files, lines = export(
        "moodle",
        sent("1", "moodle", "Team 1_5_assignsubmission_file", person=Person(group="Team 1")),
        sent("2", "moodle", "Default group_assignsubmission_file"),
        sent("elm", "", "elm.ipynb", person=Person(lms_ids={"moodle": "6"})),
    )
    assert list(files) == ["Team 1_5_assignsubmission_file_/feedback.html"]
    assert "default group: 2." in lines
    assert "did not come from Moodle: elm." in lines


def test_brightspace_gets_its_own_names_back(export):
    files, _ = export(
        "brightspace",
        sent("6", "brightspace", "x.zip/6-77 - Ash - Oct 9, 2027 922 PM"),
        sent("7", "brightspace", "7-77 - Birch - Oct 9, 2027 922 PM - knn - final.ipynb"),
    )
    assert files == {
        "6-77 - Ash - Oct 9, 2027 922 PM/feedback.html": b"6: 10.0",
        "7-77 - Birch - Oct 9, 2027 922 PM - feedback.html": b"7: 10.0",
    }


@pytest.mark.parametrize(
    ("lms", "first", "second"),
    [
        ("moodle", "Team_5_assignsubmission_file", "Team_5_assignsubmission_file"),
        ("brightspace", "5-77 - Team - Oct 9, 2027 922 PM", "5-77 - Team - Oct 9, 2027 922 PM"),
        ("canvas", "ash_101_9001_knn.py", "birch_102_9001_knn.py"),
    ],
)
def test_a_group_gets_one_page_and_only_if_it_is_true_of_all(export, lms, first, second):
    ash = sent("101", lms, first, "Ash", work="w")
    birch = sent("102", lms, second, "Birch", work="w")
    files, lines = export(lms, ash, birch)
    assert list(files.values()) == [b"Ash, Birch: 10.0"]
    assert "1 page for 2 students" in lines
    with pytest.raises(UserError, match=r"theirs differ.*: Ash \(101\), Birch \(102\)"):
        export(lms, ash, replace(birch, total=9.0))
    with pytest.raises(UserError, match="different work"):
        export(lms, ash, sent("102", lms, second, "Birch", work="other"))


def test_canvas_members_whose_counted_attempts_differ_get_no_page(export):
    group = {"team": "t", "person": Person(group="Team")}
    rows = [sent(f"10{n}", "canvas", f"s_10{n}_900{n}_knn.py", **group) for n in (1, 2)]
    with pytest.raises(UserError, match="different work"):
        export("canvas", *rows)


def test_who_is_left_out_and_why(export):
    ready, waiting, new, fault = (
        sent(f"10{n}", "canvas", f"s_10{n}_900{n}_knn.py") for n in range(4)
    )
    files, lines = export(
        "canvas",
        ready,
        replace(waiting, unmarked=("why",)),
        row(new.submission, None, status="not graded yet"),
        replace(fault, result=replace(fault.result, retry=True)),
        sent("104", "canvas", "s_104_text.html"),
        sent("mail\x1b", "", "mail_105_9005_knn.ipynb"),
        row(Submission("106"), None, status="missing"),
    )
    assert list(files) == ["s_100_9000_feedback.html"]
    for line in (
        "waits for a mark: 101.",
        "not graded yet: 102, 103.",
        "`classmark push`: 104.",
        "did not come from Canvas: mail\\x1b.",
        "nothing was handed in: 106.",
    ):
        assert line in lines


def test_a_refusal_leaves_an_earlier_zip_as_it_was(export, tmp_path):
    ash = sent("101", "canvas", "ash_101_9001_knn.py")
    before, _ = export("canvas", ash)
    with pytest.raises(UserError, match="Blackboard has no upload"):
        export("blackboard", ash)
    with pytest.raises(UserError, match="no page to send to Moodle"):
        export("moodle", ash)
    assert [members(path) for path in tmp_path.iterdir()] == [before]


@pytest.mark.slow
@pytest.mark.parametrize("lms", ["canvas", "moodle", "brightspace"])
def test_from_a_download_to_its_feedback_zip(lms, built_course, knn_release, tmp_path):
    # The template has nothing to mark, unlike the solution.
    with zipfile.ZipFile(knn_release / "student.zip") as archive:
        (blank,) = (archive.read(n) for n in archive.namelist() if n.endswith("knn.ipynb"))
    handed_in = write(tmp_path / "x.zip", download(lms, blank, work(knn_release), blank))
    out, target = tmp_path / "grades", tmp_path / "feedback.zip"
    classmark("grade", "knn", handed_in, "--out", out, cwd=built_course)
    assert list(grades(out)) == ["101", "102", "103"]
    said = classmark("export", out, "--to", lms, "--feedback", target, cwd=tmp_path).stderr
    assert re.search(r"waits for a mark: .*\(102\)\.", said)
    pages = sorted(members(target).items())
    for (name, page), number, person in zip(pages, ("101", "103"), (b"ash", b"cedar"), strict=True):
        assert number in name
        assert re.search(rb"<h1>[^<]*" + person, page, re.IGNORECASE)
        assert b"Class report" not in page


@pytest.mark.slow
def test_a_notebook_in_a_tar_is_graded(built_course, knn_release, tmp_path):
    folder = write(
        tmp_path / "class", {"birch.ipynb": work(knn_release), "elm.7z": b"7z\xbc\xaf'\x1c"}
    )
    with tarfile.open(folder / "ash.tar.xz", "w:xz") as archive:
        archive.add(folder / "birch.ipynb", "hw/knn.ipynb")
    classmark("grade", "knn", folder, "--out", tmp_path / "grades", cwd=built_course, code=None)
    found = grades(tmp_path / "grades")
    assert found["ash"]["status"] == "graded"
    assert found["ash"]["total"] == found["birch"]["total"]
    assert "a zip is needed" in found["elm"]["status"]


@pytest.mark.slow
def test_a_teams_page_is_withheld_once_a_member_has_an_extension(built_course, tmp_path):
    def export(*options, code):
        classmark("grade", "knn", handed_in, "--out", out, *options, cwd=built_course)
        return classmark("export", out, "--to", "moodle", "--feedback", target, code=code).stderr

    with zipfile.ZipFile(built_course / "dist/knn/student.zip") as archive:
        (blank,) = (archive.read(n) for n in archive.namelist() if n.endswith("knn.ipynb"))
    handed_in = write(tmp_path / "x.zip", {"Team 1_5_assignsubmission_file/knn.ipynb": blank})
    lines = ["Identifier,Full name,Group,Grade,Last modified (submission)"] + [
        f'Participant {number},{name} Synthetic,Team 1,,"Monday, 15 March 2027, 9:22 PM"'
        for number, name in ((11, "Ash"), (12, "Birch"))
    ]
    roster = write(tmp_path / "roster.csv", "\n".join(lines))
    out, target = tmp_path / "grades", tmp_path / "feedback.zip"
    assert "1 page for 2 students" in export("--roster", roster, "--due", "2027-03-14", code=0)
    page = members(target)["Team 1_5_assignsubmission_file_/feedback.html"]
    assert b"Ash Synthetic, Birch Synthetic" in page
    extensions = write(tmp_path / "extensions.csv", "student,days\nAsh Synthetic,3\n")
    assert "theirs differ" in export("--extensions", extensions, code=None)
