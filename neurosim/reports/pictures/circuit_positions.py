"""Where the gates, leaves and wires of a circuit go, in pixels, whatever draws it.

A level trunk leaves each part, with room for its value and gradient. Wires branch from its end.
"""

from dataclasses import dataclass, field
from itertools import accumulate, pairwise
from statistics import fmean

from neurosim.maths.syntax import symbols
from neurosim.model.network import UnitGraph
from neurosim.model.structure import depths
from neurosim.model.unit import Connection, Unit
from neurosim.reports.pictures.shapes import RADIUS, Point, shortened, text_width, trimmed
from neurosim.reports.pictures.unit_positions import (
    MOST_COLUMNS,
    MOST_IN_A_COLUMN,
    MOST_LABELLED,
    MOST_LINKS,
)

MOST_DEEP = 40
GATE_RADIUS, LEAF_RADIUS = 21, 15
SLANT = 0.45
"""The least that a wire goes across for each pixel down, which keeps it clear of other parts."""


def is_circuit(network: UnitGraph) -> bool:
    """Whether it has gates, and is small enough to draw them. A larger one is sure to be folded."""
    return (
        len(network) <= MOST_COLUMNS * MOST_IN_A_COLUMN
        and network.connections <= MOST_LINKS
        and any(unit.gate for unit in network)
        and max(depths(network).values()) <= MOST_DEEP
    )


def mark_of(unit: Unit) -> str:
    """What is written on a gate."""
    assert unit.gate is not None
    sign, f = unit.gate.sign or unit.gate.name, unit.activation
    passes_on = unit.gate.name == "add" and len(unit.incoming) == 1
    if str(f) == "linear":
        return "=" if passes_on else sign
    after = f"^{f.constants['exponent']:g}".replace("-", "−") if f.name == "power" else str(f)
    return after if passes_on else f"{sign} then {after}"


def place_of(connection: Connection) -> str:
    """Which operand it is, where the gate treats its first unlike the rest."""
    unit = connection.unit
    if unit.gate is None or not {"first", "rest"}.intersection(symbols(unit.gate.z)):
        return ""
    n = unit.incoming.index(connection) + 1
    return f"{n}{'th' if n // 10 == 1 else {1: 'st', 2: 'nd', 3: 'rd'}.get(n % 10, 'th')}"


@dataclass(eq=False, kw_only=True)
class Spot:
    """A place in a column. On its own it is a level stretch of a wire."""

    column: int
    width: float = 0.0
    height: float = 14.0
    x: float = 0.0
    """Of its left end."""
    y: float = 0.0
    end: float = 0.0
    """Where its column ends."""
    before: "list[Spot]" = field(default_factory=list)
    after: "list[Spot]" = field(default_factory=list)
    loose: bool = False
    """Whether it only brings in a leaf or an input, and so gives way to the main line."""


@dataclass(eq=False, kw_only=True)
class Part(Spot):
    """A unit, or the leaf for one use of a parameter or a number."""

    unit: Unit | None
    leaf: Connection | None = None
    name: str
    mark: str
    """What is written on it. Its name goes outside, unless that is the same."""
    radius: float
    stretch: float

    @property
    def boxed(self) -> bool:
        return self.unit is None or self.unit.set == "I"

    @property
    def right(self) -> float:
        return self.x + 2 * self.radius + self.stretch

    @property
    def centre(self) -> Point:
        return (self.x + self.right) / 2, self.y


@dataclass(eq=False)
class Wire:
    connection: Connection
    sender: Part
    receiver: Part
    bends: list[Spot] = field(default_factory=list)
    caption: Spot | None = None
    """The last bend, if anything is written there."""

    @property
    def branches(self) -> bool:
        """Whether it carries only a share of its sender's gradient."""
        source = self.connection.source
        return source is not None and (len(source.outgoing) > 1 or source.set == "O")

    @property
    def points(self) -> list[Point]:
        sender, receiver = self.sender, self.receiver
        points = [(sender.right, sender.y)]
        for spot in (sender, *self.bends):
            points += [(spot.x, spot.y)] * (spot is not sender) + [(spot.end, spot.y)]
        return trimmed([*points, (receiver.x + receiver.radius, receiver.y)], receiver.radius + 2)


class Circuit:
    def __init__(self, network: UnitGraph, room: float, with_pass: bool = True) -> None:
        """`room` is the width of a number. Without a pass, only what is given needs any."""
        self.room, self.with_pass = room, with_pass
        weights = sum(len(unit.incoming) for unit in network if not unit.gate)
        self.labels_weights = weights <= MOST_LABELLED
        column = _columns(network)
        units = {unit: self._unit_part(unit, column[unit]) for unit in network}
        self.parts = list(units.values())
        self.wires: list[Wire] = []
        for unit, part in units.items():
            for connection in unit.incoming:
                if connection.source is None:
                    self.parts.append(self._leaf(connection, part.column - 2))
                sender = units[connection.source] if connection.source else self.parts[-1]
                self.wires.append(Wire(connection, sender, part))
        self._thread()
        spots = [*self.parts, *(bend for wire in self.wires for bend in wire.bends)]
        taken = sorted({spot.column for spot in spots})
        columns = [[spot for spot in spots if spot.column == n] for n in taken]
        _order(columns)
        _straighten(columns)
        self.right = _space(columns)
        self.top = min(spot.y - spot.height / 2 for spot in spots)
        self.bottom = max(spot.y + spot.height / 2 for spot in spots)

    def _unit_part(self, unit: Unit, column: int) -> Part:
        name = shortened(unit.name)
        if unit.set == "I":
            mark, radius, height = name, LEAF_RADIUS, 58
        elif unit.gate:
            mark, radius, height = mark_of(unit), GATE_RADIUS, 84
        else:
            mark = name if len(name) <= (8 if self.with_pass else 4) else ""
            radius, height = (RADIUS, 156) if self.with_pass else (GATE_RADIUS + 5, 100)
        stretch = _stretch(mark, radius)
        trunk = self.room if self.with_pass else 8
        if not unit.outgoing and unit.set == "O":
            trunk += 24  # For its arrowhead.
        width = max(2 * radius + stretch + trunk, text_width(name, 14))
        return Part(
            column=column,
            width=width,
            height=height,
            loose=unit.set == "I",
            unit=unit,
            name=name,
            mark=mark,
            radius=radius,
            stretch=stretch,
        )

    def _leaf(self, connection: Connection, column: int) -> Part:
        named = connection.parameter.name
        name = shortened(connection.sender) if named else connection.sender.replace("-", "−")
        stretch = _stretch(name, LEAF_RADIUS)
        width = 2 * LEAF_RADIUS + stretch + (self.room if named else 8)
        return Part(
            column=column,
            width=width,
            height=68 if named else 44,
            loose=True,
            unit=None,
            leaf=connection,
            name=name,
            mark=name,
            radius=LEAF_RADIUS,
            stretch=stretch,
        )

    def _caption_width(self, wire: Wire) -> float:
        connection = wire.connection
        if connection.unit.gate is None:
            name = text_width(f"{connection.parameter.name or 'w1'} = ", 13)
            return self.labels_weights * (name + self.room * (1.6 if self.with_pass else 0.8))
        return self.room if wire.branches and self.with_pass else 26 * bool(place_of(connection))

    def _thread(self) -> None:
        """Parts stand in the even columns. An odd one is used only if a caption needs it."""
        widths = {wire: self._caption_width(wire) for wire in self.wires}
        needed = {
            wire.receiver.column - 1
            for wire in self.wires
            if widths[wire] or _is_repeated(wire.connection)
        }
        for wire in self.wires:
            passed = range(wire.sender.column + 1, wire.receiver.column)
            wire.bends = [
                Spot(column=n, loose=wire.sender.loose) for n in passed if n % 2 == 0 or n in needed
            ]
            if widths[wire]:
                wire.caption = wire.bends[-1]
                wire.caption.width, wire.caption.height = widths[wire], 44
            elif _is_repeated(wire.connection):
                wire.bends[-1].height = 36
            for earlier, later in pairwise([wire.sender, *wire.bends, wire.receiver]):
                earlier.after.append(later)
                later.before.append(earlier)


def _is_repeated(connection: Connection) -> bool:
    source = connection.source
    return source is not None and sum(c.source is source for c in connection.unit.incoming) > 1


def _stretch(mark: str, radius: float) -> float:
    return max(round(text_width(mark) + 12 - 2 * radius), 0) if len(mark) > 1 else 0


def _columns(network: UnitGraph) -> dict[Unit, int]:
    """Each unit as late as it can be, so that a formula's terms stand beside their gates."""
    depth, column = depths(network), dict[Unit, int]()
    for unit in reversed(network.order()):
        fed = [column[connection.unit] - 2 for connection in unit.outgoing]
        column[unit] = min(fed, default=2 * depth[unit])
    return column


def _order(columns: list[list[Spot]]) -> None:
    """By what each feeds, so that a gate's operands come in from the top down."""

    def rank(spot: Spot) -> float:
        places = [to.y + to.before.index(spot) / len(to.before) for to in spot.after]
        return fmean(places) if places else float("inf")

    for column in reversed(columns):
        column.sort(key=rank)
        for place, spot in enumerate(column):
            spot.y = place


def _straighten(columns: list[list[Spot]]) -> None:
    """Each spot goes as near level with its neighbours as the others in its column allow."""
    for _ in range(8):
        for column in reversed(columns):
            _settle(column, [_level(spot, spot.after) for spot in column])
        for column in columns:
            _settle(column, [_level(spot, spot.before or spot.after) for spot in column])


def _level(spot: Spot, neighbours: list[Spot]) -> float:
    firm = [each for each in neighbours if not each.loose]
    return fmean(each.y for each in firm or neighbours or [spot])


def _settle(column: list[Spot], wanted: list[float]) -> None:
    """Spots that would overlap move as a group, to the mean of where they want to be."""
    offsets = [*accumulate(((a.height + b.height) / 2 for a, b in pairwise(column)), initial=0.0)]
    groups: list[tuple[float, float, int]] = []
    for spot, y, offset in zip(column, wanted, offsets, strict=True):
        top, weight, size = y - offset, 1e-4 if spot.loose else 1.0, 1
        while groups and groups[-1][0] > top:
            other, its_weight, its_size = groups.pop()
            top = (top * weight + other * its_weight) / (weight + its_weight)
            weight, size = weight + its_weight, size + its_size
        groups.append((top, weight, size))
    tops = [top for top, _, size in groups for _ in range(size)]
    for spot, top, offset in zip(column, tops, offsets, strict=True):
        spot.y = top + offset


def _space(columns: list[list[Spot]]) -> float:
    """Returns where the last column ends."""
    x = 0.0
    for column in columns:
        if drops := [abs(spot.y - earlier.y) for spot in column for earlier in spot.before]:
            x += max(SLANT * max(drops), 22)
        end = x + max(spot.width for spot in column)
        for spot in column:
            spot.x, spot.end = x, end
        x = end
    return x
