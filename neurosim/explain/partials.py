"""Derivatives that books print but units do not keep: ∂E/∂y, ∂E/∂s, one output's share."""

from typing import Any

from neurosim.explain.quantity import Quantity
from neurosim.maths.primitives import exp
from neurosim.model import equations as eq
from neurosim.model.scheduler import Scheduler
from neurosim.model.unit import Unit


def state_gradient(delta: float) -> float:
    """∂E/∂s = −δ"""
    return -delta


def output_gradient(own: float, back: float) -> float:
    """∂E/∂y = −(own + back)"""
    return -(own + back)


def binary_cross_entropy_own(d: float, s: float, k: float) -> float:
    """own = d/y − (1 − d)/(1 − y), from s because y may have rounded to 0 or 1"""
    return (d * (1 + exp(-k * s)) if d > 0 else 0.0) - (
        (1 - d) * (1 + exp(k * s)) if d < 1 else 0.0
    )


def softmax_own(d: float, y: float) -> float:
    """own = d/y"""
    return d / y if d > 0 else 0.0


def softmax_share(d: float, same: float, y: float) -> float:
    """−∂E[o]/∂s[k] = d[o]·([k = o] − y[k])"""
    return d * (same - y)


def partial(scheduler: Scheduler, quantity: Quantity) -> float | None:
    """Worked from the last pass, with the weights that it used. None before its backward phase."""
    network, compute = scheduler.network, scheduler.compute
    unit = network[quantity.units[-1]]
    share = network[quantity.share] if quantity.share else None
    sharing = quantity.symbol in ("b", "theta") and scheduler.sharing.get(unit)
    needed = [unit, *(sharing or [])] if unit.set != "I" else [w.unit for w in unit.outgoing]
    if not scheduler.last or scheduler.last.E is None or any(u.delta is None for u in needed):
        return None
    signals = _shares(scheduler, share) if share else {u: u.delta for u in scheduler.learners}
    if quantity.symbol == "y":
        own, back = _own(scheduler, unit, share), _back(scheduler, unit, signals)
        return compute("dE/dy", unit, output_gradient, own, back)
    if quantity.symbol == "s":
        return compute("dE/ds", unit, state_gradient, signals[unit])
    if quantity.symbol == "W":
        weight, X = network.weight(*quantity.units), network[quantity.units[0]].y
        return compute("share", weight, eq.weight_gradient, signals[unit], X)
    signal = signals[unit]
    if sharing:
        signal = compute("layer", None, eq.layer_signal, [signals[u] for u in sharing])
    return compute("share", unit.bias, eq.bias_gradient, signal)


Signals = dict[Unit, float | None]


def _shares(scheduler: Scheduler, output: Unit) -> Signals:
    """−∂E[output]/∂s of every unit: the backward phase with only that output's own term."""
    assert scheduler.last is not None
    signals: Signals = {}
    entropy = scheduler.last.settings.loss == "cross_entropy"
    for unit in reversed(scheduler.learners):
        if unit.delta is None:
            break
        rule: tuple[Any, ...]
        if unit.activation.name == "softmax":
            rule = softmax_share, output.d, float(unit is output), unit.y
        elif unit is output and entropy:
            rule = eq.cross_entropy_signal, unit.activation.constant, unit.e, unit.slope, 0.0
        else:
            own, back = _own(scheduler, unit, output), _back(scheduler, unit, signals)
            rule = eq.error_signal, unit.slope, own, back
        signals[unit] = scheduler.compute("share", unit, *rule)
    return signals


def _back(scheduler: Scheduler, unit: Unit, signals: Signals) -> float:
    assert scheduler.last is not None
    if not unit.outgoing:
        return 0.0
    W = [scheduler.last.weights[weight.index] for weight in unit.outgoing]
    return scheduler.compute("back", unit, eq.fed_back, W, [signals[w.unit] for w in unit.outgoing])


def _own(scheduler: Scheduler, unit: Unit, share: Unit | None) -> float:
    assert scheduler.last is not None
    settings, compute = scheduler.last.settings, scheduler.compute
    if unit.set == "I" or share not in (None, unit):
        return 0.0
    if unit.set == "H" or settings.loss in eq.SQUARED_LOSSES:
        return scheduler.own_term(unit, settings)
    if scheduler.softmax:
        return compute("own", unit, softmax_own, unit.d, unit.y)
    k = unit.activation.constant
    return compute("own", unit, binary_cross_entropy_own, unit.d, unit.s, k)
