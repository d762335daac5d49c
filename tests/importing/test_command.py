"""`classmark import` says what it did, or why it wrote nothing."""

import pytest

from classmark.cli import main
from originals import checking, code, make_course, question, raw, save, solution, text

WORKS = [solution("x = 2"), checking("assert x == 2")]
STUDENTS_COPY = solution("# YOUR CODE HERE\nraise NotImplementedError()")
STUDENTS_COPY.metadata.nbgrader["checksum"] = "0"
ONE_QUESTION = question("name: q1", code("x = 2 # SOLUTION"), code("assert x == 2"))


@pytest.fixture
def course(tmp_path, monkeypatch):
    course = make_course(tmp_path / "course")
    monkeypatch.chdir(course.root)
    return course


def test_it_reports_and_never_overwrites(course, tmp_path, capsys):
    source = save(tmp_path / "in/a.ipynb", *WORKS, checking("%timeit x", 2))
    assert main(["import", str(source), "--name", "one"]) == 0
    printed = capsys.readouterr().out
    assert "Tests converted: 1 of 2" in printed
    assert "cell 3: Not converted: the test uses a magic" in printed
    (notebook := course.root / "assignments/one/one.ipynb").write_text("edited")
    assert main(["import", str(source), "--name", "ONE"]) == 1
    assert notebook.read_text() == "edited"


@pytest.mark.parametrize(
    ("cells", "told"),
    [
        ([code("x = 1")], "neither otter's"),
        ([text("```\nBEGIN QUESTION\nname: q1\n```")], "format that otter dropped"),
        ([STUDENTS_COPY], "cell 1: this is a copy for students"),
        ([solution("### BEGIN SOLUTION\nx = 1")], "cell 1: BEGIN SOLUTION has no END"),
        ([WORKS[0], checking("assert x", 0)], "no test has points"),
        ([WORKS[0], checking("assert x", "many")], "cell 2: its points are 'many'"),
        ([WORKS[0], checking("assert x == 3")], "none of its tests could be converted"),
        ([code("import no_such_library"), *WORKS], "cell 1: this imports no_such_library"),
        ([text("Hello"), solution("x = 1 / 0"), WORKS[1]], "cell 2: ZeroDivisionError"),
        (ONE_QUESTION[:-1], "cell 1: this question never ends"),
        (ONE_QUESTION * 2, "q1 names two questions"),
        ([raw("# BEGIN QUESTION\nname: [q1")], "cell 1: otter cannot read this"),
        ([raw("# ASSIGNMENT CONFIG\nfiles: [../key]"), *ONE_QUESTION], "outside the notebook's"),
        ([raw("# ASSIGNMENT CONFIG\nfiles: [a.csv]"), *ONE_QUESTION], "a.csv is missing"),
    ],
)
def test_a_refusal_names_its_cause_and_leaves_nothing(course, tmp_path, capsys, cells, told):
    copies = [type(cell)(cell, id=f"c{n}") for n, cell in enumerate(cells)]
    source = save(tmp_path / "in/a.ipynb", *copies)
    assert main(["import", str(source), "--name", "one"]) == 1
    assert told in capsys.readouterr().err
    assert [path.name for path in course.root.iterdir()] == ["course.toml"]
