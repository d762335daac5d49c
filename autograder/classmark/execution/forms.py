"""Fits a stand-in to the student's callers, which were written for the student's own function.

That may have other parameters than the reference, and may take and return lists for arrays.
"""

import inspect
from collections.abc import Callable
from functools import lru_cache
from typing import Any

from numpy import asarray, ndarray

_NAMED = (inspect.Parameter.POSITIONAL_OR_KEYWORD, inspect.Parameter.KEYWORD_ONLY)


@lru_cache(maxsize=64)
def parameters_of(function: Callable[..., Any]) -> list[str]:
    """Empty unless all of them can be given by name."""
    try:
        found = inspect.signature(function).parameters.values()
    except ValueError:  # a class that leaves it to a compiled base
        return []
    return [p.name for p in found] if all(p.kind in _NAMED for p in found) else []


def in_references_terms(
    reference: Callable[..., Any], theirs: list[str], args: list[Any], kwargs: dict[str, Any]
) -> tuple[list[Any], dict[str, Any]]:
    """Parameters are matched by name, or else by position. Those of their own are left out."""
    ours = parameters_of(reference)
    if not ours or ours == theirs or len(args) > len(theirs):
        return args, kwargs
    renamed = {
        a: b for a, b in zip(theirs, ours, strict=False) if a not in ours and b not in theirs
    }
    given = dict(zip(theirs, args, strict=False)) | kwargs
    named = {renamed.get(name, name): value for name, value in given.items()}
    return [], {name: value for name, value in named.items() if name in ours}


def as_array(value: object) -> object:
    if isinstance(value, list) and (array := asarray(value)).dtype.kind in "biuf":
        return array
    return value


def form_of(value: object) -> object:
    if isinstance(value, list):
        return "list of arrays" if value and isinstance(value[0], ndarray) else "list"
    return tuple(map(form_of, value[:20])) if isinstance(value, tuple) else None


def in_form(form: object, value: Any) -> object:
    if isinstance(form, str) and isinstance(value, ndarray) and value.ndim:
        return value.tolist() if form == "list" else list(value)
    if isinstance(form, tuple) and isinstance(value, tuple) and len(form) == len(value):
        return tuple(map(in_form, form, value))
    return value
