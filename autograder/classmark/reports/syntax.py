"""Just enough of Python's syntax to colour code in one pass, whether or not it compiles.

Pygments and `tokenize` each cost more per notebook than the whole report may.
"""

import re
from collections.abc import Container
from html import escape
from keyword import kwlist

from markupsafe import Markup

COMMENT = r"#[^\n]*"
# A string that is never closed runs to the end of its line or cell, so nothing is read twice.
STRING = (
    r'"""(?:[^"\\]++|\\[\s\S]?|"(?!""))*+(?:""")?'
    r"|'''(?:[^'\\]++|\\[\s\S]?|'(?!''))*+(?:''')?"
    r'|"(?:[^"\\\n]++|\\[\s\S]?)*+"?'
    r"|'(?:[^'\\\n]++|\\[\s\S]?)*+'?"
)
_PIECES = re.compile(rf"({COMMENT}|{STRING}|\b(?:{'|'.join(kwlist)}|[0-9][\w.]*)\b)")
_STYLES = {"#": "c", '"': "s", "'": "s"} | dict.fromkeys("0123456789", "n")


def highlight(source: str, marked: Container[int] = ()) -> Markup:
    """Give one element per line, with the lines in `marked` (counted from 1) picked out."""
    pieces = _PIECES.split(escape(unix_lines(source).rstrip(), quote=False))
    for at in range(1, len(pieces), 2):
        piece = pieces[at]
        opening = f'<i class="{_STYLES.get(piece[0], "k")}">'
        pieces[at] = opening + piece.replace("\n", "</i>\n" + opening) + "</i>"
    lines = "".join(pieces).split("\n")
    return Markup(
        "".join(
            [
                f"<mark>{line}\n</mark>" if number in marked else f"<span>{line}\n</span>"
                for number, line in enumerate(lines, 1)
            ]
        )
    )


def unix_lines(source: str) -> str:
    return source.replace("\r\n", "\n").replace("\r", "\n")
