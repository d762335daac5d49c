"""Percent text means what it means to jupytext."""

from pathlib import Path

import jupytext
import nbformat
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from classmark.assignment.lesson import Lesson

HAND_WRITTEN = """\
#!/usr/bin/env python
# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     name: python3
# ---

import os

#%%
x = 1

# %% A title tags=["one", "two"] editable=false
# %matplotlib inline
# !ls
y = 7 % 2  # 100%

# %% [markdown] slideshow={"slide_type": "slide"}
# # Héading
#
#     indented

# %% [md]
'''
Quoted prose.
'''

# %% [raw]
# raw
"""
LINES = {
    "code": ["x = 1", "# note", "def f():\n    return 1\n\n\ny = 2", "%time x", "!ls", "a = %pwd"],
    "markdown": ["# Title", "é $x^2$", "one\n\ntwo", "- a\n  - b", "| a | b |", "50% off"],
}


def assert_agrees(path):
    def told(kind, source, metadata):
        return kind, source, *(metadata.get(key) for key in ("editable", "slideshow"))

    ours, theirs = Lesson(path).cells, jupytext.read(path, fmt="py:percent").cells
    assert [told(c.kind, c.source, c.metadata) for c in ours] == [
        told(c.cell_type, c.source, c.metadata) for c in theirs
    ]
    assert [list(c.tags) for c in ours] == [c.metadata.get("tags", []) for c in theirs]


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_hand_written(tmp_path, newline):
    (tmp_path / "lesson.py").write_text(HAND_WRITTEN, encoding="utf-8", newline=newline)
    assert_agrees(tmp_path / "lesson.py")


def test_shipped_lessons():
    paths = sorted((Path(__file__).parents[2] / "assignments").glob("*/lesson.py"))
    assert paths
    for path in paths:
        assert_agrees(path)


@st.composite
def cells(draw):
    kind = draw(st.sampled_from(sorted(LINES)))
    source = "\n".join(draw(st.lists(st.sampled_from(LINES[kind]), min_size=1, max_size=3)))
    metadata = draw(st.sampled_from([{}, {"tags": ["a b"]}, {"editable": False}]))
    return getattr(nbformat.v4, f"new_{kind}_cell")(source, metadata=metadata)


@settings(derandomize=True, deadline=None, max_examples=40, database=None)
@given(st.lists(cells(), min_size=1, max_size=5))
def test_whatever_jupytext_writes(tmp_path_factory, written):
    path = tmp_path_factory.getbasetemp() / "lesson.py"
    jupytext.write(nbformat.v4.new_notebook(cells=written), path, fmt="py:percent")
    assert_agrees(path)
