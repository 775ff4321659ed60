"""A gradient as a sum over paths to the outputs, each a product of partial derivatives."""

from collections.abc import Iterator
from functools import reduce
from itertools import islice
from math import prod
from typing import NamedTuple

from neurosim.errors import InputError, counted
from neurosim.explain.derivation import Derivation
from neurosim.explain.expression import Expression, Named, Rest, Sum, combined, negated
from neurosim.explain.partials import Derivatives, uses_of
from neurosim.explain.quantity import Quantity
from neurosim.model.recording import RecordingScheduler
from neurosim.model.unit import Connection, Unit

MOST_PATHS = 6
MOST_FACTORS = 24


class _Stop(NamedTuple):
    """A unit's s or y."""

    symbol: str
    unit: Unit

    @property
    def quantity(self) -> Quantity:
        return Quantity(self.symbol, (self.unit.name,))


_Hop = tuple[_Stop, Connection | None]
"""Where a path goes next, and along which connection."""


def chain_rule(scheduler: RecordingScheduler, subject: Named, sign: int) -> Derivation:
    """`sign` is −1 for the likes of δ = −∂E/∂s."""
    quantity = subject.quantity
    if quantity.form != "gradient" and quantity.symbol != "delta":
        raise InputError("the chain rule is for a gradient or δ. Ask for one such as dE/dW[i1,h1].")
    paths = _Paths(scheduler, quantity)
    terms: list[Expression] = []
    values = []
    for factors in islice(paths.factors(), MOST_PATHS):
        values.append(prod(factor.value for factor in factors))
        terms.append(reduce(lambda left, right: combined("*", left, right), _cut(factors)))
    if more := paths.count - len(terms):
        what = (
            counted(more, "more path")
            if more < 10**30
            else f"over 1e{int(0.30102 * (more.bit_length() - 1))} more paths"
        )
        terms.append(Rest(what, sign * subject.value - sum(values)))
    whole = Sum(tuple(terms), "", "paths")
    return Derivation(subject, whole if sign > 0 else negated(whole), general=False)


class _Paths:
    def __init__(self, scheduler: RecordingScheduler, quantity: Quantity) -> None:
        self.quantity, self.groups = quantity, scheduler.softmax.groups
        self.rule = Derivatives(scheduler, quantity.top)
        self.starts: list[_Hop]
        if quantity.is_parameter:
            self.starts = [(_Stop("s", use.unit), use) for use in uses_of(scheduler, quantity)]
        else:
            unit, is_y = scheduler.network[quantity.units[0]], quantity.symbol in "xy"
            if is_y and quantity.of == "E" and self.rule.direct(unit) is not None:
                raise InputError(
                    "cross-entropy is worked from s, so ask for the chain rule of dE/ds."
                )
            self.starts = [(_Stop("y" if is_y else "s", unit), None)]
        self.ends = {stop: end for u in scheduler.order for stop, end in self._ends_at(u)}
        self.counts: dict[_Stop, int] = {}
        for unit in reversed(scheduler.order):
            members = self.groups.get(unit, [unit])
            for symbol in "ys" if unit is members[-1] else "":
                for stop in (_Stop(symbol, member) for member in members):
                    onward = sum(self.counts[to] for to, _ in self._hops(stop))
                    self.counts[stop] = (stop in self.ends) + onward
        self.count = sum(self.counts[stop] for stop, _ in self.starts)

    def _ends_at(self, unit: Unit) -> Iterator[tuple[_Stop, list[Named]]]:
        """The derivative of a unit's own part of the loss: by its y, or for cross-entropy its s."""
        top, y, s = self.quantity.top, _Stop("y", unit), _Stop("s", unit)
        if self.quantity.of == "y":
            if unit is self.rule.root:
                yield y, []
            return
        own_loss = top or Quantity("E", (unit.name,))
        if (direct := self.rule.direct(unit)) is not None:
            loss = Quantity("E") if unit in self.groups and not top else own_loss
            yield s, [Named(loss, -direct, by=s.quantity)]
        elif unit is self.rule.root or (unit.set == "O" and not top):
            yield y, [Named(own_loss, -self.rule.own(unit), by=y.quantity)]
        elif not top and self.rule.pays_sparsity(unit):
            yield y, [Named(Quantity("penalty", (unit.name,)), -self.rule.own(unit), by=y.quantity)]

    def _hops(self, stop: _Stop) -> Iterator[_Hop]:
        if stop.symbol == "y":
            return ((_Stop("s", c.unit), c) for c in stop.unit.outgoing)
        return ((_Stop("y", member), None) for member in self.groups.get(stop.unit, [stop.unit]))

    def factors(self) -> Iterator[list[Named]]:
        """Depth first, never taking a hop from which no path leads to an end."""
        path: list[_Hop] = []
        choices = [iter(self.starts)]
        while choices:
            hop = next((hop for hop in choices[-1] if self.counts[hop[0]]), None)
            if hop is None:
                del choices[-1], path[-1:]
                continue
            path.append(hop)
            choices.append(self._hops(hop[0]))
            if hop[0] in self.ends:
                befores = [None, *(stop for stop, _ in path[:-1])]
                along = [
                    f for b, each in zip(befores, path, strict=True) for f in self._of(b, *each)
                ]
                itself = Named(hop[0].quantity, 1.0, by=hop[0].quantity)
                yield self.ends[hop[0]] + along[::-1] or [itself]

    def _of(self, before: _Stop | None, stop: _Stop, along: Connection | None) -> Iterator[Named]:
        unit, quantity = stop.unit, self.quantity
        if before and along:
            value = self.rule.by_input(along) if unit.gate else self.rule.weight(along)
            yield Named(stop.quantity, value, by=before.quantity)
        elif before:
            across = -(unit.y or 0.0) * (before.unit.y or 0.0)
            value = self.rule.slope(unit) if before.unit is unit else across
            yield Named(stop.quantity, value, by=before.quantity)
        elif along is unit.bias is not None and quantity.symbol != "parameter":
            by = Quantity(quantity.symbol, (unit.name,))
            yield Named(stop.quantity, -1.0 if quantity.symbol == "theta" else 1.0, by=by)
        elif along:
            X = along.source.y if along.source else self.rule.by_input(along) if unit.gate else 1.0
            yield Named(stop.quantity, X or 0.0, by=quantity.plain)


def _cut(factors: list[Named]) -> list[Expression]:
    if len(factors) <= MOST_FACTORS:
        return [*factors]
    middle = factors[4:-4]
    rest = Rest(counted(len(middle), "more factor"), prod(factor.value for factor in middle))
    return [*factors[:4], rest, *factors[-4:]]
