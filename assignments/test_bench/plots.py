"""The pictures of the test bench. You need not read or change this file."""

from collections.abc import Mapping, Sequence

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

COLOURS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00"]


def show_folds(folds: np.ndarray) -> None:
    _, ax = plt.subplots(figsize=(9, 2), layout="constrained")
    for (repeat, sample), fold in np.ndenumerate(np.asarray(folds, dtype=int)):
        box = {"facecolor": COLOURS[fold % 5], "edgecolor": "none", "pad": 6}
        ax.text(sample, repeat, str(fold), ha="center", va="center", color="white", bbox=box)
    repeats, n = np.shape(folds)
    ax.set(xlim=(-0.6, n - 0.4), ylim=(repeats - 0.4, -0.6), xlabel="sample", ylabel="repeat")
    ax.set(xticks=range(n), yticks=range(repeats), title="The fold in which each sample is tested")
    plt.show()


def show_accuracies(
    results: Mapping[str, pd.DataFrame], printed: Mapping[str, pd.DataFrame]
) -> None:
    _, axes = plt.subplots(1, len(results), figsize=(10, 3.8), layout="constrained")
    for ax, (name, table) in zip(axes, results.items(), strict=True):
        models = list(table["model"].unique())
        accuracies = [table.loc[table["model"] == model, "acc"] for model in models]
        ax.boxplot(accuracies, medianprops={"color": "grey"})
        places = range(1, len(models) + 1)
        ax.plot(places, [a.mean() for a in accuracies], "o", ms=10, label="your mean")
        paper = printed[name]["acc"].reindex(models)
        ax.plot(places, paper, "x", ms=10, mew=2, color=COLOURS[1], label="the paper")
        ax.set_xticks(places, models)
        ax.set(title=name.title(), ylabel="accuracy of one fold")
    axes[0].legend(loc="lower left")
    plt.show()


def show_gaps(printed: pd.DataFrame, ours: pd.DataFrame) -> None:
    """How far each printed rate is from each of ours, for KNN and LDA."""
    rates = ["tpr", "tnr", "ppv", "npv"]
    theirs, mine = (table.loc[["knn", "lda"], rates].to_numpy(float) for table in (printed, ours))
    gaps = abs(theirs[:, :, None] - mine[:, None, :]).max(axis=0)
    _, ax = plt.subplots(figsize=(5, 4), layout="constrained")
    ax.imshow(np.sqrt(gaps), cmap="Blues_r", vmin=0)
    for (row, column), gap in np.ndenumerate(gaps):
        colour = "white" if gap < gaps.max() / 5 else "black"
        ax.text(column, row, f"{gap:.4f}", ha="center", va="center", color=colour)
    ax.set_xticks(range(4), rates)
    ax.set_yticks(range(4), rates)
    ax.set(xlabel="your column", ylabel="printed column", title="Largest gap, over KNN and LDA")
    plt.show()


def show_pvalues(repeats: Sequence[int], pvalues: Sequence[float]) -> None:
    _, ax = plt.subplots(figsize=(6, 3.5), layout="constrained")
    ax.loglog(repeats, np.maximum(pvalues, 1e-12), "o-", color=COLOURS[0])
    ax.axhline(0.05, color="grey", linestyle="--", label="p = 0.05")
    ax.set_xticks(repeats, map(str, repeats))
    ax.set(xlabel="repeats", ylabel="p-value (cut off at $10^{-12}$)")
    ax.set_title("Wisconsin: do KNN and LDA differ in accuracy?")
    ax.legend(loc="lower left")
    plt.show()
