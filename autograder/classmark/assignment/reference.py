"""The reference, and what students get of each answer in it."""

import ast
from functools import partial

from classmark.assignment.assignment import Assignment
from classmark.assignment.config import error_at
from classmark.assignment.solution_marks import Blank, find_blanks
from classmark.assignment.source import Piece, Source
from classmark.assignment.starter_code import MarkedSolution, Starter
from classmark.assignment.stubs import definition_stub, require_docstring, variable_stub
from classmark.notebooks.names import Definition, first_line


def read_reference(assignment: Assignment) -> Source:
    source = Source.read(assignment.solutions / "reference.py")
    for name in assignment.automatic:
        if not source.defining([name]):
            problem = f"{name} is not defined in {source.path}. Define it there, or say "
            raise assignment.error_at(problem + 'kind = "written" here.', "questions", name)
    if assignment.notebook:
        source.withheld = assignment.notebook.withheld
        source.given = set(range(1, len(source.lines) + 1)) - source.withheld
        return source
    source.withheld = {number for blank in _blanks(source) for number in blank.lines}
    for lines in _marked_answers(assignment, source).values():
        source.given |= set(lines) - source.withheld
    return source


def starters_of(assignment: Assignment, reference: Source) -> dict[str, Starter]:
    """What the student starts from, for each question that is answered in code."""
    if notebook := assignment.notebook:
        questions = (part for part in notebook.answers if part.role == "question")
        return {part.question: notebook.starters[part.number] for part in questions}
    marked, complain = _marked_answers(assignment, reference), partial(error_at, reference.path)
    starters = {}
    for name, question in assignment.automatic.items():
        node = None if name in assignment.variables else _definition(assignment, reference, name)
        if name in marked:
            starters[name] = _starter(assignment, reference, name, marked[name])
        elif node:
            require_docstring(node, complain)
            stub = definition_stub(node, reference.lines, complain)
            starters[name] = Starter(stub, frozenset([name]))
        else:
            starters[name] = Starter(variable_stub(name, question.choices), frozenset([name]))
    return starters


def _blanks(source: Source) -> list[Blank]:
    tree = ast.Module([piece.node for piece in source.pieces], [])
    return find_blanks(source.lines, tree, partial(error_at, source.path))


def _lines_of(piece: Piece) -> range:
    return range(first_line(piece.node), (piece.node.end_lineno or 0) + 1)


def _marked_answers(assignment: Assignment, source: Source) -> dict[str, list[int]]:
    """The lines of each answer that has marks: its own statements, and its helpers with marks."""
    blanks, taken = _blanks(source), set[int]()
    found = {}
    for name in assignment.automatic if blanks else ():
        own, lines = source.defining([name]), set[int]()
        for piece in source.answer(name, assignment.automatic):
            inside = [b for b in blanks if not set(b.lines).isdisjoint(_lines_of(piece))]
            if piece in own or (inside and piece.node.lineno not in taken):
                lines.update(_lines_of(piece), *(blank.lines for blank in inside))
        if lines & source.withheld:
            found[name] = sorted(lines)
            taken |= lines
    return found


def _starter(assignment: Assignment, source: Source, name: str, lines: list[int]) -> Starter:
    texts, numbers = [], []
    for before, number in zip([lines[0], *lines], lines, strict=False):
        if number > before + 1:  # what lay between two statements is left out
            texts.append("")
            numbers.append(number)
        texts.append(source.lines[number - 1])
        numbers.append(number)
    solution = MarkedSolution(
        "\n".join(texts), lambda line, problem: error_at(source.path, numbers[line - 1], problem)
    )
    return solution.starter({name}, assignment.choices)


def _definition(assignment: Assignment, source: Source, name: str) -> Definition:
    node, is_class = source.defining([name])[-1].node, assignment.questions[name].kind == "class"
    if not isinstance(node, Definition) or isinstance(node, ast.ClassDef) != is_class:
        kind = "class" if isinstance(node, ast.ClassDef) else "variable"
        kind = "function" if isinstance(node, ast.FunctionDef) else kind
        problem = f'{name} is a {kind}. Say kind = "{kind}" for it in assignment.toml.'
        raise error_at(source.path, node.lineno, problem)
    return node
