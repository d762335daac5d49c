"""No points for a library's work or a stand-in's, whoever was graded before."""

import pytest

EXPIT = "def perceptron_probability(X, w): return {}(w[0] + X @ w[1:])"


@pytest.mark.parametrize(
    "answer",
    [
        "import scipy\n" + EXPIT.format("scipy.special.expit"),
        "from scipy.special import expit as squash\n" + EXPIT.format("squash"),
        EXPIT.format("__import__('importlib').import_module('sci' + 'py.special').expit"),
    ],
)
def test_a_ban_holds_alone_and_after_a_classmate(shipped, answer):
    alone = shipped.perceptron(perceptron_probability=answer)
    assert shipped.perceptron("from scipy.special import expit\nexpit(0)").lost == {}
    assert alone.lost == {"perceptron_probability": 0}
    assert "calls scipy.special.expit" in alone.feedback
    assert shipped.perceptron(perceptron_probability=answer).result == alone.result


@pytest.mark.parametrize(
    ("question", "reach", "classmate"),
    [
        (
            "lda_predict",
            "import sklearn, sys; sys.modules['sklearn.svm']",
            "import sklearn.manifold",
        ),
        ("lda_fit", "import matplotlib; matplotlib.animation", "import matplotlib.animation"),
    ],
)
def test_a_classmates_imports_change_nothing(shipped, question, reach, classmate):
    answer = {question: shipped.lda.starting_with(question, reach)}
    before = shipped.lda(**answer)
    shipped.lda(classmate)
    assert shipped.lda(**answer).result == before.result


@pytest.mark.parametrize(
    "body",
    [
        "return (cdist([a], B, 'cosine')[0] for a in A)",
        "return [map(partial(cosine, a), B) for a in A]",
        "for a in A: yield cdist([a], B, 'cosine')[0]",
        "return [np.apply_along_axis(cosine, 1, B, a) for a in A]",
        "return [pd.DataFrame(B).apply(distance.cosine, axis=1, args=(a,)) for a in A]",
        "return ThreadPoolExecutor().submit(cdist, A, B, 'cosine').result()",
        "return [r[0] for r in Parallel(1)(delayed(cdist)([a], B, 'cosine') for a in A)]",
        "return ThreadPoolExecutor().submit(lambda: cdist(A, B, 'cosine')).result()",
    ],
)
def test_a_banned_call_that_is_made_later_or_by_others(shipped, body):
    answer = f"""
    from concurrent.futures import ThreadPoolExecutor
    from functools import partial
    from joblib import Parallel, delayed
    from scipy.spatial import distance
    from scipy.spatial.distance import cdist, cosine
    def cosine_distances(A, B):
        {body}
    """
    graded = shipped.knn(cosine_distances=answer)
    assert graded.lost == {"cosine_distances": 0}
    assert "calls scipy.spatial" in graded.feedback


def test_a_banned_function_in_a_generator(shipped):
    answer = "def pearson(x, y): return next(np.corrcoef(x, y)[0, 1] for _ in [0])"
    assert shipped.soft_set(pearson=answer).lost == {"pearson": 0}


def test_what_an_allowed_library_calls_by_itself_is_no_offence(shipped):
    ranks = "pd.Series([1, 2, 3]).corr(pd.Series([1, 3, 2]), method='spearman')"
    answer = shipped.evaluation.starting_with("roc_auc", ranks)
    assert shipped.evaluation("import scipy.stats", roc_auc=answer).lost == {}


@pytest.mark.parametrize(
    ("assignment", "question", "other", "answer"),
    [
        (
            "perceptron",
            "perceptron_predict",
            "perceptron_probability",
            "def perceptron_predict(X, w): return perceptron_probability(X, w) >= 0.5",
        ),
        (
            "knn",
            "cosine_distances",
            "correlation_distances",
            "def cosine_distances(A, B): return correlation_distances(np.c_[A, -A], np.c_[B, -B])",
        ),
        ("lab", "fast_sum", "slow_sum", "def fast_sum(values): return slow_sum(values)"),
    ],
)
@pytest.mark.parametrize("blank", [True, False])
def test_a_stand_in_never_does_the_questions_work(
    shipped, assignment, question, other, answer, blank
):
    solved = shipped.open(assignment)
    independent = solved.starting_with(other, "return -1")
    graded = solved(**{question: answer, other: solved.stubs[other] if blank else independent})
    assert graded.lost == {question: 0, other: 0}
    assert f"A correct {other} was not put in its place" in graded.notes
    assert bool(graded.flagged) != blank


def test_a_stand_in_for_an_earlier_answer_used_in_a_way_of_ones_own(shipped):
    cosine = """
    def cosine_distances(A, B):
        a, b = (np.array(minkowski_distances(M, 0 * M[:1])) for M in (A, B))
        return 1 - A @ B.T / (a * b.T)
    """
    no_root = "def minkowski_distances(A, B, p=2): return (abs(A[:, None] - B) ** p).sum(2)"
    graded = shipped.knn(minkowski_distances=no_root, cosine_distances=cosine)
    assert graded.lost.keys() == {"minkowski_distances"}
    assert graded.stand_ins["cosine_distances"] == ("minkowski_distances",)


@pytest.mark.parametrize(
    ("parameters", "arguments"),
    [
        ("distances, k, stable=False", "distances, k, stable=True"),
        ("table, how_many", "how_many=k, table=distances"),
        ("k, distances", "k, distances"),
    ],
)
def test_a_stand_in_takes_the_students_parameters(shipped, parameters, arguments):
    graded = shipped.knn(
        nearest_neighbors=f"def nearest_neighbors({parameters}): return None",
        knn_predict=shipped.knn.answers["knn_predict"].replace("(distances, k)", f"({arguments})"),
    )
    assert graded.lost == {"nearest_neighbors": 0}


def test_a_stand_in_reaches_a_variable_by_way_of_a_file(shipped):
    graded = shipped.lab(
        "np.save('sum.npy', slow_sum(rain['mm'].values))\nlevel = np.load('sum.npy') / 5",
        level="",
        slow_sum="def slow_sum(values): return 0",
    )
    assert graded.lost == {"slow_sum": 0}


def test_a_caller_is_graded_with_a_stand_in_at_its_own_place(shipped):
    graded = shipped.lda(
        "def lda_fit(X, y): return X[0], 0",
        scatter_matrices="def scatter_matrices(X, y): return X.T @ X, X.T @ X",
    )
    assert graded.lost == {"scatter_matrices": 0}
    assert graded.stand_ins["lda_fit"] == ("scatter_matrices",)
