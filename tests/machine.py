"""What to do when the machine lacks something that a test needs."""

import os

import pytest


def lacking(reason):
    """Skip the test, except in CI, which is meant to have everything."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)
