"""A student's callers may count on getting lists, so a stand-in packs its results as they do."""

from typing import Any

from numpy import ndarray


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
