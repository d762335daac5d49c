"""Decides which of a student's answers are right, wrong, blank or left to another question."""

import ast

from answers import Answer, names_read
from work import Work

# Each of these would be right, or partly so, if the question that it calls were.
DELEGATIONS = {
    "perceptron_predict": ("X, w", "perceptron_probability(X, w) >= 0.5"),
    "perceptron_update": ("w, x, label", "perceptron_fit(x[None], np.array([label]), w, 1)"),
    "cosine_distances": ("A, B", "correlation_distances(np.hstack([A, -A]), np.hstack([B, -B]))"),
    "majority_vote": (
        "labels",
        "knn_predict(np.zeros((len(labels), 1)), labels, np.zeros((1, 1)), len(labels))[0]",
    ),
    "lda_directions": ("X, y, k", "np.reshape(lda_fit(X, y)[0], (-1, 1))"),
    "column_means": ("X", "Scaler().fit(X).means"),
}


def choose_answers(work: Work) -> None:
    work.answers = {name: work.book.right(name, work.style) for name in work.release.kinds}
    called = sorted({name for answer in work.answers.values() for name in answer.calls})
    for _ in range(work.rng.choice([0, 0, 1, 1, 2])):
        question = work.pick(*called, *called, *work.answers)
        mistake = work.known_mistake(question)
        work.answers[question] = mistake if mistake and work.chance(0.6) else _blank(question)
    possible = [question for question in work.answers if question in DELEGATIONS]
    if possible and work.chance(0.3):
        _delegate(work, work.pick(*possible))


def _blank(question: str) -> Answer:
    return Answer(question, "blank", [])


def _delegate(work: Work, question: str) -> None:
    parameters, call = DELEGATIONS[question]
    (other,) = names_read(ast.parse(call)) & work.answers.keys()
    source = work.pick(
        f"def {question}({parameters}):\n    return {call}",
        f"{question} = lambda {parameters}: {call}",
        f"def shortcut({parameters}):\n    return {call}\n"
        f"def {question}({parameters}):\n    return shortcut({parameters})",
    )
    work.answers[question] = Answer(question, "delegates", ast.parse(source).body, {other}, other)
    nonsense = work.pick(
        f"def {other}(*arguments):\n    print('to do')",
        f"def {other}(*arguments):\n    return arguments[0].shape[7]",
    )
    wrong = Answer(other, "wrong", ast.parse(nonsense).body)
    work.answers[other] = wrong if work.chance(0.4) else _blank(other)
    work.messes.append(f"{question} delegates to {other}")
