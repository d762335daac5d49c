"""`classmark verify` passes a sound assignment, and names each way of spoiling it."""

import re
from argparse import Namespace
from textwrap import dedent

import pytest

from classmark.cli import main
from classmark.cli import verify as command
from classmark.errors import UserError
from classmark.verify import workers
from classmark.verify.fairness import verify_fairness
from classmark.verify.hardcoding import hard_coded_answers
from classmark.verify.mistakes import verify_mistakes
from classmark.verify.mutants import mutants_of
from classmark.verify.sharpness import _survives, verify_sharpness
from classmark.verify.shortcuts import verify_hard_coding, verify_template
from classmark.verify.workers import opened
from tiny_course import LOOPS, REFERENCE, TinyCourse

SPREAD_CHECK = "expect(student.spread(values), reference.spread(values))"


@pytest.fixture
def tiny(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return TinyCourse(tmp_path)


def find(tiny, part, *args):
    with opened(tiny.assignment) as checks:
        return part(checks, *args)


def problems(tiny, part, *args):
    return "\n".join(find(tiny, part, *args).problems)


def run(seeds=3):
    return command.run(Namespace(names=[], seeds=seeds, jobs=1))


def test_a_sound_assignment_verifies(tiny, capsys):
    tiny.edit("correct_short.py", "    return np.ptp", "    print('noise')\n    return np.ptp")
    assert run() == 0
    report = capsys.readouterr().out
    assert report.count("  ok  ") == 6
    assert "earns 3 of 14 points" in report
    assert re.search(r"(\d\d) of \1 caught \(100%\)", report)
    assert "Fewer than 3 are known for spread, halvings, Centre." in report
    assert "noise" not in report


def test_a_weak_check_fails_the_command(tiny, capsys):
    tiny.edit("test_hidden.py", SPREAD_CHECK, "assert student.spread(abs(values)) > 0")
    tiny.edit("test_hidden.py", "expect(student.widest, 7)", "assert student.widest > 0")
    tiny.edit("test_public.py", "[1, 5, 2]", "[0, 4, 2]")
    assert run() == 1
    report = capsys.readouterr().out
    assert "always answering 4 passes test_any_spread" in report
    assert "only_largest loses no points" in report
    assert "FAIL  mutants" in report
    assert "solutions/tiny/reference.py:11 survives" in report
    assert 'becomes = "return high + low"' in report
    assert report.endswith("Not verified: tiny.\n")


def test_the_heading_says_when_solutions_are_missing(tiny):
    (tiny.root / "solutions/tiny/correct_short.py").unlink()
    assert find(tiny, verify_fairness, 1, 1).summary.startswith("too few different solutions")


def test_an_unfair_check(tiny):
    tiny.edit("test_hidden.py", SPREAD_CHECK, "assert student.ends(values)[0] == values.min()")
    found = problems(tiny, verify_fairness, 3, 1)
    assert "test_any_spread fails correct_loops.py, correct_short.py under 3 seeds" in found


def test_a_check_that_is_unfair_only_under_rare_seeds(tiny):
    rare = "if max(values) > 2.3:\n        return 0\n    return np.ptp(values)"
    tiny.edit("correct_short.py", "return np.ptp(values)", rare)
    tiny.edit("test_public.py", "[1, 5, 2]", "[1, -3, 0]")
    assert not problems(tiny, verify_fairness, 1, 1)
    assert "fails correct_short.py" in problems(tiny, verify_fairness, 60, 1)


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        (None, "needs two files named correct*.py"),
        (f"# Another comment.\n{LOOPS}", "is the same code as correct_loops.py"),
        (REFERENCE.replace("The largest", "The greatest"), "is the same code as reference.py"),
        ("from reference import Centre, halvings, spread", "imports the reference"),
        (
            "def spread(values):\n    return max(values) - min(values)",
            "not define halvings, Centre",
        ),
    ],
)
def test_correct_solutions_must_be_two_whole_and_different(tiny, text, problem):
    path = tiny.path("correct_short.py")
    path.write_text(text) if text else path.unlink()
    assert problem in problems(tiny, verify_fairness, 1, 1)


def test_a_check_that_the_template_passes(tiny):
    tiny.edit("test_hidden.py", SPREAD_CHECK, "assert student.spread is not None")
    assert "test_any_spread passes before any code" in problems(tiny, verify_template)


def test_too_many_public_points(tiny):
    tiny.edit("test_public.py", '"Centre", points=1', '"Centre", points=9')
    assert "Centre gives 3 of 4: move points" in problems(tiny, verify_hard_coding)


def test_a_public_check_that_gives_a_variable_away(tiny):
    check = "def test_seven(student):\n    assert student.widest == 3 + 4"
    tiny.append("test_public.py", f'@pytest.mark.question("widest", points=0)\n{check}')
    assert "widest gives 1 of 1" in problems(tiny, verify_hard_coding)


def test_hard_coded_cells_stand_alone_and_pass_only_the_public_checks(tiny):
    with opened(tiny.assignment) as checks:
        namespace = {}
        exec("\n".join(hard_coded_answers(checks).values()), namespace)
        for check in checks.points:
            verdict = checks.run(check, checks.local(namespace))
            assert (verdict.outcome == "passed") != check.hidden


def test_two_mistakes_that_would_share_a_hint(tiny):
    twin = '@mistake("spread", hint="Other.")\ndef last_sorted(v):\n    return sorted(v)[-1]'
    tiny.append("mistakes.py", twin)
    found = problems(tiny, verify_mistakes)
    assert "only_largest gets no hint: it fails exactly as last_sorted does" in found


def test_a_mutant_is_judged_only_by_its_own_question(tiny):
    """The check of `widest` would notice, since that answer calls `spread`."""
    tiny.edit("test_hidden.py", SPREAD_CHECK, "student.spread(values)")
    tiny.edit("test_public.py", "[1, 5, 2]", "[0, 4, 2]")
    assert "return high + low" in str(find(tiny, verify_sharpness, 1))


def test_no_mutant_is_caught_by_a_check_that_fails_the_reference(tiny):
    tiny.edit("test_hidden.py", "(7, 2)", "(7, 3)")
    assert "must pass its own checks" in problems(tiny, verify_sharpness, 1)


def test_equivalent_mutants_are_recorded_and_go_stale(tiny):
    tiny.edit("reference.py", "while n != 1", "while n > 1")
    tiny.edit("reference.py", "return high - low", "return abs(high - low)")
    (survivor, _) = find(tiny, verify_sharpness, 1).notes
    entry = dedent(survivor.partition("\n")[2])
    tiny.write("solutions/tiny/equivalent.toml", entry)
    with pytest.raises(UserError, match=r"equivalent\.toml:1: give the reason"):
        find(tiny, verify_sharpness, 1)

    tiny.edit("equivalent.toml", 'reason = ""', 'reason = "high is never below low."')
    tiny.edit("reference.py", "import numpy as np\n", "import numpy as np\n\n\n# Lines move.\n")
    finding = find(tiny, verify_sharpness, 1)
    assert not finding.problems + finding.notes
    assert re.search(r"\(100%\); 9\d\.?\d?% of all \d+, with 1 shown equivalent", finding.summary)

    tiny.edit("reference.py", "abs(high - low)", "abs(low - high)")
    assert "equivalent.toml:1 is stale: the reference has no" in problems(tiny, verify_sharpness, 1)

    tiny.edit("equivalent.toml", "high - low", "low - high")
    assert "is stale: the checks catch it" in problems(tiny, verify_sharpness, 1)


def test_other_processes_give_the_same_results(tiny):
    tiny.edit("test_hidden.py", "expect(student.widest, 7)", "assert student.widest > 0")
    with opened(tiny.assignment) as checks:
        mutants = mutants_of(checks.assignment, checks.solutions.source)
        here = [_survives(checks, mutant) for mutant in mutants]
    assert set(here) == {True, False}
    assert workers._in_processes(_survives, tiny.assignment, mutants, 2) == here


def test_no_seeds(capsys):
    with pytest.raises(SystemExit):
        main(["verify", "--seeds", "0"])
    assert "not a whole number above 0" in capsys.readouterr().err
