"""A two-layer net as one notebook is no longer than the same homework as an otter master.

The master is as short as otter allows: its tests are bare asserts, with no titles.
"""

import re
import subprocess
import sys

import nbformat
import pytest

import classmark
from one_notebook import Homework, as_notebook, raw, text

SETUP = """import numpy as np

X = np.array([[0.0, 0], [0, 1], [1, 0], [1, 1]])
y = np.array([0, 1, 1, 0])"""
SOFTMAX = '''def softmax(scores):
    """Each row of scores as probabilities."""
    [[powers = np.exp(scores - scores.max(axis=1, keepdims=True))
    return powers / powers.sum(axis=1, keepdims=True)]]'''
NET = '''class Net:
    """Two layers, with tanh between them."""

    def __init__(self, width):
        draw = np.random.default_rng(0).normal
        self.first, self.second = draw(size=(2, width)), draw(size=(width, 2))

    def hidden(self, X):
        [[return np.tanh((2 * X - 0.5) @ self.first)]]

    def forward(self, X):
        [[return softmax(self.hidden(X) @ self.second)]]'''
TRAIN = '''def train(net, X, y, steps):
    """Descend the cross-entropy at a rate of 0.1. Return the net."""
    for _ in range(steps):
        inner, error = net.hidden(X), net.forward(X) - np.eye(2)[y]
        [[net.first -= 0.1 * (2 * X - 0.5).T @ (error @ net.second.T * (1 - inner**2))
        net.second -= 0.1 * inner.T @ error]]
    return net'''
# A question's name, points, prompt and solution, and its checks: who sees it, its title, got, want.
QUESTIONS = [
    ("softmax", 2, "Turn scores into probabilities.", SOFTMAX, [
        ("public", "Equal scores", "softmax(np.zeros((1, 2)))", "[[0.5, 0.5]]"),
        ("hidden", "Large scores", "softmax(np.array([[900.0, 0]]))", "[[1, 0]]"),
    ]),
    ("Net", 3, "Write the forward pass.", NET, [
        ("public", "The shape", "Net(8).forward(X).shape", "(4, 2)"),
        ("hidden", "Rows add up to 1", "Net(5).forward(X).sum(axis=1)", "[1, 1, 1, 1]"),
    ]),
    ("train", 3, "Train it by gradient descent.", TRAIN, [
        ("hidden", "It learns XOR", "train(Net(8), X, y, 500).forward(X).argmax(axis=1)", "y"),
    ]),
]  # fmt: skip
WHY, BECAUSE = "Why not start from zeros?", "Every hidden unit would get the same gradient."


def marked(solution):
    return re.sub(
        r"(?ms)^( +)\[\[(.*?)\]\]$", r"\1# BEGIN SOLUTION\n\1\2\n\1# END SOLUTION", solution
    )


def one_notebook():
    cells = ["%load_ext classmark", text("# A two-layer net"), SETUP]
    for name, points, prompt, solution, checks in QUESTIONS:
        cells += [text(prompt), f"# question: {name}, points={points}\n{marked(solution)}"]
        for role, title, got, want in checks:
            head = f"def test_{title.lower().replace(' ', '_')}(student, expect):"
            got = re.sub(r"\b(softmax|Net|train)\(", r"student.\1(", got)
            cells.append(f"# {role}\n{head}\n    expect({got}, {want})")
    return [*cells, text(WHY), text(f"# question: why, points=2\n{BECAUSE}")]


def otter_master():
    cells = [text("# A two-layer net"), SETUP]
    for name, points, prompt, solution, checks in QUESTIONS:
        cells += [raw(f"# BEGIN QUESTION\nname: {name}\npoints: {points}"), text(prompt)]
        cells += [raw("# BEGIN SOLUTION"), marked(solution), raw("# END SOLUTION")]
        cells.append(raw("# BEGIN TESTS"))
        for role, _, got, want in checks:
            cells.append("# HIDDEN\n" * (role == "hidden") + f"assert np.allclose({got}, {want})")
        cells += [raw("# END TESTS"), raw("# END QUESTION")]
    cells += [raw("# BEGIN QUESTION\nname: why\npoints: 2\nmanual: true"), text(WHY)]
    return [
        *cells,
        raw("# BEGIN SOLUTION"),
        text(BECAUSE),
        raw("# END SOLUTION"),
        raw("# END QUESTION"),
    ]


def size(cells):
    whole = "\n".join(cell.source for cell in as_notebook(cells).cells)
    return len(cells), whole.count("\n") + 1, len(whole)


def test_one_notebook_is_no_longer(tmp_path):
    classmark.build(Homework(tmp_path, one_notebook()).folder)
    for ours, otters in zip(size(one_notebook()), size(otter_master()), strict=True):
        assert ours <= otters


@pytest.mark.slow
def test_otter_accepts_the_master(tmp_path):
    nbformat.write(as_notebook(otter_master()), tmp_path / "net.ipynb")
    command = [sys.executable, "-m", "otter", "assign", "net.ipynb", "dist", "--no-pdfs", "-v"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "All autograder tests passed" in done.stdout + done.stderr
    assert "np.tanh" not in (tmp_path / "dist/student/net.ipynb").read_text()
