"""The pictures of the perceptron lesson. You need not read or change this file."""

from collections.abc import Callable, Mapping, Sequence
from itertools import cycle, islice

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap

COLOURS = ["#0072b2", "#d55e00"]
SHADES = LinearSegmentedColormap.from_list("labels", ["#9cc8e1", "white", "#efc09c"])
LABELS = ["label 0", "label 1"]
Model = Callable[..., np.ndarray]


def plane(X: np.ndarray) -> np.ndarray:
    """A (steps, steps, 2) grid of points around the data."""
    return np.dstack(np.meshgrid(*np.linspace(X.min(axis=0) - 1, X.max(axis=0) + 1, 120).T))


def boundary(ax: Axes, X: np.ndarray, w: np.ndarray, style: str = "solid") -> None:
    points = plane(X)
    heights = np.insert(points, 0, 1, axis=2) @ w
    if heights.min() < 0 < heights.max():
        ax.contour(*points.transpose(2, 0, 1), heights, [0], colors="black", linestyles=style)


def regions(
    ax: Axes, model: Model, X: np.ndarray, y: np.ndarray, w: np.ndarray, names: Sequence[str]
) -> None:
    points = plane(X)
    values = np.reshape(model(points.reshape(-1, 2), np.asarray(w)), points.shape[:2])
    ax.pcolormesh(*points.transpose(2, 0, 1), values, cmap=SHADES, vmin=0, vmax=1)
    boundary(ax, X, w)
    size = 90 if len(X) < 10 else 28
    for label, name in enumerate(names):
        x1, x2 = X[y == label].T
        ax.scatter(x1, x2, size, COLOURS[label], marker="os"[label], edgecolors="white", label=name)


def show_regions(
    model: Model,
    X: np.ndarray,
    y: np.ndarray,
    weights: Mapping[str, np.ndarray],
    names: Sequence[str] = LABELS,
) -> None:
    """Colour the plane by the model's output, from blue for 0 to orange for 1."""
    model(X, np.asarray(next(iter(weights.values()))))  # an unwritten model leaves no empty figure
    _, axes = plt.subplots(1, len(weights), figsize=(11, 3.6), sharey=True, layout="constrained")
    for ax, (title, w) in zip(axes, weights.items(), strict=True):
        regions(ax, model, X, y, w, names)
        ax.set(title=title, xlabel="$x_1$")
    axes[0].set(ylabel="$x_2$")
    axes[0].legend(loc="upper left", fontsize="small")
    plt.show()


def show_learning(
    predict: Model,
    update: Model,
    X: np.ndarray,
    y: np.ndarray,
    w: np.ndarray,
    names: Sequence[str],
) -> None:
    """One panel for each of the first six updates."""
    steps = []
    for row in islice(cycle(range(len(X))), 20 * len(X)):
        before, w = w, np.array(update(w.copy(), X[row], y[row]), dtype=float)
        if not np.array_equal(before, w):
            steps.append((row, before, w, np.sum(predict(X, w) != y)))
    _, axes = plt.subplots(2, 3, figsize=(11, 6.4), sharex=True, sharey=True, layout="constrained")
    for ax in axes.flat[len(steps) :]:
        ax.set_visible(False)
    for number, (row, before, after, wrong) in enumerate(steps[:6]):
        ax = axes.flat[number]
        regions(ax, predict, X, y, after, names)
        boundary(ax, X, before, "dashed")
        ax.scatter(X[row, 0], X[row, 1], 220, facecolors="none", edgecolors="black", linewidths=2)
        ax.set(title=f"After update {number + 1}: {wrong} wrong", xlabel="$x_1$", ylabel="$x_2$")
        ax.label_outer()
    axes[0, 0].legend(loc="upper left", fontsize="small")
    plt.show()


def show_errors(curves: Mapping[str, Sequence[int]]) -> None:
    _, ax = plt.subplots(figsize=(8, 3.4), layout="constrained")
    for (name, errors), colour, marker in zip(curves.items(), COLOURS, "os", strict=True):
        ax.plot(range(1, len(errors) + 1), errors, color=colour, marker=marker, label=name)
    ax.set(xlabel="epoch", ylabel="flowers wrong after the epoch")
    ax.locator_params(axis="y", integer=True)
    ax.grid(alpha=0.3)
    ax.legend()
    plt.show()
