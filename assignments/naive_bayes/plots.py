"""The pictures of the naive Bayes lesson. You need not read or change this file."""

from collections.abc import Callable, Mapping, Sequence

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap

COLOURS = ["#0072b2", "#d55e00", "#009e73"]
Names = Sequence[str]
Densities = Mapping[str, Callable[..., np.ndarray]]


def scatter(ax: Axes, X: np.ndarray, y: np.ndarray, species: Names) -> None:
    for label, (name, marker) in enumerate(zip(species, "os^", strict=True)):
        across, up = X[y == label].T
        ax.scatter(across, up, 30, COLOURS[label], marker, edgecolors="white", label=name)


def show_densities(densities: Densities) -> None:
    x = np.linspace(-4, 4, 1601)
    _, axes = plt.subplots(1, 2, figsize=(10, 3.2), layout="constrained")
    for ax in axes:
        for (name, density), style in zip(densities.items(), ["k-", "m--"], strict=True):
            ax.plot(x, density(x, 0.0, 1.0), style, label=name)
        ax.set(xlabel="standard deviations from the mean", ylabel="density")
    axes[1].set(yscale="log", ylim=(1e-4, 1), ylabel="density (log scale)")
    axes[0].legend()
    plt.show()


def show_model(
    X: np.ndarray,
    y: np.ndarray,
    means: np.ndarray,
    stds: np.ndarray,
    densities: Densities,
    features: Names,
    species: Names,
) -> None:
    figure, axes = plt.subplots(2, 4, figsize=(11, 5), sharex="col", layout="constrained")
    for row, (title, density) in zip(axes, densities.items(), strict=True):
        for f, ax in enumerate(row):
            x = np.linspace(X[:, f].min() - 0.4, X[:, f].max() + 0.4, 400)
            # Measurements are in whole millimetres, so the bins' edges lie between them.
            bins = np.arange(X[:, f].min() - 0.05, x[-1], 0.2 if f % 2 == 0 else 0.1)
            for c, colour in enumerate(COLOURS):
                ax.hist(X[y == c, f], list(bins), density=True, color=colour, alpha=0.25)
                ax.plot(x, density(x, means[c, f], stds[c, f]), color=colour, label=species[c])
        row[0].set(ylabel=f"{title} density")
    for ax, feature in zip(axes[-1], features, strict=True):
        ax.set(xlabel=f"{feature} (cm)")
    figure.legend(*ax.get_legend_handles_labels(), loc="outside upper center", ncols=3)
    plt.show()


def show_regions(
    predict: Callable[..., np.ndarray],
    X: np.ndarray,
    y: np.ndarray,
    means: np.ndarray,
    stds: np.ndarray,
    features: Names,
    species: Names,
) -> None:
    across, up = np.meshgrid(*np.linspace(X.min(axis=0) - 0.4, X.max(axis=0) + 0.4, 120).T)
    points = np.column_stack([across.ravel(), up.ravel()])
    _, axes = plt.subplots(1, 2, figsize=(10, 4.2), sharey=True, layout="constrained")
    for ax, density in zip(axes, ["normal", "triangular"], strict=True):
        labels = np.reshape(predict(X, y, points, density), up.shape)
        ax.pcolormesh(across, up, labels, cmap=ListedColormap(COLOURS), vmin=0, vmax=2, alpha=0.25)
        scatter(ax, X, y, species)
        ax.set(title=density, xlabel=f"{features[0]} (cm)")
    for mean, reach, colour in zip(means, np.sqrt(6) * stds, COLOURS, strict=True):
        width, height = 2 * reach
        axes[1].add_patch(plt.Rectangle(mean - reach, width, height, fill=False, color=colour))
    axes[0].set(ylabel=f"{features[1]} (cm)")
    axes[0].legend(loc="upper right", fontsize="small")
    plt.show()


def show_invented(
    real: np.ndarray, invented: np.ndarray, y: np.ndarray, features: Names, species: Names
) -> None:
    _, axes = plt.subplots(1, 2, figsize=(10, 4), sharex=True, sharey=True, layout="constrained")
    for ax, X, title in zip(axes, [real, invented], ["real", "invented by the model"], strict=True):
        scatter(ax, X[:, [0, 2]], y, species)
        ax.set(title=title, xlabel=f"{features[0]} (cm)")
    axes[0].set(ylabel=f"{features[2]} (cm)")
    axes[0].legend()
    plt.show()
