"""An answer that is right at its own check, or at the end of the notebook, earns its points."""

import pytest

from classmark.notebooks.writing import write_notebook
from knn_notebooks import code
from solved import Graders, busy

AT_ITS_CHECK = "is the answer at its own check"
MINKOWSKI = """
def {helper}(a, b, p): return (np.abs(a - b) ** p).sum() ** (1 / p)
def minkowski_distances(A, B, p=2): return [[{helper}(a, b, p) for b in B] for a in A]
"""
VOTE = """
def count(label, labels): return list(labels).count(label)
def majority_vote(labels): return max(sorted(labels), key=lambda label: count(label, labels))
"""
CURVES = "def curves(a, b):\n    plt.plot(a)\n    plt.plot(b)\n    return plt.gca()\n"


def assert_full_marks(graded, *says):
    assert graded.lost == {}, graded.feedback
    assert not graded.flagged
    for words in says:
        assert words in graded.notes, graded.notes


def test_answers_with_helpers_of_one_name(shipped):
    cosine = """
    def dist(a, b): return 1 - a @ b / np.sqrt((a @ a) * (b @ b))
    def cosine_distances(A, B): return [[dist(a, b) for b in B] for a in A]
    """
    graded = shipped.knn(
        minkowski_distances=MINKOWSKI.format(helper="dist"), cosine_distances=cosine
    )
    assert_full_marks(graded, "This changes dist", AT_ITS_CHECK)
    assert_full_marks(
        shipped.naive_bayes(
            normal_density="""
            def shape(z): return np.exp(-z * z / 2) / np.sqrt(2 * np.pi)
            def normal_density(x, mean, std): return shape((x - mean) / std) / std
            """,
            triangular_density="""
            def shape(z): return np.maximum(0, 1 - abs(z) / 6**0.5) / 6**0.5
            def triangular_density(x, mean, std): return shape((x - mean) / std) / std
            """,
        )
    )
    assert_full_marks(
        shipped.lda(
            fisher_criterion="""
            class Tools: spread = staticmethod(lambda w, S: w @ S @ w)
            def fisher_criterion(w, S_B, S_W): return Tools.spread(w, S_B) / Tools.spread(w, S_W)
            """,
            lda_predict="class Tools: pass\n" + shipped.lda.answers["lda_predict"],
        )
    )


@pytest.mark.parametrize(
    ("assignment", "late_import"),
    [
        ("knn", "from sklearn.metrics.pairwise import cosine_distances"),
        ("test_bench", "from sklearn.model_selection import cross_validate"),
        ("evaluation", "from sklearn.metrics import roc_auc_score as roc_auc"),
        ("soft_set", "from scipy.stats import pearsonr as pearson"),
        ("knn", "from math import *\nfrom numpy import *\nimport math as np"),
    ],
)
def test_a_library_imported_to_compare(shipped, assignment, late_import):
    assert_full_marks(shipped.open(assignment)(late_import), AT_ITS_CHECK)


def test_a_wrong_answer_is_not_called_banned_for_a_later_import(shipped):
    graded = shipped.knn(
        "from sklearn.metrics.pairwise import cosine_distances",
        cosine_distances="def cosine_distances(A, B): return A @ B.T",
    )
    assert graded.lost == {"cosine_distances": 0}
    assert "from scratch" not in graded.feedback


@pytest.mark.parametrize(
    ("constant", "later"),
    [
        ("axis = 1", "import matplotlib.pyplot as plt\nfig, axis = plt.subplots()"),
        ("axis = 1", "for axis in range(3): pass"),
        ("axis = 1", "del axis"),
        ("axis = np.array(1)", "axis += 5"),
        ("axis = 1", "def spoil():\n    global axis\n    axis = 0\nspoil()"),
        ("axis = 1", "globals()['axis'] = None"),
        ("axis = 1", "%reset -f"),
        ("axis = 1", "np.argsort = None"),
    ],
)
def test_a_constant_that_is_changed_later(shipped, constant, later):
    answer = "def nearest_neighbors(d, k): return np.argsort(d, int(axis), 'stable')[:, :k]"
    assert_full_marks(shipped.knn(later, nearest_neighbors=f"{constant}\n{answer}"), AT_ITS_CHECK)


def test_a_global_that_a_banned_model_replaces(shipped):
    answer = "model = {}\n" + shipped.naive_bayes.starting_with("bayes_fit", "model.clear()")
    later = "from sklearn.naive_bayes import GaussianNB\nmodel = GaussianNB()"
    assert_full_marks(shipped.naive_bayes(later, bayes_fit=answer))


def test_a_helper_with_a_name_that_the_lesson_uses(shipped):
    assert_full_marks(shipped.knn("print(right)", majority_vote=VOTE))
    assert_full_marks(shipped.knn(majority_vote=VOTE))
    assert_full_marks(shipped.knn(minkowski_distances=MINKOWSKI.format(helper="species")))
    predict = """
    def w(X, weights): return weights[0] + X @ weights[1:]
    def perceptron_predict(X, weights): return (w(X, weights) >= 0) * 1
    """
    assert_full_marks(shipped.perceptron("print(scaled)", perceptron_predict=predict))


@pytest.mark.parametrize(
    ("assignment", "draft"),
    [
        ("knn", "def majority_vote(labels): return labels[0]"),
        ("knn", "def majority_vote(labels): return labels[0]\ngrader.check('majority_vote')"),
        ("lda", "def scatter_matrices(X, y):\n    while True: pass"),
        ("perceptron", "perceptron_update = lambda w, x, label: w"),
        ("lab", "totals = wet['mm'].sum()\ngrader.check('totals')"),
    ],
)
def test_a_draft_further_down(shipped, assignment, draft):
    assert_full_marks(shipped.open(assignment)(draft), AT_ITS_CHECK)


def test_a_draft_further_down_with_no_check_cells(shipped):
    cells = [cell for cell in shipped.lda.cells() if not cell.id.startswith("check-")]
    assert_full_marks(shipped.lda.grade([*cells, code("def lda_fit(X, y): return X[0], 0")]))


def test_an_answer_mended_further_down(shipped):
    graded = shipped.lda(shipped.lda.answers["lda_predict"], lda_predict="lda_predict = print")
    assert_full_marks(graded, "is the answer at the end of the notebook")


@pytest.mark.parametrize(
    "changes",
    [
        {"totals": 'wet["big"] = wet["mm"] > 3\ntotals = wet.groupby("place")["mm"].sum()'},
        {"wettest": 'for mm in rain["mm"]:\n    level += mm\nwettest = "south"'},
        {"level": "totals.iloc[0] = 0\nwet.drop(columns='mm', inplace=True)\nlevel = 2.8"},
    ],
)
def test_a_variable_that_is_used_up_later(shipped, changes):
    assert_full_marks(shipped.lab(**changes), AT_ITS_CHECK)


@pytest.mark.parametrize("check", ["check('level')", "check_all()"])
def test_a_variable_that_is_right_at_its_last_check(shipped, check):
    assert_full_marks(shipped.lab(f"level = 2.8\ngrader.{check}", "level += 1", level="level = 2"))


def test_a_variable_cannot_be_guessed_at_check_after_check(shipped):
    guesses = [f"level = {value}\ngrader.check('level')" for value in (2.7, 2.8, 2.9)]
    assert shipped.lab(*guesses, level="level = 2.6").lost == {"level": 0}


@pytest.mark.parametrize(
    ("own", "later", "lost"),
    [
        ('"south"', 'wettest = "north"', {}),
        ('"north"', 'wettest = "south"', {"wettest": 0}),
        ('"north"', 'wettest = "south"\ngrader.check("wettest")', {}),
        ('"south"', 'wettest = "east"\ngrader.check("wettest")', {"wettest": 0}),
    ],
)
def test_a_choice_gets_one_guess(shipped, own, later, lost):
    graded = shipped.lab(later, wettest=f"wettest = {own}")
    assert graded.lost == lost
    assert "more than one answer" in graded.flagged


@pytest.mark.parametrize(
    ("first", "unreached", "lost"), [("south", "east", {}), ("east", "south", {"wettest": 0})]
)
def test_a_choice_below_an_error_is_never_made(shipped, first, unreached, lost):
    assert shipped.lab(wettest=f"wettest = {first!r}\n1 / 0\nwettest = {unreached!r}").lost == lost


@pytest.mark.parametrize(
    "answer",
    [
        "def adding(f): return sum\n@adding\ndef slow_sum(values): pass",
        "from functools import singledispatch\n@singledispatch\n"
        "def slow_sum(values): raise NotImplementedError\nslow_sum.register(object, sum)",
        "def slow_sum(values): pass\nslow_sum.__code__ = (lambda values: sum(values)).__code__",
    ],
)
def test_an_empty_body_need_not_be_a_stub(shipped, answer):
    assert_full_marks(shipped.lab(slow_sum=answer))


def test_what_is_no_choice_is_no_guess(shipped):
    assert_full_marks(shipped.lab("wettest = totals.max()"))
    assert_full_marks(shipped.lab('wettest = "south"', wettest="wettest = None"))


def test_a_name_that_is_only_set_further_down(shipped):
    answer = shipped.knn.answers["minkowski_distances"].replace("p: float = 2", "p=POWER")
    assert_full_marks(shipped.knn("POWER = 2", minkowski_distances=answer), "needs POWER")
    decorated = "@traced\ndef lda_predict(X, w, b): return (X @ w + b > 0) * 1"
    assert_full_marks(shipped.lda("def traced(f): return f", lda_predict=decorated), "traced")
    chain = shipped.lab("mask = rain['mm'] > floor", "floor = 0", wet="wet = rain[mask].copy()")
    assert_full_marks(chain, "run again at the end")


def test_what_is_spoilt_above_an_answer_is_put_back(shipped):
    assert_full_marks(shipped.knn(first=["sorted = [1, 2]"]), "changes sorted")
    cells = shipped.lab.cells()
    at = [cell.id for cell in cells].index("answer-wet")
    spoilt = [*cells[:at], code("rain.drop(columns='mm', inplace=True)"), *cells[at:]]
    assert_full_marks(shipped.lab.grade(spoilt), "changes rain")
    used_up = shipped.knn.answers["majority_vote"] + "\nmajority_vote = majority_vote([1])"
    assert_full_marks(shipped.knn(majority_vote=used_up), "changes majority_vote")


def test_what_a_variables_own_cell_does_is_not_undone(shipped):
    assert shipped.lab(wet="rain = rain[:3]\nwet = rain[rain['mm'] > 0]").lost == {"wet": 0}


def test_an_error_that_shields_an_answer_in_jupyter(shipped):
    answer = shipped.lda.answers["lda_predict"] + "\nassert False, 'old'\nlda_predict = print"
    assert_full_marks(shipped.lda(lda_predict=answer), "ended at its first error")


def test_what_the_lesson_does_unseen_is_done(shipped):
    """Nothing but running `to_inches(rain)` shows that it changes `rain`."""
    assert_full_marks(shipped.lab())


@pytest.mark.parametrize(
    "training",
    [
        "history = model.fit()",
        "print(train(model))",
        "def go(): train(eval('mod' + 'el'))\ngo()",
    ],
)
def test_slow_training_that_an_answer_rests_on(shipped, training):
    setup = f"""
class Model:
    def fit(self):
        {busy(0.7)}
        self.mean = rain["mm"].mean()
def train(it): it.fit()
model = Model()
"""
    graded = shipped.lab(level=f"{setup}{training}\nlevel = model.mean")
    assert_full_marks(graded)
    assert "did not finish" not in graded.notes


@pytest.mark.parametrize(
    "early",
    [
        'import sys\nsys.path.append("src")',
        "%cd src",
        f'import shutil\n{busy(0.5)}, shutil.copy("src/votes.py", ".")',
    ],
)
def test_slow_scratch_cells_cost_no_earlier_line(shipped, early):
    module = "import numpy as np\n" + shipped.knn.answers["majority_vote"]
    cells = shipped.knn.cells(majority_vote=f"{early}\nfrom votes import majority_vote")
    cells = [cell for cell in cells if "plots." not in cell.source]
    slow = [code(busy(1))] * 4
    assert_full_marks(shipped.knn.grade([*cells, *slow], {"src/votes.py": module.encode()}))


@pytest.mark.parametrize(
    "trial",
    ["curves([1], [2])\nplt.show()", "curves([1], [2]);", "%matplotlib inline\nplt.plot(3)"],
)
def test_figures_close_as_in_jupyter(shipped, trial):
    graded = shipped.lab(curves=CURVES + trial)
    assert_full_marks(graded)
    assert graded.notes == ""


def test_a_figure_lasts_for_its_cell(shipped):
    level = "plt.plot([2.8])\nplt.title('level')\nlevel = plt.gca().lines[0].get_ydata()[0]"
    assert_full_marks(shipped.lab(level=level))


def test_ipythons_own_names(shipped):
    cells = shipped.lab.cells(level="level = _")
    at = [cell.id for cell in cells].index("answer-level")
    assert_full_marks(shipped.lab.grade([*cells[:at], code("rain['mm'].mean()"), *cells[at:]]))
    cells = shipped.lab.cells(level="level = Out[1]")
    assert_full_marks(shipped.lab.grade([code("14 / 5"), *cells]))
    task = "import asyncio\ntask = asyncio.create_task(asyncio.sleep(0, 2.8))\nlevel = await task"
    assert_full_marks(shipped.lab(level=task))
    files = {"mine.ipynb": write_notebook([code("fifths = 14")], "mine")}
    assert_full_marks(shipped.lab(level="%run ./mine.ipynb\nlevel = fifths / 5", files=files))
    captured = "%%capture printed\ndef slow_sum(values): return sum(values)"
    assert_full_marks(shipped.lab("%timeit slow_sum([1])", "pwd", slow_sum=captured))


def test_a_solution_does_not_draw_the_lessons_data_again(tmp_path):
    draw = "np.random.seed(1)\nnoise = np.random.normal(size=3)\n"
    with Graders(tmp_path) as graders:
        for name, old, new in [
            ("assignments/lab/lesson.py", "to_inches(rain)\n", f"to_inches(rain)\n{draw}"),
            (
                "solutions/lab/reference.py",
                "level = 2.8",
                f"import numpy as np\n{draw}level = noise[0]",
            ),
            ("assignments/lab/test_hidden.py", "2.8", "1.6243454"),
        ]:
            (tmp_path / name).write_text((tmp_path / name).read_text().replace(old, new))
        assert_full_marks(graders.lab())
