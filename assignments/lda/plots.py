"""The pictures of the LDA lesson, and its made-up data. You need not read or change this file."""

from collections.abc import Callable, Mapping, Sequence

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap

COLOURS = ["#0072b2", "#d55e00", "#009e73"]
MARKERS = "os^"
CLASSES = ["class 0", "class 1"]


def clouds(size_0: int, size_1: int, width: float = 0.4) -> tuple[np.ndarray, np.ndarray]:
    """Two long, tilted normal clouds, side by side."""
    y = np.repeat([0, 1], [size_0, size_1])
    noise = np.random.default_rng(3).normal(size=(len(y), 2)) * [1.8, width]
    return noise @ np.array([[0.8, 0.6], [-0.6, 0.8]]) + np.outer(y - 0.5, [2.8, 0]), y


def rings(size: int) -> tuple[np.ndarray, np.ndarray]:
    """One class in a ring around the other."""
    rng, y = np.random.default_rng(0), np.repeat([0, 1], size)
    angles, radii = rng.uniform(0, 2 * np.pi, len(y)), rng.normal(1 + 2 * y, 0.2)
    return np.column_stack([radii * np.cos(angles), radii * np.sin(angles)]), y


def scatter(ax: Axes, X: np.ndarray, y: np.ndarray, names: Sequence[str] = CLASSES) -> None:
    for label, name in enumerate(names):
        x1, x2 = X[y == label].T
        ax.scatter(
            x1, x2, 32, COLOURS[label], marker=MARKERS[label], edgecolors="white", label=name
        )


def histogram(ax: Axes, values: np.ndarray, y: np.ndarray, names: Sequence[str] = CLASSES) -> None:
    bins = np.histogram_bin_edges(values, 30).tolist()
    ax.locator_params(axis="y", integer=True)
    for label, name in enumerate(names):
        ax.hist(values[y == label], bins, color=COLOURS[label], alpha=0.6, label=name)


def show_shadows(X: np.ndarray, y: np.ndarray, directions: Mapping[str, np.ndarray]) -> None:
    """Above, each point drops onto a line. Below, where along the line they land."""
    _, axes = plt.subplots(
        2, len(directions), figsize=(10, 5.6), height_ratios=[3, 1], layout="constrained"
    )
    for (above, below), (title, w) in zip(axes.T, directions.items(), strict=True):
        unit = np.ravel(np.real(w)) / np.linalg.norm(w)
        unit *= np.sign(unit @ (X[y == 1].mean(axis=0) - X[y == 0].mean(axis=0)))
        for point, shadow, label in zip(X, np.outer(X @ unit, unit), y, strict=True):
            above.plot(*np.transpose([point, shadow]), color=COLOURS[label], lw=0.6, alpha=0.3)
        above.axline((0, 0), tuple(unit), color="black", lw=1.2)
        scatter(above, X, y)
        above.set(title=title, aspect="equal", xlim=(-6.5, 6.5), ylim=(-4.5, 4.5))
        histogram(below, X @ unit, y)
        below.set(xlabel="position along the line", ylabel="points", xlim=(-6.5, 6.5))
    axes[0, 0].legend(loc="upper left")
    plt.show()


def show_criterion(criterion: Callable[..., float], S_B: np.ndarray, S_W: np.ndarray) -> None:
    degrees = np.arange(-90, 91)
    units = np.column_stack([np.cos(np.radians(degrees)), np.sin(np.radians(degrees))])
    values = np.ravel([criterion(w, S_B, S_W) for w in units])
    _, ax = plt.subplots(figsize=(7, 3.2), layout="constrained")
    ax.plot(degrees, values, color=COLOURS[0])
    best = values.argmax()
    label = f"best: J = {values[best]:.2f} at {degrees[best]}°"
    ax.plot(degrees[best], values[best], "o", color=COLOURS[1], label=label)
    ax.set(xlabel="angle of w from the horizontal (degrees)", ylabel="J(w)", xticks=degrees[::30])
    ax.grid(alpha=0.3)
    ax.legend()
    plt.show()


def show_projection(X: np.ndarray, y: np.ndarray, W: np.ndarray, species: Sequence[str]) -> None:
    _, (raw, projected) = plt.subplots(1, 2, figsize=(10, 3.8), layout="constrained")
    scatter(raw, X[:, :2], y, species)
    raw.set(title="Two of the measurements", xlabel="sepal length (cm)", ylabel="sepal width (cm)")
    scatter(projected, X @ np.real(W), y, species)
    projected.set(title="Fisher's projection", xlabel="first direction", ylabel="second direction")
    projected.set_aspect("equal", adjustable="datalim")
    raw.legend()
    plt.show()


def show_regions(
    fit: Callable[..., tuple],
    predict: Callable[..., np.ndarray],
    samples: Mapping[str, tuple[np.ndarray, np.ndarray]],
) -> None:
    """Fit each sample, and colour the plane by the predictions."""
    rules = [fit(X, y) for X, y in samples.values()]
    x1, x2 = np.meshgrid(np.linspace(-6, 6, 240), np.linspace(-4.5, 4.5, 180))
    size = (5 * len(samples), 4)
    _, axes = plt.subplots(1, len(samples), figsize=size, squeeze=False, layout="constrained")
    for ax, (title, (X, y)), rule in zip(axes[0], samples.items(), rules, strict=True):
        labels = np.reshape(predict(np.column_stack([x1.ravel(), x2.ravel()]), *rule), x1.shape)
        ax.pcolormesh(x1, x2, labels, cmap=ListedColormap(COLOURS[:2]), vmin=0, vmax=1, alpha=0.2)
        scatter(ax, X, y)
        means = np.array([X[y == label].mean(axis=0) for label in (0, 1)])
        ax.plot(*means.T, "X-", color="black", markersize=9, label="class means")
        accuracy = np.mean(predict(X, *rule) == y)
        ax.set(title=f"{title}: {accuracy:.0%} right", aspect="equal")
        ax.set(xlim=(-6, 6), ylim=(-4.5, 4.5))
    axes[0, 0].legend(loc="upper left", fontsize="small")
    plt.show()


def show_scores(results: Mapping[str, tuple[np.ndarray, np.ndarray, Sequence[str]]]) -> None:
    _, axes = plt.subplots(1, len(results), figsize=(10, 3.2), layout="constrained")
    for ax, (title, (scores, y, names)) in zip(axes, results.items(), strict=True):
        histogram(ax, scores, y, names)
        ax.axvline(0, color="black", ls="--", label="boundary")
        ax.set(title=title, xlabel="score when held out", ylabel="patients")
        ax.legend()
    plt.show()
