"""Backpropagation's gradients beside central differences of the loss."""

from dataclasses import dataclass, replace
from random import Random
from typing import Literal

from neurosim.data.rows import Row
from neurosim.errors import InputError
from neurosim.model.network import Network
from neurosim.model.scheduler import Scheduler
from neurosim.model.settings import Settings
from neurosim.model.unit import Parameter

MOST_CHECKED = 300
"""Each check costs two passes, so a network with more parameters has a seeded sample checked."""
NUDGES = 1e-5, 1e-7, 1e-3, 1e-9
"""No one size suits every scale of input, so each is tried until one agrees."""


@dataclass(frozen=True)
class Check:
    parameter: Parameter
    gradient: float
    difference: float
    verdict: Literal["ok", "at a kink", "WRONG"]


def require_gradients(network: Network, settings: Settings) -> None:
    if settings.rule != "backprop":
        raise InputError(f"rule: {settings.rule} follows no gradient. Leave out gradcheck.")
    settings.check_can_learn(network)


def gradcheck(network: Network, settings: Settings, row: Row, seed: int) -> list[Check]:
    """Check on a copy, at full precision."""
    require_gradients(network, settings)
    twin = Scheduler(network.copy(), replace(settings, round=None))
    twin.start_forward(*row)
    twin.finish()
    assert twin.last is not None
    row = Row(twin.last.x, row.d)  # With the context units' values, which must not move on.
    twin.start_backward()
    twin.finish()
    gradients = {w: w.gradient or 0.0 for w in twin.parameters}
    chosen = [w for w in twin.parameters if w.source or settings.biases != "none"]
    if len(chosen) > MOST_CHECKED:
        chosen = sorted(Random(seed).sample(chosen, MOST_CHECKED), key=lambda w: w.index)
    return [_check(twin, row, w, gradients[w]) for w in chosen]


def _check(twin: Scheduler, row: Row, w: Parameter, gradient: float) -> Check:
    moving = [w] if w.source else [unit.bias for unit in twin.sharing.get(w.unit, [w.unit])]
    start, checks = w.value, []
    for nudge in NUDGES:
        sides = []
        for value in (start + nudge, start - nudge):
            for parameter in moving:
                parameter.value = value
            sides.append(_loss_and_kinks(twin, row))
        for parameter in moving:
            parameter.value = start
        (above, kinks_above), (below, kinks_below) = sides
        difference = (above - below) / (2 * nudge)
        # The second term is the noise from subtracting two nearly equal losses.
        if abs(difference - gradient) <= 1e-6 * abs(gradient) + 1e-10 * max(1, abs(above)):
            return Check(w, gradient, difference, "ok")
        verdict: Literal["at a kink", "WRONG"] = (
            "WRONG" if kinks_above == kinks_below else "at a kink"
        )
        checks.append(Check(w, gradient, difference, verdict))
    return replace(checks[0], verdict=checks[-1].verdict)


def _loss_and_kinks(twin: Scheduler, row: Row) -> tuple[float, list[bool]]:
    """The loss with its sparsity penalty, and which side of each kink the units are on."""
    twin.start_forward(*row)
    twin.finish()
    assert twin.last and twin.last.E is not None
    sparsity = twin.settings.sparsity
    hidden = [unit.y or 0.0 for unit in twin.learners if unit.set == "H" and sparsity]
    states = [unit.s or 0.0 for unit in twin.learners if unit.activation.threshold]
    return twin.last.E + sparsity * sum(map(abs, hidden)), [v > 0 for v in hidden + states]
