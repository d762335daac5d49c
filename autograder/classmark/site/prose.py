"""Markdown as HTML that is safe whoever wrote it: no tags, links or images of the writer's own."""

import re
import threading
from collections.abc import MutableMapping, Sequence
from functools import lru_cache
from html import escape
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.token import Token
from mdit_py_plugins.dollarmath import dollarmath_plugin

# Past these a text or formula is shown as it was typed, so that no answer can stall the page.
LONGEST_TEXT = 50_000
MOST_LINES = 1000
LONGEST_FORMULA = 300
MOST_FORMULAS = 60

# Everyday TeX that matplotlib knows by another name, or can do without.
_SPELLINGS = {
    r"\le": r"\leq",
    r"\ge": r"\geq",
    r"\tfrac": r"\frac",
    r"\implies": r"\Rightarrow",
    r"\iff": r"\Leftrightarrow",
    **dict.fromkeys((r"\lVert", r"\rVert"), r"\Vert"),
    **dict.fromkeys((r"\lvert", r"\rvert"), r"\vert"),
    **dict.fromkeys((r"\big", r"\bigl", r"\bigr", r"\Big", r"\Bigl", r"\Bigr"), ""),
}
_EM = 100
_typesetting = threading.Lock()  # matplotlib has one parser for all threads


def render(markdown: str) -> str:
    if len(markdown) > LONGEST_TEXT or len(markdown.splitlines()) > MOST_LINES:
        return f"<pre>{escape(markdown)}</pre>"
    return str(_MARKDOWN.render(markdown, {"formulas": 0}))


def _formula(
    _renderer: object, tokens: Sequence[Token], at: int, _: object, env: MutableMapping[str, Any]
) -> str:
    token = tokens[at]
    source = " ".join(token.content.split())
    env["formulas"] += 1
    modest = env["formulas"] <= MOST_FORMULAS and len(source) <= LONGEST_FORMULA
    shown = (modest and _typeset(source)) or f"<code>{escape(f'${source}$')}</code>"
    return shown if token.type == "math_inline" else f'<span class="display">{shown}</span>'


@lru_cache(maxsize=512)
def _typeset(source: str) -> str:
    """A formula as an SVG outline, or nothing if matplotlib's subset of TeX cannot set it."""
    with _typesetting:
        from matplotlib.font_manager import FontProperties
        from matplotlib.textpath import TextPath

        font = FontProperties(size=_EM, math_fontfamily="stix")
        known = re.sub(r"\\[A-Za-z]+", lambda word: _SPELLINGS.get(word[0], word[0]), source)
        try:
            path = TextPath((0, 0), f"${known}$", prop=font)
            (left, bottom), (right, top) = path.vertices.min(0), path.vertices.max(0)
        except Exception:  # the parser raises many kinds; the source is shown in any case
            return ""
    letters = {1: "M", 2: "L", 3: "Q", 4: "C"}
    outline = "".join(
        letters[int(code)] + " ".join(f"{x:.1f} {-y:.1f}" for x, y in points.reshape(-1, 2))
        if code in letters
        else "Z"
        for points, code in path.iter_segments(simplify=False)
    )
    # The box ends at the baseline, as text does; what hangs below it overflows into a margin.
    width, height, depth = right - left + 8, max(top, 1), max(-bottom, 0)
    return (
        f'<svg class="formula" role="img" aria-label="{escape(source)}" '
        f'data-depth="{depth / _EM:.2f}" width="{width / _EM:.2f}em" height="{height / _EM:.2f}em" '
        f'viewBox="{left - 4:.1f} {-height:.1f} {width:.1f} {height:.1f}">'
        f'<path d="{outline}"/></svg>'
    )


_MARKDOWN = (
    MarkdownIt("commonmark", {"html": False})
    .enable(["table", "strikethrough"])
    .disable(["image", "link", "autolink", "reference"])
    .use(dollarmath_plugin, allow_labels=False, allow_digits=False, double_inline=True)
)
for _rule in ("math_inline", "math_inline_double", "math_block"):
    _MARKDOWN.add_render_rule(_rule, _formula)
for _rule in ("th", "td"):  # a column's alignment is an inline style, which the page forbids
    _MARKDOWN.add_render_rule(f"{_rule}_open", lambda *_, tag=_rule: f"<{tag}>")
