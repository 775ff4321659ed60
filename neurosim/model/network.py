"""A network: a directed acyclic graph over the units U = I ∪ H ∪ O."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import networkx as nx

from neurosim.errors import InputError, listed, unknown, within
from neurosim.model.activations import ActivationSpec
from neurosim.model.activations import activation as named_activation
from neurosim.model.unit import Parameter, Unit, UnitSet, finite

MOST_CONNECTIONS = 2_000_000
MOST_UNITS = 200_000

Pre = Mapping[str, float | None] | Iterable[str | Unit] | None
"""Pre(u) with its weights, or just its names if the weights are to be drawn at random."""


def check_size(units: int, connections: int) -> None:
    for count, most, things in [
        (connections, MOST_CONNECTIONS, "connections"),
        (units, MOST_UNITS, "units"),
    ]:
        if count > most:
            raise InputError(
                f"the network would have {count:,} {things}, and the limit is {most:,}. "
                "Use fewer or narrower layers."
            )


class Network:
    """Units by name, and the graph that joins them.

    >>> net = Network()
    >>> net.add_input("i1")
    Unit('i1' in I)
    >>> net.add_output("o1", bias=0.6, pre={"i1": 0.4})
    Unit('o1' in O, pre={'i1': 0.4}, b=0.6)
    >>> net.U, list(net.graph.edges)
    (('i1', 'o1'), [('i1', 'o1')])
    """

    def __init__(self) -> None:
        self._graph: nx.DiGraph[str] = nx.DiGraph()
        self._units: dict[str, Unit] = {}
        self.connections = 0
        self.context: dict[str, str] = {}
        """Input units that hold another unit's output from the previous row."""
        self.driver: object = None
        """Marks the one simulation whose state the units hold."""
        self.edited: dict[Parameter, float] = {}
        """Biases assigned through `Unit.b`, with their old values, for that simulation to adopt."""
        self.drawn: list[float] = []
        """The parameters' values when the random ones had just been drawn."""
        self._by_sender: dict[Unit, dict[Unit | None, Parameter]] = {}

    def add_input(self, name: str) -> Unit:
        return self.add(name, "I", 0.0, (), "linear")

    def add_context(self, name: str, source: str) -> Unit:
        """An input unit holding the last row's y[source]. `source` may be added afterwards."""
        unit = self.add_input(name)
        self.context[name] = source
        return unit

    def add_hidden(
        self,
        name: str,
        bias: float | None = None,
        pre: Pre = (),
        activation: ActivationSpec = "sigmoid",
    ) -> Unit:
        return self.add(name, "H", bias, pre, activation)

    def add_output(
        self,
        name: str,
        bias: float | None = None,
        pre: Pre = (),
        activation: ActivationSpec = "sigmoid",
    ) -> Unit:
        return self.add(name, "O", bias, pre, activation)

    def add(
        self, name: str, to: UnitSet, bias: float | None, pre: Pre, activation: ActivationSpec
    ) -> Unit:
        """Add a unit to one of the sets I, H and O."""
        if not isinstance(name, str) or not name.strip() or not name.isprintable():
            raise InputError(f"{name!r} cannot name a unit. Use one line of text, such as 'h1'.")
        if name in self._units:
            raise InputError(f"there are two units named '{name}'. Rename one of them.")
        check_size(len(self) + 1, self.connections)
        with within("activation"):
            unit = Unit(name, to, named_activation(activation), self)
        unit.bias = _parameter(None, unit, bias)
        weights = self._weights_into(unit, pre)
        self._units[name] = unit
        self._graph.add_node(name, unit=unit)
        self._attach(weights)
        return unit

    def connect(self, name: str, pre: Pre) -> None:
        """Add to Pre(name), for units that were added in another order than they feed."""
        self._attach(self._weights_into(self[name], pre))

    def _weights_into(self, unit: Unit, pre: Pre) -> list[Parameter]:
        if not isinstance(pre, Mapping):
            pre = [pre] if isinstance(pre, str) else pre or ()
        pairs = pre.items() if isinstance(pre, Mapping) else ((sender, None) for sender in pre)
        seen, weights = set(), []
        for sender, value in pairs:
            name = sender.name if isinstance(sender, Unit) else sender
            if unit.set == "I":
                raise InputError(f"nothing can feed the input unit {unit.name}. Make it hidden.")
            if name not in self._units:
                raise unknown("unit", name, self._units.keys() - {unit.name}, name)
            if name in seen or self._graph.has_edge(name, unit.name):
                raise InputError(f"{name} is in Pre({unit.name}) twice. Leave one out.", name)
            seen.add(name)
            weights.append(_parameter(self._units[name], unit, value))
        check_size(len(self), self.connections + len(weights))
        return weights

    def _attach(self, weights: list[Parameter]) -> None:
        for weight in weights:
            assert weight.source is not None
            weight.unit.incoming.append(weight)
            weight.source.outgoing.append(weight)
            self._graph.add_edge(weight.source.name, weight.unit.name)
            self._by_sender.pop(weight.unit, None)
        self.connections += len(weights)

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

    def units(self, sets: str) -> list[Unit]:
        """The units of `sets`, such as "O" or "HO", as declared."""
        return [unit for unit in self if unit.set in sets]

    @property
    def I(self) -> tuple[str, ...]:
        return tuple(unit.name for unit in self.units("I"))

    @property
    def fed(self) -> tuple[str, ...]:
        """The inputs that rows give values to: all but the context units."""
        return tuple(name for name in self.I if name not in self.context)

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
    def graph(self) -> nx.DiGraph[str]:
        """A read-only view. A node is a unit's name, and its "unit" attribute is the Unit."""
        return self._graph.copy(as_view=True)

    def weight(self, source: str, name: str) -> Parameter:
        """W[source,name]."""
        sender, unit = self[source], self[name]
        if unit not in self._by_sender:
            self._by_sender[unit] = {weight.source: weight for weight in unit.incoming}
        if weight := self._by_sender[unit].get(sender):
            return weight
        mend = f"Pre({name}) is {{{listed(unit.pre)}}}."
        if self._graph.has_edge(name, source):
            mend = f"The sender comes first: did you mean [{name},{source}]?"
        raise InputError(f"there is no connection from {source} to {name}. {mend}")

    def parameter(self, *units: str) -> Parameter:
        """The weight between two units, or the bias of one."""
        return self.weight(*units) if len(units) == 2 else self[units[0]].bias

    def parameters(self) -> list[Parameter]:
        """Each unit's weights and then its bias, unit by unit as declared."""
        return [each for unit in self.units("HO") for each in (*unit.incoming, unit.bias)]

    def order(self) -> list[Unit]:
        """The units in topological order, with ties as declared.

        Softmax outputs go last, because each needs the s of all the others.
        """
        rank = {unit.name: (unit.activation.name == "softmax", n) for n, unit in enumerate(self)}
        key: Any = rank.get
        try:
            return [self._units[u] for u in nx.lexicographical_topological_sort(self._graph, key)]
        except nx.NetworkXUnfeasible:
            # Searching only inside a strongly connected part keeps this quick on a large graph.
            looped = set(nx.nodes_with_selfloops(self._graph))
            part = looped or max(nx.strongly_connected_components(self._graph), key=len)
            start = min(part, key=key)
            cycle = [edge[0] for edge in nx.find_cycle(self._graph.subgraph(part), start)]
            raise InputError(
                f"these units feed each other in a cycle: {' → '.join([*cycle, cycle[0]])}. "
                f"Break it, for instance by taking {cycle[-1]} out of Pre({cycle[0]}).",
                cycle[0],
            ) from None

    def layers(self) -> list[list[Unit]]:
        """The units of one set at one depth, which is the longest path that leads to a unit."""
        depth: dict[Unit | None, int] = {}
        for unit in self.order():
            behind = (depth[weight.source] for weight in unit.incoming)
            depth[unit] = 0 if unit.set == "I" else 1 + max(behind, default=0)
        groups: dict[tuple[int, str], list[Unit]] = {}
        for unit in self:
            groups.setdefault((depth[unit], unit.set), []).append(unit)
        return [groups[key] for key in sorted(groups)]

    @staticmethod
    def from_matrices(
        weights: Sequence[Any],
        biases: Sequence[Any] | None = None,
        activation: ActivationSpec = "sigmoid",
        output_activation: ActivationSpec = "sigmoid",
    ) -> Network:
        """From a matrix for each layer, with a row for each receiving unit, as PyTorch has them."""
        from neurosim.building import layers

        return layers.from_matrices(weights, biases, activation, output_activation)

    def to_matrices(self) -> tuple[list[list[list[float]]], list[list[float]]]:
        """The weights and biases that `from_matrices` takes. Only for a network in layers."""
        from neurosim.building import layers

        return layers.to_matrices(self)

    def _repr_svg_(self) -> str:
        from neurosim.reports.pictures.network_picture import of_network

        return of_network(self)

    def __getstate__(self) -> tuple[dict[str, Any], list[Any]]:
        return vars(self), [(unit, unit.incoming, unit.outgoing) for unit in self]

    def __setstate__(self, state: tuple[dict[str, Any], list[Any]]) -> None:
        vars(self).update(state[0])
        for unit, incoming, outgoing in state[1]:
            unit.incoming, unit.outgoing = incoming, outgoing

    def copy(self) -> Network:
        """The same units, weights and biases, with no pass or update behind them."""
        network = Network()
        network.context, network.drawn = dict(self.context), self.drawn
        for unit in self:
            network.add(unit.name, unit.set, None, (), unit.activation)
        for unit in self:
            network.connect(unit.name, list(unit.pre))
        for copied, parameter in zip(network.parameters(), self.parameters(), strict=True):
            copied.value, copied.given = parameter.value, parameter.given
        return network


def _parameter(source: Unit | None, unit: Unit, value: float | None) -> Parameter:
    parameter = Parameter(source, unit, math.nan, given=value is not None)
    if value is not None:
        parameter.value = finite(value, repr(parameter))
    return parameter
