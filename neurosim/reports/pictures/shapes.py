"""A picture as plain shapes, in pixels, for SVG, matplotlib and the page to draw."""

import math
from dataclasses import dataclass, field
from html import escape

Point = tuple[float, float]
Attributes = dict[str, dict[str, str]]

# From Okabe and Ito's palette, which colour-blind readers can tell apart. Negative is dashed too.
POSITIVE, NEGATIVE, INK, FAINT = "#0072B2", "#D55E00", "#1a1a1a", "#666666"
VALUE, GRADIENT, DROPPED = "#00694D", "#A8327D", "#D4D4D4"
FILLS = {"I": "#F1F1F1", "H": "#FFFFFF", "O": "#FFF6D6"}
SPACING, RADIUS, TYPE, LETTER = 140, 53, 16, 0.58
"""Pixels between units, of a unit, and of type; and a letter's usual width for its height."""


def text_width(text: str, size: float = TYPE) -> float:
    return LETTER * size * len(text)


def shortened(name: str) -> str:
    return name if len(name) <= 44 else f"{name[:21]}…{name[-21:]}"


@dataclass
class Line:
    id: str
    points: list[Point]
    colour: str
    width: float
    dashed: bool
    tip: float = 15
    """The length of its arrowhead."""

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
            (x1 - self.tip * math.cos(angle + t), y1 - self.tip * math.sin(angle + t))
            for t in (0.4, -0.4)
        )
        return [(x1, y1), *wings]


@dataclass
class Disc:
    id: str
    centre: Point
    fill: str
    name: str
    radius: float = RADIUS
    stretch: float = 0.0
    """How much wider than high it is."""
    boxed: bool = False
    dashed: bool = False

    @property
    def corner(self) -> float:
        return 4 if self.boxed else self.radius

    @property
    def box(self) -> tuple[float, float, float, float]:
        width, height = 2 * self.radius + self.stretch, 2 * self.radius
        return self.centre[0] - width / 2, self.centre[1] - height / 2, width, height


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


def attributes(scene: Scene) -> Attributes:
    """What can change from one state to another, by the id of its SVG element."""
    changing: Attributes = {}
    for line in scene.lines:
        dashes = "9 5" if line.dashed else "none"
        changing[line.id] = {
            "color": line.colour,
            "stroke-width": f"{line.width}",
            "stroke-dasharray": dashes,
        }
    for disc in scene.discs:
        changing[disc.id] = {
            "fill": disc.fill,
            "stroke-dasharray": "6 5" if disc.dashed else "none",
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
        if disc.boxed or disc.stretch:
            shape = 'rect x="{:.0f}" y="{:.0f}" width="{:.0f}" height="{:.0f}"'.format(*disc.box)
            shape += f' rx="{disc.corner}"'
        else:
            shape = f'circle cx="{disc.centre[0]:.0f}" cy="{disc.centre[1]:.0f}" r="{disc.radius}"'
        parts.append(f'<{shape} {own(disc.id)} stroke="{INK}" stroke-width="1.5"/>')
    for label in scene.labels:
        x, y = label.at
        style = f'fill="{label.colour}" text-anchor="{label.anchor}" dy="0.35em"'
        style += ' font-weight="bold"' * label.bold
        if label.haloed:
            style += ' stroke="white" stroke-width="9" stroke-linejoin="round" paint-order="stroke"'
        style += f' transform="rotate({-label.angle:.1f} {x:.0f} {y:.0f})"' * bool(label.angle)
        parts.append(f'<text {own(label.id)} x="{x:.0f}" {style}>{escape(label.text)}</text>')
    return "\n".join([*parts, "</svg>"])


def trimmed(points: list[Point], radius: float) -> list[Point]:
    """Cut short where it comes within `radius` of its last point."""
    centre = points[-1]
    kept = [point for point in points if math.dist(point, centre) > radius]
    share = radius / math.dist(kept[-1], centre)
    rim = (
        centre[0] + share * (kept[-1][0] - centre[0]),
        centre[1] + share * (kept[-1][1] - centre[1]),
    )
    return [*(kept[:-1] if math.dist(kept[-1], rim) < 6 else kept), rim]
