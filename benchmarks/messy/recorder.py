"""Runs inside the kernel, and notes the verdict of each `grader.check` and what it looked at."""

import copy
import inspect
import pkgutil
from typing import Any

import msgspec
import numpy as np
import otter
import pandas as pd
from sightings import Sighting, Watchlist


def _docstring_of(definition: object) -> str | None:
    """An untouched stub has the answer's docstring, but must not be taken for it."""
    is_stub = inspect.isfunction(definition) and definition.__code__.co_names == (
        "NotImplementedError",
    )
    return None if is_stub else inspect.getdoc(definition)


class Recorder:
    def __init__(self, shell: Any, watchlist: Watchlist, log: str, tests: str) -> None:
        self._watchlist, self._log, self._tests = watchlist, log, tests
        self._namespace: dict[str, Any] = shell.user_ns
        self._history = shell.history_manager
        self._reference: dict[str, Any] = {"__name__": "reference"}
        exec(watchlist.reference, self._reference)
        self._real_check = otter.Notebook.check
        self._checker = otter.Notebook(tests_dir=tests)

    def install(self) -> None:
        def check(grader: object, question: str, global_env: object = None) -> object:
            return self._record(grader, question, len(self._history.input_hist_raw) - 1)

        otter.Notebook.check = check
        otter.check_at_the_end = self._check_at_the_end

    def _check_at_the_end(self) -> None:
        for question in self._watchlist.witnesses:
            self._record(self._checker, question, None)

    def _record(self, grader: object, question: str, cell: int | None) -> object:
        questions = self._watchlist.witnesses
        intact = [name for name in questions if self._is_intact(name)]
        imported = [name for name in questions if self._is_imported(name)]
        result = self._real_check(grader, question, global_env=self._namespace)
        helped = question in self._watchlist.stand_ins and self._passes_with_stand_ins(question)
        sighting = Sighting(question, cell, result.passed_all, intact, imported, helped)
        with open(self._log, "ab") as log:
            log.write(msgspec.json.encode(sighting) + b"\n")
        return result

    def _passes_with_stand_ins(self, question: str) -> bool:
        namespace, before = self._namespace, dict(self._namespace)
        try:
            for name in self._watchlist.stand_ins[question]:
                namespace[name] = copy.deepcopy(self._reference[name])
            if question in self._watchlist.formulas:
                # Anywhere but straight after its own cell, the formula might see other data.
                cells = self._history.input_hist_raw
                if cells[-2:] != [
                    self._watchlist.formulas[question],
                    f'grader.check("{question}")',
                ]:
                    return False
                exec(cells[-2], namespace)
            result = self._real_check(self._checker, question, global_env=namespace)
            return bool(result.passed_all) and self._is_intact(question)
        except Exception:
            return False
        finally:
            for name in namespace.keys() - before.keys():
                del namespace[name]
            namespace.update(before)

    def _is_intact(self, question: str) -> bool:
        tools = {
            "docstring_of": _docstring_of,
            "imported": pkgutil.resolve_name,
            "equals_reference": self._equals_reference,
            "globals": globals,
            "type": type,
        }
        try:
            return all(
                eval(witness, self._namespace, tools)
                for witness in self._watchlist.witnesses[question]
            )
        except Exception:
            return False

    def _equals_reference(self, question: str) -> bool:
        got, want = self._namespace[question], self._reference[question]
        if isinstance(want, pd.DataFrame):
            return bool(want.equals(got))
        if isinstance(want, str):
            return bool(got == want)
        return np.shape(got) == np.shape(want) and np.allclose(got, want, rtol=1e-9)

    def _is_imported(self, question: str) -> bool:
        module = getattr(self._namespace.get(question), "__module__", None) or ""
        return module.startswith(("sklearn", "scipy")) or (
            isinstance(self._namespace.get(question), np.ufunc)
        )
