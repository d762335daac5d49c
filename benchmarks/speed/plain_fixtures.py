"""Copied into the peers' bundles, where it gives a check its arguments by plain function calls.

Beside it lie the checks, the reference, and the kit's functions that copy and compare values.
"""

import functools
import hashlib
import importlib
import inspect
import json
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from .compare import Comparison, Difference, fit_shape, numbers
from .decoding import decode
from .encoding import encode

SETTINGS = json.loads(Path(__file__).with_name("settings.json").read_bytes())
spent = 0.0  # seconds inside the student's functions


def _plain(value: Any) -> Any:
    """A copy in plain containers. The checks count on one, of both arguments and results."""
    kept: list[object] = []
    return decode(
        encode(value, lambda other: kept.append(other) or len(kept) - 1), kept.__getitem__
    )


class Code:
    def __init__(self, namespace: dict[str, Any], timed: bool) -> None:
        self._namespace, self._timed = namespace, timed

    def __getattr__(self, name: str) -> Any:
        found = self._namespace[name]
        if name in SETTINGS["variables"]:
            return _plain(found)

        def call(*args: Any, **kwargs: Any) -> Any:
            global spent
            call.given = args, kwargs = _plain((args, kwargs))
            started = time.perf_counter()
            try:
                value = found(*args, **kwargs)
            finally:
                spent += self._timed * (time.perf_counter() - started)
            return _plain(value)

        return call


class Expect:
    def __call__(
        self,
        got: object,
        want: object,
        rtol: float = 1e-5,
        atol: float = 1e-6,
        up_to: Any = None,
        what: str = "",
    ) -> None:
        try:
            Comparison(rtol, atol, up_to).check(got, want)
        except Difference as difference:  # a check that accepts either of two answers catches this
            raise AssertionError(str(difference)) from None

    def that(self, condition: object, requirement: str) -> None:
        assert condition, requirement

    def array(self, got: object, shape: tuple[int | None, ...]) -> np.ndarray:
        fitted = None if (array := numbers(got)) is None else fit_shape(array, shape)
        assert fitted is not None, f"expected numbers of shape {shape}"
        return fitted

    def keeps_arguments(self, function: Any, /, *args: Any, **kwargs: Any) -> Any:
        value = function(*args, **kwargs)
        assert encode(_plain((args, kwargs))) == encode(function.given), "It changed an argument."
        return value


class Data:
    def path(self, name: str) -> Path:
        return Path("data", name)

    def table(self, name: str) -> tuple[np.ndarray, np.ndarray]:
        table = _load(self.path(name))
        return table[:, :-1].copy(), table[:, -1].astype(int)


@functools.cache
def _load(path: Path) -> np.ndarray:
    return np.loadtxt(path, delimiter=",", skiprows=1)


def figure(name: str, value: float) -> None:
    printed, tolerance = SETTINGS["figures"][name]
    assert abs(value - printed) <= tolerance, f"{name} is {value}, but the paper has {printed}"


def run(namespace: dict[str, Any], module: str, name: str) -> None:
    check = getattr(importlib.import_module(f".{module}", __package__), name)
    seed = hashlib.sha256(f"{SETTINGS['seeds'][module]} {name}".encode()).digest()
    fixtures: dict[str, Callable[[], object]] = {
        "student": lambda: Code(namespace, True),
        "reference": lambda: Code(vars(importlib.import_module(".reference", __package__)), False),
        "expect": Expect,
        "rng": lambda: np.random.default_rng(int.from_bytes(seed, "big")),
        "data": Data,
        "figure": lambda: figure,
    }
    check(**{wanted: fixtures[wanted]() for wanted in inspect.signature(check).parameters})
