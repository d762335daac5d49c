"""Slow is not wrong, and endless work costs only its own question."""

import pytest

from classmark.notebooks.writing import write_notebook
from knn_notebooks import by_student, classmark, code, graded_in_another_order, read_sheet
from machine import busy_machine
from solved import Graders, busy

ITERROWS = """
def minkowski_distances(A, B, p=2):
    rows = []
    for _, a in pd.DataFrame(A).iterrows():
        rows.append([(abs(a.values - b.values) ** p).sum() ** (1 / p)
                     for _, b in pd.DataFrame(B).iterrows()])
    return np.array(rows)
"""
BUBBLE_SORT = """
def nearest_neighbors(distances, k):
    found = []
    for row in distances.tolist():
        order, swapped = list(range(len(row))), True
        while swapped:
            swapped = False
            for i in range(len(row) - 1):
                if row[order[i]] > row[order[i + 1]]:
                    order[i], order[i + 1], swapped = order[i + 1], order[i], True
        found.append(order[:k])
    return np.array(found)
"""
TIMED_CHECK = """
import time

@pytest.mark.question("fast_sum")
def test_is_quick(student):
    started = time.perf_counter()
    student.fast_sum(__import__("numpy").ones(3))
    assert time.perf_counter() - started < 0.25
"""


@pytest.mark.parametrize(
    "answers",
    [
        {"minkowski_distances": ITERROWS},
        {"nearest_neighbors": BUBBLE_SORT},
        {"nearest_neighbors": "# no sklearn" + BUBBLE_SORT},
    ],
    ids=["iterrows", "bubble sort", "bubble sort with a comment"],
)
def test_slow_and_right(shipped, answers):
    graded = shipped.knn(**answers)
    assert (graded.lost, graded.notes, graded.stand_ins) == ({}, "", {})


@pytest.mark.slow
def test_slow_and_messy_work_gets_the_same_rows_however_it_is_graded(tmp_path):
    """With the default limits, which these answers are close to."""
    with Graders(tmp_path / "course", limits="") as graders:
        cells = graders.knn.cells
        banned = "import scipy\ndef majority_vote(labels): return scipy.stats.mode(labels)[0]"
        notebooks = {f"rows {n}": cells(minkowski_distances=f"# {n}{ITERROWS}") for n in range(8)}
        notebooks |= {
            "bubbles": cells(nearest_neighbors=BUBBLE_SORT),
            "banned": cells(majority_vote=banned),
            "compares": [*cells(), code("from sklearn.metrics.pairwise import cosine_distances")],
        }
    (folder := tmp_path / "class").mkdir()
    for name, notebook in notebooks.items():
        (folder / f"{name}.ipynb").write_bytes(write_notebook(notebook, "knn"))

    def rows(path, jobs, out):
        classmark("grade", "knn", path, "--out", tmp_path / out, "-j", jobs, cwd=graders.root)
        return by_student(read_sheet(tmp_path / out))

    shuffled = graded_in_another_order(graders.root, "knn", folder, tmp_path)
    assert {name: row["auto"] for name, row in shuffled.items() if row["auto"] != "22"} == {
        "banned": "20"
    }
    with busy_machine():
        assert rows(folder, 2, "busy") == shuffled
    for name in ("rows 0", "bubbles", "banned", "compares"):
        assert rows(folder / f"{name}.ipynb", 1, name) == {name: shuffled[name]}


@pytest.mark.parametrize(
    "delay", [busy(0.4), "__import__('time').sleep(0.6)"], ids=["work", "sleep"]
)
def test_a_slow_helper_and_its_caller(shipped, delay):
    graded = shipped.lab(
        slow_sum=shipped.lab.starting_with("slow_sum", delay),
        curves=shipped.lab.starting_with("curves", "slow_sum([1])"),
    )
    assert (graded.lost, graded.notes, graded.stand_ins) == ({}, "", {})


def test_slow_and_wrong_is_told_what_is_wrong(shipped):
    graded = shipped.lab(slow_sum=f"def slow_sum(values): return {busy(0.45)}")
    assert graded.lost == {"slow_sum": 0}
    assert "got True" in graded.feedback
    assert not graded.flagged


@pytest.mark.parametrize("stops", [True, False])
def test_a_check_that_asks_for_speed_gives_no_more_time(shipped, budgets, stops):
    answer = shipped.perceptron.answers["perceptron_fit"].replace(
        "if clean", f"if {stops} and clean"
    )
    graded = shipped.perceptron(perceptron_fit=answer)
    assert graded.lost == ({} if stops else {"perceptron_fit": 5.75})
    assert not graded.flagged
    assert budgets[0].spent < 2


def test_a_check_that_measures_time_is_judged_afresh(tmp_path):
    with Graders(tmp_path, "call_seconds = 2") as graders:
        with (tmp_path / "assignments/lab/test_hidden.py").open("a") as checks:
            checks.write(TIMED_CHECK)
        slow = graders.lab.starting_with("fast_sum", "__import__('time').sleep(0.3)")
        lost = [graders.lab(**answers).lost for answers in ({}, {"fast_sum": slow}, {})]
    assert lost == [{}, {"fast_sum": 0.5}, {}]


@pytest.fixture(scope="module")
def hurried(tmp_path_factory):
    """The default limits, within far smaller budgets."""
    with Graders(tmp_path_factory.mktemp("course"), "submission_seconds = 4") as graders:
        config = graders.root / "assignments/test_bench/assignment.toml"
        config.write_text(
            config.read_text().replace("[limits]", "[limits]\nsubmission_seconds = 24")
        )
        yield graders


@pytest.fixture
def budgets(monkeypatch):
    from classmark.execution.budget import TimeBudget
    from classmark.grading.native import student

    made = []
    monkeypatch.setattr(
        student, "TimeBudget", lambda seconds: made.append(TimeBudget(seconds)) or made[-1]
    )
    return made


@pytest.mark.parametrize(
    ("assignment", "hang", "spared"),
    [
        pytest.param("test_bench", "sum(range(10**14))", "tukey", marks=pytest.mark.slow),
        ("lda", "__import__('time').sleep(999)", "lda_predict"),
        pytest.param("soft_set", "while True: pass", "soft_set_predict", marks=pytest.mark.slow),
    ],
)
def test_hangs_everywhere_keep_to_the_budget(hurried, budgets, assignment, hang, spared):
    solved = hurried.open(assignment)
    questions = solved.template.assignment.automatic
    hanging = [n for n, q in questions.items() if q.kind == "function" and n != spared]
    graded = solved(**{name: solved.starting_with(name, hang) for name in hanging})
    assert graded.lost == dict.fromkeys(hanging, 0)
    assert all(f"{name} ran out of time" in graded.flagged for name in hanging)
    assert budgets[0].spent < budgets[0].seconds + 1


def test_endless_cells_above_leave_time_for_the_answers(hurried, budgets):
    assert hurried.lda(first=["while True: pass"] * 300).lost == {}
    assert budgets[0].spent < budgets[0].seconds
