"""A result as Gradescope's `results.json`.

Students see `visible` entries at once and may then hand in again, so nothing in those depends on
a hidden check. Gradescope itself holds the total back while any entry is out of sight.
"""

from collections.abc import Iterator
from typing import Any, Literal

from classmark.kit.outcome import Outcome
from classmark.reports.wording import (
    data_url,
    is_fault,
    number,
    stand_in_note,
    why_no_score,
)
from classmark.results import CheckResult, Outline, QuestionOutline, QuestionResult, Result
from classmark.terminal import printable

Entry = dict[str, Any]
Visibility = Literal["visible", "after_published", "hidden"]


def results_json(result: Result, outline: Outline) -> dict[str, Any]:
    """Describe a result to Gradescope, whose entries' scores add up to the automatic score."""
    extra = {question.name for question in outline.questions if question.extra_credit}
    seen_to_fail = {q.name for q in result.questions if _first_failure(q, hidden=False)}
    tests = []
    if reason := why_no_score(result):
        tests.append(_entry("Not graded", reason, "visible", passed=False))
    for question in result.questions:
        tests.extend(_question(question, question.name in extra, seen_to_fail))
    known = sum(question.score or 0 for question in result.questions)
    if result.auto is not None:  # an otter bundle may scale its tests to another total
        tests.extend(_adjustment("Scaling", known, result.auto))
    tests.extend(_for_staff(result, outline))
    return {
        "score": known if result.auto is None else result.auto,
        "output": printable(_summary(result, outline)),
        "output_format": "text",  # the default here would be HTML
        "test_output_format": "text",
        "test_name_format": "text",
        "visibility": "visible",
        "stdout_visibility": "hidden",
        "tests": tests,
    }


def _entry(
    name: str,
    output: str,
    visibility: Visibility,
    *,
    passed: bool = True,
    score: float = 0,
    possible: float = 0,
) -> Entry:
    return {
        "name": printable(name),
        "score": score,
        "max_score": possible,
        "status": "passed" if passed else "failed",
        "output": printable(output),
        "visibility": visibility,
    }


def _summary(result: Result, outline: Outline) -> str:
    lines = []
    if is_fault(result):
        lines.append(why_no_score(result))
        lines.append("Any score shown is a placeholder. Please ask staff to run the grader again.")
    elif reason := why_no_score(result):
        lines.append(f"{reason} Please put that right and hand it in again.")
    else:
        if any(check.hidden for question in result.questions for check in question.checks):
            lines.append("Hidden checks and your score appear when grades are published.")
        if any(question.kind == "written" for question in outline.questions):
            lines.append("Staff mark the written answers.")
    lines.extend(str(note) for note in result.notes)
    lines.extend(
        f"No answer was found for {answer.name}."
        for answer in result.answers
        if not (answer.text or answer.images)
    )
    return "\n".join(lines)


def _first_failure(question: QuestionResult, *, hidden: bool) -> CheckResult | None:
    return next((c for c in question.checks if c.hidden == hidden and not c.passed), None)


def _question(question: QuestionResult, extra: bool, seen_to_fail: set[str]) -> Iterator[Entry]:
    label = f"{question.name} (extra credit)" if extra else question.name
    # A hint goes with a failure that the student can see, and so does word of a stand-in.
    hinted = _first_failure(question, hidden=False) or _first_failure(question, hidden=True)
    earned = 0.0
    for check in question.checks:
        lines = [] if check.passed else [check.message or f"{str(check.outcome).capitalize()}."]
        if check is hinted and question.hint:
            lines.append(f"Hint: {question.hint}")
        if check is _first_failure(question, hidden=True) and question.example:
            lines.append(f"For example:\n{question.example}")
        told = [name for name in question.stand_ins if check.hidden or name in seen_to_fail]
        if told:
            lines.append(f"This was {stand_in_note(told)}.")
        score = check.points if check.passed and question.score is not None else 0
        earned += score
        yield _entry(
            f"{label}: {check.title}",
            "\n".join(lines),
            "after_published" if check.hidden else "visible",
            passed=check.passed,
            score=score,
            possible=0 if extra or check.outcome is Outcome.FAULT else check.points,
        )
    if question.score is not None:
        yield from _adjustment(f"{label}: adjustment", earned, question.score)


def _adjustment(name: str, listed: float, score: float) -> Iterator[Entry]:
    if abs(score - listed) > 1e-9:
        told = f"The checks' {number(listed)} points count as {number(score)}."
        yield _entry(name, told, "after_published", score=round(score - listed, 10))


def _for_staff(result: Result, outline: Outline) -> Iterator[Entry]:
    asked = {question.name: question for question in outline.questions}
    for answer in result.answers:
        sheet = _marking_sheet(asked[answer.name], answer.text)
        yield _entry(f"Staff: {answer.name}, to mark by hand", sheet, "hidden")
        if answer.images:
            plots = "".join(f'<img alt="Plot" src="{data_url(plot)}">' for plot in answer.images)
            yield _entry(f"Staff: {answer.name}, plots", plots, "hidden") | {
                "output_format": "html"
            }
    for question in result.questions:
        stories = [f"{c.title}\n{c.staff_message}" for c in question.checks if c.staff_message]
        if stories:
            yield _entry(f"Staff: {question.name}", "\n\n".join(stories), "hidden", passed=False)
    if result.questions:
        yield _entry("Staff: protections", ", ".join(result.protections) or "none", "hidden")
    if result.staff_output:
        fault = is_fault(result)
        name = "Staff: grader fault" if fault else "Staff: printed output"
        yield _entry(name, result.staff_output, "hidden", passed=not fault)


def _marking_sheet(question: QuestionOutline, answer: str) -> str:
    rubric = "\n".join(f"{number(item.points)}  {item.text}" for item in question.staff_rubric)
    parts = {
        f"Question (out of {number(question.points)})": question.prompt,
        "Rubric": rubric,
        "Model answer": question.staff_answer,
        "The student's answer": answer or "(no text)",
    }
    return "\n\n".join(f"{title}\n{text}" for title, text in parts.items() if text)
