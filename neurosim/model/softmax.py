"""Softmax: the one activation that ties several units together, as a group."""

from collections.abc import Callable

import networkx as nx

from neurosim.errors import InputError, listed
from neurosim.maths.primitives import Vector, dot, greatest, ln_sum_exp
from neurosim.model.arithmetic import Arithmetic
from neurosim.model.network import UnitGraph, topological
from neurosim.model.unit import Unit

Groups = dict[Unit, list[Unit]]
"""Each softmax unit's whole group."""


def scale(s: Vector) -> float:
    """L = ln Σ exp(s) over the group"""
    return ln_sum_exp(s, greatest(s))


def pull(own: float, back: float) -> float:
    """−∂E/∂y, with the rest of the group held still"""
    return own + back


def mean_pull(y: Vector, pull: Vector) -> float:
    return dot(y, pull)


def group_signal(direct: float, y: float, pull: float, mean: float) -> float:
    """δ, as raising one s lowers every other y"""
    return direct + y * (pull - mean)


def groups_of(network: UnitGraph) -> Groups:
    named: dict[str, list[Unit]] = {}
    for unit in network:
        if unit.activation.group is not None:
            named.setdefault(unit.activation.group, []).append(unit)
    for name, members in named.items():
        if not name and (members != network.units("O") or len(members) < 2):
            raise InputError(
                "softmax spans all the outputs, two or more, and no other unit. Give it as "
                "output_activation, use sigmoid for a single output, or name a group of your own "
                "with {softmax: {group: NAME}}.",
                members[0].name,
            )
        if len(members) < 2:
            message = f"{members[0].name} is alone in the softmax group {name}. Add another unit."
            raise InputError(message, members[0].name)
    return {unit: members for members in named.values() for unit in members}


def order_with(network: UnitGraph, groups: Groups) -> list[Unit]:
    """A topological order in which each group is visited in one go, as each y needs every s."""
    order = network.order()
    whole = [members for unit, members in groups.items() if unit is members[0]]
    if not any(unit.outgoing for unit in groups):
        return [u for u in order if u not in groups] + [u for members in whole for u in members]
    first = {unit.name: groups.get(unit, [unit])[0].name for unit in network}
    merged: nx.DiGraph[str] = nx.DiGraph()
    merged.add_nodes_from(first.values())
    merged.add_edges_from((first[v], first[u]) for v, u in network.graph.edges)
    try:
        leaders = [network[name] for name in topological(merged)]
    except InputError as cycle:
        raise InputError(
            "the units of a softmax group need each other's s, so none can feed another, even "
            f"by way of others. Break the path near {listed(cycle.at)}.",
            *cycle.at,
        ) from None
    return [unit for leader in leaders for unit in groups.get(leader, [leader])]


class Softmax:
    """What the units of a group share during a pass."""

    def __init__(self, groups: Groups) -> None:
        self.groups = groups
        self.L: dict[Unit, float] = {}
        self._feeding = {members[0] for unit, members in groups.items() if unit.outgoing}
        self._pulls: dict[Unit, tuple[float, float]] = {}

    def output(self, maths: Arithmetic, unit: Unit, find_state: Callable[[Unit], None]) -> float:
        if unit is (members := self.groups[unit])[0]:
            for member in members:
                find_state(member)
            owner = unit if unit.activation.group else None
            L = maths.compute("L", owner, scale, [member.s for member in members])
            self.L |= dict.fromkeys(members, L)
        return maths.apply("y", unit, unit.activation.output, unit.s, self.L[unit])

    def couples(self, unit: Unit, direct: float | None) -> bool:
        """Whether δ here depends on what reaches the other units of a group."""
        return unit in self.groups and (direct is None or self.groups[unit][0] in self._feeding)

    def signal(
        self,
        maths: Arithmetic,
        unit: Unit,
        direct: float | None,
        own: Callable[[Unit], float] | None,
        back: Callable[[Unit], float],
    ) -> float:
        if unit is (members := self.groups[unit])[-1]:
            pulls = [
                maths.compute("pull", u, pull, own(u) if own else 0.0, back(u)) for u in members
            ]
            outputs = [member.y for member in members]
            mean = maths.compute("mean pull", members[0], mean_pull, outputs, pulls)
            self._pulls |= {u: (each, mean) for u, each in zip(members, pulls, strict=True)}
        direct = 0.0 if direct is None else direct
        return maths.compute("delta", unit, group_signal, direct, unit.y, *self._pulls[unit])
