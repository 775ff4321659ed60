"""Filling the kernel's arrays from a lowered network, its learning keys and some rows."""

import numpy as np
from numba.extending import get_cython_function_address

from neurosim.data.rows import Rows
from neurosim.engines.lanes import NETWORKS, WIDTH, floats, vectors
from neurosim.engines.lowering import Lowering
from neurosim.engines.memory import SETUP, Array, Memory
from neurosim.engines.vectorise import carried_symbols, common_symbols
from neurosim.model.equations import descent
from neurosim.model.unit import Parameter
from neurosim.model.updating import common_numbers

TILE = 256
"""Rows that go through BLAS at once: enough to keep it busy, few enough to stay in the cache."""


def setup_for(lowering: Lowering, rows: Rows, learning: bool) -> Array:
    scheduler, repertoire, tiles = lowering.scheduler, lowering.repertoire, lowering.mode == "tiles"
    settings, optimizer = scheduler.settings, scheduler.updater.optimizer
    batch = min(len(rows) if settings.batch == "all" or not learning else settings.batch, len(rows))
    plain = [*optimizer.steps] == [("change", descent)] and settings.follows_gradient
    extras = (
        settings.l2,
        settings.clip,
        settings.frozen,
        settings.only,
        *(p.uses[1:] for p in scheduler.learners.tied),
    )
    first, inner, end = (lowering.blocks[name] for name in ("first", "inner", "end"))
    apart = (inner == end) | (inner == first + lowering.blocks["vectors"])
    has_targets = not rows.first_without_target
    values = vars(settings) | {
        "inputs": len(scheduler.inputs) - len(scheduler.remembered),
        "contexts": len(scheduler.remembered),
        "outputs": len(scheduler.outputs),
        "droppable": len(scheduler.droppable),
        "stride": lowering.size // lowering.lanes,
        "weights": lowering.weights,
        "tile": min(batch, TILE) if tiles else 1,
        "rule": [*repertoire.rules].index(settings.rule_record.name),
        "optimizer": [*repertoire.optimizers].index(optimizer.name),
        "batch": batch,
        "mean": settings.reduce == "mean",
        "shuffle": learning and bool(settings.shuffle),
        "dropout": settings.dropout * learning,
        "at_once": plain and not any(extras) and batch == 1 and not tiles,
        "learning": learning,
        "in_place": tiles and apart.all() and not (learning and settings.shuffle),
        "has_targets": has_targets,
        "scoring": lowering.mode != "networks" or not learning,
        "direct_loss": bool(settings.loss_record.direct),
        "on_paper": not settings.follows_gradient,
        "corrects": learning and settings.rule_record.has_margin,
    }
    return np.array([tuple(values.get(name, 0) for name in SETUP.names or ())], SETUP)


def _whole(values: object) -> Array:
    return np.array(values, np.int64)


def memory_for(lowering: Lowering, rows: Rows, setup: Array, W: Array | None) -> Memory:
    """It also completes `setup` with the lengths of some arrays."""
    scheduler, how, slots, blocks = lowering.scheduler, setup[0], lowering.slots, lowering.blocks
    networks = NETWORKS if lowering.mode == "networks" else 1
    width, stride = lowering.lanes * networks, int(how["stride"])
    weights, units = lowering.weights, stride * int(how["tile"])
    optimizer, learners = scheduler.updater.optimizer, scheduler.learners

    def for_weights(times: int) -> Array:
        return vectors(weights * int(times) if W is None else 0, width)

    def bits(parameters: list[Parameter] | set[Parameter], first_use: int = 0) -> Array:
        uses = [use.index for parameter in parameters for use in parameter.uses[first_use:]]
        return lowering.bits(lowering.addresses[uses], weights)

    constants = [
        c.index for u in scheduler.computing if u.gate for c in u.incoming if not c.parameter.uses
    ]
    learns = lowering.bits(np.delete(lowering.addresses, constants), weights) & ~bits(
        learners.resting
    )
    options = vectors(stride * lowering.repertoire.most_options, width)
    by_slot = floats(options).reshape(stride, -1, lowering.lanes, networks)
    for unit, slot in slots.items():
        for number, value in enumerate(unit.activation.constants.values()):
            by_slot[slot // lowering.lanes, number, slot % lowering.lanes] = value
    loss = np.full(stride, -1, np.int64)
    loss[lowering.first_inner // lowering.lanes :] = np.repeat(blocks["loss"], blocks["vectors"])
    y, outputs = vectors(units, width), _whole([slots[unit] for unit in scheduler.outputs])
    if lowering.one is not None:
        floats(y).reshape(-1, networks)[lowering.one] = 1.0
    ties = [[len(p.uses), *lowering.addresses[[c.index for c in p.uses]]] for p in learners.tied]
    numbers = common_numbers(scheduler.settings, optimizer)
    memory = Memory(
        W=for_weights(True) if W is None else W,
        gathered=for_weights(not how["at_once"]),
        carried=for_weights(len(carried_symbols(optimizer))),
        X=vectors(0 if blocks["dense"].all() else weights, width),
        partials=for_weights(any(unit.gate for unit in scheduler.computing)),
        sender=lowering.senders,
        learns=learns,
        decays=learns & ~bits(learners.biases),
        counted=learns & ~bits(learners.tied, first_use=1),
        **{name: vectors(units, width) for name in ("s", "d", "delta", "L", "mask", "f")},
        y=y,
        back=vectors(units * (WIDTH if lowering.mode == "rows" else 1), width),
        options=options,
        loss=loss,
        real=lowering.bits(list(slots.values()), stride),
        outputs=outputs,
        output_vectors=np.unique(outputs // lowering.lanes),
        group_vectors=_whole(lowering.group_vectors),
        droppable=_whole([slots[unit] for unit in scheduler.droppable]),
        remembered=_whole([slots[unit] for unit in scheduler.remembered]),
        context=np.zeros(how["contexts"] * networks),
        ties=_whole([number for tie in ties for number in tie]),
        x=np.require(rows.x, float, ["C", "W"]).reshape(-1),
        targets=np.require(rows.d if how["has_targets"] else [], float, ["C", "W"]).reshape(-1),
        answers=np.zeros(0),
        E=vectors(3, width),
        faults=vectors(1, width),
        shuffle_state=np.ones(networks, np.int64),
        dropout_state=np.ones(networks, np.int64),
        numbers=np.array([numbers.get(name, 0.0) for name in common_symbols(optimizer)], float),
        records=np.zeros(0, [(lowering.records, np.uint8)]),
        dgemm=_dgemm() if lowering.mode == "tiles" else _whole([0]),
    )
    setup["ties"], setup["output_vectors"] = len(memory.ties), len(memory.output_vectors)
    return memory


def _dgemm() -> Array:
    return np.array([get_cython_function_address("scipy.linalg.cython_blas", "dgemm")], np.uint64)
