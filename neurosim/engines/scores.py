"""Errors added up over rows."""

import math
from collections.abc import MutableSequence, Sequence
from dataclasses import dataclass, field

from neurosim.data.classes import misclassified
from neurosim.maths.primitives import sqrt
from neurosim.model.equations import error
from neurosim.model.recording import ROWS_KEPT, RecordingScheduler

SET_SCORES = "E", "sse", "mae", "rmse", "accuracy"
_RowOperands = tuple[float, list[float], Sequence[float], list[float], list[float], bool]


def mean_loss(total: float, rows: float) -> float:
    return total / rows


def mean_absolute_error(total: float, rows: float, outputs: float) -> float:
    return total / (rows * outputs)


def root_mean_square_error(total: float, rows: float, outputs: float) -> float:
    return sqrt(total / (rows * outputs))


def share_right(total: float, rows: float) -> float:
    return (rows - total) / rows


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
    """0 where the rows have no targets, and so no score but E."""
    sums: list[float] = field(default_factory=lambda: [0.0] * 6)
    first_rows: list[_RowOperands] = field(default_factory=list)
    """What `add_row` was given for the first few, where the unit objects did the adding."""

    @classmethod
    def of(cls, outputs: int, rows: int, mistakes: int, squares: float) -> "Tally":
        """Enough of one for its accuracy and rmse."""
        return cls(outputs, [rows, math.nan, mistakes, math.nan, math.nan, squares])

    def add(
        self, scheduler: RecordingScheduler, boundaries: list[float], scales: list[float]
    ) -> None:
        """Count the scheduler's last pass."""
        last = scheduler.last
        assert last is not None and last.E is not None
        y, d = [unit.y or 0.0 for unit in scheduler.outputs], last.d
        if d is None or not self.outputs:
            y, d, boundaries = [], [], []
        corrected = last.settings.rule_record.has_margin and any(o.delta for o in scheduler.outputs)
        if len(self.first_rows) == self.sums[0] < ROWS_KEPT:
            self.first_rows.append((last.E, y, d, boundaries, scales, corrected))
        add_row(self.sums, last.E, y, d, boundaries, scales, corrected)

    @property
    def firsts(self) -> list[list[float]]:
        """What each of the first rows added."""
        added = [[0.0] * len(self.sums) for _ in self.first_rows]
        for sums, operands in zip(added, self.first_rows, strict=True):
            add_row(sums, *operands)
        return added

    @property
    def scores(self) -> tuple[str, ...]:
        return SET_SCORES if self.outputs else ("E",)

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
