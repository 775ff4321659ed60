"""Where a network's units, connections and labels go in a picture, whatever draws it."""

import math
from dataclasses import dataclass, field
from itertools import pairwise, repeat
from statistics import fmean

from neurosim.errors import counted
from neurosim.model.network import UnitGraph
from neurosim.model.structure import depths
from neurosim.model.unit import Connection, Unit
from neurosim.reports.pictures.shapes import Point

MOST_IN_A_COLUMN = 14
MOST_COLUMNS = 12
MOST_LINKS = 260
MOST_LABELLED = 30


@dataclass(eq=False)
class Node:
    units: list[Unit]
    """One unit, a whole layer if the picture is folded, or none for the bend of a connection."""
    column: int
    y: float = 0.0
    before: "list[Node]" = field(default_factory=list)

    @property
    def name(self) -> str:
        first, last = self.units[0].name, self.units[-1].name
        return first if len(self.units) == 1 else f"{first} … {last}"


@dataclass(eq=False)
class Link:
    weights: list[Connection]
    route: list[Node]
    """From the sender, through a bend in each column on the way, to the receiver."""
    points: list[Point] = field(default_factory=list)
    label: Point | None = None
    angle: float = 0.0
    """Of the label, in degrees anticlockwise."""

    @property
    def weight(self) -> Connection | None:
        """If it stands for just one, and not for a gate's operand."""
        first, *others = self.weights
        return None if others or first.unit.gate else first

    @property
    def count(self) -> str:
        has_gates = any(connection.unit.gate for connection in self.weights)
        return counted(len(self.weights), "connection" if has_gates else "weight")


class Diagram:
    """Generations in columns, `gap` apart, with units 1 apart and y increasing downwards."""

    def __init__(self, network: UnitGraph) -> None:
        generations = _generations(network)
        self.folded = (
            max(map(len, generations)) > MOST_IN_A_COLUMN
            or len(generations) > MOST_COLUMNS
            or network.connections > MOST_LINKS
        )
        if len(generations) > MOST_COLUMNS:
            middle = [unit for units in generations[3:-3] for unit in units]
            generations = [*generations[:3], middle, *generations[-3:]]
        self.columns: list[list[Node]] = [
            [Node(units, n)] if self.folded else [Node([unit], n) for unit in units]
            for n, units in enumerate(generations)
        ]
        self.gap = max(
            {2: 3.0, 3: 2.6, 4: 2.3}.get(len(self.columns), 1.9), 0.45 * max(map(len, self.columns))
        )
        self.nodes = [node for column in self.columns for node in column]
        self.links = self._links()
        self._arrange()
        for link in self.links:
            link.points = self._curve(link.route)
        if self.folded or len(self.links) <= MOST_LABELLED:
            self._place_labels()

    @property
    def size(self) -> Point:
        return self.gap * (len(self.columns) - 1), 2 * max(n.y for c in self.columns for n in c)

    def at(self, node: Node) -> Point:
        return node.column * self.gap, node.y

    def beside(self, node: Node, distance: float) -> tuple[str, Point]:
        """Where a name that is too long for its circle goes: left, right or above."""
        x, y = self.at(node)
        if self.folded or 0 < node.column < len(self.columns) - 1:
            return "above", (x, y - distance)
        return ("right", (x + distance, y)) if node.column else ("left", (x - distance, y))

    def _links(self) -> list[Link]:
        home = {unit: node for node in self.nodes for unit in node.units}
        between: dict[tuple[Node, Node], list[Connection]] = {}
        for unit, node in home.items():
            for weight in unit.incoming:
                if weight.source and home[weight.source] is not node:
                    between.setdefault((home[weight.source], node), []).append(weight)
        links = []
        for (sender, receiver), weights in between.items():
            bends = [Node([], column) for column in range(sender.column + 1, receiver.column)]
            for bend in bends:
                self.columns[bend.column].append(bend)
            links.append(Link(weights, [sender, *bends, receiver]))
            for earlier, later in pairwise(links[-1].route):
                later.before.append(earlier)
        return links

    def _arrange(self) -> None:
        """Units keep their order. Each bend goes into the gap nearest to where it comes from."""
        for column in self.columns:
            units = [node for node in column if node.units]
            bends = sorted((n for n in column if not n.units), key=lambda node: node.before[0].y)
            for place, node in enumerate(units):
                node.y = place - (len(units) - 1) / 2
            for bend in bends:
                bend.y = fmean(earlier.y for earlier in bend.before) - 1e-6
            column[:] = sorted(units + bends, key=lambda node: node.y)
            y = column[0].y = 0.0
            for above, node in pairwise(column):
                node.y = y = y + sum(0.5 if each.units else 0.16 for each in (above, node))
            for node in column:
                node.y -= y / 2
        # A low network has room to spare, which keeps the labels of crossing lines apart.
        stretch = {2: 1.7, 3: 1.3}.get(max(sum(bool(n.units) for n in c) for c in self.columns), 1)
        for node in (node for column in self.columns for node in column):
            node.y *= stretch

    def _curve(self, route: list[Node]) -> list[Point]:
        """Straight between neighbours. Through a bend it runs level, and so clears the units."""
        points = [self.at(route[0])]
        for start, end in pairwise(route):
            (x0, y0), (x1, y1) = self.at(start), self.at(end)
            first = y0 + (y1 - y0) / 3 if start.units else y0
            second = y1 - (y1 - y0) / 3 if end.units else y1
            for t in (n / 24 for n in range(1, 25)):
                y = (1 - t) ** 3 * y0 + 3 * t * (1 - t) * ((1 - t) * first + t * second) + t**3 * y1
                points.append((x0 + t * (x1 - x0), y))
        return points

    def _place_labels(self) -> None:
        """Each lies along its line, on the stretch that other lines and labels come least near."""
        taken: list[Point] = []
        for link in self.links:
            points = link.points
            others = [p for other in self.links if other is not link for p in other.points]
            others = [p for p in others if points[0][0] < p[0] < points[-1][0]]
            lines = [min(map(math.dist, repeat(p), others), default=1) for p in points]
            labels = [min(map(math.dist, repeat(p), taken), default=1) for p in points]
            room = {
                n: 3 * min(*labels[n - 3 : n + 4], 0.16)
                + sum(min(gap, 0.15) for gap in lines[n - 3 : n + 4]) / 7
                - 0.01 * abs(n / (len(points) - 1) - 0.45)
                for n in range(7, len(points) - 7)
            }
            best = max(room, key=room.__getitem__)
            (x0, y0), (x1, y1) = points[best - 1], points[best + 1]
            link.label, link.angle = points[best], -math.degrees(math.atan2(y1 - y0, x1 - x0))
            taken += points[best - 3 : best + 4]


def _generations(network: UnitGraph) -> list[list[Unit]]:
    """By the longest path to each unit, but with the outputs that feed nothing all at the end."""
    depth = depths(network)
    last = max(depth.values())
    generations: list[list[Unit]] = [[] for _ in range(last + 1)]
    for unit in network:
        generations[last if unit.set == "O" and not unit.outgoing else depth[unit]].append(unit)
    return [units for units in generations if units]
