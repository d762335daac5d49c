"""Cuts a cell into statements, saving all that can be saved from one that has a syntax error."""

import __future__

import ast
import marshal
import re
import warnings
from dataclasses import dataclass, field
from functools import lru_cache

from classmark.kit.responder import cell_filename
from classmark.notebooks.names import Definition, Names, first_line, names_in

MAX_ERRORS = 30  # in one cell; after that it is not code
_FLAGS = ast.PyCF_ALLOW_TOP_LEVEL_AWAIT | __future__.annotations.compiler_flag
_UNPARSABLE = (SyntaxError, ValueError, RecursionError, MemoryError)
_RUNS_ITS_BODY = re.compile(r"\A(\s*)%%(?:time|timeit|capture|prun|debug|snakeviz)\b.*")
_RUNS_ITS_LINE = re.compile(r"(?m)^([ \t]*)%time +")
_IPYTHON_SYNTAX = re.compile(r"(?m)^\s*(?:[%!?]|>>>|In \[)|=\s*[%!]|\?\s*$|\A\s*^[ \t]+\S")
_CONTINUES = re.compile(r"$|[\s#)\]}]|(?:else|elif|except|finally)\b")
_DEFINES = re.compile(r"(?m)^(?:(?:def|class)\s+(\w+)|(\w+)\s*=)")


@dataclass(eq=False)
class Statement:
    node: ast.stmt
    line: int
    text: str
    names: Names
    _codes: dict[int, bytes] = field(default_factory=dict)

    def code(self, cell: int) -> bytes:
        """Raises SyntaxError for what only the compiler notices, such as a stray `return`."""
        if cell not in self._codes:
            with warnings.catch_warnings(action="ignore"):
                try:
                    module = ast.Module([self.node], [])
                    code = compile(module, cell_filename(cell), "exec", _FLAGS, dont_inherit=True)
                except (RecursionError, MemoryError, ValueError):
                    raise SyntaxError("too deeply nested", ("", self.line, 0, "")) from None
            self._codes = {cell: marshal.dumps(code)}
        return self._codes[cell]

    @property
    def is_import(self) -> bool:
        return isinstance(self.node, ast.Import | ast.ImportFrom)

    @property
    def defines(self) -> bool:
        return self.is_import or isinstance(self.node, Definition)


@dataclass(frozen=True)
class Broken:
    """Lines that are not Python."""

    line: int
    message: str
    code: str  # the line at fault
    text: str

    @property
    def name(self) -> str:
        """What it was meant to define."""
        match = _DEFINES.search(self.text)
        return match[1] or match[2] if match else ""


def _parse(source: str, first: int = 1) -> list[ast.stmt]:
    with warnings.catch_warnings(action="ignore"):
        return ast.parse("\n" * (first - 1) + source).body


def _without_ipython(source: str) -> str:
    """The same lines, with magics and shell commands turned into calls."""
    source = _RUNS_ITS_LINE.sub(r"\1", _RUNS_ITS_BODY.sub(r"\1", source))
    if not _IPYTHON_SYNTAX.search(source) or len(source) > 50_000:
        return source
    from IPython.core.inputtransformer2 import TransformerManager

    blank = re.match(r"(?:[ \t]*\n)*", source)
    try:
        return (blank[0] if blank else "") + TransformerManager().transform_cell(source)  # type: ignore[no-untyped-call]
    except Exception:  # it gives up, in several ways, on what is not Python anyway
        return source


@lru_cache(maxsize=256)
def parse_cell(source: str) -> list[Statement | Broken]:
    try:
        return _statements(_parse(source), source.split("\n"))
    except _UNPARSABLE:
        return _salvage(_without_ipython(source).split("\n"))


def _statements(nodes: list[ast.stmt], lines: list[str]) -> list[Statement | Broken]:
    statements: list[Statement | Broken] = []
    for node in nodes:
        line = first_line(node)
        text = "\n".join(lines[line - 1 : node.end_lineno])
        if node.col_offset or (len(nodes) > 1 and ";" in text[-200:] and not hasattr(node, "body")):
            text = f"{text[:500]} #{node.col_offset}"  # one of several on its line
        parts = [node]
        if (
            isinstance(node, ast.Import) and len(node.names) > 1
        ):  # one missing must not stop the rest
            parts = [ast.copy_location(ast.Import([alias]), node) for alias in node.names]
        try:
            statements += [Statement(part, line, text, _names(part, text)) for part in parts]
        except RecursionError:
            statements.append(Broken(line, "too deeply nested", "", text))
    return statements


def _names(node: ast.stmt, text: str) -> Names:
    names = names_in(node)
    if "get_ipython" in names.reads and re.search(r"_magic\('(time|capture|writefile)'", text):
        code = text.replace("\\n", " ")  # it is in a string
        names.later.update(re.findall(r"\w+", code))
        names.modules.update(re.findall(r"\b(?:from|import) ([\w.]+)", code))
    return names


def _salvage(lines: list[str]) -> list[Statement | Broken]:
    starts = [
        n
        for n, line in enumerate(lines)
        if n == 0 or not (_CONTINUES.match(line) or lines[n - 1].startswith("@"))
    ]
    found: list[Statement | Broken] = []
    start = errors = 0
    while start < len(lines):
        later = [n for n in starts if n > start] + [len(lines)]
        nodes, end, error = _longest_run(lines, start, later)
        found += _statements(nodes, lines)
        if error is not None:
            errors += 1
            end = end if errors < MAX_ERRORS else len(lines)
            at = min(max(getattr(error, "lineno", None) or 0, start + 1), end)
            message = getattr(error, "msg", "it cannot be read as Python")
            found.append(Broken(at, message, lines[at - 1].strip(), "\n".join(lines[start:end])))
        start = end
    return found


def _longest_run(
    lines: list[str], start: int, ends: list[int]
) -> tuple[list[ast.stmt], int, BaseException | None]:
    """As many statements as parse from `start` on; or else the error in the first one."""
    end, error = ends[-1], None
    for attempt in range(8):
        try:
            return _parse("\n".join(lines[start:end]), start + 1), end, None
        except _UNPARSABLE as raised:
            error = raised
        at = min(end, getattr(error, "lineno", None) or end) - 1
        before = [n for n in ends if n <= at]
        if at > start and attempt == 0 and lines[at].startswith((")", "]", "}")):
            before.append(at)  # a stray bracket below a function, if what is above it is whole
        if end == ends[0] and not before:
            break
        end = before[-1] if before and attempt < 6 else ends[0]
    return [], ends[0], error
