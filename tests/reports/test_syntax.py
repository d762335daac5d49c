"""Colouring a word at a time must give what Pygments gives for the whole text."""

import html
import re
from pathlib import Path

from pygments.lexers.python import PythonLexer

from classmark.reports import syntax


def test_the_references_are_coloured_as_pygments_colours_them():
    paths = list((Path(__file__).parents[2] / "solutions").glob("*/reference.py"))
    assert paths
    for path in paths:
        source = path.read_text("utf-8")
        pieces = re.findall(r'<i class="(\w)">([^<]*)</i>', syntax.highlight(source))
        tokens = [(syntax._style(kind), text) for kind, text in PythonLexer().get_tokens(source)]
        for style in "ksnc":
            ours = html.unescape("".join(text for found, text in pieces if found == style))
            theirs = "".join(text for found, text in tokens if found == style)
            assert ours.replace("\n", "") == theirs.replace("\n", ""), (path, style)


def test_pasted_data_is_escaped_but_not_coloured():
    for source in ("x = '" + "<b>" * 2000, "1, '<b>', " * 10_000):
        assert not re.search("<[bi]", syntax.highlight(source))
