"""What is left of a sum that cancels, such as 0.5 − 0.6 + 0.1, is shown as the 0 that it is."""

from collections.abc import Iterator, Sequence
from operator import mul
from sys import float_info

from neurosim.maths.primitives import RESIDUE
from neurosim.model.network import UnitGraph

GROWTH = 100
"""How much the steps after the sum may have magnified what it left."""


def cleared(value: float, network: UnitGraph) -> float:
    """A number that is merely small, such as a vanishing gradient, is kept."""
    if 0 < abs(value) < RESIDUE:
        for total, terms in _sums(network):
            if abs(value) / GROWTH <= abs(total) <= 4 * float_info.epsilon * sum(map(abs, terms)):
                return 0.0
    return value


def _sums(network: UnitGraph) -> Iterator[tuple[float, Sequence[float]]]:
    """Those of the last pass, each with its terms."""
    for unit in network:
        if unit.set != "I" and unit.s is not None:
            if unit.gate is None:
                weights = (connection.parameter.value for connection in unit.incoming)
                yield unit.s, [*map(mul, weights, unit.x), unit.b]
            elif unit.gate.name in ("add", "subtract", "mean"):
                yield unit.s, unit.x
    for parameter in network.named.values():
        yield parameter.gradient or 0.0, [use.gradient or 0.0 for use in parameter.uses]
