"""Every usual way to draw a plot passes, and a wrong plot is told what is wrong."""

import contextlib
import random

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
import seaborn as sns
from matplotlib_inline import backend_inline

from classmark.kit.compare import Difference
from classmark.kit.plots import compare, describe, watching

X, A, B = [1, 2, 3, 4], [4.0, 2.0, 1.5, 1.0], [5.0, 3.0, 2.5, 2.75]
NAMES = list("wxyz")
TABLE = pd.DataFrame({"train": A, "val": B}, index=pd.Index(X, name="epoch"))
LONG = TABLE.reset_index().melt("epoch", value_name="loss")
LABELS = "plt.xlabel(' Epoch'); plt.ylabel('LOSS')"
TWO = "plt.plot(X, B, 'o-', label='Val'); plt.plot(X, A, label='train'); plt.legend(); " + LABELS
CURVES = {"lines": [(X, A), B], "legend": ["train", "val"], "xlabel": "epoch", "ylabel": "loss"}
DOTS, BARS, COUNTS = {"points": (A, B)}, {"bars": A}, {"bars": [2, 0, 1]}
NAMED = {"bars": dict(zip(NAMES, A, strict=True))}


@pytest.fixture(autouse=True)
def no_figures():
    plt.switch_backend("agg")
    yield
    plt.close("all")


def drawn(code):
    """Describe what the last statement gives."""
    *statements, last = code.split("; ")
    names = globals() | {"show": backend_inline.show, "sns": sns}
    with watching():
        exec("\n".join(statements), names)
        result = eval(last, names)
    return describe(result)


RIGHT = [
    (CURVES, TWO),
    (CURVES, TWO + "; plt.gcf(), plt.gca()"),
    (CURVES, TWO + "; show()"),
    (CURVES, TWO + "; ax = plt.gca(); plt.close(); ax"),
    (CURVES, TWO + "; plt.axhline(1); plt.axline((0, 0), slope=1); plt.plot([0, 1], [0, 1])"),
    (CURVES, "plt.figure(); TABLE.plot(ylabel='loss'); None"),
    (CURVES, "sns.lineplot(LONG[::-1], x='epoch', y='loss', hue='variable')"),
    (CURVES, "sns.relplot(LONG, x='epoch', y='loss', hue='variable', kind='line')"),
    (
        CURVES,
        f"plt.plot(X, A, label='train'); {LABELS}; ax = plt.gca(); "
        "ax.twinx().plot(X, B, label='val'); plt.figlegend(); ax",
    ),
    ({"lines": [A, B]}, "TABLE.plot(secondary_y='val')"),
    ({"lines": 1, "points": 0}, "plt.errorbar(X, A, yerr=1, capsize=2)"),
    ({"lines": [A], "yscale": "log", "title": True}, "plt.semilogy(A); plt.suptitle('a')"),
    ({"lines": [B], "panel": 1, "xlabel": "epoch"}, "TABLE.plot(subplots=True)"),
    ({"lines": [A], "xlabel": "epoch"}, "TABLE.plot(subplots=True)"),
    (DOTS, "plt.colorbar(plt.scatter(A, B, c=X)); plt.gcf()"),
    (DOTS | {"lines": 0}, "plt.plot(A, B, 'o')"),
    (DOTS, "plt.plot(A, B, 'o-')"),
    (DOTS, "[plt.scatter(a, b) for a, b in zip(A[::-1], np.float32(B[::-1]))]"),
    (DOTS, "plt.scatter(A, B); plt.scatter(A[:2], B[:2], s=99); plt.plot(0, 0, '*')"),
    ({"points": np.c_[A, B]}, "TABLE.plot.scatter('train', 'val')"),
    ({"points": 4}, "sns.scatterplot(x=A, y=B, hue=NAMES)"),
    (DOTS, "sns.jointplot(x=A, y=B)"),
    ({"lines": [[3, 1.75, 1.25]]}, "plt.plot(pd.Series(A).rolling(2).mean())"),
    ({"lines": [(X, [np.nan, 3, 1.75, 1.25])]}, "TABLE.train.rolling(2).mean().dropna().plot()"),
    (BARS, "plt.bar(NAMES, A)"),
    (BARS, "plt.barh(NAMES[::-1], A[::-1])"),
    (BARS, "[plt.bar(x, a) for x, a in zip(X, A)]"),
    (BARS | {"lines": 0}, "sns.barplot(x=NAMES, y=A, hue=NAMES, legend=True)"),
    (NAMED, "pd.Series(A, NAMES).sort_values().plot.barh()"),
    (NAMED, "plt.bar(X, A); plt.xticks(X, NAMES)"),
    ({"bars": [B, A]}, "TABLE.plot.bar(stacked=True)"),
    ({"bars": [A, B]}, "sns.barplot(LONG, x='epoch', y='loss', hue='variable')"),
    (COUNTS, "plt.hist([0, 0, 3], 3)"),
    (COUNTS, "plt.hist([0, 0, 3], 3, histtype='step')"),
    (COUNTS, "plt.hist([0, 0, 3], 3, histtype='stepfilled')"),
    (COUNTS, "plt.stairs(*np.histogram([0, 0, 3], 3))"),
    (COUNTS, "sns.histplot([0, 0, 3], bins=3)"),
    ({"images": [[A, B]], "panel": -1}, "sns.heatmap([A, B]).figure"),
    ({"images": [[A, B]]}, "plt.imshow([A, B])"),
]
WRONG = [
    ({}, "None", "Nothing was drawn"),
    ({}, "plt.subplots()", "Nothing was drawn"),
    (CURVES, "plt.plot(X, A); plt.axhline(2)", "expected 2 lines, got 1"),
    (CURVES, "plt.plot(X, A, X, A)", r"y-values of a line: expected \[5"),
    (CURVES, "plt.plot(B); plt.plot(A)", r"x-values of a line: expected \[1., 2., 3., 4.\], got"),
    (CURVES, TWO + "; plt.plot(X, X)", "expected 2 lines, got 3"),
    (CURVES, TWO + "; plt.xlabel('step')", "x label: expected 'epoch', got 'step'"),
    (CURVES, "TABLE.plot()", "no y label. It should read 'loss'"),
    (CURVES, "TABLE.plot(ylabel='loss', legend=False)", "no legend"),
    (CURVES, TWO + "; plt.legend(['a', 'val'])", "legend: expected"),
    (CURVES, "TABLE.plot(subplots=True)", "panel 1 of 2: expected 2 lines"),
    ({"lines": [[1, 1]]}, "plt.plot([1, 1]); plt.plot(A)", "One line is too many"),
    ({"panel": 1}, "plt.colorbar(plt.imshow([A])); plt.gcf()", "at least 2 panels, got 1"),
    ({"xscale": "log"}, "plt.semilogy(A)", "x axis does not have a log scale"),
    ({"title": True}, "plt.plot(A); plt.title(' ')", "no title"),
    (DOTS, "plt.plot(A, B)", "no points"),
    (DOTS, "plt.scatter(B, A)", "swapped"),
    (DOTS, "plt.scatter(A[1:], B[1:])", r"1 of the 4 points .* \(4., 5.\)"),
    (DOTS, "plt.scatter([*A, 0], [*B, 0])", "do not belong"),
    ({"points": 3}, "plt.scatter(A, B)", "expected 3 points, got 4"),
    (BARS, "plt.bar(X, A[::-1])", "heights of the bars"),
    (BARS, "plt.plot(A)", "no bars"),
    (NAMED, "plt.bar(NAMES[::-1], A)", "the bar 'w': expected 4., got 1."),
    (NAMED, "plt.bar(X, A)", "No bar is named 'w'"),
    ({"bars": [A, A]}, "TABLE.plot.bar()", "heights of the bars"),
    ({"images": [[A, B]]}, "plt.imshow([B, A])", "the image"),
]


@pytest.mark.filterwarnings("ignore:::seaborn")
@pytest.mark.parametrize(("wishes", "code"), RIGHT)
def test_a_right_plot_passes(wishes, code):
    assert compare(drawn(code), **wishes) is None


@pytest.mark.parametrize(("wishes", "code", "message"), WRONG)
def test_a_wrong_plot_is_told_why(wishes, code, message):
    with pytest.raises(Difference, match=message):
        compare(drawn(code), **wishes)


def test_an_earlier_calls_closed_figure_is_forgotten():
    assert drawn("plt.plot(A); show()") and not drawn("None")


@pytest.mark.parametrize("wishes", [{"lines": A}, {"lines": [(NAMES, A)]}, {"points": A}])
def test_a_check_that_is_written_wrongly_is_not_the_students_fault(wishes):
    with pytest.raises(TypeError, match="takes a count"):
        compare(drawn("plt.plot(A, 'o-')"), **wishes)


@pytest.mark.filterwarnings("error")
def test_a_forged_description_raises_nothing_but_a_difference():
    panels = drawn(TWO + "; plt.scatter(A, B); plt.bar(X, A); plt.imshow([A]); plt.title('t')")
    odd = [np.full((4, 2), fill) for fill in (np.nan, np.inf, 1e308, "a")]
    junk = [None, 1, "x", [], {}, [[]], np.empty((0, 2)), np.array(1.0), np.ones((1, 2)), *odd]
    rng = random.Random(0)

    def forged(value):
        if not isinstance(value, list | dict) or not value or rng.random() < 0.15:
            return rng.choice(junk)
        copy = value.copy()
        key = rng.choice(list(value) if isinstance(value, dict) else range(len(value)))
        copy[key] = forged(value[key])
        return copy

    refused = 0
    for _ in range(500):
        forgery = forged(panels)
        for wishes in (BARS, NAMED, {"images": [[A]], "title": "t", "points": 4}):
            with contextlib.suppress(Difference):
                compare(forgery, **wishes)
        try:
            compare(forgery, **CURVES, **DOTS)
        except Difference:
            refused += 1
    assert refused > 400
