"""Lowering any DAG to blocks of units that can be computed together.

A block is units of one depth and one kind. Its weights are a matrix with a column for each unit,
whose first row holds the biases. In a dense block each further row belongs to one sender, in a run
of consecutive slots. Otherwise row k holds each unit's k-th connection, whoever sends it. A cell
with no connection holds 0 and is never moved. A gate's operand is its cell times its sender, which
for a parameter or a number is a slot that holds 1.
"""

from typing import Literal

import numpy as np

from neurosim.engines.lanes import WIDTH
from neurosim.engines.memory import Array
from neurosim.engines.repertoire import KNOWN, is_coupled, repertoire_for
from neurosim.model.recording import RecordingScheduler
from neurosim.model.unit import Unit

Arrangement = Literal["rows", "tiles", "networks"]
"""A row at a time; many rows at a time, through BLAS; or many networks side by side."""

_WHOLE = (
    "unit",  # Its first vector of units,
    "vectors",  # how many there are,
    "units",  # and how many units are in them.
    "first",  # Its first vector of weights, which holds biases,
    "inner",  # the first with a sender that is not an input,
    "end",  # and the one after its last.
    *("activation", "gate", "loss"),  # Places in the repertoire, or −1.
    *("group_first", "group_end"),  # The softmax group that it completes, among `group_vectors`.
)
_FLAGS = "threshold", "feeds", "dense", "grouped", "coupled", "guarded", "pays", "drops"
"""`coupled` is for a group whose δ depend on each other, `guarded` for units that may leave their
domain, and `pays` for those under the sparsity penalty."""
BLOCK = np.dtype([*((n, np.int64) for n in _WHOLE), *((n, np.bool_) for n in _FLAGS)], align=True)


class Lowering:
    def __init__(self, scheduler: RecordingScheduler, mode: Arrangement) -> None:
        self.scheduler, self.mode, self.records = scheduler, mode, repertoire_for(scheduler)
        self.repertoire = KNOWN[self.records]
        self.lanes = lanes = 1 if mode == "networks" else WIDTH
        """Units in a vector."""
        self.slots = {unit: slot for slot, unit in enumerate(scheduler.inputs)}
        """Each unit's place in a row's values, whose vectors are padded out."""
        needs_one = not self.slots or any(unit.gate for unit in scheduler.computing)
        self.one = len(self.slots) if needs_one else None
        self.first_inner = self.size = self._padded(len(self.slots) + needs_one)
        self._droppable, groups = set(scheduler.droppable), self._alike()
        for group in groups:
            self.slots |= {unit: self.size + n for n, unit in enumerate(group)}
            self.size += self._padded(len(group))

        self.addresses = np.zeros(len(scheduler.connections), np.int64)
        """Where each of the scheduler's connections is, among the weights."""
        self.weights = 0
        """How many vectors of weights there are."""
        self.group_vectors: list[int] = []
        self._last_members = {
            max(members, key=self.slots.__getitem__)
            for unit, members in scheduler.softmax.groups.items()
            if unit is members[0]
        }
        blocks, senders = zip(*map(self._block, groups), strict=True)
        self.blocks = np.array(list(blocks), BLOCK)
        # A block with no senders looks one vector further on.
        self.senders = np.concatenate([*senders, np.zeros(lanes, np.uint32)])
        """For each weight, the slot of the unit that it comes from."""

    def _block(self, group: list[Unit]) -> tuple[tuple[int, ...], Array]:
        """Its BLOCK record, and the senders of its weights."""
        width, first, gate = self._padded(len(group)), self.weights, group[0].gate
        pres = [
            np.array([self.slots[c.source] if c.source else self.one for c in u.incoming], int)
            for u in group
        ]
        every = np.concatenate(pres)
        run = np.arange(every.min(), every.max() + 1) if len(every) else every
        dense = not gate and (self.mode == "tiles" or len(every) == len(run) * len(group))
        senders = np.zeros((1 + (len(run) if dense else max(map(len, pres))), width), np.uint32)
        if dense:
            senders[1:] = run[:, None]
        for column, (unit, pre) in enumerate(zip(group, pres, strict=True)):
            rows = 1 + (
                np.arange(len(pre))
                if gate
                else np.searchsorted(run if dense else np.sort(pre), pre)
            )
            senders[rows, column] = pre
            rows = rows if gate else np.append(rows, 0)
            start = unit.bias.index - len(pre) if unit.bias else unit.incoming[0].index
            self.addresses[start : start + len(rows)] = first * self.lanes + rows * width + column
        count = width // self.lanes
        self.weights += count * len(senders)
        from_inputs = np.logical_and.accumulate((senders[1:] < self.first_inner).all(axis=1)).sum()
        fields = self._kind(group) | {
            "unit": self.slots[group[0]] // self.lanes,
            "vectors": count,
            "units": len(group),
            "first": first,
            "inner": first + count * (1 + from_inputs),
            "end": self.weights,
            "dense": dense,
        }
        return tuple(fields[name] for name in (*_WHOLE, *_FLAGS)), senders.ravel()

    def _kind(self, group: list[Unit]) -> dict[str, int]:
        scheduler, repertoire, unit = self.scheduler, self.repertoire, group[0]
        members, group_first = scheduler.softmax.groups.get(unit, []), len(self.group_vectors)
        if self._last_members.intersection(group):
            self.group_vectors += sorted({self.slots[member] // self.lanes for member in members})
        loss = scheduler.settings.loss_record.form_at(unit).name if unit.set == "O" else None
        return {
            "activation": [*repertoire.activations].index(unit.activation.name),
            "gate": [*repertoire.gates].index(unit.gate.name) if unit.gate else -1,
            "loss": [*repertoire.losses].index(loss) if loss else -1,
            "group_first": group_first,
            "group_end": len(self.group_vectors),
            "threshold": unit.activation.threshold,
            "feeds": any(each.outgoing for each in group),
            "grouped": bool(members),
            "coupled": is_coupled(scheduler, unit),
            "guarded": bool(unit.gate) or not unit.activation.always_finite,
            "pays": unit.set == "H" and not unit.part_of,
            "drops": unit in self._droppable,
        }

    def _padded(self, units: int) -> int:
        return -(-units // self.lanes) * self.lanes

    def _alike(self) -> list[list[Unit]]:
        softmax, depth = self.scheduler.softmax.groups, dict.fromkeys(self.scheduler.inputs, 0)
        own_depth: dict[Unit, int] = {}
        for unit in self.scheduler.computing:
            behind = (depth[c.source] for c in unit.incoming if c.source)
            depth[unit] = own_depth[unit] = 1 + max(behind, default=0)
            if unit in softmax and unit is softmax[unit][-1]:
                # What a group feeds has to wait for all of it.
                depth |= dict.fromkeys(softmax[unit], max(map(depth.__getitem__, softmax[unit])))
        kinds: dict[tuple[int, str, str, str, str, int, bool], list[Unit]] = {}
        for unit in self.scheduler.network.units("HO"):
            f, gate = unit.activation, unit.gate
            operands = (gate.name, len(unit.incoming)) if gate else ("", 0)
            kind = own_depth[unit], unit.set, f.name, f.group or "", *operands, bool(unit.part_of)
            kinds.setdefault(kind, []).append(unit)
        groups = [kinds[kind] for kind in sorted(kinds)]
        if self.mode == "tiles":
            return groups
        return [g[n : n + self.lanes] for g in groups for n in range(0, len(g), self.lanes)]

    def bits(self, places: Array | list[int], size: int) -> Array:
        """A byte for each vector, with a bit set for each of `places` among its units."""
        marked = np.zeros(size * self.lanes, bool)
        marked[places] = True
        return np.packbits(marked.reshape(size, -1), axis=1, bitorder="little").ravel()
