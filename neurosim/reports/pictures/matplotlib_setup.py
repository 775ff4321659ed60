"""matplotlib, set up so that pictures suit a slide, repeat exactly, and keep names as text."""

import io
import warnings
from collections.abc import Callable
from typing import Any

import matplotlib as mpl
from matplotlib.figure import Figure
from matplotlib.patches import Circle, FancyBboxPatch, Patch, Polygon
from matplotlib.rcsetup import cycler

from neurosim.reports.pictures.shapes import INK, NEGATIVE, POSITIVE, Scene

COLOURS = [POSITIVE, NEGATIVE, "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#999999"]
MARKERS = "osD^vP*X"
_STYLE: Any = {
    "font.size": 13,
    "text.parse_math": False,
    "axes.prop_cycle": cycler(linestyle=["-", "--", ":"]) * cycler(color=COLOURS),
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlelocation": "left",
    "axes.titlesize": 14,
    "lines.linewidth": 2.2,
    "legend.frameon": False,
    "legend.fontsize": 12,
    "svg.hashsalt": "neurosim",
}
_NO_DATE = {"svg": {"Date": None}, "pdf": {"CreationDate": None}, "png": {}}


def rendered(draw: Callable[[Figure], None], format: str) -> bytes:
    with mpl.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure, out = Figure((8, 5), layout="constrained"), io.BytesIO()
        draw(figure)
        figure.savefig(out, format=format, dpi=150, metadata=_NO_DATE[format])
    return out.getvalue()


def draw_scene(scene: Scene, figure: Figure) -> None:
    left, top, width, height = scene.box
    figure.set_layout_engine("none")
    figure.set_size_inches(width / 96, height / 96)
    axes, point = figure.add_axes((0, 0, 1, 1)), 72 / 96
    axes.set(xlim=(left, left + width), ylim=(top + height, top))
    axes.axis("off")
    for line in scene.lines:
        thick = line.width * point
        dashes = (0, (7 / thick, 4 / thick)) if line.dashed else "-"
        axes.plot(*zip(*line.shaft, strict=True), color=line.colour, lw=thick, ls=dashes, zorder=1)
        axes.add_patch(Polygon(line.head, color=line.colour, lw=0, zorder=2))
    for disc in scene.discs:
        x, y, wide, high = disc.box
        if disc.boxed or disc.stretch:
            corners = f"round,pad=0,rounding_size={disc.corner}"
            shape: Patch = FancyBboxPatch((x, y), wide, high, corners)
        else:
            shape = Circle(disc.centre, disc.radius)
        shape.set(fc=disc.fill, ec=INK, lw=1.1, ls="--" if disc.dashed else "-", zorder=3)
        axes.add_patch(shape)
    for label in scene.labels:
        axes.text(
            *label.at,
            label.text,
            color=label.colour,
            size=0.9 * label.size * point,
            weight="bold" if label.bold else "normal",
            rotation=label.angle,
            rotation_mode="anchor",
            ha={"start": "left", "end": "right"}.get(label.anchor, "center"),
            va="center",
            bbox={"fc": "white", "ec": "none", "pad": 1} if label.haloed else None,
            zorder=4,
        )
