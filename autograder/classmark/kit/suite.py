"""Collects checks with pytest once, and runs them as often as needed."""

import inspect
import os
import random
import sys
import traceback
import warnings
from collections.abc import Generator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pytest

from . import fixtures
from .conversation import CHANCE, OBJECTS, STATE, Terms
from .expect import wrong
from .fixtures import TRIAL, Trial
from .outcome import Outcome
from .replies import Failure, Verdict
from .show import clip, show
from .tensors import torch_generator
from .terms import learn_terms, looks_at_arguments
from .wire import WireError

_UNUSED_PLUGINS = """cacheprovider capture debugging doctest faulthandler junitxml legacypath
logging pastebin setuponly setupplan stepwise subtests terminal terminalprogress threadexception
tmpdir unittest unraisableexception warnings"""


class CollectionError(Exception):
    """A file of checks could not be imported."""


class Check:
    """One pytest item, with what its mark and docstring say."""

    def __init__(self, item: pytest.Function, recorder: "_Recorder") -> None:
        self.item = item
        self._recorder = recorder
        mark = item.get_closest_marker("question")
        self.question: str = mark.args[0] if mark and mark.args else ""
        self.points: float = mark.kwargs.get("points", 1) if mark else 1
        self.seconds: float | None = mark.kwargs.get("seconds") if mark else None
        self.hidden = fixtures.is_hidden(item)
        title = " ".join((inspect.getdoc(item.function) or "").partition("\n\n")[0].split())
        title = title.removesuffix(".") or item.originalname.removeprefix("test_").replace("_", " ")
        self.title = f"{title} ({item.callspec.id})" if hasattr(item, "callspec") else title

    @cached_property
    def looks_at_arguments(self) -> bool:
        return looks_at_arguments(self.item.function)

    def learn_terms(self, trial: Trial) -> Terms:
        """The trial's student must be the reference."""

        def passes(terms: Terms) -> bool:
            return self._run_once(trial, terms).outcome is Outcome.PASSED

        return learn_terms(passes, trial.conversations)

    def run(self, trial: Trial) -> Verdict:
        """Most checks meet no change in place and use no operator, and so run only once."""
        verdict = self._run_once(trial, None)
        if not any(conversation.needs_terms for conversation in trial.conversations):
            return verdict
        terms = trial.terms_of(self)
        verdict = self._run_once(trial, terms)
        # A change that the reference does not make may cost points, but can never earn any.
        uncalled_for = trial.student.changes - {STATE, CHANCE, OBJECTS, *(terms.changes or ())}
        if verdict.outcome is Outcome.PASSED and terms.also_on_copies:
            copies = (terms.changes or frozenset()) & {CHANCE}
            verdict = self._run_once(trial, terms._replace(changes=copies))
        if verdict.outcome is Outcome.PASSED and uncalled_for and self.looks_at_arguments:
            changes = frozenset({*(terms.changes or ()), *uncalled_for})
            verdict = self._run_once(trial, terms._replace(changes=changes))
            if verdict.outcome is Outcome.WRONG:
                advice = (
                    "It changed an argument. Work on a copy, so that the caller's data is kept."
                )
                return verdict._replace(message=f"{verdict.message}\n{advice}")
        return verdict

    def _run_once(self, trial: Trial, terms: Terms | None) -> Verdict:
        item = self.item
        trial.begin(terms, item.function.__globals__)
        item.stash[TRIAL] = trial
        self._recorder.error = self._recorder.compared = None
        random.seed(seed := fixtures.seed_of(item))  # for checks that do not use `rng`
        np.random.seed(seed % 2**32)
        if generator := torch_generator():
            generator.manual_seed(seed % 2**32)
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                item.ihook.pytest_runtest_protocol(item=item, nextitem=item.parent)
                return self._verdict(trial)
        finally:
            del item.stash[TRIAL]

    @property
    def error(self) -> BaseException | None:
        """What ended the latest run."""
        return self._recorder.error

    def _verdict(self, trial: Trial) -> Verdict:
        error, conversation = self._recorder.error, trial.student
        if error is None:
            return Verdict(Outcome.PASSED)
        if any(one.needs_terms for one in trial.conversations):
            return Verdict(Outcome.FAULT)  # it is about to be run again
        in_reference = getattr(error, "conversation", conversation) is not conversation
        if isinstance(error, Failure) and not in_reference:
            return error.verdict
        skips = pytest.skip.Exception, pytest.xfail.Exception
        if not conversation.calls or isinstance(error, (OSError, ImportError, NameError, *skips)):
            return Verdict(Outcome.FAULT, "".join(traceback.format_exception(error)))
        got = conversation.calls[-1].value
        if in_reference or not isinstance(error, AssertionError | pytest.fail.Exception):
            # The check passes on the reference, so it was this result that it could not handle.
            reason = "is too large" if isinstance(error, WireError) else "has the wrong form"
            return wrong(conversation, f"The result {reason}: got {show(got)}", got)
        remark = str(error).partition("\n")[0]
        lines = [] if remark.startswith("assert ") or not remark else [clip(remark, 300)]
        if self._recorder.compared:
            left, right = self._recorder.compared
            if right is got:  # written as `3 == student.f(x)`
                left, right = right, left
            lines.append(f"expected {show(right)}, got {show(left)}")
        else:
            lines.append(f"got {show(got)}")
        return wrong(conversation, "\n".join(lines), got)


def collect(files: Sequence[Path]) -> list[Check]:
    recorder = _Recorder()
    folder = files[0].parent
    options = [f"-pno:{name}" for name in _UNUSED_PLUGINS.split()]
    options += ["--disable-plugin-autoload", "--import-mode=importlib", "--noconftest"]
    options += ["-c", os.devnull, f"--rootdir={folder}", f"--confcutdir={folder}"]
    users_options = os.environ.pop("PYTEST_ADDOPTS", None)
    try:
        pytest.main([*options, *map(str, files)], plugins=[recorder, fixtures])
    finally:
        if users_options is not None:
            os.environ["PYTEST_ADDOPTS"] = users_options
        for file in files:  # the next assignment's files have the same names
            sys.modules.pop(file.stem, None)
    if recorder.error is not None:
        raise CollectionError(str(recorder.error)) from recorder.error.__cause__ or recorder.error
    return [Check(item, recorder) for item in recorder.items]


class _Recorder:
    """A pytest plugin that keeps items and errors, and spares the cost of formatting them."""

    def __init__(self) -> None:
        self.items: list[pytest.Function] = []
        self.error: BaseException | None = None
        self.compared: tuple[object, object] | None = None
        self.current: pytest.Item | None = None

    def pytest_configure(self, config: pytest.Config) -> None:
        config.addinivalue_line("markers", fixtures.MARK)

    def pytest_exception_interact(self, call: pytest.CallInfo[Any]) -> None:
        self.error = self.error or (call.excinfo.value if call.excinfo else None)

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        self.items = [item for item in session.items if isinstance(item, pytest.Function)]
        return True

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_setup(self, item: pytest.Item) -> None:
        # pytest expects to be told which item comes next; here any item may.
        if self.current is not None and self.current.parent is not item.parent:
            item.ihook.pytest_runtest_teardown(item=self.current, nextitem=item)
        self.current = item

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item, call: pytest.CallInfo[None]
    ) -> pytest.TestReport:
        self.pytest_exception_interact(call)
        outcome: Any = "failed" if call.excinfo else "passed"
        when: Any = call.when
        return pytest.TestReport(item.nodeid, item.location, {}, outcome, None, when)

    @pytest.hookimpl(wrapper=True)
    def pytest_assertrepr_compare(
        self, op: str, left: object, right: object
    ) -> Generator[None, object, list[list[str]]]:
        if op == "==":
            self.compared = left, right
        try:  # noqa: SIM105
            yield
        except AssertionError:  # pytest's own explanation asks for the terminal that we left out
            pass
        return []
