"""A scenario's updates as they come out one way: the right way, or with one cause."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from neurosim.data.rows import Rows
from neurosim.explain.notation import Notation
from neurosim.explain.partials import output_gradient
from neurosim.explain.quantity import Quantity
from neurosim.explain.replay import reenact
from neurosim.explain.tracing import Traced, Tracer, given
from neurosim.explain.values import parameter_of, read
from neurosim.marking.causes import Cause, Way
from neurosim.maths.decimals import rounded
from neurosim.maths.primitives import Equation
from neurosim.model import equations as eq
from neurosim.model.arithmetic import Owner
from neurosim.model.network import UnitGraph
from neurosim.model.recording import Pass, RecordingScheduler
from neurosim.model.settings import Settings
from neurosim.model.structure import connections_of, uncollected
from neurosim.model.unit import Connection, Parameter, Unit
from neurosim.training.story import Entry


class QuantityInUpdate(NamedTuple):
    """A quantity in the n-th update or, if `new`, after it on the same row."""

    quantity: Quantity
    update: int = 1
    new: bool = False

    def name(self, notation: Notation) -> str:
        return (
            "new " * self.new + notation.name(self.quantity) + f"@{self.update}" * (self.update > 1)
        )


def signal_from_gradient(slope: float, gradient: float) -> float:
    return -slope * gradient


class _Student(Tracer):
    def __init__(self, way: Way, network: UnitGraph, settings: Settings) -> None:
        self.way = way
        self.nodes: list[Traced] = []
        self.errors: dict[Unit, tuple[float, float]] = {}
        """Each unit's own and back terms."""
        self.by_output: dict[Owner, Traced] = {}
        self.batch_gradients: dict[Parameter, float] = {}
        super().__init__(network, settings)

    def configure(self, settings: Settings) -> None:
        # Rounding is applied afterwards, in each of the ways that people do it.
        if settings.round is not None or self.way.settings:
            settings = replace(settings, round=None, **self.way.settings)
        super().configure(settings)

    def _kept(self, node: Traced) -> Traced:
        self.nodes.append(node)
        return node

    def aside(self, equation: Equation, *operands: Any) -> Traced:
        """A number that has no name of its own."""
        return self._kept(super().compute("aside", None, equation, *operands))

    def compute(self, name: str, owner: Owner, equation: Equation, *operands: Any) -> Traced:
        if self.way.swap and (swapped := self.way.swap(self, name, owner, equation, operands)):
            equation, operands = swapped
        if equation is eq.error_signal and name == "delta" and isinstance(owner, Unit):
            # By way of ∂E/∂y, so that a student's own value for that is followed through.
            self.errors[owner] = operands[1:]
            self.by_output[owner] = self.aside(output_gradient, *operands[1:])
            equation, operands = signal_from_gradient, (operands[0], self.by_output[owner])
        self.nodes.append(node := super().compute(name, owner, equation, *operands))
        return node

    def assign(self, parameter: Parameter, value: float) -> None:
        parameter.value = self._kept(given(value, parameter))

    def present(self, row: Pass, x: Sequence[float]) -> None:
        fresh = zip([*x, *(row.d or ())], [*self.inputs[: len(x)], *self.outputs], strict=False)
        nodes = [self._kept(Traced.of(v, "d" if u.set == "O" else "x", u)) for v, u in fresh]
        self.start_forward(nodes[: len(x)], nodes[len(x) :] or None, dropped=row.dropped)

    def masks(self, dropped: Collection[str]) -> dict[Unit, float]:
        return RecordingScheduler.masks(self, dropped)

    def line_up_update(self) -> None:
        super().line_up_update()
        self.batch_gradients = dict(
            zip(self.learners.all, self.updater.reduced(self, self.learners.all), strict=True)
        )

    def look_again(self) -> None:
        """Both passes on the same row with the new weights, leaving nothing gathered."""
        assert self.last is not None
        context = self.context
        self.start_forward(self.last.x, self.last.d, dropped=self.last.dropped)
        self.finish()
        self.start_backward()
        self.finish()
        self.context, self.rows_gathered, self.batch = context, 0, []

    def node(self, quantity: Quantity, new: bool) -> tuple[object, int]:
        """With −1 if the quantity is minus that number."""
        if quantity.form == "batch":
            return self.batch_gradients.get(parameter_of(self, quantity)), 1
        if quantity.is_parameter and not quantity.form and not new:
            quantity = Quantity(quantity.symbol, quantity.units, "old")
        if (
            quantity.form == "gradient"
            and not quantity.share
            and self.settings.follows_gradient
            and not quantity.is_parameter
        ):
            unit = self.network[quantity.units[-1]]
            if quantity.symbol == "s":
                return unit.delta, -1
            if quantity.symbol == "y" and unit in self.by_output:
                return self.by_output[unit], 1
        return read(self, quantity), 1


def _regrouped(entry: Entry, batch: object, rows: Rows) -> list[Entry]:
    """One update as it goes under another batch size: row by row, or with all the rows at once."""
    update, first = entry.update, entry.update.passes[0]
    if batch == 1:
        groups = [[each] for each in update.passes]
    elif update.rows == 1 and 1 < len(rows) <= 100 and len(first.x) == len(rows[0].x):
        groups = [[replace(first, x=row.x, d=row.d) for row in rows]]
    else:
        return [entry]
    # Marked as unchanged in between, so that the follower carries its own weights on.
    afters = [*[first.weights] * (len(groups) - 1), entry.after]
    return [Entry(replace(update, passes=g), a, g) for g, a in zip(groups, afters, strict=True)]


class Calculation:
    """The numbers in the order computed. Operands are places in that list."""

    @uncollected()
    def __init__(
        self,
        entries: list[Entry],
        keys: Iterable[QuantityInUpdate],
        notation: Notation,
        rows: Rows,
        cause: Cause | None = None,
        way: Way | None = None,
    ) -> None:
        self.cause, self.way = cause, (way := way or Way())
        student = _Student(way, notation.network, entries[0].update.settings)
        batch = way.settings.get("batch")
        stages = [_regrouped(entry, batch, rows) if batch else [entry] for entry in entries]
        following = reenact(student, student, [entry for stage in stages for entry in stage])
        found: dict[QuantityInUpdate, tuple[object, int]] = {}
        keys = list(keys)
        for update, stage in enumerate(stages, start=1):
            for _ in stage:
                next(following)
            for new in (False, True):
                asked = [key for key in keys if (key.update, key.new) == (update, new)]
                if new and not stage[-1].update.rows:
                    continue
                if new and any(key.quantity.phase for key in asked):
                    student.look_again()
                found |= {key: student.node(key.quantity, new) for key in asked}

        self.nodes = student.nodes
        place = {id(node): number for number, node in enumerate(self.nodes)}
        self.constants: list[float] = []

        def placed(operand: Any) -> Any:
            if (number := place.get(id(operand))) is not None:
                return number
            if isinstance(operand, list):
                return [*map(placed, operand)]
            self.constants.append(float(operand))
            return -len(self.constants)

        self.steps = [(node.equation, [*map(placed, node.operands)]) for node in self.nodes]
        self.places: dict[QuantityInUpdate, tuple[int, int]] = {}
        """Where each key's number is, and the sign that it is written with."""
        for key, (node, sign) in found.items():
            if isinstance(node, float):
                flipped = key.quantity.symbol in way.flips and not key.quantity.form
                sign *= notation.sign(key.quantity) * (-1 if flipped else 1)
                self.places[key] = placed(node), sign
        self.exact = [*map(float, self.nodes), *self.constants[::-1]]
        self._rounded: dict[tuple[tuple[str, int], ...], list[float]] = {}

    def value(self, key: QuantityInUpdate, values: list[float] | None = None) -> float:
        place, sign = self.places[key]
        return sign * (values or self.exact)[place] + 0.0

    def worked(
        self, places: Mapping[str, int], taken: Mapping[int, float] | None = None
    ) -> list[float]:
        """Every number, rounding these quantities on the way, or going on from those `taken`."""
        style = tuple(places.items())
        if taken or style not in self._rounded:
            values = list(self.exact)
            for number, (equation, operands) in enumerate(self.steps):
                if taken and number in taken:
                    values[number] = taken[number]
                elif equation:
                    value, name = (
                        applied(equation, arguments(values, operands)),
                        self.nodes[number].name,
                    )
                    values[number] = rounded(value, places[name]) if name in places else value
            if taken:
                return values
            self._rounded[style] = values
        return self._rounded[style]

    def ancestors(self, place: int, stop: Iterable[int] = ()) -> list[int]:
        """What a number was computed from, in order, not looking behind any in `stop`."""
        found, stop = {place}, set(stop) - {place}
        for number in range(place, -1, -1):
            if number in found and number not in stop:
                found.update(flat(self.steps[number][1]))
        return sorted(number for number in found - stop if number >= 0)


def flat(operands: list[int | list[int]]) -> Iterator[int]:
    for operand in operands:
        yield from operand if isinstance(operand, list) else [operand]


def arguments(values: list[float], operands: list[Any]) -> list[Any]:
    return [values[n] if n.__class__ is int else [values[m] for m in n] for n in operands]


def applied(equation: Equation, operands: list[Any]) -> float:
    """A student's numbers may be wild enough to overflow. They are then just very wrong."""
    try:
        value = equation(*operands)
    except (ArithmeticError, ValueError):
        return 1e100
    return value if not isinstance(value, complex) and abs(value) < 1e100 else 1e100


def usual_keys(notation: Notation, updates: int, learnt_biases: bool) -> list[QuantityInUpdate]:
    """All that a hand-worked update might hold."""
    network, keys = notation.network, []
    uses = (c for c in connections_of(network) if c.parameter.uses and not c.parameter.name)
    weights: list[Parameter | Connection] = [
        *network.named.values(),
        *(use for use in uses if use.source or learnt_biases),
    ]
    for n in range(1, updates + 1):
        quantities = [
            Quantity(s, (u.name,)) for u in network.order() if u.set != "I" for s in "zsy"
        ]
        quantities += [Quantity(symbol, (name,)) for name in network.O for symbol in "eE"]
        quantities.append(Quantity("E"))
        quantities += [
            Quantity(s, (u.name,)) for u in network.units("HO") for s in ("slope", "delta")
        ]
        quantities += [Quantity.at(w, form) for form in ("gradient", "change") for w in weights]
        keys += [QuantityInUpdate(q, n) for q in quantities] + [
            QuantityInUpdate(Quantity.at(w), n, True) for w in weights
        ]
    return keys
