"""Thresholds for results that vary from run to run, such as the accuracy of a training run.

The median of several runs decides. A best of several would pass lucky work, and a mean would fail
sound work for one run that diverged. These are the chances of a wrong verdict:

    runs on the wrong side    1 try    3        5        9
    20%                       20%      10.4%    5.8%     2.0%
    10%                       10%      2.8%     0.86%    0.089%
    5%                        5%       0.73%    0.12%    0.0033%
    1%                        1%       0.030%   0.001%   0.000001%

They hold both ways: for sound work that sometimes misses the threshold, and for poor work that
sometimes reaches it. They assume independent runs, so each run needs a seed of its own.
"""

import math
import operator
from collections.abc import Callable

import numpy as np

from .compare import Difference, numbers
from .show import show


def reaches(
    measure: Callable[[], object], threshold: float, *, tries: int = 5, at_most: bool = False
) -> None:
    """Raise a `Difference` unless the median of `tries` runs is at least, or at most, `threshold`.

    It stops once most runs agree, which cannot change the verdict. A run that gives NaN or an
    infinity has missed. One that gives no number at all fails at once, as that is not bad luck.
    """
    if not callable(measure):
        raise TypeError("pass a function that makes one run, such as `lambda: accuracy(...)`")
    if tries < 1 or tries % 2 != 1:
        raise ValueError(f"tries must be 1, 3, 5 or another odd number, not {tries}")
    if not math.isfinite(threshold):
        raise ValueError(f"the threshold must be a finite number, not {threshold}")
    is_enough = operator.le if at_most else operator.ge
    runs: list[float] = []
    hits = 0
    while max(hits, len(runs) - hits) <= tries // 2:
        runs.append(run := _one_number(measure()))
        # 0.7 + 0.2 is a little below 0.9, and in 32 bits so is 0.9 itself.
        is_level = math.isclose(run, threshold, rel_tol=1e-7)
        hits += math.isfinite(run) and (is_enough(run, threshold) or is_level)
    if hits > tries // 2:
        return
    goal = f"at {'most' if at_most else 'least'} {threshold:g}"
    share = f" in {tries // 2 + 1} of {tries} runs" if tries > 1 else ""
    message = f"expected {goal}{share}, got {', '.join(f'{run:.7g}' for run in runs)}"
    if all(map(math.isfinite, runs)):
        raise Difference(message, goal)  # all who fall short count as alike
    causes = "a division by zero, the logarithm of zero, or steps so large that they overflow"
    raise Difference(f"{message}. A result of nan or inf often comes from {causes}.", "not finite")


def _one_number(result: object) -> float:
    array = numbers(result)
    if array is None or array.size != 1 or np.asarray(result).dtype.kind == "b":
        advice = ". Is a return missing?" if result is None else ""
        raise Difference(f"expected one number, got {show(result)}{advice}", result)
    return float(array.item())
