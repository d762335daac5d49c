from msgspec.structs import replace

from classmark.kit.outcome import Outcome
from classmark.reports.text import render_result
from classmark.results import Note, Result
from reports.classroom import FAULT, NO_ROOT, NOTE, OUTLINE, graded, question


def test_a_failure_is_told_with_its_numbers_and_hint():
    result = graded(
        NO_ROOT,
        question("vote", 2, stand_ins=("distance",)),
        question("bonus", 1, Outcome.NOT_STARTED, Outcome.NOT_STARTED),
        notes=(NOTE,),
    )
    assert render_result(result, OUTLINE).splitlines() == [
        "distance  0 / 4",
        "  x The example",
        "    expected 5, got 25",
        "  x Fresh inputs  (hidden)",
        "    For example:",
        "      distance(0, 2) gave 4",
        "    Hint: One step is missing.",
        "vote  2 / 2  (graded with a correct distance)",
        "bonus  0 / 1  (extra credit; not started)",
        "why  (marked by staff)",
        "",
        "Notes",
        "  Cell 7, line 3: NameError: name 'x' is not defined",
        "",
        "Automatic score  2 / 6  (3 more marked by staff)",
    ]


def test_only_staff_see_hidden_inputs_and_output():
    assert "SECRET" not in render_result(graded(NO_ROOT), OUTLINE)
    text = render_result(graded(NO_ROOT), OUTLINE, staff=True)
    assert "SECRET input" in text
    assert "SECRET output" in text


def test_students_cannot_steer_the_terminal():
    nasty = "\x1b[2J\x9b1m\r\x07\x08\u202e"
    result = replace(graded(), notes=(Note(nasty),), staff_output=nasty)
    text = render_result(result, OUTLINE, staff=True)
    assert text.replace("\n", "").isprintable()
    assert r"\x1b[2J" in text


def test_work_without_a_score_says_why():
    assert "no notebook" in render_result(Result("no notebook"), OUTLINE)
    text = render_result(FAULT, OUTLINE)
    assert "not a zero" in text
    assert "vote  ? / 2" in text
    assert "Automatic score" not in text
