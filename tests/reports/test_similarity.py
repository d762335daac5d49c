import html
import random
import re
import runpy
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from classmark.reports.alignment import side_by_side
from classmark.reports.fingerprints import Fingerprinter
from classmark.reports.similarity import pack, similar_pairs
from classmark.reports.syntax import highlight, unix_lines
from classmark.results import CodeCell

knn = SimpleNamespace(**runpy.run_path(Path(__file__).parents[2] / "benchmarks/knn_solutions.py"))
PRINTS = Fingerprinter(knn.TEMPLATE)


def leads(work, prints=PRINTS):
    return {pair[:2] for pair in similar_pairs([pack(prints.fingerprints(own)) for own in work])}


def honest(size):
    rng = random.Random(size)
    return [knn.independent(rng) for _ in range(size)]


@pytest.mark.parametrize("size", [2, 10, 100])
@pytest.mark.parametrize("disguise", [knn.renamed, knn.padded])
def test_a_disguised_copy_is_the_only_lead(size, disguise):
    work = honest(size)
    assert leads([*work, disguise(work[1], random.Random(1))]) == {(1, size)}


def test_everyone_in_a_ring_is_named():
    work = honest(60)
    work += [knn.renamed(work[0], random.Random(seed)) for seed in range(4)]
    assert {student for pair in leads(work) for student in pair} == {0, 60, 61, 62, 63}


def test_a_long_copied_passage_stands_out_among_work_of_ones_own():
    def passage(start, length):
        return "\n".join(f"x = x * {n} + {n * n}" for n in range(start, start + length))

    work = honest(40)
    work[3] += [passage(100, 25), passage(200, 25)]
    work[9] += [passage(100, 25), passage(300, 25)]
    assert leads(work) == {(3, 9)}


def test_what_many_write_alike_raises_no_alarm():
    work = honest(20)
    assert leads([work[0]] * 20 + work[1:]) == set()
    assert leads([work[0]] * 30) == set()


def test_a_class_that_picks_from_a_few_well_known_answers_raises_no_alarm():
    rng = random.Random(0)
    known = list(zip(*honest(2), strict=True))
    assert leads([[rng.choice(answers) for answers in known] for _ in range(40)]) == set()


def test_one_short_function_raises_no_alarm():
    short = (
        "def vote(labels):\n    v, c = np.unique(labels, return_counts=1)\n    return v[c.argmax()]"
    )
    assert leads([[short], [short], [], []]) == set()


def test_the_template_is_no_evidence():
    given_code = [cell for own in honest(3) for cell in own]
    work = [given_code, given_code, []]
    assert leads(work) == {(0, 1)}
    assert leads(work, Fingerprinter(given_code)) == set()


def test_layout_names_and_comments_leave_no_trace():
    plain = "def f(a, b):\n    d = np.sum((a - b) ** 2, axis=1)\n    return d"
    dressed = (
        "def g(x, y):\r\n\t'''Doc\r\nstring'''\r\n\tsum=np.sum(  # it's (fine\r\n"
        "\t\t(x-y)**2, axis = 1,\r\n\t)\r\n\r\n\tprint(sum)\r\n\treturn (sum)"
    )
    assert PRINTS.fingerprints([plain]) == PRINTS.fingerprints([dressed])
    assert PRINTS.fingerprints([plain]) != PRINTS.fingerprints([plain.replace("-", "+")])
    [(_, shown)] = side_by_side([CodeCell(1, plain)], [CodeCell(1, dressed)], PRINTS)
    assert shown.shared_lines == {4, 5, 6, 9}


def test_reordered_functions_are_put_beside_their_originals():
    [own] = honest(1)
    left, right = (
        [CodeCell(*cell) for cell in enumerate(cells)]
        for cells in (own, knn.padded(own, random.Random(2)))
    )
    rows = side_by_side(left, right, PRINTS)
    names = [[shown.cell.source.split("(")[0] for shown in row] for row in rows]
    assert names == [[f"def {name}"] * 2 for name in knn.SIGNATURES]


pieces = st.sampled_from([*"\"'\\#\n\r\t ()[]=<&x1é²", '"""', "'''", "def ", "if", "</i>", "&amp;"])


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(pieces, max_size=25).map("".join))
def test_broken_code_is_shown_unchanged_and_read_without_error(source):
    shown = re.sub(r'</?(span|i)( class="\w")?>', "", highlight(source))
    assert "<" not in shown
    assert html.unescape(shown) == unix_lines(source).rstrip() + "\n"
    for statement in PRINTS.statements(source):
        assert (
            1 <= statement.first_line <= statement.last_line <= unix_lines(source).count("\n") + 1
        )
