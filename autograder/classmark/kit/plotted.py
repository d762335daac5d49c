"""Whether the lines, points, bars and images of a panel hold the right numbers."""

from itertools import product
from numbers import Integral
from typing import Any

import numpy as np

from .compare import Comparison, Difference, numbers
from .show import show

_CLOSE = Comparison(rtol=1e-5, atol=1e-6, up_to=None)


def plain(label: object) -> str:
    """Case and spacing make no difference to a label."""
    return "".join(str(label).casefold().split())


def _wanted(values: Any, form: str, *dimensions: int) -> np.ndarray:
    array = numbers(values)
    if array is None or array.ndim not in dimensions:
        raise TypeError(f"{form}, not {show(values)}")
    return array


def _same(got: np.ndarray, want: np.ndarray) -> bool:
    return got.shape == want.shape and bool(_CLOSE.close(got, want, exact=False).all())


def _check_count(noun: str, want: Any, least: int, most: int) -> None:
    if want is True:
        if not most:
            raise Difference(f"The plot has no {noun}s.", f"no {noun}s")
    elif not least <= want <= most:
        found = most if most < want else least
        raise Difference(f"expected {int(want)} {noun}{'s' * (want != 1)}, got {found}", found)


def _is_guide(line: np.ndarray) -> bool:
    """One straight stroke, such as the diagonal of a ROC plot or an error bar, or a level."""
    return len(line) == 2 or bool((line == line[0]).all(axis=0).any())


def check_lines(panel: dict[str, Any], want: Any) -> None:
    # A point that is not a number is not drawn, as at the start of a rolling mean.
    left = [line for line in map(_finite, panel["lines"]) if len(line)]
    curves = sum(not _is_guide(line) for line in left)
    if isinstance(want, Integral):
        return _check_count("line", want, curves, len(left))
    form = "lines takes a count, or a list with each line's y-values or (x, y) as numbers"
    wanted = [_wanted(line, form, 1, 2) for line in want]
    if any(line.ndim == 2 and len(line) != 2 for line in wanted):
        raise TypeError(form)
    wanted = [line[..., np.isfinite(np.atleast_2d(line)).all(axis=0)] for line in wanted]
    _check_count("line", len(wanted), curves, len(left))
    missing = []
    # Pairs choose first, or y-values alone could take the only line that fits a pair.
    for line in sorted(wanted, key=lambda line: -line.ndim):
        fits = [index for index, drawn in enumerate(left) if _traces(drawn, line)]
        if fits:
            del left[fits[0]]
        else:
            missing.append(line)
    left.sort(key=_is_guide)
    if missing:
        line = missing[0]
        x, y = next((d for d in left if _same(d[:, 1], np.atleast_2d(line)[-1])), left[0]).T
        _CLOSE.part("the y-values of a line", y, np.atleast_2d(line)[-1])
        _CLOSE.part("the x-values of a line", x, line[0])
    if left and not _is_guide(left[0]):
        raise Difference(f"One line is too many: its y-values are {show(left[0][:, 1])}", "extra")


def _traces(drawn: np.ndarray, line: np.ndarray) -> bool:
    if line.ndim == 1:
        return _same(drawn[:, 1], line)
    ways = (line.T, line.T[::-1], line.T[np.argsort(line[0], kind="stable")])  # seaborn sorts
    return any(_same(drawn, way) for way in ways)


def check_points(panel: dict[str, Any], want: Any) -> None:
    groups, marked = ([_finite(group) for group in panel[key]] for key in ("points", "marked"))
    loose = np.concatenate([np.empty((0, 2)), *groups])
    every = np.concatenate([loose, *marked])
    spare = any(len(group) == 1 for group in groups)  # one marker may point something out
    if isinstance(want, Integral):
        counts = (len(loose), len(every), max(len(loose) - spare, 1))
        count = int(want) if want is not True and want in counts else len(loose) or len(every)
        return _check_count("point", want, count, count)
    form = "points takes a count, a tuple (x, y) of numbers, or an array with two columns"
    wanted = _wanted(want, form, 2)
    wanted = wanted.T if isinstance(want, tuple) or wanted.shape[1] != 2 else wanted
    if wanted.shape[1] != 2:
        raise TypeError(form)
    wanted = _finite(wanted)
    _check_count("point", bool(len(wanted)), 0, len(every))
    reach = _CLOSE.atol + _CLOSE.rtol * abs(wanted).max(axis=0, initial=0)
    if len(missing := _strays(wanted, every, reach)):
        swapped = not len(_strays(wanted, every[:, ::-1], reach))
        advice = ". Are x and y swapped?" if swapped else ""
        lack = f"{len(missing)} of the {len(wanted)} points are not in the plot"
        raise Difference(f"{lack}, such as {show(tuple(missing[0]))}{advice}", every)
    extra = _strays(loose, wanted, reach)
    alone = [group for group in groups if len(group) == 1]
    if len(extra) > 1 or (len(extra) and not any((group == extra).all() for group in alone)):
        surplus = f"The plot has points that do not belong, such as {show(tuple(extra[0]))}"
        raise Difference(surplus, every)


def _finite(pairs: np.ndarray) -> np.ndarray:
    return np.asarray(pairs[np.isfinite(pairs).all(axis=1)])


def _strays(points: np.ndarray, others: np.ndarray, reach: np.ndarray) -> np.ndarray:
    """The points with none of the others nearby. A grid keeps the time linear."""
    with np.errstate(over="ignore"):
        cells, taken = (np.floor(p / reach).tolist() for p in (points, others))
    near = set(map(tuple, taken))
    steps = list(product((0, -1, 1), repeat=2))
    alone = [not any((x + i, y + j) in near for i, j in steps) for x, y in cells]
    return np.asarray(points[np.array(alone, bool)])


def check_bars(panel: dict[str, Any], want: Any) -> None:
    series = [_finite(each["bars"]) for each in panel["bars"]]
    every = np.concatenate([np.empty((0, 2)), *series])
    if isinstance(want, Integral):
        return _check_count("bar", want, len(every), len(every))
    _check_count("bar", True, 0, len(every))
    if isinstance(want, dict):
        return _check_named_bars(panel["bars"], want)
    form = "bars takes a count, a list of heights, one such list for each series, or a dict"
    wanted = _wanted(want, form, 1, 2)
    _check_count("bar", wanted.size, len(every), len(every))
    # Bars that lie on their side may be listed from the top or from the bottom.
    steps = (1, -1) if any(each["lying"] for each in panel["bars"]) else (1,)
    for step in steps:
        left = [_heights(each)[::step] for each in series]
        for row in np.atleast_2d(wanted):
            fits = [index for index, heights in enumerate(left) if _same(heights, row)]
            left = [heights for index, heights in enumerate(left) if index not in fits[:1]]
        if not left or _same(_heights(every)[::step], wanted.T.ravel()):
            return
    _CLOSE.part("the heights of the bars", _heights(every), wanted.T.ravel())


def _heights(bars: np.ndarray) -> np.ndarray:
    return np.asarray(bars[np.argsort(bars[:, 0], kind="stable"), 1])


def _check_named_bars(series: list[dict[str, Any]], want: dict[Any, Any]) -> None:
    bars = [
        (name, height)
        for each in series
        for name, height in zip(each["names"], each["bars"][:, 1], strict=True)
        if np.isfinite(height)
    ]
    _check_count("bar", len(want), len(bars), len(bars))
    heights = {plain(name): height for name, height in bars}
    for name, height in want.items():
        if plain(name) not in heights:
            names = [name for name, _ in bars]
            raise Difference(f"No bar is named {show(name)}. The names are {show(names)}", names)
        _CLOSE.part(f"the bar {show(name)}", heights[plain(name)], float(height))


def check_images(panel: dict[str, Any], want: Any) -> None:
    found = panel["images"]
    if isinstance(want, Integral):
        return _check_count("image", want, len(found), len(found))
    wanted = [_wanted(image, "images takes a count, or a list of matrices", 2, 3) for image in want]
    _check_count("image", len(wanted), len(found), len(found))
    for image, matrix in zip(found, wanted, strict=True):
        _CLOSE.part("the image", image, matrix)
