"""The pictures of the KNN lesson. You need not read or change this file."""

from collections.abc import Callable, Mapping, Sequence

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap

COLOURS = ["#0072b2", "#d55e00", "#009e73"]
MARKERS = "os^"


def scatter(ax: Axes, X: np.ndarray, y: np.ndarray, names: Sequence[str], size: int = 24) -> None:
    for label, name in enumerate(names):
        x1, x2 = X[y == label].T
        ax.scatter(x1, x2, size, COLOURS[label], MARKERS[label], edgecolors="white", label=name)


def show_flowers(X: np.ndarray, y: np.ndarray, species: Sequence[str]) -> None:
    _, axes = plt.subplots(1, 2, figsize=(10, 3.8), layout="constrained")
    for ax, part, columns in zip(axes, ["sepal", "petal"], [[0, 1], [2, 3]], strict=True):
        scatter(ax, X[:, columns], y, species, 40)
        ax.set(xlabel=f"{part} length (cm)", ylabel=f"{part} width (cm)")
    axes[1].legend()
    plt.show()


def show_example(X: np.ndarray, y: np.ndarray, query: np.ndarray) -> None:
    _, ax = plt.subplots(figsize=(5.5, 4.5), layout="constrained")
    scatter(ax, X, y, ["label 0", "label 1"], 120)
    for index, point in enumerate(X):
        ax.annotate(f"row {index}", point, xytext=(-8, -18), textcoords="offset points")
    ax.scatter(query[0], query[1], 200, "black", "*", label="new point")
    for radius, k in [(1.6, 1), (2.9, 3)]:
        ax.add_patch(plt.Circle(tuple(query), radius, fill=False, linestyle="--", color="grey"))
        ax.annotate(f"k = {k}", (query[0], query[1] - radius - 0.45), ha="center", color="dimgrey")
    ax.set(aspect="equal", xlim=(-5, 5), ylim=(-3.8, 5.8))
    ax.legend(loc="upper left")
    plt.show()


def grid(lows: Sequence[float], highs: Sequence[float], steps: int) -> np.ndarray:
    """(steps, steps, 2) points that cover a rectangle."""
    return np.dstack(np.meshgrid(*np.linspace(lows, highs, steps).T))


def show_circles(distances: Callable[..., np.ndarray], ps: Sequence[float]) -> None:
    points = grid([-1.3, -1.3], [1.3, 1.3], 81)
    _, axes = plt.subplots(1, len(ps), figsize=(10, 2.8), sharey=True, layout="constrained")
    for ax, p in zip(axes, ps, strict=True):
        heights = np.reshape(distances(points.reshape(-1, 2), np.zeros((1, 2)), p), (81, 81))
        ax.contourf(points[..., 0], points[..., 1], heights, [0, 1], colors=COLOURS, alpha=0.5)
        ax.set(title=f"p = {p}", aspect="equal", xticks=[-1, 0, 1], yticks=[-1, 0, 1])
    plt.show()


def show_regions(
    predict: Callable[..., np.ndarray],
    X: np.ndarray,
    y: np.ndarray,
    ks: Sequence[int],
    species: Sequence[str],
) -> None:
    points = grid(X.min(axis=0) - 0.3, X.max(axis=0) + 0.3, 70)
    _, axes = plt.subplots(1, len(ks), figsize=(11, 3.6), sharey=True, layout="constrained")
    for ax, k in zip(axes, ks, strict=True):
        labels = np.reshape(predict(X, y, points.reshape(-1, 2), k), (70, 70))
        colours = ListedColormap(COLOURS)
        ax.pcolormesh(*points.transpose(2, 0, 1), labels, cmap=colours, vmin=0, vmax=2, alpha=0.25)
        scatter(ax, X, y, species, 32)
        ax.set(title=f"k = {k}", xlabel="sepal length (cm)")
    axes[0].set(ylabel="sepal width (cm)")
    axes[-1].legend(loc="upper right", fontsize="small")
    plt.show()


def show_accuracy(ks: Sequence[int], curves: Mapping[str, Sequence[float]]) -> None:
    _, ax = plt.subplots(figsize=(7, 3.6), layout="constrained")
    for (name, accuracies), colour, marker in zip(curves.items(), COLOURS, MARKERS, strict=False):
        ax.plot(ks, accuracies, color=colour, marker=marker, label=name)
    ax.set(xlabel="k (log scale)", ylabel="accuracy", xscale="log")
    ax.set_xticks(ks, [str(k) for k in ks])
    ax.minorticks_off()
    ax.grid(alpha=0.3)
    ax.legend()
    plt.show()


def show_spreads(X: np.ndarray, names: Sequence[str]) -> None:
    order = np.argsort(-X.std(axis=0))
    _, ax = plt.subplots(figsize=(10, 4), layout="constrained")
    ax.bar(np.array(names)[order], X.std(axis=0)[order], color=COLOURS[0], log=True)
    ax.set(ylabel="standard deviation (log scale)")
    ax.tick_params(axis="x", labelrotation=90, labelsize=8)
    plt.show()
