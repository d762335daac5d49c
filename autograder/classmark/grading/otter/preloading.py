"""Imports packages ahead of the notebooks, without letting that change what a doctest prints.

datascience, for one, sets numpy's print options. A notebook must get them when it imports that
package, and not because a classmate's did.
"""

import importlib
import os
import sys
from typing import Any

import numpy

_PRINT_OPTIONS: Any = numpy.get_printoptions()
_meddlers: set[str] = set()


def preload(name: str) -> None:
    package = name.partition(".")[0]
    if package in _meddlers:
        return
    try:
        importlib.import_module(name)
        if "matplotlib.pyplot" in sys.modules:
            _prepare_plots()
    finally:
        if any([_reset_numpy(), _reset_pandas(), _reset_matplotlib()]):
            _meddlers.add(package)
            _forget(package)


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
