"""What can be read off a network's graph: its connections, parameters and layers, and a copy."""

import gc
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from typing import TypeVar

from neurosim.errors import InputError
from neurosim.model.network import UnitGraph
from neurosim.model.unit import Connection, Parameter, Unit

G = TypeVar("G", bound=UnitGraph)
Address = tuple[str, ...]
"""The sender and receiver of a weight, the unit of a bias, or a parameter's name."""


@contextmanager
def uncollected() -> Iterator[None]:
    """For making many objects and no garbage, when searching for some would double the time."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


def connections_into(unit: Unit) -> list[Connection]:
    return [*unit.incoming, unit.bias] if unit.bias else unit.incoming


def connections_of(network: UnitGraph) -> list[Connection]:
    """Each unit's incoming ones and then its bias. Every list of weights is in this order."""
    return list(chain.from_iterable(map(connections_into, network)))


def parameters_of(network: UnitGraph) -> list[Parameter]:
    """Each once, in the order of its first use."""
    return [p for c in connections_of(network) if (p := c.parameter).uses and p.uses[0] is c]


def add_use(connection: Connection) -> None:
    """A tuple for a weight of its own, as there may be millions."""
    if isinstance(uses := connection.parameter.uses, list):
        uses.append(connection)
    else:
        connection.parameter.uses = [connection] if connection.parameter.name else (connection,)


def put_uses_in_order(network: UnitGraph) -> None:
    """So that nothing depends on the order in which connections were made."""
    for parameter in network.named.values():
        parameter.uses = []
    for connection in connections_of(network) if network.named else ():
        if connection.parameter.name:
            add_use(connection)


def load_weights(network: UnitGraph, weights: Sequence[float]) -> None:
    """The reverse of `weights_of`."""
    for connection, value in zip(connections_of(network), weights, strict=True):
        connection.parameter.value = value


def weights_of(network: UnitGraph) -> list[float]:
    return [connection.parameter.value for connection in connections_of(network)]


def address_of(parameter: Parameter) -> Address:
    return (parameter.name,) if parameter.name else parameter.uses[0].address


def connection_at(network: UnitGraph, address: Address) -> Connection:
    """For a named parameter, its first use, or that at the gate and operand's number given."""
    if named := network.named.get(address[0]):
        if address[2:]:
            return network[address[1]].incoming[int(address[2]) - 1]
        for use in named.uses:
            if not address[1:] or use.address == address:
                return use
    unit = network[address[-1]]
    connection = network.between(*address) if len(address) == 2 else unit.bias
    if connection is None or unit.gate:
        kind = "a gate" if unit.gate else "an input"
        raise InputError(f"{unit.name} is {kind}, so it has no weights and no bias.")
    return connection


def depths(network: UnitGraph) -> dict[Unit, int]:
    """The longest path that leads to each unit."""
    depth: dict[Unit, int] = {}
    for unit in network.order():
        behind = (depth[c.source] for c in unit.incoming if c.source)
        depth[unit] = 0 if unit.set == "I" else 1 + max(behind, default=0)
    return depth


def layers_of(network: UnitGraph) -> list[list[Unit]]:
    """The units of one set at one depth."""
    depth = depths(network)
    groups: dict[tuple[int, str], list[Unit]] = {}
    for unit in network:
        groups.setdefault((depth[unit], unit.set), []).append(unit)
    return [groups[key] for key in sorted(groups)]


@uncollected()
def copy_of(network: G) -> G:
    """The same units, weights and biases, with no pass or update behind them."""
    copy = type(network)()
    copy.context = dict(network.context)
    copy.named = {name: Parameter(p.value, p.given, name) for name, p in network.named.items()}
    twins = {u: Unit(u.name, u.set, u.activation, u.gate, u.part_of, u.formula) for u in network}

    def copied(connection: Connection) -> Connection:
        old, unit = connection.parameter, twins[connection.unit]
        source = connection.source and twins[connection.source]
        parameter = copy.named[old.name] if old.name else Parameter(old.value, old.given)
        twin = Connection(source, unit, parameter)
        if old.uses:
            add_use(twin)
        return twin

    for twin in twins.values():
        copy.put(twin)
    for unit, twin in twins.items():
        copy.join(twin, [copied(connection) for connection in unit.incoming])
        twin.bias = unit.bias and copied(unit.bias)
    return copy


def check_whole(network: UnitGraph) -> None:
    """Refuse what a network may be while it is being built, but not once it is to run."""
    if not network.O:
        raise InputError("the network has no output unit. Add one.")
    for name, parameter in network.named.items():
        if not parameter.uses:
            raise InputError(
                f"the parameter {name} is not used. Give it as a weight or bias, or take it out.",
                name,
            )
    for unit in network:
        if unit.gate and len(unit.incoming) < unit.gate.fewest:
            raise InputError(
                f"{unit.gate} needs {unit.gate.fewest} or more in `pre`, and {unit.name} has "
                f"{len(unit.incoming)}. Add to it.",
                unit.name,
            )
