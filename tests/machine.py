"""A machine that lacks something which a test needs, or is busy."""

import os
import subprocess
import sys
from contextlib import contextmanager

import pytest


def lacking(reason):
    """Skip the test, except in CI, which is meant to have everything."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


@contextmanager
def busy_machine():
    hogs = [subprocess.Popen([sys.executable, "-c", "while True: pass"]) for _ in range(2)]
    try:
        yield
    finally:
        for hog in hogs:
            hog.kill()
            hog.wait()
