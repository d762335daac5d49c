"""The cells that otter would run for a notebook: some dropped, some seeded, some added."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from classmark.grading.otter.bundle import OtterConfig
from classmark.notebooks.cells import Notebook

_IMPORT = re.compile(
    r"(?m)^[ \t>.]*(?:from[ \t]+([\w.]+)[ \t]+import[ \t(]+([\w, \t]*)|import[ \t]+([\w., \t]+))"
)

_AUTORELOAD = re.compile(r"(?m)^%(?:(?:re)?load_ext +autoreload|autoreload(?: +\w+)?) *$")
_NEEDS_AUTORELOAD = re.compile(r"%%writefile|%%file|%aimport|\.py['\"]")


class Runnable(NamedTuple):
    number: int
    source: str
    shift: int = 0  # from a line that Python names to the line that the student sees


def runnables(notebook: Notebook, config: OtterConfig) -> list[Runnable]:
    seeding = _seeding(config)
    found = []
    # autoreload looks at every module before every cell, in vain unless the notebook writes one.
    reloads = any(_NEEDS_AUTORELOAD.search(c.source) for c in notebook.cells if c.kind == "code")
    for number, cell in enumerate(notebook.cells, 1):
        if not reloads:
            cell = cell._replace(source=_AUTORELOAD.sub("pass", cell.source))
        options = cell.otter if isinstance(cell.otter, dict) else {}
        if "otter_ignore" in cell.tags or options.get("ignore"):
            continue
        if cell.kind == "code" and "skip-execution" not in cell.tags:
            # The seed is put into the cell's text as otter does it, for that can change its syntax.
            if seeding and not cell.source.startswith("%%"):
                found.append(Runnable(number, f"{seeding}\n{cell.source}", -1))
            elif cell.source.strip():
                blank = cell.source[: -len(cell.source.lstrip())].count("\n")  # IPython drops them
                found.append(Runnable(number, cell.source, blank))
        if isinstance(tests := options.get("tests"), list):
            checks = [f"__import__('otter').Notebook().check({str(test)!r})" for test in tests]
            found.append(Runnable(0, "\n".join([seeding, *checks])))
    return found


def _seeding(config: OtterConfig) -> str:
    if config.seed is None:
        return ""
    if config.seed_variable is not None:
        return f"{config.seed_variable} = {config.seed}"
    seeds = ("__import__('numpy').random.seed", "__import__('random').seed")
    return "; ".join(f"{seed}({config.seed})" for seed in seeds)


def imports_in(sources: Iterable[str]) -> Iterator[str]:
    """A guess at the modules that some code imports, so that they can be loaded ahead."""
    for source in sources:
        for package, members, modules in _IMPORT.findall(source):
            names = re.findall(r"(?:^|,)\s*([\w.]+)", members or modules)
            yield from [package, *(f"{package}.{name}" for name in names)] if package else names
        if "%matplotlib" in source:
            yield "matplotlib.pyplot"
