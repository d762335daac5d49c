"""A real `classmark review` process for the tests."""

import re
import subprocess
import sys
from contextlib import contextmanager

SERVE = """
import pathlib, sys
from classmark.site.server import serve
_, folder, port, browser = sys.argv
serve(pathlib.Path(folder), port=int(port), who="marker", open_browser=bool(browser))
"""


@contextmanager
def reviewing(folder, port=0, browser="", env=None):
    """The process, with the `address` that it printed and that address's `port` and `token`."""
    command = [sys.executable, "-c", SERVE, folder, str(port), browser]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=env) as process:
        try:
            pattern = re.compile(r"http://127\.0\.0\.1:(\d+)/#token=(\S+)")
            found = next(filter(None, map(pattern.search, process.stdout)))
            process.address, process.port, process.token = found[0], int(found[1]), found[2]
            yield process
        finally:
            process.kill()
