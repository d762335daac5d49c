"""Whether a plot shows what was asked for, however it was drawn.

`describe` runs in the student's process, so `compare` trusts nothing about what it is given.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from . import plotted
from .compare import Difference
from .panels import describe, watching
from .show import show

__all__ = ["compare", "describe", "watching"]

_LABELS = {"title": "title", "xlabel": "x label", "ylabel": "y label"}
_MOST_PARTS = 100_000  # in any one list of a description


def compare(
    panels: object,
    *,
    title: str | bool | None = None,
    xlabel: str | bool | None = None,
    ylabel: str | bool | None = None,
    legend: Any = None,
    lines: Any = None,
    points: Any = None,
    bars: Any = None,
    images: Any = None,
    xscale: str | None = None,
    yscale: str | None = None,
    panel: int | None = None,
) -> None:
    """Raise a `Difference` unless one panel, or the one with the index `panel`, has all of this."""
    wishes: list[tuple[Callable[[Any, Any], None], Any]] = [
        (plotted.check_lines, lines),
        (plotted.check_points, points),
        (plotted.check_bars, bars),
        (plotted.check_images, images),
        (partial(_check_scale, "x"), xscale),
        (partial(_check_scale, "y"), yscale),
        (partial(_check_label, "title"), title),
        (partial(_check_label, "xlabel"), xlabel),
        (partial(_check_label, "ylabel"), ylabel),
        (_check_legend, legend),
    ]
    if not _list_of(_is_panel, panels):
        raise Difference("The plot could not be read. Draw it with matplotlib.", "unreadable")
    assert isinstance(panels, list)
    if not panels:
        raise Difference("Nothing was drawn. Draw the plot, and return its Axes.", "no plot")
    if panel is not None and not -len(panels) <= panel < len(panels):
        needed = max(panel + 1, -panel)
        raise Difference(f"expected at least {needed} panels, got {len(panels)}", len(panels))
    faults: dict[int, list[Difference]] = {}
    for index in range(len(panels)) if panel is None else [panel % len(panels)]:
        faults[index] = []
        for check, want in wishes:
            try:
                if want is not None:
                    check(panels[index], want)
            except Difference as difference:
                faults[index].append(difference)
        if not faults[index]:
            return
    nearest = min(faults, key=lambda index: len(faults[index]))
    where = f"panel {nearest + 1} of {len(panels)}: " if len(panels) > 1 else ""
    raise Difference(where + str(faults[nearest][0]), faults[nearest][0].got)


def _check_label(key: str, panel: dict[str, Any], want: str | bool) -> None:
    name, found = _LABELS[key], panel[key]
    if not found and want:
        wording = f" It should read {show(want)}." if isinstance(want, str) else ""
        raise Difference(f"The plot has no {name}.{wording}", f"no {name}")
    if found and not want:
        raise Difference(f"expected no {name}, got {show(found[0])}", found[0])
    if found and want is not True and plotted.plain(want) not in map(plotted.plain, found):
        raise Difference(f"{name}: expected {show(want)}, got {show(found[0])}", found[0])


def _check_legend(panel: dict[str, Any], want: Any) -> None:
    found = panel["legend"]
    if want is False:
        if found:
            raise Difference(f"expected no legend, got {show(found)}", found)
    elif not found:
        advice = "Give what you draw a `label=`, and then call `legend()`."
        raise Difference(f"The plot has no legend. {advice}", "no legend")
    elif want is not True:
        entries = [want] if isinstance(want, str) else list(want)
        if not set(map(plotted.plain, entries)) <= set(map(plotted.plain, found)):
            raise Difference(f"legend: expected {show(entries)}, got {show(found)}", found)


def _check_scale(axis: str, panel: dict[str, Any], want: str) -> None:
    if want not in (found := panel[f"{axis}scale"]):
        advice = f"Call `set_{axis}scale({want!r})` on the Axes."
        raise Difference(f"The {axis} axis does not have a {want} scale. {advice}", found)


def _list_of(is_right: Callable[[Any], bool], value: Any) -> bool:
    return type(value) is list and len(value) <= _MOST_PARTS and all(map(is_right, value))


def _is_text(value: Any) -> bool:
    return type(value) is str


def _is_floats(value: Any) -> bool:
    return type(value) is np.ndarray and value.dtype == float and value.size > 0


def _is_pairs(value: Any) -> bool:
    return _is_floats(value) and value.shape[1:] == (2,)


def _is_series(value: Any) -> bool:
    return (
        type(value) is dict
        and _is_pairs(value.get("bars"))
        and _list_of(_is_text, value.get("names"))
        and len(value["names"]) == len(value["bars"])
        and type(value.get("lying")) is bool
    )


def _is_panel(value: Any) -> bool:
    parts = {
        **dict.fromkeys([*_LABELS, "legend", "xscale", "yscale"], _is_text),
        **dict.fromkeys(["lines", "points", "marked"], _is_pairs),
        "bars": _is_series,
        "images": _is_floats,
    }
    return type(value) is dict and all(_list_of(parts[key], value.get(key)) for key in parts)
