"""Automatic grading for machine-learning notebooks. docs/api.md describes these names."""

__version__ = "0.1.0"
__all__ = ["mistake"]

TYPE_CHECKING = False  # importing typing would slow down `classmark --help`
if TYPE_CHECKING:
    from classmark.course.solutions import mistake

_HOMES = {"mistake": "course.solutions"}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'classmark' has no attribute {name!r}")
    from importlib import import_module

    return getattr(import_module(f"classmark.{_HOMES[name]}"), name)
