"""Every mishap gets its deserved grade: alone or in a class, in one process or two, under load."""

import re

import pytest

from classmark.reports.text import render_result
from knn_notebooks import (
    POINTS,
    TEMPLATE,
    by_student,
    classmark,
    graded_in_another_order,
    make_course,
    read_results,
    read_sheet,
)
from machine import busy_machine
from mishaps import CASES


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    root = make_course(tmp_path_factory.mktemp("course"))
    (root / "class").mkdir()
    for name, case in CASES.items():
        (root / "class" / f"{name}{case.suffix}").write_bytes(case.content)
    return root


def grade(course, path, out, jobs):
    done = classmark("grade", "knn", path, "--out", out, "-j", jobs, cwd=course)
    assert done.returncode == 0, done.stderr
    return [row | {"file": ""} for row in read_sheet(out)]


@pytest.fixture(scope="module")
def batch(course):
    return grade(course, "class", course / "batch", 2)


@pytest.fixture(scope="module")
def results(course, batch):
    return read_results(course / "batch")


@pytest.mark.parametrize("name", CASES)
def test_deserved_grade(name, results):
    case, result = CASES[name], results[name]
    feedback = render_result(result, TEMPLATE.outline)
    assert case.status in result.status, result.staff_output
    if case.status != "graded":
        assert result.auto is None
        assert not result.retry
        return
    assert {q.name: q.score for q in result.questions} == POINTS | case.scores, feedback
    for words in case.says:
        assert re.search("|".join(map(re.escape, words.split("|"))), feedback), feedback
    assert any(note.attention for note in result.notes) == case.attention, feedback
    assert len(result.staff_output) < 30_000
    assert "def test_" not in result.staff_output


def test_clean_work_gets_no_notes(results):
    for name in ("right", "BOM", "saved by Colab", "magics and shell", "edits a plotting cell"):
        assert results[name].notes == (), name


def test_work_without_a_score_has_empty_cells(batch):
    unscored = [row for row in batch if row["status"] != "graded"]
    assert len(unscored) == sum(case.status != "graded" for case in CASES.values())
    assert {row[column] for row in unscored for column in (*POINTS, "auto", "total")} == {""}


def test_markup_and_formulas_stay_text(course, batch):
    assert not any(cell.startswith("=") for row in batch for cell in row.values())
    pages = [page.read_text() for page in (course / "batch").rglob("*.html")]
    assert any("&lt;script&gt;alert(1)" in page for page in pages)
    assert not any("<script>alert(1)" in page for page in pages)


@pytest.mark.slow
@pytest.mark.parametrize("jobs", [1, 2])
def test_same_rows_under_load(course, batch, tmp_path, jobs):
    with busy_machine():
        assert grade(course, "class", tmp_path, jobs) == batch


@pytest.mark.slow
def test_same_rows_shuffled_in_one_process(course, batch, tmp_path):
    assert graded_in_another_order(course, "knn", course / "class", tmp_path) == by_student(batch)


@pytest.mark.slow
@pytest.mark.parametrize("name", CASES)
def test_same_row_alone(name, course, batch, tmp_path):
    (row,) = grade(course, f"class/{name}{CASES[name].suffix}", tmp_path, 1)
    assert row in batch
