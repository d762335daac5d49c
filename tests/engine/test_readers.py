"""Properties of the notebook reader, the statement splitter and the decoder of returned values."""

import contextlib
import json
import pickle

import nbformat
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from classmark.errors import Refused
from classmark.kit.decoding import decode
from classmark.kit.encoding import encode
from classmark.kit.outcome import Outcome
from classmark.kit.replies import Problem, read_reply
from classmark.kit.show import digest, show
from classmark.kit.wire import WireError
from classmark.notebooks.cells import Cell
from classmark.notebooks.reading import read_notebook
from classmark.notebooks.statements import split_leniently, split_strictly
from classmark.notebooks.writing import write_notebook

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=150)
atoms = st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text()
keys = st.integers() | st.text() | st.tuples(st.integers(), st.text())
plain = st.recursive(
    atoms | st.binary() | st.complex_numbers(allow_nan=False) | st.sets(keys),
    lambda inner: st.lists(inner) | st.lists(inner).map(tuple) | st.dictionaries(keys, inner),
    max_leaves=12,
)
WORDS = """array cells dict set tuple frame series object rng time bytes complex <f8 |O passed
raised cell_type source outputs worksheets metadata code markdown input attachments data
image/png"""
words = st.sampled_from(WORDS.split())
trees = st.recursive(
    atoms | words | st.integers(0, 3),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(words, inner, max_size=2),
    max_leaves=15,
)


def message(tree, blob=b""):
    text = json.dumps(tree).encode()
    return len(text).to_bytes(4, "big") + text + blob


@seeded
@given(plain)
def test_plain_data_crosses_unchanged(value):
    assert decode(encode(value)) == value
    assert type(decode(encode(value))) is type(value)


@seeded
@given(
    arrays.arrays(
        arrays.scalar_dtypes().filter(lambda d: d.kind in "biufc"),
        arrays.array_shapes(min_dims=0, min_side=0),
    )
)
def test_arrays_cross_unchanged(array):
    crossed = decode(encode([array.T]))[0]
    np.testing.assert_array_equal(crossed, array.T, strict=True)
    assert crossed.flags.writeable


def test_tables_and_generators_cross_unchanged():
    frame = pd.DataFrame({"a": [1, 2, 2], "b": ["x", "y", "z"], "c": [0.5, np.nan, 2]})
    for table in (frame, frame.set_index(["a", "b"]), frame.groupby("b").mean(), frame[:0][["c"]]):
        pd.testing.assert_frame_equal(decode(encode(table)), table)
    pd.testing.assert_series_equal(decode(encode(frame["c"])), frame["c"])
    assert decode(encode(np.random.default_rng(5))).random() == np.random.default_rng(5).random()


@seeded
@given(trees, st.binary(max_size=40))
def test_any_reply_is_a_value_or_a_trouble(tree, blob):
    for reply in (message(tree, blob), message(["passed", tree, False], blob), blob):
        read = read_reply(reply)
        if isinstance(read, Problem):
            assert read.verdict("f()").outcome not in (Outcome.PASSED, Outcome.FAULT)
        else:
            assert len(show(read[0])) < 5000
            assert digest(read[0])


@pytest.mark.parametrize(
    "bad",
    [
        pickle.dumps([1]),
        message({"array": ["|O", [1], 8]}, bytes(8)),
        message({"array": ["<f8", [10**9, 0], 0]}),
        message({"array": ["<f8", [2], 16]}, bytes(8)),
        message({"cells": [True, [100_001], ["x" * 100_000] + [""] * 100_000]}),
        message({"set": [n * (2**61 - 1) for n in range(5000)]}),
        (10**6).to_bytes(4, "big") + b"[" * 10**6,
    ],
    ids=["pickle", "objects", "empty giant", "short", "wide text", "collisions", "deep"],
)
def test_costly_or_unsafe_messages_are_refused(bad):
    with pytest.raises(WireError):
        decode(bad)


sources = st.text(st.characters(codec="utf-8", exclude_characters="\r"))
kinds = st.sampled_from(["code", "markdown", "raw"])
some_cells = st.lists(st.tuples(kinds, sources).map(lambda parts: Cell(*parts)))


@seeded
@given(
    some_cells, st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]), st.sampled_from(["\n", "\r\n"])
)
def test_notebooks_read_as_nbformat_reads_them(cells, encoding, line_end):
    text = write_notebook(cells, "x").decode()
    theirs = nbformat.reads(text, 4)
    ours = read_notebook("x.ipynb", text.replace("\n", line_end).encode(encoding))
    assert [cell[:2] for cell in ours.cells] == [(c.cell_type, c.source) for c in theirs.cells]


def test_a_notebook_in_a_windows_code_page_is_refused_not_misread():
    text = write_notebook([Cell("markdown", "déjà vu")], "x").decode()
    with pytest.raises(Refused, match="UTF-8"):
        read_notebook("x.ipynb", text.encode("cp1252"))


@seeded
@given(st.lists(trees, max_size=3), st.binary(), st.sampled_from(["x.ipynb", "x.py"]))
def test_any_file_is_read_or_refused(cells, noise, name):
    for content in (json.dumps({"cells": cells}).encode(), json.dumps(cells).encode(), noise):
        with contextlib.suppress(Refused):
            for cell in read_notebook(name, content).cells:
                assert "\r" not in cell.source.encode().decode()
                assert all(image.data for image in cell.images())


JUNK = ["print 'x'", "x = (1,", "]", "if x", "what's this", "%time", "!ls", "x = 1", "", "# a", "@"]
junk = st.lists(st.sampled_from(JUNK[:-1]), max_size=4)


@seeded
@given(junk, junk)
def test_a_sound_function_survives_whatever_is_around_it(above, below):
    function = ["def answer(x):", '    """Text', 'in column 0."""', "    return [x,", "1]"]
    found = split_leniently("\n".join([*above, *function, *below]))
    (answer,) = (s for s in found if s.nodes and "answer" in s.names.binds)
    assert (answer.line, answer.text) == (len(above) + 1, "\n".join(function))


LINES = [
    "x = x + 1",
    "y = x; x = 2 * y",
    "if x > 3:\n    y = 0\nelse:\n    y += 1",
    "for y in range(x % 3):\n    z = y",
    "for _ in range(2):\n    z = 1\n    x += z",
    "z = [y,\n0][0]; y = 5",
    "@(lambda f: f())\ndef z():\n    return 7",
    "x = sum([x for x in [x, y]])",
    "# a comment",
    "",
]


class Watched(dict):
    """A namespace that notes which names are read before they are set."""

    def __init__(self, given):
        self.given, self.read = given, set()

    def __missing__(self, name):
        self.read.add(name)
        return self.given[name]


@seeded
@given(
    st.lists(st.sampled_from(LINES), max_size=8), st.sampled_from([split_leniently, split_strictly])
)
def test_statements_do_what_their_cell_does_and_know_their_inputs(lines, split):
    source, whole, parts = "\n".join(lines), {"x": 1, "y": 2, "z": 3}, {"x": 1, "y": 2, "z": 3}
    exec(source, {}, whole)
    for statement in split(source):
        assert source.split("\n")[statement.line - 1] == statement.text.partition("\n")[0]
        exec(statement.text, {}, seen := Watched(parts))
        assert seen.read <= statement.inputs
        assert seen.keys() <= statement.names.binds
        parts |= seen
    assert parts == whole
