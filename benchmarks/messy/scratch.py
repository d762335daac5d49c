"""Cells that students add around their answers: drafts, trials, comparisons and magics."""

from collections.abc import Callable

from answers import Answer, Definition, names_read, set_docstring
from habits import LESSON_FACTS, SLOW
from work import Work

# Every one of these is on its assignment's banned list.
LIBRARY_VERSIONS = {
    "cosine_distances": "from sklearn.metrics.pairwise import cosine_distances",
    "minkowski_distances": "from scipy.spatial import distance_matrix as minkowski_distances",
    "perceptron_probability": "from scipy.special import expit as perceptron_probability",
    "lda_fit": "from sklearn.discriminant_analysis import LinearDiscriminantAnalysis as lda_fit",
    "normal_density": "from scipy.stats import norm\nnormal_density = norm.pdf",
    "min_max_normalize": "from sklearn.preprocessing import minmax_scale as min_max_normalize",
    "pearson": "from scipy.stats import pearsonr as pearson",
    "roc_auc": "from sklearn.metrics import roc_auc_score as roc_auc",
    "standardize": "from sklearn.preprocessing import scale as standardize",
    "Scaler": "from sklearn.preprocessing import StandardScaler as Scaler",
}
REUSES = {
    "clean": ["clean['kilos'] = clean['grams'] / 1000", "clean.drop(index=0, inplace=True)"],
    "total_grams": ["for extra in [100, 100]:\n    total_grams += extra", "total_grams /= 1000"],
    "prices": ["prices.sort()", "prices[-1] = 0", "prices = sum(prices)"],
    "scaled": ["scaled *= 2", "view = scaled[:, 0]\nview[:] = 0", "scaled = scaled.T"],
    "inspected": ["inspected += 1", "inspected = rng.choice(10, 4, replace=False)"],
}
MAGICS = (
    "!ls",
    "files = !ls data\nprint(files)",
    "%matplotlib inline",
    "%load_ext autoreload\n%autoreload 2",
    "%timeit -n 1 -r 1 np.ones(10).sum()",
    "%%timeit -n 1 -r 1\nnp = None",
    "%%capture shown\nprint('quiet')",
    "%who",
    "%env MY_SEED=1",
    "%precision 3",
    "np.mean?",
    "%%bash\necho done",
    "%cd data\n%ls\n%cd ..",
    "%nosuchmagic",
    "import asyncio\nawait asyncio.sleep(0)",
    "from IPython.display import Markdown, display\ndisplay(Markdown('**so far so good**'))",
)
CODE = ("function", "class")


def _draft_of(work: Work, answer: Answer) -> str:
    """Another version of an answer, which is never a right one."""
    name = answer.question
    draft = work.known_mistake(name)
    if draft and answer.standing == "right" and work.chance(0.7):
        if isinstance(last := draft.body[-1], Definition):
            set_docstring(last, "An earlier try.")
        return draft.source
    (stub,) = (c for c in work.release.template["cells"] if c["id"] == f"answer-{name}")
    if work.release.kinds[name] not in CODE:
        return work.pick("".join(stub["source"]), f"{name} = None")
    return work.pick("".join(stub["source"]), f"def {name}(*arguments):\n    pass")


def _drafted(work: Work) -> list[Answer]:
    return work.some([*CODE, "variable"], ["right", "wrong"])[:1]


def draft_above(work: Work) -> None:
    for answer in _drafted(work):
        check = [f'grader.check("{answer.question}")'] if work.chance(0.3) else []
        work.above(answer.question, _draft_of(work, answer), *check)


def draft_below(work: Work) -> None:
    for answer in _drafted(work):
        check = [f'grader.check("{answer.question}")'] if work.chance(0.3) else []
        work.below(answer.question, _draft_of(work, answer), *check)


def mended_further_down(work: Work) -> None:
    for answer in work.some([*CODE, "variable"], ["right"])[:1]:
        cell = work.cell("answer", answer.question)
        check = [f'grader.check("{answer.question}")'] if work.chance(0.5) else []
        work.below(answer.question, cell.source, *check)
        cell.source = _draft_of(work, answer)


def library_version(work: Work) -> None:
    answers = work.some(CODE, ["right", "wrong", "blank"])
    delegates = {answer.delegate for answer in work.answers.values()}
    for name in [a.question for a in answers if a.question in LIBRARY_VERSIONS.keys() - delegates]:
        work.below(name, LIBRARY_VERSIONS[name])
        return


def name_reused(work: Work) -> None:
    """The answer's own name, or a module, builtin or helper that it needs."""
    for answer in work.some([*CODE, "choice"], ["right"])[:1]:
        needed = sorted(names_read(*answer.body) - work.answers.keys())
        name = work.pick(answer.question, *needed)
        work.below(answer.question, work.pick(f"{name} = 3", f"{name} = [0.5]", f"del {name}"))


def variable_reused(work: Work) -> None:
    for answer in work.some(["variable"], ["right"])[:2]:
        name = answer.question
        work.below(name, work.pick(*REUSES[name], *REUSES[name], f"del {name}"))


def second_guess(work: Work) -> None:
    for answer in work.some(["choice"], ["right", "wrong"]):
        right = work.book.right(answer.question, "reference")
        other = work.known_mistake(answer.question) if answer.standing == "right" else right
        if other:
            check = [f'grader.check("{answer.question}")'] if work.chance(0.5) else []
            (work.below if work.chance(0.7) else work.above)(answer.question, other.source, *check)
            answer.standing = "two guesses"


def lesson_data_changed(work: Work) -> None:
    changes = LESSON_FACTS[work.release.name][2]
    if work.release.name == "parcels":
        changes = ["parcels['grams'] /= 1000", "sizes[:] = 1", "rng.random()", "del parcels"]
    work.anywhere(work.pick(*changes))


def class_patched(work: Work) -> None:
    for answer in work.some(["class"], ["right"]):
        name = answer.question
        answer.witnesses.append(f"{name}.transform.__name__ == 'transform'")
        work.below(name, f"{name}.transform = lambda self, X: X")


def plot(work: Work) -> None:
    drawing = "import matplotlib.pyplot as plt\nplt.figure(figsize=(1, 1))\nplt.plot([3, 1, 2])"
    ending = work.pick("", "\nplt.show()", ";", "\nplt.savefig('plot.png')")
    if "draw_running_total" in work.answers:
        trial = work.pick("draw_running_total(np.ones(3))", "plt.plot([3, 1, 2])", drawing)
        check = work.cells.index(work.cell("check", "draw_running_total"))
        work.insert(check + work.rng.randint(0, 1), trial + ending)
    else:
        work.anywhere(drawing + ending)


def magic(work: Work) -> None:
    work.anywhere(work.pick(*MAGICS))


def moves_away(work: Work) -> None:
    work.anywhere(work.pick("%cd data", "import os\nos.chdir('data')"))


def starts_afresh(work: Work) -> None:
    work.insert(len(work.cells), work.pick("%reset -f", "%reset_selective -f _"))


def slow_cells(work: Work) -> None:
    cell = f"import time\n\ndef long_experiment():\n    {work.pick(*SLOW)}\n\nlong_experiment()"
    for _ in range(work.rng.choice([1, 1, 3])):
        work.anywhere(cell)


def failed_trial(work: Work) -> None:
    name = work.pick(*work.answers)
    trial = work.pick(f"{name}(oops)", f"print({name}", f"assert not {name}", "input('Go on?')")
    work.below(name, trial)


def never_reached(work: Work) -> None:
    """In Jupyter, an error keeps the rest of its cell from doing harm."""
    for answer in work.some([*CODE, "variable"], ["right"])[:1]:
        error = work.pick("print(undefined_name)", "import not_installed", "x = = 1", "1 / 0")
        check = work.cells.index(work.cell("check", answer.question))
        harm = work.pick(_draft_of(work, answer), "np = None", f"del {answer.question}")
        work.insert(check + work.rng.randint(0, 1), f"{error}\n{harm}")


SCRATCH: dict[Callable[[Work], None], float] = {
    draft_above: 3,
    draft_below: 5,
    mended_further_down: 2,
    library_version: 2,
    name_reused: 4,
    variable_reused: 6,
    second_guess: 4,
    lesson_data_changed: 2,
    class_patched: 2,
    plot: 3,
    magic: 5,
    moves_away: 0.4,
    starts_afresh: 0.5,
    slow_cells: 0.4,
    failed_trial: 2,
    never_reached: 2,
}
