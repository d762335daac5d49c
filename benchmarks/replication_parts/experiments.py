"""Both papers' protocols, run on the course's own reference solutions."""

import io
import runpy
from functools import cache
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd

from classmark.assignment.assignment import Course
from classmark.assignment.solutions import Solutions

Array = np.ndarray
COURSE = Course.open(Path(__file__).parents[2])
SEED = 2021
FOLDS, EPOCHS = 5, 20
# Each data set's assignment, its number of neighbours, and the label that the paper calls positive.
BENCH = {
    "cleveland": ("test_bench", 23, 0),
    "banknote": ("banknote_project", 4, 0),
    "wisconsin": ("test_bench", 5, 1),
}


@cache
def reference(name: str) -> SimpleNamespace:
    solutions = Solutions(COURSE.assignment(name))
    solutions.close()
    return SimpleNamespace(**solutions.reference)


def load(assignment: str, name: str) -> tuple[Array, Array]:
    content = COURSE.assignment(assignment).handouts[f"data/{name}.csv"]
    table = pd.read_csv(io.BytesIO(content)).to_numpy()
    return table[:, :-1], table[:, -1].astype(int)


def printed(name: str) -> pd.DataFrame:
    """The first paper's table, from the copy that students get."""
    folder = COURSE.assignment(BENCH[name][0]).folder
    tables = runpy.run_path(str(folder / "provided.py"))["PRINTED"]
    return tables[name] if isinstance(tables, dict) else tables


def classify(
    X: Array, y: Array, X_test: Array, k: int, rng: np.random.Generator
) -> dict[str, tuple[Array, Array]]:
    """Each model's predictions and scores."""
    knn, lda, perceptron = map(reference, ["knn", "lda", "perceptron"])
    votes = y[knn.nearest_neighbors(knn.minkowski_distances(X_test, X), k)]
    w, b = lda.lda_fit(X, y)
    order = rng.permutation(len(y))
    v = perceptron.perceptron_fit(X[order], y[order], rng.normal(size=X.shape[1] + 1), EPOCHS)
    return {
        "knn": (np.array([knn.majority_vote(row) for row in votes]), votes.mean(axis=1)),
        "lda": (lda.lda_predict(X_test, w, b), X_test @ w + b),
        # The sums, since the sigmoid rounds large ones to a tie.
        "perceptron": (perceptron.perceptron_predict(X_test, v), v[0] + X_test @ v[1:]),
    }


def run_bench(name: str, repeats: int) -> pd.DataFrame:
    """A row of metrics for each model in each fold."""
    assignment, k, positive = BENCH[name]
    evaluation, rng = reference("evaluation"), np.random.default_rng(SEED)
    X, y = load(assignment, name)
    X, _ = evaluation.standardize(X, X)  # as a whole, as the paper does
    rows = []
    for fold, (train, test) in enumerate(evaluation.repeated_kfold(len(y), FOLDS, repeats, rng)):
        for model, (guesses, scores) in classify(X[train], y[train], X[test], k, rng).items():
            counts = evaluation.confusion_counts(y[test], guesses, positive)
            row = {"model": model, "repeat": fold // FOLDS}
            auc = evaluation.roc_auc(y[test], scores)
            rows.append(row | {"auc": auc} | evaluation.binary_metrics(*counts))
    return pd.DataFrame(rows)


def run_iris(splits: int) -> pd.DataFrame:
    """A row for each 70/30 split, with each classifier's accuracy."""
    knn, soft_set, bayes = map(reference, ["knn", "soft_set", "naive_bayes"])
    X, y = load("knn", "iris")
    X, rng = soft_set.min_max_normalize(X), np.random.default_rng(SEED)
    weights = np.array([0.1, 0, 0.5, 0.4])
    rows = []
    for _ in range(splits):
        train, test = np.split(rng.permutation(len(y)), [105])
        data, guesses = (X[train], y[train], X[test]), {}
        for method in ("midrange", "mean"):
            guesses[f"Soft set, {method}"] = soft_set.soft_set_predict(*data, weights, method)
        for density in ("normal", "triangular"):
            guesses[f"Bayes, {density}"] = bayes.bayes_predict(*data, density)
        for distance, p in [("Euclidean", 2), ("Manhattan", 1)]:
            for k in range(1, 5):
                guesses[f"KNN, {distance}, k = {k}"] = knn.knn_predict(*data, k, p)
        rows.append({name: np.mean(guess == y[test]) for name, guess in guesses.items()})
    return pd.DataFrame(rows)
