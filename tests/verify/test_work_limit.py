"""Runaway code is stopped by counting, and other code is left to do what it did."""

import numpy as np
import pytest

from classmark.verify.work_limit import TooMuchWork, WorkLimit


def run(code):
    limit, namespace = WorkLimit(), {"np": np}
    limit.max_steps, limit.max_bytes = 20_000, 10 << 20
    limit.run(code, namespace)
    return namespace


@pytest.mark.parametrize(
    "code",
    [
        "while True: pass",
        "while True:\n try: 1 + 1\n except Exception: pass",
        "rows = [1]\nfor row in rows: rows.append(row)",
        "import itertools\n[n for n in itertools.count() if n < 0]",
        "def f(n): return n and f(n - 1) + f(n - 1)\nf(99)",
        "rows = [1]\nfor _ in range(99): rows += rows",
        "x = np.ones(2)\nfor _ in range(99): x = np.concatenate([x, x])",
        "n = 3\nfor _ in range(99): n *= n",
        "9 ** 9 ** 9",
        "[0] * 10**8",
        "np.ones((10**4, 10**4))",
        "np.eye(10**4)",
        "np.tile(np.ones(10**4), 10**4)",
        "np.ones(10**4)[:, None] - np.ones(10**4)",
        "sum(range(10**8))",
    ],
)
def test_runaways_are_stopped(code):
    with pytest.raises(TooMuchWork):
        run(code)


def test_counted_code_means_the_same():
    code = """
class Base:
    def size(self): return 2
class Twice(Base):
    def size(self): return 2 * super().size()
total = 0
for n in range(*[1, 4]):
    total += n ** 2 if n % 2 else -n
result = total, Twice().size(), np.full(shape=2, fill_value=7).tolist(), [n for n in "ab" * 2]
"""
    assert run(code)["result"] == (8, 4, [7, 7], ["a", "b", "a", "b"])
