"""Derivatives that books print but units do not keep: ∂E/∂y, one output's share, ∂y[o]/∂W."""

from collections.abc import Sequence

from neurosim.explain.quantity import Quantity
from neurosim.explain.tracing import Traced
from neurosim.maths.primitives import Equation
from neurosim.maths.syntax import Operand
from neurosim.model import equations as eq
from neurosim.model.arithmetic import Owner
from neurosim.model.passes import Passes
from neurosim.model.recording import RecordingScheduler
from neurosim.model.softmax import Softmax
from neurosim.model.structure import connection_at
from neurosim.model.unit import Connection, Unit


def state_gradient(delta: float) -> float:
    """∂E/∂s = −δ"""
    return -delta


def output_gradient(own: float, back: float) -> float:
    """∂E/∂y = −(own + back)"""
    return -(own + back)


def softmax_share(d: float, same: float, y: float) -> float:
    """−∂E[o]/∂s[k] = d[o]·([k = o] − y[k])"""
    return d * (same - y)


def no_path() -> float:
    return 0.0


def uses_of(scheduler: RecordingScheduler, quantity: Quantity) -> Sequence[Connection]:
    """Those that a gradient is the sum over. W[v,u] and b[u] are one use of a named parameter."""
    connection = connection_at(scheduler.network, quantity.units)
    one_use = connection.parameter.name and not quantity.is_named
    return [connection] if one_use else connection.parameter.uses


class Derivatives(Passes):
    """The backward rule on the last pass and its weights, with another quantity in place of E.

    With no `top` it is E after all, and the units' own δ are used.
    """

    watched = True

    def __init__(self, scheduler: RecordingScheduler, top: Quantity | None) -> None:
        assert scheduler.last is not None
        self.scheduler, self.top, self._weights = scheduler, top, scheduler.last.weights
        self.settings, self.softmax = scheduler.last.settings, Softmax(scheduler.softmax.groups)
        self.root = scheduler.network[top.units[0]] if top else None
        loss, outputs = self.settings.loss_record, scheduler.outputs
        self.losses = {unit: loss.at(unit, len(outputs)) for unit in outputs}
        self._signals: dict[Unit, float | None] = {}

    def setting(self, symbol: str, value: float) -> float:
        return self.scheduler.setting(symbol, value)

    def compute(self, name: str, owner: Owner, equation: Equation, *operands: Operand) -> float:
        name = "share" if name == "delta" else name
        value = self.scheduler.compute(name, owner, equation, *operands)
        if isinstance(value, Traced):
            value.top, value.phase = self.top, "backward"
        return value

    def slope(self, unit: Unit) -> float:
        return super().slope(unit) if unit.slope is None else unit.slope

    def own(self, unit: Unit) -> float:
        if self.top is None or (self.top.symbol == "E" and unit is self.root):
            return super().own(unit)
        return -1.0 if unit is self.root else 0.0

    def direct(self, unit: Unit) -> float | None:
        if self.top is None:
            return super().direct(unit)
        assert self.root is not None
        if self.top.symbol != "E" or not self.losses[self.root].direct:
            return None
        if unit in self.softmax.groups and self.softmax.groups[unit] is self._root_group:
            return self.compute("own", unit, softmax_share, self.root.d, unit is self.root, unit.y)
        return super().direct(unit) if unit is self.root else None

    @property
    def _root_group(self) -> list[Unit] | None:
        return self.softmax.groups.get(self.root) if self.root else None

    def weight(self, connection: Connection) -> float:
        return self._weights[connection.index]

    def delta(self, unit: Unit) -> float | None:
        return self._signals[unit] if self.top else unit.delta

    def back(self, unit: Unit) -> float:
        W = [self.by_input(c) if c.unit.gate else self.weight(c) for c in unit.outgoing]
        deltas = [self.delta(c.unit) for c in unit.outgoing]
        return self.compute("back", unit, eq.fed_back, W, deltas) if W else 0.0

    def _send_back_to(self, first: list[Unit]) -> None:
        """Find the signals of `first`, and of all that they feed."""
        groups, fed = self.softmax.groups, set(first)
        fed.update(member for unit in first for member in groups.get(unit, ()))
        for unit in self.scheduler.order:
            for receiver in (c.unit for c in unit.outgoing if unit in fed):
                fed.update(() if receiver in fed else groups.get(receiver, [receiver]))
        leading = {self.root}
        for unit in (unit for unit in reversed(self.scheduler.computing) if unit in fed):
            members = groups.get(unit, [unit])
            if unit is members[-1] and any(
                u is self.root or any(c.unit in leading for c in u.outgoing) for u in members
            ):
                leading.update(members)
            if unit in leading:
                self._signals[unit] = self.error_signal(unit, self.slope(unit))
            else:
                self._signals[unit] = self.compute("share", unit, no_path)

    def by(self, quantity: Quantity) -> float | None:
        """None until the pass has got far enough."""
        scheduler, network = self.scheduler, self.scheduler.network
        if quantity.is_parameter:
            uses = uses_of(scheduler, quantity)
            needed = [use.unit for use in uses]
        else:
            unit = network[quantity.units[0]]
            needed = [unit] if quantity.symbol == "s" else [c.unit for c in unit.outgoing]
        if quantity.of == "y":
            if scheduler.phase == "forward" and scheduler.waiting:
                return None
        else:
            visited = needed if quantity.is_parameter or unit.set == "I" else [unit]
            if scheduler.E is None or any(each.delta is None for each in visited):
                return None
        if self.top:
            self._send_back_to(needed)
        if quantity.is_parameter:
            shares = [self._share(use) for use in uses]
            if uses[1:] or quantity.is_named:
                return self.compute("share", uses[0].parameter, eq.tied_gradient, shares)
            return shares[0]
        if quantity.symbol == "s":
            return self.compute("dE/ds", unit, state_gradient, self.delta(unit))
        return self.compute("dE/dy", unit, output_gradient, self.own(unit), self.back(unit))

    def along(self, operand: Connection) -> float | None:
        """What a gate sends back to one operand: its share of ∂E/∂X. None until then."""
        delta = self.delta(operand.unit)
        if delta is None or not self.settings.follows_gradient:
            return None
        return self.compute("share", operand, eq.weight_gradient, delta, self.by_input(operand))

    def _share(self, use: Connection) -> float:
        if use is use.unit.bias:
            return self.compute("share", use, eq.bias_gradient, self.delta(use.unit))
        X = use.source.y if use.source else self.by_input(use)
        return self.compute("share", use, eq.weight_gradient, self.delta(use.unit), X)
