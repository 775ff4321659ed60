"""Running rows forward in compiled code."""

from collections.abc import Sequence

import numpy as np

from neurosim.data.rows import Rows
from neurosim.engines.lowering import Arrangement, Lowering
from neurosim.engines.machine import Machine
from neurosim.engines.repertoire import is_coupled, repertoire_for
from neurosim.engines.scores import Tally
from neurosim.model.recording import RecordingScheduler
from neurosim.model.structure import layers_of

BLAS_ROWS = 32
"""From this batch on, a dense network goes through BLAS."""


def mode_for(scheduler: RecordingScheduler, batch: int) -> Arrangement:
    network = scheduler.network
    if batch < BLAS_ROWS or network.context or not scheduler.inputs:
        return "rows"
    if any(unit.gate or is_coupled(scheduler, unit) for unit in scheduler.computing):
        return "rows"
    cells, earlier = 0, 0
    for layer in layers_of(network):
        cells += earlier * len(layer)
        earlier += len(layer)
    return "tiles" if cells <= 8 * network.connections else "rows"


class CompiledScorer:
    """With the units' weights, or with those of a training run under way."""

    def __init__(
        self, scheduler: RecordingScheduler, boundaries: Sequence[float], scales: Sequence[float]
    ) -> None:
        self.scheduler, self._limits = scheduler, (boundaries, scales)
        self._training: Machine | None = None
        self._lowerings: dict[Arrangement, Lowering] = {}
        self._lowered_for: object = None
        self._machines: dict[int, tuple[Rows, Machine]] = {}

    def machine(self, rows: Rows, batch: int | None) -> Machine:
        """For training, or with no `batch` for whichever kernel is already in use."""
        settings = self.scheduler.settings
        if self._lowered_for != (records := (settings.loss, repertoire_for(self.scheduler))):
            self._lowered_for, self._lowerings = records, {}
        known: list[Arrangement] = [*self._lowerings, "rows"]
        mode = known[0] if batch is None else mode_for(self.scheduler, batch)
        if mode not in self._lowerings:
            self._lowerings[mode] = Lowering(self.scheduler, mode)
        return Machine(self._lowerings[mode], rows, *self._limits)

    def follow(self, training: Machine | None) -> None:
        self._training, self._machines = training, {}

    def weights(self) -> list[float]:
        if machine := self._training:
            return [*machine.weights[machine.lowering.addresses, 0].tolist()]
        return self.scheduler.weights()

    def _forward_only(self, rows: Rows) -> Machine:
        if id(rows) in self._machines:
            return self._machines[id(rows)][1]
        if (holder := self._training) is None:
            holder = self.machine(rows.sample(1), None)
            holder.weights[holder.lowering.addresses, 0] = self.scheduler.weights()
        machine = Machine(holder.lowering, rows, *self._limits, holder.memory.W)
        if self._training:
            self._machines[id(rows)] = rows, machine
        return machine

    def outputs(self, rows: Rows) -> list[list[float]] | None:
        """None if a number was not finite, which the unit objects must then name."""
        machine = self._forward_only(rows)
        answers = machine.answers()
        return answers.tolist() if np.isfinite(answers).all() and machine.in_domain()[0] else None

    def states(self, rows: Rows) -> dict[str, list[tuple[float, float]]]:
        machine = self._forward_only(rows)
        by_slot = machine.states().tolist()
        return {unit.name: by_slot[slot] for unit, slot in machine.lowering.slots.items()}

    def tally(self, rows: Rows) -> Tally | None:
        machine = self._forward_only(rows)
        machine.run(len(rows))
        tally = machine.tally(last=True)
        return (
            tally if (np.isfinite(tally.E) or self._training) and machine.in_domain()[0] else None
        )
