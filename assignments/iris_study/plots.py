"""The pictures of the Iris study. You need not read or change this file."""

from collections.abc import Callable, Mapping, Sequence

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.colors import ListedColormap

COLOURS = ["#0072b2", "#d55e00", "#009e73"]
FAMILIES = {"knn": "#56b4e9", "soft": "#cc79a7", "bayes": "#e69f00"}
PAPER = {"knn": 0.96, "soft": 0.98, "bayes": 0.96}
Names = Sequence[str]


def colours_of(names: Names) -> list[str]:
    return [FAMILIES[name.split()[0]] for name in names]


def show_regions(
    classify: Callable[..., np.ndarray], X: np.ndarray, y: np.ndarray, names: Names, species: Names
) -> None:
    petals = X[:, 2:]
    across, up = np.meshgrid(*np.linspace(petals.min(0) - 0.1, petals.max(0) + 0.1, 150).T)
    points = np.column_stack([across.ravel(), up.ravel()])
    # The classifiers take four columns, so they get the petals twice.
    known, asked = (np.tile((p - petals.min(0)) / np.ptp(petals, 0), 2) for p in (petals, points))
    _, axes = plt.subplots(1, len(names), figsize=(11, 3.6), sharey=True, layout="constrained")
    for ax, name in zip(axes, names, strict=True):
        labels = classify(name, known, y, asked).reshape(up.shape)
        ax.pcolormesh(across, up, labels, cmap=ListedColormap(COLOURS), alpha=0.25)
        for c, marker in enumerate("os^"):
            x1, x2 = petals[y == c].T
            ax.scatter(x1, x2, 24, COLOURS[c], marker, edgecolors="white", label=species[c])
        ax.set(title=name, xlabel="petal length (cm)")
    axes[0].set(ylabel="petal width (cm)")
    axes[0].legend(loc="upper left", fontsize="small")
    plt.show()


def show_one_split(accuracies: np.ndarray, names: Names, tested: int) -> None:
    _, ax = plt.subplots(figsize=(8, 3.8), layout="constrained")
    errors = np.round((1 - accuracies) * tested)
    bars = ax.barh(names, errors, color=colours_of(names))
    ax.bar_label(bars, [f"accuracy {value:.3f}" for value in accuracies], padding=4)
    ax.set(xlabel=f"flowers wrong, of {tested}", xlim=(0, errors.max() * 1.3 + 0.5))
    ax.locator_params(axis="x", integer=True)
    ax.invert_yaxis()
    plt.show()


def show_spread(results: pd.DataFrame) -> None:
    names, rows = list(results), range(results.shape[1])
    figure, ax = plt.subplots(figsize=(10, 4.8), layout="constrained")
    for row, name, colour in zip(rows, names, colours_of(names), strict=True):
        shares = results[name].round(6).value_counts(normalize=True)
        ax.scatter(shares.index, [row] * len(shares), 900 * shares, colour)
    ax.scatter(results.mean(), rows, 200, "black", "|", label="mean")
    printed = [PAPER[name.split()[0]] for name in names]
    ax.scatter(printed, rows, 30, "black", "x", label="the paper's figure for the family")
    ax.set_yticks(rows, names)
    summaries = [f"{results[name].mean():.3f} ± {results[name].std(ddof=0):.3f}" for name in names]
    ax.secondary_yaxis("right", ylabel="mean ± standard deviation").set_yticks(rows, summaries)
    ax.set(xlabel="test accuracy (a disc's area shows how many splits gave it)")
    ax.invert_yaxis()
    figure.legend(loc="outside upper center", ncols=2)
    plt.show()


def show_wins(shares: np.ndarray, names: Names) -> None:
    _, ax = plt.subplots(figsize=(8, 1.9), layout="constrained")
    ax.bar_label(ax.barh(names, shares, color=colours_of(names)), fmt="%.2f", padding=4)
    ax.set(xlabel="share of the splits won", xlim=(0, 1))
    ax.invert_yaxis()
    plt.show()


def show_gaps(gaps: Mapping[str, tuple[float, float]], leader: str) -> None:
    names, rows = list(gaps), range(len(gaps))
    means, errors = np.array(list(gaps.values())).T
    _, ax = plt.subplots(figsize=(9, 4), layout="constrained")
    ax.errorbar(means, rows, xerr=2 * errors, fmt="none", color="grey", capsize=3)
    ax.scatter(means, rows, 60, colours_of(names), zorder=3)
    ax.axvline(0, color="black", linewidth=1)
    ax.set_yticks(rows, names)
    summaries = [f"{gap:+.3f}, {error:.3f}" for gap, error in gaps.values()]
    ax.secondary_yaxis("right", ylabel="gap, error").set_yticks(rows, summaries)
    ax.set(xlabel=f"how far {leader} is ahead (bars reach two errors each way)")
    ax.invert_yaxis()
    plt.show()
