"""Checks that use plain pytest, and answers to choices."""

import pytest

from classmark.kit.conversation import Conversation
from classmark.kit.fixtures import Data, Trial
from classmark.kit.outcome import Outcome
from classmark.kit.replies import chosen
from classmark.kit.responder import Responder
from classmark.kit.suite import collect

CHECKS = """
import pytest

def test_equal(student):
    assert student.f([1, 2], by=1) == 3

def test_reversed(student):
    assert 3 == student.f([1, 2], by=1)

def test_approx(student):
    assert student.f([1, 2]) == pytest.approx(3, abs=0.5)

def test_remark(student):
    assert student.f([1, 2]) < 4, "It is at most the sum."

def test_raises(student):
    with pytest.raises(ValueError):
        student.f([])

def test_choice(student):
    assert student.pick == "B"
"""


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    path = tmp_path_factory.mktemp("checks") / "test_public.py"
    path.write_text(CHECKS)
    checks = {check.item.name: check for check in collect([path])}

    def run(name, **namespace):
        conversation = Conversation(Responder(namespace).answer, ["pick"], {"pick": ["A", "B"]})
        return checks[f"test_{name}"].run(Trial(conversation, None, "seed", Data(path.parent)))

    return run


def right(values, by=1):
    return max(values) + by


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("equal", "f([1, 2], by=1)\nexpected 3, got 7"),
        ("reversed", "f([1, 2], by=1)\nexpected 3, got 7"),
        ("approx", "f([1, 2])\nexpected 3 ± 0.5, got 7"),
        ("remark", "f([1, 2])\nIt is at most the sum.\ngot 7"),
        ("raises", "f([])\nDID NOT RAISE"),
    ],
)
def test_a_failure_shows_the_call_and_the_values(run, name, message):
    assert run(name, f=right).outcome is Outcome.PASSED
    verdict = run(name, f=lambda values, by=1: 7)
    assert verdict.outcome is Outcome.WRONG
    assert verdict.message.startswith(message)


@pytest.mark.parametrize("typed", ["B", "b", "B ", " b\n", "(b)", "B.", ["B"]])
def test_a_choice_may_be_typed_loosely(run, typed):
    assert run("choice", pick=typed).outcome is Outcome.PASSED


@pytest.mark.parametrize("typed", ["a", "AB", "A or B", ["A", "B"], "", None, 1])
def test_a_wrong_or_hedged_choice_fails(run, typed):
    assert run("choice", pick=typed).outcome is Outcome.WRONG


def test_numbers_and_brackets_as_choices():
    assert chosen(2, ["1", "2"]) == "2"
    assert chosen(True, ["true", "false"]) == "true"
    assert chosen("o(n)", ["O(n)", "O(1)"]) == "O(n)"
    assert chosen(".5", ["5", "0"]) is None
