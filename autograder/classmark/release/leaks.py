"""The last look at student.zip: no solution, hidden check, model answer or seed may be in it."""

import ast
import contextlib
import re
from collections.abc import Iterator, Mapping
from itertools import groupby
from pathlib import Path

from classmark.assignment.config import error_at
from classmark.assignment.origins import origin_of
from classmark.assignment.source import Source
from classmark.assignment.template import Template
from classmark.errors import Refused, UserError
from classmark.notebooks.names import Definition
from classmark.notebooks.reading import read_notebook

# Shorter code, such as `return X @ w`, turns up in honest lessons.
MIN_SOLUTION = 24
MIN_LINE = 45


def _squeeze(text: str) -> str:
    return re.sub(r"""[\s"']+""", "", re.sub(r"(?m)\s#\s.*$", "", text))


def _forms(text: str) -> str:
    """`text` without its comments, and with them, since code may have been commented out."""
    return f"{_squeeze(text)} {_squeeze(re.sub(r'(?m)^[ #]+', '', text))}"


def _statements(source: Source, nodes: list[ast.stmt]) -> list[tuple[int, str]]:
    code = [n for n in nodes if not (isinstance(n, ast.Expr) and isinstance(n.value, ast.Constant))]
    return [
        (n.lineno, _squeeze("\n".join(source.lines[n.lineno - 1 : n.end_lineno]))) for n in code
    ]


def _withheld_runs(source: Source, body: list[ast.stmt]) -> Iterator[list[ast.stmt]]:
    """Each row of statements that students are to write."""
    for is_given, run in groupby(body, lambda node: node.lineno in source.given):
        nodes = list(run)
        plain = [n for n in nodes if not isinstance(n, Definition | ast.Import | ast.ImportFrom)]
        if plain and not is_given:
            yield plain
        for node in nodes:
            if isinstance(node, Definition) and not is_given:
                functions = (n for n in ast.walk(node) if isinstance(n, ast.FunctionDef))
                yield from (f.body for f in functions if f.name != "__init__")
            elif is_given:
                for field in ("body", "orelse", "finalbody"):
                    yield from _withheld_runs(source, getattr(node, field, []))
                for clause in (*getattr(node, "handlers", ()), *getattr(node, "cases", ())):
                    yield from _withheld_runs(source, clause.body)


def _solutions(template: Template) -> Iterator[tuple[int, str, str]]:
    reference = template.reference
    answers = reference.defining(template.assignment.automatic)
    for piece in reference.pieces:
        lines = range(piece.node.lineno, (piece.node.end_lineno or 0) + 1)
        if piece not in answers and reference.withheld.isdisjoint(lines):
            continue
        for run in _withheld_runs(reference, [piece.node]):
            statements = _statements(reference, run)
            whole = "".join(text for _, text in statements)
            if len(whole) >= (MIN_SOLUTION if piece in answers else MIN_LINE):
                yield statements[0][0], "solution", whole
            for line, text in statements:
                if len(text) >= MIN_LINE:
                    yield line, "line of the solution", text


def _given_lines(template: Template) -> Iterator[str]:
    """What the author left unmarked in answers. It is read from them, not from the starters."""
    if notebook := template.assignment.notebook:
        yield from (part.solution.given for part in notebook.answers)
    else:
        yield from (template.reference.lines[n - 1] for n in sorted(template.reference.given))


def _secrets(template: Template) -> Iterator[tuple[Path, int | None, str, str]]:
    assignment, reference = template.assignment, template.reference
    given = _squeeze("\n".join(_given_lines(template)))
    for line, what, secret in _solutions(template):
        if secret not in given:  # as when a given method has the same step as a blank
            yield reference.path, line, what, secret
    for path in assignment.check_files:
        if not path.name.startswith("test_public"):
            source = Source.read(path)
            for node in ast.walk(ast.parse(source.text)):
                if isinstance(node, ast.FunctionDef) and node.name.startswith("test"):
                    whole = "".join(text for _, text in _statements(source, node.body))
                    is_helper = f"\n{node.name}.__test__ = False" in source.text
                    if len(whole) >= MIN_SOLUTION and not is_helper:
                        yield path, node.lineno, "hidden check", whole
    for name, question in assignment.questions.items():
        if len(answer := _squeeze(question.answer)) >= MIN_LINE:
            yield assignment.config_path, None, f"model answer to {name}", answer
    if len(seed := _squeeze(assignment.course.seed)) >= 16:
        yield assignment.course.root / "course.toml", None, "secret seed", seed


def refuse_leaks(template: Template, files: Mapping[str, bytes]) -> None:
    texts = {}
    for name, content in files.items():
        text = content.decode(errors="replace")
        if name.endswith(".ipynb"):
            with contextlib.suppress(Refused):
                text = "\n".join(cell.source for cell in read_notebook(name, content).cells)
        texts[name] = _forms(text)
    for path, line, what, secret in _secrets(template):
        for name, text in texts.items():
            if secret in text:
                raise _leak(template, name, path, line, what, secret)


def _leak(
    template: Template, name: str, path: Path, line: int | None, what: str, secret: str
) -> UserError:
    """Point at the copy, where it is in the lesson, and otherwise at the original."""
    origin = origin_of(path, line)
    origin = origin._replace(path=Path(origin.path.name))
    for number, cell in enumerate(template.lesson.cells):
        if secret in _forms(cell.source):
            lines = cell.source.split("\n")
            start = max(n for n in range(len(lines)) if secret in _forms("\n".join(lines[n:])))
            problem = f"students would see this {what} (from {origin}). Take it out of the lesson."
            return template.lesson.error_at(number, start + 1, problem)
    return error_at(
        path, line, f"this {what} is also in the students' {name}. Take it out of there."
    )
