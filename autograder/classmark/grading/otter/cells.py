"""The steps that otter would run for a notebook: some cells dropped, some seeded, some added."""

from collections.abc import Iterable, Iterator
from itertools import count

from classmark.execution.orders import RunTest
from classmark.execution.steps import Step, steps_of, without_idle_autoreload
from classmark.grading.otter.bundle import OtterConfig
from classmark.notebooks.cells import Notebook
from classmark.notebooks.statements import Statement, split_strictly


def otter_steps(notebook: Notebook, config: OtterConfig, tests: Iterable[str]) -> Iterator[Step]:
    seeding, position = _seeding(config), count().__next__
    for number, cell in enumerate(without_idle_autoreload(notebook.cells), 1):
        options = cell.otter if isinstance(cell.otter, dict) else {}
        if "otter_ignore" in cell.tags or options.get("ignore"):
            continue
        if cell.kind == "code" and "skip-execution" not in cell.tags:
            # The seed is put into the cell's text as otter does it, for that can change its syntax.
            is_seeded = bool(seeding) and not cell.source.startswith("%%")
            statements = split_strictly(f"{seeding}\n{cell.source}" if is_seeded else cell.source)
            for statement in statements:
                statement.line -= is_seeded
            yield from steps_of(number, statements, position)
        if isinstance(named := options.get("tests"), list):
            checks = [f"__import__('otter').Notebook().check({str(test)!r})" for test in named]
            yield from steps_of(0, split_strictly("\n".join([seeding, *checks])), position)
    for path in tests:
        yield Step(position(), 0, Statement(0, "", []), RunTest(path))


def _seeding(config: OtterConfig) -> str:
    if config.seed is None:
        return ""
    if config.seed_variable is not None:
        return f"{config.seed_variable} = {config.seed}"
    seeds = ("__import__('numpy').random.seed", "__import__('random').seed")
    return "; ".join(f"{seed}({config.seed})" for seed in seeds)
