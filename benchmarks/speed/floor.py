"""Prints the mean seconds that notebooks spend in their own functions while they are checked.

Runs in a folder of translated checks: python floor.py CHECKS_AS_JSON NOTEBOOK...
"""

import contextlib
import io
import json
import sys
from pathlib import Path
from typing import Any

from classmark.notebooks.reading import read_notebook


def own_seconds(path: Path, checks: list[list[str]]) -> float:
    from plain import fixtures

    namespace: dict[str, Any] = {}
    for cell in read_notebook(path.name, path.read_bytes()).cells:
        if cell.kind == "code" and cell.id.startswith(("answer-", "lesson-")):
            with contextlib.suppress(Exception):
                exec(cell.source, namespace)
    fixtures.spent = 0.0
    for module, name in checks:
        with contextlib.suppress(Exception):  # some answers are wrong
            fixtures.run(namespace, module, name)
    return float(fixtures.spent)


def main(checks: str, *notebooks: str) -> None:
    sys.path.insert(0, "")
    seconds = []
    with contextlib.redirect_stdout(io.StringIO()):
        for path in map(Path, notebooks):
            imported = len(sys.modules)
            seconds.append(own_seconds(path, json.loads(checks)))
            if len(sys.modules) > imported:  # a class need pay for an import only once
                seconds[-1] = own_seconds(path, json.loads(checks))
    if not any(seconds):
        raise SystemExit("No notebook's functions were called, so the time says nothing.")
    print(sum(seconds) / len(seconds))


if __name__ == "__main__":
    main(*sys.argv[1:])
