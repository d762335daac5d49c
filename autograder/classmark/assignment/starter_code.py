"""Turns a solution into the code that students start from: its given lines, and its blanks.

A blank inside a function or a loop raises NotImplementedError. Dots there would run on, and end in
a puzzling error, a wrong result or an endless loop.
"""

import ast
import re
import textwrap
from collections.abc import Mapping, Set
from typing import NamedTuple

from classmark.assignment.solution_marks import (
    Blank,
    Complaint,
    find_blanks,
    prompt_edge,
    refuse_mistyped_mark,
    statements_in,
)
from classmark.assignment.stubs import UNWRITTEN, definition_stub, is_public, variable_stub
from classmark.notebooks.effects import as_python, modified_by
from classmark.notebooks.names import Definition, first_line, names_in

_FILL_IN = "raise NotImplementedError  # Delete this line when you have filled in the dots below."


class Starter(NamedTuple):
    text: str
    unfinished: frozenset[str] = frozenset()  # the globals that its blanks set or modify


class MarkedSolution:
    """The code of one answer cell. With no marks, all of it is one blank."""

    def __init__(self, text: str, complain: Complaint) -> None:
        self.lines, self._complain = text.split("\n"), complain
        self.tree = parse(text, complain)
        marked = find_blanks(self.lines, self.tree, complain)
        self.has_marks = bool(marked)
        self.blanks = marked or [Blank(1, len(self.lines))]
        self.withheld = {number for blank in self.blanks for number in blank.lines}

    @property
    def given(self) -> str:
        """The code with its blanks left empty, so that the other lines keep their numbers."""
        return "\n".join("" if n in self.withheld else t for n, t in enumerate(self.lines, 1))

    def starter(self, wanted: Set[str], choices: Mapping[str, tuple[str, ...]]) -> Starter:
        """Of the names that a blank defines, students see those in `wanted` or in given lines."""
        given = {n: line for n, line in enumerate(self.lines, 1) if n not in self.withheld}
        for number, line in given.items():
            refuse_mistyped_mark(line, number, self._complain)
        parts = {number: line for number, line in given.items() if not prompt_edge(line)}
        words = set(re.findall(r"\w+", "\n".join(line.split("#")[0] for line in given.values())))
        unfinished: set[str] = set()
        for blank in self.blanks:
            around = [n for n in statements_in(self.tree) if self._surrounds(n, blank)]
            inside = [n for n in statements_in(self.tree) if blank.holds(n)]
            nested = {child for node in inside for child in list(statements_in(node))[1:]}
            inside = sorted((node for node in inside if node not in nested), key=first_line)
            if not any(isinstance(node, Definition) for node in around):
                unfinished |= names_in(*inside).binds | modified_by(inside)
            if not (code := self._code_in(blank)):
                continue
            indent = _indent_of(self.lines[code[0] - 1])
            if around and not hasattr(around[-1], "body"):  # it is part of an expression
                if (at := first_line(around[-1])) in parts and _FILL_IN not in parts[at]:
                    parts[at] = f"{_indent_of(parts[at])}{_FILL_IN}\n{parts[at]}"
                parts[blank.first] = f"{indent}# ..."
            elif around and isinstance(around[-1], ast.ClassDef):
                parts[blank.first] = self._members(inside, indent)
            elif not around and (stubs := self._globals(blank, inside, wanted | words, choices)):
                parts[blank.first] = "\n".join(filter(None, stubs)).strip("\n")
            else:
                parts[blank.first] = textwrap.indent(self._gap(blank, inside), indent)
        text = "\n".join(parts[number] for number in sorted(parts)).strip("\n")
        try:
            ast.parse(as_python(text))
        except SyntaxError as error:
            problem = f"what is left for students is not Python ({error.msg})."
            fix = "Put the marks around whole statements."
            raise self._complain(self.blanks[0].first, f"{problem} {fix}") from None
        return Starter(text, frozenset(unfinished))

    def _code_in(self, blank: Blank) -> list[int]:
        return [n for n in blank.lines if self.lines[n - 1].strip()[:1] not in ("", "#")]

    def _surrounds(self, node: ast.stmt, blank: Blank) -> bool:
        code = self._code_in(blank)
        return bool(code) and first_line(node) < blank.first and code[0] <= (node.end_lineno or 0)

    def _prompt_after(self, blank: Blank) -> str:
        below = [line for line in self.lines[blank.last :] if line.strip()]
        if not below or prompt_edge(below[0]) != "BEGIN":
            return ""
        end = next((n for n, line in enumerate(below) if prompt_edge(line) == "END"), 0)
        return "\n".join(below[1:end])

    def _gap(self, blank: Blank, inside: list[ast.stmt]) -> str:
        if self._prompt_after(blank):
            return _FILL_IN
        match inside if blank.first in self._code_in(blank) else []:
            case [
                ast.Assign(targets=[target])
                | ast.AnnAssign(target=target)
                | ast.AugAssign(target=target)
            ]:
                start = f"{ast.unparse(target).strip('()')} ="
            case [ast.Return()]:
                start = "return"
            case _:
                return UNWRITTEN
        return f"raise NotImplementedError  # Replace this line with: {start} ..."

    def _members(self, inside: list[ast.stmt], indent: str) -> str:
        stubs = []
        for node in inside:
            if isinstance(node, ast.FunctionDef) and is_public(node):
                stubs.append(definition_stub(node, self.lines, self._complain, docstrings=False))
            elif not isinstance(node, Definition):
                stubs += [indent + variable_stub(name) for name in sorted(names_in(node).binds)]
        return "\n\n".join(stubs) or f"{indent}pass  # Replace this line with your code."

    def _globals(
        self,
        blank: Blank,
        inside: list[ast.stmt],
        wanted: Set[str],
        choices: Mapping[str, tuple[str, ...]],
    ) -> list[str]:
        """A stub for each name that the rest of the assignment relies on."""
        prompted = set(re.findall(r"\w+", self._prompt_after(blank)))
        is_one_line = blank.first in self._code_in(blank) and self.has_marks
        stubs: dict[str, str] = {}
        for node in inside:
            binds = names_in(node).binds
            is_shown = is_one_line and isinstance(node, ast.Assign | ast.AnnAssign)
            for name in sorted(binds if is_shown else binds & wanted):
                if name in prompted:
                    stubs[name] = ""
                elif isinstance(node, Definition):
                    stub = definition_stub(node, self.lines, self._complain, not self.has_marks)
                    stubs[name] = f"\n{stub}\n"
                elif isinstance(node, ast.Import | ast.ImportFrom):
                    stubs[name] = "" if ast.unparse(node) in stubs.values() else ast.unparse(node)
                else:
                    stubs[name] = variable_stub(name, choices.get(name, ()))
        return list(stubs.values())


def _indent_of(line: str) -> str:
    return line[: len(line) - len(line.lstrip())]


def parse(text: str, complain: Complaint) -> ast.Module:
    try:
        return ast.parse(as_python(text))
    except SyntaxError as error:
        raise complain(error.lineno or 1, syntax_problem(error)) from None


def syntax_problem(error: SyntaxError) -> str:
    return f"syntax error ({error.msg}). Correct this line."
