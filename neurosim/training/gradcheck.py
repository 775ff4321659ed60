"""Backpropagation's gradients beside central differences of the loss."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from random import Random

from neurosim.data.rows import Row
from neurosim.errors import DomainError, InputError
from neurosim.model.network import UnitGraph
from neurosim.model.recording import Pass, RecordingScheduler
from neurosim.model.settings import Settings
from neurosim.model.structure import copy_of
from neurosim.model.unit import Parameter, Unit

MOST_CHECKED = 300
"""Each check costs two passes, so a network with more parameters has a seeded sample checked."""
NUDGES = 1e-5, 1e-7, 1e-3, 1e-9
"""No one size suits every scale of input, so each is tried until one agrees."""


@dataclass(frozen=True)
class Check:
    """One gradient beside its central difference."""

    owner: Parameter | Unit
    gradient: float
    difference: float
    agrees: bool
    at_a_kink: bool = False
    """The loss then has no derivative, and the two need not agree."""


def require_gradients(network: UnitGraph, settings: Settings) -> None:
    if not settings.follows_gradient:
        raise InputError(f"rule: {settings.rule} follows no gradient. Leave out gradcheck.")
    settings.check_can_learn(network)


def gradcheck(
    network: UnitGraph, settings: Settings, row: Row, dropped: Collection[str] | None, seed: int
) -> list[Check]:
    """Check on a copy, at full precision. With no parameters to check, it checks the inputs."""
    require_gradients(network, settings)
    twin = RecordingScheduler(copy_of(network), replace(settings, round=None))
    twin.start_forward(row.x, row.d, dropped=dropped)
    twin.finish()
    last = twin.last  # With the context units' values, which must not move on.
    assert last is not None
    twin.start_backward()
    twin.finish()
    gradients: dict[Parameter | Unit, float | None] = {
        p: p.gradient
        for p in twin.learners.all
        if settings.has_biases or p not in twin.learners.biases
    }
    gradients = gradients or {unit: -twin.back(unit) for unit in twin.inputs}
    chosen = sorted(Random(seed).sample(range(len(gradients)), min(len(gradients), MOST_CHECKED)))
    pairs = list(gradients.items())
    return [_check(twin, last, pairs[n][0], pairs[n][1] or 0.0) for n in chosen]


def _check(twin: RecordingScheduler, last: Pass, owner: Parameter | Unit, gradient: float) -> Check:
    checks = []
    for nudge in NUDGES:
        try:
            (above, kinks_above), (below, kinks_below) = (
                _loss_and_kinks(twin, last, owner, by) for by in (nudge, -nudge)
            )
        except DomainError:
            continue
        difference = (above - below) / (2 * nudge)
        # The second term is the noise from subtracting two nearly equal losses.
        if abs(difference - gradient) <= 1e-6 * abs(gradient) + 1e-10 * max(1, abs(above)):
            return Check(owner, gradient, difference, True)
        checks.append(Check(owner, gradient, difference, False, kinks_above != kinks_below))
    if not checks:
        raise InputError("the row is at the very edge of a unit's domain. Check another one.")
    return replace(checks[0], at_a_kink=checks[-1].at_a_kink)


def _loss_and_kinks(
    twin: RecordingScheduler, last: Pass, owner: Parameter | Unit, nudge: float
) -> tuple[float, list[bool]]:
    """The loss with its sparsity penalty, and which side of each kink the units are on."""
    x = [value + nudge * (unit is owner) for value, unit in zip(last.x, twin.inputs, strict=True)]
    twin.load(last.weights)
    if isinstance(owner, Parameter):
        owner.value += nudge
    twin.start_forward(x, last.d, dropped=last.dropped)
    twin.finish()
    assert twin.E is not None
    units = twin.computing
    paying = [unit.y or 0.0 for unit in units if twin.pays_sparsity(unit)]
    states = [unit.s or 0.0 for unit in units if unit.activation.threshold]
    states += [twin.by_input(c) for u in units if u.gate and u.gate.kinked for c in u.incoming]
    return twin.E + twin.settings.sparsity * sum(map(abs, paying)), [v > 0 for v in paying + states]
