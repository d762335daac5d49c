"""A variable that is worked out with a wrong function is not charged for that function's bug."""

from contextlib import closing

import pytest

from classmark.assignment.assignment import Course
from classmark.grading.grader import Grader
from classmark.grading.native.autograder import NativeAutograder
from knn_notebooks import make_course, notebook

ADDITIONS = {
    "assignments/knn/assignment.toml": '[questions.winner]\nkind = "variable"\npoints = 3\n',
    "assignments/knn/lesson.py": "# %%\n# question: winner\n",
    "solutions/knn/reference.py": "winner = majority_vote(np.array([4, 9, 9]))\n",
    "assignments/knn/test_hidden.py": """
@pytest.mark.question("winner")
def test_winner(student, expect):
    expect(student.winner, 9)
""",
}


@pytest.fixture(scope="module")
def grader(tmp_path_factory):
    root = make_course(tmp_path_factory.mktemp("course"))
    with (root / "assignments/knn/assignment.toml").open("a") as config:
        config.write("statement_seconds = 0.5\n")
    for name, text in ADDITIONS.items():
        with (root / name).open("a") as file:
            file.write(f"\n{text}")
    with closing(Grader(NativeAutograder(Course.open(root).assignment("knn")), True)) as opened:
        yield opened


@pytest.mark.parametrize("bug", ["return labels[0]", "raise ValueError", "while True: pass"])
@pytest.mark.parametrize(("votes", "score"), [("[4, 9, 9]", 3), ("[4, 4, 9]", 0)])
def test_charged_once(grader, bug, votes, score):
    content = notebook(
        f"found = majority_vote(np.array({votes}))\nwinner = found",
        majority_vote=f"def majority_vote(labels):\n    {bug}",
    )
    result = grader.grade(lambda: {"knn.ipynb": content})
    scores = {question.name: question.score for question in result.questions}
    assert (scores["winner"], scores["knn_predict"]) == (score, 6)
    assert scores["majority_vote"] < 2
    if score:
        assert result.questions[-1].stand_ins == ("majority_vote",)
