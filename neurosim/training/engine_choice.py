"""What training asks of an engine, and the engine that is just the unit objects."""

from collections.abc import Iterable
from typing import Protocol

from neurosim.training.trainer import Trainer

WORK_AT_A_TIME = 10_000
"""Equations: some milliseconds, after which progress and Ctrl-C get their turn."""


class Engine(Protocol):
    @property
    def settled(self) -> bool:
        """Whether the units are up to date."""

    def learn(self, updates: int, until: float | None) -> None:
        """At least one update and at most `updates`, stopping if an epoch's E reaches `until`."""

    def weights(self) -> Iterable[float]:
        """A copy of the present weights and biases."""

    def settle(self) -> None:
        """Bring the units up to date."""

    def close(self) -> None:
        """Settle for the last time."""


class ObjectEngine:
    settled = True

    def __init__(self, trainer: Trainer) -> None:
        self.trainer = trainer
        work = trainer.evaluator.work(trainer.batch_size, learning=True)
        self._at_a_time = max(int(WORK_AT_A_TIME // work), 1)

    def learn(self, updates: int, until: float | None) -> None:
        for _ in range(min(updates, self._at_a_time, self.trainer.updates_in(1))):
            self.trainer.learn_batch()

    def weights(self) -> Iterable[float]:
        return self.trainer.scheduler.weights()

    def settle(self) -> None:
        """They always are up to date."""

    close = settle


def engine_for(trainer: Trainer, rows: int) -> Engine:
    """For a job that presents this many rows."""
    if not trainer.evaluator.compiles(rows, learning=True):
        return ObjectEngine(trainer)
    from neurosim.training.compiled_engine import CompiledEngine

    return CompiledEngine(trainer)
