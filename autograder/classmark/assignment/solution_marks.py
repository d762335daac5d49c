"""The comments that say which lines of a solution are left for the student to write."""

import ast
import difflib
import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from classmark.errors import UserError
from classmark.notebooks.names import first_line

Complaint = Callable[[int, str], UserError]  # an error at a line

# Only capitals count. An honest `# solution` must never turn the other lines into given ones.
_BEGIN = re.compile(r"\s*#+\s*BEGIN SOLUTION( NO PROMPT)?[\s#]*")
_END = re.compile(r"#\s*END SOLUTION[\s#]*$")
_TRAILING = re.compile(r"#\s*SOLUTION( NO PROMPT)?\s*$")
_PROMPT = re.compile(r"#\s*(BEGIN|END) PROMPT\s*$")
_SPELLINGS = ["SOLUTION", "BEGIN SOLUTION", "END SOLUTION", "SOLUTION NO PROMPT"]
_SPELLINGS += ["START SOLUTION", "SOLUTION BEGIN", "SOLUTION START", "SOLUTION END"]


class Blank(NamedTuple):
    first: int
    last: int

    @property
    def lines(self) -> range:
        return range(self.first, self.last + 1)

    def holds(self, node: ast.stmt) -> bool:
        return self.first <= first_line(node) and (node.end_lineno or 0) <= self.last


def statements_in(tree: ast.AST) -> Iterator[ast.stmt]:
    """Each comes before those inside it."""
    return (node for node in ast.walk(tree) if isinstance(node, ast.stmt))


def prompt_edge(line: str) -> str:
    """BEGIN or END, on the lines around a string in which otter keeps code for students alone."""
    return match[1] if (match := _PROMPT.search(line)) else ""


def find_blanks(lines: list[str], tree: ast.Module, complain: Complaint) -> list[Blank]:
    """In order, with the lines of their marks. Blanks that overlap are one."""
    found, begun = [], 0
    for number, line in enumerate(lines, 1):
        if _BEGIN.fullmatch(line):
            if begun:
                raise complain(begun, "this BEGIN SOLUTION has no `# END SOLUTION`. Add one.")
            begun = number
        elif _END.search(line):
            if not begun:
                raise complain(number, "this END SOLUTION has no `# BEGIN SOLUTION`. Add one.")
            found.append(Blank(begun, number))
            begun = 0
        elif not begun and _TRAILING.search(line) and not line.lstrip().startswith("#"):
            around = [n for n in statements_in(tree) if number in _span(n).lines]
            found.append(_span(around[-1]) if around else Blank(number, number))
    if begun:
        raise complain(begun, "this BEGIN SOLUTION has no `# END SOLUTION`. Add one.")
    blanks: list[Blank] = []
    for blank in sorted(found):
        if blanks and blank.first <= blanks[-1].last:
            blanks[-1] = Blank(blanks[-1].first, max(blank.last, blanks[-1].last))
        else:
            blanks.append(blank)
    return blanks


def _span(node: ast.stmt) -> Blank:
    return Blank(first_line(node), node.end_lineno or node.lineno)


def refuse_mistyped_mark(line: str, number: int, complain: Complaint) -> None:
    """For a line that students would get."""
    for comment in re.findall(r"#([^#]+)", line):
        words = " ".join(re.findall("[A-Z]+", comment.upper()))
        if re.match(r"\s*(BEGIN |END )?SOLUTION", comment) or difflib.get_close_matches(
            words, _SPELLINGS, 1, 0.85
        ):
            problem = f"students would get this line, since `#{comment.rstrip()}` marks nothing."
            fix = "End a line with `# SOLUTION`, or put lines between `# BEGIN SOLUTION` and "
            raise complain(number, f"{problem} {fix}`# END SOLUTION`, or reword the comment.")
