"""The kernel with its arrays: a network's weights, a set of rows, and how far it has got."""

from collections.abc import Sequence
from functools import cached_property, reduce
from operator import and_

import numpy as np

from neurosim.data.rows import Rows
from neurosim.engines.caching import compiled_run
from neurosim.engines.checkpoint import Checkpoint, Counts
from neurosim.engines.filling import memory_for, setup_for
from neurosim.engines.lanes import NETWORKS, floats
from neurosim.engines.lowering import Lowering
from neurosim.engines.memory import PROGRESS, Array
from neurosim.engines.scores import Tally
from neurosim.model.updating import starting_state


class Machine:
    def __init__(
        self,
        lowering: Lowering,
        rows: Rows,
        boundaries: Sequence[float],
        scales: Sequence[float],
        W: Array | None = None,
    ) -> None:
        """Given another machine's `W`, it only runs forward, always with that one's weights."""
        self.lowering, self.networks = lowering, NETWORKS if lowering.mode == "networks" else 1
        settings, outputs = lowering.scheduler.settings, len(lowering.scheduler.outputs)
        self._order = np.tile(np.arange(len(rows)), (self.networks, 1))
        self._progress = np.zeros(1, PROGRESS)
        self._sums = np.zeros((2, self.networks, 6))
        """A Tally's sums for this epoch and for the last one. E is kept in the memory."""
        limits = (np.array(each, float) for each in (boundaries, scales))
        self._tally = self._sums, np.zeros(outputs), np.zeros(outputs), *limits
        self._setup = setup_for(lowering, rows, learning=W is None)
        self.memory = memory_for(lowering, rows, self._setup, W)
        self.errors = floats(self.memory.E).reshape(3, -1)
        """By network: this epoch's E so far, the last epoch's, and the one to stop at."""
        self.errors[2] = -np.inf
        self._start = Counts(0, 0, 0, 0, None)
        self._state = starting_state(settings, settings.optimizer_record)
        self._carried = floats(self.memory.carried).reshape(-1, *self.weights.shape)
        for plane, start in zip(self._carried, self._state, strict=False):
            plane[:] = start

    @property
    def weights(self) -> Array:
        """A view: index it with the lowering's addresses, and then a network."""
        return floats(self.memory.W).reshape(-1, self.networks)

    def seed(self, shuffle_states: Sequence[int], dropout_states: Sequence[int]) -> None:
        self.memory.shuffle_state[: len(shuffle_states)] = shuffle_states
        self.memory.dropout_state[: len(dropout_states)] = dropout_states

    def resume(self, start: Checkpoint) -> None:
        """For one network, with no gradients gathered."""
        at, self._start = self.lowering.addresses, start.counts
        self.weights[at, 0] = start.weights
        for place in range(len(self._state)):
            self._carried[place, at, 0] = [memory[place] for memory in start.memories]
        if start.changes:
            self._carried[-1, at, 0] = start.changes
        self.seed([start.shuffle_state], [start.dropout_state])
        self._order[0], self.memory.context[:] = start.order, start.context
        self._progress["position"] = start.counts.position
        self._progress["in_turn"] = start.tally.rows == start.counts.position
        self._sums[0, 0], self.errors[0, 0] = start.tally.sums, start.tally.E
        self._setup["steps_before"] = start.counts.optimizer_steps

    def count(self, name: str) -> int:
        """One of PROGRESS, since this machine started."""
        return int(self._progress[0][name])

    def counts(self) -> Counts:
        start, epochs, updates = self._start, self.count("epochs"), self.count("updates")
        return Counts(
            self.count("position"),
            start.epoch + epochs,
            start.updates + updates,
            start.optimizer_steps + updates,
            self.tally(last=True) if epochs else start.last_epoch,
        )

    def checkpoint(self) -> Checkpoint:
        at, m, rows_gathered = self.lowering.addresses, self.memory, self.count("gathered")
        planes = [plane[at, 0].tolist() for plane in self._carried if self.count("updates")]
        return Checkpoint(
            self.counts(),
            self._order[0].tolist(),
            int(m.shuffle_state[0]),
            int(m.dropout_state[0]),
            self.tally(last=False),
            m.context.tolist(),
            rows_gathered,
            weights=self.weights[at, 0].tolist(),
            gathered=floats(m.gathered)[at].tolist() if rows_gathered else [],
            changes=planes[-1] if planes[len(self._state) :] else [],
            memories=list(zip(*planes[: len(self._state)], strict=True)),
        )

    def aim_for(self, until: float | None, networks: int = 1) -> None:
        """Have `run` return once one of the first `networks` has an epoch's E this low."""
        self._setup["has_goal"] = until is not None
        self.errors[2, :networks] = -np.inf if until is None else until

    def run(self, rows: int) -> None:
        arguments = self.lowering.blocks, self._order, self._tally, self._progress, rows
        compiled_run()(self.memory, self._setup, *arguments)

    def tally(self, last: bool, network: int = 0) -> Tally:
        sums, E, how = (
            self._sums[int(last), network].tolist(),
            self.errors[int(last)],
            self._setup[0],
        )
        sums[1] = float(E[network] if last or self.networks > 1 else E.sum())
        if not how["has_targets"]:
            return Tally(0, [*sums[:2], 0.0, 0.0, 0.0, 0.0])
        return Tally(int(how["outputs"]), sums)

    def answers(self) -> Array:
        """Each row's outputs."""
        answers = np.empty((self._order.shape[1], self._setup[0]["outputs"]))
        self.memory = self.memory._replace(answers=answers.reshape(-1))
        self._setup["answering"] = True
        self.run(len(answers))
        self._setup["answering"] = False
        return answers

    def states(self) -> Array:
        """By slot and by row, s and y."""
        self._setup["in_place"], m, seen = False, self.memory, []
        for _ in range(self._order.shape[1]):
            self.run(1)
            seen.append([floats(array)[: self.lowering.size].copy() for array in (m.s, m.y)])
        return np.transpose(seen, (2, 0, 1))

    @cached_property
    def _numbers(self) -> list[Array]:
        m = self.memory
        arrays = (m.W, m.gathered, m.carried, m.E[:2], m.faults)
        return [floats(array).reshape(-1, self.networks) for array in arrays if len(array)]

    @cached_property
    def _changing(self) -> list[Array]:
        m = self.memory
        order = [self._order, m.shuffle_state] if self._setup[0]["shuffle"] else []
        counts = [m.dropout_state, self._progress.view(np.int64)]
        return [*self._numbers, m.context, self._sums, *counts, *order]

    def snapshot(self) -> list[Array]:
        return [array.copy() for array in self._changing]

    def rewind(self, snapshot: list[Array]) -> None:
        for array, earlier in zip(self._changing, snapshot, strict=True):
            array[...] = earlier

    def finite(self) -> Array:
        """For each network, whether all its numbers still are."""
        return reduce(and_, (np.isfinite(array).all(axis=0) for array in self._numbers))

    def in_domain(self) -> Array:
        """For each network, whether all its units have stayed within their domains."""
        faults = floats(self.memory.faults).reshape(-1, self.networks)
        return np.asarray(np.isfinite(faults).all(axis=0))
