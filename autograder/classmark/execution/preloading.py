"""Imports slow packages ahead of the notebooks, without letting that change what they do.

What is imported ahead for a notebook depends on that notebook and the assignment alone. It is
rounded up to one of a few sets, so that a class shares a few fork servers.
"""

import contextlib
import importlib
import os
import re
import sys
from collections.abc import Iterable
from typing import Any

import numpy

_PRINT_OPTIONS: Any = numpy.get_printoptions()
_ALWAYS = ["numpy.ma", "heapq", "statistics"]  # np.unique imports the first
_TABLES_AND_PLOTS = {"pandas", "matplotlib.pyplot"}
_MODELS = {
    *(f"scipy.{name}" for name in ("linalg", "optimize", "spatial", "special", "stats")),
    *(f"sklearn.{name}" for name in ("datasets", "discriminant_analysis", "linear_model")),
    *(f"sklearn.{name}" for name in ("metrics", "model_selection", "naive_bayes", "neighbors")),
}
# Those that students use whether or not the assignment lists them.
_COMMON = {"pandas", "matplotlib", "scipy", "sklearn", "seaborn", "statsmodels"}
_PUBLIC = re.compile(r"(?!.*(test|experimental|backend))[a-zA-Z]\w*(\.[a-z]\w*){0,2}")


def _package(module: str) -> str:
    return module.partition(".")[0]


class Preloads:
    def __init__(self, requirements: Iterable[str], own_imports: Iterable[str]) -> None:
        """`requirements` are as pip spells them. `own_imports` are made by the staff's code."""
        listed = {re.split(r"[^\w-]", name)[0].lower().replace("-", "_") for name in requirements}
        self.packages = frozenset(_COMMON | listed - {"numpy"})
        prefixes = (name.rsplit(".", n)[0] for name in own_imports for n in range(4))
        self._own = set(filter(_PUBLIC.fullmatch, prefixes))

    def serving(self, imports: Iterable[str]) -> frozenset[str]:
        """The modules to import ahead for code that makes these imports."""
        packages = self.packages.intersection(map(_package, imports))
        modules = set(packages - {"pandas", "matplotlib", "scipy", "sklearn"})
        if packages & _COMMON:
            modules |= _TABLES_AND_PLOTS
        if packages & _COMMON - {"pandas", "matplotlib"}:
            modules |= _MODELS
        if "torch" in packages:  # the first optimiser would import this, which takes seconds
            modules.add("torch._dynamo")
        loaded = set(map(_package, modules))
        return frozenset(modules | {name for name in self._own if _package(name) in loaded})


def preload(modules: Iterable[str]) -> None:
    """Runs in the fork server.

    A package may change global options as it is imported: datascience sets numpy's way of
    printing, for one. A notebook must get that only if, and when, it imports the package itself.
    """
    meddlers = set()
    for name in (*_ALWAYS, *modules):
        if _package(name) not in meddlers:
            with contextlib.suppress(Exception):  # the student's own import will say what is wrong
                importlib.import_module(name)
                if "matplotlib.pyplot" in sys.modules:
                    _prepare_plots()
            if any([_reset_numpy(), _reset_pandas(), _reset_matplotlib()]):
                meddlers.add(_package(name))
                _forget(_package(name))


def _prepare_plots() -> None:
    vars(sys.modules["matplotlib.pyplot"])["draw_all"] = lambda force=False: None  # after each cell
    importlib.import_module("matplotlib.backends.backend_agg")
    importlib.import_module("IPython.core.pylabtools")
    if "pandas" in sys.modules:
        importlib.import_module("pandas.plotting._matplotlib")


def _forget(package: str) -> None:
    """Each notebook then imports it afresh, which is quick now that what it needs is loaded."""
    own = [name for name in sys.modules if name.partition(".")[0] == package]
    files = (getattr(sys.modules[name], "__file__", None) or "" for name in own)
    if not any(file.endswith((".so", ".pyd")) for file in files):  # those load only once
        for name in own:
            del sys.modules[name]


def _reset_numpy() -> bool:
    changed = numpy.get_printoptions() != _PRINT_OPTIONS
    numpy.set_printoptions(**_PRINT_OPTIONS)
    return bool(changed)


def _reset_pandas() -> bool:
    if (pandas := sys.modules.get("pandas")) is None:
        return False
    options = ("max_rows", "max_columns", "max_colwidth", "width", "precision", "float_format")
    before = [pandas.get_option(f"display.{option}") for option in options]
    for option in options:
        pandas.reset_option(f"display.{option}")
    return before != [pandas.get_option(f"display.{option}") for option in options]


def _reset_matplotlib() -> bool:
    if (matplotlib := sys.modules.get("matplotlib")) is None:
        return False
    now = dict(dict.items(matplotlib.rcParams))  # an ordinary look-up would load a backend
    original = dict(dict.items(matplotlib.rcParamsOrig), backend=os.environ["MPLBACKEND"])
    changed = {key: value for key, value in original.items() if now[key] != value}
    changed.pop("interactive", None)  # the inline backend's own doing
    if "backend" in changed:
        matplotlib.use(changed["backend"])
    matplotlib.rcParams.update(changed)
    return bool(changed)
