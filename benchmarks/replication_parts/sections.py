"""The tables of the replication page."""

from collections.abc import Iterable, Sequence
from itertools import combinations
from math import isnan

import numpy as np
import pandas as pd

from classmark.assignment.figures import read_figures

from .experiments import COURSE, printed, reference

SPREADS = 4
ROUNDING = 0.0001  # the paper's last digit
NAMES = {"knn": "KNN", "lda": "LDA", "perceptron": "Perceptron"}
# What each printed column really holds.
HOLDS = {"auc": "AUC", "acc": "ACC", "tpr": "PPV", "fnr": "1 − PPV", "fpr": "1 − NPV"}
HOLDS |= {"tnr": "NPV", "ppv": "TPR", "npv": "TNR"}
ALL_PAIRS = list(combinations(NAMES, 2))
KNN_LDA, KNN_PERCEPTRON, LDA_PERCEPTRON = ALL_PAIRS
# The paper's section 4.2: pairs, printed columns, and whether it finds a difference.
CLAIMS = {
    "cleveland": [
        ([KNN_LDA], ["auc", "acc", "tpr", "fnr", "fpr", "tnr"], False),
        ([KNN_LDA], ["ppv", "npv"], True),
        ([KNN_PERCEPTRON, LDA_PERCEPTRON], list(HOLDS), True),
    ],
    "banknote": [(ALL_PAIRS, ["tpr", "fnr", "npv"], False), ([KNN_PERCEPTRON], ["acc"], False)],
    "wisconsin": [([KNN_PERCEPTRON], ["auc", "acc"], False), ([LDA_PERCEPTRON], ["auc"], False)],
}
IRIS_PRINTED = {"Soft set": 0.98, "Bayes": 0.96, "KNN": 0.96}


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = ["| " + " | ".join(map(str, row)) + " |" for row in [header, *rows]]
    return "\n".join([lines[0], "|" + "---|" * len(header), *lines[1:]])


def as_printed(folds: pd.DataFrame) -> pd.DataFrame:
    """Our results under the paper's headings."""
    f = folds
    return f.assign(tpr=f.ppv, fnr=1 - f.ppv, fpr=1 - f.npv, tnr=f.npv, ppv=f.tpr, npv=f.tnr)


def compare(name: str, folds: pd.DataFrame) -> pd.DataFrame:
    """A row for each usable cell of the paper's table."""
    theirs, repeats = printed(name), as_printed(folds).groupby(["model", "repeat"]).mean()
    rows = []
    for model in NAMES:
        for column in ["auc", "acc"] if model == "perceptron" else HOLDS:
            values, figure = repeats.loc[model][column], theirs.loc[model, column]
            gap, error = abs(values.mean() - figure), values.sem()
            # Their mean is as uncertain as ours, so the gap has twice the variance.
            by_chance = gap <= SPREADS * np.sqrt(2) * error + ROUNDING
            rows.append(
                (model, column, figure, values.mean(), gap, gap + SPREADS * error, by_chance)
            )
    return pd.DataFrame(
        rows, columns=["model", "column", "printed", "ours", "gap", "tolerance", "by_chance"]
    )


def paper_table(cells: pd.DataFrame) -> str:
    header = ["Model", "Printed column", "Holds", "Printed", "Ours", "Tolerance", "Within chance"]
    rows = []
    for c in cells.itertuples():
        numbers = [f"{x:.4f}" for x in (c.printed, c.ours, np.ceil(c.tolerance * 1e4) / 1e4)]
        verdict = "yes" if c.by_chance else "**no**"
        rows.append([NAMES[c.model], c.column.upper(), HOLDS[c.column], *numbers, verdict])
    return table(header, rows)


def summary(comparisons: Iterable[pd.DataFrame]) -> str:
    rows = [
        [NAMES[model], len(cells), cells.by_chance.sum(), f"{cells.gap.max():.4f}"]
        for model, cells in pd.concat(comparisons).groupby("model")
    ]
    return table(["Model", "Figures compared", "Within chance", "Largest gap"], rows)


def p_value(p: float) -> str:
    return "< 0.001" if p < 0.001 else f"{p:.3f}"


def manova(results: dict[str, pd.DataFrame]) -> str:
    rows = []
    for name, folds in results.items():
        wilks, p = reference("test_bench").manova(folds, ["auc", "acc", "tpr", "tnr", "ppv", "npv"])
        rows.append([name.title(), f"{wilks:.3f}", p_value(p), "yes" if p < 0.05 else "**no**"])
    return table(["Data", "Wilks' lambda", "p", "Replicates"], rows)


def tukey(results: dict[str, pd.DataFrame]) -> str:
    rows, verdicts = [], []
    for name, folds in results.items():
        pvalues = {c: reference("test_bench").tukey(as_printed(folds), c) for c in HOLDS}
        for pairs, columns, differ in CLAIMS[name]:
            for pair in pairs:
                found: dict[bool, list[str]] = {True: [], False: []}
                for column in columns:
                    p = pvalues[column][pair]
                    holds = bool(p < 0.05) == differ
                    verdicts.append((pair == KNN_LDA, holds))
                    found[holds].append(f"{column.upper()} ({p_value(p)})")
                claim = [" and ".join(NAMES[m] for m in pair), "differ" if differ else "tie"]
                rows.append([name.title(), *claim, *(", ".join(v) for v in found.values())])
    header = ["Data", "Pair", "The paper", "Replicates (our p)", "Does not replicate (our p)"]
    plain, rest = ([h for without, h in verdicts if without == side] for side in (True, False))
    return (
        f"{sum(plain)} of its {len(plain)} verdicts on KNN against LDA replicate, and "
        f"{sum(rest)} of the {len(rest)} on the perceptron.\n\n{table(header, rows)}"
    )


def iris(splits: pd.DataFrame) -> str:
    rows = []
    for name, values in splits.items():
        figure = IRIS_PRINTED[name.partition(",")[0]]
        tolerance = abs(values.mean() - figure) + SPREADS * values.std()
        low, high = values.quantile([0.025, 0.975])
        numbers = [f"{x:.3f}" for x in (values.mean(), values.std(), tolerance)]
        rows.append([name, figure, *numbers, f"{low:.3f} to {high:.3f}"])
    header = ["Classifier", "Printed", "Our mean", "Spread", "Tolerance", "Central 95%"]
    soft = splits["Soft set, midrange"]
    leads = {name: soft - splits[name] for name in ["Bayes, normal", "KNN, Euclidean, k = 3"]}
    duels = [
        [name, f"{d.mean():+.3f}", *(f"{(np.sign(d) == s).mean():.0%}" for s in (1, 0, -1))]
        for name, d in leads.items()
    ]
    against = ["Midrange soft set against", "Mean lead", "Splits won", "Tied", "Lost"]
    return f"{table(header, rows)}\n\n{table(against, duels)}"


def bands() -> str:
    rows = []
    for name in COURSE.names():
        for f in read_figures(COURSE.assignment(name)).values():
            source = f"{f.paper.split()[0].rstrip(',')}, {f.table}: {f.cell.partition(' (')[0]}"
            numbers = ["not derived" if isnan(x) else x for x in (f.mean, f.spread, f.tolerance)]
            rows.append([f"`{name}`", source, f.printed, *numbers])
    return table(["Assignment", "Figure", "Printed", "Our mean", "Spread", "Tolerance"], rows)
