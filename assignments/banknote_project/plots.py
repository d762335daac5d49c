"""The pictures of the banknote project. They work on your own data too."""

from collections.abc import Sequence

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

COLOURS = ["#0072b2", "#d55e00"]


def show_pairs(X: np.ndarray, y: np.ndarray, names: Sequence[str]) -> None:
    """Each pair of the first len(names) features, with each one's histogram on the diagonal."""
    X, y, d = np.asarray(X), np.asarray(y), len(names)
    _, axes = plt.subplots(d, d, figsize=(8, 7), sharex="col", layout="constrained", squeeze=False)
    for (row, column), ax in np.ndenumerate(axes):
        for label, colour in enumerate(COLOURS):
            across, up = X[y == label, column], X[y == label, row]
            if row == column:
                ax.hist(across, 25, color=colour, alpha=0.6, label=f"class {label}")
            else:
                ax.scatter(across, up, 4, colour, alpha=0.5, linewidths=0)
        ax.set(xlabel=names[column], ylabel=names[row], yticks=[])
        ax.label_outer()
    axes[0, 0].legend(fontsize="small")
    plt.show()


def show_errors(ours: pd.DataFrame, printed: pd.DataFrame | None = None) -> None:
    """Each model's mistakes in 1,000 samples: near 1, accuracies are hard to tell apart."""
    errors = pd.DataFrame({"yours": 1000 * (1 - ours["acc"].astype(float))})
    if printed is not None:
        errors["the paper"] = 1000 * (1 - printed["acc"])
    _, ax = plt.subplots(figsize=(6, 3.2), layout="constrained")
    errors.plot.bar(ax=ax, color=[COLOURS[0], "silver"], rot=0, ylabel="errors in 1,000")
    for bars in ax.containers:
        ax.bar_label(bars, fmt="%.1f")  # type: ignore[arg-type]
    ax.margins(y=0.12)
    plt.show()


def show_scores(y: np.ndarray, scores: np.ndarray) -> None:
    """The scores that a linear model gives each class, and its threshold."""
    _, ax = plt.subplots(figsize=(8, 3.2), layout="constrained")
    bins = np.histogram_bin_edges(scores, 70).tolist()
    for label, colour in enumerate(COLOURS):
        ax.hist(scores[y == label], bins, color=colour, alpha=0.6, label=f"class {label}")
    ax.axvline(0, color="black", linestyle="--", label="threshold")
    ax.set(xlabel="score", ylabel="samples")
    ax.legend()
    plt.show()
