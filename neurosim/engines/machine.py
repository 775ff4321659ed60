"""The kernel with its arrays: a network's weights, a set of rows, and how far it has got."""

import hashlib
import sys
from functools import cache, cached_property, reduce
from operator import and_
from pathlib import Path
from typing import Any

import numpy as np
from numba.core import event

from neurosim.data.rows import Rows
from neurosim.engines import kernel
from neurosim.engines.caching import CachedKernel
from neurosim.engines.lanes import NETWORKS, WIDTH, floats, vectors
from neurosim.engines.lowering import Lowering
from neurosim.engines.memory import PROGRESS, SETUP, Memory
from neurosim.engines.scores import Tally
from neurosim.model.scheduler import Scheduler
from neurosim.training.evaluation import Evaluator

TILE = 256
"""Rows that go through BLAS at once: enough to keep it busy, few enough to stay in the cache."""


class _Announcer(event.Listener):
    def on_start(self, happening: Any) -> None:
        if happening.data["dispatcher"].py_func is kernel.run:
            print("Compiling a kernel. This takes a few seconds, once.", file=sys.stderr)

    def on_end(self, happening: Any) -> None:
        pass


@cache
def _compiled() -> CachedKernel:
    # numba's cache watches only the kernel's own file, so the rest goes into the name it is under.
    package, digest = Path(__file__).parents[2], hashlib.sha256()
    for pattern in (
        "core/*.py",
        "learning/compiled/*.py",
        "learning/chance.py",
        "learning/scores.py",
    ):
        for source in sorted(package.glob(pattern)):
            digest.update(source.read_bytes())
    kernel.run.__qualname__ = f"run_{digest.hexdigest()[:16]}"
    event.register("numba:compile", _Announcer())
    return CachedKernel(kernel.run, nogil=True, **kernel.OPTIONS)


def _dgemm() -> Any:
    from numba.extending import get_cython_function_address

    return np.array([get_cython_function_address("scipy.linalg.cython_blas", "dgemm")], np.uint64)


class Machine:
    def __init__(self, lowering: Lowering, evaluator: Evaluator, rows: Rows, W: Any = None) -> None:
        """Given another machine's `W`, it only runs forward, always with that one's weights."""
        scheduler, self.lowering = evaluator.scheduler, lowering
        self.networks = NETWORKS if lowering.mode == "networks" else 1
        self.order = np.tile(np.arange(len(rows)), (self.networks, 1))
        self.progress = np.zeros(1, PROGRESS)
        self.sums = np.zeros((2, self.networks, 6))
        """A Tally's sums for this epoch and for the last one. E is kept in the memory."""
        scratch = np.zeros(len(scheduler.outputs))
        limits = (np.array(each, float) for each in (evaluator.boundaries, evaluator.scales))
        self._tally = self.sums, scratch, scratch.copy(), *limits
        self.setup = self._setup(scheduler, rows, learning=W is None)
        self.memory = self._memory(scheduler, rows, W)
        self.setup["shared"] = len(self.memory.shared)
        self.setup["output_vectors"] = len(self.memory.output_vectors)
        self.errors = floats(self.memory.E).reshape(3, -1)
        self.errors[2] = -np.inf

    def _setup(self, scheduler: Scheduler, rows: Rows, learning: bool) -> Any:
        settings, lowering = scheduler.settings, self.lowering
        batch = len(rows) if settings.batch == "all" or not learning else settings.batch
        plain = settings.optimizer == "sgd" and not (settings.momentum or settings.l2)
        plain = plain and settings.rule == "backprop" and not scheduler.sharing
        first, inner, end = (lowering.blocks[name] for name in ("first", "inner", "end"))
        apart = (inner == end) | (inner == first + lowering.blocks["vectors"])
        in_place = lowering.mode == "tiles" and apart.all()
        values = vars(settings) | {
            "inputs": len(scheduler.inputs) - len(scheduler.remembered),
            "contexts": len(scheduler.remembered),
            "outputs": len(scheduler.outputs),
            "stride": lowering.size // lowering.lanes,
            "weights": lowering.weights,
            "tile": min(batch, TILE, len(rows)) if lowering.mode == "tiles" else 1,
            "softmax": scheduler.softmax,
            "steps_before": scheduler.optimizer_steps,
            "loss": kernel.LOSSES.index(settings.loss or ""),
            "rule": kernel.RULES.index(settings.rule or ""),
            "optimizer": kernel.OPTIMIZERS.index(settings.optimizer),
            "batch": min(batch, len(rows)),
            "mean": settings.reduce == "mean",
            "shuffle": learning and bool(settings.shuffle),
            "direct": plain and min(batch, len(rows)) == 1 and lowering.mode != "tiles",
            "learning": learning,
            "in_place": in_place and not (learning and settings.shuffle),
            "has_targets": not rows.first_without_target,
            "scoring": self.networks == 1 if learning else not rows.first_without_target,
        }
        return np.array([tuple(values.get(name, 0) for name in SETUP.names)], SETUP)

    def _memory(self, scheduler: Scheduler, rows: Rows, W: Any) -> Memory:
        lowering, settings, how = self.lowering, scheduler.settings, self.setup[0]
        width, slots = lowering.lanes * self.networks, lowering.slots
        weights, units = int(how["weights"]), int(how["stride"] * how["tile"])

        def for_weights(needed: object) -> Any:
            return vectors(weights if W is None and needed else 0, width)

        def whole(values: Any) -> Any:
            return np.array(values, np.int64)

        biases = lowering.addresses[[unit.bias.index for unit in scheduler.learners]]
        decays = lowering.bits(lowering.addresses, weights) ^ lowering.bits(biases, weights)
        learning_biases = settings.biases in ("learn", "shared")
        constant = vectors(int(how["stride"]), width)
        constants = [[unit.activation.constant] for unit in slots]
        floats(constant).reshape(lowering.size, -1)[list(slots.values())] = constants
        outputs = whole([slots[unit] for unit in scheduler.outputs])
        groups = [group for unit, group in scheduler.sharing.items() if unit is group[0]]
        shared = [[len(g), *lowering.addresses[[unit.bias.index for unit in g]]] for g in groups]
        return Memory(
            W=for_weights(True) if W is None else W,
            gathered=for_weights(not how["direct"]),
            change=for_weights(settings.momentum),
            first=for_weights(settings.optimizer != "sgd"),
            second=for_weights(settings.optimizer != "sgd"),
            X=for_weights(False) if lowering.blocks["dense"].all() else vectors(weights, width),
            sender=lowering.senders,
            learns=decays | lowering.bits(biases, weights) if learning_biases else decays,
            decays=decays,
            s=vectors(units, width),
            y=vectors(units, width),
            d=vectors(units, width),
            delta=vectors(units, width),
            back=vectors(units * (WIDTH if lowering.mode == "rows" else 1), width),
            constant=constant,
            real=lowering.bits(list(slots.values()), int(how["stride"])),
            outputs=outputs,
            output_vectors=np.unique(outputs // lowering.lanes),
            remembered=whole([slots[unit] for unit in scheduler.remembered]),
            context=np.zeros(how["contexts"] * self.networks),
            shared=whole([number for group in shared for number in group]),
            x=np.require(rows.x, float, ["C", "W"]).reshape(-1),
            targets=np.require(
                [] if rows.first_without_target else rows.d, float, ["C", "W"]
            ).reshape(-1),
            answers=np.zeros(0),
            E=vectors(3, width),
            shuffle_state=np.ones(self.networks, np.int64),
            dgemm=_dgemm() if lowering.mode == "tiles" else whole([0]),
        )

    def aim_for(self, until: float | None, networks: int = 1) -> None:
        """Have `run` return once one of the first `networks` has an epoch's E this low."""
        self.setup["has_goal"] = until is not None
        self.errors[2, :networks] = -np.inf if until is None else until

    def run(self, rows: int) -> None:
        blocks = self.lowering.blocks
        _compiled()(self.memory, self.setup, blocks, self.order, self._tally, self.progress, rows)

    def by_parameter(self, name: str) -> Any:
        """A view of one of the arrays for weights: index it with addresses, and then a network."""
        return floats(getattr(self.memory, name)).reshape(-1, self.networks)

    def tally(self, last: bool, network: int = 0) -> Tally:
        sums = self.sums[int(last), network].tolist()
        E = self.errors[int(last)]
        sums[1] = float(E[network] if last or self.networks > 1 else E.sum())
        return Tally(int(self.setup[0]["outputs"]), sums)

    def answers(self) -> Any:
        """Each row's outputs."""
        answers = np.empty((self.order.shape[1], self.setup[0]["outputs"]))
        self.memory = self.memory._replace(answers=answers.reshape(-1))
        self.setup["answering"] = True
        self.run(len(answers))
        self.setup["answering"] = False
        return answers

    @cached_property
    def _numbers(self) -> list[Any]:
        m = self.memory
        arrays = (m.W, m.gathered, m.change, m.first, m.second, m.E[:2])
        return [floats(array).reshape(-1, self.networks) for array in arrays if len(array)]

    @cached_property
    def _changing(self) -> list[Any]:
        m = self.memory
        order = [self.order, m.shuffle_state] if self.setup[0]["shuffle"] else []
        return [*self._numbers, m.context, self.sums, self.progress.view(np.int64), *order]

    def snapshot(self) -> list[Any]:
        return [array.copy() for array in self._changing]

    def rewind(self, snapshot: list[Any]) -> None:
        for array, earlier in zip(self._changing, snapshot, strict=True):
            array[...] = earlier

    def finite(self) -> Any:
        """For each network, whether all its numbers still are."""
        return reduce(and_, (np.isfinite(array).all(axis=0) for array in self._numbers))
