"""What each of the three phases does at one unit."""

from collections.abc import Callable
from math import inf, isfinite
from typing import Any

from neurosim.errors import DivergenceError
from neurosim.maths.decimals import rounded
from neurosim.model import equations as eq
from neurosim.model.network import Network
from neurosim.model.settings import Settings
from neurosim.model.unit import Parameter, Unit

Owner = Unit | Parameter | None
"""Whose quantity it is. None stands for the whole network."""


class Phases:
    """The maths of a network. `Scheduler` adds the order in which it is done."""

    def __init__(self, network: Network, settings: Settings) -> None:
        self.network = network
        self.outputs = network.units("O")
        self.softmax = any(unit.activation.name == "softmax" for unit in self.outputs)
        self.rows_gathered = 0
        self.optimizer_steps = 0
        self.configure(settings)

    def configure(self, settings: Settings) -> None:
        self.settings = settings.settled(self.network)
        self.places = self.settings.places
        self.can_learn = False
        layers = self.network.layers() if settings.biases == "shared" else []
        self.sharing = {unit: layer for layer in layers for unit in layer if unit.set != "I"}
        order = reversed(self.network.order()) if layers else ()
        firsts = {id(self.sharing[unit]): unit for unit in order if unit in self.sharing}
        self._last_to_share = set(firsts.values())

    def compute(
        self, name: str, owner: Owner, equation: Callable[..., float], *operands: Any
    ) -> float:
        """Apply one equation. Every number that the scheduler produces comes through here."""
        try:
            value = equation(*operands)
        except ArithmeticError:
            value = inf
        if not isfinite(value):
            raise DivergenceError(f"{_describe(name, owner)} became {value}")
        if self.places and name in self.places:
            return rounded(value, self.places[name])
        return value

    def forward_unit(self, unit: Unit) -> None:
        """y = f(s), and at an output with a target, its error and its loss."""
        if unit.set == "I":
            unit.y = unit.x
            return
        f = unit.activation
        if f.name == "softmax":
            if unit.s is None:
                for output in self.outputs:
                    self._sum_inputs(output)
                states = [output.s for output in self.outputs]
                self._scale = self.compute("L", None, eq.softmax_scale, states)
            unit.y = self.compute("y", unit, f.function, unit.s, self._scale)
        else:
            self._sum_inputs(unit)
            unit.y = self.compute("y", unit, f.function, unit.s, f.constant)
        if unit.d is not None:
            unit.e = self.compute("e", unit, eq.error, unit.d, unit.y)
            unit.E = self._loss(unit)

    def _sum_inputs(self, unit: Unit) -> None:
        unit.x = [weight.source.y for weight in unit.incoming]  # type: ignore[union-attr]
        W = [weight.value for weight in unit.incoming]
        if unit.activation.threshold:
            weighted_input, state = eq.weighted_input_at_threshold, eq.state_at_threshold
        else:
            weighted_input, state = eq.weighted_input, eq.state
        unit.z = self.compute("z", unit, weighted_input, W, unit.x)
        unit.s = self.compute("s", unit, state, unit.z, unit.bias.value)

    def _loss(self, unit: Unit) -> float:
        if self.settings.loss in eq.SQUARED_LOSSES:
            loss, _ = eq.SQUARED_LOSSES[self.settings.loss]
            return self.compute("E", unit, loss, unit.e, len(self.outputs))
        if self.softmax:
            return self.compute("E", unit, eq.softmax_cross_entropy, unit.d, unit.s, self._scale)
        k = unit.activation.constant
        return self.compute("E", unit, eq.binary_cross_entropy, unit.d, unit.s, k)

    def backward_unit(self, unit: Unit) -> None:
        """δ, and from it the gradients of the weights that lead here."""
        if self.settings.rule in eq.PERCEPTRON_RULES:
            rule, margin = eq.PERCEPTRON_RULES[self.settings.rule], self.settings.margin
            delta = self.compute("signal", unit, rule, unit.e, unit.d, unit.s, margin)
            name = "correction"  # These rules descend no gradient of E.
        else:
            delta, name = self._error_signal(unit), "gradient"
        unit.delta = delta
        for weight, X in zip(unit.incoming, unit.x, strict=True):
            weight.gradient = self.compute(name, weight, eq.weight_gradient, delta, X)
        if unit not in self.sharing:
            unit.bias.gradient = self.compute(name, unit.bias, eq.bias_gradient, delta)
        elif unit in self._last_to_share:
            layer = self.sharing[unit]
            together = self.compute("layer", None, eq.layer_signal, [each.delta for each in layer])
            for bias in (member.bias for member in layer):
                bias.gradient = self.compute(name, bias, eq.bias_gradient, together)

    def _error_signal(self, unit: Unit) -> float:
        f, back = unit.activation, 0.0
        assert f.slope is not None
        unit.slope = self.compute("slope", unit, f.slope, unit.s, unit.y, f.constant)
        if unit.outgoing:
            W = [weight.value for weight in unit.outgoing]
            deltas = [weight.unit.delta for weight in unit.outgoing]
            back = self.compute("back", unit, eq.fed_back, W, deltas)
        if unit.set == "O" and self.settings.loss == "cross_entropy":
            operands = f.constant, unit.e, unit.slope, back
            return self.compute("delta", unit, eq.cross_entropy_signal, *operands)
        own = self.own_term(unit, self.settings)
        return self.compute("delta", unit, eq.error_signal, unit.slope, own, back)

    def own_term(self, unit: Unit, settings: Settings) -> float:
        """−∂E/∂y by way of the unit's own squared loss or penalty, leaving Suc(u) aside."""
        if unit.set == "O":
            _, own = eq.SQUARED_LOSSES[settings.loss or ""]
            return self.compute("own", unit, own, unit.e, len(self.outputs))
        if settings.sparsity:
            return self.compute("own", unit, eq.sparsity_own, settings.sparsity, unit.y)
        return 0.0

    def prepare_update(self) -> None:
        """What all the units' updates have in common."""
        if self.settings.optimizer == "adam":
            t, (beta1, beta2) = self.optimizer_steps + 1, eq.ADAM_BETAS
            self._c1 = self.compute("c1", None, eq.adam_correction, beta1, t)
            self._c2 = self.compute("c2", None, eq.adam_correction, beta2, t)

    def update_unit(self, unit: Unit) -> None:
        """Move the weights that lead here, and the bias if it learns."""
        move = eq.moved if self.settings.rule == "backprop" else eq.moved_exactly
        for weight in unit.incoming:
            weight.change = self._change(weight)
            weight.value = self.compute("W", weight, move, weight.value, weight.change)
        bias = unit.bias
        if self.settings.biases in ("learn", "shared"):
            bias.change = self._change(bias)
            bias.value = self.compute("b", bias, move, bias.value, bias.change)
        else:
            bias.change = 0.0

    def _change(self, w: Parameter) -> float:
        settings, g = self.settings, w.gathered
        if self.rows_gathered > 1 and settings.reduce == "mean":
            g = self.compute("mean", w, eq.mean, g, self.rows_gathered)
        if settings.l2 and w.source:
            g = self.compute("decayed", w, eq.with_decay, g, settings.l2, w.value)

        if settings.optimizer == "adam":
            m, v = w.memory or (0.0, 0.0)
            m = self.compute("m", w, eq.adam_mean, m, g)
            v = self.compute("v", w, eq.adam_square, v, g)
            w.memory = m, v
            return self.compute("change", w, eq.adam, settings.rate, m, self._c1, v, self._c2)
        if settings.optimizer == "rprop":
            size, last = w.memory or (settings.rate, 0.0)
            size = self.compute("size", w, eq.rprop_size, size, g, last)
            kept = self.compute("kept", w, eq.rprop_kept, g, last)
            w.memory = size, kept
            return self.compute("change", w, eq.rprop, size, kept)
        if settings.momentum and w.change is not None:
            operands = settings.rate, g, settings.momentum, w.change
            return self.compute("change", w, eq.descent_with_momentum, *operands)
        return self.compute("change", w, eq.descent, settings.rate, g)


def _describe(name: str, owner: Owner) -> str:
    if isinstance(owner, Parameter):
        return repr(owner) if name in ("W", "b") else f"the {name} of {owner}"
    return f"{name}[{owner.name}]" if owner else name
