"""Runs the public checks behind `grader.check`, in the student's own kernel."""

import hashlib
import inspect
import json
import random
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from textwrap import indent
from typing import Any

import numpy as np

from .conversation import Conversation, Terms
from .fixtures import PUBLIC_SEED, Data, Trial
from .outcome import Outcome
from .replies import Verdict, chosen
from .responder import Responder
from .suite import Check, collect
from .tensors import torch_generator

_HERE = Path(__file__).parent


class NotYet(Exception):
    """Otter prints the message."""


@cache
def _spare_the_preamble() -> None:
    """Otter would begin with "Error at line 11", and students would look for it in their code."""
    test_file: Any = getattr(sys.modules.get("otter.test_files"), "ExceptionTestFile", None)
    if explain := getattr(test_file, "_generate_error_message", None):
        test_file._generate_error_message = lambda self, error: (
            str(error) if isinstance(error, NotYet) else explain(self, error)
        )


def hint_key(checks: list[Check], verdicts: list[Verdict]) -> str:
    """Students get hints by what a known mistake returns here, never by its code."""
    text = repr([(c.item.name, v.token) for c, v in zip(checks, verdicts, strict=True)])
    return hashlib.sha256(text.encode()).hexdigest()[:16]


@contextmanager
def chance_undisturbed() -> Iterator[None]:
    """Checking must not change what the notebook draws next."""
    states = random.getstate(), np.random.get_state()
    torch_state = (generator := torch_generator()) and generator.get_state()
    try:
        yield
    finally:
        random.setstate(states[0])
        np.random.set_state(states[1])
        if generator:
            generator.set_state(torch_state)


@cache
def _checks() -> list[Check]:
    files = sorted(_HERE.glob("checks/test_public*.py"))
    return collect(files) if files else []


def run_public_checks(namespace: dict[str, Any], question: str) -> None:
    _spare_the_preamble()
    manifest = json.loads((_HERE / "checks/manifest.json").read_bytes())
    answer, choices = namespace.get(question, ...), manifest["choices"].get(question)
    if answer is ...:
        raise NotYet(f"{question} has not been defined yet. Fill in its cell and run it.")
    if choices and not chosen(answer, choices):
        raise NotYet(f"{question} must be one of these strings: {', '.join(choices)}.")
    responder, data = Responder(namespace), Data(_HERE.parent / "data")
    with chance_undisturbed():  # a file of checks may set a seed as it is imported
        checks = [check for check in _checks() if check.question == question]
    names = answer.__code__.co_names if inspect.isfunction(answer) else ()
    if not checks and names == ("NotImplementedError",):
        raise NotYet(f"{question} has not been written yet.")
    verdicts = []

    def terms_of(check: Check) -> Terms:
        changes, operators, also_on_copies = manifest["terms"][check.item.name]
        return Terms(frozenset(changes), frozenset(operators), also_on_copies)

    for check in checks:
        conversation = Conversation(responder.answer, manifest["variables"], manifest["choices"])
        with chance_undisturbed():
            verdicts.append(check.run(Trial(conversation, None, PUBLIC_SEED, data, {}, terms_of)))
    passed = sum(verdict.outcome is Outcome.PASSED for verdict in verdicts)
    if passed == len(checks):
        return
    if all(verdict.outcome is Outcome.NOT_STARTED for verdict in verdicts):
        raise NotYet(verdicts[0].message)
    lines = [f"{question} passes {passed} of {len(checks)} public checks"]
    for check, verdict in zip(checks, verdicts, strict=True):
        if verdict.outcome is not Outcome.PASSED:
            lines += [f"  x {check.title}", indent(verdict.message, "    ")]
    if hint := manifest["hints"].get(hint_key(checks, verdicts)):
        lines.append(f"    Hint: {hint}")
    # Otter puts this in a web page as it is, where <Model object> would be taken for a tag.
    raise NotYet(re.sub(r"<(?=[A-Za-z/!?])", "‹", "\n".join(lines)))
