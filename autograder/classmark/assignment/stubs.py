"""What is left of an answer when all of it is the student's to write."""

import ast
import textwrap

from classmark.assignment.solution_marks import Complaint
from classmark.notebooks.names import Definition, first_line

UNWRITTEN = "# Replace the next line with your code.\nraise NotImplementedError"


def variable_stub(name: str, choices: tuple[str, ...] = ()) -> str:
    if choices:
        return f"{name} = ...  # one of {', '.join(map(repr, choices))}"
    return f"{name} = ...  # Replace the dots with your answer."


def is_public(method: ast.stmt) -> bool:
    if not isinstance(method, ast.FunctionDef):
        return False
    return method.name.endswith("__") or not method.name.startswith("_")


def _is_dataclass(node: Definition) -> bool:
    return any("dataclass" in ast.unparse(decorator) for decorator in node.decorator_list)


def definition_stub(
    node: Definition, lines: list[str], complain: Complaint, docstrings: bool = True
) -> str:
    """The signature and docstring, and none of the body."""
    start = first_line(node) if node.col_offset or _is_dataclass(node) else node.lineno
    first = node.body[0]
    if docstrings and ast.get_docstring(node) is not None:
        end = first.end_lineno or first.lineno
    else:
        end = first_line(first) - 1
        while end and lines[end - 1].lstrip()[:1] in ("#", ""):  # comments are part of the answer
            end -= 1
    if end < node.lineno or (len(node.body) > 1 and node.body[1].lineno == end):
        raise complain(node.lineno, f"start the body of {node.name} on its own line.")
    head = "\n".join(lines[start - 1 : end])
    if isinstance(node, ast.ClassDef):
        if _is_dataclass(node):  # its fields are its signature
            fields = [f for f in node.body if isinstance(f, ast.AnnAssign)]
            head += "\n" + "".join(f"\n{' ' * f.col_offset}{ast.unparse(f)}" for f in fields)
        methods = [m for m in node.body if isinstance(m, ast.FunctionDef) and is_public(m)]
        if not methods and head.rstrip().endswith(":"):
            head += f"\n{' ' * first.col_offset}pass"
        stubs = (definition_stub(m, lines, complain, docstrings) for m in methods)
        return "\n\n".join([head, *stubs])
    return f"{head}\n{textwrap.indent(UNWRITTEN, lines[first.lineno - 1][: first.col_offset])}"


def require_docstring(node: Definition, complain: Complaint) -> None:
    if ast.get_docstring(node) is None:
        raise complain(node.lineno, f"{node.name} needs a docstring: students work from it.")
