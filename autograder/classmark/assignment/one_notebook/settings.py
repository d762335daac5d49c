"""The notebook's settings and questions, as the lines of an assignment.toml."""

import ast
import json
import re
from collections.abc import Iterator
from typing import Any

from classmark.assignment.one_notebook.parts import MarkedCell
from classmark.notebooks.names import names_in

# Some text, with the number of the cell and the line that it stands for.
Written = tuple[str, int, int]

_RUBRIC = re.compile(r"(?i)[#*_ ]*rubric[*_]*:?[*_ ]*")
_RUBRIC_ITEM = re.compile(r"[-*+] +(-?\d*\.?\d+)(?: points?)? *: *(.+)")


def _toml(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_toml(k)} = {_toml(v)}" for k, v in value.items()) + "}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_toml, value))}]"
    return json.dumps(value, ensure_ascii=False, default=repr).replace("\x7f", "\\u007f")


def settings_lines(parts: list[MarkedCell], name: str) -> Iterator[Written]:
    cells = [part for part in parts if part.role == "settings"]
    for second in cells[1:]:
        raise second.complain(1, "there is a `# settings` cell already. Put these lines in it.")
    if not any(re.search(r"(?m)^\s*title\s*=", part.text) for part in cells):
        prose = "\n".join(p.text for p in parts if p.role == "lesson" and not p.is_code)
        heading = re.search(r"(?m)^#+ +(\S.*)", prose)
        yield f"title = {_toml(heading[1].strip() if heading else name)}", 0, 1
    for part in cells:
        for number, line in enumerate(part.text.split("\n"), 1):
            if re.match(r"\s*\[?\s*questions\b", line):
                raise part.complain(number, "a question's settings go in its `# question:` line.")
            yield line, part.number, number
    seen = set()
    for part in (part for part in parts if part.role == "question"):
        if part.question in seen:
            raise part.complain(1, f"{part.question} is already a question. Rename one.")
        seen.add(part.question)
        table = part.marker.options | ({"kind": _kind(part)} if part.is_code else _written(part))
        key = part.question if part.question.isascii() else _toml(part.question)
        yield f"[questions.{key}]", part.number, 1
        yield from ((f"{key} = {_toml(value)}", part.number, 1) for key, value in table.items())


def _kind(part: MarkedCell) -> str:
    defining = [node for node in part.tree.body if part.question in names_in(node).binds]
    if not defining:
        problem = f"this cell does not define {part.question}."
        fix = "Name the question after a function, class or variable that it defines."
        raise part.complain(1, f"{problem} {fix} A written question goes in a Markdown cell.")
    match defining[-1]:
        case ast.ClassDef():
            return "class"
        case ast.FunctionDef() | ast.Assign(value=ast.Lambda()):
            return "function"
    return "choice" if "choices" in part.marker.options else "variable"


def _written(part: MarkedCell) -> dict[str, Any]:
    lines = part.text.split("\n")
    start = next((at for at, line in enumerate(lines) if _RUBRIC.fullmatch(line)), len(lines))
    rubric: list[dict[str, Any]] = []
    for number, line in enumerate(lines[start + 1 :], start + 2):
        if item := _RUBRIC_ITEM.fullmatch(line.strip()):
            rubric.append({"text": item[2], "points": float(item[1])})
        elif rubric and line.startswith(" ") and line.strip():
            rubric[-1]["text"] += f" {line.strip()}"
        elif line.strip():
            raise part.complain(number, "write each line of a rubric as `- POINTS: TEXT`.")
    return {"kind": "written", "answer": "\n".join(lines[:start]).strip(), "rubric": rubric}
