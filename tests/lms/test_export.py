import pytest
from msgspec.structs import replace
from openpyxl import Workbook

from classmark.errors import UserError
from classmark.gradebook.people import Person
from classmark.gradebook.submission import Submission
from classmark.lms.export import export_sheet
from classmark.lms.totals import Total, Totals
from lms_files import NAMES, OUTLINE, sheet, write

SYSTEMS = ["canvas", "moodle", "blackboard", "brightspace"]


def total(student, points, name="", lms="", unmarked=(), status="graded", files=("a.ipynb",)):
    person = Person({"student": student}, name, {lms: student} if lms else {})
    return Total(Submission(student, person, f"{student}.ipynb", files), points, unmarked, status)


def three(lms, points=(20, 12.5, 0)):
    """The first three of NAMES, as that LMS's download knows them."""
    prefix = "s_" if lms == "blackboard" else ""
    return [total(f"{prefix}{101 + n}", p, NAMES[n], lms) for n, p in enumerate(points)]


@pytest.fixture
def export(tmp_path):
    def run(lms, content, totals=None, column=None):
        knn = Totals(OUTLINE, three(lms) if totals is None else totals)
        template = write(tmp_path / "sheet.csv", content)
        done = export_sheet({"knn": knn}, lms, template, column and {"knn": column})
        return done.content, done.columns["knn"]

    return run


def written(lms):
    return ("20.00", "12.50", "0.00", "") if lms in SYSTEMS[:2] else ("20", "12.5", "0", "")


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be", "utf-8", "cp1252"])
@pytest.mark.parametrize("lms", SYSTEMS)
def test_only_the_grades_change(export, lms, encoding):
    def saved(text):
        mark = "" if encoding == "cp1252" else "\ufeff"
        return (mark + "Spring term\r\n\r\n" + text.lstrip("\ufeff").rstrip()).encode(encoding)

    content, column = export(lms, saved(sheet(lms)))
    assert content == saved(sheet(lms, written(lms)))
    assert column.filled == 3 and not column.roll.not_in_lms
    assert ["Elm" in student for student in column.roll.not_in_gradebook] == [True]
    assert len(column.by_name) == (3 if lms == "brightspace" else 0)


def test_ids_that_were_saved_as_decimals(export):
    assert export("canvas", sheet("canvas").replace(",101,", ",101.0,"))[1].filled == 3


@pytest.mark.parametrize(
    ("maximum", "grades"), [("20,00", ["20,00", "12,50", ""]), ("20", ["20", "12,5", ""])]
)
def test_a_translated_worksheet(export, maximum, grades):
    def german(grades):
        return "ID;Name;Adresse;Status;Bewertung;Bestwertung;Änderbar;Abgabe;Bewertet\n" + "".join(
            f"Teilnehmer/in{101 + n};{NAMES[n]};;Abgegeben;{grade};{maximum};{changeable};-;-\n"
            for n, (grade, changeable) in enumerate(zip(grades, ["Ja", "Ja", "Nein"], strict=True))
        )

    content, column = export("moodle", german(["", "", ""]))
    assert content.decode() == german(grades)
    assert column.locked == ["Cedar Synthetic (103)"]


@pytest.mark.parametrize("lms", SYSTEMS)
def test_another_maximum_is_scaled_to_openly(export, lms):
    content, column = export(lms, sheet(lms, maximum=100), three(lms, (4, 2.5, 0)))
    assert content == sheet(lms, written(lms), maximum=100).encode()
    assert "scaled" in column.notes[0]


@pytest.mark.parametrize(
    ("label", "maximum", "grade"),
    [
        ("Total Pts", "up to 1,000", "750"),
        ("Total Pts", "1,499", "1124.25"),
        ("Total Pts", "1,000.5", "750.38"),
        ("Total Pts", "12.125", "9.09"),
        ("Punkte", "bis zu 1.000", "750"),
        ("Points", "1\u202f000", "750"),
    ],
)
def test_blackboards_thousands(export, label, maximum, grade):
    def saved(grade):
        return sheet("blackboard", (grade, "", "", ""), maximum).replace("Total Pts", label)

    assert export("blackboard", saved(""), three("blackboard", [15]))[0] == saved(grade).encode()


def test_canvass_thousands(export):
    content = sheet("canvas").replace("20.00", '"1,000.00"')
    assert b",750.00," in export("canvas", content, three("canvas", [15]))[0]


def test_unfinished_work_is_never_a_zero(export):
    totals = [
        total("s101", 5, unmarked=("why",)),
        total("s102", None, status="not a notebook"),
        total("s103", None, status="missing", files=()),
        total("stranger", 20),
    ]
    template = sheet("canvas", ("", "3.00", "", ""))
    content, done = export("canvas", template, totals, "HW 1: KNN")
    assert content == template.encode()
    assert done.roll.unmarked == ["Synthetic, Ash (101): why"]
    assert done.roll.ungradable == [
        "Synthétic, Birch (102), whose cell still says 3.00: not a notebook"
    ]
    assert done.roll.missing == ["Synthetic, Cedar (103)"]
    assert "  stranger (stranger.ipynb)" in done.summary()


@pytest.mark.parametrize("cell", ["EX", "complete", "incomplete", "N/A", "B+", "85%"])
def test_what_is_no_number_stays_and_a_replaced_grade_is_named(export, cell):
    content, done = export("canvas", sheet("canvas", (cell, "3.00", "0", "7")), column="HW 1: KNN")
    assert content == sheet("canvas", (cell, "12.50", "0", "7")).encode()
    assert done.replaced == ["Synthétic, Birch (102): 3.00 became 12.50"]
    assert done.not_numbers == [f"Synthetic, Ash (101): {cell}"]


def test_blackboards_cells_that_wait_for_a_grade(export):
    waiting = ("Needs Grading", "Needs Grading(3.00)", "In Progress", "")
    content, _ = export("blackboard", sheet("blackboard", waiting))
    assert content == sheet("blackboard", written("blackboard")).encode()


def test_extra_credit_is_cut_for_moodle_only(export):
    assert b",22.00," in export("canvas", sheet("canvas"), three("canvas", [22]))[0]
    content, done = export("moodle", sheet("moodle"), three("moodle", (22, 12.5, 0)))
    assert done.capped and content == sheet("moodle", written("moodle")).encode()


def test_two_graded_files_for_one_line_fill_nothing(export):
    totals = [total("s101", 5), total("S101", 6), total("s102", 5), total("S102", None)]
    content, done = export("canvas", sheet("canvas"), totals)
    assert content == sheet("canvas", ("", "5.00", "", "")).encode()
    assert len(done.roll.contested) == 1


def test_namesakes_get_no_grade_by_name(export):
    _, done = export("brightspace", sheet("brightspace").replace("Elm", "Ash"))
    assert (done.filled, done.roll.not_in_lms) == (2, ["101 (Ash Synthetic)"])


@pytest.mark.parametrize("lms", ["canvas", "moodle"])
def test_an_address_at_another_domain_is_another_person(export, lms):
    students = ["s101@alumni.example.org", "s102@example.edu", "s103@example.edu"]
    content, done = export(lms, sheet(lms), [total(student, 5) for student in students])
    assert content == sheet(lms, ("", "5.00", "5.00", "")).encode()
    assert [text.split()[0] for text in done.roll.not_in_lms] == students[:1]


def test_a_groups_row_fills_its_members_lines(export):
    def worksheet(grade):
        return (
            "Identifier,Full name,Status,Group,Grade,Maximum Grade\n"
            f"Participant 1,Ash,,Red,,20\nParticipant 2,Birch,,Blue,{grade},20\n"
            f"Participant 3,Cedar,,Blue,{grade},20\n"
        )

    content, _ = export("moodle", worksheet(""), [total("1", 9, "Blue", "moodle")])
    assert content.decode() == worksheet("9")


def titled(first, second, grades=("", "", "", "")):
    """The first column holds grades."""
    return sheet("canvas", grades).replace("HW 1: KNN", second).replace("Quiz (7)", f"{first} (7)")


@pytest.mark.parametrize(
    ("content", "column", "chosen"),
    [
        (titled("KNN reading quiz", "Homework 3"), "homework", "Homework 3 (8)"),
        (titled("KNN reading quiz", "Homework 3"), "KNN reading quiz", "KNN reading quiz (7)"),
        (titled("KNN reading quiz", "Nearest Neighbours", "1234"), None, "Nearest Neighbours (8)"),
        (titled("Quiz", "HW 1: KNN", ("EX", "N/A", "", "")), None, "HW 1: KNN (8)"),
        (titled("KNN", "KNN"), "KNN (8)", "KNN (8)"),
    ],
    ids=range(5),
)
def test_the_column_is_found(export, content, column, chosen):
    assert export("canvas", content, column=column)[1].heading == chosen


@pytest.mark.parametrize(
    ("content", "column", "message"),
    [
        (titled("KNN reading quiz", "Homework 3"), None, r"--column.*'Homework 3 \(8\)'"),
        (titled("KNN reading quiz", "HW 1: KNN"), None, "--column"),
        (titled("Quiz", "HW 1: KNN", ("", "", "", "complete")), None, "--column.*never replaces"),
        (titled("Quiz", "Homework"), None, r"--column.*'Quiz \(7\)', 'Homework \(8\)'"),
        (titled("KNN", "KNN"), None, "--column"),
        (titled("KNN reading quiz", "Homework 3"), "KNN", "its whole title"),
        (titled("Quiz", "Homework"), "ID", "no grade column like 'ID'"),
    ],
    ids=range(7),
)
def test_a_column_in_doubt_is_asked_for(export, content, column, message):
    with pytest.raises(UserError, match=message):
        export("canvas", content, column=column)


def test_a_lone_column_will_do_only_if_it_is_empty(export):
    assert export("brightspace", sheet("brightspace").replace("KNN", "Exam"))[1].filled == 3
    with pytest.raises(UserError, match="--column"):
        export("brightspace", sheet("brightspace", "1234").replace("KNN", "Exam"))


@pytest.mark.parametrize(
    ("lms", "content", "message"),
    [
        ("moodle", sheet("blackboard"), "Identifier"),
        ("canvas", sheet("moodle"), "lacks Canvas's"),
        ("brightspace", sheet("canvas"), "Canvas's sheet"),
        ("moodle", sheet("moodle").replace("Maximum Grade", "Scale"), "scale"),
        ("brightspace", "OrgDefinedId,knn Points Grade\n#5,\n", "Nobody"),
        ("moodle", sheet("moodle", maximum="about 20"), "no number"),
        ("blackboard", sheet("blackboard", maximum="1.125").replace("Pts", "Pkt"), "no number"),
    ],
    ids=range(7),
)
def test_the_wrong_sheet(export, lms, content, message):
    with pytest.raises(UserError, match=message):
        export(lms, content)


def test_a_workbook_is_not_filled_in(export, tmp_path):
    book = Workbook()
    book.active.append(["Username", "knn Points Grade"])
    book.save(tmp_path / "a.xlsx")
    with pytest.raises(UserError, match="is a workbook"):
        export("brightspace", (tmp_path / "a.xlsx").read_bytes())


@pytest.fixture
def term(tmp_path):
    def run(lms, content, names=("knn", "trees"), **headings):
        assignments = {
            name: Totals(replace(OUTLINE, name=name, title=""), [total("s1@example.edu", n)])
            for n, name in enumerate(names, 1)
        }
        return export_sheet(assignments, lms, write(tmp_path / "t.csv", content), headings)

    return run


def columns(*titles):
    headings = ",".join(f"{title} Points Grade" for title in titles)
    return f"Email,{headings}\ns1@example.edu{',' * len(titles)}\n"


def test_every_assignment_fills_its_own_column(term):
    names = ("knn", "knn_2", "trees", "svm")
    done = term("brightspace", columns("HW: KNN", "KNN 2", "Forests"), names, trees="Forests")
    assert done.text.endswith("s1@example.edu,1,2,3\n")
    assert done.without_column == ["svm"] and "--column svm=HEADING" in done.summary()[-1]


@pytest.mark.parametrize(
    ("content", "headings", "message"),
    [
        (columns("KNN and trees"), {}, "knn and trees would both"),
        (columns("A", "B"), {"knn": "A", "trees": "A"}, "would both"),
        (columns("KNN a", "KNN b", "Trees"), {}, "--column knn=HEADING"),
        (columns("A"), {}, "No column"),
    ],
    ids=range(4),
)
def test_a_terms_columns_in_doubt(term, content, headings, message):
    with pytest.raises(UserError, match=message):
        term("brightspace", content, **headings)


@pytest.mark.parametrize(
    "header",
    [
        "First name,Last name,ID number,Institution,Department,Email address,Quiz: KNN (Real),"
        "Assignment: KNN (Real),Assignment: KNN (Percentage),Trees (Real),Course total (Real)",
        "Vorname,Nachname,ID-Nummer,Institution,Abteilung,Adresse,Test: KNN (Punkte),"
        "Aufgabe: KNN (Punkte),Aufgabe: KNN (Prozentwert),Trees (Punkte),Kurs gesamt (Punkte)",
    ],
    ids=["en", "de"],
)
def test_moodles_gradebook_takes_several_and_its_worksheet_one(term, header):
    line = "\nAsh,Synthetic,7,,,s1@example.edu,4.00,{},-,{},4.00\n"
    assert term("moodle", header + line.format("-", "-")).text == header + line.format(1, 2)
    with pytest.raises(UserError, match="one assignment"):
        term("moodle", sheet("moodle"))
