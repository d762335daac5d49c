"""Cuts a cell into its top-level statements."""

import ast
import re
import warnings
from dataclasses import dataclass
from functools import cached_property, lru_cache

from classmark.notebooks.names import Definition, Names, first_line, inputs_of, names_in

MAX_ERRORS = 30  # in one cell; after that it is not code
_UNPARSABLE = (SyntaxError, ValueError, RecursionError, MemoryError)
_RUNS_ITS_BODY = re.compile(r"\A(\s*)%%(?:(?:time|prun|debug|snakeviz)\b.*|capture *(?=\n))")
_IPYTHON_SYNTAX = re.compile(r"(?m)^\s*(?:[%!?]|>>>|In \[)|=\s*[%!]|\?\s*$|\A\s*^[ \t]+\S")
_CONTINUES = re.compile(r"$|[\s#)\]}]|(?:else|elif|except|finally)\b")
_DEFINES = re.compile(r"(?m)^(?:(?:def|class)\s+(\w+)|(\w+)\s*=)")


@dataclass(eq=False)
class Statement:
    """Whole lines of a cell, with magics turned into calls. `a = 1; b = 2` is one statement."""

    line: int
    text: str
    nodes: list[ast.stmt]  # none if the text is not Python

    @cached_property
    def names(self) -> Names:
        try:
            if self.nodes:
                return names_in(*self.nodes)
        except RecursionError:
            pass
        meant = _DEFINES.search(self.text)
        return Names(binds={meant[1] or meant[2]} if meant else set())

    @cached_property
    def inputs(self) -> set[str]:
        """The names that must have been set before it runs."""
        is_block = any(isinstance(node, ast.For | ast.With) for node in self.nodes)
        return inputs_of(self.nodes) if is_block else self.names.reads

    @cached_property
    def is_import(self) -> bool:
        return {type(node) for node in self.nodes} in ({ast.Import}, {ast.ImportFrom})

    @cached_property
    def is_definition(self) -> bool:
        """An import, a function, a class or a constant: it only gives a name a meaning."""
        return all(map(_is_definition, self.nodes))

    @property
    def first_line(self) -> str:
        return self.text.strip().partition("\n")[0]


def _is_definition(node: ast.stmt) -> bool:
    if isinstance(node, ast.Assign | ast.AnnAssign):
        return not names_in(node).reads
    return isinstance(node, Definition | ast.Import | ast.ImportFrom)


def _parse(source: str, first: int = 1) -> list[ast.stmt]:
    with warnings.catch_warnings(action="ignore"):
        return ast.parse("\n" * (first - 1) + source).body


def _without_ipython(source: str) -> str:
    """The same lines, with magics and shell commands turned into calls."""
    if not _IPYTHON_SYNTAX.search(source) or len(source) > 50_000:
        return source
    from IPython.core.inputtransformer2 import TransformerManager

    blank = re.match(r"(?:[ \t]*\n)*", source)
    try:
        return (blank[0] if blank else "") + TransformerManager().transform_cell(source)  # type: ignore[no-untyped-call]
    except Exception:  # it gives up, in several ways, on what is not Python anyway
        return source


def split_strictly(source: str) -> list[Statement]:
    """As Jupyter sees the cell: with a syntax error anywhere, all of it is one broken piece."""
    for translate in (str, _without_ipython):
        try:
            python = translate(source)
            return _statements(_parse(python), python.split("\n"))
        except _UNPARSABLE:
            continue
    text = re.sub(r"\A(?:[ \t]*\n)*", "", source)
    return [Statement(source.count("\n") - text.count("\n") + 1, text, [])]


@lru_cache(maxsize=256)
def split_leniently(source: str) -> list[Statement]:
    """Saves all that can be saved: what surrounds a syntax error, or follows a missing import."""
    try:
        found = _statements(_parse(source), source.split("\n"))
    except _UNPARSABLE:
        found = _salvage(_without_ipython(_RUNS_ITS_BODY.sub(r"\1", source)).split("\n"))
    return [part for statement in found for part in _one_import_each(statement)]


def _one_import_each(statement: Statement) -> list[Statement]:
    match statement.nodes:
        case [ast.Import(names=[_, _, *_] as aliases)]:
            imports = [ast.Import([alias]) for alias in aliases]
            return [Statement(statement.line, ast.unparse(node), [node]) for node in imports]
    return [statement]


def _statements(nodes: list[ast.stmt], lines: list[str]) -> list[Statement]:
    groups: list[list[ast.stmt]] = []
    for node in nodes:
        if groups and node.lineno == groups[-1][-1].end_lineno:
            groups[-1].append(node)
        else:
            groups.append([node])
    spans = ((first_line(group[0]), group[-1].end_lineno, group) for group in groups)
    return [Statement(at, "\n".join(lines[at - 1 : end]), group) for at, end, group in spans]


def _salvage(lines: list[str]) -> list[Statement]:
    starts = [
        n
        for n, line in enumerate(lines)
        if n == 0 or not (_CONTINUES.match(line) or lines[n - 1].startswith("@"))
    ]
    found: list[Statement] = []
    start = errors = 0
    while start < len(lines):
        later = [n for n in starts if n > start] + [len(lines)]
        nodes, end = _longest_run(lines, start, later)
        if nodes is None:
            errors += 1
            end = end if errors < MAX_ERRORS else len(lines)
            found.append(Statement(start + 1, "\n".join(lines[start:end]), []))
        else:
            found += _statements(nodes, lines)
        start = end
    return found


def _longest_run(
    lines: list[str], start: int, ends: list[int]
) -> tuple[list[ast.stmt] | None, int]:
    """As many statements as parse from `start` on, or else None; and the line where they end."""
    end = ends[-1]
    for attempt in range(8):
        try:
            return _parse("\n".join(lines[start:end]), start + 1), end
        except _UNPARSABLE as error:
            at = min(end, getattr(error, "lineno", None) or end) - 1
        before = [n for n in ends if n <= at]
        if at > start and attempt == 0 and lines[at].startswith((")", "]", "}")):
            before.append(at)  # a stray bracket below a function, if what is above it is whole
        if end == ends[0] and not before:
            break
        end = before[-1] if before and attempt < 6 else ends[0]
    return None, ends[0]
