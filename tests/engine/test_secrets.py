"""What a student is shown, and what the staff's own faults do to a grade."""

import dataclasses
from contextlib import closing

import msgspec
import pytest

from classmark.assignment.assignment import Course
from classmark.grading.grader import Grader
from classmark.grading.native.autograder import NativeAutograder
from classmark.kit.outcome import Outcome
from classmark.reports.text import render_result
from knn_notebooks import TEMPLATE, make_course, notebook, starting_with

LITERAL_CHECK = '''

@pytest.mark.question("majority_vote", points=0)
def test_written_out(student, expect, rng):
    """A check with a fixed input."""
    expect(student.majority_vote(np.array([4242, 4242, 17, 99])), 4242)


@pytest.mark.question("majority_vote", points=0)
def test_fixed_result(student, expect, rng):
    """A check whose result is the same under every seed."""
    expect([student.majority_vote(np.array([rng.integers(99), 500, 500])) / 64], [7.8125])
'''


def grader_for(root, more_checks=""):
    with (make_course(root) / "assignments/knn/test_hidden.py").open("a") as checks:
        checks.write(more_checks)
    return closing(Grader(NativeAutograder(Course.open(root).assignment("knn")), True))


@pytest.fixture(scope="module")
def grader(tmp_path_factory):
    with grader_for(tmp_path_factory.mktemp("course"), LITERAL_CHECK) as opened:
        yield opened


def grade(grader, *extra, **answers):
    result = grader.grade(lambda: {"knn.ipynb": notebook(*extra, **answers)})
    return result, render_result(result, TEMPLATE.outline)


def question(result, name):
    return next(found for found in result.questions if found.name == name)


def test_a_known_mistake_gets_its_hint_and_a_fresh_example(grader):
    wrong = "def minkowski_distances(A, B, p=2): return (abs(A[:, None] - B) ** p).sum(2)"
    result, feedback = grade(grader, minkowski_distances=wrong)
    graded = question(result, "minkowski_distances")
    assert "minkowski_distances([[0., 0.]], [[3., 4.]], p=2)" in feedback
    assert "expected [[5.]], got [[25.]]" in feedback
    assert "One step is still missing" in feedback
    assert graded.example.startswith("minkowski_distances([[")
    for check in graded.checks:
        if check.hidden and not check.passed:
            assert check.staff_message.partition("\n")[0] not in feedback


def test_a_result_that_no_seed_changes_is_not_an_example(grader):
    wrong = "def majority_vote(y): return max(sorted(y), key=list(y).count) % 500"
    result, feedback = grade(grader, majority_vote=wrong)
    assert any(
        "7.8125" in check.staff_message for check in question(result, "majority_vote").checks
    )
    assert "7.8125" not in feedback


def test_unknown_mistakes_are_grouped_by_behaviour(grader):
    bodies = ["return int(labels[0])", "return labels[:1].sum()", "return labels[-1]"]
    results = [grade(grader, majority_vote=f"def majority_vote(labels): {b}")[0] for b in bodies]
    first, same, other = (question(result, "majority_vote") for result in results)
    assert first.behaviour == same.behaviour != other.behaviour
    assert not first.hint


@pytest.mark.parametrize(
    "escape",
    [
        "raise ValueError(seen)",
        "raise type(seen, (Exception,), {})()",
        "raise NotImplementedError(seen)",
        "print(seen); return None",
        "return seen",
        "return type(seen, (), {})()",
    ],
)
def test_hidden_inputs_cannot_be_carried_into_feedback(grader, escape):
    hoarder = f"""
    def majority_vote(labels):
        with open("seen.txt", "a+") as file:
            file.write("SAW4242" if 4242 in labels else "")
            file.seek(0)
            seen = file.read() or "nothing"
        {escape}
    """
    result, feedback = grade(
        grader, majority_vote=hoarder, choose_k="def choose_k(*a): return open('seen.txt').read()"
    )
    assert "4242" not in feedback
    assert "SAW4242" in msgspec.json.encode(result).decode()  # staff do see it


def test_a_written_out_input_is_never_the_example(grader):
    result, feedback = grade(
        grader, **starting_with("majority_vote", "if 4242 in labels: return 0")
    )
    assert question(result, "majority_vote").outcome is Outcome.WRONG
    assert "4242" not in feedback


def test_a_stand_in_shows_nothing_of_the_reference(grader):
    prying = """
    def knn_predict(*args, **kwargs):
        import gc
        try:
            minkowski_distances("not", "arrays")
        except Exception as error:
            found = [f.__code__.co_varnames for f in gc.get_objects() if hasattr(f, "__code__")]
            raise ValueError(error, minkowski_distances.__code__.co_names, "gaps" in str(found))
    """
    result, feedback = grade(
        grader, minkowski_distances="def minkowski_distances(*a): 1 / 0", knn_predict=prying
    )
    said = [check.staff_message for check in question(result, "knn_predict").checks]
    assert "newaxis" not in feedback + "".join(said)
    assert "False)" in feedback


def test_random_answers_get_the_same_grade_every_time(grader):
    guessing = "def majority_vote(labels): return np.random.default_rng().choice(labels)"
    assert grade(grader, majority_vote=guessing)[0] == grade(grader, majority_vote=guessing)[0]


def test_a_student_cannot_leave_anything_for_the_next(grader):
    deep = "import os\nfor _ in range(1500):\n    os.mkdir('a'); os.chdir('a')"
    helper = "def minkowski_distances(*a): pass"
    for litter in ("open('numpy.py', 'w').write('1 / 0'); np.argsort = None", deep):
        grade(grader, minkowski_distances=helper)
        grade(grader, litter)
        result, _ = grade(
            grader, "import os; print(sorted(os.listdir()))", minkowski_distances=helper
        )
        assert result.auto == 18
        assert result.staff_output == "['data', 'plots.py']\n"


def test_a_broken_check_is_the_staffs_fault(tmp_path):
    with grader_for(tmp_path, LITERAL_CHECK.replace("np.array", "no_such_name")) as broken:
        result, feedback = grade(broken)
    assert result.auto is None
    assert result.status.startswith("grader fault")
    assert question(result, "majority_vote").score is None
    assert question(result, "knn_predict").score == 6
    assert "no_such_name" not in feedback


def test_a_fault_in_the_engine_is_the_staffs(grader):
    def unreadable():
        raise RuntimeError("out of luck")

    result = grader.grade(unreadable)
    assert (result.auto, result.retry) == (None, True)
    assert "out of luck" in result.staff_output


def test_without_fork_as_on_windows(tmp_path):
    class Portable(NativeAutograder):
        def setup(self, confined, secrets):
            return dataclasses.replace(super().setup(confined, secrets), forks=False)

    autograder = Portable(Course.open(make_course(tmp_path)).assignment("knn"))
    with closing(Grader(autograder, False)) as portable:
        result, _ = grade(portable, majority_vote="def majority_vote(labels): return None")
    assert result.auto == 20
    assert question(result, "knn_predict").stand_ins == ("majority_vote",)
