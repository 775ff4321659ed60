"""What the three passes do at one unit. The scheduler adds the order in which they do it."""

from neurosim.maths.primitives import Equation
from neurosim.model import equations as eq
from neurosim.model import gates, refinements
from neurosim.model.arithmetic import NEW_VALUE, Arithmetic
from neurosim.model.losses import OutputLoss
from neurosim.model.settings import Settings
from neurosim.model.softmax import Softmax
from neurosim.model.unit import Connection, Parameter, Unit


class Passes(Arithmetic):
    """`compute(name, owner, equation, *operands)` applies one equation, and `apply` a record's."""

    settings: Settings
    losses: dict[Unit, OutputLoss]
    softmax: Softmax

    # Forward: x, then s, then y.

    def find_state(self, unit: Unit) -> None:
        X, W = [], []
        for c in unit.incoming:
            X.append(c.source.y if c.source else c.parameter.value)
            W.append(c.parameter.value)
        unit.x, sharp = X, unit.activation.threshold
        if unit.gate:
            unit.z = self.compute("z", unit, unit.gate.z, *gates.operands(unit.gate.z, unit.x))
        else:
            weighted_input = refinements.weighted_input_at_threshold if sharp else eq.weighted_input
            unit.z = self.compute("z", unit, weighted_input, W, X)
        state = refinements.state_at_threshold if sharp else eq.state
        unit.s = self.compute("s", unit, state, unit.z, unit.b)

    def find_output(self, unit: Unit) -> None:
        if unit.set == "I":
            unit.y = unit.x
        elif unit.activation.group is not None:
            unit.y = self.softmax.output(self, unit, self.find_state)
        else:
            self.find_state(unit)
            name = "y" if unit.mask is None else "f"
            unit.y = unit.f = self.apply(name, unit, unit.activation.output, unit.s)
            if unit.mask is not None:
                unit.y = self._dropped_out("y", unit, unit.f)

    def find_loss(self, unit: Unit) -> None:
        if unit.d is not None:
            unit.e = self.compute("e", unit, eq.error, unit.d, unit.y)
        L = self.softmax.L.get(unit)
        unit.E = self.apply("E", unit, self.losses[unit].E, unit.d, unit.y, unit.e, unit.s, L)

    # Backward: δ = f′(s)·(own + back), and from δ the gradients.

    def slope(self, unit: Unit) -> float:
        if unit.mask is None:
            return self.apply("slope", unit, unit.activation.derivative, unit.s, unit.y)
        slope = self.apply("f′", unit, unit.activation.derivative, unit.s, unit.f)
        return self._dropped_out("slope", unit, slope)

    def own(self, unit: Unit) -> float:
        """−∂E/∂y by way of the unit's own loss or penalty."""
        if unit.set == "O":
            return self.apply("own", unit, self.losses[unit].own, unit.d, unit.y, unit.e, unit.s, 0)
        if self.settings.sparsity and self.pays_sparsity(unit):
            sparsity = self.setting("sparsity", self.settings.sparsity)
            return self.compute("own", unit, refinements.sparsity_own, sparsity, unit.y)
        return 0.0

    def pays_sparsity(self, unit: Unit) -> bool:
        return bool(self.settings.sparsity) and unit.set == "H" and not unit.part_of

    def direct(self, unit: Unit) -> float | None:
        """−∂E/∂s by way of the unit's own loss, if that is worked from s."""
        if unit.set == "O" and (direct := self.losses[unit].direct):
            return self.apply("own", unit, direct, unit.d, unit.y, unit.e, unit.s, 0)
        return None

    def back(self, unit: Unit) -> float:
        if not unit.outgoing:
            return 0.0
        W, deltas = [], []
        for c in unit.outgoing:
            W.append(self.by_input(c) if c.unit.gate else c.parameter.value)
            deltas.append(c.unit.delta)
        return self.compute("back", unit, eq.fed_back, W, deltas)

    def by_input(self, connection: Connection) -> float:
        """∂s/∂X into a gate."""
        unit = connection.unit
        assert unit.gate is not None
        k = connection.index - unit.incoming[0].index
        operands = gates.operands(unit.gate.by_input, unit.x, k, unit.z)
        return self.compute("derivative", connection, unit.gate.by_input, *operands)

    def error_signal(self, unit: Unit, slope: float) -> float:
        direct = self.direct(unit)
        if unit.activation.group is not None and self.softmax.couples(unit, direct):
            own = self.own if direct is None else None
            return self.softmax.signal(self, unit, direct, own, self.back)
        back = self.back(unit)
        if direct is not None:
            return self.compute("delta", unit, eq.direct_signal, direct, slope, back)
        return self.compute("delta", unit, eq.error_signal, slope, self.own(unit), back)

    def find_gradients(self, unit: Unit, name: str) -> None:
        """The share of each connection that leads here."""
        delta = unit.delta
        for c in unit.incoming:
            if c.parameter.uses:
                X = c.source.y if c.source else self.by_input(c)
                c.gradient = self.compute(name, c, eq.weight_gradient, delta, X)
        if unit.bias:
            unit.bias.gradient = self.compute(name, unit.bias, eq.bias_gradient, delta)

    def add_up_shares(self, tied: Parameter, name: str) -> None:
        shares = [use.gradient for use in tied.uses]
        tied.sum_of_shares = self.compute(name, tied, eq.tied_gradient, shares)

    # Update: W ← W + ΔW, where the optimizer gives ΔW, at its plainest as −η·g.

    def move(self, parameters: list[Parameter], changes: list[float], moved: Equation) -> None:
        """`moved` is `equations.moved`, or a perceptron's."""
        values = [parameter.value for parameter in parameters]
        values = self.compute_each(NEW_VALUE, parameters, moved, values, changes)
        for n, parameter in enumerate(parameters):
            parameter.change, parameter.value = changes[n], values[n]

    def _dropped_out(self, name: str, unit: Unit, value: float) -> float:
        dropout = self.setting("dropout", self.settings.dropout)
        return self.compute(name, unit, refinements.dropped_out, unit.mask, value, dropout)
