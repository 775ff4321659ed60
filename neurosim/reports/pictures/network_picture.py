"""A network's picture as plain shapes, in pixels, for SVG, matplotlib and the page to draw."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from html import escape
from statistics import fmean

from neurosim.errors import counted
from neurosim.explain.notation import Notation
from neurosim.explain.quantity import Quantity
from neurosim.model.network import UnitGraph
from neurosim.model.recording import Pass
from neurosim.model.structure import connections_of
from neurosim.model.unit import Unit
from neurosim.reports.numbers import number
from neurosim.reports.pictures.unit_positions import Diagram, Link, Node, Point

# From Okabe and Ito's palette, which colour-blind readers can tell apart. Negative is dashed too.
POSITIVE, NEGATIVE, INK, FAINT = "#0072B2", "#D55E00", "#1a1a1a", "#666666"
FILLS = {"I": "#F1F1F1", "H": "#FFFFFF", "O": "#FFF6D6"}
SPACING, RADIUS, TYPE, LETTER = 140, 53, 16, 0.58
"""Pixels between units, of a unit, and of type; and a letter's usual width for its height."""


@dataclass
class Line:
    id: str
    points: list[Point]
    colour: str
    width: float
    dashed: bool

    @property
    def shaft(self) -> list[Point]:
        """As far as the back of the arrowhead."""
        _, (x0, y0), (x1, y1) = self.head
        return [*self.points[:-1], ((x0 + x1) / 2, (y0 + y1) / 2)]

    @property
    def head(self) -> list[Point]:
        (x0, y0), (x1, y1) = self.points[-2:]
        angle = math.atan2(y1 - y0, x1 - x0)
        wings = (
            (x1 - 15 * math.cos(angle + t), y1 - 15 * math.sin(angle + t)) for t in (0.4, -0.4)
        )
        return [(x1, y1), *wings]


@dataclass
class Disc:
    id: str
    centre: Point
    fill: str
    name: str


@dataclass
class Label:
    id: str
    """Starts with that of the line or disc that it belongs to."""
    at: Point
    text: str
    colour: str = INK
    size: float = TYPE
    bold: bool = False
    angle: float = 0.0
    anchor: str = "middle"
    haloed: bool = True
    """Whether it needs a white edge, to stand out from lines that pass behind it."""


@dataclass
class Scene:
    lines: list[Line] = field(default_factory=list)
    discs: list[Disc] = field(default_factory=list)
    labels: list[Label] = field(default_factory=list)
    box: tuple[float, float, float, float] = (0, 0, 0, 0)
    """Left, top, width and height."""


class Painter:
    """Lays a network out once, and paints it in any state."""

    def __init__(self, notation: Notation, digits: int = 4, biases: bool = True) -> None:
        self.notation, self.digits, self.biases = notation, digits, biases
        self.diagram = Diagram(notation.network)
        self.index = {
            connection: n for n, connection in enumerate(connections_of(notation.network))
        }

    def _number(self, value: float) -> str:
        return "?" if math.isnan(value) else number(value, self.digits).replace("-", "−")

    def scene(self, last: Pass | None = None, weights: Sequence[float] | None = None) -> Scene:
        """With the units' values if there is a `last` pass, and any weight that has moved since."""
        now = weights or [connection.parameter.value for connection in self.index]
        used = last.weights if last else now
        scale = max(
            (abs(value) for w, value in zip(self.index, used, strict=True) if w.source), default=1
        )
        scene = Scene()
        for n, link in enumerate(self.diagram.links):
            self._paint_link(scene, f"w{n}", link, used, now, scale if scale > 1 else 1.0)
        for n, node in enumerate(self.diagram.nodes):
            x, y = (SPACING * value for value in self.diagram.at(node))
            scene.discs.append(Disc(f"u{n}", (x, y), FILLS[node.units[0].set], node.name))
            scene.labels += self._unit_labels(f"u{n}", node, (x, y), last, used, now)
        self._frame(scene, moved=list(used) != list(now) and last is not None)
        return scene

    def _moving(self, n: int, used: Sequence[float], now: Sequence[float]) -> str:
        moved = used[n] != now[n] and not math.isnan(now[n])
        return self._number(used[n]) + f" → {self._number(now[n])}" * moved

    def _paint_link(
        self,
        scene: Scene,
        id: str,
        link: Link,
        used: Sequence[float],
        now: Sequence[float],
        scale: float,
    ) -> None:
        points = [(SPACING * x, SPACING * y) for x, y in link.points]
        points = _trimmed(_trimmed(points[::-1], RADIUS)[::-1], RADIUS + 2)
        n = self.index[link.weights[0]]
        if len(link.weights) > 1 or math.isnan(now[n]):
            colour, width, text = (
                FAINT,
                5.0 if link.weights[1:] else 1.5,
                counted(len(link.weights), "weight"),
            )
        else:
            colour, width = (
                NEGATIVE if now[n] < 0 else POSITIVE,
                0.8 + 4 * min(abs(now[n]) / scale, 1),
            )
        if len(link.weights) == 1:
            label = self.notation.label(Quantity.at(link.weights[0]))
            text = f"{label} = " * bool(label) + self._moving(n, used, now)
        points = points if len(link.route) > 2 else [points[0], points[-1]]
        scene.lines.append(Line(id, points, colour, round(width, 1), colour == NEGATIVE))
        if link.label:
            at = SPACING * link.label[0], SPACING * link.label[1]
            scene.labels.append(
                Label(f"{id}-value", at, text, size=min(TYPE, 255 // len(text)), angle=link.angle)
            )

    def _unit_labels(
        self,
        id: str,
        node: Node,
        at: Point,
        last: Pass | None,
        used: Sequence[float],
        now: Sequence[float],
    ) -> Iterator[Label]:
        unit, (x, y), symbol = node.units[0], at, self.notation.symbol
        lines = self._readings(node) if last else [""] * 3
        if len(node.units) > 1:
            lines[0] = counted(len(node.units), "unit")
        if len(node.name) > 8 or len(node.units) > 1:
            side, spot = self.diagram.beside(node, (RADIUS + 12) / SPACING)
            anchor = {"left": "end", "right": "start"}.get(side, "middle")
            name = node.name if len(node.name) <= 44 else f"{node.name[:21]}…{node.name[-21:]}"
            yield Label(
                f"{id}-name", (SPACING * spot[0], SPACING * spot[1]), name, bold=True, anchor=anchor
            )
            top = y - 18
        else:
            top = y - 7
            yield Label(
                f"{id}-name",
                (x, y - 28 if any(lines) else y),
                node.name,
                size=17,
                bold=True,
                haloed=False,
            )
        for n, text in enumerate(lines):
            size = min(14.5, (1.75 - 0.25 * (n == 2)) * RADIUS / (LETTER * max(len(text), 1)))
            yield Label(f"{id}-{n}", (x, top + 17 * n), text, size=round(size, 1), haloed=False)
        if self.biases and unit.bias and len(node.units) == 1:
            text = f"{symbol('b')} = {self._moving(self.index[unit.bias], used, now)}"
            yield Label(f"{id}-bias", (x, y + RADIUS + 13), text, FAINT, 14)

    def _readings(self, node: Node) -> list[str]:
        unit, symbol = node.units[0], self.notation.symbol

        def reading(name: str, unit: Unit) -> str:
            value = getattr(unit, name)
            sign = self.notation.sign(Quantity(name))
            return "" if value is None else f"{symbol(name)} {self._number(sign * value)}"

        if len(node.units) == 1:
            names = ("", "x", "") if unit.set == "I" else ("s", "y", "delta")
            return [name and reading(name, unit) for name in names]
        ys = [each.y for each in node.units if each.y is not None]
        deltas = [abs(each.delta) for each in node.units if each.delta is not None]
        means = [(symbol("y"), ys), (f"|{symbol('delta')}|", deltas)]
        return ["", *(f"{name} ≈ {fmean(values):.2g}" if values else "" for name, values in means)]

    def _frame(self, scene: Scene, moved: bool) -> None:
        xs = [x for disc in scene.discs for x in (disc.centre[0] - 90, disc.centre[0] + 90)]
        ys = [y for disc in scene.discs for y in (disc.centre[1] - 78, disc.centre[1] + 82)]
        ys += [y + margin for line in scene.lines for _, y in line.points for margin in (-20, 20)]
        for label in (label for label in scene.labels if label.id.endswith("name")):
            width = 1.15 * LETTER * label.size * len(label.text) + 12
            left = {"end": 1, "middle": 0.5, "start": 0}[label.anchor]
            xs += [label.at[0] - left * width, label.at[0] + (1 - left) * width]
        if self.diagram.folded:
            key = "Each disc is a whole generation of units."
        else:
            key = "Solid blue is positive, dashed orange negative." + " → is the update." * moved
        scene.labels.append(Label("key", ((min(xs) + max(xs)) / 2, max(ys) + 10), key, FAINT, 13))
        scene.box = min(xs), min(ys), max(xs) - min(xs), max(ys) - min(ys) + 26


def of_network(network: UnitGraph) -> str:
    return as_svg(Painter(Notation(network, {}, {})).scene()) if len(network) else ""


def _trimmed(points: list[Point], radius: float) -> list[Point]:
    """Cut short where it comes within `radius` of its last point."""
    centre = points[-1]
    kept = [point for point in points if math.dist(point, centre) > radius]
    share = radius / math.dist(kept[-1], centre)
    rim = (
        centre[0] + share * (kept[-1][0] - centre[0]),
        centre[1] + share * (kept[-1][1] - centre[1]),
    )
    return [*(kept[:-1] if math.dist(kept[-1], rim) < 6 else kept), rim]


def attributes(scene: Scene) -> dict[str, dict[str, str]]:
    """What can change from one state to another, by the id of its SVG element."""
    changing: dict[str, dict[str, str]] = {}
    for line in scene.lines:
        dashes = "9 5" if line.dashed else "none"
        changing[line.id] = {
            "color": line.colour,
            "stroke-width": f"{line.width}",
            "stroke-dasharray": dashes,
        }
    for label in scene.labels:
        place = {"y": f"{label.at[1]:.0f}", "font-size": f"{label.size:g}"}
        changing[label.id] = {**place, "text": label.text}
    return changing


def as_svg(scene: Scene, title: str = "The network") -> str:
    def path(points: list[Point]) -> str:
        return " ".join(f"{x:.1f},{y:.1f}" for x, y in points)

    def own(id: str) -> str:
        pairs = {"data-id": id} | changing[id]
        return " ".join(f'{key}="{value}"' for key, value in pairs.items() if key != "text")

    changing, (left, top, width, height) = attributes(scene), (round(n) for n in scene.box)
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="{left} {top} {width} {height}" '
        f'width="{width}" height="{height}" style="max-width:100%;height:auto" '
        'font-family="Helvetica,Arial,sans-serif">',
        f"<title>{escape(title)}</title>",
        f'<rect x="{left}" y="{top}" width="{width}" height="{height}" fill="white"/>',
    ]
    for line in scene.lines:
        parts.append(
            f'<g {own(line.id)}><polyline points="{path(line.shaft)}" fill="none" '
            'stroke="currentColor"/>'
            f'<polygon points="{path(line.head)}" fill="currentColor"/></g>'
        )
    for disc in scene.discs:
        place = f'cx="{disc.centre[0]:.0f}" cy="{disc.centre[1]:.0f}" r="{RADIUS}"'
        parts.append(
            f'<circle data-id="{disc.id}" {place} fill="{disc.fill}" '
            f'stroke="{INK}" stroke-width="1.5"/>'
        )
    for label in scene.labels:
        x, y = label.at
        style = f'fill="{label.colour}" text-anchor="{label.anchor}" dy="0.35em"'
        style += ' font-weight="bold"' * label.bold
        if label.haloed:
            style += ' stroke="white" stroke-width="9" stroke-linejoin="round" paint-order="stroke"'
        style += f' transform="rotate({-label.angle:.1f} {x:.0f} {y:.0f})"' * bool(label.angle)
        parts.append(f'<text {own(label.id)} x="{x:.0f}" {style}>{escape(label.text)}</text>')
    return "\n".join([*parts, "</svg>"])
