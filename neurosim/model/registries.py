"""Adding records from outside."""

from typing import Any

from neurosim.errors import InputError
from neurosim.model.activations import ACTIVATIONS, Activation
from neurosim.model.gates import GATES, Combiner
from neurosim.model.losses import LOSSES, Loss
from neurosim.model.optimizers import OPTIMIZERS, Optimizer
from neurosim.model.records import Record, Registry

_REGISTRIES: dict[type[Record], Registry[Any]] = {
    Activation: ACTIVATIONS,
    Combiner: GATES,
    Loss: LOSSES,
    Optimizer: OPTIMIZERS,
}


def register(record: Record) -> None:
    """From now on, networks and scenarios may name it. It replaces an earlier one of your own."""
    if type(record) not in _REGISTRIES:
        raise InputError("register takes an Activation, a Combiner, a Loss or an Optimizer.")
    _REGISTRIES[type(record)].add(record)


def registered() -> list[Record]:
    return [record for registry in _REGISTRIES.values() for record in registry.added()]
