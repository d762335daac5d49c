"""Solved notebooks of any assignment with something changed, and graders for them."""

import shutil
from contextlib import ExitStack, closing
from functools import cache

from classmark.assignment.assignment import Course
from classmark.grading.grader import Grader
from classmark.grading.native.autograder import NativeAutograder
from classmark.notebooks.writing import write_notebook
from classmark.reports.text import render_result
from knn_notebooks import REPOSITORY, code

ASKED = "slow_sum fast_sum wet totals level wettest curves Centre centred"
LAB = {
    "assignments/lab/assignment.toml": """
        title = "Lab"
        data = ["rain.csv"]
        [questions.wet]
        kind = "variable"
        points = 2
        [questions.totals]
        kind = "variable"
        points = 2
        [questions.level]
        kind = "variable"
        points = 1
        [questions.wettest]
        kind = "choice"
        choices = ["north", "south", "east"]
        points = 1
        [questions.curves]
        points = 2
        [questions.slow_sum]
        points = 1
        [questions.fast_sum]
        points = 1
        [questions.Centre]
        kind = "class"
        points = 1
        [questions.centred]
        points = 1
        """,
    "assignments/lab/data/rain.csv": "place,mm\nnorth,0\nnorth,4\nsouth,7\nsouth,2\neast,1\n",
    "assignments/lab/lesson.py": """
        # %%
        import matplotlib.pyplot as plt
        import numpy as np
        import pandas as pd

        rain = pd.read_csv("data/rain.csv")
        # %%
        def to_inches(table):
            table["inches"] = table["mm"] / 25.4

        to_inches(rain)
        """
    + "".join(f"\n        # %%\n        # question: {name}" for name in ASKED.split()),
    "assignments/lab/test_public.py": """
        import pytest

        @pytest.mark.question("totals", points=0)
        def test_three_places(student, expect):
            expect(len(student.totals), 3)

        @pytest.mark.question("curves")
        def test_two_lines(student):
            assert len(student.curves([1, 2], [2, 1]).lines) == 2
        """,
    "assignments/lab/test_hidden.py": """
        import pytest

        @pytest.mark.question("wet")
        def test_wet(student, reference, expect):
            expect(student.wet, reference.wet)

        @pytest.mark.question("totals")
        def test_totals(student, reference, expect):
            expect(student.totals, reference.totals)

        @pytest.mark.question("level")
        def test_level(student, expect):
            expect(student.level, 2.8)

        @pytest.mark.question("wettest")
        def test_wettest(student):
            assert student.wettest == "south"

        @pytest.mark.question("curves")
        def test_longer_lines(student):
            assert len(student.curves([1, 2, 3], [2, 1, 0]).lines) == 2

        @pytest.mark.question("slow_sum")
        def test_slow_sum(student, expect, rng):
            values = rng.random(5)
            expect(student.slow_sum(values), values.sum())

        @pytest.mark.question("fast_sum")
        def test_fast_sum(student, expect, rng):
            values = rng.random(5)
            expect(student.fast_sum(values), values.sum())

        @pytest.mark.question("Centre")
        def test_centre(student, expect, rng):
            values = rng.random(5)
            expect(student.Centre().fit(values).middle, values.mean())

        @pytest.mark.question("centred")
        def test_centred(student, expect, rng):
            values = rng.random(5)
            expect(student.centred(values), values - values.mean())
        """,
    "solutions/lab/reference.py": '''
        import matplotlib.pyplot as plt
        import pandas as pd

        rain = pd.read_csv("data/rain.csv")
        rain["inches"] = rain["mm"] / 25.4
        wet = rain[rain["mm"] > 0].copy()
        totals = wet.groupby("place")["mm"].sum()
        level = 2.8
        wettest = "south"

        def curves(a, b):
            """Plot two lines, and return the Axes."""
            _, ax = plt.subplots()
            ax.plot(a)
            ax.plot(b)
            return ax

        def slow_sum(values):
            """With a loop."""
            return sum(values)

        def fast_sum(values):
            """With numpy."""
            return values.sum()

        class Centre:
            """Finds the mean."""

            def fit(self, values):
                """Keep the mean in `middle`, and return self."""
                unheard_of = values.mean()
                self.middle, self.tools = unheard_of, pd
                return self

        def centred(values):
            """Less their mean."""
            return values - Centre().fit(values).middle
        ''',
}
LAB_ANSWERS = {
    "wet": 'wet = rain[rain["mm"] > 0].copy()',
    "totals": 'totals = wet.groupby("place")["mm"].sum()',
}


class Graded:
    def __init__(self, result, outline):
        assert result.status == "graded", result.staff_output
        self.result, self.feedback = result, render_result(result, outline)
        self.lost = {q.name: q.score for q in result.questions if q.score != q.possible}
        self.notes = "\n".join(map(str, result.notes))
        self.flagged = "\n".join(str(note) for note in result.notes if note.attention)
        self.stand_ins = {q.name: q.stand_ins for q in result.questions if q.stand_ins}


class Solved:
    """Calling it grades the solved notebook, with these answers, and these cells at the end."""

    def __init__(self, autograder, grader):
        self.template, self.grader = autograder.template, grader
        self.name = autograder.assignment.name
        self.answers = self.template.answers(self.template.reference)
        self.answers |= LAB_ANSWERS if self.name == "lab" else {}
        self.stubs = {self.template.question_of(c): c.source for c in self.template.cells}

    def cells(self, **answers):
        return self.template.filled(self.answers | {n: code(a).source for n, a in answers.items()})

    def starting_with(self, question, lines):
        """The right answer, with these lines first in its body."""
        head, quotes, body = self.answers[question].rpartition('"""\n')
        inserted = "".join(f"    {line}\n" for line in code(lines).source.split("\n"))
        return head + quotes + inserted + body

    def grade(self, cells, files=None):
        handed_in = {f"{self.name}.ipynb": write_notebook(cells, self.name), **(files or {})}
        return Graded(self.grader.grade(lambda: handed_in), self.template.outline)

    def __call__(self, *last, first=(), files=None, **answers):
        return self.grade([*map(code, first), *self.cells(**answers), *map(code, last)], files)


class Graders(ExitStack):
    """The shipped course and `lab`, with short time limits. Each grader is started once."""

    def __init__(self, root, limits="call_seconds = 0.3\nstatement_seconds = 3"):
        super().__init__()
        self.root, self.open = root, cache(self._open)
        for folder in ("assignments", "solutions", "data"):
            shutil.copytree(
                REPOSITORY / folder, root / folder, ignore=shutil.ignore_patterns("__*")
            )
        (root / "course.toml").write_text('format = 1\nseed = "a seed that only the tests know"\n')
        for name, text in LAB.items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_text(code(text).source + "\n")
        for config in root.glob("assignments/*/assignment.toml"):
            if "[limits]" not in config.read_text():
                config.write_text(f"{config.read_text()}\n[limits]\n{limits}\n")

    def _open(self, name):
        autograder = NativeAutograder(Course.open(self.root).assignment(name))
        return Solved(autograder, self.enter_context(closing(Grader(autograder, True))))

    def __getattr__(self, name):
        return self.open(name)


def busy(seconds):
    """A line that takes so much processor time, on any machine."""
    clock = "__import__('time').process_time"
    return f"any(now > end for end in [{clock}() + {seconds}] for now in iter({clock}, None))"
