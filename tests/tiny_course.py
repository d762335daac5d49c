"""A small assignment with every kind of question, which verifies as it stands."""

from classmark.assignment.assignment import Course

CONFIG = """\
title = "Tiny"
[limits]
call_seconds = 0.2
[questions.spread]
points = 4
[questions.halvings]
points = 4
[questions.Centre]
kind = "class"
points = 4
[questions.widest]
kind = "variable"
points = 1
[questions.robust]
kind = "choice"
choices = ["mean", "median", "range"]
points = 1
[questions.why]
kind = "written"
points = 1
answer = "One far value drags the mean. The median stays. So it is robust."
"""

LESSON = """\
# %% [markdown]
# # Tiny

# %%
import numpy as np

ends = "the lesson's own"

# %%
# question: spread

# %%
# question: halvings

# %%
# question: Centre

# %%
# question: widest

# %%
# question: robust

# %% [markdown]
# Why?

# %%
# question: why
"""

REFERENCE = '''\
import numpy as np


def ends(values):
    return np.min(values), np.max(values)


def spread(values):
    """The largest value less the smallest."""
    low, high = ends(values)
    return high - low


def halvings(n):
    """How often n can be halved, rounding down, before it is 1."""
    steps = 0
    while n != 1:
        n = n // 2
        steps += 1
    return steps


class Centre:
    """Subtracts the mean that it was fitted on."""

    def fit(self, values):
        self.mean = np.mean(values)
        return self

    def apply(self, values):
        return values - self.mean


widest = spread([3, 10])
robust = "median"
'''

LOOPS = """\
def ends(values):
    ordered = sorted(values)
    return [ordered[-1], ordered[0]]


def spread(values):
    pair = ends(values)
    return pair[0] - pair[1]


def halvings(n):
    for steps in range(64):
        if 2 ** (steps + 1) > n:
            return steps


class Centre:
    def fit(self, values):
        self.mean = sum(values) / len(values)
        return self

    def apply(self, values):
        return [value - self.mean for value in values]
"""

SHORT = """\
import numpy as np


def spread(values):
    return np.ptp(values)


def halvings(n):
    return n.bit_length() - 1


class Centre:
    def fit(self, values):
        self.shift = -np.average(values)
        return self

    def apply(self, values):
        return values + self.shift
"""

MISTAKES = """\
import reference
from reference import Centre, ends as both_ends

from classmark import mistake


@mistake("spread", hint="Subtract the smallest.")
def only_largest(values):
    return both_ends(values)[1]


@mistake("halvings", hint="One too many.")
def counts_the_start(n):
    return reference.halvings(n) + 1


@mistake("Centre", hint="Use the fitted mean.")
class OwnMean(Centre):
    def apply(self, values):
        return values - values.mean()


@mistake("widest", hint="That is the largest.")
def largest():
    values = [3, 10]
    return max(values)


@mistake("robust", hint="One far value moves the mean.")
def the_mean():
    return "mean"
"""

PUBLIC = """\
import numpy as np
import pytest


@pytest.mark.question("spread", points=1)
def test_spread(student, expect):
    expect(student.spread([1, 5, 2]), 4)


@pytest.mark.question("halvings", points=1)
def test_halvings(student, expect):
    expect(student.halvings(8), 3)


@pytest.mark.question("Centre", points=1)
def test_centre(student, expect):
    model = student.Centre().fit(np.array([1.0, 3.0]))
    expect(model.apply(np.array([5.0])), [3.0])
    expect(model.apply(np.array([0.0, 2.0])), [-2.0, 0.0])
"""

HIDDEN = """\
import pytest


@pytest.mark.question("spread", points=3)
def test_any_spread(student, reference, expect, rng):
    values = rng.normal(size=6)
    expect(student.spread(values), reference.spread(values))


@pytest.mark.question("halvings", points=3)
def test_any_halvings(student, expect):
    for n, steps in [(1, 0), (7, 2), (100, 6)]:
        expect(student.halvings(n), steps)


@pytest.mark.question("Centre", points=3)
def test_any_centre(student, expect, rng):
    seen, new = rng.normal(size=(2, 5))
    expect(student.Centre().fit(seen).apply(new), new - seen.mean())


@pytest.mark.question("widest")
def test_widest(student, expect):
    expect(student.widest, 7)


@pytest.mark.question("robust")
def test_robust(student, expect):
    expect(student.robust, "median")
"""


class TinyCourse:
    def __init__(self, root):
        self.root = root
        self.write("course.toml", 'format = 1\nseed = "tiny"\n')
        self.write("assignments/tiny/assignment.toml", CONFIG)
        self.write("assignments/tiny/lesson.py", LESSON)
        self.write("assignments/tiny/test_public.py", PUBLIC)
        self.write("assignments/tiny/test_hidden.py", HIDDEN)
        self.write("solutions/tiny/reference.py", REFERENCE)
        self.write("solutions/tiny/correct_loops.py", LOOPS)
        self.write("solutions/tiny/correct_short.py", SHORT)
        self.write("solutions/tiny/mistakes.py", MISTAKES)

    @property
    def assignment(self):
        return Course.open(self.root).assignment("tiny")

    def write(self, name, text):
        (self.root / name).parent.mkdir(parents=True, exist_ok=True)
        (self.root / name).write_text(text)

    def path(self, name):
        (found,) = self.root.glob(f"*/tiny/{name}")
        return found

    def edit(self, name, old, new):
        text = self.path(name).read_text()
        assert old in text
        self.path(name).write_text(text.replace(old, new))

    def append(self, name, text):
        self.path(name).write_text(f"{self.path(name).read_text()}\n\n{text}\n")
