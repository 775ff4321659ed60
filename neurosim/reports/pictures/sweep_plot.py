"""The plot of a sweep's scores against a key that it varied."""

from functools import partial

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from neurosim.explain.history import History
from neurosim.reports.pictures import sweep_scores
from neurosim.reports.pictures.matplotlib_setup import COLOURS, MARKERS
from neurosim.reports.pictures.plot_request import Request
from neurosim.reports.pictures.sampling import Array
from neurosim.reports.pictures.training_plots import MOST_NAMED, Draw, legend, logarithmic


def sweep(history: History, request: Request) -> Draw:
    state, swept = history.state, history.state.last_sweep()
    key = sweep_scores.key_along(swept, request.over)
    scores = sweep_scores.chosen_scores(state, swept, request.score)
    lines = sweep_scores.series(swept, key, scores)
    values, groups = list(lines[0].points), list(dict.fromkeys(line.others for line in lines))
    numeric = not any(isinstance(value, str) for value in values)
    values = sorted(values) if numeric else values
    points = np.array([[line.points[value] for value in values] for line in lines])
    names = [sweep_scores.score_name(state, swept, score) for score in scores]
    kind = scores[0].rpartition(".")[2]
    what = names[0] if len(scores) == 1 else "mean error of a row" if kind == "E" else kind
    title = "\n".join([f"{what} against {key}", *sweep_scores.remarks(swept, kind)])

    def draw(figure: Figure) -> None:
        axes = figure.add_subplot(title=title, xlabel=key, ylabel=what)
        handles = []
        for n, line in enumerate(lines):
            middle, least, most = points[n].T
            shade = groups.index(line.others) if len(groups) > 1 else n
            colour, beside = COLOURS[shade % len(COLOURS)], line.score != scores[0]
            fill = "white" if beside else colour
            marker = MARKERS[shade % len(MARKERS)]
            plot = partial(axes.plot, color=colour, mfc=fill, marker=marker)
            if numeric:
                size = 7 if len(values) <= 25 else 3
                handles += plot(values, middle, ls="--" if beside else "-", ms=size)
                axes.fill_between(values, least, most, color=colour, alpha=0.13, lw=0)
            else:
                # Nothing lies between two names, so no line joins them.
                x = np.arange(len(values)) + (n - (len(lines) - 1) / 2) * 0.5 / len(lines)
                handles += plot(x, middle, ls="", ms=9)
                axes.vlines(x, least, most, color=colour, lw=1.5, zorder=1)
        if numeric:
            _number_axis(axes, np.array(values, float))
        else:
            _name_axis(axes, list(map(str, values)))
        _score_axis(axes, points[np.isfinite(points)], kind)
        _legend(axes, handles, groups, names)

    return draw


def _number_axis(axes: Axes, values: Array) -> None:
    """Logarithmic if that spreads the sorted values more evenly. A 0 keeps a place on the left."""

    def closest(places: Array) -> float:
        return float(np.diff(places).min() / np.ptp(places)) if len(places) > 1 else 1.0

    # A value at which every run diverged keeps its place.
    axes.update_datalim([(value, 0) for value in values], updatey=False)
    positive, room = values[values > 0], closest(values)
    wide = len(values) > 2 and values[0] >= 0 and positive[-1] >= 8 * positive[0]
    if wide and closest(np.log(positive)) > (1.5 * room if values[0] else 3 * room):
        room = closest(np.log(positive))
        if values[0]:
            axes.set_xscale("log")
        else:
            axes.set_xscale("symlog", linthresh=positive[0], linscale=0.7)
        axes.set_xlabel(f"{axes.get_xlabel()} (log scale)")
        logarithmic(axes.xaxis)
    else:
        axes.xaxis.set_major_locator(MaxNLocator(6, integer=not (values % 1).any()))
    if room > 0.09:
        axes.set_xticks(values, [f"{value:,.10g}" for value in values])
        axes.set_xticks([], minor=True)


def _name_axis(axes: Axes, names: list[str]) -> None:
    angle, end = (30, "right") if len(names) * max(map(len, names)) > 45 else (0, "center")
    axes.set_xticks(range(len(names)), names, rotation=angle, ha=end)
    axes.set_xlim(-0.5, len(names) - 0.5)


def _score_axis(axes: Axes, scores: Array, kind: str) -> None:
    if kind in ("accuracy", "converged", "diverged"):
        # A tenth of the scale at least, so that a row or two does not look like a trend.
        high = scores.max(initial=0.1)
        low = scores.min(initial=high - 0.1)
        axes.set_ylim(max(low - 0.05, 0) - 0.01, min(high + 0.05, 1) + 0.01)
    elif scores.size and scores.max() > 30 * scores.min() > 0:
        axes.set_yscale("log")
        logarithmic(axes.yaxis)
    elif scores.min(initial=0) >= 0:
        axes.set_ylim(0, 1.08 * scores.max(initial=0) or 1)
    axes.grid(axis="y", color="#E6E6E6")


def _legend(axes: Axes, handles: list[Line2D], groups: list[str], scores: list[str]) -> None:
    """With a second key, colours stand for its values, and the kind of line for the score."""
    if len(groups) == 1:
        legend(axes, handles, scores if len(scores) > 1 else [])
        return
    samples = [
        Line2D([], [], color="#555555", ls=handle.get_linestyle(), marker="o", mfc=fill)
        for handle, fill in zip(handles, ["#555555", "white"], strict=False)
        if len(scores) > 1
    ]
    named = groups if len(groups) <= MOST_NAMED - len(samples) else []
    legend(axes, handles[:: len(scores)][: len(named)] + samples, named + scores[: len(samples)])
