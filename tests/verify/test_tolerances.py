"""Tolerances are derived from measurements, and keep their promise on skewed ones."""

import tomllib
from argparse import Namespace

import numpy as np
import pytest
from scipy import stats

from classmark.cli import tolerances
from classmark.errors import UserError
from classmark.verify.fairness import verify_fairness
from classmark.verify.tolerances import derive
from classmark.verify.workers import opened
from tiny_course import TinyCourse

FIGURES = """\
# The expected range of ten normal values.
[range]
paper = "A table of ranges"
table = "Table 1"
cell = "n = 10"
printed = 3.078

[unused]
paper = "A table of ranges"
table = "Table 1"
cell = "n = 2"
printed = 1.128
tolerance = 0.5
"""
CHECK = """\
@pytest.mark.question("spread")
def test_range(student, rng, figure):
    figure("range", student.spread(rng.normal(size=10)))
"""


@pytest.fixture
def tiny(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    tiny = TinyCourse(tmp_path)
    tiny.write("assignments/tiny/figures.toml", FIGURES)
    tiny.append("test_hidden.py", CHECK)
    return tiny


def run():
    return tolerances.run(Namespace(names=["tiny"], seeds=300, jobs=1))


def test_an_entry_without_a_tolerance_gets_one(tiny, capsys):
    with opened(tiny.assignment) as checks:
        assert "Run `classmark tolerances tiny`" in str(verify_fairness(checks, 1, 1))
    assert run() == 0
    assert "unused: no check uses it" in capsys.readouterr().out
    text = tiny.path("figures.toml").read_text()
    before, after = tomllib.loads(FIGURES), tomllib.loads(text)
    assert text.startswith("# The expected range")
    assert after["unused"] == before["unused"]
    assert after["range"].items() >= before["range"].items()
    assert after["range"]["mean"] == pytest.approx(3.078, abs=0.15)
    assert after["range"]["spread"] == pytest.approx(0.797, abs=0.1)
    assert 4 <= after["range"]["tolerance"] / after["range"]["spread"] < 7
    with opened(tiny.assignment) as checks:
        assert not verify_fairness(checks, 20, 1).problems
    run()
    assert tiny.path("figures.toml").read_text() == text


def test_a_failing_reference_changes_nothing(tiny):
    tiny.edit("test_hidden.py", "student.spread(rng.normal(size=10))", "student.spread([1]) / 0")
    with pytest.raises(UserError, match="test_range fails the reference"):
        run()
    assert tiny.path("figures.toml").read_text() == FIGURES


@pytest.mark.parametrize(
    "errors",
    [stats.binom(32, 0.035), stats.binom(45, 0.002), stats.lognorm(0.7), stats.norm(), stats.t(3)],
)
def test_nearly_every_band_keeps_its_promise(errors):
    printed, risks = errors.mean() + 0.1, []
    for seed in range(100):
        band = derive(errors.rvs(2000, random_state=seed).tolist(), printed, 1 / 2000)
        risks.append(errors.sf(printed + band.tolerance) + errors.cdf(printed - band.tolerance))
    assert np.mean(risks) < 1 / 4000
    assert np.quantile(risks, 0.95) < 1 / 2000


def test_a_rare_step_is_not_taken_for_an_endless_tail():
    assert 0.1 < derive([1.0] * 1980 + [0.9] * 20, 1.0, 1 / 2000).tolerance < 0.2


def test_a_constant_value_gets_the_gap_and_room_for_rounding():
    assert 0.05 < derive([0.95] * 50, 0.9, 1 / 2000).tolerance < 0.0502
