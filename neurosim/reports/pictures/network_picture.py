"""A network of weighted units, painted as shapes."""

import math
from collections.abc import Iterator, Sequence
from functools import cached_property
from statistics import fmean
from typing import NamedTuple

from neurosim.errors import counted
from neurosim.explain.notation import Notation
from neurosim.explain.quantity import Quantity
from neurosim.explain.values import State
from neurosim.model.structure import Address, connections_of
from neurosim.model.unit import Connection, Parameter, Unit
from neurosim.reports.numbers import number
from neurosim.reports.pictures.shapes import (
    DROPPED,
    FAINT,
    FILLS,
    GRADIENT,
    LETTER,
    NEGATIVE,
    POSITIVE,
    RADIUS,
    SPACING,
    TYPE,
    Disc,
    Label,
    Line,
    Point,
    Scene,
    shortened,
    text_width,
    trimmed,
)
from neurosim.reports.pictures.unit_positions import Diagram, Link, Node

MOST_TIED = 16
MOST_SHARES = 4
SIGNS_KEY = "Solid blue is positive, dashed orange negative."


class Numbers(NamedTuple):
    """What one picture shows."""

    state: State | None
    """If its units hold a pass."""
    used: Sequence[float]
    """On each connection, in that pass."""
    now: Sequence[float]

    @property
    def moved(self) -> bool:
        return self.state is not None and list(self.used) != list(self.now)

    def drops(self, unit: Unit) -> bool:
        return self.state is not None and unit.mask == 0


class Subject(NamedTuple):
    """What a shape stands for."""

    title: str
    addresses: list[Address]
    """Of the quantities whose working belongs to it."""


def own_name(notation: Notation, connection: Connection) -> str | None:
    """A weight's or bias's label, or else its parameter's name."""
    return notation.label(Quantity.at(connection)) or connection.parameter.name


def addresses_of(connection: Connection) -> list[Address]:
    name = connection.parameter.name
    return [connection.address, (name,)] if name else [connection.address]


class Painter:
    """Lays a network out once, and paints it in any state."""

    def __init__(self, notation: Notation, digits: int = 4, biases: bool = True) -> None:
        self.notation, self.digits, self.biases = notation, digits, biases
        self.index = {
            connection: n for n, connection in enumerate(connections_of(notation.network))
        }

    @cached_property
    def diagram(self) -> Diagram:
        return Diagram(self.notation.network)

    def subjects(self) -> dict[str, Subject]:
        """By the id of each shape, with the units first."""
        found = {}
        for n, node in enumerate(self.diagram.nodes):
            found[f"u{n}"] = Subject(node.name, self._addresses(node.units))
        for n, link in enumerate(self.diagram.links):
            title = f"{link.route[0].name} → {link.route[-1].name}"
            found[f"w{n}"] = Subject(title, [a for w in link.weights for a in addresses_of(w)])
        return found

    def _addresses(self, units: list[Unit]) -> list[Address]:
        biases = [a for unit in units if unit.bias for a in addresses_of(unit.bias)]
        return [*((unit.name,) for unit in units), *biases]

    def gradients_shown(self, state: State) -> list[Quantity]:
        """Those in the picture that units do not keep."""
        return []

    def scene(self, state: State | None = None, weights: Sequence[float] | None = None) -> Scene:
        """With the last pass of `state`, if there is one, and any weight that has moved since."""
        now = weights or [connection.parameter.value for connection in self.index]
        last = state.scheduler.last if state else None
        return self._paint(Numbers(state, last.weights, now) if last else Numbers(None, now, now))

    def _paint(self, numbers: Numbers) -> Scene:
        scene, scale = Scene(), self._scale(numbers)
        for n, link in enumerate(self.diagram.links):
            self._paint_link(scene, f"w{n}", link, numbers, scale)
        for n, node in enumerate(self.diagram.nodes):
            x, y = (SPACING * value for value in self.diagram.at(node))
            dropped = all(map(numbers.drops, node.units))
            fill = DROPPED if dropped else FILLS[node.units[0].set]
            scene.discs.append(Disc(f"u{n}", (x, y), fill, node.name, dashed=dropped))
            scene.labels += self._unit_labels(f"u{n}", node, (x, y), numbers)
        self._frame(scene)
        if self.diagram.folded:
            key = "Each disc is a whole generation of units."
        else:
            key = SIGNS_KEY + " → is the update." * numbers.moved
        self._write_below(scene, "key", key, FAINT, 13)
        self._add_up_shares(scene, numbers)
        return scene

    def _number(self, value: float) -> str:
        return "?" if math.isnan(value) else number(value, self.digits).replace("-", "−")

    def _update(self, connection: Connection, numbers: Numbers) -> str:
        used, now = numbers.used[n := self.index[connection]], numbers.now[n]
        return f"→ {self._number(now)}" if used != now and not math.isnan(now) else ""

    def _valued(self, name: str | None, connection: Connection, numbers: Numbers) -> str:
        value = self._number(numbers.used[self.index[connection]])
        return f"{f'{name} = ' * bool(name)}{value} {self._update(connection, numbers)}".rstrip()

    def _scale(self, numbers: Numbers) -> float:
        """The weight that gets the thickest line."""
        pairs = zip(self.index, numbers.used, strict=True)
        return max([1.0, *(abs(value) for w, value in pairs if w.source)])

    def _weight_line(
        self, id: str, points: list[Point], weight: Connection, numbers: Numbers, scale: float
    ) -> Line:
        if math.isnan(W := numbers.now[self.index[weight]]):
            return Line(id, points, FAINT, 1.5, dashed=False)
        colour = NEGATIVE if W < 0 else POSITIVE
        if numbers.drops(weight.unit) or (weight.source and numbers.drops(weight.source)):
            colour = DROPPED
        return Line(id, points, colour, round(0.8 + 4 * min(abs(W) / scale, 1), 1), W < 0)

    def _paint_link(
        self, scene: Scene, id: str, link: Link, numbers: Numbers, scale: float
    ) -> None:
        points = [(SPACING * x, SPACING * y) for x, y in link.points]
        points = trimmed(trimmed(points[::-1], RADIUS)[::-1], RADIUS + 2)
        points = points if len(link.route) > 2 else [points[0], points[-1]]
        if weight := link.weight:
            scene.lines.append(self._weight_line(id, points, weight, numbers, scale))
            text = self._valued(own_name(self.notation, weight), weight, numbers)
        else:
            scene.lines.append(Line(id, points, FAINT, 5.0 if link.weights[1:] else 1.5, False))
            text = link.count
        if link.label:
            at = SPACING * link.label[0], SPACING * link.label[1]
            size = max(min(TYPE, 255 // len(text)), 1)
            scene.labels.append(Label(f"{id}-value", at, text, size=size, angle=link.angle))

    def _unit_labels(self, id: str, node: Node, at: Point, numbers: Numbers) -> Iterator[Label]:
        lines = self._readings(node.units) if numbers.state else [""] * 3
        if len(node.units) > 1:
            lines[0] = counted(len(node.units), "unit")
        if len(node.name) > 8 or len(node.units) > 1:
            side, (x, y) = self.diagram.beside(node, (RADIUS + 12) / SPACING)
            anchor = {"left": "end", "right": "start"}.get(side, "middle")
            spot = SPACING * x, SPACING * y
            yield Label(f"{id}-name", spot, shortened(node.name), bold=True, anchor=anchor)
            yield from self._inside(id, at, "", lines)
        else:
            yield from self._inside(id, at, node.name, lines)
        if len(node.units) == 1:
            yield from self._bias(id, node.units[0], at, numbers)

    def _inside(self, id: str, at: Point, name: str, lines: list[str]) -> Iterator[Label]:
        x, y = at
        if name:
            spot = x, y - 28 if any(lines) else y
            yield Label(f"{id}-name", spot, name, size=17, bold=True, haloed=False)
        top = y - 7 if name else y - 18
        for n, text in enumerate(lines):
            size = min(14.5, (1.75 - 0.25 * (n == 2)) * RADIUS / (LETTER * max(len(text), 1)))
            yield Label(f"{id}-{n}", (x, top + 17 * n), text, size=round(size, 1), haloed=False)

    def _bias(self, id: str, unit: Unit, at: Point, numbers: Numbers) -> Iterator[Label]:
        if self.biases and unit.bias:
            name = unit.bias.parameter.name or self.notation.symbol("b")
            text = self._valued(name, unit.bias, numbers)
            yield Label(f"{id}-bias", (at[0], at[1] + RADIUS + 13), text, FAINT, 14)

    def _readings(self, units: list[Unit]) -> list[str]:
        unit, symbol = units[0], self.notation.symbol

        def reading(name: str) -> str:
            value = getattr(unit, name)
            sign = self.notation.sign(Quantity(name))
            text = "" if value is None else f"{symbol(name)} {self._number(sign * value)}"
            return f"{text}, dropped" if text and name == "y" and unit.mask == 0 else text

        if len(units) == 1:
            names = ("", "x", "") if unit.set == "I" else ("s", "y", "delta")
            return [name and reading(name) for name in names]
        ys = [each.y for each in units if each.y is not None]
        deltas = [abs(each.delta) for each in units if each.delta is not None]
        means = [(symbol("y"), ys), (f"|{symbol('delta')}|", deltas)]
        return ["", *(f"{name} ≈ {fmean(values):.2g}" if values else "" for name, values in means)]

    def _frame(self, scene: Scene) -> None:
        xs = [x for disc in scene.discs for x in (disc.centre[0] - 90, disc.centre[0] + 90)]
        ys = [y for disc in scene.discs for y in (disc.centre[1] - 78, disc.centre[1] + 82)]
        ys += [y + margin for line in scene.lines for _, y in line.points for margin in (-20, 20)]
        for label in (label for label in scene.labels if label.id.endswith("name")):
            width = 1.15 * text_width(label.text, label.size) + 12
            left = {"end": 1, "middle": 0.5, "start": 0}[label.anchor]
            xs += [label.at[0] - left * width, label.at[0] + (1 - left) * width]
        scene.box = min(xs), min(ys), max(xs) - min(xs), max(ys) - min(ys)

    def _write_below(self, scene: Scene, id: str, text: str, colour: str, size: float) -> None:
        left, top, width, height = scene.box
        size = min(size, round(1.1 * width / text_width(text, 1), 1))
        scene.labels.append(Label(id, (left + width / 2, top + height + 10), text, colour, size))
        scene.box = left, top, width, height + 26

    def _add_up_shares(self, scene: Scene, numbers: Numbers) -> None:
        """A line for each parameter that is used more than once."""
        named = self.notation.network.named.values()
        tied = [p for p in named if p.uses[1:] and (self.biases or not p.is_bias)]
        for n, parameter in enumerate(tied[:MOST_TIED]):
            self._write_below(scene, f"tied{n}", self._sum(parameter, numbers), GRADIENT, 14)

    def _sum(self, parameter: Parameter, numbers: Numbers) -> str:
        gradient = Quantity.at(parameter, "gradient")
        total = numbers.state.peek(gradient) if numbers.state else None
        if not isinstance(total, float):
            return f"{parameter.name} is one number, used in {len(parameter.uses)} places."
        shares = [self._number(use.gradient or 0.0) for use in parameter.uses]
        terms = " + ".join(shares).replace("+ −", "− ")
        if len(shares) > MOST_SHARES:
            terms = f"the sum of {len(shares)} shares"
        return f"{self.notation.name(gradient)} = {terms} = {self._number(total)}"
