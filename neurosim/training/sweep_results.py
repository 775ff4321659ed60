"""What the runs of a sweep came to."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from statistics import median
from typing import Any

from neurosim.engines.scores import Tally
from neurosim.training.train_loop import Plan


@dataclass
class SweepRun:
    """One seed's training, under one combination of settings."""

    seed: int
    stop: str
    """count, until, patience or diverged."""
    done: int | None = None
    scores: dict[str, float] = field(default_factory=dict)
    curve: dict[int, Sequence[Any]] = field(default_factory=dict)

    def end(self, stop: str, done: int | None) -> None:
        self.stop, self.done = stop, done

    def score(self, name: str, tally: Tally) -> None:
        self.scores |= {f"{name}.{score}": tally.score(score) for score in tally.scores}


@dataclass
class Setting:
    """One combination, and the runs made with it."""

    varied: dict[str, object]
    changes: dict[str, object]
    plan: Plan
    side_by_side: bool
    work: float
    runs: list[SweepRun] = field(default_factory=list)

    def result(self, name: str) -> float | None:
        """The share `converged` or `diverged`, or the median of `epochs` or of a score."""
        if name in ("converged", "diverged"):
            stop = "until" if name == "converged" else name
            return sum(run.stop == stop for run in self.runs) / len(self.runs)
        return median(values) if (values := self.each(name)) else None

    def each(self, name: str) -> list[float]:
        """`epochs` or a score, from every run that has one."""
        if name == "epochs":
            goal = self.plan.until is not None
            return [r.done for r in self.runs if r.done and (r.stop == "until" or not goal)]
        return [run.scores[name] for run in self.runs if name in run.scores]
