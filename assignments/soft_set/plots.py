"""The pictures of the soft-set lesson. You need not read or change this file."""

from collections.abc import Callable, Mapping, Sequence

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap

COLOURS = ["#0072b2", "#d55e00", "#009e73"]
MARKERS = "os^"
Names = Sequence[str]


def strips(ax: Axes, values: np.ndarray, y: np.ndarray, species: Names) -> None:
    """A row of dots for each class, shaken a little so that equal values show."""
    heights = y + np.random.default_rng(0).uniform(-0.2, 0.2, len(y))
    ax.scatter(values, heights, 12, np.array(COLOURS)[y], alpha=0.7, linewidths=0)
    ax.set(yticks=range(len(species)), yticklabels=species, ylim=(-0.6, len(species) - 0.4))


def show_scales(X: np.ndarray, Z: np.ndarray, features: Names) -> None:
    _, axes = plt.subplots(1, 2, figsize=(10, 2.6), sharey=True, layout="constrained")
    for ax, table, label in zip(axes, [X, Z], ["centimetres", "normalized"], strict=True):
        for feature, column in zip(features, table.T, strict=True):
            ax.plot(column, [feature] * len(column), "|", color="dimgrey", markersize=14)
        ax.set(xlabel=label, ylim=(len(features) - 0.5, -0.5))
    plt.show()


def show_intervals(
    X: np.ndarray,
    y: np.ndarray,
    lows: np.ndarray,
    highs: np.ndarray,
    features: Names,
    species: Names,
    centres: Mapping[str, np.ndarray] | None = None,
) -> None:
    figure, axes = plt.subplots(2, 2, figsize=(10, 4.6), sharey=True, layout="constrained")
    rows = range(len(species))
    for f, ax in enumerate(axes.flat):
        ax.barh(rows, highs[:, f] - lows[:, f], 0.7, lows[:, f], color=COLOURS, alpha=0.2)
        strips(ax, X[:, f], y, species)
        for (name, table), marker in zip((centres or {}).items(), "|x", strict=False):
            size = 350 if marker == "|" else 50
            ax.scatter(np.asarray(table)[:, f], rows, size, "black", marker, label=name)
        ax.set(xlabel=f"{features[f]} (cm)", xlim=(X[:, f].min() - 0.2, X[:, f].max() + 0.2))
    if centres:
        figure.legend(*ax.get_legend_handles_labels(), loc="outside upper center", ncols=2)
    plt.show()


def show_tables(
    flowers: np.ndarray, tables: Sequence[np.ndarray], features: Names, species: Names
) -> None:
    _, axes = plt.subplots(1, len(tables), figsize=(10, 2.9), sharey=True, layout="constrained")
    for ax, flower, table in zip(axes, flowers, np.asarray(tables, dtype=int), strict=True):
        ax.imshow(table, cmap=ListedColormap(["#f2f2f2", "#9ecae1"]), vmin=0, vmax=1)
        for (row, column), value in np.ndenumerate(table):
            ax.text(column, row, str(value), ha="center", va="center")
        ax.set_xticks(range(len(features)), [name.replace(" ", "\n") for name in features])
        ax.set_yticks(range(len(species)), species)
        ax.set(title=f"flower {tuple(flower.tolist())}")
    plt.show()


def show_correlations(
    X: np.ndarray, y: np.ndarray, correlations: Sequence[float], features: Names, species: Names
) -> None:
    _, axes = plt.subplots(1, len(features), figsize=(10, 2.6), sharey=True, layout="constrained")
    for ax, column, r, feature in zip(axes, X.T, correlations, features, strict=True):
        strips(ax, column, y, species)
        ax.set(title=f"r = {r:.2f}", xlabel=f"{feature} (cm)")
    plt.show()


def show_scores(
    X: np.ndarray,
    y: np.ndarray,
    centres: np.ndarray,
    choices: Mapping[str, np.ndarray],
    species: Names,
) -> None:
    _, axes = plt.subplots(len(choices), figsize=(10, 4.4), sharex=True, layout="constrained")
    for ax, (title, weights) in zip(axes, choices.items(), strict=True):
        marks = np.dot(centres, weights)
        strips(ax, np.dot(X, weights), y, species)
        ax.scatter(marks, range(len(species)), 300, "black", "|", label="class score")
        for cut in np.convolve(np.sort(marks), [0.5, 0.5], "valid"):
            ax.axvline(cut, color="grey", linestyle="--")
        ax.set(title=title)
    axes[-1].set(xlabel="score")
    axes[-1].legend(loc="lower right", markerscale=0.6)
    plt.show()


def show_regions(
    predict: Callable[..., np.ndarray],
    X: np.ndarray,
    y: np.ndarray,
    turns: Sequence[Sequence[float]],
    features: Names,
    species: Names,
) -> None:
    across, up = np.meshgrid(*[np.linspace(-0.05, 1.05, 150)] * 2)
    points = np.column_stack([across.ravel(), up.ravel()])
    figure, axes = plt.subplots(1, len(turns), figsize=(11, 4), sharey=True, layout="constrained")
    for ax, weights in zip(axes, turns, strict=True):
        labels = np.reshape(predict(X, y, points, np.array(weights)), up.shape)
        ax.pcolormesh(across, up, labels, cmap=ListedColormap(COLOURS), vmin=0, vmax=2, alpha=0.25)
        for label, name in enumerate(species):
            x1, x2 = X[y == label].T
            ax.scatter(x1, x2, 24, COLOURS[label], MARKERS[label], edgecolors="white", label=name)
        ax.set(title=f"weights {weights}", xlabel=f"{features[0]} (normalized)")
    axes[0].set(ylabel=f"{features[1]} (normalized)")
    figure.legend(*ax.get_legend_handles_labels(), loc="outside lower center", ncols=3)
    plt.show()
