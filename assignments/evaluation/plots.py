"""The pictures of the evaluation lesson. You need not read or change this file."""

from collections.abc import Callable, Mapping, Sequence

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.colors import ListedColormap
from matplotlib.patches import Patch

COLOURS = ["#0072b2", "#d55e00", "#009e73"]
Counts = Callable[..., Sequence[int]]


def show_confusion(results: Mapping[str, Sequence[int]]) -> None:
    _, axes = plt.subplots(1, len(results), figsize=(9, 3), layout="constrained")
    for ax, (title, (tp, fp, fn, tn)) in zip(axes, results.items(), strict=True):
        ax.imshow(np.eye(2), cmap=ListedColormap(["#efc09c", "#9cc8e1"]), aspect="auto")
        for cell, text in enumerate([f"TP = {tp}", f"FN = {fn}", f"FP = {fp}", f"TN = {tn}"]):
            ax.text(cell % 2, cell // 2, text, ha="center", va="center", fontsize="x-large")
        ax.set_xticks([0, 1], ["called ill", "called healthy"])
        ax.set_yticks([0, 1], ["ill", "healthy"])
        ax.set(title=title)
    plt.show()


def rates(counts: Counts, y: np.ndarray, scores: np.ndarray, cuts: Sequence[float]) -> np.ndarray:
    """The false and the true positive rate at each threshold."""
    tp, fp, _, _ = np.transpose([counts(y, (scores >= cut).astype(int)) for cut in cuts])
    return np.array([fp / np.sum(y == 0), tp / np.sum(y == 1)])


def show_thresholds(
    counts: Counts, y: np.ndarray, scores: np.ndarray, cuts: Sequence[float]
) -> None:
    """Each threshold is a line through the scores, and a point on the ROC curve."""
    curve, marked = (
        rates(counts, y, scores, c) for c in ([np.inf, *np.unique(scores)[::-1]], cuts)
    )
    _, (left, right) = plt.subplots(
        1, 2, figsize=(10, 3.8), width_ratios=[3, 2], layout="constrained"
    )
    groups = [scores[y == 0], scores[y == 1]]
    left.hist(groups, 20, (0, 1), color=COLOURS[:2], label=["healthy", "ill"])
    right.plot(*curve, color=COLOURS[0])
    right.fill_between(curve[0], curve[1], color=COLOURS[0], alpha=0.12)
    for cut, point in zip(cuts, marked.T, strict=True):
        left.axvline(cut, color="black", ls="--", lw=1)
        right.plot(*point, "o", color="black")
        right.annotate(f"threshold {cut}", point, xytext=(7, -12), textcoords="offset points")
    left.set(xlabel="score", ylabel="patients")
    left.legend(loc=(0.2, 0.78))
    right.set(xlabel="false positive rate", ylabel="true positive rate", aspect="equal")
    plt.show()


def show_roc(
    counts: Counts, area: Callable[..., float], y: np.ndarray, scorers: Mapping[str, np.ndarray]
) -> None:
    curves = {
        f"{name}: AUC {np.ravel(area(y, scores))[0]:.3f}": rates(
            counts, y, scores, [np.inf, *np.unique(scores)[::-1]]
        )
        for name, scores in scorers.items()
    }
    _, ax = plt.subplots(figsize=(5, 4.6), layout="constrained")
    for (label, curve), colour, style in zip(
        curves.items(), COLOURS, ["-", "--", "-."], strict=True
    ):
        ax.plot(*curve, color=colour, ls=style, label=label)
    ax.plot([0, 1], [0, 1], ":", color="grey", label="guessing: AUC 0.5")
    ax.set(xlabel="false positive rate", ylabel="true positive rate", aspect="equal")
    ax.legend(loc="lower right", fontsize="small")
    plt.show()


def show_folds(splits: Sequence[tuple[np.ndarray, np.ndarray]], n: int, k: int) -> None:
    roles = np.zeros((len(splits), n))
    for role, (train, test) in zip(roles, splits, strict=True):
        role[train], role[test] = 1, 2
    shades = ["white", "#9cc8e1", COLOURS[1]]
    names = [f"repeat {i // k + 1}, fold {i % k + 1}" for i in range(len(splits))]
    _, ax = plt.subplots(figsize=(9, 3), layout="constrained")
    cmap = ListedColormap(shades)
    ax.pcolormesh(range(n), names, roles, cmap=cmap, vmin=0, vmax=2, edgecolors="white")
    ax.hlines(np.arange(k, len(splits), k) - 0.5, -0.5, n - 0.5, "black")
    ax.invert_yaxis()
    ax.set(xlabel="row number", xticks=range(n))
    keys = [Patch(color=shades[1], label="train"), Patch(color=shades[2], label="test")]
    ax.legend(handles=keys, loc="upper left", bbox_to_anchor=(1, 1))
    plt.show()


def show_luck(accuracies: Mapping[str, np.ndarray], k: int) -> None:
    """Two methods' accuracies on single folds, and averaged over each repeat."""
    (first, a), (second, b) = accuracies.items()
    _, ax = plt.subplots(figsize=(5, 4.8), layout="constrained")
    ax.scatter(a, b, 30, COLOURS[0], alpha=0.35, label="one split")
    means = [values.reshape(-1, k).mean(axis=1) for values in (a, b)]
    ax.scatter(
        means[0], means[1], 14, COLOURS[1], marker="s", label=f"mean of a repeat's {k} folds"
    )
    ax.axline((0.8, 0.8), slope=1, color="grey", ls=":", label="a draw")
    ax.set(xlabel=f"accuracy of {first}", ylabel=f"accuracy of {second}", aspect="equal")
    ax.legend(loc="upper left", fontsize="small")
    plt.show()
