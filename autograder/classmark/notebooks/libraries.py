"""Imports nbformat, and what builds on it, without a delay that we have no use for."""

import sys
from importlib import import_module
from typing import Any

# Jupyter's server installs this, and jsonschema then spends over a second on importing it, to check
# a format of addresses that no notebook has. jsonschema does without it if it cannot be imported.
_SLOW = "rfc3987_syntax"


def notebook_library(name: str) -> Any:
    if _SLOW in sys.modules:
        return import_module(name)
    sys.modules[_SLOW] = None  # type: ignore[assignment]
    try:
        return import_module(name)
    finally:
        del sys.modules[_SLOW]
