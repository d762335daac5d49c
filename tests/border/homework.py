"""Questions whose checks are written as if the student's code were in their process.

Each has the reference, a check, other right answers, and wrong ones. Every check is public, so
that the same course can be tried in the grader, in the bundle and behind `grader.check`.
"""

from textwrap import dedent, indent
from typing import NamedTuple

from classmark.assignment.assignment import Course
from lms_files import write


class Case(NamedTuple):
    reference: str
    check: str
    right: tuple[str, ...] = ()
    wrong: tuple[str, ...] = ()


def function(name, parameters, *lines):
    return f'def {name}({parameters}):\n    """As the lesson says."""\n' + indent(
        "\n".join(lines), "    "
    )


def variants(name, parameters, check, reference, right=(), wrong=()):
    """Answers are bodies, with " | " between their lines."""

    def whole(body):
        return function(name, parameters, *body.split(" | "))

    return Case(whole(reference), check, tuple(map(whole, right)), tuple(map(whole, wrong)))


def edited(reference, check, right=(), wrong=()):
    """Answers are (old, new) edits of the reference."""
    reference = dedent(reference).strip()
    assert all(old in reference for old, _ in (*right, *wrong))
    right, wrong = (tuple(reference.replace(*edit) for edit in edits) for edits in (right, wrong))
    return Case(reference, check, right, wrong)


SLOPES = "[(f(x + step) - f(x - step)) / 2e-5 for step in 1e-5 * np.eye(len(x))]"
IN_PLACE = (
    "out = np.zeros(len(x)) | for i in range(len(x)): |     x[i] += 1e-5; up = f(x) "
    "|     x[i] -= 2e-5; out[i] = (up - f(x)) / 2e-5 |     x[i] += 1e-5 | return out"
)
ANYTHING = (
    "class Any: |     __lt__ = __gt__ = __eq__ = __contains__ = lambda self, other: True "
    "|     __sub__ = __rsub__ = lambda self, other: 0 | return Any()"
)

PLAIN = {
    "slopes": variants(
        "slopes",
        "f, x",
        "x = rng.normal(size=3)\nexpect(student.slopes(lambda v: np.sin(v).sum(), x), np.cos(x))",
        IN_PLACE,
        right=[f"return {SLOPES}"],
        wrong=["x[:] = 0 | return np.ones(3)", "return f(x)", "while True: f(x)"],
    ),
    "descend": variants(
        "descend",
        "weights, grads",
        """
        w, g = rng.normal(size=(2, 3))
        start = w.copy()
        student.descend({"w": w}, {"w": g})
        expect(w, start - 0.1 * g)
        """,
        "weights['w'] -= 0.1 * grads['w']",
        right=["weights['w'][:] = weights['w'] - grads['w'] / 10"],
        wrong=["weights['w'] = weights['w'] - 0.1 * grads['w']", "grads['w'][:] = 0", "pass"],
    ),
    "doubled": variants(
        "doubled",
        "X",
        """
        X = rng.normal(size=4)
        before = X.copy()
        expect(student.doubled(X), 2 * X)
        assert (X == before).all()
        """,
        "return 2 * X",
        right=["X = X.copy() | X *= 2 | return X"],
        wrong=["X *= 2 | return X", "X[:] = 0 | return X"],
    ),
    "ordered": variants(
        "ordered",
        "items",
        "items = [3, 1, 2]\nassert student.ordered(items) is items\nassert items == [1, 2, 3]",
        "items.sort() | return items",
        right=["items[:] = sorted(items) | return items"],
        wrong=["return sorted(items)", "items.sort() | return list(items)"],
    ),
    "add_total": variants(
        "add_total",
        "table",
        """
        table = pd.DataFrame({"a": [1, 2]})
        student.add_total(table)
        expect(table["sum"], [1, 3])
        """,
        "table['sum'] = table['a'].cumsum()",
        wrong=["return table.assign(sum=table['a'].cumsum())"],
    ),
    "accuracy": variants(
        "accuracy",
        "a, b",
        "found = student.accuracy([1, 0], [1, 1])\nassert abs(found - 0.5) < 0.01 and found > 0.4",
        "return np.mean(np.equal(a, b))",
        right=["share = np.mean(np.equal(a, b)) | a.clear() | return share"],
        wrong=[ANYTHING],
    ),
    "one_hot": variants(
        "one_hot",
        "labels",
        """
        found = student.one_hot(np.array([2, 0]))
        assert scipy.sparse.issparse(found) and found.nnz == 2
        expect(found, [[0, 0, 1], [1, 0, 0]])
        """,
        "return scipy.sparse.csr_array(np.eye(3)[labels])",
        right=["return scipy.sparse.lil_matrix(np.eye(3)[labels])"],
        wrong=[
            "return np.eye(3)[labels]",
            "return scipy.sparse.csr_array(np.eye(3)[labels[::-1]])",
        ],
    ),
    "pipeline": variants(
        "pipeline",
        "X, y",
        """
        X, y = np.array([[0.0], [1], [8], [9]]), [0, 0, 1, 1]
        model = student.pipeline(X, y)
        assert isinstance(model, Pipeline) and isinstance(model[0], StandardScaler)
        assert len(model) == 2 and not hasattr(model, "nothing") and model.score(X, y) == 1
        """,
        "return make_pipeline(StandardScaler(), LogisticRegression()).fit(X, y)",
        wrong=[
            "return make_pipeline(LogisticRegression()).fit(X, y)",
            "return LogisticRegression().fit(X, y)",
        ],
    ),
    "refit": variants(
        "refit",
        "model, X, y",
        """
        X, y = np.array([[0.0], [9]]), [0, 1]
        expect(student.refit(LogisticRegression(), X, y), y)
        model = lend(LogisticRegression())
        student.refit(model, X, y)
        expect(model.classes_, y)
        """,
        "return model.fit(X, y).predict(X)",
        wrong=["return LogisticRegression().fit(X, y).predict(X)"],
    ),
    "hold_out": variants(
        "hold_out",
        "model, X",
        """
        class Spy:
            def fit(self, X):
                self.seen = len(X)
                return self

        spy = Spy()
        assert student.hold_out(spy, np.zeros(10)) == spy.seen == 8
        """,
        "return model.fit(X[:8]).seen",
        wrong=["model.fit(X) | return 8"],
    ),
    "batches": variants(
        "batches",
        "n",
        "found = student.batches(4)\nassert next(found).last == 1 and list(found) == [(2, 3)]",
        "Span = collections.namedtuple('Span', 'first last') "
        "| return (Span(i, i + 1) for i in range(0, n, 2))",
        wrong=["return iter([])"],
    ),
    "curves": variants(
        "curves",
        "a, b",
        'expect.plot(student.curves([3, 2], [3, 1]), lines=[[3, 2], [3, 1]], xlabel="epoch")',
        "_, ax = plt.subplots() | ax.plot(a); ax.plot(b); ax.set_xlabel('epoch') | return ax",
        right=["plt.plot(b); plt.plot(a); plt.xlabel('Epoch'); plt.show()"],
        wrong=["plt.plot(a); plt.xlabel('epoch')", "pass"],
    ),
    "guess": variants(
        "guess",
        "rng",
        "expect.at_least(lambda: student.guess(np.random.default_rng(rng.integers(99))), 0.5)",
        "return 0.6 + rng.random() / 3",
        wrong=["return rng.random() / 3"],
    ),
    "momentum": variants(
        "momentum",
        "g, state",
        """
        state = {}
        expect([student.momentum(1, state) for _ in range(3)], [1, 1.9, 2.71])
        """,
        "state['v'] = 0.9 * state.get('v', 0) + g | return state['v']",
        right=["state['m'] = [0.9 * state.get('m', [0])[0] + g] | return state['m'][0]"],
        wrong=["return g"],
    ),
    "relu": variants(
        "relu",
        "x",
        "x = rng.normal(size=8)\nexpect(student.relu(x), np.maximum(x, 0))\nassert x.shape == (8,)",
        "x[x < 0] = 0 | return x",
        right=["return np.maximum(x, 0)"],
        wrong=["x[:] = 0 | return x"],
    ),
    "pick": variants(
        "pick",
        "n, rng",
        "assert {student.pick(3, rng) for _ in range(60)} == {0, 1, 2}",
        "return rng.integers(n)",
        right=["return int(n * rng.random())"],
        wrong=["return rng.integers(n + 1)"],
    ),
    "counts": variants(
        "counts",
        "words",
        """
        assert student.counts(["a"])["b"] == 0
        with pytest.raises(ValueError):
            student.counts([])
        """,
        "min(words) | return collections.Counter(words)",
        right=[
            "if not words: raise np.linalg.LinAlgError | return collections.defaultdict(lambda: 0)"
        ],
        wrong=["min(words) | return {'a': 1}", "words[0] | return collections.Counter(words)"],
    ),
    "Layer": edited(
        '''
        class Layer:
            """A linear layer, whose weights are in self.params."""

            def __init__(self, size):
                self.params, self.scale = {"w": np.ones(size)}, 1

            def loss(self, x):
                return self.scale * (self.params["w"] @ x) ** 2

            def gradient(self, x):
                return 2 * self.scale * (self.params["w"] @ x) * x
        ''',
        """
        layer, x = student.Layer(3), rng.normal(size=3)
        layer.params["w"] = start = rng.normal(size=3)
        layer.scale = 3
        expect(layer.loss(x), 3 * (start @ x) ** 2)
        w, before = layer.params["w"], layer.loss(x)
        w[0] += 1e-7
        expect(layer.gradient(x)[0], (layer.loss(x) - before) / 1e-7, rtol=1e-3, atol=1e-3)
        assert isinstance(layer, student.Layer) and not isinstance(layer, student.Vector)
        """,
        wrong=[
            ("2 * self.scale", "self.scale"),
            ('self.scale * (self.params["w"] @ x) **', '(self.params["w"] @ x) **'),
        ],
    ),
    "Vector": edited(
        '''
        class Vector:
            """Numbers that can be added."""

            def __init__(self, *items):
                self.items = list(items)

            def __add__(self, other):
                return Vector(*(a + b for a, b in zip(self.items, other.items)))

            def __rmul__(self, factor):
                return Vector(*(factor * a for a in self.items))

            def __eq__(self, other):
                return self.items == other.items

            def __len__(self):
                return len(self.items)

            def __getitem__(self, place):
                return self.items[place]

            def __setitem__(self, place, value):
                self.items[place] = value

            def __repr__(self):
                return f"Vector{tuple(self.items)}"
        ''',
        """
        v = 2 * (student.Vector(1, 2) + student.Vector(0, 1))
        v[0] = 5
        assert v == student.Vector(5, 6) and v != student.Vector(5, 7)
        assert (len(v), v[-1], v[:1], list(v), repr(v)) == (2, 6, [5], [5, 6], "Vector(5, 6)")
        """,
        wrong=[
            ("a + b", "a - b"),
            ("self.items == other.items", "True"),
            ("self.items[place] = value", "pass"),
        ],
    ),
    "Tally": edited(
        '''
        class Tally(dict):
            """Counts by word."""

            def count(self, word):
                self[word] = self.get(word, 0) + 1
        ''',
        """
        tally = student.Tally()
        tally.count("a"), tally.count("a")
        assert tally == {"a": 2} and "a" in tally
        expect(tally, {"a": 2})
        """,
        wrong=[("+ 1", "+ 2")],
    ),
}
IMPORTS = """\
import collections

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import scipy.sparse
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler
"""

SCIENCE = "scikit-learn", "scipy"

TORCH = {
    "squared_error": variants(
        "squared_error",
        "a, b",
        """
        a = torch.tensor([1.0, 3], requires_grad=True)
        loss = student.squared_error(2 * a, torch.zeros(2))
        loss.backward()
        expect(loss, 20)
        expect(a.grad, [4, 12])
        """,
        "return ((a - b) ** 2).mean()",
        right=["return nn.functional.mse_loss(a, b)"],
        wrong=["return ((a - b) ** 2).mean().detach()", "return ((a - b) ** 2).sum()"],
    ),
    "Line": edited(
        '''
        class Line(nn.Module):
            """One linear layer, called `layer`."""

            def __init__(self):
                super().__init__()
                self.layer = nn.Linear(1, 1)

            def forward(self, x):
                return self.layer(x)
        ''',
        """
        model, x = student.Line(), torch.tensor([[2.0]])
        assert isinstance(model, nn.Module) and issubclass(student.Line, nn.Module)
        with torch.no_grad():
            model.layer.weight.fill_(3), model.layer.bias.zero_()
        expect(model(x), [[6]])
        model(x).sum().backward()
        expect([p.grad for p in model.parameters()], [[[2]], [1]])
        """,
        wrong=[
            ("return self.layer(x)", "return self.layer(x).detach()"),
            ("self.layer(x)", "self.layer(x) + 1"),
        ],
    ),
    "step": variants(
        "step",
        "model, steps, x",
        """
        model, x = nn.Linear(1, 1, bias=False), torch.ones(1)
        nn.init.ones_(model.weight)
        steps = torch.optim.SGD(model.parameters(), 0.1, momentum=0.5)
        expect([student.step(model, steps, x) for _ in range(3)], [1, 0.9, 0.75])
        """,
        "steps.zero_grad(); (y := model(x)[0]).backward(); steps.step() | return y.item()",
        wrong=["(y := model(x)[0]).backward(); steps.step() | return y.item()", "return 1"],
    ),
    "train": variants(
        "train",
        "model, x, y",
        """
        model, x = nn.Linear(1, 1), torch.linspace(-1, 1, 9)[:, None]
        student.train(model, x, 3 * x)
        expect(model.weight, [[3]], atol=0.01)
        """,
        "steps = torch.optim.SGD(model.parameters(), 0.4) | for _ in range(40): "
        "|     steps.zero_grad(); squared_error(model(x), y).backward(); steps.step()",
        wrong=["pass", "x[:] = 0"],
    ),
    "fitted": variants(
        "fitted",
        "x, y",
        "x = torch.linspace(-1, 1, 9)[:, None]\nexpect(student.fitted(x, -x)(x), -x, atol=0.01)",
        "model = Line() | steps = torch.optim.SGD(model.parameters(), 0.4) | for _ in range(40): "
        "|     steps.zero_grad(); ((model(x) - y) ** 2).mean().backward(); steps.step() "
        "| return model",
        wrong=["return Line()"],
    ),
}
TORCH_IMPORTS = "import torch\nfrom torch import nn\n"


def make_assignment(root, cases, imports=IMPORTS, checks="test_public.py", packages=SCIENCE):
    """A course with the one assignment `hw`, which has a point for each case."""
    settings = f'title = "Homework"\npackages = {list(packages)}\n[limits]\ncall_seconds = 0.5\n'
    lesson, tests = f"# %%\n{imports}", f"import pytest\n{imports}"
    fixtures = "student, expect, rng, lend" + ", reference" * ("hidden" in checks)
    for name, case in cases.items():
        kind = "class" if case.reference.startswith("class") else "function"
        settings += f'[questions.{name}]\npoints = 1\nkind = "{kind}"\n'
        lesson += f"\n# %%\n# question: {name}\n"
        tests += f'\n\n@pytest.mark.question("{name}", seconds=1)\ndef test_{name}({fixtures}):\n'
        tests += indent(dedent(case.check).strip(), "    ") + "\n"
    reference = "\n\n\n".join([imports, *(case.reference for case in cases.values())])
    files = {"assignment.toml": settings, "lesson.py": lesson, checks: tests}
    write(root / "assignments/hw", files)
    write(
        root, {"course.toml": 'format = 1\nseed = "one"\n', "solutions/hw/reference.py": reference}
    )
    return Course.open(root).assignment("hw")


def students(cases):
    """Everyone's answers, and the questions that they get wrong. Each variant is someone's."""
    for kind in ("right", "wrong"):
        for n in range(max(1, *(len(getattr(case, kind)) for case in cases.values()))):
            own = {
                name: some[n] for name, case in cases.items() if (some := getattr(case, kind))[n:]
            }
            answers = {name: case.reference for name, case in cases.items()} | own
            yield answers, set(own) if kind == "wrong" else set()
