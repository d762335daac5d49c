"""A student who writes a helper's step out again inside its caller is graded on that step too."""

from pathlib import Path
from textwrap import dedent

import pytest

import classmark
from classmark.assignment.assignment import Course
from classmark.assignment.template import Template

COURSE = Course.open(Path(__file__).parents[2])

KNN_PREDICT = """
def knn_predict(X_train, y_train, X_test, k, p=2):
    distances = minkowski_distances(X_test, X_train, p)
    nearest = {selection}
    return [{vote} for row in nearest]
"""
RIGHT_STEPS = {
    "selection": "nearest_neighbors(distances, k)",
    "vote": "majority_vote(y_train[row])",
}
TIED_VOTE = "When the neighbours' vote is tied, the smallest label is predicted"
PARTITION = "np.argpartition(distances, k, axis=1)[:, :k]"
FIRST_SEEN = "max(y_train[row], key=list(y_train[row]).count)"
CHOOSE_K = """
def choose_k(X_train, y_train, X_val, y_val, ks):
    from collections import Counter

    order = np.argsort(((X_val[:, None] - X_train) ** 2).sum(axis=2), kind="stable")

    def errors(k):
        guesses = [Counter(y_train[row[:k]]).most_common(1)[0][0] for row in order]
        return np.sum(guesses != y_val)

    return min(sorted(ks), key=errors)
"""
PERCEPTRON_FIT = """
def perceptron_fit(X, y, w0, max_epochs):
    w = {start}
    for _ in range(max_epochs):
        mistakes = 0
        for x, label in zip(X, y):
            error = label - int(w[0] + x @ w[1:] {comparison} 0)
            w[:] = w + error * np.append(1, x)
            mistakes += error != 0
        if not mistakes:
            break
    return w
"""
CROSS_VALIDATE = """
def cross_validate(X, y, folds, model, k):
    rows = []
    for repeat in folds:
        for fold in range(repeat.max() + 1):
            test = repeat == fold
            Z = (X - X[~test].mean(axis=0)) / X[~test].std(axis=0)
            rows.append(eight_metrics(y[test], *classify(model, Z[~test], y[~test], Z[test], k)))
    return pd.DataFrame(rows)
"""
CLASS_CENTRES = """
def class_centres(X, y, method="midrange"):
    centres = []
    for label in sorted(set(y)):
        rows, high = X[y == label], np.zeros(X.shape[1])
        for row in rows:
            high = np.maximum(high, row)
        centres.append(rows.mean(axis=0) if method == "mean" else (rows.min(axis=0) + high) / 2)
    return np.array(centres)
"""
BAYES_PREDICT = """
def bayes_predict(X_train, y_train, X_test, density="normal"):
    groups = pd.DataFrame(X_train).groupby(y_train)
    priors = groups.size().to_numpy() / len(y_train)
    given = X_test[:, None], groups.mean().to_numpy(), groups.std().to_numpy()
    scores = priors * normal_density(*given).prod(axis=2)
    if density == "triangular":
        triangles = priors * triangular_density(*given).prod(axis=2)
        scores = np.where(triangles.any(axis=1, keepdims=True), triangles, scores)
    return np.unique(y_train)[scores.argmax(axis=1)]
"""


def knn_predict(**steps):
    return KNN_PREDICT.format(**RIGHT_STEPS | steps)


@pytest.fixture
def grade(tmp_path):
    def grade(name, question, answer):
        """The result of one question, in a notebook whose other answers are all right."""
        template = Template(COURSE.assignment(name))
        answers = template.answers(template.reference)
        answers[question] = f"import pandas as pd\n{dedent(answer)}"
        (path := tmp_path / "student.ipynb").write_bytes(template.notebook(answers))
        results = classmark.grade_one(template.assignment.folder, path).questions
        (result,) = (result for result in results if result.name == question)
        assert all(other.score == other.possible for other in results if other is not result)
        return result

    return grade


def failed(result):
    return [check.title for check in result.checks if check.outcome != "passed"]


def test_right_steps_of_ones_own_get_full_marks(grade):
    selection = "[sorted(range(len(row)), key=row.__getitem__)[:k] for row in distances]"
    vote = "max(sorted(y_train[row]), key=list(y_train[row]).count)"
    assert grade("knn", "knn_predict", knn_predict(selection=selection, vote=vote)).score == 6


def test_a_selection_that_raises_when_every_row_votes(grade):
    result = grade("knn", "knn_predict", knn_predict(selection=PARTITION))
    # Which of equal distances a partition keeps depends on the processor.
    others = [title for title in failed(result) if "equally near" not in title]
    assert others == ["k may be the number of training rows"]
    assert 5.5 <= result.score < 6
    assert result.mistake == "partitions_at_k"


def test_a_vote_whose_ties_go_to_the_first_seen(grade):
    result = grade("knn", "knn_predict", knn_predict(vote=FIRST_SEEN))
    assert failed(result) == [TIED_VOTE]
    assert result.score == 5.75
    assert result.hint == (
        "Look at the step that does the job of majority_vote. "
        "In a tie, you take the label seen first. Take the smallest."
    )


def test_a_vote_whose_ties_go_to_the_largest_gets_no_hint_about_the_first_seen(grade):
    vote = "max(sorted(y_train[row], reverse=True), key=list(y_train[row]).count)"
    result = grade("knn", "knn_predict", knn_predict(vote=vote))
    assert (failed(result), result.hint) == ([TIED_VOTE], "")


def test_two_separate_mistakes_get_the_hint_of_one(grade):
    selection = "np.argsort(-distances, kind='stable')[:, ::-1][:, :k]"
    result = grade("knn", "knn_predict", knn_predict(selection=selection, vote=FIRST_SEEN))
    assert (result.score, result.mistake) == (5.5, "unstable_sort")


@pytest.mark.parametrize(
    ("name", "question", "answer", "title", "mistake"),
    [
        # An edge of the contract that ordinary inputs never reach.
        (
            "knn",
            "knn_predict",
            knn_predict(vote="np.bincount(y_train[row]).argmax()"),
            "Labels may be negative",
            "counts_from_zero",
        ),
        (
            "perceptron",
            "perceptron_fit",
            PERCEPTRON_FIT.format(start="w0.copy()", comparison=">="),
            "Weights that start as integers can take a fractional step",
            "keeps_integers",
        ),
        (
            "test_bench",
            "cross_validate",
            CROSS_VALIDATE,
            "A feature that is constant in training does no harm",
            "divides_by_zero",
        ),
        # A helper's rule that is broken, which must not fail the checks about other things.
        (
            "knn",
            "choose_k",
            CHOOSE_K,
            "When a k is scored, a tied vote goes to the smallest label",
            "first_seen_wins",
        ),
        (
            "perceptron",
            "perceptron_fit",
            PERCEPTRON_FIT.format(start="np.asarray(w0, float)", comparison=">="),
            "The weights are right, and w0 and the data are left unchanged",
            "in_place",
        ),
        (
            "soft_set",
            "class_centres",
            CLASS_CENTRES,
            "Features may be negative",
            "highs_start_at_zero",
        ),
    ],
    ids=["bincount", "integers", "constant", "first seen", "in place", "from zero"],
)
def test_a_helpers_mistake_fails_only_the_check_about_it(
    grade, name, question, answer, title, mistake
):
    result = grade(name, question, answer)
    assert (failed(result), result.mistake) == ([title], mistake)
    assert result.score < result.possible


@pytest.mark.parametrize(
    ("name", "question", "answer", "mistake"),
    [
        (
            "perceptron",
            "perceptron_fit",
            PERCEPTRON_FIT.format(start="w0.astype(float)", comparison=">"),
            "zero_is_negative",
        ),
        ("naive_bayes", "bayes_predict", BAYES_PREDICT, "sample_deviation"),
    ],
    ids=["sum of zero", "pandas"],
)
def test_a_helpers_mistake_in_the_students_own_words_gets_its_hint(
    grade, name, question, answer, mistake
):
    result = grade(name, question, answer)
    assert result.score < result.possible
    assert result.mistake == mistake
