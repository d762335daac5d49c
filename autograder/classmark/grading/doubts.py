"""Errors for which the grading machine, and not the work, may be to blame."""

import re

_DOUBTFUL = {
    "a package that the grader lacks": r"ModuleNotFoundError",
    "a name that the grader's version of a library lacks": (
        r"cannot import name|module '[\w.]+' has no attribute|was removed (in|from)"
        r"|'(DataFrame|Series)' object has no attribute"
    ),
    "the limit on memory": r"MemoryError",
    "something that the sandbox does not allow": (
        r"Operation not permitted|Permission denied|Read-only file|File too large|No space left"
        r"|Too many open files|can't start new thread|'/tmp\b"
    ),
}


def doubt_about(error: str) -> str | None:
    """What the error ran into, in our own words: its text may hold a hidden input."""
    return next((what for what, pattern in _DOUBTFUL.items() if re.search(pattern, error)), None)
