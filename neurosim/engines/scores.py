"""Errors added up over rows."""

import math
from collections.abc import MutableSequence, Sequence
from dataclasses import dataclass, field
from typing import Any

from neurosim.data.rows import Rows
from neurosim.maths.primitives import sqrt
from neurosim.model.equations import error
from neurosim.model.network import Network
from neurosim.model.scheduler import ROWS_KEPT, Scheduler

SET_SCORES = "E", "sse", "mae", "rmse", "accuracy"


def mean_loss(total: float, rows: float) -> float:
    return total / rows


def mean_absolute_error(total: float, rows: float, outputs: float) -> float:
    return total / (rows * outputs)


def root_mean_square_error(total: float, rows: float, outputs: float) -> float:
    return sqrt(total / (rows * outputs))


def share_right(total: float, rows: float) -> float:
    return (rows - total) / rows


def class_boundaries(network: Network, rows: Rows) -> list[float]:
    """The value that parts low from high at each output, or none if the largest output wins."""
    outputs = network.units("O")
    known = [d for d in rows.targets().values() if d is not None]
    one_winner = all(list(d).count(max(d)) == 1 for d in known)
    if len(outputs) > 1 and one_winner and any(unit.activation.slope for unit in outputs):
        return []
    boundaries = []
    for number, unit in enumerate(outputs):
        low, high = unit.activation.low, unit.activation.high
        if math.isinf(high):
            targets = [d[number] for d in known] or [0.0]
            low, high = min(targets), max(targets)
        boundaries.append((low + high) / 2)
    return boundaries


def misclassified(y: Sequence[float], d: Sequence[float], boundaries: Sequence[float]) -> bool:
    wrong = False
    for o in range(len(boundaries)):
        wrong |= (y[o] >= boundaries[o]) != (d[o] >= boundaries[o])
    if len(boundaries):
        return wrong
    largest = 0
    for o in range(len(y)):
        largest = o if y[o] > y[largest] else largest
    for o in range(len(y)):
        wrong |= d[o] > d[largest]
    return wrong


def add_row(
    sums: MutableSequence[float],
    E: float,
    y: Sequence[float],
    d: Sequence[float],
    boundaries: Sequence[float],
    scales: Sequence[float],
    corrected: bool,
) -> None:
    """Add one row to a Tally's sums. `scales` turn errors into the targets' own units.

    A row that Rosenblatt's rule has `corrected` is a mistake, even if its answer was right.
    """
    sums[0] += 1
    sums[1] += E
    sums[2] += corrected or misclassified(y, d, boundaries)
    for o in range(len(y)):
        e = error(d[o], y[o])
        sums[3] += e * e
        sums[4] += abs(e * scales[o])
        sums[5] += e * scales[o] * e * scales[o]


@dataclass(slots=True)
class Tally:
    """Sums over some rows."""

    outputs: int
    sums: list[float] = field(default_factory=lambda: [0.0] * 6)
    firsts: list[list[float]] = field(default_factory=list)
    """What each of the first few rows added, where the unit objects did the adding."""

    @classmethod
    def of(cls, outputs: int, rows: int, mistakes: int, squares: float) -> "Tally":
        """Enough of one for its accuracy and rmse."""
        return cls(outputs, [rows, math.nan, mistakes, math.nan, math.nan, squares])

    def add(self, scheduler: Scheduler, boundaries: list[float], scales: list[float]) -> None:
        """Count the scheduler's last pass."""
        last: Any = scheduler.last
        y: list[Any] = [unit.y for unit in scheduler.outputs]
        corrected = last.settings.rule == "rosenblatt" and any(o.delta for o in scheduler.outputs)
        if len(self.firsts) == self.rows < ROWS_KEPT:
            self.firsts.append([0.0] * len(self.sums))
            add_row(self.firsts[-1], last.E, y, last.d, boundaries, scales, corrected)
        add_row(self.sums, last.E, y, last.d, boundaries, scales, corrected)

    def score(self, name: str) -> float:
        """One of SET_SCORES, among which E is the mean for a row."""
        return mean_loss(self.E, self.rows) if name == "E" else float(getattr(self, name))

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(self.outputs, [a + b for a, b in zip(self.sums, other.sums, strict=True)])

    @property
    def rows(self) -> int:
        return int(self.sums[0])

    @property
    def E(self) -> float:
        return self.sums[1]

    @property
    def mistakes(self) -> int:
        return int(self.sums[2])

    @property
    def sse(self) -> float:
        return self.sums[3]

    @property
    def mae(self) -> float:
        return mean_absolute_error(self.sums[4], self.rows, self.outputs)

    @property
    def rmse(self) -> float:
        return root_mean_square_error(self.sums[5], self.rows, self.outputs)

    @property
    def accuracy(self) -> float:
        return share_right(self.mistakes, self.rows)
