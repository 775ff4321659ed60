"""Running rows forward on a copy of the network, so that looking changes nothing."""

import warnings
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, Literal

from neurosim.data.classes import class_boundaries, misclassified
from neurosim.data.dataset import Dataset
from neurosim.data.rows import Rows
from neurosim.engines.scores import Tally
from neurosim.errors import InputError, NeurosimWarning
from neurosim.model.recording import RecordingScheduler
from neurosim.model.settings import Settings
from neurosim.model.structure import copy_of

if TYPE_CHECKING:
    from neurosim.engines.scorer import CompiledScorer

EngineName = Literal["auto", "objects", "compiled"]
WORTH_COMPILING = 3_000_000
"""Equations that the objects would apply in about the time it takes to load numba."""


def chosen_engine(asked: EngineName, work: float) -> EngineName:
    """The objects or the compiled engine, for a job of so many equations."""
    if asked == "objects" or (asked == "auto" and work <= WORTH_COMPILING):
        return "objects"
    from numba import config

    # The kernel is written partly in LLVM's instructions, so it cannot run as plain Python.
    if config.DISABLE_JIT:
        message = "NUMBA_DISABLE_JIT turns the compiled engine off, so the objects do the work."
        warnings.warn(f"{message} Unset it for speed.", NeurosimWarning, stacklevel=1)
        return "objects"
    return "compiled"


class Evaluator:
    def __init__(self, scheduler: RecordingScheduler, data: Dataset, engine: EngineName) -> None:
        self.scheduler, self.engine = scheduler, engine
        self._compiled: CompiledScorer | None = None
        self.boundaries = class_boundaries(scheduler.network, data.train)
        self.scales = data.encoding.scales if data.encoding else [1.0] * len(scheduler.outputs)
        self._twin: RecordingScheduler | None = None

    def work(self, rows: int, learning: bool) -> float:
        """Roughly how many equations the objects would apply."""
        network = self.scheduler.network
        return rows * (30 + 10 * len(network) + network.connections * (3 if learning else 0.3))

    def compiles(self, rows: int, learning: bool = False) -> bool:
        """Whether a job of this many rows goes to the compiled engine. No clock decides it.

        Once training has, all that follows does too, since numba is loaded by then.
        """
        if self.scheduler.places:
            return False
        compiles = chosen_engine(self.engine, self.work(rows, learning)) == "compiled"
        if compiles and learning:
            self.engine = "compiled"
        return compiles

    def compiled(self) -> "CompiledScorer":
        from neurosim.engines.scorer import CompiledScorer

        self._compiled = self._compiled or CompiledScorer(
            self.scheduler, self.boundaries, self.scales
        )
        return self._compiled

    def use_engine_of(self, other: "Evaluator") -> None:
        self.engine = other.engine

    def empty_tally(self, rows: Rows) -> Tally:
        return Tally(0 if rows.first_without_target else len(self.scheduler.outputs))

    def twin(self) -> RecordingScheduler:
        """A scheduler over a copy of the network, with the present weights and settings."""
        original = self.scheduler
        if self._twin is None or self._twin.settings != original.settings:
            self._twin = RecordingScheduler(copy_of(original.network), original.settings)
        self._twin.load((self._compiled or original).weights())
        self._twin.forget_context()
        return self._twin

    def passes(self, rows: Rows) -> Iterator[RecordingScheduler]:
        twin = self.twin()
        for row in rows:
            twin.start_forward(*row)
            twin.finish()
            yield twin

    def outputs(self, rows: Rows) -> list[list[Any]]:
        if self.compiles(len(rows)) and (outputs := self.compiled().outputs(rows)):
            return outputs
        return [[unit.y for unit in twin.outputs] for twin in self.passes(rows)]

    def tally(self, rows: Rows) -> Tally:
        require_targets(rows, "a score", self.scheduler.settings)
        if self.compiles(len(rows)) and (tally := self.compiled().tally(rows)):
            return tally
        tally = self.empty_tally(rows)
        for twin in self.passes(rows):
            tally.add(twin, self.boundaries, self.scales)
        return tally

    def states(self, rows: Rows) -> dict[str, list[tuple[Any, Any]]]:
        """Each unit's s and y on each row."""
        if self.compiles(len(rows)):
            return self.compiled().states(rows)
        states: dict[str, list[tuple[Any, Any]]] = {}
        for twin in self.passes(rows):
            for unit in twin.order:
                states.setdefault(unit.name, []).append((unit.s, unit.y))
        return states

    def baseline(self, data: Dataset, name: str) -> Tally:
        """The score of always answering the training rows' mean, and so their commonest class."""
        import numpy as np

        d, answer = data.rows(name).d, data.train.d.mean(axis=0)
        targets, counts = np.unique(d, axis=0, return_counts=True)
        wrong = counts[[misclassified(answer, each, self.boundaries) for each in targets]]
        squares = np.square((d - answer) * self.scales).sum()
        return Tally.of(len(answer), len(d), int(wrong.sum()), float(squares))


def require_targets(rows: Rows, purpose: str, settings: Settings | None = None) -> None:
    """With `settings`, only if their loss has a use for them."""
    if not len(rows):
        raise InputError(f"{purpose} needs rows, and there are none. Add `data`.")
    if (number := rows.first_without_target) and (settings is None or settings.needs_targets):
        raise InputError(f"{purpose} needs targets, and row {number} has none. Give it a `d`.")
