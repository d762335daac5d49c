from html.parser import HTMLParser

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from classmark.site.prose import render

TAGS = {"p", "em", "strong", "s", "code", "pre", "blockquote", "ul", "ol", "li", "hr", "br"}
TAGS |= {"table", "thead", "tbody", "tr", "th", "td", "span", "svg", "path"}
TAGS |= {f"h{level}" for level in range(1, 7)}
ATTRIBUTES = {
    "class",
    "start",
    "role",
    "aria-label",
    "data-depth",
    "width",
    "height",
    "viewbox",
    "d",
}
PIECES = [
    "<img src=x>",
    "<!--",
    "![a](b)",
    "[a](b)",
    "<ftp://a>",
    "[a]: b",
    "[a]",
    '"',
    "&lt;",
    "x",
]
PIECES += ["$", "$$", r"\text{", "}", "```", "*", "# ", "> ", "1. ", "\n", "\n\n", "|a|\n|:-:|\n"]


class Checker(HTMLParser):
    def handle_starttag(self, tag, attrs):
        assert tag in TAGS
        assert {name for name, _ in attrs} <= ATTRIBUTES


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=12))
def test_no_markup_of_the_writers_gets_through(pieces):
    Checker().feed(render("".join(pieces)))


def test_markup_links_and_prices_stay_as_typed():
    assert render("<b>x</b> ![a](b.png), $5 or $10") == (
        "<p>&lt;b&gt;x&lt;/b&gt; ![a](b.png), $5 or $10</p>\n"
    )


def test_formulas_are_typeset_or_else_shown_as_typed():
    assert "<svg" in render(r"$\lVert a_1 * b_2 \rVert \le \tfrac{1}{2}$")
    assert render(r"$\unknown <a> *b*$") == "<p><code>$\\unknown &lt;a&gt; *b*$</code></p>\n"


@pytest.mark.parametrize("text", ["$$ <\n\n" * 2000, "*<*" * 20_000])
def test_a_huge_answer_is_shown_whole_but_plain(text):
    assert render(text) == f"<pre>{text.replace('<', '&lt;')}</pre>"
