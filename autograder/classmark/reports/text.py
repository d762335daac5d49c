"""A result as plain text, for a terminal or a log."""

from collections.abc import Iterator
from textwrap import indent

from classmark.kit.outcome import Outcome
from classmark.reports.wording import number, stand_in_note, why_no_score
from classmark.results import Outline, QuestionResult, Result
from classmark.terminal import printable


def render_result(result: Result, outline: Outline, *, staff: bool = False) -> str:
    """Tell what failed and why. Only `staff=True` shows hidden inputs and printed output."""
    extra = {question.name for question in outline.questions if question.extra_credit}
    lines = []
    for question in result.questions:
        lines.append(_heading(question, question.name in extra))
        lines.extend(_failures(question, staff))
    for answer in result.answers:
        state = "marked by staff" if answer.text or answer.images else "no answer"
        lines.append(f"{answer.name}  ({state})")

    notes = "\n".join(indent(str(note), "  ") for note in result.notes)
    blocks = [
        why_no_score(result),
        "\n".join(lines),
        notes and f"Notes\n{notes}",
        f"Output\n{indent(result.staff_output, '  ')}" if staff and result.staff_output else "",
        "" if result.auto is None else _total(result.auto, outline),
    ]
    return printable("\n\n".join(block.rstrip() for block in blocks if block))


def _heading(question: QuestionResult, extra_credit: bool) -> str:
    remarks = ["extra credit"] if extra_credit else []
    if question.outcome is Outcome.NOT_STARTED:
        remarks.append(str(question.outcome))
    if question.stand_ins:
        remarks.append(stand_in_note(question.stand_ins))
    heading = f"{question.name}  {number(question.score, '?')} / {number(question.possible)}"
    return f"{heading}  ({'; '.join(remarks)})" if remarks else heading


def _failures(question: QuestionResult, staff: bool) -> Iterator[str]:
    told = ""
    for check in question.checks:
        if check.passed or check.outcome is question.outcome is Outcome.NOT_STARTED:
            continue
        remarks = ["hidden"] if check.hidden else []
        if check.outcome is not Outcome.WRONG:
            remarks.append(str(check.outcome))
        yield f"  x {check.title}" + (f"  ({', '.join(remarks)})" if remarks else "")
        message = (check.staff_message if staff else "") or check.message
        if message and message != told:  # one bug often fails every check in the same words
            yield indent(message, "    ")
            told = message
    if question.example:
        yield f"    For example:\n{indent(question.example, '      ')}"
    if question.hint:
        yield indent(f"Hint: {question.hint}", "    ")


def _total(auto: float, outline: Outline) -> str:
    written = sum(q.points for q in outline.questions if q.kind == "written" and not q.extra_credit)
    total = f"Automatic score  {number(auto)} / {number(outline.possible - written)}"
    return f"{total}  ({number(written)} more marked by staff)" if written else total
