"""The plots of training: errors, weights, the error surface and δ.

Each function takes its numbers at once and returns what draws them, so that a picture shows the
moment at which it was asked for.
"""

from collections.abc import Callable, Sequence
from itertools import cycle

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import FuncFormatter, MaxNLocator, NullFormatter

from neurosim.errors import InputError, OrderError
from neurosim.explain.history import History, require_followed
from neurosim.explain.quantity import Quantity
from neurosim.explain.values import parameter_of
from neurosim.model.structure import layers_of
from neurosim.model.unit import Parameter
from neurosim.reports.conventions import kind_of
from neurosim.reports.pictures.matplotlib_setup import COLOURS, MARKERS
from neurosim.reports.pictures.plot_request import Request
from neurosim.reports.pictures.run_names import names_of, runs_of
from neurosim.reports.pictures.sampling import Array, errors_at
from neurosim.reports.pictures.shapes import NEGATIVE
from neurosim.reports.tables import sweep_tables

Draw = Callable[[Figure], None]
Curve = tuple[str, Array, Array]
MOST_NAMED = 12
MOST_BEHIND = 40


def legend(axes: Axes, handles: Sequence[Artist], names: list[str]) -> None:
    if len(names) <= MOST_NAMED and any(names):
        axes.legend(handles, names, loc="upper left", bbox_to_anchor=(1, 1))


def _three_digits(value: float, _: object) -> str:
    return f"{float(f'{value:.3g}'):g}"


def logarithmic(axis: Axis) -> None:
    axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
    axis.set_minor_formatter(NullFormatter())


def _lines(figure: Figure, curves: list[Curve], **labels: str) -> tuple[Axes, list[Line2D]]:
    axes = figure.add_subplot(**labels)
    handles = [axes.plot(x, y, marker="o" if len(x) <= 25 else "", ms=5)[0] for _, x, y in curves]
    axes.xaxis.set_major_locator(MaxNLocator(6, integer=True))
    axes.grid(axis="y", color="#E6E6E6")
    return axes, handles


def _error_curves(history: History) -> tuple[list[Curve], str, str]:
    """The curves, what they are of, and what they run over."""
    state, name = history.state, history.state.notation.name
    if state.sweep and not history.trained_since_sweep:
        table = sweep_tables.curves(state, state.sweep)
        over, *labels = table.columns
        curves = [
            (label, np.array(table[over], float), np.array(table[label], float)) for label in labels
        ]
        what = ", ".join(map(name, sweep_tables.recorded_in(state, state.sweep)))
        return curves, what + " (bold: the median)" * (len(state.sweep.seeds) > 1), over
    runs = runs_of(history)
    if not runs:
        raise OrderError("there is no error to plot yet. Put `train` or `sweep` first.")
    by_epoch = all(run.trail[-1].epoch >= 5 for run in runs)
    curves = []
    for run, label in zip(runs, names_of(runs), strict=True):
        for score in dict.fromkeys(s for point in run.trail for s in point.errors):
            points = {
                p.epoch if by_epoch else p.updates: p.errors[score]
                for p in run.trail
                if score in p.errors
            }
            held_out = "validation.E" in run.trail[-1].errors
            if score in (
                ("train.E", "validation.E") if held_out else ("epoch.E",) if by_epoch else ("E",)
            ):
                part = name(Quantity(score)) * held_out
                x, y = np.array([*points]), np.array([*points.values()])
                curves.append((", ".join(filter(None, [label, part])), x, y))
    what = "mean error of a row" if held_out else name(Quantity("epoch.E" if by_epoch else "E"))
    return curves, what, "epoch" if by_epoch else "updates"


def error(history: History, _: Request) -> Draw:
    curves, what, over = _error_curves(history)
    swept = not history.trained_since_sweep and history.state.sweep
    stop = history.best_epoch if over == "epoch" and not swept else None
    # A median would hide the runs that get stuck, so some single runs are drawn behind it.
    several = swept and len(swept.seeds) > 1 and len(swept.settings) == len(curves)
    behind = [setting.runs[:MOST_BEHIND] for setting in swept.settings] if swept and several else []

    def draw(figure: Figure) -> None:
        axes, handles = _lines(
            figure, curves, title="The error during training", xlabel=over, ylabel=what
        )
        names, values = [name for name, _, _ in curves], np.concatenate([y for _, _, y in curves])
        if np.nanmax(values) > 30 * np.nanmin(values) > 0:
            axes.set_yscale("log")
            logarithmic(axes.yaxis)
        elif not np.nanmin(values) < 0:
            axes.set_ylim(0, 1.03 * axes.get_ylim()[1])
        # One run that blows up must not flatten the others.
        ceiling = 1000 * max(np.nanmin([y[0] for _, _, y in curves]), 1)
        blown = [not y[-1] < ceiling for _, _, y in curves]
        if any(blown) and not all(blown) and np.nanmax(values) > ceiling:
            low = np.nanmin(values)
            axes.set_ylim(min(low / 2, 2 * low) or None, ceiling)
            names = [name + " (off the top)" * off for name, off in zip(names, blown, strict=True)]
        for handle, runs in zip(handles, behind, strict=False):
            for run in runs:
                points = [*run.curve], [point[0] for point in run.curve.values()]
                axes.plot(*points, "-", color=handle.get_color(), lw=0.8, alpha=0.3, zorder=1)
        if stop is not None:
            handles.append(axes.axvline(stop, color="#333333", lw=1.2, ls=":"))
            names.append(f"kept: epoch {stop:,}")
        legend(axes, handles, names)

    return draw


def _followed(history: History, names: str | list[str] | None) -> tuple[list[Parameter], Array]:
    """The chosen parameters, or all that learn, and every parameter's values along the trail."""
    state = history.state
    require_followed(state.scheduler.network)
    if not history.trail[1:]:
        raise OrderError("the weights have not moved yet. Put `train` first.")
    chosen = state.scheduler.learners.moving
    if names:
        chosen = [parameter_of(state.scheduler, q) for q in state.notation.read_all(names)]
    if not chosen:
        raise InputError("nothing in this network learns. Give it a weight or a parameter.")
    return chosen, np.array([point.weights for point in history.trail])


def weights(history: History, request: Request) -> Draw:
    chosen, values = _followed(history, request.weights)
    updates, name = np.array([p.updates for p in history.trail]), history.state.notation.name
    curves = [(name(Quantity.at(w)), updates, values[:, w.uses[0].index]) for w in chosen]

    def draw(figure: Figure) -> None:
        axes, handles = _lines(
            figure, curves, title="The weights during training", xlabel="updates"
        )
        axes.axhline(0, color="#999999", lw=0.8)
        for handle in handles if len(handles) > MOST_NAMED else ():
            handle.set(linewidth=1.2, linestyle="-")
        legend(axes, handles, [label for label, _, _ in curves])

    return draw


def surface(history: History, request: Request) -> Draw:
    chosen, values = _followed(history, request.weights)
    if len(chosen) < 2 or (request.weights and len(chosen) != 2):
        raise InputError("a surface is over two weights. Name two with `weights`.")
    pair, trainer, name = (
        [w.uses[0].index for w in chosen[:2]],
        history.state.trainer,
        history.state.notation.name,
    )
    runs = runs_of(history)
    paths = [np.array([point.weights for point in run.trail])[:, pair] for run in runs]
    every = np.concatenate(paths)
    room = 0.3 * max(np.ptp(every, axis=0).max(), 0.5)
    spans = [np.linspace(column.min() - room, column.max() + room, 33) for column in every.T]
    grid = np.tile(values[-1], (33 * 33, 1))
    tied = [[use.index for use in parameter.uses] for parameter in chosen[:2]]
    for uses, along in zip(tied, np.meshgrid(*spans), strict=True):
        grid[:, uses] = along.reshape(-1, 1)
    rows = trainer.data.train.sample(max(4000 // len(values[0]), 10))
    errors = np.reshape(errors_at(trainer, grid.tolist(), rows), (33, 33))
    if np.isnan(errors).all():
        raise InputError("the error has no value around this path. Train at a lower rate.")
    least, most = np.nanmin(errors), np.nanmax(errors)
    what = "mean error of a row" if trainer.network.fed else name(Quantity("E"))
    held = "\nwith the other weights at their last values" * bool(
        np.ptp(np.delete(values, tied[0] + tied[1], 1), axis=0).any()
    )
    labels = [name(Quantity.at(w)) for w in chosen[:2]]
    kept, names = (chosen[0].value, chosen[1].value), names_of(runs)

    def draw(figure: Figure) -> None:
        title = f"The error surface, and the path{'s' * (len(paths) > 1)} of descent{held}"
        axes = figure.add_subplot(title=title, xlabel=labels[0], ylabel=labels[1])
        levels = least + (most - least or 1) * np.linspace(0, 1, 15) ** 2
        # Several paths take the colours of their error curves, which need a plain ground.
        shades, alpha, colours = (
            ("Greys_r", 0.22, COLOURS) if paths[1:] else ("Blues_r", 0.6, [NEGATIVE])
        )
        filled = axes.contourf(*spans, errors, levels, cmap=shades, alpha=alpha)
        shallow = most - least < 0.5 * max(most, -least)
        ticks = "{x:.6g}" if shallow else FuncFormatter(_three_digits)
        figure.colorbar(filled, label=what, format=ticks)
        handles = []
        for path, colour, marker in zip(paths, cycle(colours), cycle(MARKERS)):
            size = 4 if paths[1:] else 3
            handles += axes.plot(*path.T, "-", color=colour, lw=1.6, marker=marker, ms=size)
            axes.plot(*path[0], "o", color=colour, mfc="white", ms=10, mew=2, zorder=3)
            axes.plot(*path[-1], "*", color=colour, ms=16, zorder=3)
        for start in dict.fromkeys((path[0, 0], path[0, 1]) for path in paths):
            axes.annotate("start", start, (8, 8), textcoords="offset points")
        if paths[1:]:
            columns = 2 if max(map(len, names)) < 36 else 1
            figure.set_figheight(5 + 0.3 * -(-len(names) // columns))
            figure.legend(handles, names, loc="outside lower center", ncols=columns)
        if history.best_epoch is not None:
            axes.plot(*kept, "D", color="#333333", mfc="white", ms=8, mew=2)
            axes.annotate("kept", kept, (8, -14), textcoords="offset points")

    return draw


def deltas(history: History, _: Request) -> Draw:
    state = history.state
    layers = [layer for layer in layers_of(state.network) if layer[0].set != "I"]
    sizes: dict[str, dict[int, list[float]]] = {}
    for depth, layer in enumerate(layers):
        for unit in layer:
            size = abs(state.number(Quantity("delta", (unit.name,))))
            kind = kind_of(unit) + ("s" if unit.gate and unit.incoming[1:] else " units")
            sizes.setdefault(kind, {}).setdefault(depth, []).append(size)
    symbol = f"|{state.notation.symbol('delta')}|"
    names = [f"{n}" + "\noutput" * (layer[0].set == "O") for n, layer in enumerate(layers, start=1)]

    def draw(figure: Figure) -> None:
        axes = figure.add_subplot(
            title="The error signal at each depth", xlabel="layer", ylabel=symbol
        )
        handles = []
        for by_depth in sizes.values():
            handles += axes.plot([*by_depth], [*map(np.mean, by_depth.values())], marker="o", ms=9)
            for depth, each in by_depth.items():
                axes.plot([depth] * len(each), each, ".", color=handles[-1].get_color(), alpha=0.5)
        if any(any(each) for by_depth in sizes.values() for each in by_depth.values()):
            axes.set_yscale("log", nonpositive="mask")
            logarithmic(axes.yaxis)
        step = -(-len(names) // 15)
        axes.set_xticks(range(0, len(names), step), names[::step])
        axes.grid(axis="y", color="#E6E6E6")
        legend(axes, handles, list(sizes))

    return draw
