"""A network with gates, painted as a lecture draws it: values above wires, gradients below."""

from collections.abc import Iterator
from functools import cached_property

from neurosim.errors import DomainError, InputError
from neurosim.explain.partials import Derivatives
from neurosim.explain.quantity import Quantity
from neurosim.explain.values import State
from neurosim.model.unit import Connection, Unit
from neurosim.reports.pictures.circuit_positions import Circuit, Part, Wire, place_of
from neurosim.reports.pictures.network_picture import (
    SIGNS_KEY,
    Numbers,
    Painter,
    Subject,
    addresses_of,
    own_name,
)
from neurosim.reports.pictures.shapes import (
    DROPPED,
    FAINT,
    FILLS,
    GRADIENT,
    INK,
    VALUE,
    Disc,
    Label,
    Line,
    Scene,
    text_width,
)

WIRE, PARAMETER = "#444444", "#DDEEF8"
NUMBER_SIZE, TIP, MARGIN, NARROWEST = 14, 10, 16, 480


def _gradient_at(unit: Unit) -> Quantity:
    return Quantity("x" if unit.set == "I" else "y", (unit.name,), "gradient")


def _gradient(unit: Unit, state: State) -> float | None:
    """None until the backward phase has brought it there."""
    if all(output.delta is None for output in state.scheduler.outputs):
        return None
    try:
        gradient = state.peek(_gradient_at(unit))
    except (InputError, DomainError):
        return None  # It is infinite, as at an output of exactly 0 under cross-entropy.
    return gradient if isinstance(gradient, float) else None


class CircuitPainter(Painter):
    @cached_property
    def circuit(self) -> Circuit:
        return Circuit(self.notation.network, text_width("0" * (self.digits + 5), NUMBER_SIZE))

    def subjects(self) -> dict[str, Subject]:
        found = {}
        for n, part in enumerate(self.circuit.parts):
            if part.unit:
                found[f"u{n}"] = Subject(part.unit.name, self._addresses([part.unit]))
            elif part.leaf and part.leaf.parameter.name:
                found[f"u{n}"] = Subject(part.leaf.sender, addresses_of(part.leaf))
        for n, connection in enumerate(wire.connection for wire in self.circuit.wires):
            if connection.source or connection.parameter.name:
                carried = [(connection.sender,)] if connection.unit.gate else []
                title = f"{connection.sender} → {connection.unit.name}"
                found[f"w{n}"] = Subject(title, addresses_of(connection) + carried)
        return found

    def gradients_shown(self, state: State) -> list[Quantity]:
        units = reversed(self.notation.network.order())
        return [_gradient_at(unit) for unit in units if _gradient(unit, state) is not None]

    def _paint(self, numbers: Numbers) -> Scene:
        circuit, scene, scale = self.circuit, Scene(), self._scale(numbers)
        for n, wire in enumerate(circuit.wires):
            if wire.connection.unit.gate:
                scene.lines.append(Line(f"w{n}", wire.points, WIRE, 1.5, False, TIP))
            else:
                branch = wire.points[1:]  # The trunk before it carries the value unweighted.
                line = self._weight_line(f"w{n}", branch, wire.connection, numbers, scale)
                scene.lines.append(line)
            scene.labels += self._captions(f"w{n}", wire, numbers)
        for n, part in enumerate(circuit.parts):
            self._paint_part(scene, f"u{n}", part, numbers)
        width = max(circuit.right + 2 * MARGIN + 24, NARROWEST)
        top = circuit.top - MARGIN
        scene.box = (circuit.right - width) / 2, top, width, circuit.bottom + 6 - top
        key = "Above a wire is its value. Below is its gradient."
        self._write_below(scene, "key", key + " → is the update." * numbers.moved, FAINT, 13)
        if any(not wire.connection.unit.gate for wire in circuit.wires):
            self._write_below(scene, "weights-key", f"Weights: {SIGNS_KEY.lower()}", FAINT, 13)
        self._add_up_shares(scene, numbers)
        return scene

    def _captions(self, id: str, wire: Wire, numbers: Numbers) -> Iterator[Label]:
        if wire.caption is None:
            return
        connection, (left, right, y) = (
            wire.connection,
            (wire.caption.x, wire.caption.end, wire.caption.y),
        )
        if connection.unit.gate is None:
            text = self._valued(own_name(self.notation, connection), connection, numbers)
            yield _along(f"{id}-value", left, right, y - 12, text, INK)
            return
        if place := place_of(connection):
            yield Label(f"{id}-place", (right, y - 9), place, FAINT, 12, anchor="end", haloed=False)
        if wire.branches:
            yield _along(
                f"{id}-share", left, right, y + 12, self._share(connection, numbers), GRADIENT
            )

    def _paint_part(self, scene: Scene, id: str, part: Part, numbers: Numbers) -> None:
        unit, leaf, (x, y) = part.unit, part.leaf, part.centre
        dropped = unit is not None and numbers.drops(unit)
        fill = FILLS[unit.set] if unit else PARAMETER if leaf and leaf.parameter.name else "#FFFFFF"
        shape = part.radius, part.stretch, part.boxed, dropped
        scene.discs.append(Disc(id, (x, y), DROPPED if dropped else fill, part.name, *shape))
        end, below, value, gradient = part.end, "", "", ""
        if unit:
            # A wire into a gate is drawn from its sender, trunk and all.
            if not any(connection.unit.gate for connection in unit.outgoing):
                tip = TIP if unit.set == "O" and not unit.outgoing else 1e-3
                trunk = [(part.right, y), (end, y)]
                scene.lines.append(Line(f"{id}-trunk", trunk, WIRE, 1.5, False, tip))
                end -= tip
            value = "" if numbers.state is None or unit.y is None else self._number(unit.y)
            if numbers.state and (known := _gradient(unit, numbers.state)) is not None:
                gradient = self._number(known)
            below = (part.name + ", dropped" * dropped) * bool(unit.gate)
        elif leaf and leaf.parameter.name:
            value = self._number(numbers.used[self.index[leaf]])
            gradient, below = self._share(leaf, numbers), self._update(leaf, numbers)
        end = min(end, part.right + self.circuit.room + 10)
        scene.labels += [
            _along(f"{id}-value", part.right, end, y - 11, value, VALUE),
            _along(f"{id}-gradient", part.right, end, y + 12, gradient, GRADIENT),
        ]
        if unit and unit.bias:
            lines = self._readings([unit]) if numbers.state else [""] * 3
            scene.labels += self._inside(id, (x, y), part.mark, lines)
            scene.labels += self._bias(id, unit, (x, y), numbers)
            if not part.mark:
                scene.labels.append(_under(f"{id}-name", part, y - part.radius - 11, part.name))
        else:
            size = 24 if len(part.mark) == 1 and not part.boxed else 16
            scene.labels.append(Label(f"{id}-mark", (x, y), part.mark, size=size, haloed=False))
            scene.labels.append(_under(f"{id}-name", part, y + part.radius + 11, below))

    def _share(self, connection: Connection, numbers: Numbers) -> str:
        if numbers.state is None:
            return ""
        share = Derivatives(numbers.state.scheduler, None).along(connection)
        return "" if share is None else self._number(share + 0.0)


def _along(id: str, left: float, right: float, y: float, text: str, colour: str) -> Label:
    size = min(NUMBER_SIZE, round((right - left) / text_width(text or " ", 1), 1))
    return Label(id, ((left + right) / 2, y), text, colour, size, haloed=False)


def _under(id: str, part: Part, y: float, text: str) -> Label:
    """A long name runs to the right, clear of the wires that come in."""
    is_long = len(part.name) > 6 or part.boxed
    x, anchor = (part.x, "start") if is_long else (part.centre[0], "middle")
    is_step = part.unit is None or bool(part.unit.part_of)
    colour = FAINT if is_step else INK
    return Label(id, (x, y), text, colour, 13, not is_step, anchor=anchor, haloed=False)
