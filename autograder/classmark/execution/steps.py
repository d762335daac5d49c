"""A notebook's statements, as steps to run in order."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass

from classmark.execution.orders import CorrectVariable, RunStatement, RunTest
from classmark.notebooks.cells import Cell
from classmark.notebooks.names import Names
from classmark.notebooks.statements import Statement, split_leniently

_AUTORELOAD = re.compile(r"(?m)^%(?:(?:re)?load_ext +autoreload|autoreload(?: +\w+)?) *$")
_WRITES_A_MODULE = re.compile(r"%%writefile|%%file|%aimport|\.py['\"]")


@dataclass(eq=False)
class Step:
    position: float  # grows from the top of the notebook down
    cell: int  # 0 for what the grader adds
    statement: Statement
    order: RunStatement | RunTest | CorrectVariable

    @property
    def names(self) -> Names:
        return self.statement.names


def steps_of(
    cell: int, statements: list[Statement], position: Callable[[], int], prompt: int = 0
) -> Iterator[Step]:
    # IPython reads a cell of one line, such as `cd data`, as a magic if it can.
    is_one_line = len(statements) == 1 and "\n" not in statements[0].text.strip()
    for statement in statements:
        is_raw = (is_one_line and not statement.is_definition) or (
            len(statements) == 1 and not statement.nodes
        )
        is_last = statement is statements[-1]
        order = RunStatement(cell, statement.line, statement.text, is_last, is_raw, prompt)
        yield Step(position(), cell, statement, order)


def without_idle_autoreload(cells: list[Cell]) -> list[Cell]:
    """It looks at every module before every cell, in vain unless the notebook writes one."""
    code = [cell.source for cell in cells if cell.kind == "code"]
    if not any("autoreload" in source for source in code) or any(
        map(_WRITES_A_MODULE.search, code)
    ):
        return cells
    return [cell._replace(source=_AUTORELOAD.sub("pass", cell.source)) for cell in cells]


def modules_among(files: Mapping[str, bytes]) -> dict[str, list[Statement]]:
    """The statements of each Python file, by the name that it is imported under."""
    return {
        name.removesuffix(".py").removesuffix("/__init__").replace("/", "."): split_leniently(
            content.decode("utf-8-sig", "replace")
        )
        for name, content in files.items()
        if name.endswith(".py") and len(content) < 200_000
    }


def imports_of(statements: Iterable[Statement], local: Mapping[str, list[Statement]]) -> set[str]:
    """What the statements import, themselves or through these local modules."""
    found = {name for statement in statements for name in statement.names.modules}
    unused = dict(local)
    while used := [m for m in unused if any(f"{name}.".startswith(f"{m}.") for name in found)]:
        found.update(name for m in used for s in unused.pop(m) for name in s.names.modules)
    return found
