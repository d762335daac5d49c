"""Real Chromium for the tests of pages. Any error in the console fails the test."""

import shutil
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

from machine import lacking

PHONE = {"width": 390, "height": 844}


@contextmanager
def chromium():
    """A browser. Starting one is slow, so share it in a fixture with scope="module"."""
    names = ("chromium", "chromium-browser", "google-chrome")
    program = next(filter(None, map(shutil.which, names)), None)
    if program is None:
        lacking("Chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@contextmanager
def open_page(browser, *, expected=(), **options):
    """A page in a fresh profile. `options` are Playwright's, such as viewport and color_scheme.

    Console errors that contain one of the `expected` texts are let through.
    """
    errors = []
    with browser.new_context(**options) as context:
        context.set_default_timeout(15_000)
        context.on("console", lambda line: line.type == "error" and errors.append(line.text))
        context.on("weberror", lambda failure: errors.append(str(failure.error)))
        yield context.new_page()
    unexpected = [error for error in errors if not any(text in error for text in expected)]
    assert not unexpected, f"errors in the console: {unexpected}"
