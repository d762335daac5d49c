"""What a figure shows, as plain data. This runs beside the code that drew it."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

_last_drawn: list[Any] = []  # the figures of the last call that `watching` saw


@contextmanager
def watching() -> Iterator[None]:
    """Note the figures that a call draws, as `plt.show()` closes them before anyone can look."""
    before, closed = _open_figures(), []
    pyplot: Any = sys.modules.get("matplotlib.pyplot")
    close: Any = pyplot and pyplot.close

    def noting_close(*args: Any, **kwargs: Any) -> None:
        closed.extend(_open_figures())
        close(*args, **kwargs)

    if pyplot:
        pyplot.close = noting_close
    try:
        yield
    finally:
        if pyplot:
            pyplot.close = close
        seen = list(dict.fromkeys(closed + _open_figures()))
        _last_drawn[:] = [figure for figure in seen if figure not in before] or seen[-1:]


def _open_figures() -> list[Any]:
    """The current one is last. Asking pyplot for a figure would change which one that is."""
    helpers = sys.modules.get("matplotlib._pylab_helpers")
    return [m.canvas.figure for m in helpers.Gcf.get_all_fig_managers()] if helpers else []


def describe(drawn: object) -> list[dict[str, Any]]:
    """One dict for each panel that `drawn` is, holds or lies in, without empty ones and colorbars.

    If `drawn` is no part of a plot, as with None, the last figures drawn are described.
    """
    found = list(_axes_in(drawn)) or list(_axes_in(_last_drawn or _open_figures()[-1:]))
    panels = dict.fromkeys(_with_twins(axes) for axes in found if not hasattr(axes, "_colorbar"))
    return [_panel(twins) for twins in panels if any(map(_is_used, twins))]


def _is_a(thing: object, name: str) -> bool:
    return any(
        kind.__name__ == name and kind.__module__.startswith("matplotlib.")
        for kind in type(thing).__mro__
    )


def _axes_in(drawn: Any, depth: int = 0) -> Iterator[Any]:
    if _is_a(drawn, "Axes"):
        yield drawn
    elif _is_a(drawn, "FigureBase"):
        yield from drawn.axes
    elif depth < 5:
        for part in _parts(drawn):
            yield from _axes_in(part, depth + 1)


def _parts(drawn: Any) -> Iterable[Any]:
    if _is_a(drawn, "Artist"):
        return [drawn.axes or drawn.figure]
    if isinstance(drawn, dict):
        return drawn.values()
    if isinstance(drawn, list | tuple):
        return drawn
    if isinstance(drawn, np.ndarray) or type(drawn).__name__ == "Series":
        return np.ravel(drawn) if drawn.dtype == object else ()
    # seaborn's grids have the first, and scikit-learn's displays the second.
    return [getattr(drawn, name) for name in ("figure", "ax_") if hasattr(drawn, name)]


def _with_twins(axes: Any) -> tuple[Any, ...]:
    """Axes that lie on top of each other are one panel to the eye."""
    place = axes.get_position(original=True).bounds
    twins = tuple(
        other
        for other in axes.figure.axes
        if other.figure is axes.figure and other.get_position(original=True).bounds == place
    )
    return twins if axes in twins else (axes,)


def _is_used(axes: Any) -> bool:
    return bool(axes.get_visible() and (axes.has_data() or axes.get_title() or axes.get_xlabel()))


def _panel(twins: tuple[Any, ...]) -> dict[str, Any]:
    figure = twins[0].figure
    titles = [axes.get_title(side) for axes in twins for side in ("center", "left", "right")]
    # In a grid with shared axes, only the outer panels bear the labels.
    across = [other for axes in twins for other in axes.get_shared_x_axes().get_siblings(axes)]
    upward = [other for axes in twins for other in axes.get_shared_y_axes().get_siblings(axes)]
    legends = [c for axes in twins for c in axes.get_children() if _is_a(c, "Legend")]
    shown = [legend for legend in legends + figure.legends if legend.get_visible()]
    return {
        "title": _texts([*titles, figure.get_suptitle()]),
        "xlabel": _texts([*_own_or_shared("get_xlabel", twins, across), figure.get_supxlabel()]),
        "ylabel": _texts([*_own_or_shared("get_ylabel", twins, upward), figure.get_supylabel()]),
        "legend": _texts(text.get_text() for legend in shown for text in legend.get_texts()),
        "xscale": _texts(axes.get_xscale() for axes in twins),
        "yscale": _texts(axes.get_yscale() for axes in twins),
        "lines": [_xy(line) for axes in twins for line in _plotted(axes) if _is_joined(line)],
        "points": [group for axes in twins for group in _points(axes) if len(group)],
        "marked": [  # the markers on lines
            _xy(line)
            for axes in twins
            for line in _plotted(axes)
            if _is_joined(line) and _is_marked(line)
        ],
        "bars": [series for axes in twins for series in _bars(axes)],
        "images": [image for axes in twins for image in _images(axes)],
    }


def _own_or_shared(getter: str, own: Iterable[Any], shared: Iterable[Any]) -> list[str]:
    return _texts(getattr(a, getter)() for a in own) or sorted(getattr(a, getter)() for a in shared)


def _texts(texts: Iterable[str]) -> list[str]:
    return [str(text) for text in dict.fromkeys(texts) if text.strip()]


def _floats(values: Any) -> np.ndarray:
    return np.array(np.ma.filled(np.ma.asarray(values).astype(float), np.nan))


def _xy(line: Any) -> np.ndarray:
    return _floats(line.get_xydata())


def _plotted(axes: Any) -> list[Any]:
    """Lines of data: not axhline and its kin, the caps of error bars, or a legend's samples."""
    caps = {cap for c in axes.containers if _is_a(c, "ErrorbarContainer") for cap in c.lines[1]}
    return [
        line
        for line in axes.lines
        if line.get_visible() and line.get_transform() == axes.transData and line not in caps
        if np.isfinite(_xy(line)).all(axis=1).any()
    ]


def _is_joined(line: Any) -> bool:
    return bool(line.get_linestyle() != "None" and line.get_linewidth())


def _is_marked(line: Any) -> bool:
    return str(line.get_marker()).strip().lower() not in ("none", "")


def _points(axes: Any) -> list[np.ndarray]:
    scattered = [c for c in axes.collections if _is_a(c, "PathCollection") and c.get_visible()]
    markers = [line for line in _plotted(axes) if _is_marked(line) and not _is_joined(line)]
    return [_floats(c.get_offsets()) for c in scattered] + [_xy(line) for line in markers]


def _bars(axes: Any) -> Iterator[dict[str, Any]]:
    for bars in axes.containers:
        if _is_a(bars, "BarContainer") and len(bars):
            lying = bars.orientation == "horizontal"
            places = [bar.get_center()[int(lying)] for bar in bars]
            sizes = [bar.get_width() if lying else bar.get_height() for bar in bars]
            yield _series(axes, places, sizes, lying)
    for patch in axes.patches:  # histograms that are drawn as an outline
        if _is_a(patch, "StepPatch"):
            sizes, edges, _ = patch.get_data()
            yield _series(axes, (edges[:-1] + edges[1:]) / 2, sizes, patch.orientation[0] == "h")
        elif _is_a(patch, "Polygon") and patch.get_data_transform() == axes.transData:
            x, y = patch.get_xy()[: patch.get_xy()[:, 0].argmax() + 1].T
            is_stairs = len(x) > 2 and len(x) % 2 and (x[:-1:2] == x[1::2]).all()
            if is_stairs and (y[1::2] == y[2::2]).all():
                yield _series(axes, (x[1::2] + x[2::2]) / 2, y[1::2], lying=False)


def _series(axes: Any, places: Any, sizes: Any, lying: bool) -> dict[str, Any]:
    axis = axes.yaxis if lying else axes.xaxis
    ticks = np.asarray(axis.get_majorticklocs())
    labels = axis.get_major_formatter().format_ticks(ticks)
    names = [str(labels[abs(ticks - place).argmin()]) if len(ticks) else "" for place in places]
    return {"bars": _floats(np.column_stack([places, sizes])), "names": names, "lying": lying}


def _images(axes: Any) -> list[np.ndarray]:
    meshes = [c for c in axes.collections if _is_a(c, "QuadMesh")]  # such as seaborn's heatmap
    arrays = [image.get_array() for image in [*axes.images, *meshes] if image.get_visible()]
    return [_floats(array) for array in arrays if array is not None]


def forget() -> None:
    """What one check drew is nothing to the next."""
    _last_drawn.clear()
    if pyplot := sys.modules.get("matplotlib.pyplot"):
        pyplot.close("all")
