"""`%load_ext classmark`: an author's checks run on their solution as the notebook's cells do."""

import ast
import tempfile
from contextlib import nullcontext
from functools import partial
from pathlib import Path
from textwrap import indent
from typing import Any

import pytest

from classmark.assignment.assignment import Course
from classmark.assignment.figures import figures_in
from classmark.assignment.one_notebook.markers import CHECKS, Marker, read_marker, refuse_lookalike
from classmark.errors import UserError
from classmark.kit.conversation import Conversation
from classmark.kit.fixtures import PUBLIC_SEED, Data, Trial
from classmark.kit.outcome import Outcome
from classmark.kit.public import chance_undisturbed
from classmark.kit.replies import Verdict
from classmark.kit.responder import Responder
from classmark.kit.suite import Check, CollectionError, collect
from classmark.notebooks.effects import as_python
from classmark.notebooks.names import Definition, names_in

_SHARED_NAMES = "globals().update(__import__('IPython').get_ipython().user_ns)"


def _complain(line: int, problem: str) -> UserError:
    return UserError(problem)


class AuthorsKernel:
    """A kernel cannot see where a cell is, so a cell belongs to the question that ran last."""

    def __init__(self, shell: Any) -> None:
        self._names: dict[str, Any] = shell.user_ns
        self._question = ""
        self._choices: dict[str, Any] = {}
        self._questions: set[str] = set()
        self._checks: dict[str, dict[str, Check]] = {}  # by question, and then by name
        self._marker: Marker | None = None
        self._before: dict[str, Any] = {}
        self._names.setdefault("when_ready", nullcontext)
        self._names.setdefault("pytest", pytest)  # the build imports it for every check
        shell.events.register("pre_run_cell", self._begin)
        shell.events.register("post_run_cell", self._end)
        shell.input_transformers_cleanup.append(_without_settings)

    def _begin(self, cell: Any) -> None:
        first, self._marker = cell.raw_cell.strip().partition("\n")[0], None
        try:
            if not (marker := read_marker(first, True, _complain)):
                refuse_lookalike(first, 1, True, _complain)
                return
        except UserError as error:
            print(f"The build will stop here: {error}")
            return
        self._marker, self._before = marker, dict(self._names)

    def _end(self, result: Any) -> None:
        marker, self._marker = self._marker, None
        if marker is None:
            return
        if marker.role == "question":
            self._question = marker.name
            self._questions.add(marker.name)
            self._choices[marker.name] = marker.options.get("choices")
        elif marker.role in CHECKS and result.success:
            self._run_checks(marker, as_python(result.info.raw_cell))
        elif marker.role in ("mistake", "correct"):
            own = dict(self._names)
            for name in own.keys() - self._before.keys():
                if not name.startswith("_"):  # those are IPython's history
                    del self._names[name]
            self._names.update({n: v for n, v in self._before.items() if not n.startswith("_")})
            if result.success:
                self._try_answer(marker, as_python(result.info.raw_cell), own)

    def _run_checks(self, marker: Marker, code: str) -> None:
        own = [node.name for node in ast.parse(code).body if isinstance(node, Definition)]
        try:
            checks = [c for c in _collect(marker.role, code) if _defined_as(c) in own]
        except CollectionError as failure:
            print(f"These checks cannot be collected: {failure.__cause__ or failure}")
            return
        for check in checks:
            question = check.question or marker.name or self._question
            self._checks.setdefault(question, {})[check.item.name] = check
            verdict = self._run(check, self._names)
            if verdict.outcome is Outcome.PASSED:
                print(f"passed  {check.title}")
            else:
                error, told = check.error, verdict.message
                if error and not isinstance(error, AssertionError):
                    told = f"{type(error).__name__}: {error}"
                print(f"FAILED  {check.title}\n{indent(told, ' ' * 8)}")

    def _try_answer(self, marker: Marker, code: str, own: dict[str, Any]) -> None:
        bound = [name for node in ast.parse(code).body for name in sorted(names_in(node).binds)]
        question = next((name for name in bound if name in self._questions), self._question)
        answer = own.get(question if question in bound or not bound else bound[-1])
        checks = self._checks.get(question, {}).values()
        solution = dict(self._names)
        # Its functions look for their helpers in the notebook's own names.
        self._names.update({name: own[name] for name in bound if name in own and name != question})
        try:
            run = partial(self._run, answers=self._names | {question: answer})
            failed = [c.title for c in checks if run(c).outcome is not Outcome.PASSED]
        finally:
            self._names.clear()
            self._names.update(solution)
        if not checks:
            print(f"No check of {question} has run yet.")
        elif marker.role == "mistake":
            print("\n".join(f"caught by  {t}" for t in failed) or "NOT CAUGHT by any check")
        else:
            print("\n".join(f"FAILED  {t}" for t in failed) or f"passed  all checks of {question}")

    def _trial(self, check: Check, answers: dict[str, Any]) -> Trial:
        variables = {name for name, value in self._names.items() if not callable(value)}
        choices = {name: listed for name, listed in self._choices.items() if listed}
        student, reference = (
            Conversation(Responder(names).answer, variables, choices)
            for names in (answers, self._names)
        )
        trial = Trial(student, None, PUBLIC_SEED, Data(Path("data")))
        if check.hidden:
            trial.reference, trial.seed = reference, _seed()
            trial.figures = {n: (f.printed, f.tolerance) for n, f in figures_in(Path()).items()}
        return trial

    def _run(self, check: Check, answers: dict[str, Any]) -> Verdict:
        trial, solution = self._trial(check, answers), self._names
        trial.terms_of = lambda _: check.learn_terms(self._trial(check, solution))
        with chance_undisturbed():
            return check.run(trial)


def _seed() -> str:
    try:
        return Course.find(Path()).seed_of(Path.cwd().name)
    except UserError:  # a draft outside any course
        return PUBLIC_SEED


def _collect(role: str, code: str) -> list[Check]:
    """pytest has to read the checks from a file, to explain their failed asserts."""
    tree = ast.parse(code)
    tree.body = [node for node in tree.body if isinstance(node, Definition)]
    text = f"{_SHARED_NAMES}\n{ast.unparse(tree)}\n"
    with tempfile.TemporaryDirectory(prefix="classmark-") as folder:
        (path := Path(folder, f"test_{role}.py")).write_text(text, encoding="utf-8")
        return collect([path])


def _defined_as(check: Check) -> str:
    """The file has all of the notebook's names, so it also has the checks of earlier cells."""
    return str(check.item.cls.__name__ if check.item.cls else check.item.originalname)


def _without_settings(lines: list[str]) -> list[str]:
    """Some editors have no raw cells, and TOML is not Python."""
    return [] if "".join(lines[:1]).strip() == "# settings" else lines
