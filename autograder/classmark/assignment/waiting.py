"""Puts code that needs an answer inside `with when_ready():`, so that Run All shows no error."""

import ast
import json
import re
from collections.abc import Set
from itertools import groupby, pairwise

from classmark.notebooks.effects import as_python, modified_by, root_of, running
from classmark.notebooks.names import Definition, first_line, names_in

_TIMERS = ("%timeit", "%prun")  # whose code is not in the syntax tree
_SHOWS_ITSELF = {"display", "plt", "print"}


class Waiting:
    """Follows a notebook from the top, and knows which names are of no use before it is solved."""

    def __init__(self) -> None:
        self.names: set[str] = set()
        self._bound: set[str] = set()
        self._modules: set[str] = set()

    def guard(self, cell: str, unfinished: Set[str] = frozenset()) -> str:
        """The next code cell, as students get it. Its blanks leave `unfinished` so."""
        try:
            body = ast.parse(as_python(cell)).body
        except SyntaxError:  # the build reports it
            return cell
        waits: list[bool] = []
        lines = cell.split("\n")
        for before, node in pairwise([ast.Pass(end_lineno=0), *body]):
            follows, line = any(waits[-1:]), lines[node.lineno - 1]
            is_tied = follows and node.lineno == before.end_lineno  # by a semicolon
            is_tied |= line.startswith(_TIMERS) and not self.names.isdisjoint(
                re.findall(r"\w+", line)
            )
            waits.append(self._waits(node, unfinished, follows, is_tied))
        for at in reversed(range(len(body) - 1)):
            # A figure that is begun for a plot that waits would be shown empty.
            if waits[at + 1] and "plt" in names_in(body[at]).reads and not _is_guarded(body[at]):
                waits[at] = True
                self.names |= names_in(body[at]).binds
        pairs = groupby(zip(body, waits, strict=True), key=lambda pair: pair[1])
        for run in reversed([[node for node, _ in group] for wait, group in pairs if wait]):
            if run[-1] is body[-1]:
                _keep_shown(run[-1], lines)
            changed = modified_by(run) | (unfinished if any(map(_gives_up, run)) else set())
            _wrap(run, lines, (changed & self._bound) - names_in(*run).binds - self._modules)
        self.names |= (unfinished & self._bound) - self._modules
        return "\n".join(lines)

    def _waits(self, node: ast.stmt, unfinished: Set[str], follows: bool, must: bool) -> bool:
        names, guarded = names_in(node), _is_guarded(node)
        waits = not guarded and (must or _gives_up(node) or bool(names.reads & self.names))
        waits |= follows and not guarded and not names.binds  # such as the labels of a plot
        if isinstance(node, Definition):  # a subclass of a stub can be defined
            waits = False
        if isinstance(node, ast.Import | ast.ImportFrom):
            self._modules |= names.binds
        is_blank = bool(unfinished) and has_blank(node)
        if is_blank or waits or names.uses & self.names:
            # What a guarded block merely assigns again, such as a loop's variable, exists.
            self.names |= names.binds - (self._bound if guarded else set())
            self.names |= modified_by([node]) - self._modules if waits else set()
            self.names |= unfinished - self._modules if _gives_up(node) else set()
        elif not guarded:
            self.names -= names.binds
        self._bound |= names.binds
        return waits


def _is_guarded(node: ast.stmt) -> bool:
    return "when_ready" in names_in(node).reads


def _is_raise(node: ast.AST) -> bool:
    return isinstance(node, ast.Raise) and "NotImplementedError" in names_in(node).reads


def _is_blank(node: ast.AST) -> bool:
    match node:
        case ast.Assign(value=ast.Constant(value=value)):
            return value is ...
    return _is_raise(node)


def has_blank(node: ast.stmt) -> bool:
    return any(map(_is_blank, ast.walk(node)))


def _gives_up(node: ast.stmt) -> bool:
    return any(map(_is_raise, running([node])))


def _keep_shown(last: ast.stmt, lines: list[str]) -> None:
    """Jupyter shows a cell's last value, but not from inside a block."""
    if not isinstance(last, ast.Expr) or lines[last.lineno - 1].lstrip()[:1] == "%":
        return
    end = (last.end_lineno or last.lineno) - 1
    tail = lines[end].encode()
    code, rest = tail[: last.end_col_offset].decode(), tail[last.end_col_offset :].decode()
    called = root_of(last.value.func) if isinstance(last.value, ast.Call) else None
    if called in _SHOWS_ITSELF or rest.lstrip().startswith(";") or last.col_offset:
        return
    lines[end] = f"{code}){rest}"
    show = "display" if called is None else "sys.displayhook"  # which leaves out a None
    lines[last.lineno - 1] = f"{show}({lines[last.lineno - 1]}"


def _wrap(run: list[ast.stmt], lines: list[str], changed: Set[str]) -> None:
    start = first_line(run[0]) - 1
    while start and lines[start - 1].startswith("#"):
        start -= 1
    texts = (n for top in run for n in ast.walk(top) if isinstance(n, ast.Constant | ast.JoinedStr))
    in_strings = {at for text in texts for at in range(text.lineno, text.end_lineno or 0)}
    for at in range(start, run[-1].end_lineno or 0):
        if lines[at] and at not in in_strings:
            lines[at] = f"    {lines[at]}"
    lines.insert(start, f"with when_ready({', '.join(map(json.dumps, sorted(changed)))}):")
