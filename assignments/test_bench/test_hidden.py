"""The checks that students do not see. Each tries a small input first."""

import numpy as np
import pandas as pd
import pytest


@pytest.mark.question("assign_folds", points=1.25)
def test_fresh_even_folds(student, expect, rng):
    """Every repeat has folds of even size, and a shuffle of its own."""
    for n, n_folds, repeats in [(rng.integers(9, 12), 4, 1), (6, 6, 2), (41, 2, 3), (297, 5, 4)]:
        folds = expect.array(student.assign_folds(int(n), n_folds, repeats, rng), (repeats, n))
        expect.that(np.isin(folds, range(n_folds)).all(), "Folds run from 0 to n_folds - 1.")
        sizes = (folds[:, :, None] == np.arange(n_folds)).sum(axis=1)
        expect.that(np.ptp(sizes, axis=1).max() <= 1, "Fold sizes may differ by one at most.")
        fresh = n < 40 or len(np.unique(folds, axis=0)) == repeats
        expect.that(fresh, "Each repeat needs a new shuffle.")


@pytest.mark.question("assign_folds", points=0.75)
def test_fair_and_repeatable(student, expect, rng):
    """The shuffle comes from rng, and any two samples are as likely to share a fold."""
    seed = int(rng.integers(10**6))
    first, again, other = (
        expect.array(student.assign_folds(30, 3, 1, np.random.default_rng(s)), (1, 30))
        for s in (seed, seed, seed + 1)
    )
    expect.that((first == again).all(), "Two generators with one seed must give the same folds.")
    expect.that((first != other).any(), "Generators with different seeds must give other folds.")
    folds = expect.array(student.assign_folds(6, 2, 400, rng), (400, 6))
    together = (folds[:, :, None] == folds[:, None, :]).mean(axis=0)[np.triu_indices(6, 1)]
    # Two of the other five samples share one's fold. 0.16 is over six standard deviations.
    expect.that((abs(together - 2 / 5) < 0.16).all(), "Some samples meet too often or too seldom.")


def split(rng, n, d):
    X = (rng.permuted(np.tile(np.arange(n), (d, 1)), axis=1).T + 1) * rng.integers(2, 30, d)
    return X, rng.permutation(np.arange(n) % 2), rng.permutation(np.arange(n) % 3 == 1)


@pytest.mark.question("prepare_fold", points=1.5)
def test_training_statistics(student, reference, expect, rng):
    """Both parts are scaled by the training rows, and whole numbers are not rounded."""
    for n, d, unit in [(5, 2, 0.5), (20, 4, 1), (9, 1, 0.001)]:
        X, y, is_test = split(rng, n, d)
        want = reference.prepare_fold(X * unit, y, is_test)
        expect(student.prepare_fold(X * unit, y, is_test), want, atol=1e-5)


@pytest.mark.question("prepare_fold", points=1)
def test_constant_feature(student, reference, expect, rng):
    """A feature that is constant in training is only shifted, and the data is left unchanged."""
    X, y, is_test = split(rng, 6, 2)
    X = X.astype(float)
    X[~is_test, 1] = -rng.integers(1, 9)
    got = expect.keeps_arguments(student.prepare_fold, X, y, is_test)
    expect(got, reference.prepare_fold(X, y, is_test), atol=1e-5)


def outcomes(rng, tp, fn, fp, tn):
    """Labels, predictions and distinct scores with these counts."""
    cases = np.repeat([[1, 1], [1, 0], [0, 1], [0, 0]], [tp, fn, fp, tn], axis=0)
    y_true, y_pred = rng.permutation(cases).T
    return y_true, y_pred, (rng.permutation(len(cases)) + 1) * (2 * y_pred - 1) / 4


@pytest.mark.question("eight_metrics", points=1.5)
def test_metrics(student, reference, expect, rng):
    """All eight metrics are right, with scores of either sign."""
    for counts in [(3, 1, 2, 4), rng.permutation([5, 11, 17, 29])]:
        case = outcomes(rng, *counts)
        expect(student.eight_metrics(*case), reference.eight_metrics(*case))


@pytest.mark.question("eight_metrics", points=0.75)
def test_tied_scores(student, reference, expect, rng):
    """Tied scores count half, and the arrays are left unchanged."""
    for counts in [(2, 1, 3, 1), (12, 5, 7, 16)]:
        y_true, y_pred, scores = outcomes(rng, *counts)
        votes = np.where(y_pred, 0.6, np.where(scores < -2, 0.0, 0.4))
        got = expect.keeps_arguments(student.eight_metrics, y_true, y_pred, votes)
        expect(got, reference.eight_metrics(y_true, y_pred, votes))


@pytest.mark.question("eight_metrics", points=0.75)
def test_one_prediction(student, reference, expect, rng):
    """A class that is never predicted has a predictive value of nan."""
    for counts in [(0, 2, 0, 3), (4, 0, 3, 0)]:
        case = outcomes(rng, *counts)
        expect(student.eight_metrics(*case), reference.eight_metrics(*case))


def study(rng, reference, n, n_folds, repeats, model, k):
    """Overlapping classes in very different units. Every fold holds and predicts both classes."""
    y = np.arange(n) % 2
    while True:
        X = ((rng.normal(size=(n, 2)) + y[:, None] * [1, 0]) * [1, 100]).round(3)
        folds = [rng.permutation(np.arange(n // 2) % n_folds).repeat(2) for _ in range(repeats)]
        case = X, y, np.array(folds), model, k
        if reference.cross_validate(*case).notna().all(axis=None):
            return case


@pytest.mark.question("cross_validate", points=1.5)
def test_every_fold(student, reference, expect, rng):
    """Each fold of each repeat has its row, in order, for the k that is given."""
    for n, n_folds, repeats, k in [(8, 2, 1, 1), (60, 2, 2, 7)]:
        case = study(rng, reference, n, n_folds, repeats, "knn", k)
        expect(student.cross_validate(*case), reference.cross_validate(*case))


@pytest.mark.question("cross_validate", points=0.75)
def test_other_models(student, reference, expect, rng):
    """The model that is named is the one used, and the data is left unchanged."""
    case = study(rng, reference, 12, 2, 1, "lda", 3)
    expect(expect.keeps_arguments(student.cross_validate, *case), reference.cross_validate(*case))


@pytest.mark.question("cross_validate", points=0.25)
def test_perceptron(student, reference, expect, rng):
    """The perceptron, which is sensitive to scale, gets the features as prepare_fold gives them."""
    # On these rows, in any units, a deviation that divides by n - 1 changes both folds' accuracy.
    X = np.array([[28, 7, 11, 22, 3, 12, 8, 16], [10, 29, 0, 21, 4, 2, 6, 27]]).T
    X = X * rng.integers(1, 9, 2) + rng.integers([0, 500], [50, 900])
    case = X / 2, np.arange(8) % 2, np.repeat([[0, 1]], 4, axis=1), "perceptron", 3
    expect(student.cross_validate(*case), reference.cross_validate(*case))


@pytest.mark.question("cross_validate", points=0.25)
def test_fold_with_constant_feature(student, reference, expect, rng):
    """A feature that is constant in training does no harm."""
    places = np.array([0, 10, 1, 11, 2, 12]) + rng.random(6).round(2)
    X = np.column_stack([places, np.full(6, float(rng.integers(1, 9)))])
    case = X, np.arange(6) % 2, np.array([[0, 0, 0, 1, 1, 1]]), "knn", 1
    expect(student.cross_validate(*case), reference.cross_validate(*case))


@pytest.mark.question("cross_validate", points=0.25)
def test_fold_with_one_prediction(student, reference, expect, rng):
    """In a fold where a class is never predicted, its predictive value is nan."""
    # Fold 0 lies beside the other fold's negative, and fold 1 beside this fold's positive.
    X = (np.array([0, 10, 20, 90]) + rng.random(4).round(2))[:, None]
    case = X, np.array([0, 1, 0, 1]), np.array([[0, 0, 1, 1]]), "knn", 1
    expect(student.cross_validate(*case), reference.cross_validate(*case))


def one_repeat(student, reference, expect, rng, X, y, model, k):
    """The student's mean metrics over five folds, which must be the reference's."""
    case = (X, y, rng.permutation(np.arange(len(y)) % 5)[None], model, k)
    got = student.cross_validate(*case)
    expect(got, reference.cross_validate(*case))
    return got.astype(float).mean()


@pytest.mark.question("cross_validate", points=1)
def test_cleveland(student, reference, expect, rng, data, figure):
    """On the Cleveland data, KNN with k = 23 has the paper's AUC and accuracy."""
    means = one_repeat(student, reference, expect, rng, *data.table("cleveland.csv"), "knn", 23)
    figure("cleveland_knn_auc", means["auc"])
    figure("cleveland_knn_accuracy", means["acc"])


@pytest.mark.question("cross_validate", points=1)
def test_wisconsin(student, reference, expect, rng, data, figure):
    """On the Wisconsin data, LDA has the paper's AUC and accuracy."""
    means = one_repeat(student, reference, expect, rng, *data.table("wisconsin.csv"), "lda", 5)
    figure("wisconsin_lda_auc", means["auc"])
    figure("wisconsin_lda_accuracy", means["acc"])


# These two use `expect.that`, so that the feedback does not spell out the answer.
@pytest.mark.question("printed_columns", points=2)
def test_printed_columns(student, reference, expect):
    """Each printed column is matched with the metric that it really holds."""
    answer = student.printed_columns
    expect.that(isinstance(answer, dict), "It should be a dict.")
    answer = {str(key).lower(): str(value).lower() for key, value in answer.items()}
    expect.that(answer == reference.printed_columns, "Some of these pairs are far apart.")


@pytest.mark.question("cleveland_positive", points=1)
def test_cleveland_positive(student, reference, expect):
    """The class that the paper counts as positive is found."""
    answer = str(student.cleveland_positive).strip().lower()
    expect.that(answer == reference.cleveland_positive, "The paper's rates do not fit this class.")


def fold_results(rng, sizes):
    """Models whose means are about two standard errors apart, so that no p-value is 0 or 1."""
    tables = []
    for rank, (model, n) in enumerate(sizes.items()):
        noise = rng.normal(size=(n, 4))
        noise = (noise - noise.mean(axis=0)) / noise.std(axis=0)
        values = 0.7 + 0.04 * (noise + rank * rng.uniform(1.5, 2.5, 4) / np.sqrt(n))
        tables.append(pd.DataFrame(values.round(3), columns=["auc", "acc", "tpr", "ppv"]))
        tables[-1].insert(0, "model", model)
    return pd.concat(tables, ignore_index=True)


@pytest.mark.question("manova", points=1.5)
def test_manova(student, reference, expect, rng):
    """Wilks' lambda and its p-value are right for three models, on the listed metrics only."""
    results = fold_results(rng, {"knn": 4, "lda": 4, "perceptron": 4})
    want = reference.manova(results, ["acc", "tpr"])
    expect(student.manova(results, ["acc", "tpr"]), want, atol=1e-4)


@pytest.mark.question("manova", points=1)
def test_manova_of_any_models(student, reference, expect, rng):
    """Any models and any number of metrics work, and the table is left unchanged."""
    results, metrics = fold_results(rng, {"tree": 9, "bayes": 6}), ["ppv", "auc", "acc"]
    got = expect.keeps_arguments(student.manova, results, metrics)
    expect(got, reference.manova(results, metrics), atol=1e-4)


@pytest.mark.question("tukey", points=1.5)
def test_tukey(student, reference, expect, rng):
    """Each pair of three models has its adjusted p-value, for the metric that is named."""
    results = fold_results(rng, {"knn": 4, "lda": 4, "perceptron": 4})
    expect(student.tukey(results, "tpr"), reference.tukey(results, "tpr"), atol=1e-3)


@pytest.mark.question("tukey", points=1)
def test_tukey_of_any_models(student, reference, expect, rng):
    """Names are paired alphabetically, in whatever order they come; the table is left unchanged."""
    results = fold_results(rng, {"tree": 5, "bayes": 3, "lda": 4})
    got = expect.keeps_arguments(student.tukey, results, "auc")
    expect(got, reference.tukey(results, "auc"), atol=1e-3)
