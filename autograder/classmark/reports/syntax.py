"""Colours code with Pygments, whether or not it compiles.

Pygments would take longer over whole cells than all the rest of the reports do. A class has most of
its words in common, so each word, string or comment is coloured once and remembered.
"""

import re
from collections.abc import Container
from functools import lru_cache
from html import escape
from itertools import groupby

from markupsafe import Markup
from pygments.lexers.python import PythonLexer
from pygments.token import Comment, Keyword, Number, Operator, String

COMMENT = r"#[^\n]*"
# A string that is never closed runs to the end of its line or cell, so nothing is read twice.
STRING = (
    r'"""(?:[^"\\]++|\\[\s\S]?|"(?!""))*+(?:""")?'
    r"|'''(?:[^'\\]++|\\[\s\S]?|'(?!''))*+(?:''')?"
    r'|"(?:[^"\\\n]++|\\[\s\S]?)*+"?'
    r"|'(?:[^'\\\n]++|\\[\s\S]?)*+'?"
)
# A word keeps the space after it, without which Pygments does not know `def` or `import`.
_PIECE = re.compile(rf"((?:[^\s()\[\],:#'\"]++|{STRING})++ ?|{COMMENT})")
_LEXER = PythonLexer()
_STYLES = {Keyword: "k", Operator.Word: "k", String: "s", Number: "n", Comment: "c"}
_LONGEST_PIECE = 3_000  # anything longer is pasted data, and is left plain
_LONGEST_CELL = 50_000


def highlight(source: str, marked: Container[int] = ()) -> Markup:
    """Give one element per line, with the lines in `marked` (counted from 1) picked out."""
    return Markup(
        "".join(
            f"<mark>{line}\n</mark>" if number in marked else f"<span>{line}\n</span>"
            for number, line in enumerate(_cell(source).split("\n"), 1)
        )
    )


def unix_lines(source: str) -> str:
    return source.replace("\r\n", "\n").replace("\r", "\n")


def _cell(source: str) -> str:
    source = unix_lines(source).rstrip()
    if len(source) > _LONGEST_CELL:
        return escape(source, quote=False)
    pieces = _PIECE.split(source)
    pieces[1::2] = map(_coloured, pieces[1::2])
    return "".join(pieces)


@lru_cache(8192)
def _coloured(text: str) -> str:
    if len(text) > _LONGEST_PIECE:
        return escape(text, quote=False)
    pieces = []
    tokens = _LEXER.get_tokens_unprocessed(text)
    for style, run in groupby(tokens, lambda token: _style(token[1])):
        html = escape("".join(token[2] for token in run), quote=False)
        opening = f'<i class="{style}">'
        pieces.append(opening + html.replace("\n", f"</i>\n{opening}") + "</i>" if style else html)
    return "".join(pieces)


@lru_cache
def _style(kind: tuple[str, ...]) -> str:
    return next((style for family, style in _STYLES.items() if kind[: len(family)] == family), "")
