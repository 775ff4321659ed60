"""Replaying a pass or an update so that every number remembers where it came from."""

from collections.abc import Collection, Sequence
from typing import Self

from neurosim.errors import counted
from neurosim.explain.quantity import Quantity
from neurosim.maths.primitives import Equation, Vector, total
from neurosim.maths.syntax import Operand
from neurosim.model.arithmetic import Owner
from neurosim.model.network import UnitGraph
from neurosim.model.recording import Pass, RecordingScheduler, UpdateStart
from neurosim.model.scheduler import Phase
from neurosim.model.settings import Settings
from neurosim.model.structure import copy_of
from neurosim.model.unit import Connection, Parameter, Unit

GATHERED = "gathered", "mean", "clipped", "decayed"
"""The stages of g, on its way from the rows' gradients to the optimizer."""


class Traced(float):
    """A number with its name and owner and, unless it was given, its equation and operands."""

    __slots__ = "equation", "name", "operands", "owner", "phase", "places", "row", "top"
    name: str
    owner: Owner
    equation: Equation | None
    operands: tuple[Operand, ...]
    phase: Phase | None
    places: int | None
    """The decimals that it was rounded to."""
    row: int | None
    """Its row's place in a batch."""
    top: Quantity | None
    """What it is a derivative of, if that is not E."""

    @classmethod
    def of(
        cls,
        value: float,
        name: str,
        owner: Owner = None,
        equation: Equation | None = None,
        operands: tuple[Operand, ...] = (),
        row: int | None = None,
    ) -> Self:
        node = cls(value)
        node.name, node.owner, node.equation, node.operands = name, owner, equation, operands
        node.row, node.places, node.top, node.phase = row, None, None, None
        return node

    @property
    def quantity(self) -> Quantity:
        """The name that it goes by."""
        name, owner = self.name, self.owner
        if isinstance(owner, Connection | Parameter):
            if name in ("gradient", "correction", "share"):
                return Quantity.at(owner).derivative_of(self.top)
            if name in ("W", "b"):
                return Quantity.at(owner, "new" if self.equation else "")
            if form := {"change": "change", "last change": "last", "batch": "batch"}.get(name):
                return Quantity.at(owner, form)
            form, _, symbol = ("g" if name in GATHERED else name).rpartition(" ")
            return Quantity(symbol, Quantity.at(owner).units, form and "old")
        units = (owner.name,) if owner else ()
        if name in ("dE/dy", "dE/ds", "share"):
            return Quantity("y" if name == "dE/dy" else "s", units).derivative_of(self.top)
        return Quantity("delta" if name == "signal" else name, units)


def given(value: float, parameter: Parameter) -> Traced:
    return Traced.of(value, "b" if parameter.is_bias else "W", parameter)


def left_out(whole: float, shown: Sequence[float], rows: int, like: Traced) -> Traced:
    """Stands in for the rows of a sum that were not kept, each of which was named `like` this."""
    return Traced.of(
        whole - sum(shown), "rest", operands=(counted(rows, "more row" if shown else "row"), like)
    )


def summed(terms: Vector) -> float:
    return total(terms)


class Tracer(RecordingScheduler):
    """A scheduler on a copy of the network, all of whose numbers are Traced."""

    watched = True

    def __init__(self, network: UnitGraph, settings: Settings) -> None:
        self.row: int | None = None
        self.settings_given: dict[tuple[str, float], Traced] = {}
        super().__init__(copy_of(network), settings)

    def setting(self, symbol: str, value: float) -> Traced:
        if symbol in (optimizer := self.updater.optimizer).options:
            symbol = optimizer.option(symbol).shown or symbol
        return self.settings_given.setdefault((symbol, value), Traced.of(value, symbol))

    def masks(self, dropped: Collection[str]) -> dict[Unit, float]:
        masks = super().masks(dropped)
        return {unit: Traced.of(mask, "mask", unit, row=self.row) for unit, mask in masks.items()}

    def compute(self, name: str, owner: Owner, equation: Equation, *operands: Operand) -> Traced:
        value, settings = super().compute(name, owner, equation, *operands), self.settings
        # Clipping uses the batch's gradient several times, so there it needs a name.
        if settings.clip and name == ("mean" if settings.reduce == "mean" else "gathered"):
            name = "batch"
        node = Traced.of(value, name, owner, equation, operands, self.row)
        node.places, node.phase = self.places.get(name), self.phase
        return node

    def load(self, weights: Sequence[float]) -> None:
        for parameter in self.learners.all:
            parameter.value = given(weights[parameter.uses[0].index], parameter)

    def replay_pass(self, last: Pass, backward: bool) -> None:
        self.configure(last.settings)
        self.load(last.weights)
        x = [Traced.of(v, "x", u, row=self.row) for v, u in zip(last.x, self.inputs, strict=True)]
        d = [
            Traced.of(v, "d", u, row=self.row)
            for v, u in zip(last.d or (), self.outputs, strict=False)
        ]
        self.start_forward(x, d or None, dropped=last.dropped)
        self.finish()
        if backward:
            self.start_backward()
            self.finish()

    def replay_update(self, update: UpdateStart) -> None:
        gradients = []
        for number, each in enumerate(update.passes, start=1):
            self.row = number if update.rows > 1 else None
            self.replay_pass(each, backward=True)
            gradients.append({use.index: p.gradient for p in self.learners.all for use in p.uses})
        self.row = None
        self.configure(update.settings)
        self.load(update.weights)
        for p in self.learners.all:
            at = p.uses[0].index
            terms = [gradient for row in gradients if (gradient := row[at]) is not None]
            if unkept := update.rows - len(terms):
                like = Traced.of(0, "gradient", p, row=1)
                terms.append(left_out(update.gathered[at], terms, unkept, like))
            p.gathered = self.compute("gathered", p, summed, terms) if update.rows > 1 else terms[0]
            change = update.changes[at] if update.changes else None
            p.change = None if change is None else Traced.of(change, "last change", p)
            memory = update.memories[at] if update.memories else None
            states = zip(memory or (), self.updater.optimizer.state, strict=False)
            p.memory = tuple(Traced.of(v, f"last {name}", p) for v, name in states) or None
        self.rows_gathered, self.optimizer_steps = update.rows, update.optimizer_steps
        self.start_update()
        self.finish()
