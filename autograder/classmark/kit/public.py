"""Runs the public checks behind `grader.check`, in the student's own kernel."""

import hashlib
import json
import random
import re
from functools import cache
from pathlib import Path
from textwrap import indent
from typing import Any

import numpy as np

from .fixtures import PUBLIC_SEED, Data, Trial
from .host import Host
from .outcome import Outcome
from .subject import Link, Verdict
from .suite import Check, collect

_HERE = Path(__file__).parent


class NotYet(Exception):
    """Otter prints this name and the message."""


def hint_key(checks: list[Check], verdicts: list[Verdict]) -> str:
    """Students get hints by what a known mistake returns here, never by its code."""
    text = repr([(c.item.name, v.token) for c, v in zip(checks, verdicts, strict=True)])
    return hashlib.sha256(text.encode()).hexdigest()[:16]


@cache
def _checks() -> list[Check]:
    files = sorted(_HERE.glob("checks/test_public*.py"))
    return collect(files) if files else []


def run_public_checks(namespace: dict[str, Any], question: str) -> None:
    manifest = json.loads((_HERE / "checks/manifest.json").read_bytes())
    answer, choices = namespace.get(question, ...), manifest["choices"].get(question)
    if answer is ...:
        raise NotYet(f"{question} has not been defined yet. Fill in its cell and run it.")
    if choices and str(answer).strip().casefold() not in map(str.casefold, choices):
        raise NotYet(f"{question} must be one of these strings: {', '.join(choices)}.")
    host, data = Host(namespace), Data(_HERE.parent / "data")
    checks = [check for check in _checks() if check.question == question]
    states = random.getstate(), np.random.get_state()  # checking must not disturb the notebook
    verdicts = [
        check.run(Trial(Link(host.answer, manifest["variables"]), None, PUBLIC_SEED, data))
        for check in checks
    ]
    random.setstate(states[0])
    np.random.set_state(states[1])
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
