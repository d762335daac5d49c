"""Lifts answers out of an assignment's files of solutions, as a student could have typed them."""

import ast
import builtins
import copy
from dataclasses import dataclass, field
from typing import Literal

from releases import Release

Standing = Literal["right", "wrong", "blank", "delegates", "two guesses"]
Definition = ast.FunctionDef | ast.ClassDef


@dataclass
class Answer:
    question: str
    standing: Standing
    body: list[ast.stmt]  # the last statement defines the answer, and the others support it
    calls: set[str] = field(default_factory=set)  # the other questions that it uses
    delegate: str = ""  # the question that does all its work
    # Expressions that are true in a kernel where all that the answer needs is as it was written.
    witnesses: list[str] = field(default_factory=list)

    @property
    def source(self) -> str:
        return "\n\n".join(map(ast.unparse, self.body))


def names_read(*nodes: ast.AST) -> set[str]:
    """The global names that the statements read."""
    found: set[str] = set()
    for node in nodes:
        inside = list(ast.walk(node))
        names = [n for n in inside if isinstance(n, ast.Name)]
        local = {n.id for n in names if isinstance(n.ctx, ast.Store)}
        local |= {n.arg for n in inside if isinstance(n, ast.arg)}
        found |= {n.id for n in names} - local
    return found


def set_docstring(node: Definition, text: str) -> None:
    rest = node.body[ast.get_docstring(node) is not None :]
    node.body = [ast.Expr(ast.Constant(text)), *rest]


def witnesses_of(body: list[ast.stmt]) -> list[str]:
    """Definitions are told from others of the same name by their docstrings."""
    found = [f"{name!r} not in globals()" for name in sorted(names_read(*body) & {*dir(builtins)})]
    for node in body:
        if isinstance(node, Definition):
            found.append(f"docstring_of({node.name}) == {ast.get_docstring(node)!r}")
        elif isinstance(node, ast.Import | ast.ImportFrom):
            (alias,) = node.names
            path = f"{node.module}.{alias.name}" if isinstance(node, ast.ImportFrom) else alias.name
            found.append(f"{alias.asname or alias.name} is imported({path!r})")
    return found


class AnswerBook:
    """A style is a file of right answers. One notebook keeps to one, so that its answers fit."""

    def __init__(self, release: Release) -> None:
        self._kinds = release.kinds
        self._given = release.lesson_names()
        self._files = {stem: _by_name(text) for stem, text in release.solutions.items()}
        self.styles = [stem for stem in self._files if stem.startswith(("reference", "correct"))]

    def right(self, question: str, style: str) -> Answer:
        style = style if question in self._files[style] else "reference"
        return self._lift(question, "right", style, self._files[style][question])

    def mistakes(self, question: str) -> list[str]:
        return [
            name
            for name, node in self._files["mistakes"].items()
            if isinstance(node, Definition)
            and any(ast.unparse(d).startswith(f"mistake({question!r}") for d in node.decorator_list)
        ]

    def wrong(self, question: str, mistake: str) -> Answer:
        node = self._files["mistakes"][mistake]
        if self._kinds[question] in ("variable", "choice"):
            value = ast.unparse(node).rpartition("return ")[2]
            (node,) = ast.parse(f"{question} = {value}").body
        return self._lift(question, "wrong", "mistakes", node)

    def reference_uses(self, question: str) -> set[str]:
        """The questions that the reference's answer builds on, directly or not."""
        direct = self.right(question, "reference").calls
        return direct.union(*map(self.reference_uses, direct))

    def _lift(self, question: str, standing: Standing, stem: str, node: ast.stmt) -> Answer:
        answer = Answer(question, standing, [])
        self._add_support(answer, stem, node, set())
        answer.body.append(copy.deepcopy(node))
        # A mistake is often the right answer, called wrongly or spoilt afterwards.
        inner = f"plain_{question}"
        for part in (part for statement in answer.body for part in ast.walk(statement)):
            if stem == "mistakes" and isinstance(part, ast.Name) and part.id == question:
                part.id = inner if isinstance(part.ctx, ast.Load) else question
        for helper in answer.body[:-1]:
            if isinstance(helper, Definition):
                helper.name = inner if helper.name == question else helper.name
                set_docstring(helper, f"My {helper.name}, in the manner of {stem}.")
        last, stub = answer.body[-1], self._files["reference"][question]
        if isinstance(last, Definition) and isinstance(stub, Definition):
            last.name, last.decorator_list = question, []
            set_docstring(last, ast.get_docstring(stub, clean=False) or "")
        return answer

    def _add_support(self, answer: Answer, stem: str, node: ast.stmt, seen: set[str]) -> None:
        for name in sorted(names_read(node) - {"mistake"}):
            home = stem if name in self._files[stem] else "reference"
            support = self._files[home].get(name)
            if name in self._kinds and name != answer.question:
                answer.calls.add(name)
            elif support and name not in seen and not self._is_given(name, support):
                seen.add(name)
                self._add_support(answer, home, support, seen)
                answer.body.append(copy.deepcopy(support))

    def _is_given(self, name: str, node: ast.stmt) -> bool:
        return name in self._given and isinstance(node, ast.Assign)


def _by_name(text: str) -> dict[str, ast.stmt]:
    """A file's statements without annotations, by the name that each one binds."""
    found: dict[str, ast.stmt] = {}
    for node in _Unannotated().visit(ast.parse(text)).body:
        match node:
            case ast.ImportFrom(module="reference" | "classmark"):
                pass
            case ast.Import() | ast.ImportFrom():
                for alias in node.names:
                    single = copy.copy(node)
                    single.names = [alias]
                    found[alias.asname or alias.name.partition(".")[0]] = single
            case ast.FunctionDef(name=name) | ast.ClassDef(name=name):
                found[name] = node
            case ast.Assign(targets=[ast.Name(id=name)]):
                found[name] = node
    return found


class _Unannotated(ast.NodeTransformer):
    def visit_arg(self, node: ast.arg) -> ast.AST:
        return ast.arg(node.arg)

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        node.returns = None
        return self.generic_visit(node)

    def visit_AnnAssign(self, node: ast.AnnAssign) -> ast.AST:
        plain = ast.Assign([node.target], node.value) if node.value else ast.Pass()
        return ast.copy_location(plain, node)
