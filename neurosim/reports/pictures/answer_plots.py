"""The plots of what a network has learnt: its decisions, fit, features and ROC curve."""

import math

import numpy as np
from matplotlib.artist import Artist
from matplotlib.colors import LinearSegmentedColormap, Normalize, to_rgb
from matplotlib.figure import Figure

from neurosim.errors import InputError
from neurosim.explain.history import History
from neurosim.reports.pictures import sampling
from neurosim.reports.pictures.matplotlib_setup import COLOURS, MARKERS
from neurosim.reports.pictures.plot_request import Request
from neurosim.reports.pictures.sampling import Array, Classes, Probe
from neurosim.reports.pictures.shapes import NEGATIVE, POSITIVE
from neurosim.reports.pictures.training_plots import Curve, Draw, legend

SIGNED = LinearSegmentedColormap.from_list("signed", [NEGATIVE, "white", POSITIVE])
MOST_POINTS = 2000
MOST_FEATURES = 64


def class_colours(count: int) -> list[str]:
    """With two classes, low is the colour of negative and high that of positive."""
    return [NEGATIVE, POSITIVE] if count == 2 else [COLOURS[n % len(COLOURS)] for n in range(count)]


def shades(probe: Probe, outputs: Array) -> tuple[Classes, Array]:
    """For each point of a grid: its class, and how clearly it has that class, from 0 to 1."""
    if boundaries := probe.trainer.evaluator.boundaries:
        margin = abs(outputs[..., 0] - boundaries[0]) / (np.ptp(probe.d[:, 0]) / 2 or 1)
    else:
        margin = np.diff(np.sort(outputs, axis=-1)[..., -2:])[..., 0] / (np.ptp(probe.d) or 1)
    return probe.classes(outputs), margin.clip(0, 1)


def decision(history: History, request: Request) -> Draw:
    probe = Probe(history.state.trainer)
    pair = probe.chosen(request.inputs, 2)
    spans = [probe.span(axis, 160 if len(history.state.network) < 5 else 80) for axis in pair]
    outputs, names = probe.over(pair, spans), probe.class_names
    (winner, margin), colours = shades(probe, outputs), class_colours(len(names))
    tint = 0.45 * margin[..., None]
    image = 1 - tint + tint * np.array(list(map(to_rgb, colours)))[winner]
    boundaries = history.state.trainer.evaluator.boundaries
    leads = (
        [outputs[..., 0] - boundaries[0]]
        if boundaries
        else [outputs[..., n] - np.delete(outputs, n, -1).max(axis=-1) for n in range(len(names))]
    )
    xs, ys = (axis.shown(span) for axis, span in zip(pair, spans, strict=True))
    every = -(-len(probe.x) // MOST_POINTS)
    points = np.transpose([axis.shown(probe.x[::every, axis.index]) for axis in pair])
    truth = probe.classes(probe.d[::every])
    others = "\nwith the other inputs at their means" * (len(probe.varying) > 2)

    def draw(figure: Figure) -> None:
        figure.set_size_inches(7.4, 5.6)
        title = f"What the network answers, and the training rows{others}"
        axes = figure.add_subplot(title=title, xlabel=pair[0].name, ylabel=pair[1].name)
        extent = xs[0], xs[-1], ys[0], ys[-1]
        axes.imshow(image, origin="lower", extent=extent, aspect="auto", interpolation="bilinear")
        for lead in (lead for lead in leads if lead.min() < -1e-4 and lead.max() > 1e-4):
            axes.contour(xs, ys, lead, [0], colors="#222222", linewidths=1.4)
        size = 170 if len(points) <= 12 else 42
        handles = [
            axes.scatter(
                points[truth == n, 0],
                points[truth == n, 1],
                s=size,
                c=colour,
                marker=MARKERS[n % 8],
                edgecolors="white",
                zorder=3,
            )
            for n, colour in enumerate(colours)
        ]
        legend(axes, handles, names)

    return draw


def fit(history: History, request: Request) -> Draw:
    """Over one input if there is just one; otherwise each answer against its target."""
    probe, sets = Probe(history.state.trainer), history.state.trainer.data.sets
    sets = {name: rows.sample(MOST_POINTS) for name, rows in sets.items()}
    outputs, several = probe.outputs[:8], len(probe.outputs) > 1
    curves: list[Curve] = []
    dots: list[Curve] = []
    if (request.inputs or len(probe.varying) == 1) and not history.state.network.context:
        [axis] = probe.chosen(request.inputs, 1)
        span = probe.span(axis, 300, 0.04)
        answers = probe.over([axis], [span])
        curves = [
            (o.name if several else "network", axis.shown(span), o.shown(answers[:, o.index]))
            for o in outputs
        ]
        for name, rows in sets.items():
            x = np.tile(axis.shown(np.array(rows.x)[:, axis.index]), len(outputs))
            dots.append(
                (name, x, np.concatenate([o.shown(np.array(rows.d)[:, o.index]) for o in outputs]))
            )
        labels = {
            "title": "The fitted curve",
            "xlabel": axis.name,
            "ylabel": "" if several else outputs[0].name,
        }
    else:
        for name, rows in sets.items():
            d, y = (
                np.concatenate([o.shown(values[:, o.index]) for o in outputs])
                for values in (np.array(rows.d), probe.answers(rows))
            )
            dots.append((name, d, y))
        ends = np.array([min(x.min() for _, x, _ in dots), max(x.max() for _, x, _ in dots)])
        curves = [("exact", ends, ends)]
        labels = {"title": "Answers against targets", "xlabel": "target", "ylabel": "answer"}

    def draw(figure: Figure) -> None:
        axes = figure.add_subplot(**labels)
        handles: list[Artist] = [axes.plot(x, y)[0] for _, x, y in curves]
        for (_, x, y), colour, marker in zip(
            dots, ["#222222", COLOURS[1], COLOURS[2]], MARKERS, strict=False
        ):
            faint = 1 if len(x) <= 60 or colour == "#222222" else 0.45
            handles.append(
                axes.scatter(x, y, s=30, c=colour, marker=marker, alpha=faint, lw=0, zorder=3)
            )
        legend(
            axes, handles, [name for name, _, _ in curves] + [f"{name} rows" for name, _, _ in dots]
        )

    return draw


def features(history: History, request: Request) -> Draw:
    """An image for each unit if the inputs make a rectangle, and otherwise a row for each."""
    network = history.state.network
    fed = [unit for unit in network.units("HO") if unit.bias and unit.pre.keys() & set(network.fed)]
    units, inputs = ([u for u in fed if u.set == "H"] or fed)[:MOST_FEATURES], network.fed
    if not units:
        raise InputError("no unit has weights on the inputs, so there are no features to draw.")
    matrix = np.array([[pre.get(name, 0.0) for name in inputs] for pre in (u.pre for u in units)])
    side = math.isqrt(len(inputs))
    shape = request.shape or ((side, side) if side**2 == len(inputs) >= 16 else None)
    if shape and math.prod(shape) != len(inputs):
        raise InputError(f"shape must be rows and columns that make {len(inputs)} inputs.", "shape")
    limit = abs(matrix).max() or 1
    scale = Normalize(-limit, limit)

    def draw(figure: Figure) -> None:
        figure.suptitle("The weights that each unit gives the inputs", size=14)
        if shape:
            columns = math.ceil(math.sqrt(1.6 * len(units)))
            grid = figure.subplots(math.ceil(len(units) / columns), columns, squeeze=False)
            for axes in grid.flat:
                axes.axis("off")
            for axes, unit, row in zip(grid.flat, units, matrix, strict=False):
                image = axes.imshow(row.reshape(shape), cmap=SIGNED, norm=scale)
                axes.set_title(unit.name, size=10, loc="center", pad=2)
        else:
            axes = figure.add_subplot()
            image = axes.imshow(matrix, aspect="auto", cmap=SIGNED, norm=scale)
            axes.set_yticks(
                range(len(units))[:: -(-len(units) // 20)],
                [u.name for u in units][:: -(-len(units) // 20)],
            )
            if len(inputs) <= 30:
                angle, end = (45, "right") if max(map(len, inputs)) > 3 else (0, "center")
                axes.set_xticks(range(len(inputs)), inputs, rotation=angle, ha=end)
        figure.colorbar(image, ax=figure.axes, label="weight", shrink=0.8)

    return draw


def roc(history: History, _: Request) -> Draw:
    probe, data = Probe(history.state.trainer), history.state.trainer.data
    if data.encoding and data.encoding.regresses:
        raise InputError("a ROC curve is for classes. For a regression, plot the fit.")
    rows, scores, truth = probe.held_out()
    names, curves = probe.class_names, []
    for n in [1] if len(names) == 2 else range(len(names)):
        if 0 < (truth == n).sum() < len(truth):
            column = 0 if probe.trainer.evaluator.boundaries else n
            false, true = sampling.roc(scores[:, column], truth == n)
            curves.append((f"{names[n]} (area {np.trapezoid(true, false):.3f})", false, true))
    if not curves:
        raise InputError(f"the {rows} are all of one class, so there is no ROC curve.")
    title = f"ROC curve on the {rows}"

    def draw(figure: Figure) -> None:
        labels = {"xlabel": "false positive rate", "ylabel": "true positive rate"}
        axes = figure.add_subplot(title=title, aspect="equal", **labels)
        handles = [axes.plot(x, y)[0] for _, x, y in curves]
        handles += axes.plot([0, 1], [0, 1], color="#999999", lw=1, ls="--")
        legend(axes, handles, [*(label for label, _, _ in curves), "guessing"])

    return draw
