"""A zero that rests on a guess is listed for staff, and the student is told of it."""

from textwrap import indent

import pytest


@pytest.mark.parametrize(
    ("assignment", "question", "name"),
    [
        ("knn", "majority_vote", "majority_votes"),
        ("lda", "lda_predict", "LDA_Predict"),
        ("soft_set", "pearson", "correlate"),
        ("lab", "level", "levels"),
    ],
)
def test_an_answer_under_another_name(shipped, assignment, question, name):
    solved = shipped.open(assignment)
    graded = solved(**{question: solved.answers[question].replace(question, name)})
    assert graded.lost == {question: 0}
    assert f"There is no {question}, but there is {name}." in graded.flagged
    assert name in graded.feedback


@pytest.mark.parametrize(("head", "margin"), [("class Mine:\n", "    "), ("", "# ")])
def test_an_answer_out_of_sight(shipped, head, margin):
    graded = shipped.lda(lda_predict=head + indent(shipped.lda.answers["lda_predict"], margin))
    assert "lda_predict is inside other code or a comment" in graded.flagged


def test_an_answer_that_is_gone_is_listed_but_a_blank_one_is_not(shipped):
    assert "Neither an answer to lda_predict" in shipped.lda(lda_predict="").flagged
    assert shipped.lda(lda_predict=shipped.lda.stubs["lda_predict"]).notes == ""


@pytest.mark.parametrize(
    ("line", "doubt"),
    [
        ("np.trapz_of_old([1])", "version of a library"),
        ("np.float_(1)", "version of a library"),
        ("pd.DataFrame().append({})", "version of a library"),
        ("from numpy import asfarray", "version of a library"),
        ("import numba_or_the_like", "package that the grader lacks"),
        ("open('/tmp/mine.csv', 'w')", "sandbox does not allow"),
        ("__import__('os').fork()", "sandbox does not allow"),
    ],
)
def test_what_this_machine_lacks(shipped, line, doubt):
    graded = shipped.lda(lda_predict=shipped.lda.starting_with("lda_predict", line))
    assert doubt in graded.flagged


def test_two_written_answers_in_one_cell_both_reach_a_marker(shipped):
    cells = shipped.knn.cells(effect_of_k="It memorises.", effect_of_scale="Areas decide.")
    (second,) = (cell for cell in cells if cell.id == "answer-effect_of_scale")
    merged = [
        c._replace(source=f"{c.source}\n\n{second.source}") if c.id == "answer-effect_of_k" else c
        for c in shipped.knn.cells(effect_of_k="It memorises.")
    ]
    answers = shipped.knn.grade(merged).result.answers
    assert [answer.text for answer in answers] == ["It memorises.", "Areas decide."]


def test_an_ordinary_error_is_no_doubt(shipped):
    graded = shipped.lda(lda_predict=shipped.lda.starting_with("lda_predict", "X[10**6]"))
    assert graded.lost == {"lda_predict": 0}
    assert not graded.flagged
