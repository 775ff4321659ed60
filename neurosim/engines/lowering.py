"""Lowering any DAG to blocks of units that can be computed together.

A block is units of one layer with one activation function. Its weights are a matrix with a column
for each unit, whose first row holds the biases. In a dense block each further row belongs to one
sender, in a run of consecutive slots. Otherwise row k holds each unit's k-th connection,
whoever sends it. A cell with no connection holds 0 and is never moved.
"""

from itertools import groupby
from typing import Any, Literal

import numpy as np

from neurosim.engines.lanes import WIDTH
from neurosim.model.activations import ACTIVATIONS, AT_THRESHOLD
from neurosim.model.scheduler import Scheduler
from neurosim.model.unit import Unit

Mode = Literal["rows", "tiles", "networks"]
"""A row at a time; many rows at a time, through BLAS; or many networks side by side."""

_SLOPES = {f.function: f.slope for f in ACTIVATIONS.values()}
FUNCTIONS = list(dict.fromkeys([*_SLOPES, *AT_THRESHOLD.values()]))
SLOPES = [slope for slope in dict.fromkeys(_SLOPES.values()) if slope]

BLOCK = np.dtype(
    [
        ("unit", np.int64),  # Its first vector of units,
        ("vectors", np.int64),  # how many there are,
        ("units", np.int64),  # and how many units are in them.
        ("first", np.int64),  # Its first vector of weights, which holds biases,
        ("inner", np.int64),  # the first with a sender that is not an input,
        ("end", np.int64),  # and the one after its last.
        ("function", np.int64),
        ("slope", np.int64),
        ("threshold", np.bool_),
        ("output", np.bool_),
        ("feeds", np.bool_),
        ("dense", np.bool_),
    ],
    align=True,
)


class Lowering:
    def __init__(self, scheduler: Scheduler, mode: Mode) -> None:
        self.mode = mode
        self.lanes = lanes = 1 if mode == "networks" else WIDTH
        """Units in a vector."""
        self.slots = {unit: slot for slot, unit in enumerate(scheduler.inputs)}
        """Each unit's place in a row's values, whose vectors are padded out."""
        self.first_inner = self.size = self._padded(len(scheduler.inputs))
        groups = self._groups(scheduler)
        for group in groups:
            self.slots |= {unit: self.size + n for n, unit in enumerate(group)}
            self.size += self._padded(len(group))

        self.addresses = np.zeros(len(scheduler.parameters), np.int64)
        """Where each of the scheduler's parameters is, among the weights."""
        self.weights = 0
        """How many vectors of weights there are."""
        blocks, senders = zip(*map(self._block, groups), strict=True)
        self.blocks = np.array(list(blocks), BLOCK)
        # A block with no senders looks one vector further on.
        self.senders = np.concatenate([*senders, np.zeros(lanes, np.uint32)])
        """For each weight, the slot of the unit that it comes from."""

    def _block(self, group: list[Unit]) -> tuple[tuple[Any, ...], Any]:
        """Its BLOCK record, and the senders of its weights."""
        width, first, f = self._padded(len(group)), self.weights, group[0].activation
        pres = [
            np.array([self.slots[w.source] for w in u.incoming if w.source], int) for u in group
        ]
        every = np.concatenate(pres)
        run = np.arange(every.min(), every.max() + 1) if len(every) else every
        dense = self.mode == "tiles" or len(every) == len(run) * len(group)
        senders = np.zeros((1 + (len(run) if dense else max(map(len, pres))), width), np.uint32)
        if dense:
            senders[1:] = run[:, None]
        for column, (unit, pre) in enumerate(zip(group, pres, strict=True)):
            rows = 1 + np.searchsorted(run if dense else np.sort(pre), pre)
            senders[rows, column] = pre
            places = slice(unit.bias.index - len(pre), unit.bias.index + 1)
            self.addresses[places] = first * self.lanes + np.append(rows, 0) * width + column
        count = width // self.lanes
        self.weights += count * len(senders)
        from_inputs = (
            1 + np.logical_and.accumulate((senders[1:] < self.first_inner).all(axis=1)).sum()
        )
        units = self.slots[group[0]] // self.lanes, count, len(group)
        kinds = FUNCTIONS.index(f.function), SLOPES.index(f.slope) if f.slope else 0
        flags = f.threshold, group[0].set == "O", any(unit.outgoing for unit in group), dense
        weights = first, first + count * from_inputs, self.weights
        return (*units, *weights, *kinds, *flags), senders.ravel()

    def _padded(self, units: int) -> int:
        return -(-units // self.lanes) * self.lanes

    def _groups(self, scheduler: Scheduler) -> list[list[Unit]]:
        def kind(unit: Unit) -> int:
            return FUNCTIONS.index(unit.activation.function)

        groups = [
            list(alike)
            for layer in scheduler.network.layers()
            if layer[0].set != "I"
            for _, alike in groupby(sorted(layer, key=kind), kind)
        ]
        if self.mode == "tiles":
            return groups
        return [g[n : n + self.lanes] for g in groups for n in range(0, len(g), self.lanes)]

    def bits(self, places: Any, size: int) -> Any:
        """A byte for each vector, with a bit set for each of `places` among its units."""
        marked = np.zeros(size * self.lanes, bool)
        marked[places] = True
        return np.packbits(marked.reshape(size, -1), axis=1, bitorder="little").ravel()
