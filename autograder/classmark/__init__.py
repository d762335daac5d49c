"""Automatic grading for machine-learning notebooks. docs/api.md describes these names."""

from importlib import import_module
from typing import TYPE_CHECKING

__version__ = "0.1.0"
__all__ = [
    "CheckResult",
    "Outcome",
    "QuestionResult",
    "Result",
    "Row",
    "Summary",
    "UserError",
    "build",
    "grade_class",
    "grade_one",
    "mistake",
    "read_grades",
]

# Each name is imported on first use, because a grading process needs none of them.
if TYPE_CHECKING:
    from classmark.assignment.solutions import mistake
    from classmark.errors import UserError
    from classmark.gradebook.rows import Row
    from classmark.jobs.api import build, grade_class, grade_one, read_grades
    from classmark.jobs.class_run import Summary
    from classmark.kit.outcome import Outcome
    from classmark.results import CheckResult, QuestionResult, Result

_HOMES = {
    "CheckResult": "results",
    "Outcome": "kit.outcome",
    "QuestionResult": "results",
    "Result": "results",
    "Row": "gradebook.rows",
    "Summary": "jobs.class_run",
    "UserError": "errors",
    "build": "jobs.api",
    "grade_class": "jobs.api",
    "grade_one": "jobs.api",
    "mistake": "assignment.solutions",
    "read_grades": "jobs.api",
}


def load_ipython_extension(shell: object) -> None:
    """`%load_ext classmark`, at the top of an assignment that is one notebook."""
    import_module("classmark.jobs.jupyter").AuthorsKernel(shell)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'classmark' has no attribute {name!r}")
    return getattr(import_module(f"classmark.{_HOMES[name]}"), name)
