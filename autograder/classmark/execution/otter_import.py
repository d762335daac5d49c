"""Imports the real otter without the libraries that only its exports and logs need."""

import importlib
import os
import sys
from types import ModuleType, SimpleNamespace
from typing import Any

_POSTPONED = (
    "otter.api",
    "otter.export",
    "nbformat",
    "ipylab",
    "ipywidgets",
    "dill",
    "frontmatter",
)


class _Postponed(ModuleType):
    """Gives placeholders while otter is being imported, and the real thing afterwards."""

    def __getattr__(self, name: str) -> object:
        if name.startswith("__"):
            raise AttributeError(name)
        if sys.modules.get(self.__name__) is self:
            return type(name, (), {})
        return getattr(importlib.import_module(self.__name__), name)


def _read_notebook(path: str, _version: object) -> Any:
    """`otter.Notebook("hw.ipynb")` fails if there is no such file. Its metadata is not needed."""
    os.stat(path)
    return {}


def import_otter() -> Any:
    """otter in grading mode, as it is in the kernel of `otter run`."""
    postponed = {name: _Postponed(name) for name in _POSTPONED if name not in sys.modules}
    sys.modules.update(postponed)
    try:
        otter: Any = importlib.import_module("otter")
    finally:
        for name in postponed:
            del sys.modules[name]
    otter.check.notebook.nbf = SimpleNamespace(read=_read_notebook, NO_CONVERT=None)
    otter.Notebook._log_event = lambda *args, **kwargs: None
    otter.Notebook.init_grading_mode("./tests")
    return otter
