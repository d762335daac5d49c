import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from classmark.kit.outcome import Outcome
from classmark.reports.gradescope import results_json
from classmark.results import Result, WrittenAnswer
from reports.classroom import FAULT, NO_ROOT, NOTE, OUTLINE, PLOT, graded, question


def seen(result, *visibilities):
    """What Gradescope shows a student, as one text."""
    results = results_json(result, OUTLINE)
    tests = [test for test in results["tests"] if test["visibility"] in visibilities]
    return json.dumps([results["output"], tests])


def test_nothing_visible_depends_on_a_hidden_check():
    subtle = question(
        "distance", 4, hidden=Outcome.WRONG, mistake="m", hint="A hint.", example="f(1)", score=1
    )
    failing = graded(subtle, question("vote", 2, stand_ins=("distance",)))
    assert seen(failing, "visible") == seen(graded(), "visible")
    later = seen(failing, "after_published")
    assert all(text in later for text in ("A hint.", "f(1)", "a correct distance"))


def test_a_public_failure_brings_its_hint_and_the_notes_at_once():
    now = seen(
        graded(NO_ROOT, question("vote", 2, stand_ins=("distance",)), notes=(NOTE,)), "visible"
    )
    assert all(text in now for text in ("got 25", "One step", "a correct distance", str(NOTE)))
    assert NO_ROOT.example not in now


@pytest.mark.parametrize("result", [graded(NO_ROOT), FAULT])
def test_staff_material_is_only_in_hidden_entries(result):
    assert "SECRET" not in seen(result, "visible", "after_published")
    assert result.staff_output in seen(result, "hidden")


def test_written_answers_reach_staff_as_text_with_no_points():
    result = graded(answers=(WrittenAnswer("why", "<b>bold</b>", (PLOT,)),))
    results = results_json(result, OUTLINE)
    answer, plots = (test for test in results["tests"] if "why" in test["name"])
    assert all(text in answer["output"] for text in ("<b>bold</b>", "SECRET rubric", "Why scale"))
    assert (answer["visibility"], answer["score"], answer["max_score"]) == ("hidden", 0, 0)
    assert answer.get("output_format", results["test_output_format"]) == "text"
    assert results["output_format"] == results["test_name_format"] == "text"
    assert "data:image/png" in plots["output"]
    assert "bold" not in plots["output"]


outcomes = st.sampled_from([outcome for outcome in Outcome if outcome is not Outcome.FAULT])


@settings(derandomize=True, max_examples=50, deadline=None)
@given(st.lists(st.tuples(outcomes, outcomes), min_size=3, max_size=3), st.floats(0, 1))
def test_scores_add_up_and_extra_credit_is_beyond_the_maximum(endings, kept):
    first, *rest = (
        question(asked.name, asked.points, *ending)
        for asked, ending in zip(OUTLINE.questions, endings, strict=False)
    )
    result = graded(replace(first, score=first.score * kept), *rest)
    results = results_json(result, OUTLINE)
    assert sum(test["score"] for test in results["tests"]) == pytest.approx(result.auto, abs=1e-8)
    assert results["score"] == result.auto
    assert sum(test["max_score"] for test in results["tests"]) == 6


def test_a_rescaled_total_still_adds_up():
    results = results_json(graded(auto=70), OUTLINE)
    assert sum(test["score"] for test in results["tests"]) == 70


def test_a_fault_is_the_staffs_and_a_refusal_says_why():
    assert "not a zero" in results_json(FAULT, OUTLINE)["output"]
    refused = results_json(Result("no notebook in the zip"), OUTLINE)
    assert "no notebook in the zip" in refused["output"]
    assert refused["score"] == 0
    assert refused["tests"][0]["status"] == "failed"
