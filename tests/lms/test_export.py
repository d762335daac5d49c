import pytest

from classmark.errors import UserError
from classmark.gradebook.store import Gradebook
from classmark.gradebook.submission import Part, Submission
from classmark.lms.export import export_sheet
from classmark.results import GRADED, Result
from lms_files import NAMES, OUTLINE, download, find, row, sheet, write

SYSTEMS = ["canvas", "moodle", "blackboard", "brightspace"]


def export(tmp_path, lms, content, totals=(20, 12.5, 0), column=None):
    found = find(write(tmp_path / "x.zip", download(lms, "a", "b", "c")))
    rows = [row(s, total) for s, total in zip(found.values(), totals, strict=True)]
    return export_sheet(rows, OUTLINE, lms, write(tmp_path / "sheet.csv", content), column)


def handed_in(student, **fields):
    return Submission(student, f"{student}.ipynb", (Part("a", "a"),), **fields)


def written(lms):
    return ("20.00", "12.50", "0.00", "") if lms in SYSTEMS[:2] else ("20", "12.5", "0", "")


@pytest.mark.parametrize("lms", SYSTEMS)
@pytest.mark.parametrize("source", [None, "gradescope"])
def test_from_download_to_sheet(tmp_path, lms, source):
    found = find(write(tmp_path / "x.zip", download(source or lms, "a", "b", "c")))
    with Gradebook.create(tmp_path / "grades", OUTLINE) as book:
        book.enrol(found.values())
        for student, score in zip(found, (20.0, 12.5, 0.0), strict=True):
            book.store(student, "key", Result(GRADED, score))
        done = export_sheet(book.rows(), book.outline, lms, write(tmp_path / "s.csv", sheet(lms)))
    assert done.content == sheet(lms, written(lms)).encode()
    assert done.filled == 3 and not done.not_in_sheet
    assert ["Elm" in student for student in done.not_in_gradebook] == [True]


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be", "utf-8", "cp1252"])
@pytest.mark.parametrize("lms", SYSTEMS)
def test_nothing_else_changes(tmp_path, lms, encoding):
    def saved(text):
        mark = "" if encoding == "cp1252" else "\ufeff"
        return (mark + "Spring term\r\n\r\n" + text.lstrip("\ufeff").rstrip()).encode(encoding)

    assert export(tmp_path, lms, saved(sheet(lms))).content == saved(sheet(lms, written(lms)))


def test_ids_that_were_saved_as_decimals(tmp_path):
    assert export(tmp_path, "canvas", sheet("canvas").replace(",101,", ",101.0,")).filled == 3


def test_a_german_worksheet(tmp_path):
    def german(grades):
        return (
            "ID;Vollständiger Name;E-Mail-Adresse;Status;Bewertung;Bestwertung;Geändert\n"
            + "".join(
                f"Teilnehmer/in{101 + n};{NAMES[n]};;Abgegeben;{grade};20,00;-\n"
                for n, grade in enumerate(grades)
            )
        )

    done = export(tmp_path, "moodle", german(["", "", ""]))
    assert done.content.decode() == german(["20,00", "12,50", "0,00"])


@pytest.mark.parametrize("lms", SYSTEMS)
def test_another_maximum_is_scaled_to_openly(tmp_path, lms):
    done = export(tmp_path, lms, sheet(lms, maximum=100), totals=(4, 2.5, 0))
    assert done.content == sheet(lms, written(lms), maximum=100).encode()
    assert "scaled" in done.notes[0]


def test_unfinished_work_is_never_a_zero(tmp_path):
    rows = [
        row(handed_in("s101"), 5, unmarked=("why",)),
        row(handed_in("s102"), None, status="not a notebook"),
        row(Submission("s103", ""), None, status="missing"),
        row(handed_in("stranger"), 20),
    ]
    template = write(tmp_path / "s.csv", sheet("canvas", ("", "3.00", "", "")))
    done = export_sheet(rows, OUTLINE, "canvas", template)
    assert done.content == template.read_bytes()
    assert done.unmarked == ["Synthetic, Ash (101): why"]
    assert done.ungradable == ["Synthétic, Birch (102), whose cell still says 3.00: not a notebook"]
    assert done.missing == ["Synthetic, Cedar (103)"]
    assert "  stranger (stranger.ipynb)" in done.summary()


def test_excused_stays_and_a_replaced_grade_is_named(tmp_path):
    done = export(tmp_path, "canvas", sheet("canvas", ("EX", "3.00", "0", "7.00")))
    assert done.content == sheet("canvas", ("EX", "12.50", "0", "7.00")).encode()
    assert done.replaced == ["Synthétic, Birch (102): 3.00 became 12.50"]
    assert done.locked == ["Synthetic, Ash (101)"]


def test_extra_credit_is_cut_for_moodle_only(tmp_path):
    assert b",22.00," in export(tmp_path, "canvas", sheet("canvas"), (22, 0, 0)).content
    done = export(tmp_path, "moodle", sheet("moodle"), (22, 12.5, 0))
    assert done.capped and done.content == sheet("moodle", written("moodle")).encode()


def test_two_graded_files_for_one_line_fill_nothing(tmp_path):
    files = {"s101.ipynb": "", "s101.zip": "", "s102.ipynb": "", "s102.pdf": ""}
    found = find(write(tmp_path / "x", files))
    rows = [row(s, None if s.file.endswith(".pdf") else 5) for s in found.values()]
    done = export_sheet(rows, OUTLINE, "canvas", write(tmp_path / "s.csv", sheet("canvas")))
    assert done.content == sheet("canvas", ("", "5.00", "", "")).encode()
    assert len(done.contested) == 1


def test_namesakes_get_no_grade_by_name(tmp_path):
    done = export(tmp_path, "brightspace", sheet("brightspace").replace("Elm", "Ash"))
    assert (done.filled, done.not_in_sheet) == (2, ["101 (Ash Synthetic)"])


def test_a_moodle_team_fills_its_members_lines(tmp_path):
    def worksheet(grade):
        return (
            "Identifier,Full name,Status,Group,Grade,Maximum Grade\n"
            f"Participant 1,Ash,,Red,,20\nParticipant 2,Birch,,Blue,{grade},20\n"
            f"Participant 3,Cedar,,Blue,{grade},20\n"
        )

    (team,) = find(write(tmp_path / "x.zip", {"Blue_1_assignsubmission_file/a.ipynb": ""})).values()
    done = export_sheet([row(team, 9)], OUTLINE, "moodle", write(tmp_path / "s", worksheet("")))
    assert done.content.decode() == worksheet("9")


def test_choosing_the_column(tmp_path):
    content = sheet("canvas").replace("HW 1: KNN", "Homework")
    with pytest.raises(UserError, match=r"--column.*'Quiz \(7\)', 'Homework \(8\)'"):
        export(tmp_path, "canvas", content)
    assert export(tmp_path, "canvas", content, column="homework").column == "Homework (8)"
    with pytest.raises(UserError, match="no grade column like 'ID'"):
        export(tmp_path, "canvas", content, column="ID")
    with pytest.raises(UserError, match="--column"):
        export(tmp_path, "brightspace", sheet("brightspace", "1234").replace("KNN", "Exam"))


@pytest.mark.parametrize(
    ("lms", "content", "message"),
    [
        ("moodle", sheet("blackboard"), "Identifier"),
        ("canvas", sheet("moodle"), "lacks Canvas's"),
        ("brightspace", sheet("canvas"), "Canvas's sheet"),
        ("moodle", sheet("moodle").replace("Maximum Grade", "Scale"), "scale"),
        ("brightspace", "OrgDefinedId,knn Points Grade\n#5,\n", "Nobody"),
        ("moodle", sheet("moodle", maximum="about 20"), "no number"),
    ],
    ids=range(6),
)
def test_the_wrong_sheet(tmp_path, lms, content, message):
    with pytest.raises(UserError, match=message):
        export(tmp_path, lms, content)
