"""A network: a directed acyclic graph over the units U = I ∪ H ∪ O.

`neurosim.Network` adds the ways of building one.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import networkx as nx

from neurosim.errors import InputError, listed, unknown
from neurosim.model.unit import Connection, Parameter, Unit


class UnitGraph:
    def __init__(self) -> None:
        self._graph: nx.DiGraph[str] = nx.DiGraph()
        self._units: dict[str, Unit] = {}
        self._by_sender: dict[Unit, dict[str, Connection]] = {}
        self.connections = 0
        self.named: dict[str, Parameter] = {}
        self.context: dict[str, str] = {}
        """Input units that hold another unit's output from the previous row."""
        self.assigned_b: dict[Unit, float] = {}

    def put(self, unit: Unit) -> None:
        self._units[unit.name], unit.assigned_b = unit, self.assigned_b
        self._graph.add_node(unit.name, unit=unit)

    def join(self, unit: Unit, connections: list[Connection]) -> None:
        unit.incoming += connections
        for connection in connections:
            if source := connection.source:
                source.outgoing.append(connection)
                self._graph.add_edge(source.name, unit.name)
        self._by_sender.pop(unit, None)
        self.connections += len(connections)

    @property
    def graph(self) -> nx.DiGraph[str]:
        """A read-only view. A node is a unit's name, and its "unit" attribute is the Unit."""
        return self._graph.copy(as_view=True)

    def order(self) -> list[Unit]:
        """The units in topological order, with ties as declared."""
        return [self._units[name] for name in topological(self._graph)]

    def units(self, sets: str) -> list[Unit]:
        """The units of `sets`, such as "O" or "HO", as declared."""
        return [unit for unit in self if unit.set in sets]

    @property
    def I(self) -> tuple[str, ...]:
        return tuple(unit.name for unit in self.units("I"))

    @property
    def H(self) -> tuple[str, ...]:
        return tuple(unit.name for unit in self.units("H"))

    @property
    def O(self) -> tuple[str, ...]:
        return tuple(unit.name for unit in self.units("O"))

    @property
    def U(self) -> tuple[str, ...]:
        return tuple(self._units)

    @property
    def fed(self) -> tuple[str, ...]:
        """The inputs that rows give values to: all but the context units."""
        return tuple(name for name in self.I if name not in self.context)

    def __getitem__(self, name: str) -> Unit:
        if name not in self._units:
            raise unknown("unit", name, self._units)
        return self._units[name]

    def __contains__(self, name: object) -> bool:
        return name in self._units

    def __iter__(self) -> Iterator[Unit]:
        return iter(self._units.values())

    def __len__(self) -> int:
        return len(self._units)

    def __repr__(self) -> str:
        sets = (f"{name} = {{{listed(getattr(self, name))}}}" for name in "IHO")
        return f"Network({', '.join(sets)})"

    def between(self, source: str, name: str) -> Connection:
        unit = self[name]
        if unit not in self._by_sender:
            self._by_sender[unit] = {c.source.name: c for c in unit.incoming if c.source}
        if connection := self._by_sender[unit].get(self[source].name):
            return connection
        mend = f"Pre({name}) is {{{listed(unit.pre)}}}."
        if self._graph.has_edge(name, source):
            mend = f"The sender comes first: did you mean [{name},{source}]?"
        raise InputError(f"there is no connection from {source} to {name}. {mend}")

    def __getstate__(self) -> tuple[dict[str, Any], list[Any]]:
        return vars(self), [(unit, unit.incoming, unit.outgoing, unit.bias) for unit in self]

    def __setstate__(self, state: tuple[dict[str, Any], list[Any]]) -> None:
        vars(self).update(state[0])
        for unit, *links in state[1]:
            unit.incoming, unit.outgoing, unit.bias = links


def topological(graph: nx.DiGraph[str]) -> list[str]:
    rank: Any = {name: number for number, name in enumerate(graph)}.get
    try:
        return list(nx.lexicographical_topological_sort(graph, rank))
    except nx.NetworkXUnfeasible:
        # Searching only inside a strongly connected part keeps this quick on a large graph.
        looped = set(nx.nodes_with_selfloops(graph))
        part = looped or max(nx.strongly_connected_components(graph), key=len)
        cycle = [edge[0] for edge in nx.find_cycle(graph.subgraph(part), min(part, key=rank))]
        raise InputError(
            f"these units feed each other in a cycle: {' → '.join([*cycle, cycle[0]])}. "
            f"Break it, for instance by taking {cycle[-1]} out of Pre({cycle[0]}).",
            cycle[0],
        ) from None
