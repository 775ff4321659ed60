"""Which class a row's outputs stand for. Scores, tables and pictures all decide it here."""

import math
from collections.abc import Sequence
from typing import Any

from neurosim.data.rows import Rows
from neurosim.model.network import UnitGraph


def class_boundaries(network: UnitGraph, rows: Rows) -> list[float]:
    """The value that parts low from high at each output, or none if the largest output wins."""
    outputs = network.units("O")
    known = [d for d in rows.targets().values() if d is not None]
    one_winner = all(list(d).count(max(d)) == 1 for d in known)
    if len(outputs) > 1 and one_winner and any(unit.activation.slope for unit in outputs):
        return []
    boundaries = []
    for number, unit in enumerate(outputs):
        low, high = unit.activation.low, unit.activation.high
        if math.isinf(high) or math.isinf(low):
            targets = [d[number] for d in known] or [0.0]
            low, high = min(targets), max(targets)
        boundaries.append((low + high) / 2)
    return boundaries


def is_high(y: float, boundary: float) -> bool:
    """It takes arrays too."""
    return y >= boundary


def largest(y: Sequence[float]) -> int:
    """The place of the output that wins. Ties go to the first."""
    best = 0
    for o in range(len(y)):
        best = o if y[o] > y[best] else best
    return best


def classes_of(outputs: Any, boundaries: Sequence[float]) -> Any:
    """For an array with the outputs along its last axis. With boundaries, by the first alone."""
    return 1 * is_high(outputs[..., 0], boundaries[0]) if boundaries else outputs.argmax(axis=-1)


def misclassified(y: Sequence[float], d: Sequence[float], boundaries: Sequence[float]) -> bool:
    wrong = False
    for o in range(len(boundaries)):
        wrong |= is_high(y[o], boundaries[o]) != is_high(d[o], boundaries[o])
    if len(boundaries):
        return wrong
    answer = largest(y)
    for o in range(len(y)):
        wrong |= d[o] > d[answer]
    return wrong
