"""`verify` plants a helper's bugs in its callers, and hints recognise them there."""

import json
import math
import re
from argparse import Namespace
from textwrap import dedent

import numpy as np
import pytest

from classmark.assignment.hints import Hints
from classmark.assignment.template import Template
from classmark.cli import verify as command
from classmark.errors import UserError
from classmark.release.student import student_files
from classmark.verify.callers import verify_callers
from classmark.verify.workers import opened
from tiny_course import TinyCourse

# `widths` builds on `spread`, and `total_width` on both.
CALLERS = '''
def widths(rows):
    """The spread of each row."""
    return [spread(row) for row in rows]


def total_width(rows):
    """The sum of the rows' spreads."""
    return sum(widths(rows))
'''
CHECKS = """
@pytest.mark.question("widths")
def test_widths(student, expect):
    expect(student.widths([[1, 5], [2, 9, 3]]), [4, 7])


@pytest.mark.question("total_width")
def test_total_width(student, expect):
    expect(student.total_width([[1, 5], [2, 9, 3]]), 11)
"""
# Right until the values are negative, which only a check of `spread` tries.
MISTAKE = """
@mistake("spread", hint="The largest may be below 0.")
def from_zero(values):
    return max(0, *values) - min(values)
"""
NEGATIVE = """
@pytest.mark.question("{name}")
def test_negative_{name}(student, expect):
    expect(student.{name}({argument}), {answer})
"""


@pytest.fixture
def tiny(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    tiny = TinyCourse(tmp_path)
    for name in "widths", "total_width":
        tiny.append("assignment.toml", f"[questions.{name}]\npoints = 1")
        tiny.append("lesson.py", f"# %%\n# question: {name}")
    for name in "reference.py", "correct_loops.py", "correct_short.py":
        tiny.append(name, CALLERS)
    tiny.append("test_hidden.py", CHECKS)
    tiny.append("test_hidden.py", NEGATIVE.format(name="spread", argument=[-5, -2], answer=3))
    tiny.append("mistakes.py", MISTAKE)
    tiny.write("solutions/tiny/equivalent.toml", "format = 2\n")
    return tiny


def find(tiny):
    with opened(tiny.assignment) as checks:
        return verify_callers(checks, 1)


def sharpen(tiny):
    for name, answer in ("widths", [3]), ("total_width", 3):
        tiny.append(
            "test_hidden.py", NEGATIVE.format(name=name, argument=[[-5, -2]], answer=answer)
        )


def paste(tiny, report):
    entry = dedent(report.partition("\n")[2])
    tiny.append("equivalent.toml", entry.replace('reason = ""', 'reason = "It cannot show."'))


def hint_for(tiny, question, answer):
    with opened(tiny.assignment) as checks:
        match = Hints(checks).match(question, checks.run_local(question, {question: answer}))
    return match and match.hint


def verify():
    return command.run(Namespace(names=[], seeds=1, jobs=1))


def test_a_blunt_caller_fails_until_it_has_the_check(tiny, capsys):
    assert verify() == 1
    report = capsys.readouterr().out
    assert "FAIL  callers      2 of 4 planted mistakes" in report
    assert "from_zero (of spread) inside widths: full marks" in report
    sharpen(tiny)
    assert verify() == 0
    caught = r"ok    callers      4 of 4 planted mistakes and (\d+) of \1 planted mutants"
    assert re.search(caught, capsys.readouterr().out)


def test_a_caller_of_a_caller_needs_its_own_check(tiny):
    tiny.append("test_hidden.py", NEGATIVE.format(name="widths", argument=[[-5, -2]], answer=[3]))
    (problem,) = find(tiny).problems
    assert problem.startswith("from_zero (of spread) inside total_width: full marks")


def test_an_assignment_from_before_format_2_is_only_warned(tiny, capsys):
    tiny.path("equivalent.toml").unlink()
    assert verify() == 0
    report = capsys.readouterr().out
    assert "warn  callers" in report
    assert "from_zero (of spread) inside widths" in report
    assert "once solutions/tiny/equivalent.toml begins with `format = 2`" in report


def test_one_entry_covers_the_outer_callers_and_goes_stale(tiny):
    (problem,) = find(tiny).problems
    paste(tiny, problem)
    finding = find(tiny)
    assert not finding.problems + finding.notes
    assert "2 more shown equivalent" in finding.summary

    sharpen(tiny)
    (stale,) = find(tiny).problems
    assert "equivalent.toml:4 is stale: from_zero" in stale

    tiny.edit("equivalent.toml", "It cannot show.", "")
    with pytest.raises(UserError, match=r"equivalent\.toml:4: give the reason"):
        find(tiny)


def test_an_entry_does_not_cover_a_caller_that_also_uses_the_helper_itself(tiny):
    tiny.edit("reference.py", "sum(widths(rows))", "spread(rows[0]) + sum(widths(rows[1:]))")
    paste(tiny, find(tiny).problems[0])
    (problem,) = find(tiny).problems
    assert "from_zero (of spread) inside total_width" in problem


def test_planted_mutants_survive_a_blunt_check(tiny):
    sharpen(tiny)
    tiny.edit("test_hidden.py", "total_width([[1, 5], [2, 9, 3]]), 11", "total_width([[0, 5]]), 5")
    tiny.edit("test_hidden.py", "total_width([[-5, -2]]), 3", "total_width([[0, 2]]), 2")
    finding = find(tiny)
    assert "At least 95% of planted mutants must be caught." in finding.problems
    (survivor,) = [note for note in finding.notes if "return high + low" in note]
    assert survivor.startswith("solutions/tiny/reference.py:11 survives inside total_width")
    paste(tiny, survivor)
    assert "return high + low" not in str(find(tiny))


def test_an_entry_for_a_twin_does_not_excuse_full_marks(tiny):
    sharpen(tiny)
    twin = "def zeros_added(rows):\n    return [max(0, *row) - min(row) for row in rows]"
    tiny.append("mistakes.py", f'@mistake("widths", hint="Its own.")\n{twin}')
    (problem,) = find(tiny).problems
    assert "from_zero (of spread) inside widths: cannot be told from zeros_added" in problem
    assert hint_for(tiny, "widths", lambda rows: [max(0, *r) - min(r) for r in rows]) == "Its own."
    paste(tiny, problem)
    assert not find(tiny).problems

    tiny.edit("test_hidden.py", "widths([[-5, -2]])", "widths([[2, 5]])")
    assert "inside widths: full marks" in str(find(tiny))


def test_the_hint_names_the_helpers_step(tiny):
    hint = hint_for(tiny, "total_width", lambda rows: sum(sorted(row)[-1] for row in rows))
    assert hint == "Look at the step that does the job of spread. Subtract the smallest."
    assert hint_for(tiny, "total_width", lambda rows: -1) is None


def test_another_error_of_the_same_kind_gets_no_hint(tiny):
    sharpen(tiny)
    counted = "reference.np.bincount(values)\n    return reference.spread(values)"
    tiny.append(
        "mistakes.py", f'@mistake("spread", hint="Counts.")\ndef counts(values):\n    {counted}'
    )

    def with_bincount(rows):
        return [len(np.bincount(row)) - 1 - min(row) for row in rows]

    def with_root(rows):
        return [max(row) - round(math.sqrt(min(row)) ** 2) for row in rows]

    assert hint_for(tiny, "widths", with_bincount).endswith("Counts.")
    assert hint_for(tiny, "widths", with_root) is None


@pytest.mark.parametrize("where", ["the mistake", "the caller"])
def test_a_planted_mistake_that_never_ends_is_stopped(tiny, where):
    if where == "the mistake":
        endless = "def endless(values):\n    while True:\n        pass"
        tiny.append("mistakes.py", f'@mistake("spread", hint="Endless.")\n{endless}')
    else:
        wait = "while spread([1, 2]) != 1:\n        pass\n    return [spread(row)"
        tiny.edit("reference.py", "return [spread(row)", wait)
    assert hint_for(tiny, "widths", lambda rows: [0]) is None


def test_a_reference_that_works_hard_is_not_taken_for_endless(tiny):
    work = "for _ in range(150_000):\n        pass\n    return [spread(row)"
    tiny.edit("reference.py", "return [spread(row)", work)
    assert hint_for(tiny, "widths", lambda rows: list(map(max, rows))).endswith("the smallest.")


def test_students_get_the_hints_that_a_callers_public_checks_reveal(tiny):
    check = "def test_one_width(student, expect):\n    expect(student.widths([[1, 5]]), [4])"
    tiny.append("test_public.py", f'@pytest.mark.question("widths")\n{check}')
    with opened(tiny.assignment) as checks:
        files = student_files(Template(tiny.assignment), checks)
    hints = json.loads(files["coursekit/checks/manifest.json"])["hints"].values()
    assert "Look at the step that does the job of spread. Subtract the smallest." in hints
    assert not any("below 0" in hint for hint in hints)
