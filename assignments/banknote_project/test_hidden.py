"""The checks that students do not see. Each tries a small input first."""

import numpy as np
import pandas as pd
import pytest

MODELS = ["knn", "lda", "perceptron"]


def survey(rng, labels):
    n = len(labels)
    sizes = {"width": rng.integers(10, 99, n) / 10, "age": rng.integers(1, 60, n)}
    return pd.DataFrame({"kind": rng.permutation(labels), "note": ["ok"] * n} | sizes)


@pytest.mark.question("to_arrays", points=1)
def test_any_labels(student, reference, expect, rng):
    """The label may be text or a number, of two classes or more, and is never a feature."""
    for labels, positive in [([2, 4, 4], 2), (list("abcabca"), "b"), ([0, 1, 1, 0, 1], 0)]:
        case = (survey(rng, labels), "kind", positive)
        expect(student.to_arrays(*case), reference.to_arrays(*case))


@pytest.mark.question("to_arrays", points=1.5)
def test_gaps(student, reference, expect, rng):
    """A gap in a feature or the label drops its row, one in text does not; the table is kept."""
    for labels, positive in [(list("ababa"), "a"), ([1.0, 2.0] * 5, 2)]:
        table = survey(rng, labels)
        for row, name in zip(rng.permutation(len(table)), ["kind", "note", "width"], strict=False):
            table.loc[row, name] = np.nan
        got = expect.keeps_arguments(student.to_arrays, table, "kind", positive)
        expect(got, reference.to_arrays(table, "kind", positive))


@pytest.mark.question("stratified_folds", points=1.5)
def test_shares(student, expect, rng):
    """Each class is spread evenly over the folds."""
    for counts, n_folds in [((5, 4), 2), ((53, 7), 7), ((762, 610), 5)]:
        y = rng.permutation(np.repeat([0, 1], counts))
        folds = expect.array(student.stratified_folds(y, n_folds, rng), y.shape)
        expect.that(np.isin(folds, range(n_folds)).all(), "Folds run from 0 to n_folds - 1.")
        for label in (0, 1):
            sizes = np.bincount(folds[y == label].astype(int), minlength=n_folds)
            expect.that(np.ptp(sizes) <= 1, "A class's counts may differ by one at most.")


@pytest.mark.question("stratified_folds", points=1)
def test_shuffle(student, expect, rng):
    """Both classes are shuffled, and the shuffle comes from rng."""
    y, seed = rng.permutation(np.arange(60) % 2), int(rng.integers(10**6))
    first, again, other = (
        expect.array(student.stratified_folds(y, 3, np.random.default_rng(s)), y.shape)
        for s in (seed, seed, seed + 1)
    )
    expect.that((first == again).all(), "Two generators with one seed must give the same folds.")
    for label in (0, 1):
        a, b = first[y == label], other[y == label]
        regrouped = ((a[:, None] == a) != (b[:, None] == b)).any()
        expect.that(regrouped, "Another seed must put other samples together.")


def check_table(got, reference, expect, X, y, folds, models, k):
    """Fail unless the table is right for one of the two ways to standardize."""
    want = reference.results_table(X, y, folds, models, k)
    try:
        expect(got, want, up_to="order")
    except AssertionError as failure:
        rows = [reference.mean_metrics(X, y, folds, model, k, True) for model in models]
        try:
            expect(got, pd.DataFrame(rows, index=models), up_to="order")
        except AssertionError:
            raise failure from None


def study(rng, n, n_folds, repeats):
    """Overlapping classes in very different units, and stratified folds."""
    y = np.arange(n) % 2
    X = ((rng.normal(size=(n, 2)) + y[:, None] * [1, 0]) * [1, 100]).round(3)
    folds = [rng.permutation(np.arange(n // 2) % n_folds).repeat(2) for _ in range(repeats)]
    return X, y, np.array(folds)


@pytest.mark.question("results_table", points=2)
def test_means(student, reference, expect, rng):
    """Each metric is the mean over all folds and repeats, for the k that is given."""
    for n, n_folds, repeats, k in [(8, 2, 1, 1), (60, 3, 2, 7)]:
        case = (*study(rng, n, n_folds, repeats), ["knn"], k)
        check_table(student.results_table(*case), reference, expect, *case)


@pytest.mark.question("results_table", points=1)
def test_models(student, reference, expect, rng):
    """Each listed model gets its own row, and the data is left unchanged."""
    case = (*study(rng, 24, 2, 1), ["perceptron", "lda"], 3)
    check_table(expect.keeps_arguments(student.results_table, *case), reference, expect, *case)


@pytest.mark.question("results_table", points=1)
def test_awkward_data(student, reference, expect, rng):
    """A constant feature does no harm, and a ratio that is 0 / 0 is left out of its mean."""
    # Fold 0's only positive lies among the negatives, so nothing in that fold is predicted 1.
    places = np.array([0, 10, 3, 11, 90, 30, 95, 20]) + rng.random(8).round(3)
    X, y = np.column_stack([places, np.full(8, 4.0)]), np.array([0, 0, 1, 0, 1, 0, 1, 0])
    case = (X, y, np.array([[0, 0, 0, 1, 1, 2, 2, 2]]), ["knn"], 1)
    check_table(student.results_table(*case), reference, expect, *case)


@pytest.mark.question("results_table", points=1.5)
def test_banknotes(student, reference, expect, rng, data, figure):
    """On the banknotes, the table is right, and KNN and LDA are as accurate as in the paper."""
    X, y = data.table("banknote.csv")
    case = (X, y, reference.stratified_folds(y, 5, rng)[None], MODELS, 4)
    got = student.results_table(*case)
    check_table(got, reference, expect, *case)
    # The perceptron has no band: one unlucky last update can sink a single repeat.
    for model in ["knn", "lda"]:
        figure(f"{model}_accuracy", got.loc[model, "acc"])


def tables(rng, gaps):
    """Two tables that are `gaps` sixteenths apart, in some order. Sixteenths subtract exactly."""
    gaps = rng.permutation(gaps).reshape(2, -1)
    metrics = ["auc", "acc", "tpr", "ppv"][: gaps.shape[1]]
    values = rng.permutation(gaps.size).reshape(gaps.shape) + 4
    printed = pd.DataFrame(values / 16, ["lda", "knn"], metrics)
    return printed + gaps / 16, printed


@pytest.mark.question("disagreements", points=0.75)
def test_either_side(student, reference, expect, rng):
    """Gaps count in both directions, but not at exactly the tolerance; there may be none."""
    for gaps, tolerance in [([2, -2, 1, 0], 1), ([3, -3, 4, 2, -2, 1, 0, 0], 2), ([1, -1], 3)]:
        case = (*tables(rng, gaps), tolerance / 16)
        expect(student.disagreements(*case), reference.disagreements(*case), up_to="order")


@pytest.mark.question("disagreements", points=0.75)
def test_by_name(student, reference, expect, rng):
    """Cells are matched by name, extra ones are ignored, and both tables are left unchanged."""
    ours, printed = tables(rng, [3, 2, 0, 0, 0, 0])
    ours.loc["tree"] = 0.0
    ours = ours.assign(npv=0.0).iloc[::-1, ::-1]
    got = expect.keeps_arguments(student.disagreements, ours, printed, 0.1)
    expect(got, reference.disagreements(ours, printed, 0.1), up_to="order")


@pytest.mark.question("seen_in_training", points=1)
def test_exact_copies(student, reference, expect, rng):
    """Only a whole row in another fold counts, and the data is left unchanged."""
    for _ in range(3):
        a, b, c, d = rng.choice(40, 4, replace=False) / 4
        X = np.array([[a, b], [a, b], [a, b], [c, d], [c, d], [a, d], [b, a]])
        order = rng.permutation(7)
        case = (X[order], np.array([0, 0, 2, 1, 1, 2, 1])[order])
        got = expect.keeps_arguments(student.seen_in_training, *case)
        expect(got, reference.seen_in_training(*case))


@pytest.mark.question("seen_in_training", points=0.5)
def test_banknote_copies(student, reference, expect, rng, data):
    """The copies in a sample of the banknotes are found."""
    X, _ = data.table("banknote.csv")
    _, which, counts = np.unique(X, axis=0, return_inverse=True, return_counts=True)
    X = X[(counts[which] > 1) | (rng.random(len(X)) < 0.03)]
    folds = rng.integers(3, size=len(X))
    expect(student.seen_in_training(X, folds), reference.seen_in_training(X, folds))
