"""Percent text means what it means to jupytext."""

from pathlib import Path

import jupytext
import nbformat
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from classmark.assignment.lesson import Lesson
from classmark.errors import UserError
from classmark.notebooks.cells import Cell
from classmark.notebooks.writing import write_notebook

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


def lesson_of(folder, text):
    (folder / "lesson.py").write_text(text, encoding="utf-8")
    return Lesson(folder / "lesson.py")


@pytest.mark.parametrize(
    "source",
    [
        "# copy the array\n# why?\n# ls",
        "def f():\n    # %% part\n    return 1",
        "x\n# %%% inner\ny",
    ],
)
def test_comments_stay_comments(tmp_path, source):
    lesson = lesson_of(tmp_path, f"\n\n# %%[markdown]\n# Text\n\n# %%\n{source}\n")
    assert [cell.source for cell in lesson.cells] == ["Text", source]


@pytest.mark.parametrize("place", ["import os", "x = 1", "y = 7", "z = 3"])
def test_an_error_points_at_its_line(tmp_path, place):
    more = '# %%\n\n# %%\ntext = """\n# %%\n"""\n# %%\n\n\nz = 3\n'
    text = (HAND_WRITTEN + more).replace(place, "oops oops")
    line = text[: text.index("oops")].count("\n") + 1
    with pytest.raises(UserError, match=rf"lesson\.py:{line}: "):
        list(lesson_of(tmp_path, text).code())


def test_a_header_need_not_be_yaml(tmp_path):
    lesson = lesson_of(tmp_path, "# ---\n# title: Week 1: KNN\n# ---\n# %%\nx")
    assert [(cell.source, cell.line) for cell in lesson.cells] == [("x", 5)]


def test_an_option_that_jupytext_refuses_is_named(tmp_path):
    with pytest.raises(UserError, match=r"lesson\.py: jupytext cannot read it: 'hidden'"):
        lesson_of(tmp_path, '# %% jupyter="hidden"\nx')


def test_a_notebook_that_jupyter_would_reject_is_not_written():
    with pytest.raises(UserError, match=r"hw\.ipynb would not be valid, in .*jupyter"):
        write_notebook([Cell("code", "x", metadata={"jupyter": "hidden"})], "hw")
