"""Lifts answers out of the instructor's files, so that any of them can share one notebook."""

import ast
import copy
from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path

from classmark.assignment.assignment import Assignment
from classmark.assignment.solutions import Mistake
from classmark.assignment.source import Source
from classmark.notebooks.names import Definition

Statements = tuple[str, ...]
_STAFF_ONLY = ("reference", "classmark", "__future__")


class Lifter:
    def __init__(self, assignment: Assignment, reference: Source, taken: Iterable[str]) -> None:
        """`taken` are the names that the lesson's own cells assign to."""
        self._assignment = assignment
        self._stubs = {
            p.node.name: p.node for p in reference.pieces if isinstance(p.node, Definition)
        }
        self._meanings: dict[str, object] = dict.fromkeys(taken)
        self._reference_names: dict[str, str] = {}
        self._separated = cache(self._separate)
        self._reference, self._reference_names = self._separated(reference)

    def answer(self, source: Source, question: str) -> Statements:
        """Empty if `source` does not answer the question."""
        return self._lift(self._separated(source)[0], question)

    def mutant(self, question: str, piece: int, code: str, reference: Source) -> Statements:
        pieces = [code if n == piece else p.text for n, p in enumerate(reference.pieces)]
        changed, _ = self._separate(Source("\n".join(pieces), reference.path))
        return self._lift(changed, question)

    def mistake(self, source: Source, mistake: Mistake) -> Statements:
        """The mistake under its question's name, with whatever it borrows from the reference."""
        own, names = self._separated(source)
        question, name = mistake.question, names.get(mistake.name, mistake.name)
        # A mistake is often the right answer, called wrongly or spoilt afterwards.
        right = {question: f"_plain_{question}"}
        body = [_renamed(piece.node, right) for piece in self._reference.pieces]
        is_value = question in self._assignment.variables
        wrong = {name: f"_work_out_{question}" if is_value else question}
        body += [_renamed(piece.node, right | wrong) for piece in own.pieces]
        if is_value:
            for node in [
                n for n in body if isinstance(n, ast.FunctionDef) and n.name == wrong[name]
            ]:
                body += ast.parse(f"{question} = {_value_of(node)}").body
        return self._lift(_source(body, source.path), question)

    def _lift(self, source: Source, question: str) -> Statements:
        if not source.defining([question]):
            return ()
        texts = []
        for piece in source.answer(question, self._assignment.automatic):
            node, stub = piece.node, self._stubs.get(question)
            if stub and isinstance(node, Definition) and node.name == question:
                node = _under_stub(node, stub)
            texts.append(ast.unparse(node))
        return tuple(dict.fromkeys(texts))

    def _separate(self, source: Source) -> tuple[Source, dict[str, str]]:
        """`source` as a student could have typed it, with no name that means something else in
        another file; and the names that changed."""
        body: list[ast.stmt] = []
        names: dict[str, str] = {}
        for node in ast.parse(source.text).body:
            if isinstance(node, ast.Import | ast.ImportFrom):
                body += self._imports(node, names)
            else:
                body.append(node)
        for piece in source.pieces:
            if not isinstance(piece.node, ast.Import | ast.ImportFrom):
                for name in sorted(piece.names.binds - self._assignment.automatic.keys()):
                    names[name] = self._claim(name, source.path)
        cleaner = _Cleaner(names, self._reference_names)
        return _source([cleaner.visit(node) for node in body], source.path), names

    def _imports(self, node: ast.Import | ast.ImportFrom, names: dict[str, str]) -> list[ast.stmt]:
        """One statement for each name, so that an answer takes only those it needs."""
        kept: list[ast.stmt] = []
        for alias in node.names:
            bound, module = alias.asname or alias.name, getattr(node, "module", "")
            if module == "reference":
                names[bound] = self._reference_names.get(alias.name, alias.name)
            elif (module or alias.name).partition(".")[0] not in _STAFF_ONLY:
                if bound.isidentifier():
                    names[bound] = self._claim(bound, (module, alias.name))
                    alias.asname = None if names[bound] == alias.name else names[bound]
                kept.append(copy.copy(node))
                vars(kept[-1])["names"] = [alias]
        return kept

    def _claim(self, name: str, meaning: object) -> str:
        while self._meanings.setdefault(name, meaning) != meaning:
            name += "_"
        return name


def _source(body: list[ast.stmt], path: Path) -> Source:
    return Source("\n".join(map(ast.unparse, body)), path)


def _value_of(function: ast.FunctionDef) -> str:
    match function.body:
        case [ast.Return(value=ast.expr() as value)]:
            return ast.unparse(value)
    return f"{function.name}()"


def _under_stub(node: Definition, stub: Definition) -> Definition:
    """Students keep the docstring and the signature that they were given."""
    node = copy.copy(node)
    node.body = [stub.body[0], *node.body[ast.get_docstring(node) is not None :]]
    if isinstance(node, ast.FunctionDef) and isinstance(stub, ast.FunctionDef):
        plain = _Cleaner({}, {}).visit(copy.deepcopy(stub.args))
        if ast.dump(plain) == ast.dump(node.args):
            node.args, node.returns = stub.args, stub.returns
    return node


def _renamed(node: ast.stmt, names: Mapping[str, str]) -> ast.stmt:
    if not any(getattr(n, "id", getattr(n, "name", "")) in names for n in ast.walk(node)):
        return node
    renamed: ast.stmt = _Cleaner(names, {}).visit(ast.parse(ast.unparse(node)).body[0])
    return renamed


class _Cleaner(ast.NodeTransformer):
    """Renames global names, and drops type annotations and the marks of known mistakes."""

    def __init__(self, names: Mapping[str, str], reference_names: Mapping[str, str]) -> None:
        self._names, self._reference_names = names, reference_names

    def visit_Name(self, node: ast.Name) -> ast.AST:
        node.id = self._names.get(node.id, node.id)
        return node

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        if getattr(node.value, "id", "") == "reference":
            return ast.Name(self._reference_names.get(node.attr, node.attr), node.ctx)
        return self.generic_visit(node)

    def visit_arg(self, node: ast.arg) -> ast.AST:
        return ast.arg(node.arg)

    def visit_FunctionDef(self, node: ast.FunctionDef | ast.ClassDef) -> ast.AST:
        if node.col_offset == 0:
            node.name = self._names.get(node.name, node.name)
        node.decorator_list = [d for d in node.decorator_list if "mistake(" not in ast.unparse(d)]
        if isinstance(node, ast.FunctionDef):
            node.returns = None
        return self.visit_Lambda(node)

    visit_ClassDef = visit_FunctionDef

    def visit_Lambda(self, node: ast.AST) -> ast.AST:
        arguments = ast.walk(node.args) if isinstance(node, ast.FunctionDef | ast.Lambda) else ()
        hidden = {argument.arg for argument in arguments if isinstance(argument, ast.arg)}
        visible = {old: new for old, new in self._names.items() if old not in hidden}
        return _Cleaner(visible, self._reference_names).generic_visit(node)
